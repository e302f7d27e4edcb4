"""Search the line model's predictions, a byte at a time, for what may follow a cursor."""

import builtins
import heapq
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from defscribe.lines.boundaries import ends_line, may_stop
from defscribe.lines.context import Cursor
from defscribe.lines.matches import IS_WORD
from defscribe.lines.mixer import Choice, Evidence
from defscribe.lines.model import LineModel, Prefix

_LONGEST_SUGGESTION = 60
_STEPS_PER_LINE = 22
_FORKS_PER_STEP = 3
_LEAST_LINE_PROBABILITY = 0.002
_LEAST_ENDING_PROBABILITY = 0.1
# If the line is this likely to end at the cursor, no further alternatives are looked for.
_FINISHED_PROBABILITY = 0.3

_ALWAYS_KNOWN = {*keyword.kwlist, *keyword.softkwlist, *dir(builtins), *dir(object), "self", "cls"}


@dataclass(frozen=True)
class Stop:
    """A place at which a suggestion may end, with the probability that all up to it is right."""

    text: str
    probability: float
    ends_line: bool = False


@dataclass(frozen=True)
class _Path:
    """The bytes that were chosen after the cursor, and the model's state after them."""

    prefix: Prefix
    added: bytes = b""
    probability: float = 1

    @property
    def text(self) -> str:
        return self.added.decode(errors="replace")

    def extended(self, choice: Choice, model: LineModel) -> "_Path":
        return _Path(
            model.extended(self.prefix, choice.byte),
            self.added + bytes([choice.byte]),
            self.probability * choice.probability,
        )


@dataclass(frozen=True, order=True)
class _Fork:
    """A byte that a path passed over. The likeliest fork sorts first."""

    sort_key: tuple[float, bytes]
    path: _Path = field(compare=False)
    choice: Choice = field(compare=False)


@dataclass(frozen=True)
class _Step:
    """What was found at the end of a path.

    Attributes:
        stops: The suggestions that end there.
        forks: The next best bytes.
        best: The likeliest byte, or None if that ends the line.
    """

    stops: list[Stop]
    forks: list[_Fork]
    best: Choice | None


def greedy_stops(cursor: Cursor, model: LineModel, least_probability: float) -> list[Stop]:
    """Return each stop along the likeliest path, until its probability falls too low."""
    steps = _greedy_steps(_Path(cursor.prefix), cursor, model, least_probability)
    return [stop for step in steps for stop in step.stops]


def best_lines(cursor: Cursor, model: LineModel, most: int) -> list[str]:
    """Return the likeliest whole rests of the line, the best first.

    The likeliest path is followed to the end of the line. The search then starts again from the
    likeliest fork that any path has passed over, until it has enough lines or has taken too long.
    """
    lines: dict[str, float] = {}
    forks: list[_Fork] = []
    path = _Path(cursor.prefix)
    steps_left = _STEPS_PER_LINE * most
    while steps_left > 0 and len(lines) < most:
        for step in _greedy_steps(path, cursor, model, _LEAST_LINE_PROBABILITY):
            steps_left -= 1
            for stop in step.stops:
                if stop.ends_line:
                    lines[stop.text] = max(stop.probability, lines.get(stop.text, 0))
            for fork in step.forks:
                heapq.heappush(forks, fork)
        if not forks or lines.get("", 0) > _FINISHED_PROBABILITY:
            break
        fork = heapq.heappop(forks)
        path = fork.path.extended(fork.choice, model)
    lines.pop("", None)
    return sorted(lines, key=lambda text: lines[text], reverse=True)[:most]


def _greedy_steps(
    path: _Path, cursor: Cursor, model: LineModel, least_probability: float
) -> Iterator[_Step]:
    """Extend a path by the likeliest byte again and again."""
    while path.probability >= least_probability and len(path.added) <= _LONGEST_SUGGESTION:
        step = _step_at(path, cursor, model)
        if not step:
            return
        yield step
        if not step.best:
            return
        path = path.extended(step.best, model)


def _step_at(path: _Path, cursor: Cursor, model: LineModel) -> _Step | None:
    """Ask the model what follows a path. Return None if none of its choices is allowed."""
    evidence = model.evidence(path.prefix)
    choices = model.choices(evidence)
    name_may_end = _name_may_end(path, cursor, evidence)
    allowed = [choice for choice in choices if _is_allowed(choice.byte, name_may_end)]
    if not allowed:
        return None
    best = allowed[0]
    endings = [choice for choice in allowed if ends_line(path.text, choice.byte, cursor.ahead)]

    stops = []
    if name_may_end and may_stop(path.text, chr(best.byte), cursor.ahead):
        stops = _stops_at(path, choices, endings)
    others = allowed[1 : 1 + _FORKS_PER_STEP]
    forks = [_fork(path, choice) for choice in others if choice not in endings]
    return _Step(stops, forks, None if best in endings else best)


def _stops_at(path: _Path, choices: list[Choice], endings: list[Choice]) -> list[Stop]:
    """Return the stop at the end of a path, and a second one if the line may end there too."""
    if path.prefix.name:  # The suggestion would be wrong if the name went on.
        choices = [choice for choice in choices if not IS_WORD[choice.byte]]
    stops = [Stop(path.text, path.probability * sum(each.probability for each in choices))]
    likely = [each.probability for each in endings if each.probability > _LEAST_ENDING_PROBABILITY]
    if likely:
        stops.append(Stop(path.text, path.probability * sum(likely), ends_line=True))
    return stops


def _fork(path: _Path, choice: Choice) -> _Fork:
    probability = path.probability * choice.probability
    return _Fork((-probability, path.added + bytes([choice.byte])), path, choice)


def _name_may_end(path: _Path, cursor: Cursor, evidence: Evidence) -> bool:
    """Tell whether the name at the end of a path, if any, exists. None is ever made up."""
    name = path.prefix.name.decode(errors="replace")
    if not name or not path.added:
        return True
    if evidence.is_known_name or name in _ALWAYS_KNOWN or name.isdigit():
        return True
    earlier_on_line = re.findall(r"\w+", cursor.typed + path.text)[:-1]
    return name in earlier_on_line


def _is_allowed(byte: int, name_may_end: bool) -> bool:
    if byte < ord(" ") and byte != ord("\n"):
        return False
    return name_may_end or bool(IS_WORD[byte])
