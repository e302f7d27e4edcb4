"""One thread that owns the model and serves the most urgent job first."""

import heapq
import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, Protocol, TypeVar

from defscribe.errors import CancelledError


class Interruptible(Protocol):
    """An engine whose work raises `CancelledError` soon after `interrupt` is set.

    While `low_priority` is set, it leaves most of the machine to others.
    """

    interrupt: threading.Event
    low_priority: threading.Event


E = TypeVar("E", bound=Interruptible)
T = TypeVar("T")


class Priority(IntEnum):
    """How much the user is waiting for a job; the lowest value goes first."""

    ASKED = 0
    OFFERED = 1
    BULK = 2
    AHEAD = 3


@dataclass(order=True)
class _Job:
    priority: Priority
    number: int
    load: Callable[[], Any] | None = field(compare=False)
    work: Callable[[Any], Any] = field(compare=False)
    future: Future[Any] = field(compare=False, default_factory=Future)
    interrupt: threading.Event = field(compare=False, default_factory=threading.Event)
    low_priority: threading.Event = field(compare=False, default_factory=threading.Event)


class Scheduler(Generic[E]):
    """Runs one job at a time. A more urgent job stops the running one, which restarts later."""

    def __init__(self) -> None:
        self._waiting: list[_Job] = []
        self._running: _Job | None = None
        self._numbers = itertools.count()
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="model", daemon=True)
        self._thread.start()

    def submit(
        self, load: Callable[[], E] | None, work: Callable[[E], T], priority: Priority
    ) -> Future[T]:
        """Queue a job. Cancelling its future stops it, even while it runs.

        Args:
            load: Returns the engine; called on the model's thread. None for a job that needs none.
            work: Does the job with that engine. It may be called again after an interruption.
            priority: How urgent the job is.
        """
        job = _Job(priority, next(self._numbers), load, work)
        job.future.add_done_callback(lambda _: job.interrupt.set())
        if priority == Priority.AHEAD:
            job.low_priority.set()
        with self._changed:
            heapq.heappush(self._waiting, job)
            self._preempt()
        return job.future

    def raise_priority(self, future: Future[Any], priority: Priority) -> None:
        """Raise a job's priority. If it is running, it goes on from where it is."""
        with self._changed:
            for job in filter(None, [self._running, *self._waiting]):
                if job.future is future and priority < job.priority:
                    job.priority = priority
                    job.low_priority.clear()
            heapq.heapify(self._waiting)
            self._preempt()

    def close(self) -> None:
        """Cancel every job and wait for the thread to end."""
        with self._changed:
            self._closed = True
            for job in filter(None, [self._running, *self._waiting]):
                job.future.cancel()
            self._changed.notify()
        self._thread.join()

    def _preempt(self) -> None:
        """Interrupt the running job if a more urgent one waits, and wake the model's thread."""
        if self._running and any(
            job.priority < self._running.priority and not job.future.done() for job in self._waiting
        ):
            self._running.interrupt.set()
        self._changed.notify()

    def _serve(self) -> None:
        while job := self._next():
            # The future stays pending meanwhile, since a running one cannot be cancelled.
            with suppress(InvalidStateError):
                try:
                    job.future.set_result(self._run(job))
                except CancelledError:
                    with self._changed:
                        heapq.heappush(self._waiting, job)
                except Exception as error:
                    job.future.set_exception(error)

    def _run(self, job: _Job) -> Any:
        if not job.load:
            return job.work(None)
        engine = job.load()
        engine.interrupt, engine.low_priority = job.interrupt, job.low_priority
        return job.work(engine)

    def _next(self) -> _Job | None:
        with self._changed:
            self._running = None
            while not self._closed and not self._running:
                if not self._waiting:
                    self._changed.wait()
                    continue
                job = heapq.heappop(self._waiting)
                job.interrupt.clear()
                if not job.future.done():
                    self._running = job
            return self._running
