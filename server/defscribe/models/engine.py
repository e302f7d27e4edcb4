"""Decoding on CTranslate2: many rows at once over one shared prompt."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

import ctranslate2

from defscribe.errors import CancelledError, DefscribeError
from defscribe.models.decoding import BATCH_TOKENS, Completion, Request
from defscribe.models.memory import release_freed_memory
from defscribe.models.threads import Throttle, most_threads
from defscribe.models.tokenizer import ChatTokenizer

_TOP_K = 40
_TOP_P = 0.95
_SEED = 0


class Engine:
    """A loaded model. One thread at a time may use it.

    Args:
        folder: A built model.
        device: The setting of that name.
        room: How many tokens one batch may hold in all.

    Attributes:
        tokenizer: The model's tokenizer.
        device: "cpu" or "cuda".
        device_note: Why the CPU is used although `device` was "auto"; otherwise empty.
        interrupt: Any thread may set this to stop the decoding.
    """

    def __init__(self, folder: Path, device: str = "auto", room: int = BATCH_TOKENS) -> None:
        self._room = room
        self.tokenizer = ChatTokenizer(folder)
        self.device_note = ""
        self.interrupt = Event()
        ctranslate2.set_random_seed(_SEED)
        if device != "cpu":
            try:
                self._generator = _load_on_gpu(folder)
            except (RuntimeError, ValueError) as error:
                if device == "cuda":
                    raise DefscribeError(
                        f'the GPU cannot be used ({_explained(error)}); set `device` to "auto"'
                    ) from error
                self.device_note = _explained(error)
                device = "cpu"
        if device == "cpu":
            self._generator = _load(folder, "cpu")
        self.device: str = self._generator.device
        self._throttle = Throttle()
        release_freed_memory()

    def decode(self, request: Request) -> list[Completion]:
        """Continue every row of a request.

        Raises:
            CancelledError: Within one token of `interrupt` being set.
        """
        size = request.rows_per_batch(self._room)
        return [
            completion
            for first in range(0, len(request.rows), size)
            for completion in self._decode_batch(request, first, size)
        ]

    def _decode_batch(self, request: Request, first: int, size: int) -> list[Completion]:
        rows = request.rows[first : first + size]
        ids: list[list[int]] = [[] for _ in rows]
        log_probs = [0.0] * len(rows)
        stopped = [False] * len(rows)
        running = set(range(len(rows)))

        def on_token(step: Any) -> bool:
            self._throttle.adjust()
            row = step.batch_id
            ids[row].append(step.token_id)
            log_probs[row] += step.log_prob or 0
            stopped[row] = step.token in self.tokenizer.controls or request.is_done(
                first + row, self.tokenizer.join(ids[row])
            )
            if stopped[row] or request.is_crowded(len(running), len(ids[row]), self._room):
                running.discard(row)
            return row not in running or self.interrupt.is_set()

        if not self.interrupt.is_set():
            self._throttle.restart()
            self._generator.generate_batch(
                rows,
                static_prompt=request.prompt,
                cache_static_prompt=False,
                include_prompt_in_result=False,
                max_length=request.max_tokens,
                sampling_topk=_TOP_K if request.temperature else 1,
                sampling_topp=_TOP_P if request.temperature else 1,
                sampling_temperature=request.temperature or 1,
                return_scores=request.scored,
                callback=on_token,
            )
            # CTranslate2's thread still has to let go of the callback, and aborts the process if
            # Python has exited by then.
            while self._generator.num_active_batches:
                time.sleep(0.0002)
            release_freed_memory()
        if self.interrupt.is_set():
            raise CancelledError
        return [
            Completion(self.tokenizer.join(row), done, total / len(row) if row else -math.inf)
            for row, done, total in zip(ids, stopped, log_probs, strict=True)
        ]


def _load(folder: Path, device: str) -> Any:
    # Loading leaves a team of OpenMP threads behind for as long as the loading thread lives.
    # With that team beside its own, the decoder has more threads than cores, so OpenMP lets them
    # sleep between operations, and each token takes twice as long.
    with ThreadPoolExecutor(1) as loader:
        return loader.submit(
            ctranslate2.Generator, str(folder), device, intra_threads=most_threads()
        ).result()


def gpu_problem() -> str | None:
    """Say why there is no GPU to try, or return None if there is one."""
    return None if ctranslate2.get_cuda_device_count() else "no CUDA GPU was found"


def _load_on_gpu(folder: Path) -> Any:
    if problem := gpu_problem():
        raise RuntimeError(problem)
    generator = _load(folder, "cuda")
    # A missing cuBLAS shows only at the first computation.
    generator.forward_batch([[0]])
    return generator


def _explained(error: Exception) -> str:
    if "cublas" in str(error).lower():
        return f"the GPU needs cuBLAS for CUDA 12 on the library path ({error})"
    return str(error)
