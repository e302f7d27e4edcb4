"""What came next wherever some code had the same bytes as those before the cursor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from defscribe.lines.lstm import Floats

IS_WORD = np.array([n > 127 or chr(n).isalnum() or chr(n) == "_" for n in range(256)])
LONGEST = 32
# Matches are counted by the least of these lengths that they reach.
_LENGTHS = np.array([2, 3, 4, 6, 8, 12, 16, 24, LONGEST])
# Then come those of the name being typed, and four kinds that count for more the nearer they are.
NAMES = len(_LENGTHS)
KINDS = NAMES + 5

_MOST_PLACES = 6000
_BYTE_LIMITS = np.array([1 << 8 * n for n in range(8)], np.uint64)


@dataclass(frozen=True)
class Viewpoint:
    """Where in some code the cursor is, what counts as near, and what part of it to pass over."""

    place: int
    near: int
    hidden: range = range(0)


class Matches:
    """Some bare code, with its places sorted by the two bytes before each."""

    def __init__(self, code: bytes) -> None:
        padded = bytes(LONGEST) + code + b"\n"
        self._bytes = np.frombuffer(padded, np.uint8)
        # The eight bytes from each place on, as a number whose highest byte is the last of them.
        self._eights: NDArray[np.uint64] = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
        keys = _keys(self._bytes[LONGEST - 2 : -2], self._bytes[LONGEST - 1 : -1])
        self._places = np.argsort(keys, kind="stable").astype(np.int32) + LONGEST
        self._starts = np.append(0, np.bincount(keys, minlength=1 << 16).cumsum())

    def counts(self, before: bytes, name_length: int, viewpoint: Viewpoint) -> Floats:
        """Count each next byte, for each kind of match.

        Args:
            before: The last `LONGEST` bytes before the cursor.
            name_length: How many of those belong to a name.
            viewpoint: Where they are.
        """
        counts = np.zeros((KINDS, 256), np.float32)
        places = self._places_after(before, viewpoint)
        if not len(places):
            return counts
        lengths, following = self._lengths(places, before), self._bytes[places]
        reached = np.searchsorted(_LENGTHS, lengths, "right")
        exactly = np.bincount(reached * 256 + following, minlength=256 * (NAMES + 1))
        counts[:NAMES] = exactly.reshape(-1, 256)[:0:-1].cumsum(0)[::-1]

        size = min(name_length, LONGEST - 1)
        is_name = (lengths >= size) & ~IS_WORD[self._bytes[places - size - 1]] & (size > 0)
        nearness = 1 / (1 + np.abs(places - (viewpoint.place + LONGEST)) / viewpoint.near)
        near = nearness**2
        weights = is_name, is_name * nearness, is_name * near**2
        for kind, weight in enumerate(
            (*weights, (lengths > 2) * near, (lengths > 7) * near), NAMES
        ):
            counts[kind] = np.bincount(following, weight, 256)
        return counts

    def _places_after(self, before: bytes, viewpoint: Viewpoint) -> NDArray[np.intp]:
        key = int(_keys(*np.frombuffer(before[-2:], np.uint8)[:, None])[0])
        places = self._places[self._starts[key] : self._starts[key + 1]]
        marks = np.array([viewpoint.hidden.start, viewpoint.hidden.stop, viewpoint.place], np.int32)
        first, last, middle = np.searchsorted(places, marks + LONGEST + 1)
        if last == first:
            first = last = middle
        half = _MOST_PLACES // 2
        return np.concatenate([places[:first][-half:], places[last:][:half]], dtype=np.intp)

    def _lengths(self, places: NDArray[np.intp], before: bytes) -> NDArray[np.intp]:
        lengths, going = np.zeros_like(places), np.arange(len(places))
        for step, eight in enumerate(np.frombuffer(before, "<u8")[::-1], 1):
            difference = self._eights[places[going] - 8 * step] ^ eight
            lengths[going] += 8 - np.searchsorted(_BYTE_LIMITS, difference, "right")
            if not len(going := going[difference == 0]):
                break
        return lengths


def _keys(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """Return a number for each pair of bytes. It is the same whatever stands before a name."""
    kept = np.where(IS_WORD[second] & ~IS_WORD[first], 0, first)
    return np.asarray(kept.astype(np.uint16) << 8 | second, np.uint16)
