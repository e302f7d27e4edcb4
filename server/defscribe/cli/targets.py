"""Turn TARGET arguments into files and the definitions in them."""

import difflib
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from pathlib import Path

from defscribe.cli.terminal import printable, settings_from
from defscribe.errors import DefscribeError
from defscribe.features.check.changes import unchanged_definitions
from defscribe.features.check.options import CheckOptions, options_for
from defscribe.features.docstring.ancestry import Follow
from defscribe.features.docstring.follow_imports import Imports
from defscribe.features.docstring.plan import Plan, Scope, is_test_path, plan_for
from defscribe.git import commit_of, committed_text
from defscribe.index.resolver import SourceTree
from defscribe.python_file import PythonFile
from defscribe.settings import CHECK_KEYS, Settings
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
        is_named: Whether the file itself was named, and not only found in a folder.
    """

    path: Path
    whole: bool = False
    names: list[str] = field(default_factory=list)
    is_named: bool = False

    def covers(self, definition: Definition, named: Sequence[Definition]) -> bool:
        """Tell whether a definition was named, or its class or its file was."""
        return self.whole or definition in named or definition.owner in named


class Run:
    """One command's targets, and what it has told the user. A bad target does not stop the others.

    Attributes:
        arguments: The command line.
        has_failed: Whether anything has gone wrong.
        real_path: Resolves a path, once.
    """

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.has_failed = False
        self.real_path: Callable[[Path], Path] = cache(Path.resolve)
        self._said: set[str] = set()
        self._settings_in = cache(partial(settings_from, arguments))
        self._settings_in(None)
        self._root: Path = (arguments.root or Path.cwd()).resolve()
        self._tree_of = cache(lambda root: SourceTree([root]))
        self._imports = Imports()
        # Only `doc` has these flags, and only it leaves out what the project excludes.
        self._is_doc = "since" in arguments
        flags = {key: getattr(arguments, key.replace("-", "_"), None) for key in CHECK_KEYS}
        self._options_in = cache(partial(options_for, flags=flags))
        if self._is_doc:
            self._options_in(self._root)  # A bad flag is an error once, and not for each file.
        self._commit_in = cache(lambda folder: commit_of(folder, arguments.since))

    def say(self, message: str) -> None:
        """Print a message, once."""
        if message not in self._said:
            from tqdm import tqdm  # It is slow to import, and a check seldom says anything.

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
                settings = self._settings_in(self.real_path(target.path).parent)
                if self._is_doc:
                    self.options(file)
                len(file.module.definitions)  # Refuses too deep a nesting now.
            except (DefscribeError, OSError) as error:
                self.complain(f"{target.path}: {getattr(error, 'strerror', None) or error}")
            else:
                yield target, file, settings

    def plan(self, target: Target, file: PythonFile, settings: Settings) -> tuple[Scope, Plan]:
        """Return the part of a file that a target asks for, and the docstrings in it."""
        module, path, root = file.module, self.real_path(file.path), self.options(file).root
        scope = Scope(
            target.whole,
            self.named(target, module),
            private=self.arguments.all,
            # A hook names every file that it checks, so there a name shows no wish for docstrings.
            tests=not self.arguments.check and (target.is_named or not target.whole),
            is_test_file=is_test_path(path, root),
        )
        if self.arguments.since and (earlier := next(self.history(file), None)):
            scope = replace(scope, left_out=unchanged_definitions(module, earlier), is_new=False)
        return scope, plan_for(module, scope, settings, self.follow(file))

    def options(self, file: PythonFile) -> CheckOptions:
        """Return the options of the check for a file."""
        return self._options_in(self.real_path(file.path).parent)

    def history(self, file: PythonFile) -> Iterator[Module]:
        """Yield a file as it was at the revision of `--since`, or else in git's HEAD.

        Git is run only if the version is asked for.
        """
        path = self.real_path(file.path)
        revision = self._commit_in(path.parent) if self.arguments.since else "HEAD"
        if not revision:
            raise DefscribeError(
                f"git finds no commit `{self.arguments.since}` for {path.parent}; "
                "--since needs git, a repository, and a clone that is deep enough"
            )
        if earlier := _committed(path, revision):
            yield earlier

    def follow(self, file: PythonFile) -> Follow:
        """Return the means to follow a file's imports."""
        return self._imports.follow_from(self.real_path(file.path), self.source_tree(file))

    def source_tree(self, file: PythonFile) -> SourceTree:
        """Return the files that a file may import: the workspace's, or else its package's."""
        path = self.real_path(file.path)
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
                for file in self._files_in(path) if path.is_dir() else self._unless_excluded(path):
                    target = targets.setdefault(self.real_path(file), Target(file))
                    target.whole |= not name
                    target.is_named |= file == path
                    if name:
                        target.names.append(name.replace("::", "."))
        return list(targets.values())

    def _files_in(self, folder: Path) -> list[Path]:
        """Return a folder's Python files, less those that are excluded."""
        found = list(python_files(folder))
        is_forced = self._is_doc and self.arguments.force_exclude
        top = None if is_forced else folder.resolve()
        wanted = [file for file in found if not self._is_excluded(file, top)]
        if not found:
            self.complain(f"{folder}: there is no Python file in this folder")
        elif not wanted and not is_forced:
            self.complain(f"{folder}: every Python file in this folder is excluded")
        return wanted

    def _unless_excluded(self, file: Path) -> list[Path]:
        is_forced = self._is_doc and self.arguments.force_exclude
        return [] if is_forced and self._is_excluded(file, None) else [file]

    def _is_excluded(self, file: Path, below: Path | None) -> bool:
        if not self._is_doc:
            return False
        path = self.real_path(file)
        try:
            return self._options_in(path.parent).excludes(path, below)
        except DefscribeError:
            return False  # Reading the file will give the error.


@lru_cache(maxsize=1)
def _committed(path: Path, revision: str) -> Module | None:
    text = committed_text(path, revision)
    return None if text is None else Module(text)


def _is_python(path: Path) -> bool:
    """Tell whether a file is Python by its suffix, or if it has none, by its `#!` line."""
    if path.suffix:
        return path.suffix.lower() in (".py", ".pyi", ".pyw")
    try:
        with path.open("rb") as file:
            return re.match(rb"#!.*\b(?:python|pypy|uv run)", file.readline(200)) is not None
    except OSError:
        return True  # Reading it will give the error.
