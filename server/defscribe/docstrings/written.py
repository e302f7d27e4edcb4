"""A docstring as lines of source, which can be changed without touching any other byte."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from defscribe.docstrings.parse import Section, main_style, sections_of, style_of
from defscribe.syntax.definitions import DocstringLiteral

# A place in a template that `%`, `str.format` or `string.Template` fills.
PLACEHOLDER = re.compile(
    r"%(?:\([\w:. -]+\))?[sdr]|\{(?:[\w.]+(?:\[\w+\])?)?\}|\$\{?[A-Za-z_]\w*\}?"
)

_ONE_STRING = re.compile(
    r"""([rRuU]?)("{3}|'{3}|["'])((?:[^\\'"]++|\\.|(?!\2)[^\\])*)\2""", re.DOTALL
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")


@dataclass(frozen=True)
class Written:
    """The inside of a string literal.

    Attributes:
        prefix: The letter before the quotes, if any.
        quotes: Its one or three quotes.
        indent: The indentation of the quotes.
        newline: The line end for new lines.
        lines: Each line with its own end. The first is indented as if it stood alone.
        closing: The white space before closing quotes that have a line to themselves, else None.
    """

    prefix: str
    quotes: str
    indent: str
    newline: str
    lines: tuple[str, ...]
    closing: str | None

    @property
    def raw(self) -> bool:
        """Whether a backslash stands for itself."""
        return self.prefix in ("r", "R")

    @cached_property
    def bare(self) -> list[str]:
        """The lines without their ends."""
        return [line.rstrip("\r\n") for line in self.lines]

    @cached_property
    def sections(self) -> list[Section]:
        """The sections."""
        return sections_of(self.bare)

    @property
    def style(self) -> str | None:
        """The style of most of its sections, if it has any."""
        return main_style(self.sections)

    @cached_property
    def has_shared_text(self) -> bool:
        """Whether a line is only a placeholder, which may stand for any entries or sections."""
        return any(PLACEHOLDER.fullmatch(line.strip()) for line in self.bare)

    def spliced(self, span: range, lines: list[str]) -> "Written":
        """Return a copy with other lines in the place of some; any without an end get one."""
        ended = [line if line.endswith(("\r", "\n")) else line + self.newline for line in lines]
        return replace(self, lines=(*self.lines[: span.start], *ended, *self.lines[span.stop :]))

    def source(self, before: "Written") -> str:
        """Return the literal, whose closing quotes move only if its last line has changed."""
        inside = "".join(self.lines).removeprefix(self.indent)
        if self.closing is None and self.lines[-1:] == before.lines[-1:]:
            inside = inside.removesuffix(self.newline)
        else:
            inside += self.indent if self.closing is None else self.closing
        quotes = self.quotes[0] * 3
        return f"{self.prefix}{quotes}{inside}{quotes}"


def read_written(literal: DocstringLiteral, indent: str, newline: str) -> Written | None:
    """Return a docstring's lines; None if its value has others, as with `"a" "b"`."""
    if not (match := _ONE_STRING.fullmatch(literal.code)):
        return None
    prefix, quotes, inside = match.groups()
    *lines, last = _LINE.findall(indent + inside + "\n")
    is_alone = bool(lines) and not last.strip()
    lines += [] if is_alone else [last[:-1] + newline]
    closing = last[:-1] if is_alone else None
    written = Written(prefix, quotes, indent, newline, tuple(lines), closing)
    # With escapes such as a backslash and an n, the value may have sections that the source hides.
    if "\\" in inside and not written.style and style_of(literal.value):
        return None
    return written
