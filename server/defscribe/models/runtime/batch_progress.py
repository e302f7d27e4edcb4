"""Collect the tokens of a batch as they arrive, and decide when each row stops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from defscribe.models.decoding import Completion, Request
from defscribe.models.runtime.batching import Row
from defscribe.models.runtime.memory import release_freed_memory
from defscribe.models.tokenizer import ChatTokenizer

# The attention state moves to a larger block with every token, and leaves gaps as large as itself.
_TOKENS_BETWEEN_RELEASES = 12
_FULL_SHARE = 0.8


@dataclass
class _Output:
    """The new tokens of one row so far."""

    request: Request
    row: int
    ids: list[int] = field(default_factory=list)
    log_probs: list[float] = field(default_factory=list)
    finished: bool = False


class BatchProgress:
    """The rows of one batch while it is decoded.

    Args:
        rows: The rows of the batch.
        tokenizer: The model's tokenizer.
        room: How many tokens the batch may hold in all.

    Attributes:
        running: The places in the batch of the rows that want more tokens.
    """

    def __init__(self, rows: Sequence[Row], tokenizer: ChatTokenizer, room: int) -> None:
        self.running = set(range(len(rows)))
        self._outputs = [_Output(request, row) for request, row in rows]
        self._tokenizer = tokenizer
        self._room = room

    def add(self, index: int, token: str, token_id: int, log_prob: float) -> None:
        """Add a token to a row, and stop that row if it is finished or has to be cut off."""
        output = self._outputs[index]
        output.ids.append(token_id)
        output.log_probs.append(log_prob)
        if token in self._tokenizer.controls:
            output.finished = True
        else:
            output.finished = output.request.is_done(output.row, self._tokenizer.join(output.ids))

        if output.finished or self._is_at_limit(output):
            self.running.discard(index)
        elif index == min(self.running, default=None):  # Once for each step of the batch.
            self._release_memory_if_due(output)

    def completions(self) -> list[Completion]:
        """Return what each row got."""
        return [self._completion(output) for output in self._outputs]

    def _is_at_limit(self, output: _Output) -> bool:
        request, new_tokens = output.request, len(output.ids)
        if new_tokens >= request.max_tokens:
            return True
        return request.is_crowded(len(self.running), new_tokens, self._room)

    def _release_memory_if_due(self, output: _Output) -> None:
        new_tokens = len(output.ids)
        held = len(self.running) * (output.request.length + new_tokens)
        if held > _FULL_SHARE * self._room and new_tokens % _TOKENS_BETWEEN_RELEASES == 0:
            release_freed_memory()

    def _completion(self, output: _Output) -> Completion:
        text = self._tokenizer.join(output.ids)
        score = sum(output.log_probs) / len(output.ids) if output.ids else -math.inf
        pieces = self._pieces(output, text) if output.request.scored else ()
        return Completion(text, output.finished, score, pieces)

    def _pieces(self, output: _Output, text: str) -> tuple[tuple[str, float], ...]:
        """Split a row's text among its tokens."""
        pieces = []
        start = 0
        for count, log_prob in enumerate(output.log_probs, 1):
            if count == len(output.ids):
                end = len(text)
            else:
                # A token can end inside a character, which decodes as U+FFFD until it is whole.
                end = len(self._tokenizer.join(output.ids[:count]).rstrip("\ufffd"))
            pieces.append((text[start:end], log_prob))
            start = end
        return tuple(pieces)
