"""What the encoder's stages of training share: loading, pooling and the contrastive loss."""

from pathlib import Path
from typing import Any

import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from defscribe.index.encoder import LONGEST_VIEW

BASE = "sentence-transformers/all-MiniLM-L6-v2"
TRAINING_TOKENS = LONGEST_VIEW
# On a CPU dropout takes a third of the time, and no example is seen twice.
NO_DROPOUT: dict[str, Any] = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
_LOGIT_SCALE = 20


def load(name: str | Path) -> tuple[Any, Any]:
    """Return the model and tokenizer of a BERT or RoBERTa checkpoint."""
    return AutoModel.from_pretrained(name, **NO_DROPOUT), AutoTokenizer.from_pretrained(name)


def embed(model: Any, tokenizer: Any, texts: list[str]) -> torch.Tensor:
    """Return the mean of each text's hidden states, as the server computes it."""
    inputs = tokenizer(
        texts, padding=True, truncation=True, max_length=TRAINING_TOKENS, return_tensors="pt"
    ).to(model.device)
    states = model(**inputs).last_hidden_state.float()
    return functional.normalize((states * inputs.attention_mask[..., None]).sum(1), dim=-1)


def contrastive_loss(queries: torch.Tensor, functions: torch.Tensor) -> torch.Tensor:
    """Return a loss that pulls each pair together and pushes it from the rest of the batch.

    Without the pushing, the best answer would be to give every text the same vector.
    """
    with torch.autocast(queries.device.type, enabled=False):
        scores = _LOGIT_SCALE * queries.float() @ functions.float().T
    right = torch.arange(len(scores), device=scores.device)
    return (functional.cross_entropy(scores, right) + functional.cross_entropy(scores.T, right)) / 2
