"""Train a generator of either kind, through an adapter or in full."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from defscribe.errors import DefscribeError
from defscribe.models.install.registry import HubModel, find_model
from defscribe.models.install.setup import checkpoint_folder
from defscribe.models.tokenizer import NEWEST_PROMPTS, ChatTokenizer
from model_export.generator import checkpoints
from model_export.generator.example import Example
from model_export.generator.examples import Examples
from model_export.generator.losses import batch_loss
from model_export.generator.stages import SHIPPED_SENTENCES, STAGES, Stage
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_corpus, record_stage
from model_export.training.run import Run

_WATCHED = ("alone", "neighbour", "body")


def train_generator(
    corpus: Path,
    output: Path,
    recipe: Recipe,
    model: str,
    full: bool = False,
    mix: list[str] | None = None,
    held_out: int = 0,
    stage: str = "team",
    sentences: Path = SHIPPED_SENTENCES,
    rank: int = 8,
    trained_share: float = 0.625,
    int8: bool = False,
) -> None:
    """Train a model on every mode.

    Args:
        corpus: The corpus.
        output: The folder for the result.
        recipe: How long and how fast.
        model: Where to start, as the `model` setting names it. Its adapter, if any, trains on.
        full: Whether all weights train, in place of an adapter.
        mix: Shares that differ from the usual ones, each as "mode=number".
        held_out: How many examples of each main mode to take the validation loss of, at the end.
        stage: The name of the stage, which gives the usual shares.
        sentences: The file of detailed sentences.
        rank: The rank of a new adapter.
        trained_share: The share of the layers whose adapter trains, from the top.
        int8: Whether the adapter is stored at half the size, in a form that PEFT cannot read.
    """
    torch.manual_seed(recipe.seed)
    chosen, start = _with_shares(STAGES[stage], mix or []), find_model(model)
    if not full and not isinstance(start, HubModel):
        raise DefscribeError("an adapter needs a base model that is on the Hub; add --full")
    source = checkpoint_folder(start)
    tokenizer = ChatTokenizer(source)
    tokenizer.prompts = NEWEST_PROMPTS
    network = (
        checkpoints.load_merged(start)
        if full
        else checkpoints.load_adapted(start, rank, trained_share)
    )
    examples = Examples(corpus, "train", tokenizer, sentences)

    def batches(seed: int) -> Iterator[list[Example]]:
        stream = examples.stream(seed, chosen)
        while True:
            yield list(islice(stream, recipe.batch_size))

    def loss_of(batch: list[Example]) -> torch.Tensor:
        return batch_loss(network, tokenizer, batch)

    def save(run: Run, **facts: Any) -> None:
        checkpoints.save(network, start, output, int8)
        if full:
            shutil.copyfile(source / "tokenizer.json", output / "tokenizer.json")
        before = checkpoints.adapter_of(start) or source
        record_stage(
            output, stage, recipe, before, full=full, mix=chosen.mix, **facts, **run.facts()
        )
        record_corpus(output, corpus)

    run = train(network, batches, loss_of, recipe, output, on_checkpoint=save)
    save(run)
    if held_out:
        losses = _validation_losses(network, tokenizer, corpus, held_out)
        print("validation loss:", losses)
        save(run, validation=losses)


def _with_shares(stage: Stage, mix: list[str]) -> Stage:
    shares, modes = dict(stage.mix), STAGES["detailed"].mix
    for mode, _, share in (each.partition("=") for each in mix):
        if mode not in modes or not share.isdecimal():
            raise DefscribeError(f"--mix takes MODE=NUMBER, for the modes {', '.join(modes)}")
        shares[mode] = int(share)
    return replace(stage, mix=shares)


@torch.no_grad()
def _validation_losses(
    network: Any, tokenizer: ChatTokenizer, corpus: Path, count: int
) -> Mapping[str, float]:
    examples, losses = Examples(corpus, "valid", tokenizer), {}
    is_half = network.dtype == torch.bfloat16
    for mode in _WATCHED:
        with suppress(DefscribeError), torch.autocast("cpu", enabled=is_half):
            some = islice(examples.stream(0, Stage({mode: 1})), count)
            total = sum(batch_loss(network, tokenizer, [each]).item() for each in some)
            losses[mode] = round(total / count, 3)
    return losses
