"""Vectors as int8: a quarter of the memory, for a change in cosine of about a thousandth."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from defscribe.index.unif import Vectors

# No component of a unit vector with hundreds of them comes near 127 / 256.
_SCALE = 256
# A block this long stays in the processor's cache while it is turned into floats.
_BLOCK = 1024
# Dropped rows stay in a table, unused, until fewer than this share of its rows are left.
_LEAST_ALIVE_SHARE = 0.9


def packed(vector: Vectors) -> bytes:
    """Return a unit vector as bytes."""
    return bytes(np.rint(vector * _SCALE).clip(-127, 127).astype(np.int8).tobytes())


def unpacked(vectors: Sequence[bytes]) -> NDArray[np.int8]:
    """Return packed vectors as the rows of a matrix."""
    return np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1)


def cosines(rows: NDArray[np.int8], vector: Vectors) -> Vectors:
    """Return the cosine of each row with a unit vector."""
    scores = np.empty(len(rows), np.float32)
    for first in range(0, len(rows), _BLOCK):
        scores[first : first + _BLOCK] = rows[first : first + _BLOCK].astype(np.float32) @ vector
    scores /= _SCALE
    return scores


class VectorTable:
    """The UNIF vectors of one store, in order of their ids.

    Attributes:
        ids: The id of each row.
        is_documented: Whether each row is a function with a docstring.
        last_id: The highest id that was ever added.
    """

    def __init__(self) -> None:
        self.ids = np.empty(0, np.int64)
        self.is_documented = np.empty(0, bool)
        self.last_id = 0
        self._rows = np.empty((0, 0), np.int8)
        self._alive = np.empty(0, bool)

    def extend(self, rows: Sequence[tuple[int, int, bytes]]) -> None:
        """Add rows of (id, is_documented, packed vector) whose ids are higher than any here."""
        ids, flags, vectors = zip(*rows, strict=True)
        if self._alive.sum() < _LEAST_ALIVE_SHARE * len(self.ids):
            self._remove_dropped_rows()
        new = unpacked(vectors)
        self._rows = np.concatenate([self._rows, new]) if len(self.ids) else new
        self.ids = np.concatenate([self.ids, ids])
        self.is_documented = np.concatenate([self.is_documented, np.array(flags, bool)])
        self._alive = np.concatenate([self._alive, np.ones(len(ids), bool)])
        self.last_id = ids[-1]

    def drop(self, ids: Sequence[int]) -> None:
        """Leave some ids out from now on."""
        self._alive[self.rows_of(ids)] = False

    def rows_of(self, ids: Sequence[int]) -> NDArray[np.intp]:
        """Return the rows of those of some ids that are here."""
        wanted = np.array(ids, np.int64)
        rows = np.searchsorted(self.ids, wanted)
        inside = rows < len(self.ids)
        return np.compress(self.ids[rows[inside]] == wanted[inside], rows[inside])

    def scores(self, vector: Vectors) -> Vectors:
        """Return each row's cosine with a unit vector, or minus infinity if it was dropped."""
        return np.where(self._alive, cosines(self._rows, vector), np.float32(-np.inf))

    def _remove_dropped_rows(self) -> None:
        self._rows = self._rows[self._alive]
        self.ids = self.ids[self._alive]
        self.is_documented = self.is_documented[self._alive]
        self._alive = np.ones(len(self.ids), bool)
