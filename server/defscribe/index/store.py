"""The index's tables in SQLite, on disk for saved files and in memory for unsaved ones."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from defscribe.index.entries import IndexEntry
from defscribe.index.texts import SearchText
from defscribe.index.unif import Vectors
from defscribe.index.vectors import VectorTable, packed

# Raise this when the tables or the texts in them change; the index is then made anew.
FORMAT = 4

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, habits TEXT);
CREATE TABLE IF NOT EXISTS sources (path TEXT PRIMARY KEY, code BLOB);
CREATE TABLE IF NOT EXISTS definitions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, name TEXT, line INTEGER, column INTEGER,
    is_class INTEGER, docstring TEXT, example TEXT, code TEXT
);
CREATE INDEX IF NOT EXISTS by_path ON definitions (path);
CREATE TABLE IF NOT EXISTS unif (id INTEGER PRIMARY KEY, is_documented INTEGER, vector BLOB);
CREATE TABLE IF NOT EXISTS encodings (id INTEGER PRIMARY KEY, vector BLOB);
CREATE INDEX IF NOT EXISTS unencoded ON encodings (id) WHERE vector IS NULL;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(name, summary, terms, tokenize=porter);
"""
_SELECT_ENTRIES = """
SELECT d.id, path, d.name, line, column, is_class, docstring, example, w.name, summary, terms, code
FROM definitions d JOIN words w ON w.rowid = d.id
"""
_IN_LIST = "IN (SELECT value FROM json_each(?))"

Encodings = dict[SearchText, bytes | None]


@dataclass(frozen=True)
class IndexedFile:
    """A file, ready to be stored.

    Attributes:
        path: Its absolute path, or an unsaved document's URI.
        stamp: Anything that changes when the file does.
        entries: Its definitions.
        vectors: UNIF's vector for each.
        habits: Each docstring style, and each place of `__init__`'s parameters, that it shows.
        code: Its bare code, in which line completion looks for matches.
    """

    path: str
    stamp: str
    entries: list[IndexEntry]
    vectors: list[Vectors]
    habits: list[str]
    code: bytes


class Store:
    """One database. Several processes may have the same file open; one thread uses each store."""

    def __init__(self, file: Path | None = None) -> None:
        self._database = sqlite3.connect(
            file or ":memory:", timeout=30, isolation_level=None, check_same_thread=False
        )
        self._table = VectorTable()
        self._removed: list[int] = []
        try:
            self._database.executescript(
                f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}"
            )
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        """Close the database."""
        self._database.close()

    def stamps(self, prefix: str = "") -> dict[str, str]:
        """Return the stamp of each file whose path starts with a prefix."""
        query = "SELECT path, stamp FROM files WHERE path BETWEEN ? AND ?"
        return dict(self._database.execute(query, (prefix, prefix + "\U0010ffff")))

    def count(self) -> int:
        """Return the number of entries."""
        return int(self._database.execute("SELECT count(*) FROM encodings").fetchone()[0])

    def paths_ending(self, suffix: str) -> list[str]:
        """Return the paths that end in a suffix."""
        query = "SELECT path FROM files WHERE substr(path, ?) = ?"
        return [path for (path,) in self._database.execute(query, (-len(suffix), suffix))]

    def code_around(self, path: str, most: int) -> dict[str, bytes]:
        """Return about `most` bytes of the files whose paths are next in order to one."""
        query = "SELECT path, code FROM sources WHERE path {} ? ORDER BY path {}"
        found = {}
        with (
            closing(self._database.execute(query.format(">", "ASC"), (path,))) as later,
            closing(self._database.execute(query.format("<=", "DESC"), (path,))) as earlier,
        ):
            alternating = chain.from_iterable(zip_longest(later, earlier))
            for other, code in filter(None, alternating):
                if most <= 0:
                    break
                found[other] = code
                most -= len(code)
        return found

    def habits(self) -> Counter[str]:
        """Count each habit over all files."""
        query = (
            "SELECT key, sum(value) FROM files, json_each(habits) WHERE habits != '{}' GROUP BY 1"
        )
        return Counter(dict(self._database.execute(query)))

    def encodings_in(self, path: str) -> Encodings:
        """Return the encoder's vector, or None, for the text of each of a file's entries."""
        entries = self._entries("path = ?", path)
        encodings = self.encodings(list(entries))
        return {entry.text: encodings.get(number) for number, entry in entries.items()}

    def put(
        self,
        files: Iterable[IndexedFile],
        removed: Iterable[str] = (),
        known: Encodings | None = None,
    ) -> None:
        """Replace some files' entries and remove others', all at once.

        A definition whose text is unchanged keeps its encoding, even if its file was renamed,
        or else takes the one that is `known` for it.
        """
        files = list(files)
        with self._transaction():
            known = dict(known or {})
            for path in [*removed, *(file.path for file in files)]:
                known |= self._remove(path)
            for file in files:
                row = (file.path, file.stamp, json.dumps(Counter(file.habits)))
                self._database.execute("INSERT INTO files VALUES (?, ?, ?)", row)
                self._database.execute("INSERT INTO sources VALUES (?, ?)", (file.path, file.code))
                for entry, vector in zip(file.entries, file.vectors, strict=True):
                    self._insert(entry, vector, known.get(entry.text))

    def entries(self, ids: Sequence[int]) -> dict[int, IndexEntry]:
        """Return the entries that still exist, by id."""
        return self._entries(f"d.id {_IN_LIST}", json.dumps(list(ids)))

    def ids_in(self, paths: Iterable[str]) -> list[int]:
        """Return the ids of the entries of some files."""
        query = f"SELECT id FROM definitions WHERE path {_IN_LIST}"
        return [number for (number,) in self._database.execute(query, (json.dumps(list(paths)),))]

    def ids_with_word(self, word: str, most: int) -> list[int]:
        """Return the ids of up to `most` entries that have a word, or another form of it."""
        query = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
        phrase = '"' + word.replace('"', '""') + '"'
        return [number for (number,) in self._database.execute(query, (phrase, most))]

    def table(self) -> VectorTable:
        """Return UNIF's vectors, with those that any process has added since the last call."""
        query = "SELECT id, is_documented, vector FROM unif WHERE id > ? ORDER BY id"
        rows = self._database.execute(query, (self._table.last_id,))
        while chunk := rows.fetchmany(10_000):
            self._table.extend(chunk)
        return self._table

    def encodings(self, ids: Sequence[int]) -> dict[int, bytes | None]:
        """Return the packed encoder's vector, or None, of each entry that still exists."""
        query = f"SELECT id, vector FROM encodings WHERE id {_IN_LIST}"
        found = dict(self._database.execute(query, (json.dumps(list(ids)),)))
        self._table.drop([number for number in ids if number not in found])
        return found

    def unencoded(self, most: int = -1) -> list[int]:
        """Return the ids of entries that the encoder has yet to read, the newest first."""
        query = "SELECT id FROM encodings WHERE vector IS NULL ORDER BY id DESC LIMIT ?"
        return [number for (number,) in self._database.execute(query, (most,))]

    def put_encodings(self, vectors: dict[int, Vectors]) -> None:
        """Keep the encoder's vectors of some entries."""
        rows = [(packed(vector), number) for number, vector in vectors.items()]
        with self._transaction():
            self._database.executemany("UPDATE encodings SET vector = ? WHERE id = ?", rows)

    def _entries(self, condition: str, value: str) -> dict[int, IndexEntry]:
        rows = self._database.execute(f"{_SELECT_ENTRIES} WHERE {condition}", (value,))
        entries = {}
        for number, path, name, line, column, is_class, docstring, example, *text in rows:
            entries[number] = IndexEntry(
                path, name, line, column, bool(is_class), docstring, example, SearchText(*text)
            )
        return entries

    def _insert(self, entry: IndexEntry, vector: Vectors, encoding: bytes | None) -> None:
        run, text = self._database.execute, entry.text
        place = (entry.path, entry.name, entry.line, entry.column, entry.is_class)
        row = (*place, entry.docstring, entry.example, text.code)
        number = run("INSERT INTO definitions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        is_documented = bool(text.summary) and not entry.is_class
        run("INSERT INTO unif VALUES (?, ?, ?)", (number, is_documented, packed(vector)))
        run("INSERT INTO encodings VALUES (?, ?)", (number, encoding))
        words = (number, text.name, text.summary, text.terms)
        run("INSERT INTO words (rowid, name, summary, terms) VALUES (?, ?, ?, ?)", words)

    def _remove(self, path: str) -> Encodings:
        if not self._database.execute("DELETE FROM files WHERE path = ?", (path,)).rowcount:
            return {}
        self._database.execute("DELETE FROM sources WHERE path = ?", (path,))
        known, ids = self.encodings_in(path), self.ids_in([path])
        for table in ("definitions", "unif", "encodings", "words"):
            self._database.execute(
                f"DELETE FROM {table} WHERE rowid {_IN_LIST}", (json.dumps(ids),)
            )
        self._removed += ids
        return known

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._removed.clear()
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield
        self._table.drop(self._removed)
