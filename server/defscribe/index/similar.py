"""Find the documented functions that are like some function, and say how alike they are."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from defscribe.docstrings.sentences import first_sentence
from defscribe.index.texts import SearchText
from defscribe.models.prompts.context import Neighbour
from defscribe.syntax.definitions import Definition
from defscribe.syntax.words import words

if TYPE_CHECKING:
    from defscribe.index.entries import IndexEntry
    from defscribe.index.ranking import Hit
    from defscribe.index.workspace_index import WorkspaceIndex

# From this likeness on, a function is worth showing to the model.
NEAR_LIKENESS = 0.3
LONGEST_SENTENCE = 160

_LOOKED_AT = 40
_TOKEN = re.compile(r"\w+|\S")


def similar_functions(
    index: WorkspaceIndex, path: str, function: Definition, text: SearchText
) -> dict[IndexEntry, float]:
    """Return the other functions that the index finds for a text, each with its likeness."""
    return {
        hit.entry: _likeness(hit, text, path, function)
        for hit in index.documented_like(text, _LOOKED_AT)
        if (hit.entry.path, hit.entry.name) != (path, function.qualified_name)
    }


def as_neighbour(entry: IndexEntry, function: Definition) -> Neighbour:
    """Return an entry's name and summary, as the prompt for another function shows them."""
    *_, owner, name = f".{entry.name}".split(".")
    if function.parent and function.parent.name == owner:
        owner = ""
    return Neighbour(name, opening_sentence(entry.summary), owner=owner)


def opening_sentence(text: str) -> str:
    """Return the first sentence of an author's text, on one line and cut to fit a prompt."""
    return (first_sentence(" ".join(text.split()) + "\n\n") or "")[:LONGEST_SENTENCE] + "."


def _likeness(hit: Hit, text: SearchText, path: str, function: Definition) -> float:
    """Predict how much of a function's summary an entry's would get right.

    The weights are a least-squares fit to ROUGE-L, on the corpus's validation projects.
    """
    entry, theirs = hit.entry, hit.entry.text
    name, own = words(entry.name.rpartition(".")[2]), words(function.name)
    likeness = (
        0.19 * hit.score
        + 0.18 * _overlap(name, own)
        + 0.10 * _overlap(theirs.terms.split(), text.terms.split())
        + 0.38 * _overlap(*(pairwise(_TOKEN.findall(each.code)) for each in (theirs, text)))
        + 0.49 * _overlap(theirs.summary.split(), text.bag.split())
    )
    if name[:1] == own[:1]:
        likeness += 0.04
    if name == own:
        likeness += 0.08
    if entry.path == path:
        likeness += 0.09 / (1 + abs(entry.line - function.line) / 40)
    return likeness


def _overlap(some: Iterable[Hashable], others: Iterable[Hashable]) -> float:
    first, second = {*some}, {*others}
    return len(first & second) / (len(first | second) or 1)
