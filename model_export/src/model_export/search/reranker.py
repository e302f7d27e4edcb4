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

from defscribe.index.ranking import Hit
from defscribe.index.texts import SearchText, query_words
from defscribe.index.workspace_index import WorkspaceIndex
from model_export.search.bimodal import NO_DROPOUT
from model_export.search.evaluate import DEPTH, indexed_workspace, print_row, rank_of, read_queries
from model_export.search.pairs import GROUP_SIZE, Pair, pair_batches, read_examples
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_stage

_TOP = 5
_QUESTIONS_PER_GROUP = 2
_WEIGHTS = (0, 0.02, 0.06, 1000)


def train_reranker(corpus: Path, start: str, output: Path, recipe: Recipe) -> None:
    """Train a model to pick a question's function from among its neighbours in the same file."""
    torch.manual_seed(recipe.seed)
    model = AutoModelForSequenceClassification.from_pretrained(start, num_labels=1, **NO_DROPOUT)
    tokenizer = AutoTokenizer.from_pretrained(start)
    model.get_input_embeddings().requires_grad_(False)

    def loss_of(batch: list[Pair]) -> torch.Tensor:
        pairs, answers = training_pairs(batch)
        scores = joint_scores(model, tokenizer, pairs).view(-1, GROUP_SIZE)
        return functional.cross_entropy(scores, torch.tensor(answers, device=model.device))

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
            scores = joint_scores(model, tokenizer, pairs).tolist()
            seconds += time.perf_counter() - start
            for weight, places in ranks.items():
                entries = [hit.entry for hit in reranked(hits, scores, weight)]
                places.append(rank_of(answer, [(each.path, each.name) for each in entries]))
    for weight, places in ranks.items():
        print_row(f"weight {weight}", places)
    print(f"{1000 * seconds / len(questions):.0f} ms a query, in torch")


def reranked(hits: list[Hit], scores: list[float], weight: float) -> list[Hit]:
    """Reorder the first hits, adding a weighted score to each one's own. The rest stay behind."""
    totals = [hit.score + weight * score for hit, score in zip(hits, scores, strict=False)]
    order = sorted(range(len(totals)), key=lambda index: -totals[index])
    return [hits[index] for index in order] + hits[len(order) :]


def training_pairs(batch: list[Pair]) -> tuple[list[Pair], list[int]]:
    """Pair some questions with each function of their group, and say which function is right."""
    pairs, answers = [], []
    for first in range(0, len(batch) - GROUP_SIZE + 1, GROUP_SIZE):
        group = batch[first : first + GROUP_SIZE]
        for answer, (question, _) in enumerate(group[:_QUESTIONS_PER_GROUP]):
            pairs += [(question, text) for _, text in group]
            answers.append(answer)
    return pairs, answers


def joint_scores(model: Any, tokenizer: Any, pairs: list[Pair]) -> torch.Tensor:
    """Return the model's score for each question with its function."""
    questions = [question for question, _ in pairs]
    functions = [_function_text(text) for _, text in pairs]
    inputs = tokenizer(
        questions, functions, padding=True, truncation=True, max_length=80, return_tensors="pt"
    )
    return torch.as_tensor(model(**inputs.to(model.device)).logits[:, 0].float())


def _function_text(text: SearchText) -> str:
    code, *summary = text.views
    # The name is blank where it is the question, and the code would give it away.
    return " ".join([*summary, code] if text.name else summary)
