"""What the workspace can teach the model about one function."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from defscribe.docstrings.model import Part, outline
from defscribe.docstrings.parse import find_item, sections_of, style_of
from defscribe.docstrings.prose import first_sentence
from defscribe.index.texts import SearchText, search_text
from defscribe.models.neighbour import Neighbour
from defscribe.settings import STYLES, Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.words import words

if TYPE_CHECKING:
    from defscribe.index.catalogue import Catalogue
    from defscribe.index.ranking import Hit

_LOOKED_AT = 40
_LEAST_LIKENESS = 0.5


def with_project_habits(settings: Settings, catalogue: Catalogue) -> Settings:
    """Return settings that fall back on the ways of the workspace's other docstrings."""
    habits = catalogue.habits()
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
    told: dict[str, str] = {}
    for entry in near[-5:]:
        if style := style_of(entry.docstring):
            sections = sections_of(entry.docstring.split("\n"), style)
            items = {slot.name: find_item(sections, slot) for slot in slots}
            told |= {
                name: _sentence(item.text) for name, item in items.items() if item and item.text
            }
    parameters = tuple((slot.name, told[slot.name]) for slot in slots if slot.name in told)
    return Neighbour(near[-1].name.rpartition(".")[2], _sentence(near[-1].summary), parameters)


def body_neighbour(catalogue: Catalogue, path: str, function: Definition) -> Neighbour | None:
    """Return a short function that does something like what a stub is to do, if there is one."""
    text = search_text(function)
    for hit in _others(catalogue.documented_like(text, _LOOKED_AT), path, function):
        if hit.entry.example and _likeness(hit, text, path, function) >= _LEAST_LIKENESS:
            name = hit.entry.name.rpartition(".")[2]
            return Neighbour(name, _sentence(hit.entry.summary), code=hit.entry.example)
    return None


def _others(hits: list[Hit], path: str, function: Definition) -> list[Hit]:
    return [
        hit for hit in hits if (hit.entry.path, hit.entry.name) != (path, function.qualified_name)
    ]


def _likeness(hit: Hit, text: SearchText, path: str, function: Definition) -> float:
    entry = hit.entry
    names = _overlap(words(entry.name.rpartition(".")[2]), words(function.name))
    terms = _overlap(entry.text.terms.split(), text.terms.split())
    return hit.score + 0.3 * names + 0.5 * terms + 0.05 * (entry.path == path)


def _overlap(some: list[str], others: list[str]) -> float:
    return len({*some} & {*others}) / (len({*some, *others}) or 1)


def _sentence(text: str) -> str:
    return (first_sentence(" ".join(text.split()) + "\n\n") or "")[:160] + "."
