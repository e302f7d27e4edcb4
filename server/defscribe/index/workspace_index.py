"""A workspace's index: the database of each folder, overlaid with any unsaved text."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial, wraps
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from defscribe.errors import DefscribeError
from defscribe.index.folder import FolderIndex, prepare_file
from defscribe.index.ranking import (
    MATCHED_HITS,
    Hit,
    IndexSource,
    ScoreWeights,
    first_pass,
    hits_of,
    ids_by_store,
    second_pass,
    third_pass,
)
from defscribe.index.store import Encodings, Store
from defscribe.index.texts import SearchText, query_words
from defscribe.index.unif import Unif
from defscribe.syntax.module import Module

if TYPE_CHECKING:
    from defscribe.index.encoder import Encoder

P = ParamSpec("P")
T = TypeVar("T")

_SIMILARITY_WEIGHTS = ScoreWeights(words=0.1, unif=0.35)
_TRIES = 3
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def _is_corruption(error: sqlite3.DatabaseError) -> bool:
    # An error without a code is our own, raised because the tables disagree.
    extended_code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
    return extended_code & 0xFF in _CORRUPTION_CODES


def rebuild_if_corrupt(
    method: Callable[Concatenate["WorkspaceIndex", P], T],
) -> Callable[Concatenate["WorkspaceIndex", P], T]:
    """Make a method of the index start again on fresh databases if they prove damaged."""

    @wraps(method)
    def guarded(index: "WorkspaceIndex", /, *arguments: P.args, **options: P.kwargs) -> T:
        try:
            try:
                return method(index, *arguments, **options)
            except sqlite3.DatabaseError as error:
                if not _is_corruption(error):
                    raise
                for folder in index.folders:
                    folder.discard()
                index.on_damage()
                return method(index, *arguments, **options)
        except (sqlite3.Error, OSError) as error:
            raise DefscribeError(f"the index cannot be used: {error}") from error

    return guarded


class WorkspaceIndex:
    """The index as features see it. One thread at a time may use it.

    Attributes:
        folders: The workspace's folders.
        on_damage: Called after damaged databases were deleted, to have them filled again.
        workers: How many cores the encoder may use.
    """

    def __init__(
        self, roots: Iterable[Path], workers: int = 1, on_damage: Callable[[], object] | None = None
    ) -> None:
        resolved = {root.resolve() for root in roots}
        outermost = [root for root in resolved if resolved.isdisjoint(root.parents)]
        self.folders = [FolderIndex(root) for root in sorted(outermost)]
        self.on_damage = on_damage or self._refresh
        self.workers = workers
        self._unsaved = Store()

    @cached_property
    def unif(self) -> Unif:
        """The model that scores every entry."""
        return Unif()

    @cached_property
    def encoder(self) -> "Encoder":
        """The slower and better model, which scores the best entries again."""
        from defscribe.index.encoder import Encoder

        return Encoder(workers=self.workers)

    def close(self) -> None:
        """Close every database."""
        self._unsaved.close()
        for folder in self.folders:
            folder.close()

    @rebuild_if_corrupt
    def refresh(
        self, seconds: float | None = None, progress: Callable[[float], object] | None = None
    ) -> None:
        """Bring words and UNIF up to date with the disk, or as far as some seconds allow."""
        self._refresh(seconds, progress)

    def _refresh(
        self, seconds: float | None = None, progress: Callable[[float], object] | None = None
    ) -> None:
        start = time.monotonic()
        for folder in self.folders:
            changed, gone = folder.changes(deadline=start + seconds / 2 if seconds else None)
            for done in folder.update(changed, gone, self.unif):
                if progress:
                    progress(done / len(changed))
                if seconds and time.monotonic() > start + seconds:
                    break

    @rebuild_if_corrupt
    def refresh_path(self, path: Path, most: int) -> bool:
        """Take in a change to one file or folder, unless more than `most` files changed in it."""
        for folder in self.folders:
            if path.is_relative_to(folder.root):
                changed, gone = folder.changes(path)
                if len(changed) > most:
                    return False
                list(folder.update(changed, gone, self.unif))
        return True

    @rebuild_if_corrupt
    def overlay(self, texts: Mapping[str, str]) -> None:
        """Let open documents, by path or URI, stand in for their files in this process alone."""
        old = self._unsaved.stamps()
        new = {
            path: str(hash(text))
            for path, text in texts.items()
            if not any(folder.has_saved(path, text) for folder in self.folders)
        }
        files = [
            prepare_file(path, stamp, partial(Module, texts[path]), self.unif)
            for path, stamp in new.items()
            if old.get(path) != stamp
        ]
        known: Encodings = {}
        for path, folder in product(new.keys() - old.keys(), self.folders):
            known |= folder.store.encodings_in(path)
        saved_or_closed = old.keys() - new.keys()
        if files or saved_or_closed:
            self._unsaved.put(files, saved_or_closed, known)

    @rebuild_if_corrupt
    def search(
        self, query: str, limit: int, encode: int = 0, weights: ScoreWeights | None = None
    ) -> list[Hit]:
        """Return the definitions that best answer a question.

        Args:
            query: Any text.
            limit: How many to return at most.
            encode: How many of the best the encoder may read now, if it has not yet.
            weights: The weights of the parts, for measuring them.
        """
        words = query_words(query)
        if not words or limit < 1:
            return []
        weights = (weights or ScoreWeights()).for_query(words)
        vector = self.encoder.encode([[words]])[0]
        wanted = max(limit, MATCHED_HITS)
        # Another process may replace entries between the passes; the next try has the new ones.
        for _ in range(_TRIES):
            first = first_pass(self._sources(), words, self.unif.of_query(words), weights)
            for store, ids in ids_by_store(first[:encode]).items():
                known = store.encodings(ids)
                self._encode(store, [number for number, found in known.items() if not found])
            hits = hits_of(second_pass(first, vector, weights)[:wanted])
            if len(hits) == min(len(first), wanted):
                break
        return third_pass(hits, words, self.unif, weights)[:limit]

    @rebuild_if_corrupt
    def documented_like(self, text: SearchText, limit: int) -> list[Hit]:
        """Return the documented functions that are most like some code."""
        vector = self.unif.of_code(text.bag)
        found = first_pass(
            self._sources(), text.name, vector, _SIMILARITY_WEIGHTS, documented_only=True
        )
        return hits_of(found[:limit])

    @rebuild_if_corrupt
    def code_around(self, path: str, most: int) -> dict[str, bytes]:
        """Return about `most` bytes of bare code by path, from the files nearest to one."""
        own = [each for each in self.folders if Path(path).is_relative_to(each.root)]
        folders = own or self.folders
        saved = folders[0].store.code_around(path, most) if folders else {}
        return saved | self._unsaved.code_around(path, most)

    @rebuild_if_corrupt
    def habits(self) -> Counter[str]:
        """Count saved docstrings by style, and classes by where they document `__init__`."""
        return sum((folder.store.habits() for folder in self.folders), Counter[str]())

    @rebuild_if_corrupt
    def paths_ending(self, suffix: str) -> set[str]:
        """Return the workspace's files whose paths end in a suffix."""
        return {path for source in self._sources() for path in source.store.paths_ending(suffix)}

    @rebuild_if_corrupt
    def count(self) -> int:
        """Return how many definitions there are in saved files."""
        return sum(folder.store.count() for folder in self.folders)

    @rebuild_if_corrupt
    def count_unencoded(self) -> int:
        """Return how many entries the encoder has yet to read."""
        return sum(len(source.store.unencoded()) for source in self._sources())

    @rebuild_if_corrupt
    def encode_some(self, most: int, unsaved_only: bool = False) -> int:
        """Have the encoder read up to `most` entries, the newest first, and return how many."""
        sources = [IndexSource(self._unsaved)] if unsaved_only else self._sources()
        for source in sources:
            if ids := source.store.unencoded(most):
                self._encode(source.store, ids)
                return len(ids)
        return 0

    def _encode(self, store: Store, ids: list[int]) -> None:
        entries = store.entries(ids)
        if len(entries) < len(store.encodings(ids)):
            raise sqlite3.DatabaseError("the index's tables disagree")
        if entries:
            vectors = self.encoder.encode([entry.text.views for entry in entries.values()])
            store.put_encodings(dict(zip(entries, vectors, strict=True)))

    def _sources(self) -> list[IndexSource]:
        hidden = list(self._unsaved.stamps())
        return [
            IndexSource(self._unsaved),
            *(IndexSource(folder.store, hidden) for folder in self.folders),
        ]
