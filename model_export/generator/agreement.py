"""How far generated docstrings agree with those that the authors wrote."""

import json
import os
import statistics
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from unittest import mock

from rouge_score.rouge_scorer import RougeScorer

from defscribe.docstrings.model import Docstring, Entry, Part
from defscribe.docstrings.parse import find_item, sections_of, style_of
from defscribe.errors import UnusableOutputError
from defscribe.features.neighbours import docstring_neighbour
from defscribe.features.prose import describe
from defscribe.index.catalogue import Catalogue
from defscribe.index.texts import first_paragraph
from defscribe.models.catalog import find_model
from defscribe.models.engine import Engine
from defscribe.models.install import install
from defscribe.syntax.words import words
from model_export.bench.functions import Sample, sample_functions

_SCORER = RougeScorer(["rougeL"])


def evaluate_docstrings(packages: list[Path], each: int, seed: int, model: str, log: Path) -> None:
    """Print ROUGE-L F1 of summaries and parameters, with and without a neighbour.

    Args:
        packages: Folders of documented source.
        each: How many functions to take from each.
        seed: Decides which.
        model: The `model` setting.
        log: Where to write every output beside its author's docstring, for reading.
    """
    engine = Engine(install(find_model(model), lambda stage, share: None))
    scores: dict[str, list[float]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, DEFSCRIBE_CACHE=cache),
        log.open("w", encoding="utf-8") as lines,
    ):
        for package in packages:
            with closing(Catalogue([package])) as catalogue:
                catalogue.refresh()
                for sample in sample_functions([package], each, seed):
                    outputs = _outputs(sample, catalogue, engine)
                    for label, docstring in outputs.items():
                        for part, score in _scores(sample, docstring):
                            scores[f"{part}, {label}"].append(score)
                    texts = {label: [e.text for e in found] for label, found in outputs.items()}
                    told = {"name": sample.function.qualified_name, "author": sample.docstring}
                    print(json.dumps(told | texts), file=lines, flush=True)
    for label, values in sorted(scores.items()):
        print(f"{label:40} {statistics.mean(values):5.1f}  (n = {len(values)})")


def _outputs(sample: Sample, catalogue: Catalogue, engine: Engine) -> dict[str, Docstring]:
    path, function = str(sample.path.resolve()), sample.function
    catalogue.overlay({path: sample.module.text})
    neighbour = docstring_neighbour(catalogue, path, function)
    outputs: dict[str, Docstring] = {}
    for label, shown in (("alone", None), ("with a neighbour", neighbour)):
        try:
            outputs[label] = describe(sample.module, function, engine, shown)
        except UnusableOutputError:
            outputs[label] = (Entry(Part.SUMMARY),)
    names = [
        (e.part, e.name, f"The {e.name}" if e.name else function.name) for e in outputs["alone"]
    ]
    outputs["the name as words"] = tuple(Entry(p, n, text=" ".join(words(t))) for p, n, t in names)
    outputs["the neighbour, copied"] = (
        Entry(Part.SUMMARY, text=neighbour.summary if neighbour else ""),
    )
    return outputs


def _scores(sample: Sample, docstring: Docstring) -> list[tuple[str, float]]:
    style = style_of(sample.docstring)
    sections = sections_of(sample.docstring.split("\n"), style) if style else []
    pairs = [("summary", first_paragraph(sample.docstring), docstring[0].text)]
    for entry in docstring:
        if entry.part == Part.PARAMETERS and (item := find_item(sections, entry)) and item.text:
            pairs.append(("parameters", first_paragraph(item.text), entry.text))
    return [(part, 100 * _SCORER.score(a, b)["rougeL"].fmeasure) for part, a, b in pairs]
