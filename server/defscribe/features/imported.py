"""Follow an import to a function in another file of the workspace, without running any code."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.references import member_of
from defscribe.syntax.scopes import star_imports

if TYPE_CHECKING:
    from defscribe.index.catalogue import Catalogue

_MOST_STEPS = 40

# Returns a file's current text, or None if it cannot be read.
Reader = Callable[[Path], Module | None]


def find_imported(
    catalogue: Catalogue, read: Reader, origin: Path, targets: list[str]
) -> tuple[Path, Module, Definition] | None:
    """Return the first definition that some dotted names lead to, with its file.

    Args:
        catalogue: Knows which files the workspace has.
        read: Reads one of them.
        origin: The file that has the import.
        targets: Names such as `package.module.Class.method`, or `..module.function`.
    """
    pending = [(origin, target) for target in targets]
    for _ in range(_MOST_STEPS):  # Imports can go round in a circle.
        if not pending:
            break
        origin, target = pending.pop(0)
        leads: list[tuple[Path, str]] = []
        for path, names in _splits(catalogue, origin, target):
            if module := read(path):
                found = member_of(module, names)
                if isinstance(found, Definition):
                    return path, module, found
                stars = [] if found else star_imports(module, ".".join(names))
                leads += [(path, further) for further in found or stars]
        pending[:0] = leads
    return None


def _splits(catalogue: Catalogue, origin: Path, target: str) -> Iterator[tuple[Path, list[str]]]:
    """Yield each file that the start of a dotted name can mean, with the names that are left."""
    dots = len(target) - len(target.lstrip("."))
    names = target.lstrip(".").split(".")
    for length in range(len(names) - 1, -1 if dots else 0, -1):
        start = Path(*names[:length])
        for relative in (start / "__init__.py", *([Path(f"{start}.py")] if length else [])):
            if dots > len(origin.parents):
                return
            wanted = str(origin.parents[dots - 1] / relative) if dots else f"{os.sep}{relative}"
            paths = [Path(path) for path in catalogue.paths_ending(wanted)]
            # `import a.b` cannot mean a folder `a` inside some other package.
            homes = {path: path.parents[len(relative.parts) - 1] for path in paths}
            paths = [path for path in paths if dots or not (homes[path] / "__init__.py").exists()]
            if paths:
                yield max(sorted(paths), key=lambda path: _shared(path, origin)), names[length:]
                break


def _shared(path: Path, other: Path) -> tuple[int, int]:
    return len({*path.parents} & {*other.parents}), -len(path.parts)
