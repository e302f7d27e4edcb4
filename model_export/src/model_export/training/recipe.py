"""How a model is trained, and the record of that which is kept beside its weights."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from model_export.corpus.records import MANIFEST


@dataclass(frozen=True)
class Recipe:
    """How long and how fast to train.

    Attributes:
        steps: The number of updates.
        batch_size: The examples in each, for each process.
        learning_rate: The peak, reached after a twentieth of the run; it then falls to zero.
        seed: Decides the order of the data and every other random choice.
        minutes: If given, the run takes this long, in place of a number of steps. On a CPU it is
            processor time, so that a busy machine does not cut the training short.
    """

    steps: int
    batch_size: int
    learning_rate: float
    seed: int = 0
    minutes: float | None = None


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
