"""A CTranslate2 model of either kind, on the device that works."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2

from defscribe.errors import DefscribeError
from defscribe.models.decoding import Request
from defscribe.models.runtime.batching import Row
from defscribe.models.runtime.gpu import explained, gpu_problem, load_cublas
from defscribe.models.runtime.machine import most_threads

_TOP_K = 40
_TOP_P = 0.95
_SEED = 0


class Network:
    """A decoder, such as SmolLM2, or an encoder with a decoder, such as T5.

    Attributes:
        device: "cpu" or "cuda".
        device_note: Why the CPU is used although `device` was "auto"; otherwise empty.
    """

    def __init__(self, folder: Path, device: str, replicas: int = 1) -> None:
        self._translates = "decoder_start_token" in json.loads(
            (folder / "config.json").read_bytes()
        )
        self._folder, self._wanted, self._replicas = folder, device, replicas
        self.device, self.device_note = "cpu", ""
        ctranslate2.set_random_seed(_SEED)
        if device == "cpu":
            self._load("cpu")
            return
        try:
            self._load_on_gpu()
        except (RuntimeError, ValueError) as error:
            self.leave_gpu(error)

    def leave_gpu(self, error: Exception) -> None:
        """Go on with the CPU, after the GPU has failed.

        Raises:
            DefscribeError: If the user asked for the GPU and nothing else.
        """
        if self._wanted == "cuda":
            raise DefscribeError(
                f'the GPU cannot be used ({explained(error)}); set `device` to "auto"'
            ) from error
        self._load("cpu")
        self.device, self.device_note = "cpu", explained(error)

    def run(self, rows: Sequence[Row], on_token: Callable[[Any, bool], bool]) -> None:
        """Continue some rows as one batch. They must agree in temperature and in being scored.

        Args:
            rows: Rows of one request, whose prompt is then computed once, or of several.
            on_token: Called with each step, and with whether its token is new or was given. It
                returns whether to stop that row.
        """
        first = rows[0][0]
        # A shared prompt takes a pass of its own, which a single row can do without.
        is_shared = self._translates or (len(rows) > 1 and all(each is first for each, _ in rows))
        tokens = [request.prompt * (not is_shared) + request.rows[n] for request, n in rows]
        # What is not read in one pass is fed a token at a time, and may be reported as if new.
        read = 0 if self._translates else min(map(len, tokens))
        given = [len(each) - read for each in tokens]
        limit = max(given) + max(request.max_tokens for request, _ in rows)

        def callback(step: Any) -> bool:
            return on_token(step, step.step >= given[step.batch_id])

        options = {
            "beam_size": 1,
            "sampling_topk": _TOP_K if first.temperature else 1,
            "sampling_topp": _TOP_P if first.temperature else 1,
            "sampling_temperature": first.temperature or 1,
            "return_scores": first.scored,
            "callback": callback,
        }
        if self._translates:
            prompts = [request.prompt for request, _ in rows]
            self._model.translate_batch(prompts, tokens, max_decoding_length=limit, **options)
        else:
            self._model.generate_batch(
                tokens,
                static_prompt=first.prompt if is_shared else None,
                cache_static_prompt=False,
                include_prompt_in_result=False,
                max_length=limit,
                **options,
            )

    def step_once(self, then: Callable[[], object]) -> None:
        """Compute one token of no meaning, and call a function on the thread that did."""

        def on_token(step: Any, is_new: bool) -> bool:
            then()
            return True

        self.run([(Request(["a"], [["a"]], lambda row, text: True, 1), 0)], on_token)
        self.settle()

    def settle(self) -> None:
        """Wait until CTranslate2 has let go of the callbacks; if Python exits first, it aborts."""
        while self._model.num_active_batches:
            time.sleep(0.0002)

    def _load(self, device: str) -> None:
        replicas = self._replicas if device == "cpu" else 1
        kind = ctranslate2.Translator if self._translates else ctranslate2.Generator
        # Loading leaves a team of OpenMP threads behind for as long as the loading thread lives.
        # With that team beside its own, the decoder has more threads than cores, so OpenMP lets
        # them sleep between operations, and each token takes twice as long.
        with ThreadPoolExecutor(1) as loader:
            threads = {"inter_threads": replicas, "intra_threads": most_threads() // replicas}
            self._model = loader.submit(kind, str(self._folder), device, **threads).result()

    def _load_on_gpu(self) -> None:
        if problem := gpu_problem():
            raise RuntimeError(problem)
        load_cublas()
        self._load("cuda")
        self.step_once(bool)  # A missing cuBLAS shows only at the first computation.
        self.device = "cuda"
