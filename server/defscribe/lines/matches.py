"""Count what came next wherever some code had the same bytes as those before the cursor."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from defscribe.lines.lstm import Floats

IS_WORD = np.array([n > 127 or chr(n).isalnum() or chr(n) == "_" for n in range(256)])
LONGEST_MATCH = 32
# The first kinds of match are those of at least each of these lengths.
_LENGTHS = np.array([2, 3, 4, 6, 8, 12, 16, 24, LONGEST_MATCH])
# Then come matches of the name being typed, and four kinds that are weighted by nearness.
NAME_KIND = len(_LENGTHS)
KINDS = NAME_KIND + 5

_MOST_PLACES = 6000
# The least number that takes one byte, two bytes, and so on.
_BYTE_LIMITS = np.array([256**n for n in range(8)], np.uint64)


@dataclass(frozen=True)
class MatchScope:
    """How the code of an index is seen from a cursor.

    Attributes:
        cursor: The cursor's offset in that code.
        near: The distance in bytes at which a match is half as near as one at the cursor.
        excluded: The offsets at which no match counts.
    """

    cursor: int
    near: int
    excluded: range = range(0)


class MatchIndex:
    """Some bare code, with its places sorted by the two bytes before each."""

    def __init__(self, code: bytes) -> None:
        padded = bytes(LONGEST_MATCH) + code + b"\n"
        self._bytes = np.frombuffer(padded, np.uint8)
        # The eight bytes from each place on, as a number whose highest byte is the last of them.
        self._blocks: NDArray[np.uint64] = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
        keys = _keys(self._bytes[LONGEST_MATCH - 2 : -2], self._bytes[LONGEST_MATCH - 1 : -1])
        self._places = np.argsort(keys, kind="stable").astype(np.int32) + LONGEST_MATCH
        self._key_starts = np.append(0, np.bincount(keys, minlength=256 * 256).cumsum())

    def counts(self, tail: bytes, name_length: int, scope: MatchScope) -> Floats:
        """Count each next byte, for each kind of match.

        Args:
            tail: The last `LONGEST_MATCH` bytes before the cursor.
            name_length: How many of those belong to a name.
            scope: Where the cursor is.
        """
        counts = np.zeros((KINDS, 256), np.float32)
        places = self._places_after(tail, scope)
        if not len(places):
            return counts
        lengths = self._match_lengths(places, tail)
        following = self._bytes[places]
        counts[:NAME_KIND] = _counts_by_length(lengths, following)

        is_name = self._match_whole_name(places, lengths, name_length)
        distance = np.abs(places - (scope.cursor + LONGEST_MATCH))
        nearness = 1 / (1 + distance / scope.near)
        squared = nearness**2
        weights = [
            np.where(is_name, 1, 0),
            np.where(is_name, nearness, 0),
            np.where(is_name, squared**2, 0),
            np.where(lengths >= 3, squared, 0),
            np.where(lengths >= 8, squared, 0),
        ]
        for kind, weight in enumerate(weights, NAME_KIND):
            counts[kind] = np.bincount(following, weight, 256)
        return counts

    def _places_after(self, tail: bytes, scope: MatchScope) -> NDArray[np.intp]:
        """Return the places nearest to the cursor that follow the tail's last two bytes."""
        pair = np.frombuffer(tail[-2:], np.uint8)
        key = int(_keys(pair[:1], pair[1:])[0])
        places = self._places[self._key_starts[key] : self._key_starts[key + 1]]
        offsets = np.array([scope.excluded.start, scope.excluded.stop, scope.cursor], np.int32)
        gap_start, gap_end, cursor = np.searchsorted(places, offsets + LONGEST_MATCH + 1)
        if gap_start == gap_end:
            gap_start = gap_end = cursor
        half = _MOST_PLACES // 2
        return np.concatenate([places[:gap_start][-half:], places[gap_end:][:half]], dtype=np.intp)

    def _match_lengths(self, places: NDArray[np.intp], tail: bytes) -> NDArray[np.intp]:
        """Return how many bytes before each place agree with the tail, comparing eight at once."""
        lengths = np.zeros_like(places)
        matching = np.arange(len(places))
        for step, block in enumerate(np.frombuffer(tail, "<u8")[::-1], 1):
            difference = self._blocks[places[matching] - 8 * step] ^ block
            lengths[matching] += 8 - np.searchsorted(_BYTE_LIMITS, difference, "right")
            matching = matching[difference == 0]
            if not len(matching):
                break
        return lengths

    def _match_whole_name(
        self, places: NDArray[np.intp], lengths: NDArray[np.intp], name_length: int
    ) -> NDArray[np.bool_]:
        """Tell for each place whether it follows the name being typed, from that name's start."""
        if not name_length:
            return np.zeros(len(places), bool)
        size = min(name_length, LONGEST_MATCH - 1)
        byte_before_name = self._bytes[places - size - 1]
        return np.asarray((lengths >= size) & ~IS_WORD[byte_before_name])


class MatchSource(NamedTuple):
    """An index, as it is seen from one cursor."""

    matches: MatchIndex
    scope: MatchScope


def _counts_by_length(lengths: NDArray[np.intp], following: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Count each next byte after the matches of at least each of `_LENGTHS`."""
    reached = np.searchsorted(_LENGTHS, lengths, "right")
    table = np.bincount(reached * 256 + following, minlength=256 * (len(_LENGTHS) + 1))
    exactly = table.reshape(-1, 256)[1:]  # Row zero has the matches that are too short.
    return exactly[::-1].cumsum(axis=0)[::-1]


def _keys(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """Return a number for each pair of bytes. It is the same whatever stands before a name."""
    kept = np.where(IS_WORD[second] & ~IS_WORD[first], 0, first)
    return np.asarray(kept.astype(np.uint16) << 8 | second, np.uint16)
