"""Rank a workspace's definitions for a question: words and UNIF, the encoder, then matching."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from defscribe.index.entries import IndexEntry
from defscribe.index.store import Store
from defscribe.index.unif import Unif, Vectors
from defscribe.index.vectors import cosines, unpacked

# How many of each store's entries the first pass hands to the encoder.
_CANDIDATES = 500
# A word in more entries than this tells too little to be worth the time of reading them all.
_COMMON = 3000
_MOST_WORDS = 12
_USUAL_LENGTH = 5
MATCHED = 30
# Names in code are a weaker sign than words in a docstring.
_WITHOUT_DOCSTRING = 0.4
_STOP_WORDS = frozenset(
    "a an and are as at be by do does for from how i in is it of on or that the this to we what "  # noqa: SIM905
    "where which with".split()
)


@dataclass(frozen=True)
class Mix:
    """The weight of each part in the score; zero leaves a part out."""

    words: float = 0.1
    unif: float = 0.3
    encoder: float = 1
    matching: float = 0.5

    def for_query(self, words: str) -> "Mix":
        """Give shared words more weight in a short query, which is mostly a name to look up."""
        return replace(self, words=self.words * max(1, _USUAL_LENGTH / len(words.split())))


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
    mix: Mix,
    documented_only: bool = False,
) -> list[ScoredEntry]:
    """Return the best entries by shared rare words and by UNIF, best first.

    BM25 is not used, because its scores from two stores cannot be compared. A word counts by how
    rare it is in all of them.
    """
    tables = [source.store.table() for source in sources]
    total = sum(len(table.ids) for table in tables)
    shared = [np.zeros(len(table.ids), np.float32) for table in tables]
    rarities = 0.0
    for word in [w for w in dict.fromkeys(words.split()) if w not in _STOP_WORDS][:_MOST_WORDS]:
        holders = [source.store.holding(word, _COMMON) for source in sources] if mix.words else []
        if 0 < (count := sum(map(len, holders))) < _COMMON:
            rarities += (rarity := math.log(1 + total / count))
            for scores, table, ids in zip(shared, tables, holders, strict=True):
                scores[table.rows_of(ids)] += rarity

    found = []
    for source, table, by_words in zip(sources, tables, shared, strict=True):
        by_unif = table.scores(vector)
        wanted = np.isfinite(by_unif) & (table.is_documented if documented_only else True)
        wanted[table.rows_of(source.store.ids_in(source.hidden))] = False
        rows = np.flatnonzero(wanted)
        scores = mix.unif * by_unif[rows] + mix.words * by_words[rows] / (rarities or 1)
        best = (
            np.argpartition(-scores, _CANDIDATES)[:_CANDIDATES]
            if len(rows) > _CANDIDATES
            else slice(None)
        )
        pairs = zip(scores[best].tolist(), table.ids[rows[best]].tolist(), strict=True)
        found += [ScoredEntry(score, source.store, number) for score, number in pairs]
    return sorted(found, key=lambda each: (-each.score, each.id))[:_CANDIDATES]


def second_pass(candidates: list[ScoredEntry], vector: Vectors, mix: Mix) -> list[ScoredEntry]:
    """Add the encoder's opinion, and drop entries that another process has removed.

    An entry that the encoder has not read yet gets the opinion that its first score predicts.
    """
    encodings = {
        store: store.encodings([each.id for each in candidates if each.store is store])
        for store in {each.store for each in candidates}
    }
    candidates = [each for each in candidates if each.id in encodings[each.store]]
    vectors = [encodings[each.store][each.id] for each in candidates]
    first = np.array([each.score for each in candidates])
    opinions = first / (mix.words + mix.unif or 1)
    if known := [index for index, each in enumerate(vectors) if each]:
        real = cosines(unpacked([each for each in vectors if each]), vector)
        opinions += np.mean(real - opinions[known])
        opinions[known] = real
    scores = (first + mix.encoder * opinions).tolist()
    rescored = [
        ScoredEntry(s, each.store, each.id) for s, each in zip(scores, candidates, strict=True)
    ]
    return sorted(rescored, key=lambda each: (-each.score, each.id))


def third_pass(hits: list[Hit], words: str, unif: Unif, mix: Mix) -> list[Hit]:
    """Favour those of the best hits that have something like every word of the question.

    One vector for a whole function can be close to a question while missing its key word.
    """
    if not hits or not mix.matching:
        return hits
    shares = unif.matched_shares(words, [hit.entry.text.bag for hit in hits[:MATCHED]])
    gains = (shares - shares.mean()).tolist()
    gains += [min(gains)] * (len(hits) - len(gains))
    weights = (mix.matching * (1 if hit.entry.text.summary else _WITHOUT_DOCSTRING) for hit in hits)
    rescored = (
        Hit(hit.entry, round(hit.score + weight * gain, 4))
        for hit, weight, gain in zip(hits, weights, gains, strict=True)
    )
    return sorted(rescored, key=lambda hit: -hit.score)


def hits_of(candidates: list[ScoredEntry]) -> list[Hit]:
    """Look up the entries of some candidates."""
    entries = {
        store: store.entries([each.id for each in candidates if each.store is store])
        for store in {each.store for each in candidates}
    }
    found = ((entries[each.store].get(each.id), each.score) for each in candidates)
    return [Hit(entry, round(score, 4)) for entry, score in found if entry]
