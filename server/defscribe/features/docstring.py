"""Write docstring: put a generated docstring into a function that has none."""

import re

from defscribe.docstrings.layout import layout_for
from defscribe.docstrings.model import Docstring
from defscribe.docstrings.render import literal
from defscribe.features.verify import verify_docstring
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit

# Type checkers read a signature comment only if it comes before the docstring.
_TYPE_COMMENT = re.compile(r"(?:\s*#\s*type:\s*\([^\r\n]*)?")


def why_no_docstring(function: Definition) -> str | None:
    """Say why a function cannot be given a docstring, or return None if it can. This is cheap."""
    if function.is_class:
        return f"`{function.name}` is a class; docstrings are written for functions and methods"
    if function.node is None:
        return f"the header of `{function.name}` is unfinished or not valid Python"
    if function.is_documented:
        return f"`{function.name}` has a docstring already"
    return None


def docstring_edits(
    module: Module, function: Definition, docstring: Docstring, settings: Settings
) -> list[Edit]:
    """Return the edit that inserts a docstring, or that fills a blank one."""
    layout = layout_for(module, function, settings)
    text = literal(docstring, layout)
    new_line = layout.newline + layout.indent
    blank = function.docstring
    if blank and function.inline_body:
        rest = re.match(r"[ \t]*;[ \t]*(?=[^\s#])", module.text[blank.end : function.header.end])
        end = blank.end + (rest.end() if rest else 0)
        edit = Edit(function.colon, end, new_line + text + new_line * bool(rest))
    elif blank:
        edit = Edit(blank.start, blank.end, text)
    elif function.inline_body:
        edit = Edit(function.colon, function.inline_body.start, new_line + text + new_line)
    else:
        comment = _TYPE_COMMENT.match(module.text, function.header.end)
        end = comment.end() if comment else function.header.end
        edit = Edit(end, end, new_line + text)
    verify_docstring(module, function, edit)
    return [edit]
