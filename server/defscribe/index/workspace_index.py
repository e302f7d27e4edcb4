"""Everything that is known of a workspace: its folders' databases, under any unsaved text."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial, wraps
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from defscribe.errors import DefscribeError
from defscribe.index.folder import FolderIndex, indexed
from defscribe.index.ranking import (
    MATCHED,
    Hit,
    IndexSource,
    Mix,
    first_pass,
    hits_of,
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

_LIKENESS = Mix(words=0.1, unif=0.35)
_TRIES = 3
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def rebuild_if_corrupt(
    method: Callable[Concatenate["WorkspaceIndex", P], T],
) -> Callable[Concatenate["WorkspaceIndex", P], T]:
    """Make a function of the index start again on fresh databases if they prove damaged."""

    @wraps(method)
    def guarded(index: "WorkspaceIndex", /, *arguments: P.args, **options: P.kwargs) -> T:
        try:
            try:
                return method(index, *arguments, **options)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", _DAMAGE[0]) & 0xFF not in _DAMAGE:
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
        """The fast model."""
        return Unif()

    @cached_property
    def encoder(self) -> "Encoder":
        """The better model."""
        from defscribe.index.encoder import Encoder

        return Encoder(workers=self.workers)

    def close(self) -> None:
        """Close every database."""
        self._unsaved.close()
        for folder in self.folders:
            folder.close()

    @rebuild_if_corrupt
    def refresh(
        self, seconds: float | None = None, progress: Callable[[float], object] = bool
    ) -> None:
        """Bring words and UNIF up to date with the disk, or as far as some seconds allow."""
        self._refresh(seconds, progress)

    def _refresh(
        self, seconds: float | None = None, progress: Callable[[float], object] = bool
    ) -> None:
        start = time.monotonic()
        for folder in self.folders:
            changed, gone = folder.changes(deadline=start + seconds / 2 if seconds else None)
            for done in folder.update(changed, gone, self.unif):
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
            indexed(path, stamp, partial(Module, texts[path]), self.unif)
            for path, stamp in new.items()
            if old.get(path) != stamp
        ]
        known: Encodings = {}
        for path, folder in product(new.keys() - old.keys(), self.folders):
            known |= folder.store.encodings_in(path)
        if files or old.keys() - new.keys():
            self._unsaved.put(files, old.keys() - new.keys(), known)

    @rebuild_if_corrupt
    def search(self, query: str, limit: int, encode: int = 0, mix: Mix | None = None) -> list[Hit]:
        """Return the definitions that best answer a question.

        Args:
            query: Any text.
            limit: How many to return at most.
            encode: How many of the best the encoder may read now, if it has not yet.
            mix: The weights of the parts, for measuring them.
        """
        if not (words := query_words(query)) or limit < 1:
            return []
        mix = (mix or Mix()).for_query(words)
        vector = self.encoder.encode([[words]])[0]
        # Another process may replace entries between the passes; the next try has the new ones.
        for _ in range(_TRIES):
            first = first_pass(self._sources(), words, self.unif.of_query(words), mix)
            for store in {each.store for each in first[:encode]}:
                known = store.encodings([each.id for each in first[:encode] if each.store is store])
                self._encode(store, [number for number, found in known.items() if not found])
            hits = hits_of(second_pass(first, vector, mix)[: max(limit, MATCHED)])
            if len(hits) == min(len(first), max(limit, MATCHED)):
                break
        return third_pass(hits, words, self.unif, mix)[:limit]

    @rebuild_if_corrupt
    def documented_like(self, text: SearchText, limit: int) -> list[Hit]:
        """Return the documented functions that are most like some code."""
        vector = self.unif.of_code(text.bag)
        return hits_of(
            first_pass(self._sources(), text.name, vector, _LIKENESS, documented_only=True)[:limit]
        )

    @rebuild_if_corrupt
    def code_around(self, path: str, most: int) -> dict[str, bytes]:
        """Return about `most` bytes of bare code by path, from the files nearest to one."""
        own = [each for each in self.folders if Path(path).is_relative_to(each.root)]
        stores = [each.store for each in (own or self.folders)[:1]] + [self._unsaved]
        return {k: v for store in stores for k, v in store.code_around(path, most).items()}

    @rebuild_if_corrupt
    def habits(self) -> Counter[str]:
        """Count saved docstrings by style, and classes by where `__init__` is told of."""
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
        for source in self._sources()[: 1 if unsaved_only else None]:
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
