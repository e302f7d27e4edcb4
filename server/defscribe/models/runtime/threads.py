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
        self._most = self._free = self._used = most_threads()
        self.restart()

    def restart(self) -> None:
        """Begin to measure."""
        self._since, self._ours = time.monotonic(), _time_open_to_us()

    def adjust(self, one_only: bool) -> None:
        """Set the number of threads. OpenMP keeps it by thread, so call this on the model's."""
        if (seconds := time.monotonic() - self._since) >= _WINDOW_SECONDS:
            self._free = threads_for((_time_open_to_us() - self._ours) / seconds, self._most)
            self.restart()
        if self._used != (wanted := 1 if one_only else self._free):
            self._openmp.limit(limits=wanted)
            self._used = wanted


def _time_open_to_us() -> float:
    """Return the processor time that this process has had, or that nobody has."""
    return float(time.process_time() + psutil.cpu_times().idle)
