"""Train the small network that weighs the LSTM against the matches."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from defscribe.errors import DefscribeError
from defscribe.lines.context import ProjectCode, cursor_at
from defscribe.lines.lstm import Floats
from defscribe.lines.mixer import CHOICES, FEATURES, MIXER_FILE, Evidence
from defscribe.lines.model import LineModel
from model_export.corpus.records import read_files
from model_export.lines.cursors import Place, project_code, sample_places
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_stage

_WIDTH = 96
_FILES_AROUND = 40
_CURSORS_A_PROJECT = 24
_BYTES_A_CURSOR = 22
_PARTIAL_SHARE = 0.05
_SHARE_WITH_CODE_BELOW = 0.3


def without(part: str, evidence: Evidence) -> Evidence:
    """Return evidence that lacks the "lstm" or the "matches"."""
    if part == "lstm":
        return replace(evidence, lstm=np.full_like(evidence.lstm, 1 / 256))
    return replace(evidence, counts=np.zeros_like(evidence.counts))


def train_mixer(corpus: Path, output: Path, recipe: Recipe, examples: int) -> None:
    """Add a mixer to the folder of a trained LSTM.

    It learns on the validation projects where the corpus has some, because the LSTM has not seen
    them, just as it has not seen the user's.
    """
    torch.manual_seed(recipe.seed)
    made = islice(_examples(corpus, LineModel(output), recipe.seed), examples)
    rows, answers = zip(*tqdm(made, total=examples, leave=False, disable=None), strict=True)
    features, targets = torch.from_numpy(np.array(rows)), torch.tensor(answers)
    network = nn.Sequential(
        nn.Linear(FEATURES, _WIDTH),
        nn.ReLU(),
        nn.Linear(_WIDTH, _WIDTH // 2),
        nn.ReLU(),
        nn.Linear(_WIDTH // 2, 1),
    )

    def batches(seed: int) -> Iterator[torch.Tensor]:
        generator = torch.Generator().manual_seed(seed)
        while True:
            yield torch.randint(len(targets), (recipe.batch_size,), generator=generator)

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        device = next(network.parameters()).device
        logits = network(features[batch].to(device))[..., 0]
        return functional.cross_entropy(logits, targets[batch].to(device))

    run = train(network, batches, loss_of, recipe, output / "mixer", half_precision=False)
    np.savez(output / MIXER_FILE, *(each.detach().numpy() for each in network.parameters()))
    record_stage(output, "mixer", recipe, output, examples=examples, **run.facts())


def _examples(corpus: Path, model: LineModel, seed: int) -> Iterator[tuple[Floats, int]]:
    projects: dict[str, dict[str, str]] = defaultdict(dict)
    for file in list(read_files(corpus, "valid")) or read_files(corpus, "train"):
        projects[file.project][file.path] = file.text
    if not projects:
        raise DefscribeError(f"the corpus in {corpus} has no files to train on")
    rng = random.Random(seed)
    groups = [sorted(files.items()) for files in projects.values()]
    while True:
        [group] = rng.choices(groups, [len(each) ** 0.4 for each in groups])
        first = rng.randrange(max(1, len(group) - _FILES_AROUND))
        files = dict(group[first : first + _FILES_AROUND])
        project = project_code(files if rng.random() < 0.9 else {})
        for place in sample_places(files, 6, _CURSORS_A_PROJECT, rng.getrandbits(32)):
            yield from _examples_at(place, project, model, rng)


def _examples_at(
    place: Place, project: ProjectCode, model: LineModel, rng: random.Random
) -> Iterator[tuple[Floats, int]]:
    """Yield an example for each byte that follows a cursor, in a file that mostly ends there."""
    below = ""
    if rng.random() < _SHARE_WITH_CODE_BELOW:
        below = place.text[place.offset :].partition("\n")[2]
    text = f"{place.text[: place.offset]}\n{below}"
    cursor = cursor_at(text, place.offset, place.path, project, model)
    if not cursor:
        return
    prefix = cursor.prefix
    for byte in f"{place.rest}\n".encode(errors="replace")[:_BYTES_A_CURSOR]:
        evidence = model.evidence(prefix)
        # A few examples lack one part, so that each part can be measured alone.
        if rng.random() < 2 * _PARTIAL_SHARE:
            evidence = without(rng.choice(["lstm", "matches"]), evidence)
        chosen, rows = evidence.features()
        yield rows, chosen.tolist().index(byte) if byte in chosen else CHOICES
        prefix = model.extended(prefix, byte)
