"""Recognise the style, the sections and the entries of a docstring that someone wrote."""

import re

from defscribe.docstrings.model import Entry, Part

_TITLES = {
    "args": Part.PARAMETERS,
    "arguments": Part.PARAMETERS,
    "parameters": Part.PARAMETERS,
    "params": Part.PARAMETERS,
    "param": Part.PARAMETERS,
    "keyword args": Part.PARAMETERS,
    "returns": Part.RETURNS,
    "return": Part.RETURNS,
    "yields": Part.YIELDS,
    "yield": Part.YIELDS,
    "raises": Part.RAISES,
    "raise": Part.RAISES,
}
_TITLE = "|".join(_TITLES)
_MARKS = {
    "numpy": rf"^[ \t]*({_TITLE}|attributes|examples|see also|notes)[ \t]*\n[ \t]*-{{3,}}[ \t]*$",
    "sphinx": rf"^[ \t]*:({_TITLE}|type|rtype|ivar)\b[^:\n]*:",
    "google": rf"^[ \t]*({_TITLE}|attributes):[ \t]*$",
}
_PATTERNS = {
    style: re.compile(mark, re.MULTILINE | re.IGNORECASE) for style, mark in _MARKS.items()
}


def style_of(text: str) -> str | None:
    """Return the style of a docstring's sections, or None if it has none."""
    return next((style for style, pattern in _PATTERNS.items() if pattern.search(text)), None)


def last_part(text: str, style: str) -> Part:
    """Return the part in which a docstring ends."""
    parts = [_TITLES.get(title.lower()) for title in _PATTERNS[style].findall(text)]
    return next(filter(None, reversed(parts)), Part.SUMMARY)


def describes(text: str, style: str, entry: Entry) -> bool:
    """Tell whether a docstring has an entry, however little it says there."""
    if entry.part == Part.SUMMARY:
        return bool(text.strip())
    if not entry.name:
        marks = [
            m for m in _PATTERNS[style].finditer(text) if _TITLES.get(m[1].lower()) == entry.part
        ]
        return any(style == "sphinx" or text[mark.end() :].strip() for mark in marks)
    name = rf"[\\*]*{re.escape(entry.name.lstrip('*'))}"
    pattern = {
        "google": rf"^\s*{name}\s*(?:\(.*\)\s*)?:",
        "numpy": rf"^\s*(?:\w+, )*{name}(?:, \w+)*[ \t]*(?::|$)",
        "sphinx": rf"^\s*:(?:param|raises?) (?:.* )?{name}:",
    }[style]
    return bool(re.search(pattern, text, re.MULTILINE))


def repeats_annotation(text: str, name: str) -> bool:
    """Tell whether a docstring gives a parameter's type."""
    name = re.escape(name)
    pattern = rf"^\s*(?:{name} ?\(.+\) ?:|{name} : |:type {name}:|:param .+ {name}:)"
    return bool(re.search(pattern, text, re.MULTILINE))
