"""The scores, all from libraries, and the way that an evaluation has its outputs written."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any

import sacrebleu
from rouge_score.rouge_scorer import RougeScorer

from defscribe.models.decoding import Decoder

# Runs works on the model, and returns their results, with None for each that failed.
Generate = Callable[[Sequence[Callable[[Decoder], Any]]], list[Any]]
# What an author wrote, and what the model did.
Pair = tuple[str, str]


def rouge(pairs: Sequence[Pair], kind: str = "rougeL") -> tuple[float, ...]:
    """Return the mean precision, recall and F1 of one kind of ROUGE, without stemming."""
    scorer = RougeScorer([kind])
    scores = [scorer.score(*pair)[kind] for pair in pairs]
    return tuple(100 * statistics.mean(column) for column in zip(*scores, strict=True))


def bleu(pairs: Sequence[Pair]) -> float:
    """Return corpus BLEU on the tokens of mteval-v13a, which split as those of Moses do."""
    references, outputs = zip(*pairs, strict=True)
    return float(sacrebleu.corpus_bleu(outputs, [references], force=True).score)


def all_rouges(pairs: Sequence[Pair]) -> str:
    """Return ROUGE-1, -2 and -L, each as precision/recall/F1."""
    told = {kind: "/".join(f"{n:.1f}" for n in rouge(pairs, f"rouge{kind}")) for kind in "12L"}
    return ", ".join(f"ROUGE-{kind} {figures}" for kind, figures in told.items())
