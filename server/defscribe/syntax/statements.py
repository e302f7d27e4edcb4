"""Split source into logical lines, so that a half-typed one cannot swallow those after it.

A parser's error recovery lets one open bracket or quote take in the rest of a file. Finding the
lines first keeps the damage in one of them, and lets tree-sitter parse only what a request needs.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from defscribe.syntax.compiling import parse_python


def _any_of(*choices: str) -> str:
    """Return a pattern that repeats some choices possessively, without backtracking."""
    # Python 3.11.2, which Debian 12 has, gets the shorter `(?:...)*+` wrong.
    return f"(?>(?:{'|'.join(choices)})*)"


def _single_quoted(quote: str) -> str:
    """Return the pattern of a closed string that is not triple-quoted."""
    plain = _any_of(rf"[^{quote}\\\r\n]++", r"\\\r\n", r"\\.")
    # From Python 3.12, a replacement field may hold line breaks and its string's own quote.
    inner = (r"""[^{}'"]++""", r"'[^'\r\n]*+'", r'"[^"\r\n]*+"')
    field = r"\{" + _any_of(*inner, r"\{" + _any_of(*inner) + r"\}") + r"\}"
    prefix = r"(?:(?<=\b[fFtT])|(?<=\b[fFtT][rR])|(?<=\b[rR][fFtT]))"
    content = _any_of(rf"[^{quote}\\{{\r\n]++", r"\{\{", r"\\\r\n", r"\\[^{]?", field)
    return f"{prefix}{quote}{content}{quote}|{quote}{plain}{quote}"


_TOKEN = re.compile(
    r"""[^'"#()\[\]{}\\\r\n]*+(?:"""
    r"(?P<newline>\r\n|\r|\n|\Z)|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"""|(?P<triple>"{3}|'{3})"""
    rf"""|{_single_quoted('"')}|{_single_quoted("'")}"""
    r"""|(?P<unclosed>['"][^\r\n]*)|\#[^\r\n]*|\\(?:\r\n|\r|\n)?)""",
    re.DOTALL,
)
_TRIPLE_REST = {
    mark * 3: re.compile(
        _any_of(rf"[^{mark}\\]++", r"\\[\s\S]", f"{mark}(?!{mark * 2})") + mark * 3
    )
    for mark in "\"'"
}
_UP_TO_CODE = re.compile(
    r"\ufeff?" + _any_of(r"[ \t\f]*+(?:#[^\r\n]*+)?(?:\r\n|\r|\n|\Z)") + r"([ \t\f]*)"
)
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_NEVER_IN_BRACKETS = re.compile(
    r"(?:async\s+)?(?:def|class|return|raise|import|while|try|except|finally|with|elif|pass|del"
    r"|assert|break|continue|global|nonlocal)\b"
)
# What stands before quotes that open a string: an assignment, a call, or a definition's header.
_BEFORE_OPENER = re.compile(r"(?:[=(]|\breturn)[ \t]*\w{0,2}\Z|\(\s*\w{0,2}\Z")
_AFTER_HEADER = re.compile(r":\s*(?:#[^\r\n]*+\s*)*\w?\Z")
_HEADER = re.compile(r"[\r\n][ \t]*(?:async +)?(?:def +\w+ *[(\[]|class +\w+ *[(:\[])")


class Statement(NamedTuple):
    """A logical line: one simple statement or several, or the header of a compound one.

    Attributes:
        start: The offset of its first token.
        end: The offset of its final line break, so a trailing comment is inside.
        indent: The white space before it.
        closed: Whether all its brackets and strings are closed.
    """

    start: int
    end: int
    indent: str
    closed: bool

    @property
    def depth(self) -> int:
        """The indentation in columns, as Python counts it."""
        return _depth(self.indent)


def split_statements(text: str) -> list[Statement]:
    """Return the logical lines of a text, without blank lines and lines of comment."""
    return list(_Scanner(text).statements())


def _depth(indent: str) -> int:
    return len(indent.rpartition("\f")[2].expandtabs())


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        # Up to here brackets are known not to balance; looking ahead again would be quadratic.
        self._unbalanced_until = 0

    def statements(self) -> Iterator[Statement]:
        start, indent = self._next_code(0)
        while start < len(self._text):
            end, closed = self._find_end(start, indent)
            yield Statement(start, end, indent.rpartition("\f")[2], closed)
            start, indent = self._next_code(end)

    def _next_code(self, offset: int) -> tuple[int, str]:
        match = _UP_TO_CODE.match(self._text, offset)
        assert match
        return match.end(), match[1]

    def _find_end(self, start: int, indent: str) -> tuple[int, bool]:
        """Return where a logical line ends, and whether its brackets and strings are closed."""
        text, offset, brackets = self._text, start, 0
        # Where the line ends if its brackets turn out never to close: before the first dedent.
        likely_end = None
        while token := _TOKEN.match(text, offset):
            kind, offset = token.lastgroup, token.end()
            if kind == "open":
                brackets += 1
            elif kind == "close":
                brackets -= 1
            elif kind == "unclosed":
                return offset, False
            elif kind == "triple":
                rest = _TRIPLE_REST[token[kind]].match(text, offset)
                if not rest or self._opens_later_string(offset, rest.end() - 3):
                    line = _REST_OF_LINE.match(text, offset)
                    return (line.end() if line else offset), False
                offset = rest.end()
            elif kind == "newline":
                end = token.start(kind)
                if brackets <= 0:
                    return end, brackets == 0
                offset, next_indent = self._next_code(end)
                left_block = _depth(next_indent) <= _depth(indent)
                if likely_end is None and left_block and text[offset : offset + 1] not in ")]}":
                    likely_end = end
                    if start < self._unbalanced_until:
                        return end, False
                if offset == len(text) or _NEVER_IN_BRACKETS.match(text, offset):
                    self._unbalanced_until = offset
                    return likely_end or end, False
        raise AssertionError("the token pattern matches at every offset")

    def _opens_later_string(self, start: int, end: int) -> bool:
        """Tell whether the quotes that seem to close a string really open a later one."""
        content = self._text[start:end]
        if "\n" not in content and "\r" not in content:
            return False
        tail = content[-200:]
        opens = (
            self._text[end + 3 : end + 4].isalpha()
            or _BEFORE_OPENER.search(tail)
            or (_AFTER_HEADER.search(tail) and _HEADER.search(content))
        )
        return bool(opens) and not self._is_valid

    @cached_property
    def _is_valid(self) -> bool:
        return parse_python(self._text) is not None
