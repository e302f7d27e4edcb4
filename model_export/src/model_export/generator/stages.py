"""The stages of training a generator: which examples each has, and in what shares."""

from dataclasses import dataclass
from pathlib import Path

from defscribe.models.prompts.wordings import DETAILED, PLAIN

SHIPPED_SENTENCES = Path(__file__).with_name("sentences.jsonl.gz")


@dataclass(frozen=True)
class Stage:
    """One kind of run.

    Attributes:
        mix: Each mode's share of the examples.
        authors_kinds: The kinds of cue under which the authors' sentences are taught.
    """

    mix: dict[str, float]
    authors_kinds: tuple[str, ...] = (PLAIN,)


_AUTHORS: dict[str, float] = {
    "alone": 44,
    "neighbour": 30,
    "misled": 7,
    "update": 2,
    "class": 5,
    "module": 1,
    "half-written": 2,
    "body": 1,
    "body-in-file": 5,
    "header": 1,
    "translation": 1,
}
STAGES = {
    "authors": Stage(_AUTHORS),
    # A tenth of the first stage's examples keeps the model from forgetting them.
    "detailed": Stage(_AUTHORS | {"detailed": 9 * sum(_AUTHORS.values())}),
    # The server prefers the detailed cue, so a team's own wording must be taught under that too.
    "team": Stage(_AUTHORS, (PLAIN, DETAILED)),
}
