"""Finish the line: as far as the model is sure for ghost text, or whole in a few ways."""

import builtins
import heapq
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from defscribe.lines.context import Cursor, ProjectCode, cursor_at
from defscribe.lines.matches import IS_WORD
from defscribe.lines.mixer import LineModel, Point

# A wrong suggestion annoys as much as this many right characters help.
_COST_OF_ERROR = 4.0
_LEAST_CHANCE = 0.45
_SHORTEST = 2
_LONGEST = 60
_STEPS_A_WAY = 22
_LEAST_CHANCE_OF_A_WAY = 0.002

_ALWAYS_KNOWN = {*keyword.kwlist, *keyword.softkwlist, *dir(builtins), *dir(object), "self", "cls"}
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_UNFINISHED_OPERATOR = re.compile(r"[-+*/<>=!|&%:]{2}")


@dataclass(frozen=True)
class Stop:
    """A place at which a suggestion may end, with the chance that all up to it is right."""

    text: str
    chance: float
    ends_line: bool = False


@dataclass(frozen=True)
class _Branch:
    point: Point
    text: bytes = b""
    chance: float = 1


class LineCompleter:
    """Both kinds of suggestion for a cursor in a text. One thread may use it."""

    def __init__(self, model: LineModel | None = None) -> None:
        self._model = model or LineModel()

    def ghost_text(self, text: str, offset: int, path: str, project: ProjectCode | None) -> str:
        """Return the suggestion that promises to save the most typing; "" if none is worth it."""
        cursor = cursor_at(text, offset, path, project, self._model)
        return best_stop(list(stops(cursor, self._model))) if cursor else ""

    def ways(
        self, text: str, offset: int, path: str, project: ProjectCode | None, most: int = 3
    ) -> list[str]:
        """Return the likeliest whole rests of the line, the best first; none if it seems done."""
        cursor = cursor_at(text, offset, path, project, self._model)
        return _ways(cursor, self._model, most) if cursor else []


def stops(cursor: Cursor, model: LineModel, least: float = _LEAST_CHANCE) -> Iterator[Stop]:
    """Yield each stop along the likeliest path, until its chance falls too low."""
    return _follow(cursor, model, _Branch(cursor.point), least, [])


def best_stop(found: list[Stop], cost: float = _COST_OF_ERROR, least: float = _LEAST_CHANCE) -> str:
    """Return the text of the stop that is worth most, if any is worth something."""
    worth = {
        each.text: each.chance * len(each.text) - (1 - each.chance) * cost
        for each in found
        if len(each.text) >= _SHORTEST and each.chance >= least
    }
    return max((text for text in worth if worth[text] > 0), key=worth.__getitem__, default="")


def _ways(cursor: Cursor, model: LineModel, most: int) -> list[str]:
    """Follow the likeliest path to the line's end, and then the likeliest forks off those found."""
    forks: list[tuple[float, bytes, Point]] = []
    found: dict[str, float] = {}
    branch, steps = _Branch(cursor.point), 0
    while steps < _STEPS_A_WAY * most and len(found) < most:
        passed: list[list[tuple[float, bytes, Point]]] = []
        for stop in _follow(cursor, model, branch, _LEAST_CHANCE_OF_A_WAY, passed):
            if stop.ends_line:
                found[stop.text] = max(stop.chance, found.get(stop.text, 0))
        steps += len(passed)
        for fork in (each for others in passed for each in others):
            heapq.heappush(forks, fork)
        if not forks or found.get("", 0) > 0.3:
            break
        chance, text, point = heapq.heappop(forks)
        branch = _Branch(model.after(point, text[-1]), text, -chance)
    return [text for text in sorted(found, key=found.__getitem__, reverse=True) if text][:most]


def _follow(
    cursor: Cursor,
    model: LineModel,
    branch: _Branch,
    least: float,
    passed: list[list[tuple[float, bytes, Point]]],
) -> Iterator[Stop]:
    """Take the likeliest byte again and again, and note in `passed` the forks at each step."""
    while branch.chance >= least and len(branch.text) <= _LONGEST:
        evidence = model.evidence(branch.point)
        choices = model.choices(evidence)
        text, name = (
            branch.text.decode(errors="replace"),
            branch.point.name.decode(errors="replace"),
        )
        is_known = not (name and text) or evidence.is_known_name or _is_given(name, cursor, text)
        usable = [
            (chance, byte)
            for chance, byte in choices
            if (is_known or IS_WORD[byte]) and (byte >= ord(" ") or byte == ord("\n"))
        ]
        if not usable:
            return
        byte, *others = (each for _, each in usable)
        ends = [each for each in (byte, *others) if _ends_line(text, each, cursor.ahead)]
        passed.append(
            [
                (-branch.chance * chance, branch.text + bytes([other]), branch.point)
                for chance, other in usable[1:4]
                if other not in ends
            ]
        )
        if is_known and _may_stop(text, chr(byte), cursor.ahead):
            whole = sum(chance for chance, each in choices if not (name and IS_WORD[each]))
            yield Stop(text, branch.chance * whole)
            if ending := sum(chance for chance, each in usable if each in ends and chance > 0.1):
                yield Stop(text, branch.chance * ending, ends_line=True)
        if byte in ends:
            return
        branch = replace(
            branch,
            point=model.after(branch.point, byte),
            text=branch.text + bytes([byte]),
            chance=branch.chance * usable[0][0],
        )


def _is_given(name: str, cursor: Cursor, text: str) -> bool:
    """Tell whether a name needs no match: it is Python's own, a number, or earlier on the line."""
    earlier = re.findall(r"\w+", cursor.typed + text)[:-1]
    return name in _ALWAYS_KNOWN or name.isdigit() or name in earlier


def _ends_line(text: str, byte: int, ahead: str) -> bool:
    """Tell whether a byte ends the line, or would start to repeat what is right of the cursor."""
    if byte == ord("\n"):
        return True
    if not ahead or _open_marks(text):
        return False
    first = re.match(r"\w+|.", ahead)
    assert first
    last_token = re.findall(r"\w+|.", text + chr(byte))[-1]
    return chr(byte) in ")]}" or last_token == first[0]


def _may_stop(text: str, following: str, ahead: str) -> bool:
    """Tell whether a text ends between tokens, and leaves nothing open that should not be."""
    if not text.isprintable() or "\ufffd" in text or text.endswith(" "):
        return False
    if _UNFINISHED_OPERATOR.fullmatch(text[-1:] + following):
        return False
    if re.fullmatch(r"\w[\w'\"]", text[-1:] + following):
        return False
    marks = _open_marks(text)
    return not (marks if ahead else {*marks} & {*"'\"#"})


def _open_marks(text: str) -> list[str]:
    marks: list[str] = []
    for mark in re.findall(r"""[()\[\]{}'"#]""", _STRING.sub("", text)):
        if mark not in ")]}":
            marks.append(mark)
        elif marks and marks[-1] in "([{":
            marks.pop()
    return marks
