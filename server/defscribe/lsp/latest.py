"""Background work of which only the newest is wanted."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Latest(Generic[T]):
    """One task at a time. Starting another cancels the one before."""

    def __init__(self) -> None:
        self._key: object = None
        self._task: asyncio.Task[T] | None = None

    def start(self, key: object, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        """Return the last task if it has the same key, and otherwise start a new one."""
        if not self._task or key != self._key:
            if self._task:
                self._task.cancel()
            self._key, self._task = key, asyncio.create_task(work())
            self._task.add_done_callback(_mark_error_retrieved)
        return self._task


def _mark_error_retrieved(task: asyncio.Task[Any]) -> None:
    """Keep asyncio from logging the error of a task that nobody awaits."""
    if not task.cancelled():
        task.exception()
