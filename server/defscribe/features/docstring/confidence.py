"""Which of a model's sentences, or how much of one, it was sure enough of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from defscribe.docstrings.outline import Part
from defscribe.models.decoding import Completion

# The least mean log probability of a sentence's tokens. docs/model-card.md says how these were set.
_LEAST_SCORES = {Part.SUMMARY: -1.1, Part.RETURNS: -0.6}
_LEAST_OTHER_SCORE = -0.5
# Most second clauses are false, whatever the first is like.
_LEAST_CLAUSE_SCORE = -0.25
_SECOND_CLAUSE = re.compile(
    r"[,;] (?=(?:\w+ing|or|and|but|then|with|if|unless|which|where)\b)"
    r"| (?=(?:if|unless|when|by \w+ing) )"
    r"| and (?=return|\w+ (?:it|its|them|the|an?)\b)"
)
_FIRST_CLAUSE_WORDS = 3


@dataclass(frozen=True)
class Draft:
    """A sentence as the model wrote it, or its first clause.

    Attributes:
        text: The words, with any lead.
        score: The mean log probability of the tokens of its first clause.
        clause_score: The same for its second clause; 0 if it has none.
    """

    text: str
    score: float
    clause_score: float = 0

    def is_sure(self, part: Part) -> bool:
        """Tell whether the model was sure enough of every clause."""
        least = _LEAST_SCORES.get(part, _LEAST_OTHER_SCORE)
        return self.score >= least and self.clause_score >= _LEAST_CLAUSE_SCORE


def drafts_of(written: Completion, lead: str) -> Iterator[Draft]:
    """Yield a finished sentence, and then its first clause alone if it has a second."""
    text = written.text
    cuts = (
        cut.start()
        for cut in _SECOND_CLAUSE.finditer(text)
        if len((lead + text[: cut.start()]).split()) >= _FIRST_CLAUSE_WORDS
    )
    cut = next(cuts, len(text))
    first, second, length = [], [], 0
    for piece, log_probability in written.pieces:
        if length < cut or cut == len(text):
            first.append(log_probability)
        else:
            second.append(log_probability)
        length += len(piece)
    score = sum(first) / len(first) if first else written.score
    if written.finished:
        yield Draft(lead + text, score, sum(second) / len(second) if second else 0)
    # Without its condition, or its "or", a sentence would claim more than the model did.
    if cut < len(text) and not re.match(r"\W*(?:if|unless|when|or|but)\b", text[cut:]):
        yield Draft(lead + text[:cut], score)
