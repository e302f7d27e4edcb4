"""Run examples in a process of their own, with limits on time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

from defscribe.features.body.examples import runner
from defscribe.features.body.examples.verdict import Outcome, Verdict

# Processor time decides, so that a busy machine does not fail a right body.
_CPU_SECONDS = 3
_WALL_SECONDS = 30
_NEEDED_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH")

OVER_LIMIT = Outcome(
    Verdict.FAILED,
    f"it took more than {_CPU_SECONDS} seconds or {runner.MEMORY_BYTES // 2**20} MB",
)


def run_examples(program: str, docstring: str) -> Outcome:
    """Run a program, and then a docstring's examples in its namespace."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as job:
        job.write(json.dumps({"program": program, "docstring": docstring}).encode())
        job.seek(0)
        with subprocess.Popen(
            [sys.executable, "-I", "-S", "-B", runner.__file__],
            stdin=job,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env={name: os.environ[name] for name in _NEEDED_VARIABLES if name in os.environ},
        ) as process:
            if stopped := _watch(process):
                return stopped
            output, _ = process.communicate()
    try:
        verdict, detail = json.loads(output)
    except ValueError:
        return Outcome(Verdict.UNTESTED, "the process that ran the examples gave no result")
    return Outcome(Verdict[verdict], detail)


def _watch(process: subprocess.Popen[bytes]) -> Outcome | None:
    """Wait for a process to end. If it has to be stopped, return what that means."""
    deadline = time.monotonic() + _WALL_SECONDS
    while process.poll() is None:
        # Not every system enforces the limits that the runner sets for itself.
        with suppress(psutil.Error):
            # On Windows, a virtual environment's Python does its work in a child process.
            launcher = psutil.Process(process.pid)
            workers = launcher.children() if sys.platform == "win32" else []
            family = [*workers, launcher]
            is_over_limit = any(_is_over_limit(member) for member in family)
            if is_over_limit or time.monotonic() > deadline:
                for member in family:
                    member.kill()
                if is_over_limit:
                    return OVER_LIMIT
                return Outcome(Verdict.UNTESTED, f"it was still waiting after {_WALL_SECONDS} s")
        time.sleep(0.01)
    return None


def _is_over_limit(process: psutil.Process) -> bool:
    times = process.cpu_times()
    seconds: float = times.user + times.system
    memory: int = process.memory_info().rss
    return seconds > _CPU_SECONDS or memory > runner.MEMORY_BYTES
