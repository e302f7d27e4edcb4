"""Predict the next byte of a line, from the LSTM and from matches in the file and the project.

A small network weighs that evidence for the few likeliest bytes. Its probabilities are calibrated,
so their product says how far a suggestion can be trusted.
"""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from defscribe.cache import WEIGHTS
from defscribe.lines.lstm import Floats, Lstm, State
from defscribe.lines.matches import IS_WORD, KINDS, LONGEST, NAMES, Matches, Viewpoint

MIXER_FILE = "mixer.npz"
CHOICES = 10
FEATURES = 6 * KINDS + 8

# After a jump the LSTM reads this much. More gains little, and each byte takes 0.15 ms.
_CONTEXT = 200
_REMEMBERED = 600
_MOST_STEPS = 200
_LAST_NAME = re.compile(rb"[\w\x80-\xff]*\Z")

MatchSource = tuple[Matches, Viewpoint]


@dataclass(frozen=True)
class Point:
    """A place in a line, real or imagined: the last bytes before it, and the LSTM's state."""

    before: bytes
    state: State
    sources: tuple[MatchSource, MatchSource]

    @property
    def name(self) -> bytes:
        """The name, or the part of one, that ends here."""
        found = _LAST_NAME.search(self.before)
        return found[0] if found else b""


@dataclass(frozen=True)
class Evidence:
    """What is known of the byte after a point.

    Attributes:
        lstm: The LSTM's probability for each byte.
        counts: What `Matches.counts` gives for the file, and then for the project.
        name_length: The length of the name that ends at the point.
    """

    lstm: Floats
    counts: Floats
    name_length: int

    @property
    def is_known_name(self) -> bool:
        """Whether the file or the project has the name that ends at the point, as a whole name."""
        return bool(self.counts[NAMES::KINDS, ~IS_WORD].any())

    def features(self) -> tuple[NDArray[np.intp], Floats]:
        """Return the likeliest bytes, and a row for each of them and one for all the others."""
        totals = self.counts.sum(axis=1, keepdims=True)
        promise = 8 * self.lstm + (1 / (totals[:, 0] + 0.5)) @ self.counts
        chosen = np.argpartition(-promise, CHOICES)[:CHOICES]
        counts = np.hstack([self.counts[:, chosen], totals])
        counts[:, -1] = np.maximum(totals[:, 0] - counts[:, :-1].sum(axis=1), 0)
        lstm = np.append(self.lstm[chosen], max(1 - self.lstm[chosen].sum(), 0))
        rows = np.empty((FEATURES, CHOICES + 1), np.float32)
        shares, logs, all_logs = np.split(rows[8:], 3)
        shares[:], logs[:], all_logs[:] = (
            counts / (totals + 0.2),
            np.log1p(counts),
            np.log1p(totals),
        )
        rows[8 + 2 * KINDS :] /= 3
        rows[0], rows[1], rows[2] = np.log(lstm + 1e-7) / 4, lstm, self.lstm.max()
        rows[3], rows[4] = self.name_length > 0, min(self.name_length, 12) / 6
        rows[5:8] = 0
        rows[5, :-1], rows[6, :-1], rows[7, -1] = IS_WORD[chosen], chosen == ord("\n"), 1
        return chosen, rows.T


class LineModel:
    """The LSTM and its mixer. It remembers the text that it last read; one thread may use it."""

    def __init__(self, folder: Path = WEIGHTS / "lines") -> None:
        self._lstm = Lstm(folder)
        self._text, self._states = b"", [self._lstm.start]
        self._folder = folder
        self._mixer: list[Floats] = []
        # Who types what was suggested is suggested its rest, by the very same steps.
        self._steps: dict[tuple[bytes, int], State] = {}
        self._counts: dict[tuple[bytes, tuple[MatchSource, MatchSource]], Floats] = {}

    def point(self, code: bytes, file: MatchSource, project: MatchSource) -> Point:
        """Return the point at the end of some bare code. Only what is new in it is read."""
        is_same_line = all(sources == (file, project) for _, sources in self._counts)
        if not is_same_line or len(self._steps) > _MOST_STEPS:
            self._steps, self._counts = {}, {}
        start = code.rfind(self._text[:LONGEST], -2 * _REMEMBERED) if self._text else -1
        pairs = zip(self._text, code[start:] if start >= 0 else b"", strict=False)
        same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        if same < min(_CONTEXT // 2, len(code)) or len(code) - start - same > _CONTEXT:
            start, same = max(len(code) - _CONTEXT, 0), 0
        states = self._states[: same + 1] if same else [self._lstm.start]
        states += self._lstm.read(states[-1], code[start + same :])
        self._text, self._states = code[start:][-_REMEMBERED:], states[-_REMEMBERED - 1 :]
        return Point(code[-LONGEST:].rjust(LONGEST, b"\n"), states[-1], (file, project))

    def after(self, point: Point, byte: int) -> Point:
        """Return the point one byte on."""
        key = point.state.layers[-1][1].tobytes(), byte
        if key not in self._steps:
            [self._steps[key]] = self._lstm.read(point.state, bytes([byte]))
        return replace(point, before=point.before[1:] + bytes([byte]), state=self._steps[key])

    def evidence(self, point: Point) -> Evidence:
        """Gather what is known of the next byte."""
        length = len(point.name)
        if (key := (point.before, point.sources)) not in self._counts:
            self._counts[key] = np.vstack(
                [matches.counts(point.before, length, view) for matches, view in point.sources]
            )
        return Evidence(self._lstm.probabilities(point.state), self._counts[key], length)

    def choices(self, evidence: Evidence) -> list[tuple[float, int]]:
        """Return the likeliest next bytes, each after its probability, the best first."""
        if not self._mixer:
            with np.load(self._folder / MIXER_FILE) as file:
                self._mixer = list(file.values())
        chosen, rows = evidence.features()
        values = rows
        for weight, bias in zip(self._mixer[:-2:2], self._mixer[1:-2:2], strict=True):
            values = np.maximum(values @ weight.T + bias, 0)
        logits = values @ self._mixer[-2][0]
        odds = np.exp(logits - logits.max())
        pairs = zip((odds[:-1] / odds.sum()).tolist(), chosen.tolist(), strict=True)
        return sorted(pairs, reverse=True)
