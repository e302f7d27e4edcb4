"""The mixer: a small network that weighs the LSTM against the matches, for the likeliest bytes.

Its probabilities are calibrated, so their product says how far a suggestion can be trusted.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from defscribe.lines.lstm import Floats
from defscribe.lines.matches import IS_WORD, KINDS, NAME_KIND

MIXER_FILE = "mixer.npz"
CHOICES = 10
# Eight of the byte itself, and three for each kind of match in the file and in the project.
FEATURES = 8 + 3 * 2 * KINDS


class Choice(NamedTuple):
    """A byte that may come next."""

    probability: float
    byte: int


@dataclass(frozen=True)
class Evidence:
    """What is known of the byte after a prefix.

    Attributes:
        lstm: The LSTM's probability for each byte.
        counts: What `MatchIndex.counts` gives for the file, and then for the project.
        name_length: The length of the name that the prefix ends in.
    """

    lstm: Floats
    counts: Floats
    name_length: int

    @property
    def is_known_name(self) -> bool:
        """Whether the file or the project has the name that the prefix ends in, as a whole name."""
        return bool(self.counts[NAME_KIND::KINDS, ~IS_WORD].any())

    def features(self) -> tuple[NDArray[np.intp], Floats]:
        """Return the likeliest bytes, and a row for each of them and one for all the others."""
        totals = self.counts.sum(axis=1, keepdims=True)
        rough_scores = 8 * self.lstm + (1 / (totals[:, 0] + 0.5)) @ self.counts
        chosen = np.argpartition(-rough_scores, CHOICES)[:CHOICES]

        counts = np.hstack([self.counts[:, chosen], totals])
        counts[:, -1] = np.maximum(totals[:, 0] - counts[:, :-1].sum(axis=1), 0)
        lstm = np.append(self.lstm[chosen], max(1 - self.lstm[chosen].sum(), 0))

        # The constants bring each feature to about one. The trained mixer depends on them.
        table = np.zeros((FEATURES, CHOICES + 1), np.float32)
        table[0] = np.log(lstm + 1e-7) / 4
        table[1] = lstm
        table[2] = self.lstm.max()
        table[3] = self.name_length > 0
        table[4] = min(self.name_length, 12) / 6
        table[5, :-1] = IS_WORD[chosen]
        table[6, :-1] = chosen == ord("\n")
        table[7, -1] = 1  # Marks the column for all other bytes.
        shares, log_counts, log_totals = np.split(table[8:], 3)
        shares[:] = counts / (totals + 0.2)
        log_counts[:] = np.log1p(counts) / 3
        log_totals[:] = np.log1p(totals) / 3
        return chosen, table.T


class Mixer:
    """The trained network: layers with ReLU, and then one logit for each row of features."""

    def __init__(self, folder: Path) -> None:
        with np.load(folder / MIXER_FILE) as file:
            # The last bias is the same for every row, so the softmax has no use for it.
            *hidden, self._output_weight, _ = file.values()
        self._layers = list(zip(hidden[::2], hidden[1::2], strict=True))

    def choices(self, evidence: Evidence) -> list[Choice]:
        """Return the likeliest next bytes, the best first."""
        chosen, values = evidence.features()
        for weight, bias in self._layers:
            values = np.maximum(values @ weight.T + bias, 0)
        logits = values @ self._output_weight[0]
        odds = np.exp(logits - logits.max())
        probabilities = odds[:-1] / odds.sum()
        return sorted(map(Choice, probabilities.tolist(), chosen.tolist()), reverse=True)
