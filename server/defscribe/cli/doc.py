"""The `doc` command."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from defscribe.cli.edit import Change, Job, Workbench, edit_files
from defscribe.cli.targets import Run, Target
from defscribe.features.coverage import needs_module_docstring
from defscribe.features.docstring import docstring_edits, slots_for, why_no_docstring
from defscribe.features.module_docstring import describe_module, module_docstring_edit
from defscribe.features.neighbours import docstring_neighbour
from defscribe.features.prose import fill
from defscribe.features.whole_file import Scope, due_in
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module


def doc(arguments: Namespace) -> int:
    """Write missing docstrings, and with `--update`, mend those that are there."""
    return edit_files(arguments, _plan, ("docstring", "docstrings"))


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


def _definition(module: Module, definition: Definition, scope: Scope, bench: Workbench) -> Change:
    if slots := slots_for(module, definition, bench.settings):
        neighbour = bench.context.neighbour(docstring_neighbour, definition)
        slots = bench.on_model(partial(fill, module, definition, slots, neighbour=neighbour))
    return Change(docstring_edits(module, definition, slots, bench.settings, scope.convert))


def _module(file: PythonFile, bench: Workbench) -> Change:
    summary = bench.on_model(partial(describe_module, file.module, file.path.resolve()))
    return Change([module_docstring_edit(file.module, summary, bench.settings)])
