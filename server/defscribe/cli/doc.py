"""The `doc` command."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from defscribe.cli.context import Context
from defscribe.cli.edit import Change, Job, Work, edit_files
from defscribe.cli.targets import Run, Target
from defscribe.docstrings.outline import Docstring
from defscribe.features.docstring.context import docstring_neighbour
from defscribe.features.docstring.fill import fill
from defscribe.features.docstring.module import describe_module, module_docstring_edit
from defscribe.features.docstring.update import has_sections
from defscribe.features.docstring.write import docstring_edits, slots_for, why_no_docstring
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
    scope, plan = run.plan(target, file, settings)
    convert = arguments.update and bool(arguments.style)
    due = list(plan.undocumented)
    for each in plan.documented:
        if each not in scope.named:
            if (
                arguments.update
                and has_sections(each)
                and (convert or not why_no_docstring(module, each))
            ):
                due.append(each)
        elif not arguments.update:
            run.say(f"{file.path}:{each.line}: `{each.name}` has a docstring; --update mends it")
        elif not convert and (why := why_no_docstring(module, each)):
            run.say(f"{file.path}:{each.line}: {why}")
        else:
            due.append(each)

    if plan.lacks_module_docstring:
        yield Job(1, partial(_module, file))
    for each in sorted(due, key=lambda each: each.start):
        if each.node:
            yield Job(each.line, partial(_definition, module, each, convert))
        else:
            run.complain(f"{file.path}:{each.line}: {why_no_docstring(module, each)}")


def _definition(
    module: Module, definition: Definition, convert: bool, settings: Settings, context: Context
) -> Change | Work:
    def change(filled: Docstring) -> Change:
        return Change(docstring_edits(module, definition, filled, settings, convert))

    if not (slots := slots_for(module, definition, settings)):
        return change(slots)
    neighbour = context.neighbour(docstring_neighbour, definition)
    return lambda model: change(fill(module, definition, slots, model, neighbour))


def _module(file: PythonFile, settings: Settings, context: Context) -> Work:
    def work(model: Decoder) -> Change:
        summary = describe_module(file.module, file.path.resolve(), model)
        return Change([module_docstring_edit(file.module, summary, settings)])

    return work
