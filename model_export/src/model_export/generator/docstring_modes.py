"""Examples of what the server asks about docstrings, made by the code that makes its prompts.

A target leaves out its full stop, which the server adds: that is one step of decoding less.
"""

from dataclasses import replace
from pathlib import Path

from defscribe.docstrings.layout import Layout
from defscribe.docstrings.outline import Docstring, Entry, Part, outline
from defscribe.docstrings.parse import style_of
from defscribe.docstrings.render import render
from defscribe.features.docstring.borrowing import is_borrowed
from defscribe.features.docstring.context import docstring_neighbour
from defscribe.index.texts import first_paragraph
from defscribe.models.prompts.docstring import (
    draft_request,
    lead_for,
    module_request,
    slots_request,
)
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.settings import STYLES
from defscribe.syntax.classes import class_facts
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.definitions import Definition, DocstringLiteral
from defscribe.syntax.facts import facts_of
from defscribe.syntax.words import words
from model_export.corpus.build import record_of
from model_export.generator.example import Example, Workspace
from model_export.generator.targets import says_only, target_for, written_for

_LONGEST_CODE = 1500
# Docstrings with sections teach several slots for the price of one prompt.
_PLAIN_SHARE = 0.25
_NAME_ONLY_SHARE = 0.25


def alone(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make an example of all a function's slots."""
    return _slots(workspace, function, None) if _is_wanted(workspace, function) else None


def with_neighbour(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make one with the neighbour that the index finds."""
    if not _is_wanted(workspace, function):
        return None
    neighbour = docstring_neighbour(workspace.index, path, function)
    return _slots(workspace, function, neighbour) if neighbour and neighbour.is_near else None


def with_twin(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make one whose author followed the words of a very similar function."""
    if not _is_wanted(workspace, function, plain_share=1):
        return None
    said = set(words(_summary(function)))

    def is_followed(summary: str) -> bool:
        told = set(words(summary))
        return 2 * len(said & told) >= len(said | told)

    # Asking the index is dear, so only where the file has such a summary.
    others = (f for f in workspace.modules[path].functions if f is not function and f.is_documented)
    if not any(is_followed(_summary(other)) for other in others):
        return None
    neighbour = docstring_neighbour(workspace.index, path, function)
    is_fit = neighbour and neighbour.is_very_near and is_followed(neighbour.summary)
    return _slots(workspace, function, neighbour) if is_fit else None


def misled(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make one beside a function whose name differs in one word, as `open` does from `close`."""
    if not _is_wanted(workspace, function, plain_share=1):
        return None
    own, told = words(function.name), _summary(function)
    for other in workspace.modules[path].functions:
        theirs = words(other.name)
        if len(own) != len(theirs) or len({*own} ^ {*theirs}) != 2 or not other.is_documented:
            continue
        # Its summary must say what its name does, or copying it would mislead nobody.
        [word] = {*theirs} - {*own} or {""}
        if (
            word in words(_summary(other))
            and word not in words(told)
            and len(_summary(other)) < 120
        ):
            is_very_near = workspace.chance.random() < 0.6
            neighbour = Neighbour(other.name, _summary(other), is_very_near=is_very_near)
            return _slots(workspace, function, neighbour)
    return None


def of_class(workspace: Workspace, path: str, owner: Definition) -> Example | None:
    """Make an example of a class's slots."""
    if not owner.is_class or not owner.is_documented or not owner.node:
        return None
    if not style_of(_docstring(owner)) and workspace.chance.random() > _PLAIN_SHARE:
        return None
    return _slots(workspace, owner, None)


def of_module(workspace: Workspace, path: str, definition: Definition) -> Example | None:
    """Make an example of a file's summary, which the server starts with "This module"."""
    module = workspace.modules[path]
    code = module.text[module.statements[0].start : module.statements[0].end]
    if (
        definition is not module.definitions[0]
        or not module.has_docstring
        or not parse_python(code)
    ):
        return None
    request = module_request(module, Path(path), workspace.tokenizer, 0)
    context = f"module provides contains defines implements {workspace.text_of(request.prompt)}"
    written = first_paragraph(DocstringLiteral(0, 0, code, True).value)
    sentence = target_for(written, Entry(Part.SUMMARY), "", context, is_thing=True)
    if not sentence or not written.startswith("This module "):
        return None
    text = written.partition(". ")[0].removeprefix("This module").rstrip(".")
    return Example(request.prompt, [(request.rows[0], workspace.ending(text))])


def half_written(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make an example of a docstring, in any style, that stops somewhere in a sentence."""
    told = fit_entries(workspace, function) if _is_wanted(workspace, function) else ()
    if not told:
        return None
    chance = workspace.chance
    *before, last = told[: chance.randint(1, min(len(told), 3))]
    entries = (*before, replace(last, default=""))
    text = "\n".join(render(entries, plain_layout(chance.choice(STYLES))))
    start = text.rfind(last.text)
    if start < 0:
        return None
    cut = start + chance.randrange(len(last.text) - 3)
    if chance.random() < 0.7:
        cut = max(text.rfind(" ", start, cut), start)
    typed = text[:cut].rstrip()
    rest = text[len(typed) : start + len(last.text) - 1]
    if not typed or "\n" in rest:
        return None
    request = draft_request(function, typed, workspace.tokenizer)
    return Example(request.prompt, [(request.rows[0], workspace.ending(rest))])


def plain_layout(style: str) -> Layout:
    """Return the layout of a docstring at the margin whose lines are never wrapped."""
    return Layout(style, line_length=1000)


def fit_entries(workspace: Workspace, function: Definition) -> Docstring:
    """Return the entries of a function's docstring that are fit, if its summary is."""
    code, entries = record_of(function).source(docstring=False), []
    for slot in outline(facts_of(function)):
        if text := target_for(written_for(_docstring(function), slot), slot, "", code):
            entries.append(replace(slot, text=text))
    return tuple(entries) if entries and entries[0].part == Part.SUMMARY else ()


def _is_wanted(
    workspace: Workspace, function: Definition, plain_share: float = _PLAIN_SHARE
) -> bool:
    literal = function.docstring
    if function.is_class or not literal or not literal.value or len(function.body) < 2:
        return False
    if not style_of(literal.value) and workspace.chance.random() > plain_share:
        return False
    return (
        function.end - literal.end < _LONGEST_CODE and bool(function.node) and not function.is_stub
    )


def _slots(
    workspace: Workspace, definition: Definition, neighbour: Neighbour | None
) -> Example | None:
    docstring, chance = _docstring(definition), workspace.chance
    if definition.is_class:
        slots = outline(class_facts(definition, with_initializer=chance.random() < 0.7))
    else:
        slots = outline(facts_of(definition))
        definition = record_of(definition).parsed()[1]
    cues = [(slot, lead_for(definition, slot, insistent=False)) for slot in slots]
    request = slots_request(definition, cues, workspace.tokenizer, neighbour=neighbour)
    context = workspace.text_of(request.prompt)
    is_thing = definition.is_class or any("property" in n for n in definition.decorator_names)
    rows = []
    for (slot, lead), row in zip(cues, request.rows, strict=True):
        written = written_for(docstring, slot)
        text = target_for(
            written, slot, lead, context, is_thing, neighbour.summary if neighbour else ""
        )
        if text and neighbour and is_borrowed(definition, slot, text, neighbour):
            text = None
        if text and says_only(text, slot.name or definition.name):
            text = text if chance.random() < _NAME_ONLY_SHARE else None
        if text:
            rows.append((row, workspace.ending(" " + text.removeprefix(lead).strip(" ."))))
        elif slot.part == Part.SUMMARY:
            return None
    is_worth = len(rows) > 1 or not style_of(docstring)
    return Example(request.prompt, rows) if is_worth else None


def _docstring(definition: Definition) -> str:
    return definition.docstring.value if definition.docstring else ""


def _summary(definition: Definition) -> str:
    return first_paragraph(_docstring(definition)).partition(". ")[0].rstrip(".") + "."
