"""Run many features side by side, so that their requests can share batches.

A feature is written as if it had the model to itself. Here each runs on a thread of its own, and
the model decodes whenever all of them are waiting for it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeVar

from defscribe.errors import CancelledError
from defscribe.models.decoding import Completion, Decoder, Request
from defscribe.models.tokenizer import ChatTokenizer

if TYPE_CHECKING:
    from defscribe.models.runtime.engine import Engine

T = TypeVar("T")
_Pending = tuple[Request, Future[list[Completion]]]


@dataclass
class _QueuedDecoder:
    """The decoder that one job sees. It queues each request, and None when the job has ended."""

    tokenizer: ChatTokenizer
    queue: SimpleQueue[_Pending | None]

    def decode(self, request: Request) -> list[Completion]:
        answer: Future[list[Completion]] = Future()
        self.queue.put((request, answer))
        return answer.result()

    def run(self, work: Callable[[Decoder], T]) -> T:
        try:
            return work(self)
        finally:
            self.queue.put(None)


def run_concurrently(engine: Engine, works: Sequence[Callable[[Decoder], T]]) -> list[Future[T]]:
    """Return the result or the error of each work.

    Raises:
        CancelledError: If the engine is interrupted. Its other errors are raised too.
    """
    decoders = [_QueuedDecoder(engine.tokenizer, SimpleQueue()) for _ in works]
    failure: BaseException | None = None
    with ThreadPoolExecutor(max(len(works), 1), "feature") as threads:
        results = [
            threads.submit(decoder.run, work) for decoder, work in zip(decoders, works, strict=True)
        ]
        while decoders:
            decoders, pending = _next_requests(decoders)
            if not failure:
                try:
                    answers = engine.decode_all([request for request, _ in pending])
                except BaseException as error:  # Raised below, once no thread is left waiting.
                    failure = error
            for index, (_, answer) in enumerate(pending):
                if failure:
                    answer.set_exception(CancelledError())
                else:
                    answer.set_result(answers[index])
    if failure:
        raise failure
    return results


def _next_requests(decoders: list[_QueuedDecoder]) -> tuple[list[_QueuedDecoder], list[_Pending]]:
    """Wait for every job to ask or end, and return those that asked, with their requests."""
    active, pending = [], []
    for decoder in decoders:
        if request := decoder.queue.get():
            active.append(decoder)
            pending.append(request)
    return active, pending
