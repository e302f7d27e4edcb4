"""Keep a process's pipes to itself, out of the reach of the libraries that it loads."""

import os
import sys
from pathlib import Path
from typing import BinaryIO


def private_stdin() -> BinaryIO:
    """Return standard input, and put the null device in its place.

    On Windows, NumPy looks at standard input while it loads, and would wait behind a pending read.
    """
    stream = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with Path(os.devnull).open("rb") as null:
        os.dup2(null.fileno(), sys.stdin.fileno())
    return stream


def private_stdout() -> BinaryIO:
    """Return standard output, and send whatever is printed from now on to standard error."""
    stream = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return stream
