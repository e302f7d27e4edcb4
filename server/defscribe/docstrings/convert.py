"""Rewrite a docstring's sections in another style, whole or not at all. No prose is added."""

import re
import textwrap
from typing import NamedTuple

from defscribe.docstrings.items import Item, is_type_name
from defscribe.docstrings.layout import Layout
from defscribe.docstrings.lines import depth_of, ends_in_example, indent_of, is_continued
from defscribe.docstrings.outline import Part
from defscribe.docstrings.parse import KEYWORD_TITLES, RESULTS, Section
from defscribe.docstrings.reflow import description_lines, filled
from defscribe.docstrings.render import FIELDS, TITLES, heading
from defscribe.docstrings.written import Written

_FREE_TEXT = re.compile(r"examples?|notes?|warnings?|see also|references|todo")
_ESCAPED_LINE_END = re.compile(r"(?<!\\)\\[nr]")
_ROLE = re.compile(r":[\w:-]+:`[^`]+`")


class UnconvertibleError(Exception):
    """The other style has no place for something; the message says what."""


class _Row(NamedTuple):
    """An entry apart from any style."""

    part: Part
    label: str
    type: str
    text: str


def converted(written: Written, layout: Layout, result_types: dict[Part, str]) -> Written:
    """Return a docstring with its sections in a layout's style, and all else as it was.

    Args:
        written: The docstring.
        layout: The layout to convert to.
        result_types: The signature's annotations for what is returned and yielded. NumPy style
            starts a result with its type, so these stand in where the docstring gives none.

    Raises:
        UnconvertibleError: If anything would be lost or change its meaning.
    """
    due = [each for each in written.sections if _is_due(each, layout.style)]
    # "Note:" above indented text is at home in any style, unless other sections change too.
    if not any(each.part or each.style == "numpy" for each in due):
        return written
    rows = _rows_by_section(written, layout.style, result_types)
    result = written
    for section in reversed(due):
        if section.part:
            lines = _entry_section(written, section, rows[section.lines], layout)
        else:
            lines = _free_section(written, section, layout)
        result = _replaced(result, section, lines, layout.style)
    _compare(written, list(rows.values()), result, layout.style)
    return result


def _is_due(section: Section, style: str) -> bool:
    """Tell whether a section must change. Another title, or a field like `:author:`, is prose."""
    is_known = (
        section.part
        or section.style == "numpy"
        or (section.style == "google" and _FREE_TEXT.fullmatch(section.title))
    )
    return bool(is_known) and section.style != style


def _rows_by_section(
    written: Written, style: str, result_types: dict[Part, str]
) -> dict[range, list[_Row]]:
    """Return the entries of each section, as they are to read in a style."""
    sections = [each for each in written.sections if each.part]
    types = {
        (each.part, item.names): item.type
        for each in sections
        for item in each.items
        if item.is_type
    }
    described = {
        (each.part, item.names) for each in sections for item in each.items if not item.is_type
    }
    rows: dict[range, list[_Row]] = {}
    for section in sections:
        assert section.part
        _check_form(written, section)
        rows[section.lines] = []
        for item in section.items:
            key = section.part, item.names
            if item.is_type and key in described:
                if item.type != types[key]:
                    raise UnconvertibleError("an entry has two types")
                continue
            if item.type and types.get(key, item.type) != item.type:
                raise UnconvertibleError("an entry has two types")
            row = _Row(
                section.part, _plain_stars(item.label), item.type or types.get(key, ""), item.text
            )
            if section.style != style:
                row = _for_style(row, style, result_types)
            rows[section.lines].append(row)
    for part in RESULTS:
        if sum(row.part == part for some in rows.values() for row in some) > 1:
            raise UnconvertibleError("it has several results, which only NumPy style keeps apart")
    return rows


def _check_form(written: Written, section: Section) -> None:
    is_plain = (
        section.is_tidy
        and section.items
        and all(_is_plain(section, item) for item in section.items)
    )
    if not is_plain or not _is_read_whole(written, section):
        raise UnconvertibleError(f"its `{section.title}` is not a plain list of entries")
    if any(is_continued(line) for item in section.items for line in item.text.split("\n")):
        raise UnconvertibleError("a description has a line that ends in a backslash")
    if not written.raw and any(map(_ESCAPED_LINE_END.search, written.bare)):
        raise UnconvertibleError("an escape in it breaks a line")
    for item in section.items:
        if any(
            item.type.count(left) != item.type.count(right) for left, right in ("()", "[]", "{}")
        ):
            raise UnconvertibleError("a type goes on in its description")


def _is_read_whole(written: Written, section: Section) -> bool:
    """Tell whether Sphinx and griffe would find a section to start and end where we do."""
    title, first = written.bare[section.lines.start], written.bare[section.items[0].lines.start]
    if section.style == "google":
        return depth_of(first) > depth_of(title)
    if section.style == "numpy":
        text = "\n".join(written.bare[number].strip() for number in section.lines)
        return not title.rstrip().endswith(":") and "\n\n\n" not in text
    return True


def _is_plain(section: Section, item: Item) -> bool:
    if section.part in RESULTS:
        return not (item.is_field and item.label)
    if section.style == "numpy" and not item.text.strip():
        # "None", or "name: some prose", where a type and a description should be.
        return is_type_name(item.type.partition(",")[0]) or (not item.type and item.label != "None")
    return section.part != Part.RAISES or not item.type


def _plain_stars(label: str) -> str:
    return re.sub(r"\\+\*", "*", label)


def _for_style(row: _Row, style: str, result_types: dict[Part, str]) -> _Row:
    """Return an entry as a style can hold it."""
    if row.part in RESULTS and style == "numpy":
        return row._replace(type=row.type or result_types.get(row.part, ""))
    if row.part in RESULTS and row.label:
        # Only NumPy style names a result. Sphinx shows that name in this way.
        prose, rest = description_lines(row.text)
        gap = " --" if prose or rest else ""
        text = f"{row.label}{gap} {row.text.lstrip()}" if prose else row.label + row.text
        row = row._replace(label="", text=text)
    if style == "google":
        row = row._replace(type=re.sub(r"(?<=\bdefault): ", " ", row.type))
        if ":" in _ROLE.sub("", row.type):
            raise UnconvertibleError("a type has a colon, which ends it in Google style")
    if style != "numpy" and re.search(r"[ ,{/]", row.label):
        raise UnconvertibleError("one entry has several names")
    if style == "sphinx" and _ROLE.search(row.label):
        raise UnconvertibleError(f"a Sphinx field cannot be named {row.label}")
    return row


def _free_section(written: Written, section: Section, layout: Layout) -> list[str]:
    if layout.style == "sphinx" or not _FREE_TEXT.fullmatch(section.title):
        raise UnconvertibleError(f"{layout.style} style has nothing for its `{section.title}`")
    body = textwrap.dedent("\n".join(written.bare[n] for n in section.body)).strip("\n")
    title = written.bare[section.lines.start].strip().rstrip(": ")
    step = layout.step if layout.style == "google" else ""
    return [*heading(title, layout.style), *_indented(body.split("\n"), step)]


def _entry_section(
    written: Written, section: Section, rows: list[_Row], layout: Layout
) -> list[str]:
    assert section.part
    if not rows:
        return []
    title = TITLES[section.part]
    if section.title in (*KEYWORD_TITLES, "other parameters"):
        is_keywords = section.title in KEYWORD_TITLES and layout.style == "google"
        title = "Keyword Args" if is_keywords else "Other Parameters"
    lines = heading(title, layout.style)
    for row in rows:
        if lines and ends_in_example(lines):
            lines.append("")
        if layout.style == "sphinx":
            lines += _sphinx(row, layout, written.raw)
        else:
            lines += _google(row, layout) if layout.style == "google" else _numpy(row, layout)
    return lines


def _google(row: _Row, layout: Layout) -> list[str]:
    if not row.label and not row.type:
        return _described(layout.step, row.text, layout.step, layout)
    if row.type == "None" and not row.label and not row.text.strip():
        return [f"{layout.step}None"]
    head = f"{row.label} ({row.type})" if row.label and row.type else row.label or row.type
    return _described(f"{layout.step}{head}:", row.text, layout.step * 2, layout)


def _numpy(row: _Row, layout: Layout) -> list[str]:
    head = f"{row.label} : {row.type}" if row.label and row.type else row.label or row.type
    # A colon alone is how both Sphinx and griffe are told of a result that has no type.
    head = head or ":"
    text = re.sub(r"\n{3,}", "\n\n", row.text)  # Sphinx ends a section at two blank lines.
    return [head, *_described(layout.step, text, layout.step, layout)]


def _sphinx(row: _Row, layout: Layout, is_raw: bool) -> list[str]:
    field, type_field = FIELDS[row.part]
    name = " " + row.label.replace("*", "\\*" if is_raw else "\\\\*") if row.label else ""
    lines = _described(f":{field}{name}:", row.text, layout.step, layout)
    if row.type:
        if ends_in_example(lines):
            lines.append("")
        lines.append(f":{type_field}{name}: {row.type}")
    return lines


def _described(head: str, text: str, hanging: str, layout: Layout) -> list[str]:
    prose, rest = description_lines(text)
    lines = filled(head, prose, hanging, layout) if prose or head.strip() else []
    return lines + _indented(rest, hanging)


def _indented(lines: list[str], indent: str) -> list[str]:
    return [indent + line if line.strip() else "" for line in lines]


def _replaced(written: Written, section: Section, lines: list[str], style: str) -> Written:
    """Put new lines in a section's place, with the blank lines that the style needs around them."""
    start, end = section.lines.start, section.lines.stop
    following = next((each for each in written.sections if each.lines.start >= end), None)
    gap_end = following.lines.start if following else len(written.bare)
    is_prose_next = any(line.strip() for line in written.bare[end:gap_end])
    # Only indentation, which Google style has, ends a section for every tool that reads it.
    if style != "google" and (is_prose_next or (following and following.style != style)):
        raise UnconvertibleError("text follows a section, and would become part of it")
    joins_fields = style == "sphinx" and following and not ends_in_example(lines)
    if joins_fields or (not lines and not is_prose_next):
        end = gap_end
    elif end < len(written.bare) and written.bare[end].strip():
        lines = [*lines, ""]
    is_field_above = style == "sphinx" and any(
        each.lines.stop == start for each in written.sections
    )
    if lines and (start == 0 or (written.bare[start - 1].strip() and not is_field_above)):
        lines = ["", *lines]
    indent = written.indent
    if start and not written.bare[start].startswith(indent):
        indent = indent_of(written.bare[start])
    return written.spliced(range(start, end), _indented(lines, indent))


def _compare(before: Written, rows: list[list[_Row]], after: Written, style: str) -> None:
    """Read the result again, and check that it has the same entries and the same other text."""

    def essence(sections: list[list[_Row]]) -> list[tuple[Part, str, list[str], list[str]]]:
        return [
            (r.part, r.label, r.type.split(), r.text.split()) for some in sections for r in some
        ]

    again = _rows_by_section(after, style, {})
    if essence(rows) != essence(list(again.values())) or _prose(before) != _prose(after):
        raise UnconvertibleError(f"its entries would be read differently in {style} style")


def _prose(written: Written) -> list[str]:
    """Return the words outside the entries, without the marks of headings."""
    in_entries = {n for section in written.sections if section.part for n in section.lines}
    lines = (line for n, line in enumerate(written.bare) if n not in in_entries)
    return re.findall(r"\w+", " ".join(lines))
