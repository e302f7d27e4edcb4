"""Questions and the functions that answer them, made from the corpus's own docstrings."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from defscribe.index.texts import SearchText, query_words, search_text, summary_words
from model_export.corpus.records import read_corpus

RUN = 4

_FILLERS = {"a", "an", "the", "this", "given", "specified", "provided", "that", "is", "are", "its"}
_OPENINGS = ("", "", "", "", "how to ", "how to ", "how do i ", "function to ", "where do we ")
_RETURNS = re.compile(r"(?:Returns:?\s*\n(?:\s*-+\n.*\n)?|:returns?:)\s*(?:[\w\[\], .]+: )?(.+)")


Pair = tuple[str, SearchText]


@dataclass(frozen=True)
class Example:
    """A documented function.

    Attributes:
        project: Its project.
        text: Its words, as the index has them.
        rewordings: What else says what it does: the rest of its docstring, and the summaries of
            functions of the same name in other projects.
    """

    project: str
    text: SearchText
    rewordings: tuple[str, ...]


def read_examples(corpus: Path, split: str) -> list[Example]:
    """Return the functions whose summary could be someone's question, each summary once."""
    found: dict[str, tuple[str, Example]] = {}
    by_name: dict[str, list[Example]] = defaultdict(list)
    for record in read_corpus(corpus, split):
        summary = summary_words(record.docstring)
        if not 3 <= len(summary.split()) <= 30 or not summary.isascii() or summary in found:
            continue
        function = record.parsed()[1]
        returns = _RETURNS.search(record.docstring)
        result = summary_words(returns[1]) if returns else ""
        text = replace(search_text(function), summary=summary)
        example = Example(record.project, text, (result,) * (len(result.split()) > 4))
        found[summary] = (function.name.strip("_"), example)
        if "_" in function.name.strip("_"):
            by_name[function.name.strip("_")].append(example)
    examples = []
    for name, example in found.values():
        kin = by_name[name] if len(by_name[name]) < 30 else []
        others = [each.text.summary for each in kin if each.project != example.project]
        examples.append(replace(example, rewordings=(*example.rewordings, *others[:4])))
    return examples


def pair_batches(examples: list[Example], size: int, seed: int) -> Iterator[list[Pair]]:
    """Yield batches of (question, function) without end; each pair's negatives are the others.

    A batch is made of runs of neighbours from one file, which are the hard negatives that a real
    workspace has.
    """
    chance = random.Random(seed)
    while True:
        shift = chance.randrange(RUN)
        runs = [examples[start : start + RUN] for start in range(shift, len(examples), RUN)]
        chance.shuffle(runs)
        order = [example for run in runs for example in run]
        for start in range(0, max(1, len(order) - size + 1), size):
            yield [_pair(example, chance) for example in order[start : start + size]]


def _pair(example: Example, chance: random.Random) -> Pair:
    text, roll = example.text, chance.random()
    if example.rewordings and roll < 0.6:
        return _as_typed(chance.choice(example.rewordings), chance), text
    if roll > 0.85 and len(text.name.split()) > 1:
        return _as_typed(text.name, chance), replace(text, name="")
    return _as_typed(text.summary, chance), replace(text, summary="")


def _as_typed(sentence: str, chance: random.Random) -> str:
    """Make a sentence more like what people type into a search box."""
    words = sentence.split()[: chance.randint(8, 20)]
    if chance.random() < 0.5:
        words = [word for word in words if word not in _FILLERS] or words
    if len(words) > 3 and words[0] in ("return", "returns"):
        words[0] = chance.choice(("get", "find", "return", ""))
    return query_words(chance.choice(_OPENINGS) + " ".join(words))
