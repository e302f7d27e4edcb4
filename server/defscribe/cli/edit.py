"""The `doc` and `body` commands: generate for each function, then show or write each file."""

import sys
from abc import ABC, abstractmethod
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from tqdm import tqdm

from defscribe.cli.context import Context
from defscribe.cli.setup import ready_build, settings_from
from defscribe.cli.targets import Target, find_named, find_targets, is_public
from defscribe.cli.terminal import shown_path
from defscribe.errors import DefscribeError, UnusableOutputError
from defscribe.features.body import body_edits, why_no_body, write_body
from defscribe.features.docstring import docstring_edits, why_no_docstring
from defscribe.features.imports import import_edits
from defscribe.features.neighbours import body_neighbour, docstring_neighbour
from defscribe.features.prose import describe
from defscribe.features.verify import verified_text
from defscribe.models.decoding import Decoder
from defscribe.models.runner import Runner
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import SECONDARY, Module
from defscribe.syntax.text import Edit

# The edits within one function, and the imports that the file needs for them.
Change = tuple[list[Edit], tuple[str, ...]]


def doc(arguments: Namespace) -> int:
    """Write missing docstrings."""
    return _Docstrings(arguments).run()


def body(arguments: Namespace) -> int:
    """Write the bodies of stubs."""
    return _Bodies(arguments).run()


class _Command(ABC):
    noun: tuple[str, str]

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.context = Context(arguments.root or Path.cwd())
        self._failed = False
        self._written = 0

    @abstractmethod
    def why_not(self, function: Definition) -> str | None:
        """Say why a function is passed over."""

    @abstractmethod
    def covers(self, function: Definition) -> bool:
        """Tell whether naming a file or class means this function too."""

    @abstractmethod
    def change(
        self, module: Module, function: Definition, settings: Settings, model: Decoder
    ) -> Change:
        """Generate for one function."""

    def run(self) -> int:
        """Go through every target, and return the exit status."""
        settings_from(self.arguments)
        with closing(Runner()) as runner, closing(self.context):
            for target in find_targets(self.arguments.targets, self.arguments.root, self._complain):
                try:
                    file = PythonFile(target.path)
                    functions = sorted(
                        set(self._chosen(file.module, target)), key=lambda f: f.start
                    )
                    settings = settings_from(self.arguments, target.path.resolve().parent)
                except (DefscribeError, OSError) as error:
                    self._complain(f"{target.path}: {getattr(error, 'strerror', None) or error}")
                    continue
                if changes := list(self._changes(runner, file, functions, settings)):
                    self._deliver(file, changes)
        count = f"{self._written} {self.noun[self._written != 1]}"
        if self._written:
            _say(f"wrote {count}" if self.arguments.write else f"{count} shown; --write applies")
        elif not self._failed:
            _say("nothing to write")
        return 2 if self._failed else 0

    def _chosen(self, module: Module, target: Target) -> Iterator[Definition]:
        classes = []
        for name in target.names:
            try:
                named = find_named(module, name)
            except DefscribeError as error:
                self._complain(f"{target.path}: {error}")
                continue
            if named.is_class:
                classes.append(named)
            elif reason := self.why_not(named):
                tell = _say if named.node else self._complain
                tell(f"{target.path}:{named.line}: {reason}")
            else:
                yield named
        for function in module.functions:
            if (target.whole or function.parent in classes) and self.covers(function):
                if not (reason := self.why_not(function)):
                    yield function
                elif not function.node:
                    self._complain(f"{target.path}:{function.line}: {reason}")

    def _changes(
        self, runner: Runner, file: PythonFile, functions: list[Definition], settings: Settings
    ) -> Iterator[Change]:
        if not functions:
            return
        build = ready_build(settings)
        settings = self.context.enter(file, settings)
        for function in tqdm(functions, str(file.path), leave=False, disable=None, unit="def"):
            work = partial(self.change, file.module, function, settings)
            try:
                yield runner.submit(build, settings.device, work).result()
            except UnusableOutputError as error:
                self._complain(f"{file.path}:{function.line}: {error}")

    def _deliver(self, file: PythonFile, changes: list[Change]) -> None:
        edits = import_edits(file.module, (line for _, imports in changes for line in imports))
        edits += [edit for own, _ in changes for edit in own]
        try:
            text = verified_text(file.module, edits)
            if self.arguments.write:
                file.write(text)
        except (DefscribeError, OSError) as error:
            self._complain(f"{file.path}: {getattr(error, 'strerror', None) or error}")
            return
        self._written += len(changes)
        sys.stdout.buffer.write(file.diff(text, shown_path(file.path).lstrip("/")))
        sys.stdout.flush()

    def _complain(self, message: str) -> None:
        self._failed = True
        _say(message)


class _Docstrings(_Command):
    noun = ("docstring", "docstrings")

    def why_not(self, function: Definition) -> str | None:
        return why_no_docstring(function)

    def covers(self, function: Definition) -> bool:
        is_wanted = self.arguments.all or is_public(function)
        return is_wanted and not function.decorator_names & SECONDARY

    def change(
        self, module: Module, function: Definition, settings: Settings, model: Decoder
    ) -> Change:
        neighbour = self.context.neighbour(docstring_neighbour, function)
        return docstring_edits(
            module, function, describe(module, function, model, neighbour), settings
        ), ()


class _Bodies(_Command):
    noun = ("body", "bodies")

    def why_not(self, function: Definition) -> str | None:
        return why_no_body(function)

    def covers(self, function: Definition) -> bool:
        return True

    def change(
        self, module: Module, function: Definition, settings: Settings, model: Decoder
    ) -> Change:
        candidate = write_body(
            module, function, model, self.context.neighbour(body_neighbour, function)
        )
        return body_edits(module, function, candidate), candidate.imports


def _say(message: str) -> None:
    tqdm.write(f"defscribe: {message}", file=sys.stderr)
