"""The places at which line completion is trained and measured."""

import io
import random
import tokenize
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from defscribe.lines.context import PROJECT_BYTES, ProjectCode
from defscribe.syntax.bare_code import bare_code
from defscribe.syntax.text import Source

_LEAST_REST = 5


@dataclass(frozen=True)
class Place:
    """A cursor in a file, with the code that its author wrote from there to the line's end."""

    path: str
    text: str
    offset: int
    rest: str


def name_places(path: str, text: str) -> list[Place]:
    """Return each cursor one character into a name or keyword, with five more on its line."""
    source, places = Source(text), []
    with suppress(SyntaxError, tokenize.TokenError):
        for token in tokenize.generate_tokens(io.StringIO(text, newline="").readline):
            if token.type == tokenize.NAME:
                offset = source.offset(token.start[0] - 1, token.start[1] + 1)
                rest = text[offset : source.line_end(offset)].partition("  #")[0].rstrip()
                if len(rest) >= _LEAST_REST:
                    places.append(Place(path, text, offset, rest))
    return places


def sample_places(
    files: Mapping[str, str], most_files: int, count: int, seed: int
) -> Iterator[Place]:
    """Yield cursors from a few files, file by file. A file is drawn by its size."""
    rng = random.Random(seed)
    drawn = rng.choices(list(files), [len(text) for text in files.values()], k=most_files)
    for path in dict.fromkeys(drawn):
        places = name_places(path, files[path])
        yield from rng.sample(places, min(len(places), drawn.count(path) * count // most_files))


def project_code(files: Mapping[str, str]) -> ProjectCode:
    """Return the first of some files, as much as the server would hold."""
    codes, room = {}, PROJECT_BYTES
    for path, text in files.items():
        if room > 0:
            codes[path] = bare_code(text)
            room -= len(codes[path])
    return ProjectCode(codes)


def is_right(suggestion: str, rest: str) -> bool:
    """Tell whether a suggestion is what the author wrote next, and does not stop within a name."""
    joint = rest[len(suggestion) - 1 : len(suggestion) + 1]
    splits_name = len(joint) == 2 and f"_{joint}".isidentifier()
    return rest.startswith(suggestion) and not splits_name
