"""Put several examples into one sequence, in which each row sees only its prompt and itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

from model_export.generator.example import Example

# Attention costs the square of a sequence's length, so only a longer example makes one longer.
_LENGTH = 512


@dataclass
class Packed:
    """One sequence. Each list has an item for each token.

    Attributes:
        tokens: The tokens.
        positions: Their positions as the server counts them: each row goes on from its prompt.
        examples: The number of each token's example.
        rows: The number of its row in that example, from one; zero in the prompt.
        targets: The token that is to follow it, or None where nothing is learned.
        weights: How much that counts.
    """

    tokens: list[str] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    examples: list[int] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    targets: list[str | None] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def add(self, example: Example) -> None:
        """Append an example: its prompt once, and then each row."""
        number, start = len(self.tokens), len(example.prompt)
        self._extend(example.prompt, 0, number, 0, [], 0)
        for row_number, row in enumerate(example.rows, 1):
            self._extend(
                row.cue + row.target[:-1], start, number, row_number, row.target, row.weight
            )

    def visible(self, length: int) -> torch.Tensor:
        """Return which tokens each token attends to, with padding up to some length."""
        padding = [-1] * (length - len(self.tokens))
        example, row = torch.tensor(self.examples + padding), torch.tensor(self.rows + padding)
        is_prompt_or_own_row = (row[None] == 0) | (row[None] == row[:, None])
        return ((example[None] == example[:, None]) & is_prompt_or_own_row).tril()

    def _extend(
        self,
        tokens: list[str],
        start: int,
        example: int,
        row: int,
        targets: list[str],
        weight: float,
    ) -> None:
        self.tokens += tokens
        self.positions += range(start, start + len(tokens))
        self.examples += [example] * len(tokens)
        self.rows += [row] * len(tokens)
        self.targets += [None] * (len(tokens) - len(targets))
        self.targets += targets
        self.weights += [weight] * len(tokens)


def packed(examples: Sequence[Example]) -> list[Packed]:
    """Return few sequences that hold some examples, each whole."""
    sequences: list[Packed] = []
    for example in sorted(examples, key=lambda each: each.length, reverse=True):
        with_room = (each for each in sequences if len(each.tokens) + example.length <= _LENGTH)
        if not (sequence := next(with_room, None)):
            sequences.append(sequence := Packed())
        sequence.add(example)
    return sequences
