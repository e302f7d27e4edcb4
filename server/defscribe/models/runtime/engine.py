"""Decoding: many rows at once, each until its request says that it is done."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

from defscribe.errors import CancelledError, DefscribeError
from defscribe.models.decoding import Completion, Request
from defscribe.models.runtime.batch_progress import BatchProgress
from defscribe.models.runtime.batching import Row, batches
from defscribe.models.runtime.capacity import EDITOR, GPU_ROOM, Capacity
from defscribe.models.runtime.memory import release_freed_memory
from defscribe.models.runtime.network import Network
from defscribe.models.runtime.threads import Throttle
from defscribe.models.tokenizer import ChatTokenizer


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
        self._cpu_capacity = capacity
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
        return self._cpu_capacity if self.device == "cpu" else Capacity(GPU_ROOM)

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
            self._network.fall_back_to_cpu(error)  # Another program may have taken its memory.
        return self.decode_all(requests)

    def _decode_all(self, requests: Sequence[Request]) -> list[list[Completion]]:
        room, replicas = self._capacity
        planned = batches(requests, room, on_gpu=self.device != "cpu")
        # The largest go first, so that no replica is left with one while the others stand idle.
        largest_first = sorted(planned, key=len, reverse=True)
        with ThreadPoolExecutor(replicas, "replica") as threads:
            results = threads.map(self._decode_batch, largest_first)
        self._network.wait_until_idle()
        if self.interrupt.is_set():
            raise CancelledError

        done: dict[tuple[int, int], Completion] = {}
        for batch, completions in zip(largest_first, results, strict=True):
            for (request, row), completion in zip(batch, completions, strict=True):
                done[id(request), row] = completion
        return [[done[id(each), row] for row in range(len(each.rows))] for each in requests]

    def _decode_batch(self, rows: list[Row]) -> list[Completion]:
        progress = BatchProgress(rows, self.tokenizer, self._capacity.room)
        throttle = self._throttle if self.device == "cpu" else None

        def on_token(step: Any, is_new: bool) -> bool:
            if is_new:
                progress.add(step.batch_id, step.token, step.token_id, step.log_prob or 0)
            is_over = self.interrupt.is_set() or not progress.running
            if throttle:
                # The last setting of a batch also holds for the next prompt, which may be urgent.
                throttle.adjust(one_thread=self.low_priority.is_set() and not is_over)
            return is_over or step.batch_id not in progress.running

        if throttle:
            self._set_threads_for_prompt(throttle)
        if not self.interrupt.is_set():
            self._network.run(rows, on_token)
            release_freed_memory()
        return progress.completions()

    def _set_threads_for_prompt(self, throttle: Throttle) -> None:
        """Keep a job of low priority to one core while its prompt is read.

        The number of threads can be set only from the model's own thread, and so only from a
        callback. The first callback of a batch comes after its prompt, hence the extra step.
        """
        throttle.restart()
        if self.low_priority.is_set() and not self.interrupt.is_set():
            self._network.step_once(lambda: throttle.adjust(one_thread=not self.interrupt.is_set()))
