"""Recognise code that has been seen before, give or take a few tokens."""

import re
import zlib

import numpy as np

_TOKEN = re.compile(r"\w+|\S")
_BANDS, _HASHES_PER_BAND = 6, 7
_SHORTEST = 20


class SeenCode:
    """MinHash over token trigrams. Bodies that share nine in ten nearly always match."""

    def __init__(self) -> None:
        random = np.random.default_rng(0)
        self._factors = random.integers(0, 2**63, (_BANDS * _HASHES_PER_BAND, 1), np.uint64) * 2 + 1
        self._bands: set[int] = set()

    def add(self, name: str, body: str) -> bool:
        """Remember a function, and tell whether nothing like it came before."""
        bands = self._bands_of(name, body)
        is_new = self._bands.isdisjoint(bands)
        self._bands |= bands
        return is_new

    def has(self, name: str, body: str) -> bool:
        """Tell whether something like a function has been remembered."""
        return not self._bands.isdisjoint(self._bands_of(name, body))

    def _bands_of(self, name: str, body: str) -> set[int]:
        tokens = _TOKEN.findall(body)
        # Short bodies such as `return self._x` are alike by chance, so they match only exactly and
        # under the same name.
        if len(tokens) < _SHORTEST:
            return {zlib.crc32(" ".join([name, *tokens]).encode())}
        ids = np.array([zlib.crc32(token.encode()) for token in tokens], np.uint64)
        trigrams = ids[:-2] * np.uint64(0x9E3779B97F4A7C15) ^ ids[1:-1] << np.uint64(21) ^ ids[2:]
        minima = (self._factors * trigrams).min(axis=1).reshape(_BANDS, -1)
        return set(minima.sum(axis=1).tolist())
