"""Small measures that the benchmarks share."""

import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil


def percentile(values: Sequence[float], rank: int) -> float:
    """Return the value that `rank` per cent of the values stay under."""
    return float(np.percentile(values, rank))


def peak_megabytes(process: psutil.Process) -> int:
    """Return the most memory that a process has held. Only Linux keeps this figure."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    assert peak
    return round(int(peak[1]) * 1024 / 1e6)


def time_command(folder: Path, *arguments: str) -> None:
    """Print how long one run of the `defscribe` command takes."""
    start = time.perf_counter()
    command = [str(Path(sys.executable).with_name("defscribe")), *arguments]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    print(f"defscribe {arguments[0]}: {time.perf_counter() - start:.2f} s")
