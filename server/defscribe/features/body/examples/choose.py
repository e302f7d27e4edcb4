"""Choose a body by running the docstring's examples, which only an explicit request may do."""

import doctest
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import psutil

from defscribe.features.body.candidates import Candidate
from defscribe.features.body.examples import runner
from defscribe.features.body.examples.screen import UntestableError, examples_in, program_for
from defscribe.features.body.imports import import_edits
from defscribe.features.body.write import best_of, body_edits, candidate_rounds, write_body
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

# One greedy body, and then fifteen samples at most.
_ROUNDS = (0, 3, 3, 3, 3, 3)
_SECONDS = 3


def write_tested_body(
    module: Module,
    function: Definition,
    decoder: Decoder,
    neighbour: Neighbour | None = None,
    cell_bindings: Mapping[str, str] | None = None,
) -> tuple[Candidate, str]:
    """Return a body that passes the examples if any does, and a sentence that says how it fared.

    Raises:
        UnusableOutputError: If every candidate was dropped before it could be run.
    """
    name = function.name
    try:
        examples = examples_in(function.docstring.value if function.docstring else "")
        _program(module, function, Candidate("return", (), 0), examples)
    except UntestableError as error:
        body = write_body(module, function, decoder, neighbour, cell_bindings)
        return body, f"the body of `{name}` could not be tested: {error}"

    fit: dict[Candidate, float] = {}
    failed: dict[Candidate, float] = {}
    reasons: Counter[str] = Counter()
    untestable = ""
    for new in candidate_rounds(
        module, function, decoder, _ROUNDS, reasons, neighbour, cell_bindings
    ):
        for candidate in sorted(
            new.keys() - fit.keys(), key=lambda each: (each.doubts, -new[each])
        ):
            try:
                if _passes(_program(module, function, candidate, examples), examples):
                    return candidate, f"the body of `{name}` passed its examples"
                failed[candidate] = new[candidate]
            except UntestableError as error:
                untestable = str(error)
        fit |= new
    if failed:
        outcome = f"failed its examples, as did every other that was tried ({len(failed)} in all)"
    else:
        outcome = f"could not be tested: {untestable}"
    return best_of(failed or fit, function, reasons), f"the body of `{name}` {outcome}"


def _program(
    module: Module, function: Definition, candidate: Candidate, examples: list[doctest.Example]
) -> str:
    edits = import_edits(module, candidate.imports) + body_edits(module, function, candidate)
    outermost = [*function.lineage()][-1]
    return program_for(module.edited(edits), outermost.name, examples)


def _passes(program: str, examples: list[doctest.Example]) -> bool:
    job = {"program": program, "examples": [(e.source, e.want, e.exc_msg) for e in examples]}
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as request,
    ):
        request.write(json.dumps(job).encode())
        request.seek(0)
        process = psutil.Popen(
            [sys.executable, "-I", "-S", "-B", runner.__file__],
            stdin=request,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env={
                key: os.environ[key]
                for key in ("SYSTEMROOT", "LD_LIBRARY_PATH")
                if key in os.environ
            },
        )
        deadline = time.monotonic() + _SECONDS
        # Not every system enforces the limit on memory that the runner sets for itself.
        with suppress(psutil.Error):
            while process.poll() is None and time.monotonic() < deadline:
                if process.memory_info().rss > runner.MEMORY_BYTES:
                    break
                time.sleep(0.005)
            process.kill()
        status = process.wait()
    if status == runner.BROKEN:
        raise UntestableError("the code that it needs does not run on its own")
    return bool(status == runner.PASSED)
