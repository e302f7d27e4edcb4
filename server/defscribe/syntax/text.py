"""Source text, its lines, and every conversion between offsets and editor positions."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

# Python and LSP agree on these three. str.splitlines() also breaks at form feed and U+2028.
LINE_END = re.compile(r"\r\n|\r|\n")

# For each position encoding of LSP, its codec and the bytes in one of its code units.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True, order=True)
class Edit:
    """New text for the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Source:
    """An unchanging text. Offsets count code points; lines and columns count from zero."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        """The line end that most lines have."""
        counts = Counter(LINE_END.findall(self.text))
        return max(counts, key=counts.__getitem__, default="\n")

    def line_of(self, offset: int) -> int:
        """Return the number of the line that holds an offset."""
        return bisect_right(self._line_starts, offset) - 1

    def line_start(self, offset: int) -> int:
        """Return where the line that holds an offset starts."""
        return self._line_starts[self.line_of(offset)]

    def line_end(self, offset: int) -> int:
        """Return where the line that holds an offset ends, before its line break."""
        match = LINE_END.search(self.text, offset)
        return match.start() if match else len(self.text)

    def offset(self, line: int, column: int, encoding: str = "utf-32") -> int:
        """Turn a position into an offset.

        A position past the end of its line or of the text means that end, and one in the middle
        of a character means the character's start.

        Args:
            line: The line's number.
            column: The column, in code units of `encoding`.
            encoding: "utf-8", "utf-16" or "utf-32".
        """
        if line >= len(self._line_starts):
            return len(self.text)
        start = self._line_starts[line]
        content = self.text[start : min(self.line_end(start), start + column)]
        if content.isascii():
            return start + len(content)
        for index, character in enumerate(content):
            column -= _width(character, encoding)
            if column < 0:
                return start + index
        return start + len(content)

    def position(self, offset: int, encoding: str = "utf-32") -> tuple[int, int]:
        """Turn an offset into a line and a column in code units of `encoding`."""
        return self.line_of(offset), _width(self.text[self.line_start(offset) : offset], encoding)

    def edited(self, edits: Iterable[Edit]) -> str:
        """Return the text after edits that do not overlap; those at one offset keep their order."""
        pieces, done = [], 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            pieces += [self.text[done : edit.start], edit.text]
            done = edit.end
        return "".join([*pieces, self.text[done:]])


def reindent(line: str, old_step: str, new_step: str) -> str:
    """Return a line with each leading step of indentation exchanged for another."""
    steps = 0
    while old_step and line.startswith(old_step, steps * len(old_step)):
        steps += 1
    return new_step * steps + line[steps * len(old_step) :]


def _width(text: str, encoding: str) -> int:
    codec, unit = _CODECS[encoding]
    return len(text.encode(codec, "surrogatepass")) // unit
