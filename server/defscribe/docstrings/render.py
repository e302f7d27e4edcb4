"""Write a docstring in Google, NumPy or Sphinx style."""

import re
from itertools import groupby

from defscribe.docstrings.layout import Layout
from defscribe.docstrings.outline import Docstring, Entry, Part
from defscribe.docstrings.sentences import shortened

_LONGEST_DEFAULT = 40
TITLES = {
    Part.PARAMETERS: "Parameters",
    Part.ATTRIBUTES: "Attributes",
    Part.RETURNS: "Returns",
    Part.YIELDS: "Yields",
    Part.RAISES: "Raises",
}
FIELDS = {
    Part.PARAMETERS: ("param", "type"),
    Part.ATTRIBUTES: ("ivar", "vartype"),
    Part.RETURNS: ("return", "rtype"),
    Part.YIELDS: ("yield", "ytype"),
    Part.RAISES: ("raises", ""),
}


def render(docstring: Docstring, layout: Layout, open_part: Part = Part.SUMMARY) -> list[str]:
    """Return the lines of a docstring, without its indentation, quotes and escapes.

    Args:
        docstring: The entries to write.
        layout: How to write them.
        open_part: The part that the lines go on from, whose heading is there already.
    """
    lines: list[str] = []
    for part, entries in groupby(docstring, key=lambda entry: entry.part):
        if part != open_part:
            in_field_list = layout.style == "sphinx" and open_part != Part.SUMMARY
            if not in_field_list:
                lines += ["", *heading(TITLES[part], layout.style)]
        for entry in entries:
            if part == Part.SUMMARY:
                lines += _summary(entry.text, layout, alone=len(docstring) == 1)
            else:
                lines += _STYLES[layout.style](entry, layout)
        open_part = part
    return lines


def literal(docstring: Docstring, layout: Layout) -> str:
    """Return the source of a docstring, from its opening quotes to its closing ones."""
    lines = render(docstring, layout)
    raw = any("\\" in line for line in lines) and not any(layout.quotes in line for line in lines)
    opening = f"r{layout.quotes}" if raw else layout.quotes
    lines = [escaped(line, layout.quotes, raw) for line in lines]
    if len(lines) == 1 and layout.room_after(opening + lines[0] + layout.quotes) >= 0:
        return opening + lines[0] + layout.quotes
    if layout.starts_below:
        lines.insert(0, "")
    return opening + indented([*lines, layout.quotes], layout)


def indented(lines: list[str], layout: Layout) -> str:
    """Join lines, indenting all but the first and the blank ones."""
    rest = (layout.indent + line if line else "" for line in lines[1:])
    return layout.newline.join([*lines[:1], *rest])


def escaped(text: str, quotes: str, raw: bool) -> str:
    """Return text that cannot end, or change the meaning of, the string that it is put in."""
    if not raw:
        text = text.replace("\\", "\\\\")
    return re.sub(f"{quotes[0]}{{3,}}", lambda run: f"\\{quotes[0]}" * len(run[0]), text)


def wrap(head: str, words: list[str], hanging: str, layout: Layout) -> list[str]:
    """Fill lines with words: the first line after `head`, the others after `hanging`."""
    lines = [head]
    for word in words:
        space = " " if lines[-1].strip() else ""
        if space and layout.room_after(f"{lines[-1]} {word}") < 0:
            lines.append(hanging + word)
        else:
            lines[-1] += space + word
    return lines


def heading(title: str, style: str) -> list[str]:
    """Return the lines that open a section."""
    if style == "google":
        return ["Args:" if title == "Parameters" else f"{title}:"]
    return [title, "-" * len(title)] if style == "numpy" else []


def _summary(text: str, layout: Layout, alone: bool) -> list[str]:
    # Room is kept for the quotes, and for an `r` before them.
    margin = " " * 4
    if layout.may_shorten:
        closing = layout.quotes if alone else ""
        text = shortened(text, layout.room_after(margin + closing))
    first, *rest = wrap(margin, text.split(), "", layout)
    return [first.lstrip(), *rest]


def _words(entry: Entry) -> list[str]:
    """Return an entry's prose and default, the latter as one word so that it is never broken."""
    default = entry.default
    if not default or len(default) > _LONGEST_DEFAULT or not default.isprintable():
        return entry.text.split()
    if re.search(r"[*|`\\]|_\b", default):  # reStructuredText would read these as markup.
        default = f"``{default}``"
    return [*entry.text.split(), "Defaults", "to", f"{default}."]


def _type(entry: Entry, layout: Layout) -> str:
    if not layout.with_types or not entry.annotation.isprintable():
        return ""
    return entry.annotation + (", optional" if entry.annotation and entry.default else "")


def _google(entry: Entry, layout: Layout) -> list[str]:
    kind = _type(entry, layout)
    label = f"{entry.name} ({kind})" if entry.name and kind else entry.name or kind
    margin = "" if layout.is_flat else layout.step
    if not label:
        return wrap(margin, _words(entry), margin, layout)
    return wrap(f"{margin}{label}:", _words(entry), margin + layout.step, layout)


def _numpy(entry: Entry, layout: Layout) -> list[str]:
    kind = _type(entry, layout)
    label = f"{entry.name} : {kind}" if entry.name and kind else entry.name
    label = label or " ".join(entry.annotation.split()) or entry.evident_type or "object"
    return [label, *wrap(layout.step, _words(entry), layout.step, layout)]


def _sphinx(entry: Entry, layout: Layout) -> list[str]:
    field, type_field = FIELDS[entry.part]
    name = " " + entry.name.replace("*", "\\*") if entry.name else ""
    lines = wrap(f":{field}{name}:", _words(entry), layout.step, layout)
    if kind := _type(entry, layout):
        lines += wrap(f":{type_field}{name}:", kind.split(" "), layout.step, layout)
    return lines


_STYLES = {"google": _google, "numpy": _numpy, "sphinx": _sphinx}
