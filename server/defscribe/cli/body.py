"""The `body` command."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from defscribe.cli.edit import Change, Job, Workbench, edit_files
from defscribe.cli.targets import Run, Target
from defscribe.features.body import body_edits, why_no_body, write_body
from defscribe.features.neighbours import body_neighbour
from defscribe.features.tested_body import write_tested_body
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module


def body(arguments: Namespace) -> int:
    """Write the bodies of stubs."""
    return edit_files(arguments, _plan, ("body", "bodies"))


def _plan(run: Run, target: Target, file: PythonFile, settings: Settings) -> Iterator[Job]:
    named = run.named(target, file.module)
    for each in file.module.functions:
        if not target.covers(each, named):
            continue
        if not (reason := why_no_body(each)):
            yield Job(each.line, partial(_write, file.module, each, run.arguments.run_examples))
        elif not each.node:
            run.complain(f"{file.path}:{each.line}: {reason}")
        elif each in named:
            run.say(f"{file.path}:{each.line}: {reason}")


def _write(module: Module, function: Definition, tested: bool, bench: Workbench) -> Change:
    neighbour, note = bench.context.neighbour(body_neighbour, function), ""
    if tested:
        written, note = bench.on_model(
            partial(write_tested_body, module, function, neighbour=neighbour)
        )
    else:
        written = bench.on_model(partial(write_body, module, function, neighbour=neighbour))
    return Change(body_edits(module, function, written), written.imports, note)
