"""The `evaluate` command."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from defscribe.errors import DefscribeError, UnusableOutputError
from defscribe.models.decoding import Decoder
from defscribe.models.install.registry import find_model
from defscribe.models.install.setup import install
from defscribe.models.runtime.capacity import capacity_for
from defscribe.models.runtime.concurrent_jobs import run_concurrently
from defscribe.models.runtime.engine import Engine
from model_export.evaluation.agreement import evaluate_packages
from model_export.evaluation.barone import evaluate_barone
from model_export.evaluation.humaneval import evaluate_humaneval

_AT_ONCE = 320


def evaluate(
    model: str,
    packages: list[Path] | None,
    each: int,
    barone: Path | None,
    sample: int,
    humaneval: Path | None,
    run_examples: bool,
    seed: int,
    log: Path | None,
) -> None:
    """Print a model's figures on whichever sets of data are named."""
    if not (packages or barone or humaneval):
        raise DefscribeError("name some data with --packages, --barone or --humaneval")
    folder = install(find_model(model), lambda stage, share: None)

    def generate(works: Sequence[Callable[[Decoder], Any]]) -> list[Any]:
        return list(tqdm(_results(folder, works), total=len(works), leave=False, disable=None))

    outputs = evaluate_packages(packages, each, seed, generate) if packages else []
    outputs += evaluate_barone(barone, sample, seed, generate) if barone else []
    if log:
        log.write_text("".join(json.dumps(each) + "\n" for each in outputs), "utf-8")
    if humaneval:
        evaluate_humaneval(humaneval, model, run_examples)


def _results(folder: Path, works: Sequence[Callable[[Decoder], Any]]) -> Iterator[Any]:
    """Yield the result of each work, or None where the model wrote nothing usable."""
    engine = Engine(folder, capacity=capacity_for(len(works)))
    for first in range(0, len(works), _AT_ONCE):
        for done in run_concurrently(engine, works[first : first + _AT_ONCE]):
            yield None if isinstance(done.exception(), UnusableOutputError) else done.result()
