"""Background work of which only the newest is wanted."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Latest(Generic[T]):
    """One task at a time. Starting another cancels the one before."""

    def __init__(self) -> None:
        self._purpose: object = None
        self._task: asyncio.Task[T] | None = None

    def start(self, purpose: object, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        """Return the task for a purpose: the last one if that was its purpose too, or a new one."""
        if not self._task or purpose != self._purpose:
            if self._task:
                self._task.cancel()
            self._purpose, self._task = purpose, asyncio.create_task(work())
            # Nobody may be left to ask how it ended.
            self._task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._task
