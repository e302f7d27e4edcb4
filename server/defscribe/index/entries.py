"""What the index keeps of a definition."""

from dataclasses import dataclass

from defscribe.docstrings.layout import place_of_initializer
from defscribe.docstrings.parse import style_of
from defscribe.index.texts import SearchText, first_paragraph, search_text
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

_LONGEST_DOCSTRING = 3000
_LONGEST_EXAMPLE = 500


@dataclass(frozen=True)
class IndexEntry:
    """A function or class.

    Attributes:
        path: Its file's absolute path, or an unsaved document's URI.
        name: Its qualified name.
        line: The line of its name, from zero.
        column: The column of its name, from zero.
        is_class: Whether it is a class.
        docstring: Its docstring's text, if any.
        example: Its code without the docstring, if it is a short function with a real body.
        text: What the search models read.
    """

    path: str
    name: str
    line: int
    column: int
    is_class: bool
    docstring: str
    example: str
    text: SearchText

    @property
    def summary(self) -> str:
        """The first paragraph of the docstring, on one line."""
        return first_paragraph(self.docstring)


def entries_of(path: str, module: Module) -> tuple[list[IndexEntry], list[str]]:
    """Return a file's entries and its habits.

    The habits are the style of each docstring, and where each class documents its `__init__`.
    """
    entries = [
        entry_of(path, each)
        for each in module.definitions
        if "overload" not in each.decorator_names
    ]
    styles = [style_of(each.docstring) for each in entries if each.docstring]
    places = [place_of_initializer(each) for each in module.definitions if each.is_class]
    return entries, [habit for habit in styles + places if habit]


def entry_of(path: str, definition: Definition) -> IndexEntry:
    """Return the entry of one definition."""
    literal = definition.docstring
    line, column = definition.source.position(definition.name_start)
    docstring = literal.value[:_LONGEST_DOCSTRING] if literal and literal.closed else ""
    return IndexEntry(
        path=path,
        name=definition.qualified_name,
        line=line,
        column=column,
        is_class=definition.is_class,
        docstring=_storable(docstring),
        example=_storable(_example(definition)) if docstring else "",
        text=search_text(definition),
    )


def _example(definition: Definition) -> str:
    """Return a documented function's code without its docstring, if it is short and not a stub."""
    literal = definition.docstring
    if not literal or definition.is_class or len(definition.body) < 2:
        return ""
    if definition.end - literal.end > _LONGEST_EXAMPLE or definition.is_stub:
        return ""
    header = definition.excerpt(definition.header.start, definition.header.end)
    return header + definition.excerpt(definition.body[0].end, definition.end)


def _storable(text: str) -> str:
    """Replace lone surrogates, which an escape in a docstring can make and SQLite refuses."""
    return text.encode(errors="replace").decode()
