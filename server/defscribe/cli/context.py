"""What the index knows for the file that a command is working on."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from defscribe.errors import DefscribeError
from defscribe.features.docstring.context import with_project_habits
from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.lines.context import ProjectCode, project_around
from defscribe.python_file import PythonFile
from defscribe.settings import Settings

# A large workspace is read a part at a time, so that no command waits long for it.
_READING_SECONDS = 4

T = TypeVar("T")

log = logging.getLogger(__name__)


class Context:
    """The workspace's index, opened when first needed. If it fails, the command goes on without.

    Attributes:
        path: The real path of the current file.
        summaries: The summaries that this command has written so far, by path and qualified name.
    """

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._indexes: dict[bool, WorkspaceIndex] = {}
        self._current: WorkspaceIndex | None = None
        self.path = ""
        self.summaries: dict[tuple[str, str], str] = {}

    def enter(self, file: PythonFile, settings: Settings) -> Settings:
        """Turn to a file, and return its settings with the project's style."""
        self._current, self.path = None, str(file.path.resolve())
        if not settings.index:
            return settings
        # A file from elsewhere has nothing to learn from this workspace.
        is_inside = Path(self.path).is_relative_to(self._root)
        with self._or_without():
            if is_inside not in self._indexes:
                self._indexes[is_inside] = WorkspaceIndex([self._root] if is_inside else [])
                self._indexes[is_inside].refresh(_READING_SECONDS)
            self._current = self._indexes[is_inside]
            self._current.overlay({self.path: file.module.text})
            return with_project_habits(settings, self._current.habits())
        return settings

    def consult(self, work: Callable[[WorkspaceIndex, str], T]) -> T | None:
        """Return the result of some work on the index and the current file's path, if it works."""
        with self._or_without():
            return work(self._current, self.path) if self._current else None
        return None

    def project_code(self) -> ProjectCode | None:
        """Return the code around the current file, for the line model."""
        with self._or_without():
            return project_around(self._current, self.path) if self._current else None
        return None

    def close(self) -> None:
        """Close the databases."""
        for index in self._indexes.values():
            index.close()

    @contextmanager
    def _or_without(self) -> Iterator[None]:
        try:
            yield
        except DefscribeError as error:
            self._current = None
            log.warning("%s; going on without it", error)
