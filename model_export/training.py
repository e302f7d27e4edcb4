"""The optimisation loop that every model shares, and the record kept beside its weights."""

import json
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator

from model_export.corpus.records import MANIFEST

Batch = TypeVar("Batch")

_REPORT_EVERY = 50


@dataclass(frozen=True)
class Recipe:
    """How long and how fast to train.

    Attributes:
        steps: The number of updates.
        batch_size: The examples in each.
        learning_rate: The peak, reached after a twentieth of the steps; it then falls to zero.
        seed: Decides the order of the data and every other random choice.
    """

    steps: int
    batch_size: int
    learning_rate: float
    seed: int = 0


def train(
    model: torch.nn.Module,
    batches: Iterable[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    recipe: Recipe,
    mixed_precision: str = "bf16",
    fresh: torch.nn.Module | None = None,
) -> list[float]:
    """Train a model's trainable parameters, and return the mean loss of each fifty steps.

    The part of it that is `fresh` has learned nothing yet, and so learns at a much higher rate.
    """
    accelerator = Accelerator()
    model.to(accelerator.device).train()
    parameters = [each for each in model.parameters() if each.requires_grad]
    new = set(fresh.parameters()) if fresh else set()
    groups: list[dict[str, Any]] = [
        {"params": [each for each in parameters if each not in new]},
        {"params": [each for each in parameters if each in new], "lr": 50 * recipe.learning_rate},
    ]
    optimizer = torch.optim.AdamW(groups, recipe.learning_rate, fused=True)
    warm_up = max(1, recipe.steps // 20)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warm_up, 1 - step / recipe.steps)
    )
    curve, recent, start = [], [], time.monotonic()
    for step, batch in zip(range(1, recipe.steps + 1), batches, strict=False):
        with torch.autocast(accelerator.device.type, torch.bfloat16, mixed_precision == "bf16"):
            loss = loss_of(batch)
        accelerator.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        recent.append(loss.item())
        if step % _REPORT_EVERY == 0 or step == recipe.steps:
            curve.append(round(sum(recent) / len(recent), 4))
            recent.clear()
            minutes = (time.monotonic() - start) / 60
            print(f"step {step}/{recipe.steps}: loss {curve[-1]}, {minutes:.1f} min", flush=True)
    model.cpu().eval()
    return curve


def record_stage(
    folder: Path, stage: str, recipe: Recipe, before: Path | None, **facts: Any
) -> None:
    """Write training.json: the stages that made the starting weights, and then this one."""
    earlier = before / "training.json" if before else None
    stages = json.loads(earlier.read_bytes()) if earlier and earlier.is_file() else []
    stages.append({"stage": stage, **asdict(recipe), **facts})
    (folder / "training.json").write_text("[\n" + ",\n".join(map(json.dumps, stages)) + "\n]\n")


def record_corpus(folder: Path, corpus: Path) -> None:
    """Keep the list of the projects that were trained on beside the weights."""
    shutil.copyfile(corpus / MANIFEST, folder / "corpus.json")
