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
_Question = tuple[Request, Future[list[Completion]]]


@dataclass
class _Asker:
    tokenizer: ChatTokenizer
    questions: SimpleQueue[_Question | None]

    def decode(self, request: Request) -> list[Completion]:
        answer: Future[list[Completion]] = Future()
        self.questions.put((request, answer))
        return answer.result()

    def do(self, work: Callable[[Decoder], T]) -> T:
        try:
            return work(self)
        finally:
            self.questions.put(None)


def run_concurrently(engine: Engine, works: Sequence[Callable[[Decoder], T]]) -> list[Future[T]]:
    """Return the result or the error of each work.

    Raises:
        CancelledError: If the engine is interrupted. Its other errors are raised too.
    """
    askers = [_Asker(engine.tokenizer, SimpleQueue()) for _ in works]
    with ThreadPoolExecutor(max(len(works), 1), "feature") as threads:
        results = [
            threads.submit(asker.do, work) for asker, work in zip(askers, works, strict=True)
        ]
        failure: BaseException | None = None
        while askers:
            waiting = [(asker, question) for asker in askers if (question := asker.questions.get())]
            askers, questions = [each for each, _ in waiting], [each for _, each in waiting]
            try:
                if failure:
                    raise CancelledError
                answers = engine.decode_all([request for request, _ in questions])
            except BaseException as error:  # The threads must be let go, whatever it is.
                failure = failure or error
                for _, answer in questions:
                    answer.set_exception(CancelledError())
            else:
                for (_, answer), completions in zip(questions, answers, strict=True):
                    answer.set_result(completions)
    if failure:
        raise failure
    return results
