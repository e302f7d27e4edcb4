"""What the workspace can teach the model about one function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from defscribe.docstrings.outline import Part, outline
from defscribe.docstrings.parse import find_item, sections_in
from defscribe.features.docstring.borrowing import names_another
from defscribe.index.similar import (
    LONGEST_SENTENCE,
    NEAR_LIKENESS,
    as_neighbour,
    opening_sentence,
    similar_functions,
)
from defscribe.index.texts import search_text
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.settings import STYLES, Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of

if TYPE_CHECKING:
    from defscribe.index.workspace_index import WorkspaceIndex

# Takes the index, a function's path, and the function.
FindNeighbour = Callable[["WorkspaceIndex", str, Definition], Neighbour | None]

_LEAST_LIKENESS = 0.14
_VERY_NEAR_LIKENESS = 0.38


def with_project_habits(settings: Settings, habits: Counter[str]) -> Settings:
    """Return settings that fall back on the ways of the workspace's other docstrings."""
    usual = max(STYLES, key=habits.__getitem__)
    return replace(
        settings,
        project_style=settings.project_style or usual,
        project_init_in_class=habits["class"] > habits["method"],
    )


def docstring_neighbour(index: WorkspaceIndex, path: str, function: Definition) -> Neighbour | None:
    """Return the documented function that is most like an undocumented one, if any is near."""
    if function.is_class:
        return None
    text = replace(search_text(function), summary="")
    likeness = similar_functions(index, path, function, text)
    near = sorted((e for e in likeness if likeness[e] >= _LEAST_LIKENESS), key=likeness.__getitem__)
    if not near:
        return None
    slots = [slot for slot in outline(facts_of(function)) if slot.part == Part.PARAMETERS]
    told: dict[str, list[str]] = {slot.name: [] for slot in slots}
    for entry in near[-5:]:
        if sections := sections_in(entry.docstring):
            for slot in slots:
                if (item := find_item(sections, slot)) and item.text:
                    said = opening_sentence(item.text)
                    if not names_another(function, said, entry.name.rpartition(".")[2]):
                        told[slot.name].append(said)
    # What several say, and none contradicts, is the project's convention.
    agreed = {
        name: said[0]
        for name, said in told.items()
        if len(said) > len({*said}) == 1 and len(said[0]) <= LONGEST_SENTENCE
    }
    parameters = tuple((n, said[-1]) for n, said in told.items() if said and n not in agreed)
    best, *rest = (as_neighbour(entry, function) for entry in reversed(near[-5:]))
    runner_up = next((each for each in rest if each.summary != best.summary), None)
    return replace(
        best,
        parameters=parameters,
        runner_up=runner_up,
        is_near=likeness[near[-1]] >= NEAR_LIKENESS,
        is_very_near=likeness[near[-1]] >= _VERY_NEAR_LIKENESS,
        agreed=(*agreed.items(),),
    )
