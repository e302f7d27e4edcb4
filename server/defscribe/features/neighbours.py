"""What the workspace can teach the model about one function."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from defscribe.docstrings.model import Part, outline
from defscribe.docstrings.parse import find_item, sections_of, style_of
from defscribe.docstrings.prose import first_sentence
from defscribe.features.borrowing import names_another
from defscribe.index.texts import SearchText, search_text
from defscribe.models.neighbour import Neighbour
from defscribe.settings import STYLES, Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.words import words

if TYPE_CHECKING:
    from defscribe.index.catalogue import Catalogue
    from defscribe.index.entries import IndexEntry
    from defscribe.index.ranking import Hit

# Takes the index, a function's path, and the function.
FindNeighbour = Callable[["Catalogue", str, Definition], Neighbour | None]

_LOOKED_AT = 40
_LONGEST_SENTENCE = 160
_LEAST_LIKENESS = 0.14
_NEAR_LIKENESS = 0.3
_TWIN_LIKENESS = 0.38
_TOKEN = re.compile(r"\w+|\S")


def with_project_habits(settings: Settings, habits: Counter[str]) -> Settings:
    """Return settings that fall back on the ways of the workspace's other docstrings."""
    usual = max(STYLES, key=habits.__getitem__)
    return replace(
        settings,
        project_style=settings.project_style or usual,
        project_init_in_class=habits["class"] > habits["method"],
    )


def docstring_neighbour(catalogue: Catalogue, path: str, function: Definition) -> Neighbour | None:
    """Return the documented function that is most like an undocumented one, if any is near."""
    if function.is_class:
        return None
    text = replace(search_text(function), summary="")
    hits = _others(catalogue.documented_like(text, _LOOKED_AT), path, function)
    likeness = {hit.entry: _likeness(hit, text, path, function) for hit in hits}
    near = sorted((e for e in likeness if likeness[e] >= _LEAST_LIKENESS), key=likeness.__getitem__)
    if not near:
        return None
    slots = [slot for slot in outline(facts_of(function)) if slot.part == Part.PARAMETERS]
    told: dict[str, list[str]] = {slot.name: [] for slot in slots}
    for entry in near[-5:]:
        if style := style_of(entry.docstring):
            sections = sections_of(entry.docstring.split("\n"), style)
            for slot in slots:
                if (item := find_item(sections, slot)) and item.text:
                    said = _sentence(item.text)
                    if not names_another(function, said, entry.name.rpartition(".")[2]):
                        told[slot.name].append(said)
    # What several say, and none contradicts, is the project's convention.
    agreed = {
        name: said[0]
        for name, said in told.items()
        if len(said) > len({*said}) == 1 and len(said[0]) <= _LONGEST_SENTENCE
    }
    parameters = tuple((n, said[-1]) for n, said in told.items() if said and n not in agreed)
    best, *rest = (_summarised(entry, function) for entry in reversed(near[-5:]))
    runner_up = next((each for each in rest if each.summary != best.summary), None)
    return replace(
        best,
        parameters=parameters,
        runner_up=runner_up,
        is_near=likeness[near[-1]] >= _NEAR_LIKENESS,
        is_twin=likeness[near[-1]] >= _TWIN_LIKENESS,
        agreed=(*agreed.items(),),
    )


def body_neighbour(catalogue: Catalogue, path: str, function: Definition) -> Neighbour | None:
    """Return a short function that does something like what a stub is to do, if there is one."""
    text = search_text(function)
    for hit in _others(catalogue.documented_like(text, _LOOKED_AT), path, function):
        if hit.entry.example and _likeness(hit, text, path, function) >= _NEAR_LIKENESS:
            return replace(_summarised(hit.entry, function), code=hit.entry.example)
    return None


def _summarised(entry: IndexEntry, function: Definition) -> Neighbour:
    *_, owner, name = f".{entry.name}".split(".")
    is_shared = function.parent and function.parent.name == owner
    return Neighbour(name, _sentence(entry.summary), owner="" if is_shared else owner)


def _others(hits: list[Hit], path: str, function: Definition) -> list[Hit]:
    return [
        hit for hit in hits if (hit.entry.path, hit.entry.name) != (path, function.qualified_name)
    ]


def _likeness(hit: Hit, text: SearchText, path: str, function: Definition) -> float:
    """Predict how much of a function's summary an entry's would get right.

    The weights are a least-squares fit to ROUGE-L, on the corpus's validation projects.
    """
    entry, theirs = hit.entry, hit.entry.text
    name, own = words(entry.name.rpartition(".")[2]), words(function.name)
    return (
        0.19 * hit.score
        + 0.18 * _overlap(name, own)
        + 0.04 * (name[:1] == own[:1])
        + 0.08 * (name == own)
        + 0.09 * (entry.path == path) / (1 + abs(entry.line - function.line) / 40)
        + 0.10 * _overlap(theirs.terms.split(), text.terms.split())
        + 0.38 * _overlap(*(pairwise(_TOKEN.findall(each.code)) for each in (theirs, text)))
        + 0.49 * _overlap(theirs.summary.split(), text.bag.split())
    )


def _overlap(some: Iterable[Hashable], others: Iterable[Hashable]) -> float:
    first, second = {*some}, {*others}
    return len(first & second) / (len(first | second) or 1)


def _sentence(text: str) -> str:
    return (first_sentence(" ".join(text.split()) + "\n\n") or "")[:_LONGEST_SENTENCE] + "."
