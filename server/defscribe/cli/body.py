"""The `body` command."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from defscribe.cli.context import Context
from defscribe.cli.edit import Change, Job, Work, edit_files
from defscribe.cli.targets import Run, Target
from defscribe.features.body.context import body_neighbour
from defscribe.features.body.examples.choose import write_tested_body
from defscribe.features.body.write import body_edits, why_no_body, write_body
from defscribe.models.decoding import Decoder
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

_AT_ONCE = 64


def body(arguments: Namespace) -> int:
    """Write the bodies of stubs."""
    # Examples that ran side by side could take each other's time, and so seem to hang.
    at_once = 1 if arguments.run_examples else _AT_ONCE
    return edit_files(arguments, _plan, ("body", "bodies"), at_once)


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


def _write(
    module: Module, function: Definition, tested: bool, settings: Settings, context: Context
) -> Work:
    neighbour = context.neighbour(body_neighbour, function)

    def work(model: Decoder) -> Change:
        if tested:
            written, note = write_tested_body(module, function, model, neighbour)
        else:
            written, note = write_body(module, function, model, neighbour), ""
        return Change(body_edits(module, function, written), written.imports, note)

    return work
