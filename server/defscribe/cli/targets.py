"""Turn TARGET arguments into files and the definitions in them."""

import difflib
import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from tqdm import tqdm

from defscribe.cli.terminal import printable, settings_from
from defscribe.errors import DefscribeError
from defscribe.features.docstring.plan import Follow, Plan, Scope, plan_for
from defscribe.index.resolver import SourceTree
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.workspace import python_files


@dataclass
class Target:
    """All that was asked for in one file.

    Attributes:
        path: The file.
        whole: Whether the file itself, or a folder that holds it, was named.
        names: The qualified names that were given after `::`.
    """

    path: Path
    whole: bool = False
    names: list[str] = field(default_factory=list)

    def covers(self, definition: Definition, named: Sequence[Definition]) -> bool:
        """Tell whether a definition was named, or its class or its file was."""
        return self.whole or definition in named or definition.owner in named


class Run:
    """One command's targets, and what it has told the user. A bad target does not stop the others.

    Attributes:
        arguments: The command line.
        has_failed: Whether anything has gone wrong.
    """

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.has_failed = False
        self._said: set[str] = set()
        self._settings_in = cache(partial(settings_from, arguments))
        self._settings_in(None)
        self._root: Path = (arguments.root or Path.cwd()).resolve()
        self._tree_of = cache(lambda root: SourceTree([root]))

    def say(self, message: str) -> None:
        """Print a message, once."""
        if message not in self._said:
            self._said.add(message)
            tqdm.write(printable(f"defscribe: {message}"), file=sys.stderr)

    def complain(self, message: str) -> None:
        """Print a message that makes the exit status 2."""
        self.has_failed = True
        self.say(message)

    def files(
        self, targets: Sequence[Target] | None = None
    ) -> Iterator[tuple[Target, PythonFile, Settings]]:
        """Read some targets' files, or those of the command line, one at a time."""
        for target in self._targets() if targets is None else targets:
            try:
                file = PythonFile(target.path)
                settings = self._settings_in(target.path.resolve().parent)
                len(file.module.definitions)  # Refuses too deep a nesting now.
            except (DefscribeError, OSError) as error:
                self.complain(f"{target.path}: {getattr(error, 'strerror', None) or error}")
            else:
                yield target, file, settings

    def plan(self, target: Target, file: PythonFile, settings: Settings) -> tuple[Scope, Plan]:
        """Return the part of a file that a target asks for, and the docstrings in it."""
        scope = Scope(target.whole, self.named(target, file.module), self.arguments.all)
        return scope, plan_for(file.module, scope, settings, self._follow(file))

    def _follow(self, file: PythonFile) -> Follow:
        """Return the means to follow a file's imports."""
        return partial(self.source_tree(file).find, file.path.resolve())

    def source_tree(self, file: PythonFile) -> SourceTree:
        """Return the files that a file may import: the workspace's, or else its package's."""
        path = file.path.resolve()
        above = (each for each in path.parents if not (each.parent / "__init__.py").exists())
        root = self._root if path.is_relative_to(self._root) else next(above, path.parent)
        return self._tree_of(root)

    def named(self, target: Target, module: Module) -> list[Definition]:
        """Return the definitions that a target's names, or unambiguous ends of names, stand for."""
        found = []
        for name in target.names:
            names = list(dict.fromkeys(each.qualified_name for each in module.definitions))
            longer = [each for each in names if each.endswith(f".{name}")]
            if one := module.named(name) or (module.named(longer[0]) if len(longer) == 1 else None):
                found.append(one)
                continue
            near = longer or difflib.get_close_matches(name, names)
            hint = f"; did you mean {' or '.join(near[:3])}?" if near else ""
            self.complain(f"{target.path}: there is no definition named {name}{hint}")
        return found

    def _targets(self) -> list[Target]:
        """Return one target for each file, however often and by whatever path it was named."""
        targets: dict[Path, Target] = {}
        for argument in self.arguments.targets:
            given, _, name = argument.partition("::")
            path = Path(given) if Path(given).exists() else self._root / given
            if not (path.is_file() or path.is_dir()):
                self.complain(f"{given}: no such file or folder")
            elif path.is_dir() and name:
                self.complain(f"{argument}: a name can follow a file, but not a folder")
            elif path.suffix == ".ipynb":
                self.complain(f"{given}: notebooks are served in the editor, not here")
            elif path.is_file() and not _is_python(path):
                self.complain(f"{given}: this is not a Python file, so it is left alone")
            else:
                for file in python_files(path) if path.is_dir() else [path]:
                    target = targets.setdefault(file.resolve(), Target(file))
                    target.whole |= not name
                    if name:
                        target.names.append(name.replace("::", "."))
        return list(targets.values())


def _is_python(path: Path) -> bool:
    """Tell whether a file is Python by its suffix, or if it has none, by its `#!` line."""
    if path.suffix:
        return path.suffix.lower() in (".py", ".pyi", ".pyw")
    try:
        with path.open("rb") as file:
            return re.match(rb"#!.*\b(?:python|pypy|uv run)", file.readline(200)) is not None
    except OSError:
        return True  # Reading it will give the error.
