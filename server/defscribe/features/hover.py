"""Hover: a generated docstring for a function that has none."""

from dataclasses import dataclass, replace

from defscribe.docstrings.layout import layout_for
from defscribe.docstrings.model import Docstring
from defscribe.docstrings.render import render
from defscribe.features.docstring import why_no_docstring
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.references import function_named_at, inherits_docstring

# Hovers are narrower than files.
_LINE_LENGTH = 68


@dataclass(frozen=True)
class HoverTarget:
    """An undocumented function, and the span of the name that stands for it."""

    function: Definition
    start: int
    end: int


def hover_target(module: Module, offset: int) -> HoverTarget | None:
    """Return what to describe at an offset, if anything. This does not run the model."""
    found = function_named_at(module, offset)
    if not found or why_no_docstring(found[0]) or inherits_docstring(module, found[0]):
        return None
    return HoverTarget(*found)


def hover_text(
    module: Module, function: Definition, docstring: Docstring, settings: Settings
) -> str:
    """Return a docstring as plain text, in the file's style."""
    layout = layout_for(module, function, settings)
    narrow = replace(layout, indent="", step="    ", line_length=_LINE_LENGTH)
    return "\n".join(render(docstring, narrow))
