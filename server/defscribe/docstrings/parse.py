"""Find the sections of a docstring that someone wrote, and which lines hold each entry.

Each section has its own style, since people mix them. What is not understood is prose.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from defscribe.docstrings import items
from defscribe.docstrings.items import Item
from defscribe.docstrings.lines import (
    block_end,
    depth_of,
    is_continued,
    quoted_lines,
    without_final_blanks,
)
from defscribe.docstrings.outline import Entry, Part

KEYWORD_TITLES = ("keyword args", "keyword arguments", "keyword parameters", "kwargs")
KEYWORD_FIELDS = ("keyword", "kwarg", "key", "kwtype")
RESULTS = (Part.RETURNS, Part.YIELDS)

_TITLES = {
    Part.PARAMETERS: (
        "args",
        "arguments",
        "parameters",
        "params",
        "other parameters",
        *KEYWORD_TITLES,
    ),
    Part.ATTRIBUTES: ("attributes",),
    Part.RETURNS: ("returns", "return"),
    Part.YIELDS: ("yields", "yield"),
    Part.RAISES: ("raises", "raise"),
}
_FIELDS = {
    Part.PARAMETERS: ("param", "parameter", "arg", "argument", "type", *KEYWORD_FIELDS),
    Part.ATTRIBUTES: ("ivar", "var", "cvar", "vartype"),
    Part.RETURNS: ("returns", "return", "rtype"),
    Part.YIELDS: ("yields", "yield", "ytype"),
    Part.RAISES: ("raises", "raise", "except", "exception"),
}
_PART_OF_TITLE = {title: part for part, titles in _TITLES.items() for title in titles}
_PART_OF_FIELD = {name: part for part, names in _FIELDS.items() for name in names}
_GOOGLE_TITLE = re.compile(r"([A-Za-z]+(?: [A-Za-z]+)?) ?:")
_UNDERLINE = re.compile(r"-{3,}")
_MAY_HAVE_SECTIONS = re.compile(r":[ \t]*$|^[ \t]*(?::\w|---)", re.MULTILINE)


@dataclass
class Section:
    """A heading with what is below it, or a run of Sphinx's fields of one kind.

    Attributes:
        style: "google", "numpy" or "sphinx".
        title: The heading, or the first field's name, in lower case.
        lines: The numbers of its lines, the heading's included and final blank ones not.
        items: Its entries, if it is one of the parts that have entries.
        is_tidy: Whether every line below the heading belongs to an entry in the style's own form.
    """

    style: str
    title: str
    lines: range
    items: list[Item] = field(default_factory=list)
    is_tidy: bool = True

    @property
    def part(self) -> Part | None:
        """The part that it is; None for others, such as examples."""
        return (_PART_OF_FIELD if self.style == "sphinx" else _PART_OF_TITLE).get(self.title)

    @property
    def body(self) -> range:
        """The numbers of the lines below the heading."""
        return self.lines[{"google": 1, "numpy": 2, "sphinx": 0}[self.style] :]


def sections_of(lines: Sequence[str]) -> list[Section]:
    """Return the sections in a docstring's lines, which keep their indentation."""
    if not _MAY_HAVE_SECTIONS.search("\n".join(lines)):
        return []
    return list(_Reader(lines).sections())


def main_style(sections: Sequence[Section]) -> str | None:
    """Return the style that most sections have. "Note:" or ":author:" alone shows none."""
    styles = Counter(
        section.style
        for section in sections
        if section.part
        or (section.style == "numpy" and section.title in ("examples", "see also", "notes"))
    )
    return max(styles, key=styles.__getitem__, default=None)


@lru_cache(maxsize=256)
def sections_in(text: str) -> list[Section]:
    """Return the sections of a docstring's value."""
    return sections_of(text.split("\n"))


def style_of(text: str) -> str | None:
    """Return the style of a docstring's sections, or None if it has none."""
    return main_style(sections_in(text))


def items_of(sections: Sequence[Section], part: Part) -> list[Item]:
    """Return the entries of every section of one part."""
    return [item for section in sections if section.part == part for item in section.items]


def find_item(sections: Sequence[Section], entry: Entry) -> Item | None:
    """Return what is written for an entry, with the type from any field of its own."""
    name = entry.name.lstrip("*")
    own = [item for item in items_of(sections, entry.part) if not name or name in item.names]
    described = next((item for item in own if not item.is_type), None)
    kind = next((item.type for item in own if item.type), "")
    return described and replace(described, type=kind, text=described.text.strip())


class _Reader:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        continued = {number + 1 for number, line in enumerate(lines) if is_continued(line)}
        # No heading or entry starts on these lines.
        self._opaque = quoted_lines(lines) | continued

    def sections(self) -> Iterator[Section]:
        number = 0
        while number < len(self._lines):
            section = None
            if number not in self._opaque:
                section = self._numpy(number) or self._sphinx(number) or self._google(number)
            if section:
                yield section
            number = section.lines.stop if section else number + 1

    def _text(self, span: range) -> str:
        return "\n".join(self._lines[number].rstrip() for number in span).strip()

    def _is_blank(self, number: int) -> bool:
        return number >= len(self._lines) or not self._lines[number].strip()

    def _is_numpy_heading(self, number: int) -> bool:
        if number in self._opaque or number + 1 in self._opaque or self._is_blank(number + 1):
            return False
        is_underlined = _UNDERLINE.fullmatch(self._lines[number + 1].strip())
        return bool(is_underlined) and self._lines[number].strip()[:1].isalpha()

    def _starts_other_section(self, number: int) -> bool:
        """Tell whether a line surely starts a section with entries, in Google or Sphinx style."""
        line = self._lines[number].strip()
        is_heading = (
            line[:1].isupper() and line.endswith(":") and line[:-1].lower() in _PART_OF_TITLE
        )
        return number not in self._opaque and (
            is_heading or items.field_name(line) in _PART_OF_FIELD
        )

    def _numpy(self, start: int) -> Section | None:
        if not self._is_numpy_heading(start):
            return None
        depth, end = depth_of(self._lines[start]), start + 2
        while end < len(self._lines) and not self._is_numpy_heading(end):
            if depth_of(self._lines[end]) <= depth and self._starts_other_section(end):
                break
            end += 1
        title = self._lines[start].strip().removesuffix(":").lower()
        return self._with_items(
            Section("numpy", title, without_final_blanks(self._lines, start, end))
        )

    def _google(self, start: int) -> Section | None:
        if not (heading := _GOOGLE_TITLE.fullmatch(self._lines[start].strip())):
            return None
        title, end = heading[1].lower(), block_end(self._lines, start)
        is_empty = not self._text(range(start + 1, end))
        if title not in _PART_OF_TITLE and (is_empty or heading[1].islower()):
            return None
        if is_empty and not self._is_blank(start + 1):
            end = self._end_of_paragraph(start + 1)  # Some people do not indent the entries.
        return self._with_items(
            Section("google", title, without_final_blanks(self._lines, start, end))
        )

    def _sphinx(self, start: int) -> Section | None:
        if not (name := items.field_name(self._lines[start])):
            return None
        section = Section("sphinx", name, range(start, start))
        while True:
            end = block_end(self._lines, start)
            # A field often goes on, wrongly, at the same indentation.
            loose_end = end if self._is_blank(end - 1) else self._end_of_paragraph(end)
            span = without_final_blanks(self._lines, start, loose_end)
            item = items.sphinx_item(span, self._text(span), section.part == Part.RAISES)
            lacks_name = not item.label and section.part not in RESULTS
            is_loose = item.is_loose or loose_end > end or lacks_name
            item = replace(item, is_field=True, is_loose=is_loose)
            section.items.append(item)
            section.lines = range(section.lines.start, span.stop)
            section.is_tidy &= not item.is_loose
            start = loose_end
            while start < len(self._lines) and self._is_blank(start):
                start += 1
            if not section.part or start == len(self._lines) or start in self._opaque:
                return section
            if _PART_OF_FIELD.get(items.field_name(self._lines[start]) or "") != section.part:
                return section

    def _end_of_paragraph(self, number: int) -> int:
        """Return where the lines from one on end: at a blank line, a heading or a field."""
        while not self._is_blank(number) and number not in self._opaque:
            line = self._lines[number].strip()
            if items.field_name(line) or self._starts_other_section(number):
                break
            if self._is_numpy_heading(number):
                break
            number = block_end(self._lines, number)
            if self._is_blank(number - 1):
                break
        return number

    def _with_items(self, section: Section) -> Section:
        body = [number for number in section.body if not self._is_blank(number)]
        if not section.part or not body:
            return section
        depth = depth_of(self._lines[body[0]])
        starts = [
            number
            for number in body[1:]
            if depth_of(self._lines[number]) <= depth and not is_continued(self._lines[number - 1])
        ]
        if section.part in RESULTS:
            section.items = self._results(section, [body[0], *starts])
        else:
            self._read_entries(section, [body[0], *starts])
        section.is_tidy &= not any(item.is_loose for item in section.items)
        return section

    def _spans(self, starts: list[int], end: int) -> list[range]:
        return [without_final_blanks(self._lines, *ends) for ends in pairwise([*starts, end])]

    def _read_entries(self, section: Section, starts: list[int]) -> None:
        read = items.google_item if section.style == "google" else items.numpy_item
        for span in self._spans(starts, section.lines.stop):
            item = None
            if span.start not in self._opaque:
                item = read(span, self._text(span), section.part == Part.RAISES)
            last = section.items[-1] if section.items else None
            if item:
                section.items.append(item)
            elif last and last.lines.stop == span.start:
                # A line that was wrapped without being indented belongs to the entry above it.
                lines, text = range(last.lines.start, span.stop), f"{last.text}\n{self._text(span)}"
                section.items[-1] = replace(last, lines=lines, text=text, is_loose=True)
            else:
                section.is_tidy = False

    def _results(self, section: Section, starts: list[int]) -> list[Item]:
        whole = range(starts[0], section.lines.stop)
        if section.style == "numpy":
            is_indented = depth_of(self._lines[starts[0]]) > depth_of(self._lines[section.lines[0]])
            if is_indented and len(starts) == len(whole):  # Prose with no type above it.
                return [Item(whole, text=self._text(whole), is_loose=":" in self._text(whole))]
            return [items.numpy_result(s, self._text(s)) for s in self._spans(starts, whole.stop)]
        first = items.google_result(whole, self._text(whole))
        if not first.type:
            return [first]
        starts = [starts[0], *filter(self._starts_result, starts[1:])]
        return [items.google_result(s, self._text(s)) for s in self._spans(starts, whole.stop)]

    def _starts_result(self, number: int) -> bool:
        item = items.google_result(range(0), self._lines[number].strip())
        return number not in self._opaque and bool(item.text) and items.is_type_name(item.type)
