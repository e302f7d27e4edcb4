"""Train UNIF: code as an attention-weighted bag of token embeddings, a question as their mean."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from defscribe.index.unif import LONGEST_BAG
from model_export.search.bimodal import contrastive_loss, load
from model_export.search.pairs import Pair, pair_batches, read_examples
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_corpus, record_stage

WIDTH = 160


class Unif(nn.Module):
    """UNIF, with one table of embeddings for both sides, which halves the shipped weights."""

    def __init__(self, embeddings: torch.Tensor) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(embeddings)
        self.attention = nn.Parameter(torch.zeros(embeddings.shape[1]))

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, is_code: bool) -> torch.Tensor:
        """Return one unit vector for each row of token ids."""
        scores = (self.embeddings @ self.attention)[ids] if is_code else torch.zeros_like(mask)
        weights = scores.masked_fill(mask == 0, -1e4).softmax(1)
        bags = functional.embedding_bag(
            ids, self.embeddings, mode="sum", per_sample_weights=weights
        )
        return functional.normalize(bags, dim=-1)


def train_unif(corpus: Path, start: str, output: Path, recipe: Recipe) -> None:
    """Train UNIF from what an encoder makes of each token alone, and write its int8 weights."""
    torch.manual_seed(recipe.seed)
    encoder, tokenizer = load(start)
    model = Unif(_token_vectors(encoder, tokenizer))

    def embed(texts: tuple[str, ...], is_code: bool) -> torch.Tensor:
        encodings = tokenizer.backend_tokenizer.encode_batch_fast(
            list(texts), add_special_tokens=False
        )
        ids = np.zeros((len(texts), LONGEST_BAG), np.int64)
        for row, encoding in zip(ids, encodings, strict=True):
            row[: len(encoding)] = encoding.ids[:LONGEST_BAG]
        tensor = torch.from_numpy(ids).to(model.embeddings.device)
        return torch.as_tensor(model(tensor, (tensor > 0).float(), is_code))

    def loss_of(batch: list[Pair]) -> torch.Tensor:
        queries, functions = zip(*((query, text.bag) for query, text in batch), strict=True)
        return contrastive_loss(embed(queries, False), embed(functions, True))

    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    batches = partial(pair_batches, read_examples(corpus, "train"), recipe.batch_size)
    run = train(model, batches, loss_of, recipe, output, half_precision=False)

    embeddings = model.embeddings.detach().numpy()
    scales = np.maximum(np.abs(embeddings).max(axis=1), 1e-9) / 127
    output.mkdir(parents=True, exist_ok=True)
    np.savez(
        output / "unif.npz",
        embeddings=np.rint(embeddings / scales[:, None]).astype(np.int8),
        scales=scales,
        attention=model.attention.detach().numpy(),
    )
    tokenizer.backend_tokenizer.save(str(output / "tokenizer.json"), False)
    record_stage(output, "unif", recipe, None, **run.facts())
    record_corpus(output, corpus)


@torch.no_grad()
def _token_vectors(encoder: Any, tokenizer: Any) -> torch.Tensor:
    """Return the principal components of the encoder's vector for each token."""
    tokens = torch.arange(len(tokenizer))
    ends = [
        torch.full_like(tokens, end) for end in (tokenizer.cls_token_id, tokenizer.sep_token_id)
    ]
    rows = torch.stack([ends[0], tokens, ends[1]], dim=1)
    vectors = torch.cat(
        [encoder(part).last_hidden_state.mean(1) for part in torch.split(rows, 1024)]
    )
    vectors -= vectors.mean(0)
    components = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:WIDTH].T
    return torch.as_tensor(components / components.std() * 0.3)
