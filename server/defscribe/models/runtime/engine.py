"""Decoding: many rows at once, each until its request says that it is done."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

from defscribe.errors import CancelledError, DefscribeError
from defscribe.models.decoding import Completion, Request
from defscribe.models.runtime.batching import Row, batches
from defscribe.models.runtime.capacity import EDITOR, GPU_ROOM, Capacity
from defscribe.models.runtime.memory import release_freed_memory
from defscribe.models.runtime.network import Network
from defscribe.models.runtime.threads import Throttle
from defscribe.models.tokenizer import ChatTokenizer

# The attention state moves to a larger block with every token, and leaves gaps as large as itself.
_TOKENS_BETWEEN_RELEASES = 12
_FULL_SHARE = 0.8


class Engine:
    """A loaded model. One thread at a time may use it.

    Args:
        folder: A built model.
        device: The setting of that name.
        capacity: How much of the machine it may take.

    Attributes:
        tokenizer: The model's tokenizer.
        interrupt: Any thread may set this to stop the decoding.
        low_priority: While this is set, the decoding keeps to one core.
    """

    def __init__(self, folder: Path, device: str = "auto", capacity: Capacity = EDITOR) -> None:
        self.tokenizer = ChatTokenizer(folder)
        self.interrupt, self.low_priority = Event(), Event()
        self._network = Network(folder, device, capacity.replicas)
        self._on_cpu = capacity
        self._throttle = Throttle() if capacity.replicas == 1 else None
        release_freed_memory()

    @property
    def device(self) -> str:
        """Where it runs: "cpu" or "cuda"."""
        return self._network.device

    @property
    def device_note(self) -> str:
        """Why the CPU is used although the setting was "auto"; otherwise empty."""
        return self._network.device_note

    @property
    def _capacity(self) -> Capacity:
        return self._on_cpu if self.device == "cpu" else Capacity(GPU_ROOM)

    def decode(self, request: Request) -> list[Completion]:
        """Continue every row of a request.

        Raises:
            CancelledError: Within one token of `interrupt` being set.
        """
        return self.decode_all([request])[0]

    def decode_all(self, requests: Sequence[Request]) -> list[list[Completion]]:
        """Continue every row of several requests, in as few batches as is fastest."""
        try:
            return self._decode_all(requests)
        except (RuntimeError, MemoryError) as error:
            if self.device == "cpu":
                raise DefscribeError(f"the model failed: {error}") from error
            self._network.leave_gpu(error)  # Another program may have taken its memory.
        return self.decode_all(requests)

    def _decode_all(self, requests: Sequence[Request]) -> list[list[Completion]]:
        done: dict[tuple[int, int], Completion] = {}
        room, replicas = self._capacity
        # The largest go first, so that no replica is left with one while the others stand idle.
        due = sorted(batches(requests, room, self.device != "cpu"), key=len, reverse=True)
        with ThreadPoolExecutor(replicas, "replica") as threads:
            results = threads.map(self._decode_batch, due)
        self._network.settle()
        if self.interrupt.is_set():
            raise CancelledError
        for batch, completions in zip(due, results, strict=True):
            done |= zip(((id(each), row) for each, row in batch), completions, strict=True)
        return [[done[id(each), row] for row in range(len(each.rows))] for each in requests]

    def _decode_batch(self, rows: list[Row]) -> list[Completion]:
        ids: list[list[int]] = [[] for _ in rows]
        log_probs = [0.0] * len(rows)
        stopped = [False] * len(rows)
        running = set(range(len(rows)))
        throttle = self._throttle if self.device == "cpu" else None

        def on_token(step: Any, is_new: bool) -> bool:
            index = step.batch_id
            request, row = rows[index]
            if is_new:
                ids[index].append(step.token_id)
                log_probs[index] += step.log_prob or 0
                stopped[index] = step.token in self.tokenizer.controls or request.is_done(
                    row, self.tokenizer.join(ids[index])
                )
                is_cut = len(ids[index]) >= request.max_tokens or request.is_crowded(
                    len(running), len(ids[index]), self._capacity.room
                )
                if stopped[index] or is_cut:
                    running.discard(index)
                elif index == min(running, default=None):
                    self._keep_small(len(running), request.length, len(ids[index]))
            is_over = self.interrupt.is_set() or not running
            if throttle:
                # The next prompt is read with the threads that are left here.
                throttle.adjust(one_only=self.low_priority.is_set() and not is_over)
            return is_over or index not in running

        if throttle:
            throttle.restart()
            if self.low_priority.is_set() and not self.interrupt.is_set():
                self._network.step_once(
                    lambda: throttle.adjust(one_only=not self.interrupt.is_set())
                )
        if not self.interrupt.is_set():
            self._network.run(rows, on_token)
            release_freed_memory()
        return [
            Completion(self.tokenizer.join(row), done, total / len(row) if row else -math.inf)
            for row, done, total in zip(ids, stopped, log_probs, strict=True)
        ]

    def _keep_small(self, rows: int, given: int, new: int) -> None:
        is_full = rows * (given + new) > _FULL_SHARE * self._capacity.room
        if is_full and new % _TOKENS_BETWEEN_RELEASES == 0:
            release_freed_memory()
