"""What the workspace can show the model for a body."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from defscribe.index.similar import NEAR_LIKENESS, as_neighbour, similar_functions
from defscribe.index.texts import search_text
from defscribe.models.prompts.context import Neighbour
from defscribe.syntax.definitions import Definition

if TYPE_CHECKING:
    from defscribe.index.workspace_index import WorkspaceIndex


def body_neighbour(index: WorkspaceIndex, path: str, function: Definition) -> Neighbour | None:
    """Return a short function that does something like what a stub is to do, if there is one."""
    for entry, likeness in similar_functions(index, path, function, search_text(function)).items():
        if entry.example and likeness >= NEAR_LIKENESS:
            return replace(as_neighbour(entry, function), code=entry.example)
    return None
