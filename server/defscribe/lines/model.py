"""Predict the next byte of a line, from the LSTM and from matches in the file and the project."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from defscribe.cache import WEIGHTS
from defscribe.lines.lstm import Floats, Lstm, State
from defscribe.lines.matches import LONGEST_MATCH, MatchSource
from defscribe.lines.mixer import Choice, Evidence, Mixer

# After a jump the LSTM reads this much. More gains little, and each byte takes 0.15 ms.
_CONTEXT_BYTES = 200
_HISTORY_BYTES = 600
_MOST_CACHED_STEPS = 200
_LAST_NAME = re.compile(rb"[\w\x80-\xff]*\Z")


@dataclass(frozen=True)
class Prefix:
    """Some code, typed or suggested, whose next byte is to be predicted.

    Attributes:
        tail: Its last `LONGEST_MATCH` bytes.
        state: The LSTM's state after it.
        sources: Where to look for matches: the file, and the project.
    """

    tail: bytes
    state: State
    sources: tuple[MatchSource, MatchSource]

    @property
    def name(self) -> bytes:
        """The name, or the part of one, that it ends in."""
        found = _LAST_NAME.search(self.tail)
        return found[0] if found else b""


class LineModel:
    """The LSTM and its mixer. It remembers the text that it last read; one thread may use it."""

    def __init__(self, folder: Path = WEIGHTS / "lines") -> None:
        self._folder = folder
        self._lstm = Lstm(folder)
        # The text that was last read, and the state before it and after each of its bytes.
        self._history = b""
        self._history_states = [self._lstm.start]
        # While the user types a suggestion out, its rest is found by the same steps again.
        self._cached_steps: dict[tuple[bytes, int], State] = {}
        self._cached_counts: dict[tuple[bytes, tuple[MatchSource, MatchSource]], Floats] = {}

    def prefix(self, code: bytes, file: MatchSource, project: MatchSource) -> Prefix:
        """Return some bare code as a prefix. Only what is new in it is read."""
        is_same_line = all(sources == (file, project) for _, sources in self._cached_counts)
        if not is_same_line or len(self._cached_steps) > _MOST_CACHED_STEPS:
            self._cached_steps.clear()
            self._cached_counts.clear()
        tail = code[-LONGEST_MATCH:].rjust(LONGEST_MATCH, b"\n")
        return Prefix(tail, self._state_after(code), (file, project))

    def extended(self, prefix: Prefix, byte: int) -> Prefix:
        """Return a prefix with one more byte."""
        _, top_cell = prefix.state.layers[-1]
        key = top_cell.tobytes(), byte
        if key not in self._cached_steps:
            [self._cached_steps[key]] = self._lstm.read(prefix.state, bytes([byte]))
        return Prefix(prefix.tail[1:] + bytes([byte]), self._cached_steps[key], prefix.sources)

    def evidence(self, prefix: Prefix) -> Evidence:
        """Gather what is known of the next byte."""
        name_length = len(prefix.name)
        key = prefix.tail, prefix.sources
        if key not in self._cached_counts:
            self._cached_counts[key] = np.vstack(
                [index.counts(prefix.tail, name_length, scope) for index, scope in prefix.sources]
            )
        probabilities = self._lstm.probabilities(prefix.state)
        return Evidence(probabilities, self._cached_counts[key], name_length)

    def choices(self, evidence: Evidence) -> list[Choice]:
        """Return the likeliest next bytes, the best first."""
        return self._mixer.choices(evidence)

    @cached_property
    def _mixer(self) -> Mixer:
        # Loaded on first use, because a mixer is trained on the evidence of a model without one.
        return Mixer(self._folder)

    def _state_after(self, code: bytes) -> State:
        start, reused = self._overlap_with_history(code)
        is_too_little = reused < min(_CONTEXT_BYTES // 2, len(code))
        is_too_far_back = len(code) - (start + reused) > _CONTEXT_BYTES
        if is_too_little or is_too_far_back:
            start, reused = max(len(code) - _CONTEXT_BYTES, 0), 0
        states = self._history_states[: reused + 1] if reused else [self._lstm.start]
        states += self._lstm.read(states[-1], code[start + reused :])
        self._history = code[start:][-_HISTORY_BYTES:]
        self._history_states = states[-_HISTORY_BYTES - 1 :]
        return states[-1]

    def _overlap_with_history(self, code: bytes) -> tuple[int, int]:
        """Return where in some code the history starts, and for how many bytes the two agree."""
        start = code.rfind(self._history[:LONGEST_MATCH], -2 * _HISTORY_BYTES)
        if not self._history or start < 0:
            return 0, 0
        length = 0
        for old, new in zip(self._history, code[start:], strict=False):
            if old != new:
                break
            length += 1
        return start, length
