"""Each peer in a process of its own, so that neither threads nor memory are shared."""

import asyncio
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

from defscribe.cache import cache_folder
from defscribe.models.install.registry import SHORT_NAMES
from defscribe.models.install.setup import checkpoint_folder
from defscribe.settings import DEFAULT_MODEL
from model_export.bench.peers.asking import Question
from model_export.bench.timing import peak_megabytes


class Peer:
    """A peer by name: "Q8_0" or "Q4_0" for llama.cpp, or "transformers".

    Args:
        name: Which.
        on_gpu: Whether it is to use the GPU.
        trial: A question by which it may choose its settings.
    """

    def __init__(self, name: str, on_gpu: bool, trial: Question) -> None:
        self.name = name
        self._recipe = name, on_gpu, trial
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        if name != "transformers":
            _weights(name)  # Here, so that the conversion does not count as its memory.

    async def answer(self, questions: Sequence[Question], at_once: int = 1) -> list[str]:
        """Return the answers. The first call loads the model."""
        job = self._process.submit(_answer, self._recipe, questions, at_once)
        return list(await asyncio.wrap_future(job))

    def peak_megabytes(self) -> int:
        """Return the most memory that it has held."""
        return self._process.submit(peak_megabytes, "self").result()

    def close(self) -> None:
        """End the process."""
        self._process.shutdown()


def _answer(recipe: tuple[str, bool, Question], questions: Sequence[Question], at_once: int) -> Any:
    return _loaded(*recipe).answer(questions, at_once)


@cache
def _loaded(name: str, on_gpu: bool, trial: Question) -> Any:
    if name == "transformers":
        from model_export.bench.peers.torch_model import TransformersPeer

        return TransformersPeer(checkpoint_folder(SHORT_NAMES[DEFAULT_MODEL]), on_gpu)
    from model_export.bench.peers.llama import LlamaPeer

    return LlamaPeer(_weights(name), on_gpu, trial)


def _weights(quantisation: str) -> Any:
    from model_export.bench.peers.gguf_weights import quantised_weights

    source = checkpoint_folder(SHORT_NAMES[DEFAULT_MODEL])
    return quantised_weights(source, cache_folder() / "models" / "bench", quantisation)
