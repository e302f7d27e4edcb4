"""Bring a docstring into line with its signature, keeping all that its author wrote."""

import re
from dataclasses import replace

from defscribe.docstrings.layout import Layout
from defscribe.docstrings.outline import Docstring, Entry, Part
from defscribe.docstrings.parse import Item, Section
from defscribe.docstrings.render import escaped, render
from defscribe.docstrings.review import Review, parameter_items
from defscribe.docstrings.written import Written


def merged(written: Written, found: Review, new: Docstring, layout: Layout) -> Written:
    """Return a docstring after the renames and removals of a review, with some new entries."""
    for old, name in found.renamed.items():
        written = _renamed(written, old, name)
    written = _in_order(written, found.order)
    written = replace(written, style=written.style or layout.style)
    for entry in new:
        written = _with_entry(written, entry, found.order, layout)
    for name in found.gone:
        written = _without(written, name)
    return written


def _renamed(written: Written, old: str, new: str) -> Written:
    for item in parameter_items(written):
        if old in item.names:
            head = written.lines[item.lines.start]
            # In Sphinx's `:param path path:` the name comes after the type.
            after = r"(?=[`\s]*[:,]| or | and )" if written.style == "sphinx" else r"\b"
            changed = re.sub(rf"(?<![\w:]){old}{after}", new, head, count=1)
            written = written.spliced(item.lines[:1], [changed])
    return written


def _without(written: Written, name: str) -> Written:
    while item := next((each for each in parameter_items(written) if name in each.names), None):
        if len(item.names) > 1:
            joint = r"(?:, ?| or | and )"
            head = re.sub(
                rf"\b{name}{joint}|{joint}{name}\b", "", written.lines[item.lines.start], count=1
            )
            if head == written.lines[item.lines.start]:
                break
            written = written.spliced(item.lines[:1], [head])
            continue
        section = next(each for each in written.sections if item in each.items)
        span = section.lines if section.items == [item] and section.is_tidy else item.lines
        blank = [not line.strip() for line in [*written.lines, ""]]
        start = span.start - (span.start > 1 and blank[span.start - 1] and blank[span.stop])
        written = written.spliced(range(start, span.stop), [])
    return written


def _in_order(written: Written, order: tuple[str, ...]) -> Written:
    for index in range(len(written.sections)):
        section = written.sections[index]
        if section.part != Part.PARAMETERS or not section.is_tidy:
            continue
        items = [item for item in section.items if item.names and item.names[0] in order]
        places = [order.index(item.names[0]) for item in items if not item.is_type]
        if places != sorted(places):
            ordered = sorted(items, key=lambda item: order.index(item.names[0]))
            blocks = [[written.lines[number] for number in item.lines] for item in ordered]
            for item, block in reversed(list(zip(items, blocks, strict=True))):
                written = written.spliced(item.lines, block)
    return written


def _with_entry(written: Written, entry: Entry, order: tuple[str, ...], layout: Layout) -> Written:
    layout = _as_in(written, layout)
    own = [each for each in written.sections if each.part == entry.part]
    if not own:
        at, before, after = _place_for_section(written, entry.part)
        lines = [""] * before + render((entry,), layout)[1:] + [""] * after
    else:
        at = _place_in_section(own, entry, order)
        lines = render((entry,), layout, entry.part)
    lines = [
        layout.indent + escaped(line, written.quotes[0] * 3, written.raw) if line else ""
        for line in lines
    ]
    return written.spliced(range(at, at), lines)


def _as_in(written: Written, layout: Layout) -> Layout:
    """Return a layout with the indentation that the docstring's own sections have."""
    layout = replace(layout, style=written.style or layout.style)
    section = next((each for each in written.sections if each.items and each.lines.start), None)
    if not section:
        return layout
    indent = _indent_of(written.bare[section.lines.start])
    deeper = (_indent_of(written.bare[n]) for n in section.lines if written.bare[n].strip())
    step = next((each.removeprefix(indent) for each in deeper if len(each) > len(indent)), "")
    is_flat = (
        written.style == "google"
        and _indent_of(written.bare[section.items[0].lines.start]) == indent
    )
    keeps_step = written.style == "sphinx" or not step
    return replace(layout, indent=indent, step=layout.step if keeps_step else step, is_flat=is_flat)


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _place_in_section(sections: list[Section], entry: Entry, order: tuple[str, ...]) -> int:
    items: list[Item] = [item for each in sections for item in each.items]
    if entry.part != Part.PARAMETERS or not items:
        return sections[-1].lines.stop
    earlier = order[: order.index(entry.name.lstrip("*"))]
    ends = [item.lines.stop for item in items if set(item.names) & set(earlier)]
    return max(ends, default=items[0].lines.start)


def _place_for_section(written: Written, part: Part) -> tuple[int, bool, bool]:
    """Return the line for a new section, and whether it needs a blank line before and after."""
    is_fields = written.style == "sphinx"
    if earlier := [each for each in written.sections if each.part and each.part < part]:
        at = earlier[-1].lines.stop
        return at, not is_fields, not is_fields and bool("".join(written.bare[at : at + 1]).strip())
    if later := [each for each in written.sections if each.lines.start]:
        at = later[0].lines.start
        return at, not is_fields and bool(written.bare[at - 1].strip()), not is_fields
    return max(n for n, line in enumerate(written.bare) if line.strip()) + 1, True, False
