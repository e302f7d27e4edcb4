"""CodeBERT's pretraining on text with code: masked tokens, and detection of replaced ones."""

import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from model_export.search.bimodal import TRAINING_TOKENS, load
from model_export.search.pairs import Example, read_examples
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_stage

_MASKED_SHARE = 0.15
_REPLACED_SHARE = 0.1
_CASES_PER_WORD = 25
_OPPOSITES = (
    ("max", "min"),
    ("read", "write"),
    ("encode", "decode"),
    ("add", "remove"),
    ("open", "close"),
    ("first", "last"),
)


class Pretraining(nn.Module):
    """An encoder with a head that names masked tokens and one that spots replaced ones."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.heads = nn.ModuleDict(
            {
                "transform": nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width)),
                "prior": nn.Embedding(1, encoder.config.vocab_size),
                "detector": nn.Linear(width, 1),
            }
        )
        nn.init.zeros_(self.heads.get_parameter("prior.weight"))

    def token_logits(self, states: torch.Tensor) -> torch.Tensor:
        """Return the scores of every token, for hidden states at masked places."""
        embeddings = self.encoder.get_input_embeddings().weight
        prior = self.heads.get_parameter("prior.weight")[0]
        return functional.linear(states + self.heads["transform"](states), embeddings, 10 * prior)


def pretrain(corpus: Path, start: str, output: Path, recipe: Recipe) -> None:
    """Pretrain an encoder, print the cloze probe before and after, and save it."""
    torch.manual_seed(recipe.seed)
    encoder, tokenizer = load(start)
    encoder.get_input_embeddings().requires_grad_(False)
    model = Pretraining(encoder).eval()
    examples, held_out = read_examples(corpus, "train"), read_examples(corpus, "valid")
    before = cloze_probe(model, tokenizer, held_out)

    def loss_of(batch: tuple[Any, torch.Tensor]) -> torch.Tensor:
        inputs, plausible = batch[0].to(encoder.device), batch[1].to(encoder.device)
        original = inputs.input_ids
        is_word = ~torch.isin(original, original.new_tensor(tokenizer.all_special_ids))
        roll = torch.rand(original.shape, device=original.device)
        masked = is_word & (roll < _MASKED_SHARE)
        ids = torch.where(is_word & (roll > 1 - _REPLACED_SHARE), plausible, original)
        ids = ids.masked_fill(masked, tokenizer.mask_token_id)
        states = encoder(**{**inputs, "input_ids": ids}).last_hidden_state
        masked_loss = functional.cross_entropy(model.token_logits(states[masked]), original[masked])
        shown = is_word & ~masked
        replaced_loss = functional.binary_cross_entropy_with_logits(
            model.heads["detector"](states[shown])[:, 0], (ids != original)[shown].float()
        )
        return masked_loss + 5 * replaced_loss

    run = train(
        model,
        partial(_batches, examples, tokenizer, recipe.batch_size),
        loss_of,
        recipe,
        output,
        fresh=model.heads,
    )
    probe = {"before": before, "after": cloze_probe(model, tokenizer, held_out)}
    print("cloze probe, share right:", probe)
    encoder.save_pretrained(output)
    tokenizer.save_pretrained(output)
    record_stage(output, "pretraining", recipe, Path(start), cloze=probe, **run.facts())


@torch.no_grad()
def cloze_probe(model: Pretraining, tokenizer: Any, examples: list[Example]) -> dict[str, float]:
    """Mask one of two opposites, such as max and min, and see whether the model picks it.

    Returns:
        The share of right picks with the word masked all through the text, and all through the
        code, with the number of cases. Chance is one half.
    """
    right: dict[str, list[bool]] = {"text": [], "code": []}
    for pair in _OPPOSITES:
        ids = [tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in pair]
        for answer, word in enumerate(pair):
            for example in _cloze_cases(examples, word, opposite=pair[1 - answer]):
                text, code = _sides(example)
                masked_in = {
                    "text": (_masked(text, word, tokenizer), code),
                    "code": (text, _masked(code, word, tokenizer)),
                }
                for side, sides in masked_in.items():
                    inputs = tokenizer(*sides, truncation=True, max_length=256, return_tensors="pt")
                    states = model.encoder(**inputs).last_hidden_state
                    logits = model.token_logits(states[inputs.input_ids == tokenizer.mask_token_id])
                    right[side].append(int(logits[:, ids].sum(0).argmax()) == answer)
    shares = {side: round(sum(picks) / max(len(picks), 1), 3) for side, picks in right.items()}
    return shares | {"cases": len(right["text"])}


def _cloze_cases(examples: list[Example], word: str, opposite: str) -> list[Example]:
    """Return examples that have a word in both text and code, and its opposite in neither."""
    cases = [
        example
        for example in examples
        if all(word in side.split() for side in _sides(example))
        and opposite not in example.text.bag.split()
    ]
    return cases[:_CASES_PER_WORD]


def _masked(text: str, word: str, tokenizer: Any) -> str:
    return " ".join(tokenizer.mask_token if each == word else each for each in text.split())


def _sides(example: Example) -> tuple[str, str]:
    return example.text.summary, example.text.code


def _batches(
    examples: list[Example], tokenizer: Any, size: int, seed: int
) -> Iterator[tuple[Any, torch.Tensor]]:
    """Yield text with code, and for each token a plausible other one from a bigram model."""
    rng = random.Random(seed)
    followers: dict[int, list[int]] = defaultdict(list)
    while True:
        texts, codes = zip(*map(_sides, rng.choices(examples, k=size)), strict=True)
        inputs = tokenizer(
            list(texts),
            list(codes),
            padding=True,
            truncation=True,
            max_length=TRAINING_TOKENS,
            return_tensors="pt",
        )
        plausible = []
        for row in inputs.input_ids.tolist():
            for previous, token in pairwise(row):
                followers[previous].append(token)
            plausible.append([row[0], *(rng.choice(followers[token]) for token in row[:-1])])
        yield inputs, torch.tensor(plausible)
