"""Train the LSTM."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from defscribe.errors import DefscribeError
from defscribe.lines.lstm import LSTM_FILE, read_weights
from defscribe.syntax.bare_code import bare_code
from model_export.corpus.records import read_files
from model_export.lines.network import Network, State
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_corpus, record_stage
from model_export.training.run import Run

_MOST_FROM_A_FILE = 8000


def train_lstm(
    corpus: Path,
    output: Path,
    recipe: Recipe,
    start: Path | None = None,
    width: int = 512,
    layers: int = 2,
    length: int = 100,
    dropout: float = 0,
) -> None:
    """Train on sequences of some length, each going on from the state that the last one left."""
    torch.manual_seed(recipe.seed)
    network = Network(width, layers, dropout)
    if start:
        weights = read_weights(start)
        network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    projects: dict[str, list[str]] = defaultdict(list)
    for file in read_files(corpus, "train"):
        projects[file.project].append(file.text)
    if not projects:
        raise DefscribeError(f"the corpus in {corpus} has no files to train on")
    state: State | None = None

    def loss_of(ids: torch.Tensor) -> torch.Tensor:
        nonlocal state
        ids = ids.to(network.output.weight.device)
        logits, (hidden, cell) = network(ids[:-1], state)
        state = hidden.detach(), cell.detach()
        return functional.cross_entropy(logits.flatten(0, 1).float(), ids[1:].flatten())

    def save(run: Run) -> None:
        network.save(output / LSTM_FILE)
        shape = {"width": width, "layers": layers, "length": length, "dropout": dropout}
        record_stage(output, "lstm", recipe, start, **shape, **run.facts())
        record_corpus(output, corpus)

    def batches(seed: int) -> Iterator[torch.Tensor]:
        return _batches(_passages(list(projects.values()), seed), recipe.batch_size, length)

    save(train(network, batches, loss_of, recipe, output, on_checkpoint=save))


def _passages(projects: list[list[str]], seed: int) -> Iterator[bytes]:
    """Yield runs of lines without end. A file of a large project is drawn less often."""
    rng = random.Random(seed)
    files = [text for texts in projects for text in texts]
    sizes = [sum(map(len, texts)) for texts in projects]
    weights = [
        max(len(text), _MOST_FROM_A_FILE) * size**-0.3
        for texts, size in zip(projects, sizes, strict=True)
        for text in texts
    ]
    while True:
        for text in rng.choices(files, weights, k=1000):
            code = bare_code(text)
            parts = max(1, math.ceil(len(code) / _MOST_FROM_A_FILE))
            first = rng.randrange(parts) * _MOST_FROM_A_FILE
            line_start = max(0, code.rfind(b"\n", 0, first + 1))
            yield code[line_start : line_start + _MOST_FROM_A_FILE] or b"\n"


def _batches(passages: Iterator[bytes], rows: int, length: int) -> Iterator[torch.Tensor]:
    streams = [b""] * rows
    while True:
        for row in range(rows):
            while len(streams[row]) <= length:
                streams[row] += next(passages)
        block = np.frombuffer(b"".join(each[: length + 1] for each in streams), np.uint8)
        yield torch.from_numpy(block.reshape(rows, -1).T.astype(np.int64))
        streams = [each[length:] for each in streams]
