"""The lines of a docstring: how deep they are, and which of them only quote something."""

import re
from collections.abc import Sequence

_FENCE = re.compile(r"`{3,}[^`]*|~{3}\w*")
_TRIPLE_QUOTES = re.compile(r"""(?:\\?"){3}|(?:\\?'){3}""")
_YAML_KEY = re.compile(r"(?:- )?[a-z][\w-]*:(?!\S)")
_MAY_QUOTE = re.compile(r""">>>|`{3}|~{3}|---|::|["']\\?["']""")
_DIRECTIVE = re.compile(r"\.\. [\w:-]+::")


def indent_of(line: str) -> str:
    """Return the white space that a line starts with."""
    return line[: len(line) - len(line.lstrip())]


def depth_of(line: str) -> int:
    """Return a line's indentation in columns."""
    return len(indent_of(line).expandtabs())


def block_end(lines: Sequence[str], start: int) -> int:
    """Return the number of the first line after `start` that is not indented below it."""
    depth = depth_of(lines[start])
    for number in range(start + 1, len(lines)):
        is_outside = lines[number].strip() and depth_of(lines[number]) <= depth
        if is_outside and not is_continued(lines[number - 1]):
            return number
    return len(lines)


def without_final_blanks(lines: Sequence[str], start: int, end: int) -> range:
    """Return a span of lines, less the blank ones at its end."""
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return range(start, end)


def is_continued(line: str) -> bool:
    """Tell whether a backslash joins a line of text to the next."""
    text = line.rstrip("\\")
    return bool(text.strip()) and (len(line) - len(text)) % 2 == 1


def quoted_lines(lines: Sequence[str]) -> set[int]:
    """Return the lines of examples, code, YAML and directives. No heading or entry starts there."""
    quoted: set[int] = set()
    number = 0
    while number < len(lines):
        span = _quotation_at(lines, number)
        quoted.update(span)
        number = max(span.stop, number + 1)
    return quoted


def ends_in_example(lines: Sequence[str]) -> bool:
    """Tell whether doctest would take a line that followed these for an example's output."""
    for line in reversed(lines):
        if not line.strip():
            return False
        if line.lstrip().startswith(">>>"):
            return True
    return False


def _quotation_at(lines: Sequence[str], start: int) -> range:
    """Return the quoted lines that one line opens; for most lines, none."""
    text = lines[start].strip()
    if not _MAY_QUOTE.search(text):
        return range(0)
    later = range(start + 1, len(lines))
    if text.startswith(">>>"):
        depth = depth_of(lines[start])
        ends = (n for n in later if not lines[n].strip() or depth_of(lines[n]) < depth)
        return range(start, next(ends, len(lines)))
    if _FENCE.fullmatch(text):
        ends = (n + 1 for n in later if lines[n].strip().startswith(text[:3]))
        return range(start, next(ends, len(lines)))
    if len(_TRIPLE_QUOTES.findall(text)) == 1:
        ends = (n + 1 for n in later if _TRIPLE_QUOTES.search(lines[n]))
        return range(start + 1, next(ends, start + 1))
    if text == "---" and _opens_yaml(lines, start):
        return range(start, len(lines))
    if text.endswith("::") or _DIRECTIVE.match(text):
        return range(start + 1, block_end(lines, start))
    return range(0)


def _opens_yaml(lines: Sequence[str], dashes: int) -> bool:
    """Tell whether three dashes start YAML, and are not a NumPy heading's short underline."""
    if dashes and lines[dashes - 1].strip() in ("Parameters", "Returns", "Attributes", "Args"):
        return False
    return _YAML_KEY.match("\n".join(lines[dashes + 1 : dashes + 4]).strip()) is not None
