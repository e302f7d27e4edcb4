"""Hover: a generated docstring for a function or class that has none."""

from dataclasses import replace

from defscribe.docstrings.layout import layout_for
from defscribe.docstrings.outline import Docstring
from defscribe.docstrings.render import render
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.references import inherits_docstring

# Hovers are narrower than files.
_LINE_LENGTH = 68


def needs_hover(module: Module, definition: Definition) -> bool:
    """Tell whether a definition has no real docstring that could be shown."""
    is_bare = definition.node is not None and not definition.is_documented
    return is_bare and not inherits_docstring(module, definition)


def hover_text(
    module: Module, function: Definition, docstring: Docstring, settings: Settings
) -> str:
    """Return a docstring as plain text, in the file's style."""
    layout = layout_for(module, function, settings)
    narrow = replace(layout, indent="", step="    ", line_length=_LINE_LENGTH)
    return "\n".join(render(docstring, narrow))
