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
from defscribe.models.runtime.gpu import explain_failure, gpu_problem, load_cublas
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
        config = json.loads((folder / "config.json").read_bytes())
        self._has_encoder = "decoder_start_token" in config
        self._folder, self._device_setting, self._replicas = folder, device, replicas
        self.device, self.device_note = "cpu", ""
        ctranslate2.set_random_seed(_SEED)
        if device == "cpu":
            self._load("cpu")
            return
        try:
            self._load_on_gpu()
        except (RuntimeError, ValueError) as error:
            self.fall_back_to_cpu(error)

    def fall_back_to_cpu(self, error: Exception) -> None:
        """Go on with the CPU, after the GPU has failed.

        Raises:
            DefscribeError: If the user asked for the GPU and nothing else.
        """
        if self._device_setting == "cuda":
            raise DefscribeError(
                f'the GPU cannot be used ({explain_failure(error)}); set `device` to "auto"'
            ) from error
        self._load("cpu")
        self.device, self.device_note = "cpu", explain_failure(error)

    def run(self, rows: Sequence[Row], on_token: Callable[[Any, bool], bool]) -> None:
        """Continue some rows as one batch. They must agree in temperature and in being scored.

        Args:
            rows: Rows of one request, whose prompt is then computed once, or of several.
            on_token: Called with each step, and with whether its token is new or was given. It
                returns whether to stop that row.
        """
        first = rows[0][0]
        is_one_request = all(request is first for request, _ in rows)
        # A shared prompt takes a pass of its own, which a single row can do without.
        prompt_is_separate = self._has_encoder or (is_one_request and len(rows) > 1)
        if prompt_is_separate:
            tokens = [request.rows[row] for request, row in rows]
        else:
            tokens = [request.prompt + request.rows[row] for request, row in rows]
        # What is not read in one pass is fed a token at a time, and may be reported as if new.
        prefilled = 0 if self._has_encoder else min(map(len, tokens))
        forced = [len(each) - prefilled for each in tokens]
        limit = max(forced) + max(request.max_tokens for request, _ in rows)

        def callback(step: Any) -> bool:
            return on_token(step, step.step >= forced[step.batch_id])

        options = {
            "beam_size": 1,
            "sampling_topk": _TOP_K if first.temperature else 1,
            "sampling_topp": _TOP_P if first.temperature else 1,
            "sampling_temperature": first.temperature or 1,
            "return_scores": first.scored,
            "callback": callback,
        }
        if self._has_encoder:
            prompts = [request.prompt for request, _ in rows]
            self._model.translate_batch(prompts, tokens, max_decoding_length=limit, **options)
        else:
            self._model.generate_batch(
                tokens,
                static_prompt=first.prompt if prompt_is_separate else None,
                cache_static_prompt=False,
                include_prompt_in_result=False,
                max_length=limit,
                **options,
            )

    def step_once(self, then: Callable[[], object]) -> None:
        """Decode one throwaway token, and call a function on the model's own thread."""

        def on_token(step: Any, is_new: bool) -> bool:
            then()
            return True

        request = Request(["a"], [["a"]], is_done=lambda row, text: True, max_tokens=1)
        self.run([(request, 0)], on_token)
        self.wait_until_idle()

    def wait_until_idle(self) -> None:
        """Wait until CTranslate2 has let go of the callbacks; if Python exits first, it aborts."""
        while self._model.num_active_batches:
            time.sleep(0.0002)

    def _load(self, device: str) -> None:
        replicas = self._replicas if device == "cpu" else 1
        kind = ctranslate2.Translator if self._has_encoder else ctranslate2.Generator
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
        self.step_once(lambda: None)  # A missing cuBLAS shows only at the first computation.
        self.device = "cuda"
