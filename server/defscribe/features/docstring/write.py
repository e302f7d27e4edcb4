"""Write or update a docstring: which slots the model has to fill, and the edit that results."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from defscribe.docstrings.layout import initializer_is_in_class, layout_for
from defscribe.docstrings.outline import Docstring, outline
from defscribe.docstrings.render import literal
from defscribe.features.docstring.plan import lists_facts
from defscribe.features.docstring.update import Revision, Update
from defscribe.features.verify import verify_docstring
from defscribe.settings import Settings
from defscribe.syntax.classes import class_facts
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import Facts, facts_of
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit

# Type checkers read a signature comment only if it comes before the docstring.
_TYPE_COMMENT = re.compile(r"(?:\s*#\s*type:\s*\([^\r\n]*)?")
UPDATE = Revision()


class DocstringChange(NamedTuple):
    """The edit of one docstring, if anything changes, and what its author must be told."""

    edits: list[Edit]
    notes: list[str]


def why_no_docstring(module: Module, definition: Definition) -> str | None:
    """Say why there is no docstring to write or update, or return None. This is cheap."""
    if definition.node is None:
        return f"the header of `{definition.name}` is unfinished or not valid Python"
    if definition.is_documented and not Update(module, definition).changes_anything:
        return f"`{definition.name}` has a docstring, and there is nothing to add to it"
    return None


def slots_for(
    module: Module, definition: Definition, settings: Settings, revision: Revision = UPDATE
) -> Docstring:
    """Return the entries that need prose: all of a new docstring's, or an old one's new ones."""
    if definition.is_documented:
        return Update(module, definition, revision).slots
    owner = definition if definition.is_class else definition.owner
    in_class = bool(owner and initializer_is_in_class(module, owner, settings))
    if definition.is_class:
        return outline(class_facts(definition, in_class))
    is_listed_in_class = in_class and owner and definition is owner.initializer
    if is_listed_in_class or not lists_facts(definition):
        return outline(Facts())
    return outline(facts_of(definition))


def content_of(definition: Definition) -> Hashable:
    """Return all of a definition that its prose depends on: neither its place nor its docstring."""
    docstring, text = definition.docstring, definition.source.text
    body = (line for line in definition.body if not docstring or line.start > docstring.start)
    lines = (*definition.decorators, definition.header, *body)
    return definition.qualified_name, *(
        (each.indent, text[each.start : each.end]) for each in lines
    )


def docstring_change(
    module: Module,
    definition: Definition,
    filled: Docstring,
    settings: Settings,
    revision: Revision = UPDATE,
) -> DocstringChange:
    """Return the change that puts filled slots in.

    Args:
        module: The file.
        definition: The function or class.
        filled: What `slots_for` gave, with prose.
        settings: The file's settings.
        revision: What to do to a docstring that is there.
    """
    layout = layout_for(module, definition, settings)
    notes: list[str] = []
    if definition.docstring and definition.is_documented:
        text, notes = Update(module, definition, revision).revised(filled, layout)
        if text == definition.docstring.code:
            return DocstringChange([], notes)
    else:
        text = literal(filled, layout)
    edit = _placed(module, definition, text, layout.newline + layout.indent)
    verify_docstring(module, definition, edit)
    return DocstringChange([edit], notes)


def _placed(module: Module, definition: Definition, text: str, new_line: str) -> Edit:
    """Return the edit that makes some source a definition's docstring, on lines of its own."""
    old = definition.docstring
    if old and definition.inline_body:
        rest = re.match(r"[ \t]*;[ \t]*(?=[^\s#])", module.text[old.end : definition.header.end])
        if rest:
            return Edit(definition.colon, old.end + rest.end(), new_line + text + new_line)
        return Edit(definition.colon, old.end, new_line + text)
    if old:
        return Edit(old.start, old.end, text)
    if definition.inline_body:
        return Edit(definition.colon, definition.inline_body.start, new_line + text + new_line)
    comment = _TYPE_COMMENT.match(module.text, definition.header.end)
    end = comment.end() if comment else definition.header.end
    # PEP 257 and the formatters set a class's docstring off from what follows.
    first_line = module.line_of(definition.body[0].start) if definition.body else None
    if definition.is_class and first_line == module.line_of(end) + 1:
        text += module.newline
    return Edit(end, end, new_line + text)
