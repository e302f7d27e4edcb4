"""Use as many threads as there are free cores, and no more.

The model's threads wait for each other hundreds of times a token. If one of them has to share its
core with another program, the rest stand still, and a docstring takes twenty times as long as it
would on a single thread.
"""

import time

import psutil
from threadpoolctl import ThreadpoolController

from defscribe.models.runtime.machine import most_threads

# The system counts idle time in ticks of 10 ms or so.
_WINDOW_SECONDS = 0.15


def threads_for(cores: float, most: int) -> int:
    """Return how many threads some cores' worth of time can keep running without a pause."""
    return max(1, min(int(cores + 0.35), most))


class Throttle:
    """Follows the load of the machine while the model decodes."""

    def __init__(self) -> None:
        self._openmp = ThreadpoolController().select(user_api="openmp")
        self._most_threads = most_threads()
        self._free_threads = self._most_threads
        self._current_threads = self._most_threads
        self.restart()

    def restart(self) -> None:
        """Begin a new measurement of the load."""
        self._started = time.monotonic()
        self._available_at_start = _available_cpu_seconds()

    def adjust(self, one_thread: bool) -> None:
        """Set the number of threads. OpenMP keeps it by thread, so call this on the model's."""
        seconds = time.monotonic() - self._started
        if seconds >= _WINDOW_SECONDS:
            cores = (_available_cpu_seconds() - self._available_at_start) / seconds
            self._free_threads = threads_for(cores, self._most_threads)
            self.restart()
        wanted = 1 if one_thread else self._free_threads
        if wanted != self._current_threads:
            self._openmp.limit(limits=wanted)
            self._current_threads = wanted


def _available_cpu_seconds() -> float:
    """Return the processor time that this process has used, plus the machine's idle time."""
    return float(time.process_time() + psutil.cpu_times().idle)
