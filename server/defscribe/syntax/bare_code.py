"""Code as the line model reads it: no comments, docstrings or blank lines, a tab for an indent.

This looks at characters alone. Parsing a long file is too slow for every keystroke.
"""

import math
import re
from collections import Counter
from functools import lru_cache


def _string_pattern(quote: str) -> str:
    """Return the patterns of a long and a short string; either may be cut off."""
    long = rf"{quote * 3}(?:[^\\{quote}]+|\\.?|{quote}(?!{quote * 2}))*(?:{quote * 3}|\Z)"
    return rf"{long}|{quote}(?:[^\\{quote}\n]+|\\.?)*{quote}?"


_STRING_OR_COMMENT = re.compile(
    "|".join([_string_pattern('"'), _string_pattern("'"), r"#[^\n]*"]), re.DOTALL
)
_DOCSTRING = re.compile(r"""\n[ \t]*[rRuU]?(?:"{6}|'{6})(?=[ \t]*\n)""")
_LINE_BREAK = re.compile(r"\n(?:[ \t\f]*\n)*([ \t]*)")
_BLOCK = re.compile(r"^(?:def|class|if|for|with|try)\b.*:[ \t]*\n+([ \t]+)\S", re.MULTILINE)
_MAX_INDENT_LEVEL = 6


def bare_code(text: str, indent_width: int | None = None) -> bytes:
    """Return some whole lines of code in UTF-8, each after a line feed."""
    text = with_line_feeds(text)
    width = indent_width or indent_width_of(text)
    code = _DOCSTRING.sub("", _STRING_OR_COMMENT.sub(_without_prose, f"\n{text}\n"))
    # The split gives each line's indentation and its code by turns.
    _, *pieces = _LINE_BREAK.split(code)
    lines = zip(pieces[::2], pieces[1::2], strict=True)
    bare = (f"{line_start(indent, width)}{line.rstrip()}" for indent, line in lines if line)
    return "".join(bare).encode(errors="replace")


def line_start(indent: str, width: int) -> str:
    """Return what stands for a line break and the indentation after it."""
    level = math.ceil(len(indent.expandtabs(4)) / width)
    return "\n" + "\t" * min(level, _MAX_INDENT_LEVEL)


def indent_width_of(text: str) -> int:
    """Return the columns in a step of indentation, as the first blocks of a text have it."""
    steps = Counter(len(each.expandtabs(4)) for each in _BLOCK.findall(text[:20_000]))
    return max(steps, key=steps.__getitem__, default=4)


def with_line_feeds(text: str) -> str:
    """Return a text with no byte order mark and only one kind of line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def split_at_line(text: str, offset: int) -> tuple[str, str]:
    """Return the text above a cursor's line, and that line up to the cursor."""
    start = text.rfind("\n", 0, offset) + 1
    start = max(start, text.rfind("\r", start, offset) + 1)
    return text[:start], text[start:offset].removeprefix("\ufeff")


def may_be_in_docstring(text: str, offset: int) -> bool:
    """Tell quickly whether a cursor is in a triple-quoted string, or on a line that has one."""
    above, line = split_at_line(text, offset)
    return bool(left_open(above)) or '"""' in line or "'''" in line


@lru_cache(maxsize=2)
def left_open(above: str) -> str:
    """Return the string that is still open after some whole lines, or ""."""
    return open_at_end(with_line_feeds(above))


def open_at_end(text: str) -> str:
    """Return the comment or string that a text with line feeds ends in; "" for code."""
    # Only a comment or string that is still open takes in one more character.
    for found in _STRING_OR_COMMENT.finditer(text + "_"):
        if found.end() > len(text):
            return found[0][:-1]
    return ""


def _without_prose(found: re.Match[str]) -> str:
    """Drop a comment, empty a triple-quoted string, and keep any other string."""
    token = found[0]
    if token.startswith("#"):
        return ""
    if token.startswith(('"""', "'''")):
        return token[:3] * 2
    return token
