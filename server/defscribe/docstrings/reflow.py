"""Wrap a description again for another style, without joining lines that were broken on purpose."""

import re
import textwrap

from defscribe.docstrings.layout import Layout
from defscribe.docstrings.render import wrap

# The start of a list item, a choice, an example, a directive, a table or a line of code.
_STRUCTURE = re.compile(
    r"""\s|[-*+] |\d+[.)] |>>>|\.\. |[|+=#@]|`{3}|~{3}|---"""
    r"""|[`"']*[\w.-]+[`"']* ?(?::(?!\S)|=|-+>? )"""
    r"|[\w.]+\(.*\)$|:\w+[^`]*: "
)
# A line that would have had room for the next word within this many columns was ended on purpose.
_NARROWEST_FILL = 64


def description_lines(text: str) -> tuple[list[str], list[str]]:
    """Split an entry's text into the lines of its opening prose, and those that must stay lines.

    The latter come without the indentation that they share.
    """
    first, _, below = text.partition("\n")
    lines = textwrap.dedent(below).split("\n") if below else []
    columns = [len(line) for line in below.split("\n")]
    if first.strip():
        # What stood before the first line is not known here, so it counts as a usual label.
        lines, columns = [first.strip(), *lines], [len(first) + 24, *columns]
    elif lines and _STRUCTURE.match(lines[0] or " ") and not re.match(r"\w+: \w", lines[0]):
        return [], lines
    count = min(1, len(lines))
    while count < len(lines) and _flows_into(lines[count - 1], columns[count - 1], lines[count]):
        count += 1
    return lines[:count], lines[count:]


def filled(head: str, prose: list[str], hanging: str, layout: Layout) -> list[str]:
    """Return prose after a head: in the author's own lines if they fit, and else wrapped anew."""
    kept = [f"{head} {line}" if head.strip() else head + line for line in prose[:1]] or [head]
    kept += [hanging + line for line in prose[1:]]
    if all(layout.room_after(line) >= 0 for line in kept):
        return kept
    # Inline code stays whole, and no line may start with what reads as a list's mark.
    pieces = re.findall(
        r"(?:``.+?``|`[^`]+`|\S)+(?: +(?:[-*+|:=]+|\d+[.)])(?= |$))*", " ".join(prose)
    )
    return wrap(head, pieces, hanging, layout)


def _flows_into(line: str, columns: int, following: str) -> bool:
    if not following or _STRUCTURE.match(following) or line.endswith(":"):
        return False
    is_mid_sentence = following[0].islower() and line[-1] not in ".!?"
    is_full = columns + 1 + len(following.split()[0]) > _NARROWEST_FILL
    return is_full and (is_mid_sentence or line[-1] in ".,;" or columns >= _NARROWEST_FILL)
