"""The loss of an example, for a decoder alone and for an encoder with a decoder."""

from typing import Any

import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from defscribe.models.tokenizer import ChatTokenizer
from model_export.generator.example import Example

_ANCHOR = 0.6


def example_loss(model: Any, tokenizer: ChatTokenizer, example: Example) -> torch.Tensor:
    """Return the mean loss of an example's targets.

    While an adapter trains, an anchored example's target is partly what the base model predicts.
    """
    targets = _tensor(model, tokenizer.ids([t for _, target in example.rows for t in target]))
    if example.is_anchored and model.training and hasattr(model, "disable_adapter"):
        with torch.no_grad(), model.disable_adapter():
            before = target_logits(model, tokenizer, example).softmax(-1)
        targets = functional.one_hot(targets, before.shape[1]).float().lerp(before, _ANCHOR)
    return functional.cross_entropy(target_logits(model, tokenizer, example), targets)


def target_logits(model: Any, tokenizer: ChatTokenizer, example: Example) -> torch.Tensor:
    """Return the logits at each token of an example's targets, row after row."""
    logits_of = _translator_logits if model.config.is_encoder_decoder else _decoder_logits
    return logits_of(model, tokenizer, example).float()


def _decoder_logits(model: Any, tokenizer: ChatTokenizer, example: Example) -> torch.Tensor:
    """Put the rows into one sequence, in which each sees the prompt and itself alone.

    Each counts its positions from the prompt's end. That is what the server computes, for the
    price of one pass over the prompt.
    """
    tokens, groups = list(example.prompt), [0] * len(example.prompt)
    positions = list(range(len(tokens)))
    places: list[int] = []
    for number, (cue, target) in enumerate(example.rows, 1):
        row = cue + target[:-1]
        places += range(len(tokens) + len(cue) - 1, len(tokens) + len(row))
        positions += range(len(example.prompt), len(example.prompt) + len(row))
        tokens += row
        groups += [number] * len(row)

    group = _tensor(model, groups)
    sees = ((group[None] == 0) | (group[None] == group[:, None])).tril()
    output = model(
        input_ids=_tensor(model, tokenizer.ids(tokens))[None],
        position_ids=_tensor(model, positions)[None],
        attention_mask=torch.where(sees, 0, -1e9).to(model.dtype)[None, None],
        logits_to_keep=_tensor(model, places),
        use_cache=False,
    )
    return torch.as_tensor(output.logits[0])


def _translator_logits(model: Any, tokenizer: ChatTokenizer, example: Example) -> torch.Tensor:
    """Encode the prompt once, and decode the rows as a batch."""
    prompt = _tensor(model, tokenizer.ids(example.prompt))[None]
    states = model.get_encoder()(input_ids=prompt).last_hidden_state
    start = model.config.decoder_start_token_id
    rows = [_tensor(model, [start, *tokenizer.ids(cue + t[:-1])]) for cue, t in example.rows]
    logits = model(
        encoder_outputs=(states.expand(len(rows), -1, -1),),
        decoder_input_ids=pad_sequence(rows, batch_first=True),
        use_cache=False,
    ).logits
    pairs = zip(logits, example.rows, strict=True)
    return torch.cat([row[len(cue) : len(cue) + len(target)] for row, (cue, target) in pairs])


def _tensor(model: Any, values: list[int]) -> torch.Tensor:
    return torch.tensor(values, device=model.device)
