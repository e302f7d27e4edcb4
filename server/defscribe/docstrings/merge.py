"""Change a docstring's entries line by line, so that all else that its author wrote stays."""

import re
from collections.abc import Collection
from dataclasses import replace

from defscribe.docstrings.items import Item
from defscribe.docstrings.layout import Layout
from defscribe.docstrings.lines import ends_in_example, indent_of
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import KEYWORD_TITLES, Section, items_of
from defscribe.docstrings.render import escaped, render
from defscribe.docstrings.written import Written

# An entry with these words depends on where it stands.
_DEPENDS_ON_ORDER = re.compile(
    r"(?i)\b(?:above|below|previous|preceding|ditto|likewise|same)\b|>>>"
)


def with_name_changed(written: Written, old: str, new: str) -> Written:
    """Return a docstring in which the entries of one parameter have another name."""
    # An underscore at the end may be escaped, for reStructuredText.
    spelled = r"(?<!\w)" + r"\\*_".join(map(re.escape, old.split("_"))) + r"(?![\w\\])"
    for item in items_of(written.sections, Part.PARAMETERS):
        if old in item.names:
            head = written.lines[item.lines.start]
            # In `:param path path:`, the name is the last word before the colon.
            label = re.escape(item.label) + (r"(?= *:)" if item.is_field else "")
            found = re.search(rf"(?<![\w:]){label}", head)
            assert found
            changed = head[: found.start()] + re.sub(spelled, new, found[0]) + head[found.end() :]
            written = written.spliced(item.lines[:1], [changed])
    return written


def without_entry(written: Written, name: str, part: Part = Part.PARAMETERS) -> Written:
    """Return a docstring without a name's entry, and without a section that had only that."""
    for section in reversed(written.sections):
        own = [item for item in section.items if name in item.names]
        if section.part != part or not own:
            continue
        is_all = own == section.items and section.is_tidy
        for span in [section.lines] if is_all else [item.lines for item in reversed(own)]:
            written = without_lines(written, span)
    return written


def in_order(written: Written, order: tuple[str, ...]) -> Written:
    """Return a docstring whose entries follow the signature, wherever moving them is safe."""
    for section in written.sections:
        if section.part != Part.PARAMETERS or not _may_be_sorted(section, order):
            continue
        places = [order.index(item.names[0]) for item in section.items if not item.is_type]
        if places != sorted(places):
            ordered = sorted(section.items, key=lambda item: order.index(item.names[0]))
            blocks = [[written.lines[number] for number in item.lines] for item in ordered]
            for item, block in reversed(list(zip(section.items, blocks, strict=True))):
                written = written.spliced(item.lines, block)
    return written


def with_entry(written: Written, entry: Entry, order: tuple[str, ...], layout: Layout) -> Written:
    """Return a docstring with a new entry, in the style and indentation of those around it."""
    own = [each for each in written.sections if each.part == entry.part]
    if own:
        section, at = _place_in_sections(own, entry, order)
        layout = _layout_of(written, section, layout)
        lines = render((entry,), layout, entry.part)
    else:
        layout = replace(layout, style=written.style or layout.style)
        for section in written.sections:
            if section.style == layout.style and section.items and section.lines.start:
                layout = _layout_of(written, section, layout)
                break
        at, lines = _with_gaps(written, entry.part, render((entry,), layout)[1:], layout.style)
    if lines[0] and ends_in_example(written.bare[:at]):
        lines.insert(0, "")
    quotes = written.quotes[0] * 3
    lines = [layout.indent + escaped(line, quotes, written.raw) if line else "" for line in lines]
    return written.spliced(range(at, at), lines)


def without_lines(written: Written, span: range) -> Written:
    """Remove some lines, and one of the blank lines that would otherwise come together."""
    is_gap_after = span.stop == len(written.bare) or not written.bare[span.stop].strip()
    if span.start > 1 and is_gap_after and not written.bare[span.start - 1].strip():
        span = range(span.start - 1, span.stop)
    return written.spliced(span, [])


def _may_be_sorted(section: Section, order: Collection[str]) -> bool:
    return section.is_tidy and all(
        item.names
        and item.names[0] in order
        and not _DEPENDS_ON_ORDER.search(item.text)
        and not re.search(r"%[sd]|\{\}", item.text)
        for item in section.items
    )


def _layout_of(written: Written, section: Section, layout: Layout) -> Layout:
    """Return a layout with the style and indentation that a section has."""
    indent = indent_of(written.bare[section.lines.start])
    layout = replace(layout, style=section.style, indent=indent)
    if section.style == "sphinx" or not section.items:
        return layout
    first = indent_of(written.bare[section.items[0].lines.start])
    deeper = (indent_of(written.bare[n]) for n in section.body if written.bare[n].strip())
    if section.style == "numpy":
        layout = replace(layout, indent=first)
    step = next(
        (each.removeprefix(layout.indent) for each in deeper if len(each) > len(layout.indent)),
        layout.step,
    )
    return replace(layout, step=step, is_flat=section.style == "google" and first == indent)


def _place_in_sections(
    sections: list[Section], entry: Entry, order: tuple[str, ...]
) -> tuple[Section, int]:
    """Return the section for a new entry, and the line at which it goes in."""
    if entry.part != Part.PARAMETERS:
        last = sections[-1]
        return last, last.items[-1].lines.stop if last.items else last.lines.stop
    earlier = set(order[: order.index(entry.name.lstrip("*"))])
    for section in reversed(sections):
        for position, item in reversed(list(enumerate(section.items))):
            if earlier & set(item.names):
                return section, _end_of_description(section.items[position:], order)
    section = next((each for each in sections if each.title not in KEYWORD_TITLES), sections[0])
    return section, section.items[0].lines.start if section.items else section.lines.stop


def _end_of_description(items: list[Item], order: Collection[str]) -> int:
    """Return where the first of some entries ends, with the choices or wrapped lines after it."""
    end = items[0].lines.stop
    for item in items[1:]:
        if item.lines.start > end or any(name in order for name in item.names):
            break
        end = item.lines.stop
    return end


def _with_gaps(written: Written, part: Part, lines: list[str], style: str) -> tuple[int, list[str]]:
    """Return the line for a new section, and its lines with the blank ones that they need there."""
    earlier = [each for each in written.sections if each.part and each.part < part]
    later = [
        each
        for each in written.sections
        if each.lines.start and (each.part or each.style == "numpy" or style == "google")
    ]
    if earlier:
        at = earlier[-1].lines.stop
        if style == earlier[-1].style == "sphinx":
            return at, lines
    elif later:
        at = later[0].lines.start
        if style == later[0].style == "sphinx":
            return at, lines
    else:
        at = max(n for n, line in enumerate(written.bare) if line.strip()) + 1
    if written.bare[at - 1].strip():
        lines = ["", *lines]
    if at < len(written.bare) and written.bare[at].strip():
        lines = [*lines, ""]
    return at, lines
