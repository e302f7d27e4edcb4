"""Measure the line model: bits per character, free samples, and each part's suggestions."""

import random
import statistics
import sys
from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path

import numpy as np

from defscribe.lines.completer import LineCompleter
from defscribe.lines.lstm import Lstm
from defscribe.lines.mixer import Choice, Evidence
from defscribe.lines.model import LineModel
from defscribe.syntax.bare_code import bare_code
from defscribe.workspace import python_files
from model_export.lines.cursors import Place, is_right, project_code, sample_places
from model_export.lines.mixer import without

FILES_A_PACKAGE = 8

_PASSAGES, _PASSAGE_BYTES = 5, 2000
_LEAST_SHOWN = 3


class _AblatedModel(LineModel):
    """The model with a part of its evidence withheld."""

    def __init__(self, folder: Path, lacking: str) -> None:
        super().__init__(folder)
        self._lacking = lacking

    def choices(self, evidence: Evidence) -> list[Choice]:
        return super().choices(without(self._lacking, evidence))


def evaluate_lines(packages: list[Path], model: Path, each: int, seed: int) -> None:
    """Print the LSTM's bits per character, and how good the ghost text is with and without it."""
    sources = [source_files(package) for package in packages]
    print(f"bits per character: {bits_per_character(Lstm(model), sources, seed):.3f}")
    models = {
        "LSTM alone": _AblatedModel(model, "matches"),
        "matching alone": _AblatedModel(model, "lstm"),
        "both": LineModel(model),
    }
    results: dict[str, list[tuple[Place, str]]] = {label: [] for label in models}
    for files in sources:
        project = project_code(files)
        for place in sample_places(files, FILES_A_PACKAGE, each, seed):
            cursor = place.text[: place.offset], place.offset, place.path, project
            for label, one in models.items():
                results[label].append((place, LineCompleter(one).ghost_text(*cursor)))
    for label, found in results.items():
        print(f"{label:15} {quality(found)}")


def quality(results: Iterable[tuple[Place, str]]) -> str:
    """Say how often a suggestion shows, how often it is right, and how long the right ones are."""
    results = list(results)
    shown = [(place, text) for place, text in results if len(text) >= _LEAST_SHOWN]
    right = [len(text) for place, text in shown if is_right(text, place.rest)]
    return (
        f"shown at {len(shown) / len(results):.1%} of {len(results)} cursors, "
        f"{len(right) / max(len(shown), 1):.1%} right, "
        f"{statistics.mean(right or [0]):.1f} characters"
    )


def source_files(package: Path) -> dict[str, str]:
    """Return the text of a package's files, other than tests, by their paths within it."""
    paths = (path.relative_to(package).as_posix() for path in python_files(package))
    return {p: decode_source((package / p).read_bytes()) for p in paths if "test" not in p}


def print_sample(model: Path, start: str, length: int, temperature: float, seed: int) -> None:
    """Print what the LSTM writes by itself after some text."""
    lstm, rng = Lstm(model), np.random.default_rng(seed)
    text = bytearray(start.encode())
    state = [lstm.start, *lstm.read(lstm.start, bytes(text))][-1]
    for _ in range(length):
        text.append(np.argmax(lstm.logits(state) + temperature * rng.gumbel(size=256)))
        [state] = lstm.read(state, bytes(text[-1:]))
    sys.stdout.buffer.write(text.decode(errors="replace").expandtabs(4).encode() + b"\n")


def bits_per_character(lstm: Lstm, sources: list[dict[str, str]], seed: int) -> float:
    """Return the LSTM's cross-entropy on random passages of each package's bare code."""
    rng, bits, characters = random.Random(seed), 0.0, 0
    for files in sources:
        code = b"".join(map(bare_code, files.values()))
        for _ in range(_PASSAGES):
            start = rng.randrange(max(1, len(code) - _PASSAGE_BYTES))
            passage = code[start : start + _PASSAGE_BYTES]
            states = lstm.read(lstm.start, passage[:-1])
            pairs = zip(states, passage[1:], strict=True)
            bits -= sum(np.log2(lstm.probabilities(state)[byte]) for state, byte in pairs)
            characters += len(passage[1:].decode(errors="replace"))
    return bits / characters
