"""Small measures that the benchmarks share."""

import asyncio
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from model_export.bench.editor import Editor


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    megabytes: int


def percentile(values: Sequence[float], rank: int) -> float:
    """Return the value that `rank` per cent of the values stay under."""
    return float(np.percentile(values, rank))


def peak_megabytes(process: int | str) -> int:
    """Return the most memory that a process has held, by its id. Only Linux keeps this figure."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return round(int(peak[1]) * 1024 / 1e6) if peak else 0


def processor_seconds(editor: Editor) -> float:
    """Return the processor time that a server has used."""
    return float(sum(psutil.Process(editor.process.pid).cpu_times()[:2]))


async def wait_until_idle(editor: Editor, seconds: float = 0.15) -> None:
    """Wait until a server has been idle for some seconds."""
    before = -1.0
    while (now := processor_seconds(editor)) - before > 0.015:
        before = now
        await asyncio.sleep(seconds)


def run_command(folder: Path, *arguments: str) -> Cost:
    """Run the `defscribe` command, and pass on its messages if it reports an error."""
    command = [str(Path(sys.executable).with_name("defscribe")), *arguments]
    start, peak = time.perf_counter(), 0
    with (
        tempfile.TemporaryFile("w+") as messages,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=messages) as run,
    ):
        while run.poll() is None:
            with suppress(OSError):
                peak = max(peak, peak_megabytes(run.pid))
            time.sleep(0.005 if time.perf_counter() - start < 5 else 0.1)
        cost = Cost(time.perf_counter() - start, peak)
        if run.returncode not in (0, 1):
            messages.seek(0)
            print(messages.read(), end="", file=sys.stderr)
    return cost


def time_command(folder: Path, *arguments: str, label: str = "") -> float:
    """Print the time and the memory of one run of the `defscribe` command, and return the time."""
    seconds, peak = run_command(folder, *arguments)
    print(f"defscribe {label or arguments[0]:26} {seconds:8.2f} s {peak:6} MB", flush=True)
    return seconds
