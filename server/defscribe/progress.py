"""Progress reports for long jobs, and a lock that keeps two processes from doing the same job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

# Takes what is being done, and the share of it that is done.
Progress = Callable[[str, float], None]


@contextmanager
def exclusively(path: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Hold a file lock, calling `waiting` every second until it is free."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            waiting()
    try:
        yield
    finally:
        lock.release()
