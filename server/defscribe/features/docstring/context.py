"""What the project can tell the model about one function."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import find_item, sections_in
from defscribe.docstrings.sentences import first_sentence
from defscribe.features.docstring.borrowing import names_another
from defscribe.features.docstring.callees import Located, callees_of
from defscribe.index.resolver import ImportResolver
from defscribe.index.similar import (
    LONGEST_SENTENCE,
    NEAR_LIKENESS,
    as_neighbour,
    opening_sentence,
    similar_functions,
)
from defscribe.index.texts import SearchText, first_paragraph, search_text
from defscribe.models.prompts.context import DocstringContext, Note
from defscribe.settings import STYLES, Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import own_parameters
from defscribe.syntax.module import Module

if TYPE_CHECKING:
    from defscribe.index.entries import IndexEntry
    from defscribe.index.workspace_index import WorkspaceIndex

# The summaries that one run has written so far, by path and qualified name.
Summaries = Mapping[tuple[str, str], str]

_LEAST_LIKENESS = 0.14
_VERY_NEAR_LIKENESS = 0.38
_MOST_SIMILAR = 5
_MOST_CALLEE_NOTES = 3
_MOST_EXTRA_WORDS = 10
_MARKUP = re.compile(r":\w+(?::\w+)?:`[~.]*([^`<]+)`")


def with_project_habits(settings: Settings, habits: Counter[str]) -> Settings:
    """Return settings that fall back on the ways of the workspace's other docstrings."""
    usual = max(STYLES, key=habits.__getitem__)
    return replace(
        settings,
        project_style=settings.project_style or usual,
        project_init_in_class=habits["class"] > habits["method"],
    )


class ProjectView:
    """What the file and the index show of one definition. It is made on the index's thread.

    Attributes:
        callees: What the definition calls.
    """

    def __init__(
        self, index: WorkspaceIndex | None, path: str, module: Module, definition: Definition
    ) -> None:
        find = ImportResolver(index.paths_ending, {path: module}).find if index else None
        self.callees = list(callees_of(path, module, definition, find))
        self._definition = definition
        self._similar = _from_similar(index, path, definition) if index else DocstringContext()

    def context(self, written: Summaries | None = None) -> DocstringContext:
        """Return the context for a prompt, with the summaries that callees have got meanwhile."""
        notes = notes_for(self._definition, self.callees, written or {})
        return replace(self._similar, notes=notes)


def notes_for(
    definition: Definition, callees: Iterable[Located], written: Summaries
) -> tuple[Note, ...]:
    """Return the summaries of a function's class, of its last few callees, and its own."""
    of_callees = [
        Note(callee.definition.name, summary.removesuffix("."))
        for callee in callees
        if (summary := summary_of(callee.definition) or written.get(callee.key))
    ]
    owner = None if definition.is_class else definition.owner
    notes = [
        Note(owner.name, summary_of(owner)) if owner else None,
        *reversed(of_callees[:_MOST_CALLEE_NOTES]),
        Note(definition.name, summary_of(definition)),
    ]
    return tuple(note for note in notes if note and note.summary)


def summary_of(definition: Definition) -> str:
    """Return the first sentence of a docstring, without its full stop; "" if there is none."""
    literal = definition.docstring
    text = first_paragraph(literal.value) if literal and literal.closed else ""
    return first_sentence(without_roles(text) + "\n\n") or ""


def without_roles(text: str) -> str:
    """Return a text in which plain backticks stand for reStructuredText's roles and literals."""
    return _MARKUP.sub(r"`\1`", text).replace("``", "`")


def extra_words(theirs: SearchText, own: SearchText) -> tuple[str, ...]:
    """Return the first words of a neighbour's name and code that a function lacks."""
    known = {*own.name.split(), *own.terms.split()}
    said = dict.fromkeys([*theirs.name.split(), *theirs.terms.split()])
    return tuple(word[:20] for word in said if word not in known)[:_MOST_EXTRA_WORDS]


def _from_similar(index: WorkspaceIndex, path: str, function: Definition) -> DocstringContext:
    """Return what the most similar documented functions say."""
    if function.is_class:
        return DocstringContext()
    text = replace(search_text(function), summary="")
    likeness = similar_functions(index, path, function, text)
    similar = sorted(likeness, key=likeness.__getitem__, reverse=True)[:_MOST_SIMILAR]
    similar = [entry for entry in similar if likeness[entry] >= _LEAST_LIKENESS]
    shared, others = [], []
    for parameter in own_parameters(function):
        said = _descriptions(function, parameter.name, similar)
        # What several say, and none contradicts, is the project's convention.
        if len(said) > 1 and len(set(said)) == 1 and len(said[0]) <= LONGEST_SENTENCE:
            shared.append((parameter.name, said[0]))
        elif said:
            others.append((parameter.name, said[0]))
    # A model would take false claims from a function that is less alike.
    if not similar or likeness[similar[0]] < NEAR_LIKENESS:
        return DocstringContext(shared_parameters=tuple(shared))
    best, *rest = (as_neighbour(entry, function) for entry in similar)
    neighbour = replace(
        best,
        parameters=tuple(others),
        runner_up=next((each for each in rest if each.summary != best.summary), None),
        is_very_near=likeness[similar[0]] >= _VERY_NEAR_LIKENESS,
        extra_words=extra_words(similar[0].text, text),
    )
    return DocstringContext(neighbour=neighbour, shared_parameters=tuple(shared))


def _descriptions(function: Definition, name: str, similar: list[IndexEntry]) -> list[str]:
    """Return what some functions say of a parameter, unless that is about their own work."""
    found = []
    for entry in similar:
        item = find_item(sections_in(entry.docstring), Entry(Part.PARAMETERS, name))
        said = opening_sentence(item.text) if item and item.text else ""
        if said and not names_another(function, said, entry.name.rpartition(".")[2]):
            found.append(said)
    return found
