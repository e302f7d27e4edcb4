"""Rewrite a docstring's sections in another style, whole or not at all."""

import re
import textwrap
from collections import Counter
from dataclasses import replace

from defscribe.docstrings.layout import Layout
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import Item, Section
from defscribe.docstrings.render import heading, render
from defscribe.docstrings.written import Written

# Titles and fields that every style has a form of.
_PORTABLE = re.compile(
    r"args|arguments|param|params|parameters?|arg|type|returns?|rtype|yields?|ytype|raises?"
    r"|attributes|ivar|vartype"
)
_FREE_TEXT = re.compile(r"examples?|notes?|warnings?|see also|references|todo")
_STRUCTURE = re.compile(r"\s*(?:$|[-*+] |\d+[.)] |>>>|\.\. |\|)")


class UnconvertibleError(Exception):
    """The other style has no place for something; the message says what."""


def converted(written: Written, layout: Layout) -> Written:
    """Return a docstring with its sections in a layout's style, and all else as it was.

    Raises:
        UnconvertibleError: If any word would be lost or change its meaning.
    """
    if any(line.endswith("\\") for line in written.bare):
        raise UnconvertibleError("a line ends in a backslash")
    layout = replace(layout, with_types=True)
    result, below = written, None
    for section in reversed(written.sections):
        lines = [
            written.indent + line if line else "" for line in _section(written, section, layout)
        ]
        span = section.lines
        if not span.start or (written.bare[span.start - 1].strip() and layout.style != "sphinx"):
            lines.insert(0, "")
        is_followed = bool("".join(written.bare[span.stop : below]).strip())
        if is_followed and layout.style == "numpy":
            raise UnconvertibleError("text follows a section, and would become part of it")
        if is_followed and written.bare[span.stop].strip():
            lines.append("")
        elif not is_followed and below and layout.style == "sphinx":
            span = range(span.start, below)
        result, below = result.spliced(span, lines), span.start
    result = replace(result, style=layout.style)
    if lost := _words(written) - _words(result):
        raise UnconvertibleError(f"the word `{next(iter(lost))}` would be lost")
    return result


def _section(written: Written, section: Section, layout: Layout) -> list[str]:
    if _FREE_TEXT.fullmatch(section.title) and "sphinx" not in (layout.style, written.style):
        start = section.lines.start + (2 if written.style == "numpy" else 1)
        body = textwrap.dedent("\n".join(written.bare[start : section.lines.stop])).split("\n")
        step = layout.step * (layout.style == "google")
        title = written.bare[section.lines.start].strip().removesuffix(":")
        return [*heading(title, layout.style), *(step + line if line else "" for line in body)]
    if not section.part or not _PORTABLE.fullmatch(section.title):
        raise UnconvertibleError(f"{layout.style} style has nothing for its `{section.title}`")
    if not section.is_tidy or not section.items:
        raise UnconvertibleError(f"its `{section.title}` is not a plain list of entries")
    items = [item for item in section.items if not item.is_type]
    types = {item.names: item.type for item in section.items if item.is_type}
    if section.part in (Part.RETURNS, Part.YIELDS) and (len(items) != 1 or " : " in items[0].type):
        raise UnconvertibleError("it names its results, or has not exactly one")
    lines: list[str] = []
    for item in items:
        item = replace(item, type=item.type or types.get(item.names, ""))
        lines += _entry(written, section.part, item, layout, is_first=not lines)
    return lines


def _entry(written: Written, part: Part, item: Item, layout: Layout, is_first: bool) -> list[str]:
    if len(item.names) > 1 and layout.style == "sphinx":
        raise UnconvertibleError("one entry has several names")
    head = written.bare[item.lines.start]
    stars = [re.search(rf"((?:\\*\*)*){re.escape(name)}\b", head) for name in item.names]
    name = ", ".join(
        "*" * (s[1].count("*") if s else 0) + n for s, n in zip(stars, item.names, strict=True)
    )
    first, _, more = item.text.partition("\n")
    lines = [first, *textwrap.dedent(more).split("\n")] if more else [first]
    if written.style == "numpy":
        lines = textwrap.dedent(
            "\n".join(written.bare[item.lines.start + 1 : item.lines.stop])
        ).split("\n")
    # The opening prose is wrapped again; a list, an example or a further paragraph keeps its lines.
    plain = next(
        (n for n, line in enumerate(lines) if _STRUCTURE.match(line) or line[:1].isspace()),
        len(lines),
    )
    entry = Entry(part, name, " ".join(item.type.split()), text=" ".join(lines[:plain]))
    rendered = render((entry,), layout, Part.SUMMARY if is_first else part)[is_first:]
    if not written.raw:
        rendered = [
            re.sub(r"(?<=^:\w{4} )(?:\\\*)+|(?<=^:param )(?:\\\*)+", _doubled, line)
            for line in rendered
        ]
    is_labelled = layout.style == "google" and (entry.name or entry.annotation)
    hanging = layout.step * (2 if is_labelled else 1)
    at = next((n for n, line in enumerate(rendered) if re.match(r":\w*type", line)), len(rendered))
    rendered[at:at] = [hanging + line if line else "" for line in lines[plain:] if item.text]
    return [line for line in rendered if line.strip() or not line]


def _doubled(stars: re.Match[str]) -> str:
    return stars[0].replace("\\", "\\\\")


def _words(written: Written) -> Counter[str]:
    """Count the words of a docstring, without those that only mark its structure."""
    found: list[str] = []
    inside = {number for section in written.sections for number in section.lines}
    found += [line for number, line in enumerate(written.bare) if number not in inside]
    for section in written.sections:
        if section.part:
            found += [f"{item.type} {item.text}" for item in section.items]
            found += [name for item in section.items if not item.is_type for name in item.names]
        else:
            found += written.bare[section.lines.start : section.lines.stop]
    return Counter(re.findall(r"\w+", " ".join(found)))
