"""What the line model is shown of a cursor: its file and the others, as bare code."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate

from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.lines.matches import MatchIndex, MatchScope, MatchSource
from defscribe.lines.model import LineModel, Prefix
from defscribe.syntax.bare_code import (
    bare_code,
    indent_width_of,
    left_open,
    line_start,
    open_at_end,
    split_at_line,
    with_line_feeds,
)
from defscribe.syntax.text import LINE_END

# Matching is limited to this much of the file on each side of the cursor, and of the project.
FILE_REACH = 300_000
PROJECT_BYTES = 2_000_000

_LONGEST_LINE = 1000
_INDENT_SAMPLE = 20_000
_NEAR_IN_FILE = 400
_NEAR_IN_PROJECT = 20_000
_AHEAD = re.compile(r"[^\r\n#]*")
_CLOSER_BELOW = re.compile(r"\s{0,200}([)\]}])")


class ProjectCode:
    """The bare code of a project's files, by path, ready for matching."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._paths = sorted(files)
        self._starts = [0, *accumulate(len(files[path]) for path in self._paths)]
        self._index = MatchIndex(b"".join(files[path] for path in self._paths))

    def seen_from(self, path: str) -> MatchSource:
        """Return it without one file, whose saved text may be out of date."""
        number = bisect_left(self._paths, path)
        start = end = self._starts[number]
        if number < len(self._paths) and self._paths[number] == path:
            end = self._starts[number + 1]
        return MatchSource(self._index, MatchScope(start, _NEAR_IN_PROJECT, range(start, end)))


@dataclass(frozen=True)
class Cursor:
    """A cursor in code.

    Attributes:
        prefix: The code before it, as the model has read it.
        typed: Its line so far, without the indentation.
        ahead: The code to its right, or else a closing bracket that comes next.
    """

    prefix: Prefix
    typed: str
    ahead: str


def project_around(index: WorkspaceIndex, path: str) -> ProjectCode:
    """Return the code of as many files as is allowed, the nearest to one of them first."""
    return ProjectCode(index.code_around(path, PROJECT_BYTES))


def cursor_at(
    text: str, offset: int, path: str, project: ProjectCode | None, model: LineModel
) -> Cursor | None:
    """Return a cursor, unless it is in a comment, a string or a name, or its line is empty."""
    above, line = split_at_line(text, offset)
    ahead = _AHEAD.match(text, offset)
    assert ahead
    is_in_name = re.match(r"""[\w'"]""", ahead[0])
    if not line.strip() or len(line) > _LONGEST_LINE or is_in_name:
        return None
    if left_open(above) or open_at_end(line):
        return None
    typed = line.lstrip()
    line_end = LINE_END.search(text, offset)
    below = text[line_end.start() :][:FILE_REACH] if line_end else ""
    code_above, indent_width, file_index = _rest_of_file(above, below)
    indentation = line_start(line.removesuffix(typed), indent_width)
    prefix = model.prefix(
        code_above[-2 * _LONGEST_LINE :] + (indentation + typed).encode(errors="replace"),
        MatchSource(file_index, MatchScope(len(code_above), _NEAR_IN_FILE)),
        (project or _no_project()).seen_from(path),
    )
    closer = _CLOSER_BELOW.match(text, ahead.end())
    return Cursor(prefix, typed, ahead[0].strip() or (closer[1] if closer else ""))


@cache
def _no_project() -> ProjectCode:
    return ProjectCode({})


# While one line is being typed, the text above it and below it stays the same.
@lru_cache(maxsize=2)
def _rest_of_file(above: str, below: str) -> tuple[bytes, int, MatchIndex]:
    """Return the bare code above a line, the file's indent width, and an index of both sides."""
    width = indent_width_of(with_line_feeds(above[:_INDENT_SAMPLE] + below[:_INDENT_SAMPLE]))
    code = bare_code(above, width)[-FILE_REACH:]
    return code, width, MatchIndex(code + bare_code(below, width))
