"""UNIF: a vector for code or for a question in microseconds, from a table of token embeddings."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from defscribe.cache import WEIGHTS

Vectors = NDArray[np.float32]

LONGEST_BAG = 96


class Unif:
    """The trained model. Every vector has length one, or zero for a text without tokens."""

    def __init__(self, folder: Path = WEIGHTS / "unif") -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        with np.load(folder / "unif.npz") as weights:
            self._embeddings = weights["embeddings"]
            self._scales = weights["scales"]
            self._attention = weights["attention"]
        self.width: int = self._embeddings.shape[1]

    def of_query(self, words: str) -> Vectors:
        """Return the mean of the tokens' embeddings."""
        return unit(self._embed(words).sum(axis=0))

    def of_code(self, words: str) -> Vectors:
        """Return the sum of the tokens' embeddings, weighted by attention."""
        tokens = self._embed(words)
        scores = tokens @ self._attention
        return unit(np.exp(scores - scores.max(initial=0)) @ tokens)

    def matched_shares(self, words: str, bags: list[str]) -> Vectors:
        """Return how well each bag covers a question, matching each token to its nearest."""
        query = self._embed(words)
        # Training has given the tokens that matter the longest embeddings.
        total = max(float(np.linalg.norm(query, axis=1).sum()), 1e-12)
        shares = []
        for tokens in map(self._embed, bags):
            directions = tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
            shares.append((query @ directions.T).max(axis=1, initial=0).sum() / total)
        return np.array(shares, np.float32)

    def _embed(self, words: str) -> Vectors:
        ids = self._tokenizer.encode(words, add_special_tokens=False).ids[:LONGEST_BAG]
        return np.asarray(self._embeddings[ids] * self._scales[ids, None], np.float32)


def unit(vector: Vectors) -> Vectors:
    """Return a vector scaled to length one, unless it is zero."""
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-12), np.float32)
