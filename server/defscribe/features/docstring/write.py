"""Write or update a docstring: which slots the model has to fill, and the edit that results."""

import re
from collections.abc import Hashable

from defscribe.docstrings.layout import initializer_is_in_class, layout_for
from defscribe.docstrings.outline import Docstring, outline
from defscribe.docstrings.render import literal
from defscribe.features.docstring.update import entries_to_add, is_up_to_date, updated_literal
from defscribe.features.verify import verify_docstring
from defscribe.settings import Settings
from defscribe.syntax.classes import class_facts
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import Facts, facts_of
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit

# Type checkers read a signature comment only if it comes before the docstring.
_TYPE_COMMENT = re.compile(r"(?:\s*#\s*type:\s*\([^\r\n]*)?")


def why_no_docstring(module: Module, definition: Definition) -> str | None:
    """Say why there is no docstring to write or update, or return None. This is cheap."""
    if definition.node is None:
        return f"the header of `{definition.name}` is unfinished or not valid Python"
    if definition.is_documented and is_up_to_date(module, definition):
        return f"`{definition.name}` has a docstring, and there is nothing to add to it"
    return None


def slots_for(module: Module, definition: Definition, settings: Settings) -> Docstring:
    """Return the entries that need prose: all of a new docstring's, or an old one's new ones."""
    if definition.is_documented:
        return entries_to_add(module, definition)
    owner = definition if definition.is_class else definition.owner
    in_class = bool(owner and initializer_is_in_class(module, owner, settings))
    if definition.is_class:
        return outline(class_facts(definition, in_class))
    is_told = in_class and owner and definition is owner.initializer
    return outline(Facts() if is_told else facts_of(definition))


def content_of(definition: Definition) -> Hashable:
    """Return all of a definition that its prose depends on: neither its place nor its docstring."""
    docstring, text = definition.docstring, definition.source.text
    body = (line for line in definition.body if not docstring or line.start > docstring.start)
    lines = (*definition.decorators, definition.header, *body)
    return definition.qualified_name, *(
        (each.indent, text[each.start : each.end]) for each in lines
    )


def docstring_edits(
    module: Module,
    definition: Definition,
    filled: Docstring,
    settings: Settings,
    convert: bool = False,
) -> list[Edit]:
    """Return the edit that puts filled slots in, if anything changes.

    Args:
        module: The file.
        definition: The function or class.
        filled: What `slots_for` gave, with prose.
        settings: The file's settings.
        convert: Whether an old docstring is also turned into the style of the settings.
    """
    layout = layout_for(module, definition, settings)
    old, new_line = definition.docstring, layout.newline + layout.indent
    if definition.is_documented:
        text = updated_literal(module, definition, filled, layout, convert)
        if old and text == old.code:
            return []
    else:
        text = literal(filled, layout)
    if old and definition.inline_body:
        rest = re.match(r"[ \t]*;[ \t]*(?=[^\s#])", module.text[old.end : definition.header.end])
        end = old.end + (rest.end() if rest else 0)
        edit = Edit(definition.colon, end, new_line + text + new_line * bool(rest))
    elif old:
        edit = Edit(old.start, old.end, text)
    elif definition.inline_body:
        edit = Edit(definition.colon, definition.inline_body.start, new_line + text + new_line)
    else:
        comment = _TYPE_COMMENT.match(module.text, definition.header.end)
        end = comment.end() if comment else definition.header.end
        # PEP 257 and the formatters set a class's docstring off from what follows.
        touches = definition.body and module.line_of(end) + 1 == module.line_of(
            definition.body[0].start
        )
        edit = Edit(
            end, end, new_line + text + layout.newline * bool(definition.is_class and touches)
        )
    verify_docstring(module, definition, edit)
    return [edit]
