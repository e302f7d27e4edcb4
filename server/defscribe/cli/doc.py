"""The `doc` command."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from defscribe.cli.context import Context
from defscribe.cli.edit import Change, Job, Work, edit_files
from defscribe.cli.interactive import Interview
from defscribe.cli.targets import Run, Target
from defscribe.docstrings.outline import Docstring, Part
from defscribe.features.docstring.callees import Located, callees_first, callees_of
from defscribe.features.docstring.context import ProjectView
from defscribe.features.docstring.fill import fill
from defscribe.features.docstring.module import describe_module, module_docstring_edit
from defscribe.features.docstring.renames import renames_in_history
from defscribe.features.docstring.skeleton import PLACEHOLDER, with_placeholders
from defscribe.features.docstring.update import Revision, Update, has_sections
from defscribe.features.docstring.write import docstring_change, slots_for, why_no_docstring
from defscribe.models.decoding import Decoder
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition

_AT_ONCE = 40
_AT_ONCE_WHILE_ASKING = 4  # The user waits for the first of them.


def doc(arguments: Namespace) -> int:
    """Write missing docstrings, and update or convert those that are there."""
    noun = ("docstring", "docstrings")
    if not arguments.interactive:
        return edit_files(arguments, _plan, noun, _AT_ONCE)
    if not arguments.write:
        print("defscribe: without --write, what you accept is only shown", file=sys.stderr)
    return edit_files(arguments, _plan, noun, _AT_ONCE_WHILE_ASKING, Interview())


def _plan(run: Run, target: Target, file: PythonFile, settings: Settings) -> Iterator[Job]:
    arguments = run.arguments
    scope, plan = run.plan(target, file, settings)
    convert = arguments.convert or (arguments.update and bool(arguments.style))
    revision = Revision(arguments.update, convert)
    due = [
        each for each in plan.documented if _is_due(run, file, each, each in scope.named, revision)
    ]
    if arguments.update or not arguments.convert:
        due += plan.undocumented
        if plan.lacks_module_docstring:
            yield Job(1, partial(_module, run, file))
    path, find = str(file.path.resolve()), run.source_tree(file).find
    callees: dict[Definition, list[Located]] = {}
    for each in sorted(due, key=lambda each: each.start):
        if not each.node:
            run.complain(f"{file.path}:{each.line}: {why_no_docstring(file.module, each)}")
        else:
            callees[each] = (
                list(callees_of(path, file.module, each, find)) if not each.is_documented else []
            )
    for each in callees_first(callees, lambda caller: [c.definition for c in callees[caller]]):
        prepare = partial(_definition, run, file, each, revision)
        yield Job(each.line, prepare, Located(path, each).key, tuple(c.key for c in callees[each]))


def _is_due(
    run: Run, file: PythonFile, definition: Definition, is_named: bool, revision: Revision
) -> bool:
    """Tell whether a docstring that is there needs a job. If a named one does not, say why."""
    if revision.convert and has_sections(definition):
        return True
    if revision.update and (is_named or has_sections(definition)):
        update = Update(file.module, definition)
        if update.changes_anything or update.review.doubts:
            return True
    if is_named:
        reason = f"`{definition.name}` has a docstring; --update mends it"
        if revision.update:
            reason = why_no_docstring(file.module, definition) or reason
        elif revision.convert:
            reason = f"the docstring of `{definition.name}` has no sections to convert"
        run.say(f"{file.path}:{definition.line}: {reason}")
    return False


def _definition(
    run: Run,
    file: PythonFile,
    definition: Definition,
    revision: Revision,
    settings: Settings,
    context: Context,
) -> Change | Work:
    module = file.module
    if definition.is_documented:
        renames = renames_in_history(Update(module, definition, revision), run.history(file))
        revision = replace(revision, renames=renames)

    def change(filled: Docstring) -> Change:
        edits, notes = docstring_change(module, definition, filled, settings, revision)
        return Change(edits, note="; ".join(notes))

    if not (slots := slots_for(module, definition, settings, revision)):
        return change(slots)
    if run.arguments.skeleton:
        return change(with_placeholders(slots))
    look = partial(ProjectView, module=module, definition=definition)
    view, key = (
        context.consult(look) or look(None, context.path),
        Located(context.path, definition).key,
    )

    def work(model: Decoder, attempt: int = 0) -> Change:
        filled = fill(module, definition, slots, model, view.context(context.summaries), attempt)
        if filled[0].part == Part.SUMMARY:
            context.summaries[key] = filled[0].text
        return replace(change(filled), again=lambda number: partial(work, attempt=number))

    return work


def _module(run: Run, file: PythonFile, settings: Settings, context: Context) -> Change | Work:
    if run.arguments.skeleton:
        return Change([module_docstring_edit(file.module, f"{PLACEHOLDER}.", settings)])

    def work(model: Decoder) -> Change:
        summary = describe_module(file.module, file.path.resolve(), model)
        return Change([module_docstring_edit(file.module, summary, settings)])

    return work
