"""Questions and the functions that answer them, made from the corpus's own docstrings."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from defscribe.index.texts import SearchText, query_words, search_text, summary_words
from model_export.corpus.records import read_corpus

GROUP_SIZE = 4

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
        rewordings = (result,) if len(result.split()) > 4 else ()
        example = Example(record.project, text, rewordings)
        name = function.name.strip("_")
        found[summary] = name, example
        if "_" in name:  # Functions that share a name of one word need not do the same.
            by_name[name].append(example)
    examples = []
    for name, example in found.values():
        namesakes = by_name[name] if len(by_name[name]) < 30 else []
        others = [each.text.summary for each in namesakes if each.project != example.project]
        examples.append(replace(example, rewordings=(*example.rewordings, *others[:4])))
    return examples


def pair_batches(examples: list[Example], size: int, seed: int) -> Iterator[list[Pair]]:
    """Yield batches of (question, function) without end; each pair's negatives are the others.

    A batch is made of groups of adjacent functions, which are the hard negatives that a real
    workspace has.
    """
    rng = random.Random(seed)
    while True:
        shift = rng.randrange(GROUP_SIZE)
        groups = [
            examples[start : start + GROUP_SIZE]
            for start in range(shift, len(examples), GROUP_SIZE)
        ]
        rng.shuffle(groups)
        order = [example for group in groups for example in group]
        for start in range(0, max(1, len(order) - size + 1), size):
            yield [_pair(example, rng) for example in order[start : start + size]]


def _pair(example: Example, rng: random.Random) -> Pair:
    text, roll = example.text, rng.random()
    if example.rewordings and roll < 0.6:
        return _as_typed(rng.choice(example.rewordings), rng), text
    if roll > 0.85 and len(text.name.split()) > 1:
        return _as_typed(text.name, rng), replace(text, name="")
    return _as_typed(text.summary, rng), replace(text, summary="")


def _as_typed(sentence: str, rng: random.Random) -> str:
    """Make a sentence more like what people type into a search box."""
    words = sentence.split()[: rng.randint(8, 20)]
    if rng.random() < 0.5:
        words = [word for word in words if word not in _FILLERS] or words
    if len(words) > 3 and words[0] in ("return", "returns"):
        words[0] = rng.choice(("get", "find", "return", ""))
    return query_words(rng.choice(_OPENINGS) + " ".join(words))
