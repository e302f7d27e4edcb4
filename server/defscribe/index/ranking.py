"""Rank a workspace's definitions for a question: words and UNIF, the encoder, then matching."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from defscribe.index.entries import IndexEntry
from defscribe.index.store import Store
from defscribe.index.unif import Unif, Vectors
from defscribe.index.vectors import VectorTable, cosines, unpacked

# How many of each store's entries the first pass hands to the encoder.
_CANDIDATES = 500
# A word in more entries than this tells too little to be worth the time of reading them all.
_COMMON_WORD_ENTRIES = 3000
_MOST_WORDS = 12
_USUAL_QUERY_WORDS = 5
# How many of the best hits the third pass looks at.
MATCHED_HITS = 30
# Names in code are a weaker sign than words in a docstring.
_WITHOUT_DOCSTRING = 0.4
_STOP_WORDS = frozenset(
    "a an and are as at be by do does for from how i in is it of on or that the this to we what "  # noqa: SIM905
    "where which with".split()
)


@dataclass(frozen=True)
class ScoreWeights:
    """The weight of each part in the score; zero leaves a part out."""

    words: float = 0.1
    unif: float = 0.3
    encoder: float = 1
    matching: float = 0.5

    def for_query(self, words: str) -> "ScoreWeights":
        """Give shared words more weight in a short query, which is mostly a name to look up."""
        boost = max(1, _USUAL_QUERY_WORDS / len(words.split()))
        return replace(self, words=self.words * boost)


@dataclass(frozen=True)
class IndexSource:
    """A store, and the files in it for which another store has newer text."""

    store: Store
    hidden: Sequence[str] = ()


@dataclass(frozen=True)
class ScoredEntry:
    """An entry that the first pass kept, with its score so far."""

    score: float
    store: Store
    id: int


@dataclass(frozen=True)
class Hit:
    """A search result."""

    entry: IndexEntry
    score: float


def first_pass(
    sources: Sequence[IndexSource],
    words: str,
    vector: Vectors,
    weights: ScoreWeights,
    documented_only: bool = False,
) -> list[ScoredEntry]:
    """Return the best entries by shared rare words and by UNIF, best first."""
    tables = [source.store.table() for source in sources]
    keywords = _keywords(words) if weights.words else []
    word_scores, best_word_score = _word_scores(sources, tables, keywords)

    found = []
    for source, table, by_words in zip(sources, tables, word_scores, strict=True):
        by_unif = table.scores(vector)
        wanted = np.isfinite(by_unif)
        if documented_only:
            wanted &= table.is_documented
        wanted[table.rows_of(source.store.ids_in(source.hidden))] = False
        rows = np.flatnonzero(wanted)
        scores = weights.unif * by_unif[rows] + weights.words * by_words[rows] / best_word_score
        if len(rows) > _CANDIDATES:
            best = np.argpartition(-scores, _CANDIDATES)[:_CANDIDATES]
            rows, scores = rows[best], scores[best]
        for score, number in zip(scores.tolist(), table.ids[rows].tolist(), strict=True):
            found.append(ScoredEntry(score, source.store, number))
    return _best_first(found)[:_CANDIDATES]


def second_pass(
    candidates: list[ScoredEntry], vector: Vectors, weights: ScoreWeights
) -> list[ScoredEntry]:
    """Add the encoder's cosine, and drop entries that another process has removed.

    An entry that the encoder has not read yet gets the cosine that its first score predicts.
    """
    encodings = {store: store.encodings(ids) for store, ids in ids_by_store(candidates).items()}
    candidates = [each for each in candidates if each.id in encodings[each.store]]
    encoded = {
        row: encoding
        for row, each in enumerate(candidates)
        if (encoding := encodings[each.store][each.id])
    }
    first_scores = np.array([each.score for each in candidates])
    estimates = first_scores / (weights.words + weights.unif or 1)
    if encoded:
        rows, measured = list(encoded), cosines(unpacked(list(encoded.values())), vector)
        estimates += np.mean(measured - estimates[rows])
        estimates[rows] = measured
    scores = (first_scores + weights.encoder * estimates).tolist()
    return _best_first(
        [
            ScoredEntry(score, each.store, each.id)
            for score, each in zip(scores, candidates, strict=True)
        ]
    )


def third_pass(hits: list[Hit], words: str, unif: Unif, weights: ScoreWeights) -> list[Hit]:
    """Favour those of the best hits that have something like every word of the question.

    One vector for a whole function can be close to a question while missing its key word.
    """
    if not hits or not weights.matching:
        return hits
    shares = unif.matched_shares(words, [hit.entry.text.bag for hit in hits[:MATCHED_HITS]])
    gains = (shares - shares.mean()).tolist()
    # The hits that were not looked at must not overtake those that were.
    gains += [min(gains)] * (len(hits) - len(gains))
    rescored = []
    for hit, gain in zip(hits, gains, strict=True):
        weight = weights.matching
        if not hit.entry.text.summary:
            weight *= _WITHOUT_DOCSTRING
        rescored.append(Hit(hit.entry, round(hit.score + weight * gain, 4)))
    return sorted(rescored, key=lambda hit: -hit.score)


def hits_of(candidates: list[ScoredEntry]) -> list[Hit]:
    """Look up the entries of some candidates."""
    entries = {store: store.entries(ids) for store, ids in ids_by_store(candidates).items()}
    return [
        Hit(entries[each.store][each.id], round(each.score, 4))
        for each in candidates
        if each.id in entries[each.store]
    ]


def ids_by_store(candidates: list[ScoredEntry]) -> dict[Store, list[int]]:
    """Group the ids of some candidates, so that each store is asked once."""
    ids = defaultdict(list)
    for each in candidates:
        ids[each.store].append(each.id)
    return ids


def _keywords(words: str) -> list[str]:
    return [word for word in dict.fromkeys(words.split()) if word not in _STOP_WORDS][:_MOST_WORDS]


def _word_scores(
    sources: Sequence[IndexSource], tables: list[VectorTable], keywords: list[str]
) -> tuple[list[Vectors], float]:
    """Return each table's scores for shared words, and the score of an entry that had them all.

    A word counts by its inverse document frequency over all stores. BM25 is not used, because its
    scores from two stores cannot be compared.
    """
    total = sum(len(table.ids) for table in tables)
    scores = [np.zeros(len(table.ids), np.float32) for table in tables]
    best_score = 0.0
    for word in keywords:
        matches = [source.store.ids_with_word(word, _COMMON_WORD_ENTRIES) for source in sources]
        count = sum(map(len, matches))
        if 0 < count < _COMMON_WORD_ENTRIES:
            idf = math.log(1 + total / count)
            best_score += idf
            for table_scores, table, ids in zip(scores, tables, matches, strict=True):
                table_scores[table.rows_of(ids)] += idf
    return scores, best_score or 1


def _best_first(entries: list[ScoredEntry]) -> list[ScoredEntry]:
    return sorted(entries, key=lambda each: (-each.score, each.id))
