"""CodeBERT's joint scoring, which reads a question and a function together, as a reranker.

The server does not use it; these two commands show what it would gain and cost.
"""

import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from defscribe.index.texts import SearchText, query_words
from defscribe.index.workspace_index import WorkspaceIndex
from model_export.search.bimodal import NO_DROPOUT
from model_export.search.evaluate import DEPTH, indexed_workspace, print_row, rank_of, read_queries
from model_export.search.pairs import RUN, Pair, pair_batches, read_examples
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_stage

_TOP = 5
_WEIGHTS = (0, 0.02, 0.06, 1000)


def train_reranker(corpus: Path, start: str, output: Path, recipe: Recipe) -> None:
    """Train a model to pick a question's function from among its neighbours in the same file."""
    torch.manual_seed(recipe.seed)
    model = AutoModelForSequenceClassification.from_pretrained(start, num_labels=1, **NO_DROPOUT)
    tokenizer = AutoTokenizer.from_pretrained(start)
    model.get_input_embeddings().requires_grad_(False)

    def loss_of(batch: list[Pair]) -> torch.Tensor:
        runs = [batch[first : first + RUN] for first in range(0, len(batch) - RUN + 1, RUN)]
        pairs = [(question, text) for run in runs for question, _ in run[:2] for _, text in run]
        scores = _scores(model, tokenizer, pairs).view(-1, RUN)
        return functional.cross_entropy(scores, torch.arange(len(scores), device=model.device) % 2)

    batches = partial(pair_batches, read_examples(corpus, "train"), recipe.batch_size)
    run = train(model, batches, loss_of, recipe, output, fresh=model.classifier)
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    record_stage(output, "reranker", recipe, Path(start), **run.facts())


@torch.no_grad()
def evaluate_reranker(checkpoint: Path, cosqa: Path, queries: Path) -> None:
    """Print the search's measures with the top five reordered, at several weights."""
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint)
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    questions, seconds = read_queries(queries), 0.0
    ranks: dict[float, list[float]] = {weight: [] for weight in _WEIGHTS}
    with indexed_workspace(cosqa, True) as root, closing(WorkspaceIndex([root])) as index:
        for question, answer in questions:
            hits, start = index.search(question, DEPTH), time.perf_counter()
            pairs = [(query_words(question), hit.entry.text) for hit in hits[:_TOP]]
            opinions = _scores(model, tokenizer, pairs).tolist()
            seconds += time.perf_counter() - start
            for weight, places in ranks.items():
                order = sorted(range(_TOP), key=lambda n: -hits[n].score - weight * opinions[n])
                entries = [hit.entry for hit in [*(hits[n] for n in order), *hits[_TOP:]]]
                places.append(rank_of(answer, [(each.path, each.name) for each in entries]))
    for weight, places in ranks.items():
        print_row(f"weight {weight}", places)
    print(f"{1000 * seconds / len(questions):.0f} ms a query, in torch")


def _scores(model: Any, tokenizer: Any, pairs: list[tuple[str, SearchText]]) -> torch.Tensor:
    questions = [question for question, _ in pairs]
    functions = [" ".join(text.views[::-1] if text.name else text.views[1:]) for _, text in pairs]
    inputs = tokenizer(
        questions, functions, padding=True, truncation=True, max_length=80, return_tensors="pt"
    )
    return torch.as_tensor(model(**inputs.to(model.device)).logits[:, 0].float())
