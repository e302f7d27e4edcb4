"""The `doc` command."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from defscribe.cli.context import Context
from defscribe.cli.edit import Change, Job, Work, edit_files
from defscribe.cli.targets import Run, Target
from defscribe.docstrings.model import Docstring
from defscribe.features.coverage import needs_module_docstring
from defscribe.features.docstring import docstring_edits, slots_for, why_no_docstring
from defscribe.features.module_docstring import describe_module, module_docstring_edit
from defscribe.features.neighbours import docstring_neighbour
from defscribe.features.prose import fill
from defscribe.features.whole_file import Scope, due_in
from defscribe.models.decoding import Decoder
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

_AT_ONCE = 40


def doc(arguments: Namespace) -> int:
    """Write missing docstrings, and with `--update`, mend those that are there."""
    return edit_files(arguments, _plan, ("docstring", "docstrings"), _AT_ONCE)


def _plan(run: Run, target: Target, file: PythonFile, settings: Settings) -> Iterator[Job]:
    module, arguments = file.module, run.arguments
    scope = Scope(arguments.all, arguments.update, arguments.update and bool(arguments.style))
    named = run.named(target, module)
    in_bulk = due_in(module, scope, settings, run.follow(file))
    due = {each for each in in_bulk if target.covers(each, named)}
    for each in named:
        if each.is_documented and not scope.update:
            run.say(f"{file.path}:{each.line}: `{each.name}` has a docstring; --update mends it")
        elif each.is_documented and not scope.convert and (why := why_no_docstring(module, each)):
            run.say(f"{file.path}:{each.line}: {why}")
        else:
            due.add(each)

    if target.whole and needs_module_docstring(module):
        yield Job(1, partial(_module, file))
    for each in sorted(due, key=lambda each: each.start):
        if each.node:
            yield Job(each.line, partial(_definition, module, each, scope))
        else:
            run.complain(f"{file.path}:{each.line}: {why_no_docstring(module, each)}")


def _definition(
    module: Module, definition: Definition, scope: Scope, settings: Settings, context: Context
) -> Change | Work:
    def change(filled: Docstring) -> Change:
        return Change(docstring_edits(module, definition, filled, settings, scope.convert))

    if not (slots := slots_for(module, definition, settings)):
        return change(slots)
    neighbour = context.neighbour(docstring_neighbour, definition)
    return lambda model: change(fill(module, definition, slots, model, neighbour))


def _module(file: PythonFile, settings: Settings, context: Context) -> Work:
    def work(model: Decoder) -> Change:
        summary = describe_module(file.module, file.path.resolve(), model)
        return Change([module_docstring_edit(file.module, summary, settings)])

    return work
