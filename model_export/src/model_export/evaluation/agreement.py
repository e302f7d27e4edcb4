"""How far generated docstrings agree with those that a package's authors wrote."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from defscribe.docstrings.outline import Docstring, Entry, Part, outline
from defscribe.features.docstring.context import ProjectView
from defscribe.features.docstring.fill import describe
from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.models.prompts.context import DocstringContext
from defscribe.syntax.facts import facts_of
from defscribe.syntax.words import words
from model_export.bench.functions import Sample, sample_functions
from model_export.evaluation.scores import Generate, Pair, rouge
from model_export.generator.targets import written_for


def evaluate_packages(packages: list[Path], each: int, seed: int, generate: Generate) -> list[Any]:
    """Print ROUGE-L F1 of summaries and parameters, and return the outputs.

    Each function is described twice: alone, as if every other docstring were stripped, and with
    all that its package can tell.
    """
    samples = [found for package in packages for found in _samples(package, each, seed)]
    results = generate(
        [
            partial(describe, sample.module, sample.function, context=shown)
            for sample, context in samples
            for shown in (DocstringContext(), context)
        ]
    )
    pairs: dict[str, list[Pair]] = defaultdict(list)
    log = []
    for (sample, context), alone, beside in zip(samples, results[::2], results[1::2], strict=True):
        slots = outline(facts_of(sample.function))
        outputs: dict[str, Docstring] = {
            "alone": alone or slots,
            "with the other docstrings": beside or slots,
            "the name as words": tuple(_named(slot, sample.function.name) for slot in slots),
            "the neighbour, copied": (
                Entry(Part.SUMMARY, text=context.neighbour.summary if context.neighbour else ""),
            ),
        }
        for label, docstring in outputs.items():
            for entry in docstring:
                if entry.part <= Part.PARAMETERS and (own := written_for(sample.docstring, entry)):
                    pairs[f"{entry.part.name.lower()}, {label}"].append((own, entry.text))
        texts = {k: [f"{e.name or e.part.name}: {e.text}" for e in v] for k, v in outputs.items()}
        log.append({"code": sample.function.code, "author": sample.docstring} | texts)
    for label, some in sorted(pairs.items(), reverse=True):
        print(f"{label:40} {rouge(some)[2]:5.1f}  (n = {len(some)})", flush=True)
    return log


def _samples(package: Path, each: int, seed: int) -> Iterator[tuple[Sample, DocstringContext]]:
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, DEFSCRIBE_CACHE=cache),
        closing(WorkspaceIndex([package])) as index,
    ):
        index.refresh()
        for sample in sample_functions([package], each, seed, with_parameters=False):
            path = str(sample.path.resolve())
            index.overlay({path: sample.module.text})
            yield sample, ProjectView(index, path, sample.module, sample.function).context()


def _named(slot: Entry, function: str) -> Entry:
    return Entry(
        slot.part, slot.name, text=" ".join(words(f"The {slot.name}" if slot.name else function))
    )
