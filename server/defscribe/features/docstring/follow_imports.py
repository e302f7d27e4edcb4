"""Follow a file's imports without listing a whole workspace, wherever that can be avoided."""

from functools import cache, lru_cache, partial
from pathlib import Path

from defscribe.features.docstring.ancestry import Follow, absolute_name, import_root
from defscribe.index.resolver import ImportResolver, SourceTree
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module


class Imports:
    """Finds definitions in and beside a file's own package, and only then in the workspace."""

    def __init__(self) -> None:
        self._beside = cache(lambda top: ImportResolver(partial(_file_in, top), {}))
        self._found = lru_cache(maxsize=256)(self._find)

    def follow_from(self, path: Path, workspace: SourceTree | None = None) -> Follow:
        """Return the means to follow the imports of a file, whose path is resolved."""
        # What a name leads to depends only on the file's folder.
        origin = path.with_name("__init__.py")
        return lambda names: self._found(origin, workspace, tuple(names))

    def _find(
        self, origin: Path, workspace: SourceTree | None, names: tuple[str, ...]
    ) -> tuple[Path, Module, Definition] | None:
        top = import_root(origin.parent)
        resolver: ImportResolver = self._beside(top)
        if (found := resolver.find(origin, list(names))) or not workspace:
            return found
        packages = (absolute_name(name, origin).partition(".")[0] for name in names)
        if all((top / package).is_dir() for package in packages):
            return None
        return workspace.find(origin, list(names))


def _file_in(top: Path, suffix: str) -> list[str]:
    """Return the file with a path that is either whole, or is what follows a folder's."""
    return [path for path in (f"{top}{suffix}", suffix) if Path(path).is_file()]
