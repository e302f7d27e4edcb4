"""Follow an import to a definition in another file of the workspace, without running any code."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from defscribe.errors import DefscribeError
from defscribe.python_file import PythonFile
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.references import member_of
from defscribe.syntax.scopes import star_imports
from defscribe.workspace import python_files

_MOST_STEPS = 40
_LOOKING_SECONDS = 5

# A file, and the dotted name that an import in it brings in, such as `..module.Class.method`.
_Lead = tuple[Path, str]


class ImportResolver:
    """Follows imports among some files.

    Args:
        paths_ending: Returns the workspace's files whose paths end in a suffix.
        unsaved: The modules that stand in for some files, by path.
    """

    def __init__(
        self, paths_ending: Callable[[str], Iterable[str]], unsaved: Mapping[str, Module]
    ) -> None:
        self._paths_ending = paths_ending
        self._unsaved = unsaved
        self._read = lru_cache(maxsize=64)(self._read_now)

    def find(self, origin: Path, targets: list[str]) -> tuple[Path, Module, Definition] | None:
        """Return the first definition that some of a file's dotted names lead to, with its file."""
        pending: list[_Lead] = [(origin, target) for target in targets]
        for _ in range(_MOST_STEPS):  # Imports can go round in a circle.
            if not pending:
                break
            leads: list[_Lead] = []
            for path, names in self._splits(*pending.pop(0)):
                if module := self._read(path):
                    found = member_of(module, names)
                    if isinstance(found, Definition):
                        return path, module, found
                    further = found or star_imports(module, ".".join(names))
                    leads += [(path, target) for target in further]
            pending[:0] = leads
        return None

    def _read_now(self, path: Path) -> Module | None:
        try:
            module = self._unsaved.get(str(path)) or PythonFile(path).module
            return module if module.definitions or module.statements else None
        except (DefscribeError, OSError):
            return None

    def _splits(self, origin: Path, target: str) -> Iterator[tuple[Path, list[str]]]:
        """Yield each file that a dotted name's start can mean, with the names that are left."""
        dots = len(target) - len(target.lstrip("."))
        names = target.lstrip(".").split(".")
        if dots > len(origin.parents):
            return
        for length in range(len(names) - 1, -1 if dots else 0, -1):
            start = Path(*names[:length])
            for relative in (start / "__init__.py", *([Path(f"{start}.py")] if length else [])):
                wanted = str(origin.parents[dots - 1] / relative) if dots else f"{os.sep}{relative}"
                paths = [Path(path) for path in self._paths_ending(wanted)]
                # `import a.b` cannot mean a folder `a` inside some other package.
                homes = {path: path.parents[len(relative.parts) - 1] for path in paths}
                paths = [
                    path for path in paths if dots or not (homes[path] / "__init__.py").exists()
                ]
                if paths:
                    yield max(sorted(paths), key=lambda path: _shared(path, origin)), names[length:]
                    break


class SourceTree(ImportResolver):
    """Follows imports among the files of some folders, with no index."""

    def __init__(self, roots: Iterable[Path], unsaved: Mapping[str, Module] | None = None) -> None:
        super().__init__(self._ending, unsaved or {})
        self._roots = list(roots)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name, deadline = defaultdict(list), time.monotonic() + _LOOKING_SECONDS
        for path in (each for root in self._roots for each in python_files(root, None, deadline)):
            by_name[path.name].append(str(path))
        return by_name

    def _ending(self, suffix: str) -> list[str]:
        return [path for path in self._by_name[Path(suffix).name] if path.endswith(suffix)]


def _shared(path: Path, other: Path) -> tuple[int, int]:
    return len({*path.parents} & {*other.parents}), -len(path.parts)
