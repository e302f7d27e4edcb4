"""Hand freed memory back to the system."""

import ctypes
import sys

# Only glibc has this. It is also the allocator that would keep hundreds of megabytes otherwise.
_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_freed_memory() -> None:
    """Give back what a batch has used, so that it does not add to the next peak."""
    if _TRIM:
        _TRIM(0)
