"""The loss of some examples, for a decoder alone and for an encoder with a decoder."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from defscribe.models.tokenizer import ChatTokenizer
from model_export.generator.example import Example
from model_export.generator.packing import Packed, packed

# The share of an anchored example's target that is the base model's own prediction.
_ANCHOR = 0.5


class Predictions(NamedTuple):
    """For each token of some targets: the model's logits, the token's id, and its weight."""

    logits: torch.Tensor
    targets: torch.Tensor
    weights: torch.Tensor


def batch_loss(model: Any, tokenizer: ChatTokenizer, examples: Sequence[Example]) -> torch.Tensor:
    """Return the weighted mean loss of the tokens of some examples' targets."""
    can_anchor = model.training and hasattr(model, "disable_adapter")
    losses, weights = [], []
    for is_anchored in (False, True):
        if not (some := [each for each in examples if each.is_anchored == is_anchored]):
            continue
        logits, targets, weight = predictions(model, tokenizer, some)
        if is_anchored and can_anchor:
            with torch.no_grad(), model.disable_adapter():
                before = predictions(model, tokenizer, some).logits.softmax(-1)
            targets = functional.one_hot(targets, before.shape[1]).float().lerp(before, _ANCHOR)
        losses.append(functional.cross_entropy(logits, targets, reduction="none") * weight)
        weights.append(weight)
    return torch.cat(losses).sum() / torch.cat(weights).sum()


def predictions(model: Any, tokenizer: ChatTokenizer, examples: Sequence[Example]) -> Predictions:
    """Run a model on some examples. Those of one example come row after row."""
    if model.config.is_encoder_decoder:
        parts = [_of_translator(model, tokenizer, each) for each in examples]
    elif model.device.type == "cpu":  # There, padding costs more than a larger batch gains.
        parts = [_of_decoder(model, tokenizer, [each]) for each in packed(examples)]
    else:
        parts = [_of_decoder(model, tokenizer, packed(examples))]
    return Predictions(*(torch.cat(each) for each in zip(*parts, strict=True)))


def _of_decoder(model: Any, tokenizer: ChatTokenizer, sequences: list[Packed]) -> Predictions:
    length = max(len(each.tokens) for each in sequences)
    visible = torch.stack([each.visible(length) for each in sequences]).to(model.device)
    states = model.get_decoder()(
        input_ids=_padded(model, [tokenizer.ids(each.tokens) for each in sequences]),
        position_ids=_padded(model, [each.positions for each in sequences]),
        attention_mask=torch.where(visible, 0, -1e9).to(model.dtype)[:, None],
        use_cache=False,
    ).last_hidden_state
    has_target = [[int(target is not None) for target in each.targets] for each in sequences]
    is_learned = _padded(model, has_target).bool()
    targets = [target for each in sequences for target in each.targets if target is not None]
    return Predictions(
        model.get_output_embeddings()(states[is_learned]).float(),
        torch.tensor(tokenizer.ids(targets), device=model.device),
        _padded(model, [[float(weight) for weight in each.weights] for each in sequences])[
            is_learned
        ],
    )


def _of_translator(model: Any, tokenizer: ChatTokenizer, example: Example) -> Predictions:
    """Encode the prompt once, and decode the rows as a batch."""
    prompt = _padded(model, [tokenizer.ids(example.prompt)])
    states = model.get_encoder()(input_ids=prompt).last_hidden_state
    start = model.config.decoder_start_token_id
    inputs = [[start, *tokenizer.ids(row.cue + row.target[:-1])] for row in example.rows]
    logits = model(
        encoder_outputs=(states.expand(len(inputs), -1, -1),),
        decoder_input_ids=_padded(model, inputs),
        use_cache=False,
    ).logits
    pairs = zip(logits, example.rows, strict=True)
    targets = [token for row in example.rows for token in row.target]
    weights = [float(row.weight) for row in example.rows for _ in row.target]
    return Predictions(
        torch.cat([each[len(row.cue) :][: len(row.target)] for each, row in pairs]).float(),
        torch.tensor(tokenizer.ids(targets), device=model.device),
        torch.tensor(weights, device=model.device),
    )


def _padded(model: Any, rows: Sequence[Sequence[float]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(row, device=model.device) for row in rows], batch_first=True)
