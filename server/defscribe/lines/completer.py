"""Finish the line: as far as the model is sure for ghost text, or whole in a few alternatives."""

from defscribe.lines.context import ProjectCode, cursor_at
from defscribe.lines.model import LineModel
from defscribe.lines.search import Stop, best_lines, greedy_stops

# A wrong suggestion annoys as much as this many right characters help.
_COST_OF_ERROR = 4.0
_LEAST_PROBABILITY = 0.45
_SHORTEST = 2


class LineCompleter:
    """Both kinds of suggestion for a cursor in a text. One thread may use it."""

    def __init__(self, model: LineModel | None = None) -> None:
        self._model = model or LineModel()

    def ghost_text(self, text: str, offset: int, path: str, project: ProjectCode | None) -> str:
        """Return the suggestion that is expected to save most typing; "" if none is worth it."""
        cursor = cursor_at(text, offset, path, project, self._model)
        if not cursor:
            return ""
        return _most_useful(greedy_stops(cursor, self._model, _LEAST_PROBABILITY))

    def alternatives(
        self, text: str, offset: int, path: str, project: ProjectCode | None, most: int = 3
    ) -> list[str]:
        """Return the likeliest whole rests of the line, the best first; none if it seems done."""
        cursor = cursor_at(text, offset, path, project, self._model)
        return best_lines(cursor, self._model, most) if cursor else []


def _most_useful(stops: list[Stop]) -> str:
    """Return the text of the stop with the highest expected saving, if that is above zero."""
    savings: dict[str, float] = {}
    for stop in stops:
        if len(stop.text) >= _SHORTEST and stop.probability >= _LEAST_PROBABILITY:
            gain = stop.probability * len(stop.text)
            savings[stop.text] = gain - (1 - stop.probability) * _COST_OF_ERROR
    useful = [text for text, saving in savings.items() if saving > 0]
    return max(useful, key=lambda text: savings[text], default="")
