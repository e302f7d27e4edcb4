"""Measure search on CoSQA: each part by the index's own code, and the whole through the server."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from defscribe.index.indexing import index_fully
from defscribe.index.ranking import ScoreWeights
from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.models.runtime.machine import most_threads
from defscribe.syntax.module import Module
from model_export.bench.editor import start_editor
from model_export.bench.functions import without_docstrings

DEPTH = 100

_ALL = ScoreWeights()
# With weights this small the first pass still picks the candidates, but has no say in their order.
_PARTS = {
    "words alone": ScoreWeights(1, 0, 0, 0),
    "UNIF alone": ScoreWeights(0, 1, 0, 0),
    "encoder alone": ScoreWeights(_ALL.words / 1000, _ALL.unif / 1000, 1, 0),
    "without words": replace(_ALL, words=0),
    "without UNIF": replace(_ALL, unif=_ALL.unif / 1000, matching=0),
    "without the encoder": replace(_ALL, encoder=0),
    "without matching": replace(_ALL, matching=0),
}


def read_queries(path: Path) -> list[tuple[str, str]]:
    """Return each question with the name of the file that holds its answer."""
    return [(each["doc"], f"{each['retrieval_idx']}.py") for each in json.loads(path.read_bytes())]


@contextmanager
def indexed_workspace(cosqa: Path, with_docstrings: bool) -> Iterator[Path]:
    """Yield a fully indexed folder with one file for each function, using a cache of its own."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve() / "workspace"
        root.mkdir()
        for code, number in json.loads((cosqa / "code_idx_map.txt").read_bytes()).items():
            module = Module(code)
            if not with_docstrings:
                module = without_docstrings(module, module.definitions)
            (root / f"{number}.py").write_text(module.text, "utf-8")
        with mock.patch.dict(os.environ, DEFSCRIBE_CACHE=name):
            index_fully([root], lambda stage, share: None, lambda: None, most_threads())
            yield root


def rank_of(answer: str, results: list[tuple[str, str]]) -> float:
    """Return the place of a file's function among (path, qualified name), or infinity."""
    for rank, (path, name) in enumerate(results, 1):
        is_nested = "." in name
        if path.endswith(os.sep + answer) and not is_nested:
            return rank
    return np.inf


def retrieval_scores(answer_ranks: list[float]) -> dict[str, float]:
    """Return MRR, top-1, top-5, top-10 and NDCG in per cent, given each question's one answer."""
    ranks = np.array(answer_ranks)
    by_question = {
        "MRR": 1 / ranks,
        "top 1": ranks <= 1,
        "top 5": ranks <= 5,
        "top 10": ranks <= 10,
        "NDCG": 1 / np.log2(1 + ranks),
    }
    return {name: 100 * float(np.mean(scores)) for name, scores in by_question.items()}


def print_row(label: str, ranks: list[float]) -> None:
    """Print the scores as a row of a Markdown table."""
    cells = [f"{score:.1f}" for score in retrieval_scores(ranks).values()]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


async def evaluate_search(cosqa: Path, queries: Path) -> None:
    """Print one table for the functions as they are, and one for them without docstrings."""
    questions = read_queries(queries)
    for with_docstrings in (True, False):
        title = "with docstrings" if with_docstrings else "docstrings removed"
        print(f"\n| {title} | MRR | top 1 | top 5 | top 10 | NDCG |\n|{'---|' * 6}")
        with indexed_workspace(cosqa, with_docstrings) as root:
            with closing(WorkspaceIndex([root])) as index:
                for label, weights in _PARTS.items():
                    ranks = []
                    for question, answer in questions:
                        hits = index.search(question, DEPTH, weights=weights)
                        ranks.append(rank_of(answer, [(h.entry.path, h.entry.name) for h in hits]))
                    print_row(label, ranks)
            async with start_editor(root) as editor:
                ranks = []
                for question, answer in questions:
                    found = await editor.request(
                        "defscribe/search", {"query": question, "limit": DEPTH}
                    )
                    ranks.append(
                        rank_of(answer, [(h["location"]["uri"], h["name"]) for h in found])
                    )
                print_row("all, through the server", ranks)
