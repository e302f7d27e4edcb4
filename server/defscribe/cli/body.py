"""The `body` command."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from defscribe.cli.context import Context
from defscribe.cli.edit import Change, Job, Work, edit_files
from defscribe.cli.targets import Run, Target
from defscribe.features.body.context import body_neighbour
from defscribe.features.body.examples.choose import write_tested_body
from defscribe.features.body.selection import is_work_to_do
from defscribe.features.body.write import body_edits, why_no_body, write_body
from defscribe.models.decoding import Decoder
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

_AT_ONCE = 64


def body(arguments: Namespace) -> int:
    """Write the bodies of stubs."""
    # One at a time, so that only one process that runs examples takes memory.
    at_once = 1 if arguments.run_examples else _AT_ONCE
    # Counted by file, because a file may be planned twice.
    stubs_left: dict[Path, int] = {}
    status = edit_files(arguments, partial(_plan, stubs_left), ("body", "bodies"), at_once)
    if count := sum(stubs_left.values()):
        stubs = "1 stub" if count == 1 else f"{count} stubs"
        Run(arguments).say(
            f"left {stubs} that may be empty on purpose; "
            "to fill one, put a TODO in it or name it as FILE::NAME"
        )
    return status


def _plan(
    stubs_left: dict[Path, int], run: Run, target: Target, file: PythonFile, settings: Settings
) -> Iterator[Job]:
    named = run.named(target, file.module)
    stubs_left[file.path] = 0
    for function in file.module.functions:
        if not target.covers(function, named):
            continue
        reason = why_no_body(function, file.path.name)
        if not function.node:
            run.complain(f"{file.path}:{function.line}: {reason}")
        elif reason and function in named:
            run.say(f"{file.path}:{function.line}: {reason}")
        elif not reason and (function in named or is_work_to_do(file.module, function)):
            prepare = partial(_prepare, file.module, function, run.arguments.run_examples)
            yield Job(function.line, prepare)
        elif function.is_stub:
            stubs_left[file.path] += 1


def _prepare(
    module: Module, function: Definition, run_examples: bool, settings: Settings, context: Context
) -> Work:
    neighbour = context.consult(partial(body_neighbour, function=function))

    def work(model: Decoder) -> Change:
        if run_examples:
            tested = write_tested_body(module, function, model, neighbour)
            written, note = tested.body, tested.message
        else:
            written, note = write_body(module, function, model, neighbour), ""
        return Change(body_edits(module, function, written), written.imports, note)

    return work
