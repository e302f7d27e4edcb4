"""The saved files of one workspace folder, kept in step with its database in the cache."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from defscribe.cache import WEIGHTS, cache_folder
from defscribe.errors import DefscribeError
from defscribe.index.entries import entries_of
from defscribe.index.store import FORMAT, IndexedFile, Store
from defscribe.index.unif import Unif
from defscribe.python_file import PythonFile
from defscribe.syntax.bare_code import bare_code
from defscribe.syntax.module import Module
from defscribe.workspace import python_files

MAX_FILES = 100_000
_ENTRIES_PER_COMMIT = 1000
_MOST_CODE_BYTES = 300_000
_UNUSED_SECONDS = 60 * 24 * 3600


class FolderIndex:
    """A folder and its database.

    Attributes:
        root: The folder, with links resolved.
        file: The database. Its name depends on the format and on the models' weights.
        store: Its tables.
    """

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        records = [(WEIGHTS / name / "training.json").read_bytes() for name in ("unif", "encoder")]
        key = hashlib.sha256(b"".join([bytes(self.root), bytes([FORMAT]), *records])).hexdigest()
        self.file = cache_folder() / "index" / f"{key[:24]}.sqlite"
        self._store: Store | None = None
        self._identity: tuple[int, int] | None = None

    @property
    def store(self) -> Store:
        """The tables, opened anew if another process has replaced a damaged file."""
        if not self._store or self._identity != self._file_identity():
            self.close()
            # The index holds pieces of the user's code.
            self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._store = Store(self.file)
            self._identity = self._file_identity()
            os.utime(self.file)
        return self._store

    def close(self) -> None:
        """Close the database; it opens again when it is next used."""
        if self._store:
            self._store.close()
        self._store = None

    def discard(self) -> None:
        """Delete a damaged database."""
        self.close()
        _delete(self.file)

    def changes(
        self, within: Path | None = None, deadline: float | None = None
    ) -> tuple[list[Path], list[str]]:
        """Return the files that are new or changed, and the paths that are gone.

        Args:
            within: A file or folder to look at alone.
            deadline: When to stop looking, by the monotonic clock; nothing counts as gone then.
        """
        top = str(within or self.root)
        known = {
            path: stamp
            for path, stamp in self.store.stamps(top).items()
            if path == top or path.startswith(top.rstrip(os.sep) + os.sep)
        }
        changed = []
        for path in islice(python_files(self.root, within, deadline), MAX_FILES):
            if str(path).isprintable() and known.pop(str(path), None) != _stamp(path):
                changed.append(path)
        if deadline and time.monotonic() > deadline:
            return changed, []
        return changed, list(known)

    def update(self, changed: list[Path], gone: list[str], unif: Unif) -> Iterator[int]:
        """Store some changes, yielding after each file how many are done.

        What has been read is stored even if the caller stops early.
        """
        pending: list[IndexedFile] = []
        try:
            for done, path in enumerate(changed, 1):
                pending.append(prepare_file(str(path), _stamp(path), partial(_read, path), unif))
                if sum(len(each.entries) for each in pending) >= _ENTRIES_PER_COMMIT:
                    self.store.put(pending, gone)
                    pending, gone = [], []
                yield done
        finally:
            if pending or gone:
                self.store.put(pending, gone)

    def has_saved(self, path: str, text: str) -> bool:
        """Tell whether the database has a file with just this text."""
        stamp = self.store.stamps(path).get(path)
        if stamp is None or stamp != _stamp(Path(path)):
            return False
        return _hash_of(path, stamp) == hash(text)

    def remove_unused_others(self) -> None:
        """Delete the databases of folders, or of releases, that nobody has opened for long."""
        for other in self.file.parent.glob("*.sqlite"):
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                    _delete(other)

    def _file_identity(self) -> tuple[int, int] | None:
        try:
            status = self.file.stat()
        except FileNotFoundError:
            return None
        return status.st_dev, status.st_ino


def prepare_file(path: str, stamp: str, read: Callable[[], Module], unif: Unif) -> IndexedFile:
    """Prepare a file for a store. One that cannot be read is kept as empty until it changes."""
    try:
        module = read()
        entries, habits = entries_of(path, module)
    except (DefscribeError, OSError):
        return IndexedFile(path, stamp, [], [], [], b"")
    vectors = [unif.of_code(each.text.bag) for each in entries]
    return IndexedFile(
        path, stamp, entries, vectors, habits, bare_code(module.text)[:_MOST_CODE_BYTES]
    )


@lru_cache(maxsize=256)
def _hash_of(path: str, stamp: str) -> int | None:
    """Return the hash of a file's text. The stamp serves only as a key for the cache."""
    try:
        return hash(_read(Path(path)).text)
    except (DefscribeError, OSError):
        return None


def _read(path: Path) -> Module:
    return PythonFile(path).module


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def _delete(file: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        file.with_name(file.name + suffix).unlink(missing_ok=True)
