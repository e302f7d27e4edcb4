"""Training examples, made by the code that makes the server's prompts."""

import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from defscribe.docstrings.model import outline
from defscribe.errors import DefscribeError
from defscribe.features.candidates import check_candidate
from defscribe.features.neighbours import docstring_neighbour
from defscribe.features.prose import is_borrowed
from defscribe.index.catalogue import Catalogue
from defscribe.models.body_prompt import body_request
from defscribe.models.docstring_prompt import cue, lead_for, slots_request
from defscribe.models.neighbour import Neighbour
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module
from model_export.corpus.records import Record, read_corpus
from model_export.generator.targets import target_for

_BODY_SHARE = 0.15
_NEIGHBOUR_SHARE = 0.75
_FUNCTIONS_AROUND = 60
_LONGEST_BODY = 450


@dataclass(frozen=True)
class Example:
    """A prompt, and the rows that follow it side by side: each one's cue and what comes next."""

    prompt: list[str]
    rows: list[tuple[list[str], list[str]]]


def examples(corpus: Path, split: str, tokenizer: ChatTokenizer, seed: int) -> Iterator[Example]:
    """Yield docstring and body examples without end. Small projects count nearly as large ones."""
    chance = random.Random(seed)
    projects: dict[str, list[Record]] = defaultdict(list)
    for record in read_corpus(corpus, split):
        if record.docstring:
            projects[record.project].append(record)
    groups = list(projects.values())
    weights = [len(records) ** 0.5 for records in groups]
    with closing(Catalogue([])) as catalogue:
        while True:
            wants_body = chance.random() < _BODY_SHARE
            for _ in range(10_000):
                [records] = chance.choices(groups, weights)
                record = records[at := chance.randrange(len(records))]
                # Docstrings with sections teach several slots for the price of one prompt.
                if len(record.body) > _LONGEST_BODY * (1 if wants_body else 3):
                    continue
                if wants_body:
                    example = _body_example(record, tokenizer)
                elif (record.style or chance.random() < 0.12) and _docstring_example(
                    record, None, tokenizer
                ):
                    around = records[max(0, at - _FUNCTIONS_AROUND // 2) :][:_FUNCTIONS_AROUND]
                    wants_neighbour = chance.random() < _NEIGHBOUR_SHARE
                    neighbour = _neighbour(catalogue, record, around) if wants_neighbour else None
                    example = _docstring_example(record, neighbour, tokenizer)
                else:
                    continue
                if example:
                    yield example
                    break
            else:
                if not wants_body:
                    raise DefscribeError(
                        "the corpus has too few docstrings that are fit to learn from"
                    )


def _neighbour(catalogue: Catalogue, record: Record, around: list[Record]) -> Neighbour | None:
    files: dict[str, str] = defaultdict(str)
    for other in around:
        files[other.path] += other.source() * (other is not record)
    catalogue.overlay(files)
    return docstring_neighbour(catalogue, record.path, record.parsed()[1])


def _docstring_example(
    record: Record, neighbour: Neighbour | None, tokenizer: ChatTokenizer
) -> Example | None:
    function = record.parsed()[1]
    slots = outline(facts_of(function))
    leads = [lead_for(function, slot, insistent=False) for slot in slots]
    cues = [cue(slot, lead) for slot, lead in zip(slots, leads, strict=True)]
    request = slots_request(function, cues, tokenizer, neighbour=neighbour)
    context = tokenizer.join(tokenizer.ids(request.prompt))
    targets = [target_for(record, s, lead, context) for s, lead in zip(slots, leads, strict=True)]
    if not targets[0] or (neighbour and is_borrowed(function, slots[0], targets[0], neighbour)):
        return None
    rows = [
        (row, tokenizer.split(text))
        for row, text in zip(request.rows, targets, strict=True)
        if text
    ]
    return Example(request.prompt, rows) if len(rows) > 1 or not record.style else None


def _body_example(record: Record, tokenizer: ChatTokenizer) -> Example | None:
    """Return a function that stands on its own: all else would teach the model to invent names."""
    if record.owner or len(record.docstring) > 500 or len(record.docstring.split()) < 6:
        return None
    module = Module(record.source(body=False))
    code = "\n".join(line.removeprefix("    ") for line in record.body.split("\n"))
    try:
        candidate = check_candidate(module, module.functions[0], code)
    except DefscribeError:
        return None
    if candidate.doubts or code.count("\n") < 2 or not facts_of(module.functions[0]).parameters:
        return None
    request = body_request(module, module.functions[0], tokenizer)
    return Example(request.prompt, [(request.rows[0], tokenizer.split(f"\n{record.body}\n```"))])
