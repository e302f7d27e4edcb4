"""Read a docstring that someone wrote: its style, its sections, and which lines hold each entry."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from defscribe.docstrings.outline import Entry, Part

_PARTS = {
    title: part
    for part, titles in {
        Part.PARAMETERS: "args|arguments|parameters|params|param|parameter|arg|argument|key|keyword"
        "|keyword args|keyword arguments|other parameters|kwargs|kwarg|type",
        Part.ATTRIBUTES: "attributes|ivar|vartype",
        Part.RETURNS: "returns|return|rtype",
        Part.YIELDS: "yields|yield|ytype",
        Part.RAISES: "raises|raise|except|exception",
    }.items()
    for title in titles.split("|")
}
_MAIN = "args|arguments|parameters|params|keyword args|returns?|yields?|raises|attributes"
_MARKS = {
    "numpy": rf"^[ \t]*(?:{_MAIN}|examples|see also|notes)[ \t]*\n[ \t]*-{{3,}}[ \t]*$",
    "sphinx": r"^[ \t]*:(?:param|type|returns?|rtype|yields?|raises?|ivar)\b[^:\n]*:",
    "google": rf"^[ \t]*(?:{_MAIN}):[ \t]*$",
}
_STYLES = {style: re.compile(mark, re.MULTILINE | re.IGNORECASE) for style, mark in _MARKS.items()}
_NAME = r"[\\*`]*[^\W\d][\w.]*`*"
_NAMES = rf"(?P<names>{_NAME}(?:(?:, ?| or | and ){_NAME})*)"
_GOOGLE_TITLE = re.compile(r"([A-Z][a-z]+(?: [A-Za-z]+)?):")
_GOOGLE_ENTRY = re.compile(
    rf"{_NAMES}\s*(?:\((?P<type>.*?)\)\s*)?:(?!\S)\s*(?P<text>.*)", re.DOTALL
)
_GOOGLE_RESULT = re.compile(
    r"(?:(?P<type>[\w.]+(?:\[.*?\])?(?: \| [\w.]+(?:\[.*?\])?)*):\s+)?(?P<text>.*)", re.DOTALL
)
_NUMPY_ENTRY = re.compile(
    rf"{_NAMES}[ \t]*(?::[ \t]*(?P<type>[^\n]*))?(?:\n|\Z)(?P<text>.*)", re.DOTALL
)
_NUMPY_RESULT = re.compile(r"(?P<type>[^\n]*)(?P<text>.*)", re.DOTALL)
_FIELD = re.compile(
    rf":(?P<field>\w+)(?:\s+(?:(?P<type>[^\n]*?[^\s,])\s+)??{_NAMES})?\s*:(?!`)(?P<text>.*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Item:
    """An entry as it is written.

    Attributes:
        lines: The numbers of its lines.
        names: The names that it is about, without stars; none for a result.
        type: The type that it gives.
        text: Its prose, with its line breaks.
        is_type: Whether it is one of Sphinx's fields that give only a type.
    """

    lines: range
    names: tuple[str, ...]
    type: str
    text: str
    is_type: bool = False


@dataclass
class Section:
    """A heading with what is below it, or a run of Sphinx's fields of one kind.

    Attributes:
        title: The heading, or the first field's name, in lower case.
        lines: The numbers of its lines, the heading's included and final blank ones not.
        items: Its entries, if it is one of the parts that have entries.
        is_tidy: Whether every line below the heading belongs to an entry.
    """

    title: str
    lines: range
    items: list[Item] = field(default_factory=list)
    is_tidy: bool = True

    @property
    def part(self) -> Part | None:
        """The part that it is; None for others, such as examples."""
        return _PARTS.get(self.title)


def style_of(text: str) -> str | None:
    """Return the style of a docstring's sections, or None if it has none."""
    return next((style for style, mark in _STYLES.items() if mark.search(text)), None)


def sections_of(lines: Sequence[str], style: str) -> list[Section]:
    """Return the sections in a docstring's lines, which keep their indentation."""
    reader = {"google": _google_sections, "numpy": _numpy_sections, "sphinx": _sphinx_sections}
    return list(reader[style](lines))


def find_item(sections: Sequence[Section], entry: Entry) -> Item | None:
    """Return what is written for an entry, with the type from any field of its own."""
    name = entry.name.lstrip("*")
    items = [item for each in sections if each.part == entry.part for item in each.items]
    own = [item for item in items if not name or name in item.names]
    told = next((item for item in own if not item.is_type), None)
    kind = next((item.type for item in own if item.type), "")
    return told and Item(told.lines, told.names, kind, told.text)


def _depth(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def _trimmed(lines: Sequence[str], start: int, end: int) -> range:
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return range(start, end)


def _block_end(lines: Sequence[str], start: int) -> int:
    """Return the number of the first line after `start` that is not indented below it."""
    depth = _depth(lines[start])
    later = range(start + 1, len(lines))
    return next((n for n in later if lines[n].strip() and _depth(lines[n]) <= depth), len(lines))


def _text(lines: Sequence[str], span: range) -> str:
    return "\n".join(lines[number] for number in span).strip()


def _item(span: range, match: re.Match[str]) -> Item:
    found = match.groupdict("")
    names = [name.strip("\\*`") for name in re.findall(_NAME, found.get("names", ""))]
    names = [name for name in names if name not in ("or", "and")]
    return Item(span, tuple(names), found["type"].strip(), found["text"].strip())


def _section(lines: Sequence[str], title: str, span: range, below: int, style: str) -> Section:
    section = Section(title.lower(), span)
    body = [number for number in span[below:] if lines[number].strip()]
    if not section.part or not body:
        return section
    is_result = section.part in (Part.RETURNS, Part.YIELDS)
    if style == "google":
        pattern = _GOOGLE_RESULT if is_result else _GOOGLE_ENTRY
    else:
        pattern = _NUMPY_RESULT if is_result else _NUMPY_ENTRY
    starts = [number for number in body if _depth(lines[number]) <= _depth(lines[body[0]])]
    if style == "google" and is_result:
        starts = starts[:1]
    for start, end in pairwise([*starts, span.stop]):
        own = _trimmed(lines, start, end)
        if match := pattern.match(_text(lines, own)):
            section.items.append(_item(own, match))
        else:
            section.is_tidy = False
    return section


def _google_sections(lines: Sequence[str]) -> Iterator[Section]:
    start = 0
    while start < len(lines):
        end = start + 1
        if title := _GOOGLE_TITLE.fullmatch(lines[start].strip()):
            end = _block_end(lines, start)
            # Some people do not indent the entries.
            while (
                end < len(lines)
                and lines[end - 1].strip()
                and _GOOGLE_ENTRY.match(lines[end].strip())
            ):
                if _GOOGLE_TITLE.fullmatch(lines[end].strip()) or _depth(lines[start + 1]) > _depth(
                    lines[start]
                ):
                    break
                end = _block_end(lines, end)
            yield _section(lines, title[1], _trimmed(lines, start, end), 1, "google")
        start = end


def _numpy_sections(lines: Sequence[str]) -> Iterator[Section]:
    starts = [
        number
        for number, (title, rule) in enumerate(pairwise(lines))
        if title.strip()[:1].isalpha() and re.fullmatch(r"-{3,}", rule.strip())
    ]
    for start, end in pairwise([*starts, len(lines)]):
        yield _section(lines, lines[start].strip(), _trimmed(lines, start, end), 2, "numpy")


def _sphinx_sections(lines: Sequence[str]) -> Iterator[Section]:
    sections: list[Section] = []
    for start, line in enumerate(lines):
        if (sections and start < sections[-1].lines.stop) or not _FIELD.match(line.strip()):
            continue
        end = _block_end(lines, start)
        # A field often goes on, wrongly, at the same indentation.
        while (
            end < len(lines) and lines[end - 1].strip() and lines[end].strip()[:1] not in ("", ":")
        ):
            end = _block_end(lines, end)
        span = _trimmed(lines, start, end)
        match = _FIELD.match(_text(lines, span))
        assert match
        title, item = match["field"].lower(), _item(span, match)
        if title.endswith("type"):
            item = Item(span, item.names, " ".join(item.text.split()), "", is_type=True)
        last = sections[-1] if sections else None
        if (
            last
            and last.part == _PARTS.get(title)
            and not _text(lines, range(last.lines.stop, start))
        ):
            last.lines = range(last.lines.start, span.stop)
            last.items.append(item)
        else:
            sections.append(Section(title, span, [item]))
    yield from sections
