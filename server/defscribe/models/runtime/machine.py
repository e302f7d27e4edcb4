"""The cores and memory that this process may use, within any container's limits."""

import os
from pathlib import Path

import psutil

# Decoding is bound by memory, so further threads gain nothing.
_MOST_THREADS = 8
_CONTROL_GROUP = Path("/sys/fs/cgroup")


def most_threads() -> int:
    """Return the number of threads for a machine that has nothing else to do."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _MOST_THREADS
    quota = _limit("cpu.max")
    granted = max(1, quota[0] // quota[1]) if quota else _MOST_THREADS
    return int(min(psutil.cpu_count(logical=False) or 1, allowed, granted, _MOST_THREADS))


def free_bytes() -> int:
    """Return how much memory can still be taken."""
    return int(min([psutil.virtual_memory().available, *_limit("memory.max")]))


def _limit(name: str) -> list[int]:
    """Return the numbers of a control group's limit; none if it says "max", or there is none."""
    try:
        return [int(word) for word in (_CONTROL_GROUP / name).read_text().split()]
    except (OSError, ValueError):
        return []
