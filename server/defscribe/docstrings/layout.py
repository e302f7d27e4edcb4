"""How a file lays out its docstrings, so that a new one looks like the others."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import find_item, sections_in, style_of
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import parameters_of
from defscribe.syntax.module import Module
from defscribe.syntax.text import LINE_END

_USUAL_LINE_LENGTHS = (79, 88, 100, 120)
_TAB_WIDTH = 4

T = TypeVar("T")


@dataclass(frozen=True)
class Layout:
    """Everything about a docstring's looks.

    Attributes:
        style: "google", "numpy" or "sphinx".
        line_length: The longest line, indentation included.
        indent: The indentation of the quotes.
        step: One further step of indentation.
        newline: The line end.
        quotes: The three quotes.
        starts_below: Whether a docstring of several lines starts on the line below its quotes.
        with_types: Whether entries repeat the signature's annotations.
        is_flat: Whether Google style's entries stand level with their heading.
        may_shorten: Whether a summary may lose its last clause to fit one line.
    """

    style: str = "google"
    line_length: int = 79
    indent: str = ""
    step: str = "    "
    newline: str = "\n"
    quotes: str = '"""'
    starts_below: bool = False
    with_types: bool = True
    is_flat: bool = False
    may_shorten: bool = True

    def room_after(self, text: str) -> int:
        """Return how many more columns fit on a line that has the indentation and `text`."""
        return self.line_length - len((self.indent + text).expandtabs(_TAB_WIDTH))


def layout_for(module: Module, definition: Definition | None, settings: Settings) -> Layout:
    """Return the layout of a definition's or the module's docstring, by settings, then file."""
    usual = _usual_layout(module, settings.project_style or "google")
    return replace(
        usual,
        style=settings.style or usual.style,
        line_length=settings.line_length or usual.line_length,
        indent=module.body_indent(definition) if definition else "",
    )


def initializer_is_in_class(module: Module, owner: Definition, settings: Settings) -> bool:
    """Tell whether the parameters of a class's `__init__` belong in the class's own docstring."""
    if (own := place_of_initializer(owner)) or owner.is_documented:
        return own == "class"
    usual = _usual_place_of_initializer(module)
    return usual == "class" if usual else settings.project_init_in_class


def place_of_initializer(owner: Definition) -> str | None:
    """Return where a class lists the parameters of `__init__`: "class", "method" or nowhere."""
    initializer = owner.initializer
    for place, each in (("method", initializer), ("class", initializer and owner)):
        text = each.docstring.value if each and each.docstring else ""
        if any(section.part == Part.PARAMETERS for section in sections_in(text)):
            return place
    return None


@lru_cache(maxsize=4)
def _usual_place_of_initializer(module: Module) -> str | None:
    places = (place_of_initializer(each) for each in module.definitions if each.is_class)
    return _commonest(filter(None, places), None)


@lru_cache(maxsize=4)
def _usual_layout(module: Module, default_style: str) -> Layout:
    documented = [
        (each, each.docstring)
        for each in module.definitions
        if each.docstring and each.docstring.closed and each.docstring.value
    ]
    openings = [literal.code.lstrip("rRuU") for _, literal in documented]
    styles = [style_of(literal.value) for _, literal in documented]
    typed = [
        each for function, literal in documented for each in _has_types(function, literal.value)
    ]
    long_ones = [LINE_END.split(code)[0] for code in openings if LINE_END.search(code)]
    return Layout(
        style=_commonest(filter(None, styles), default_style),
        line_length=_line_length(module),
        step=module.indent_unit,
        newline=module.newline,
        quotes=_commonest((code[:3] for code in openings if code[:3] in ('"""', "'''")), '"""'),
        starts_below=_commonest((not first[3:].strip() for first in long_ones), False),
        with_types=_commonest(typed, True),
    )


def _has_types(function: Definition, docstring: str) -> list[bool]:
    """Tell, for each annotated parameter that has an entry, whether the entry gives a type too."""
    if not (sections := sections_in(docstring)):
        return []
    annotated = (each.name for each in parameters_of(function) if each.annotation)
    items = (find_item(sections, Entry(Part.PARAMETERS, name)) for name in annotated)
    return [bool(item.type) for item in items if item]


def _line_length(module: Module) -> int:
    """Return the shortest usual limit that all but the odd line keeps."""
    lines = LINE_END.split(module.text)
    lengths = sorted(len(line.rstrip().expandtabs(_TAB_WIDTH)) for line in lines)
    longest = lengths[-2 - len(lengths) // 100] if len(lengths) > 1 else 0
    return next((limit for limit in _USUAL_LINE_LENGTHS if longest <= limit), 120)


def _commonest(values: Iterable[T], default: T) -> T:
    counts = Counter(values)
    return max(counts, key=counts.__getitem__, default=default)
