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
_LISTING_SECONDS = 5

# A file, and the dotted name that an import in it brings in, such as `..module.Class.method`.
_Import = tuple[Path, str]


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
        self._read = lru_cache(maxsize=64)(self._read_uncached)

    def find(self, origin: Path, targets: list[str]) -> tuple[Path, Module, Definition] | None:
        """Return the first definition that some of a file's dotted names lead to, with its file."""
        pending: list[_Import] = [(origin, target) for target in targets]
        for _ in range(_MOST_STEPS):  # Imports can go round in a circle.
            if not pending:
                break
            next_imports: list[_Import] = []
            for path, names in self._files_for(*pending.pop(0)):
                if module := self._read(path):
                    found = member_of(module, names)
                    if isinstance(found, Definition):
                        return path, module, found
                    further = found or star_imports(module, ".".join(names))
                    next_imports += [(path, target) for target in further]
            pending[:0] = next_imports
        return None

    def _read_uncached(self, path: Path) -> Module | None:
        try:
            module = self._unsaved.get(str(path)) or PythonFile(path).module
            return module if module.definitions or module.statements else None
        except (DefscribeError, OSError):
            return None

    def _files_for(self, origin: Path, target: str) -> Iterator[tuple[Path, list[str]]]:
        """Yield each file that a dotted name's start can mean, with the names that are left."""
        level = len(target) - len(target.lstrip("."))
        names = target.lstrip(".").split(".")
        if level > len(origin.parents):
            return
        package = origin.parents[level - 1] if level else None
        # `from . import name` names no module, but an absolute import names one at least.
        shortest = 0 if package else 1
        for length in reversed(range(shortest, len(names))):
            if paths := self._module_files(package, names[:length]):
                nearest = max(sorted(paths), key=lambda path: _nearness(path, origin))
                yield nearest, names[length:]

    def _module_files(self, package: Path | None, names: list[str]) -> list[Path]:
        """Return the files that can be some module, within a package or at the top level."""
        forms = [Path(*names, "__init__.py")]
        if names:
            forms.append(Path(f"{Path(*names)}.py"))
        for relative in forms:
            if package:
                paths = [Path(path) for path in self._paths_ending(str(package / relative))]
            else:
                found = map(Path, self._paths_ending(f"{os.sep}{relative}"))
                paths = [path for path in found if _is_top_level(path, relative)]
            if paths:
                return paths
        return []


class SourceTree(ImportResolver):
    """Follows imports among the files of some folders, with no index."""

    def __init__(self, roots: Iterable[Path], unsaved: Mapping[str, Module] | None = None) -> None:
        super().__init__(self._listed_paths_ending, unsaved or {})
        self._roots = list(roots)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        deadline = time.monotonic() + _LISTING_SECONDS
        for root in self._roots:
            for path in python_files(root, deadline=deadline):
                by_name[path.name].append(str(path))
        return by_name

    def _listed_paths_ending(self, suffix: str) -> list[str]:
        return [path for path in self._by_name[Path(suffix).name] if path.endswith(suffix)]


def _is_top_level(path: Path, relative: Path) -> bool:
    """Tell whether a path's ending is outside any package: `import a.b` cannot mean `x.a.b`."""
    folder = path.parents[len(relative.parts) - 1]
    return not (folder / "__init__.py").exists()


def _nearness(path: Path, other: Path) -> tuple[int, int]:
    """Rank a path by the folders that it shares with another, and then by being short."""
    return len(set(path.parents) & set(other.parents)), -len(path.parts)
