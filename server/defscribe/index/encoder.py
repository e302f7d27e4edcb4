"""The bimodal encoder: one transformer that reads questions and code into one space."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from defscribe.cache import WEIGHTS
from defscribe.index.unif import Vectors, unit

LONGEST_VIEW = 64
_BATCH_SIZE = 16
_LATER_TEXT_WEIGHT = 0.6


class _Row(NamedTuple):
    ids: list[int]
    item: int
    weight: float


class Encoder:
    """The trained model, as CTranslate2 int8 on the CPU.

    Args:
        folder: An exported model of BERT's or RoBERTa's layout.
        workers: How many batches are read at once, each on one core.
    """

    def __init__(self, folder: Path = WEIGHTS / "encoder", workers: int = 1) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(LONGEST_VIEW)
        self._tokenizer.encode_special_tokens = True
        self._model = ctranslate2.Encoder(str(folder), inter_threads=workers, intra_threads=1)
        self._threads = ThreadPoolExecutor(workers)

    def encode(self, items: Sequence[Sequence[str]]) -> list[Vectors]:
        """Return a vector of length one for each item: the sum of those of its texts.

        Texts after the first count for less.
        """
        rows = []
        for number, texts in enumerate(items):
            for place, text in enumerate(texts):
                weight = 1 if place == 0 else _LATER_TEXT_WEIGHT
                rows.append(_Row(self._tokenizer.encode(text).ids, number, weight))
        rows.sort(key=lambda row: len(row.ids))  # Rows of like length need little padding.
        batches = [rows[first : first + _BATCH_SIZE] for first in range(0, len(rows), _BATCH_SIZE)]

        parts: list[list[Vectors]] = [[] for _ in items]
        for batch, outputs in zip(batches, self._threads.map(self._read, batches), strict=True):
            for row, states in zip(batch, outputs, strict=True):
                pooled = unit(states[: len(row.ids)].sum(axis=0))
                parts[row.item].append(pooled * np.float32(row.weight))
        return [unit(np.sum(vectors, axis=0)) for vectors in parts]

    def _read(self, batch: list[_Row]) -> Vectors:
        return np.array(self._model.forward_batch([row.ids for row in batch]).last_hidden_state)
