"""What `doc` and `body` share: find the work, do it file by file, and show or write each file."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from defscribe.cli.context import Context
from defscribe.cli.setup import ready_build
from defscribe.cli.targets import Run, Target
from defscribe.cli.terminal import shown_path
from defscribe.errors import DefscribeError, LeftAloneError, UnusableOutputError
from defscribe.features.imports import import_edits
from defscribe.features.verify import verified_text
from defscribe.models.decoding import Decoder
from defscribe.models.runner import Runner
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.text import Edit

T = TypeVar("T")

# A command holds less else than the server does, and ends, so more samples can share a batch.
_BATCH_TOKENS = 1000


@dataclass(frozen=True)
class Change:
    """The edits for one definition, the imports that they need, and what to tell the user."""

    edits: list[Edit]
    imports: tuple[str, ...] = ()
    note: str = ""


@dataclass
class Workbench:
    """What a job has to hand.

    Attributes:
        settings: Those of the current file, with the project's style.
        context: The index, turned to that file.
    """

    settings: Settings
    context: Context
    _runner: Runner = field(repr=False)

    def on_model(self, work: Callable[[Decoder], T]) -> T:
        """Return the result of some work on the model, which is set up on first use."""
        return self._runner.submit(ready_build(self.settings), self.settings.device, work).result()


@dataclass(frozen=True)
class Job:
    """One thing to write, and the line to name in a message about it."""

    line: int
    do: Callable[[Workbench], Change]


Planner = Callable[[Run, Target, PythonFile, Settings], Iterator[Job]]


def edit_files(arguments: Namespace, plan: Planner, noun: tuple[str, str]) -> int:
    """Do the jobs of every target, and return the exit status.

    Each file is finished before the next begins, so an interrupted run keeps what it has done.
    """
    run, written = Run(arguments), 0
    counts = [(each[0], len(list(plan(run, *each)))) for each in run.files()]
    total = sum(count for _, count in counts)
    with (
        closing(Context(arguments.root or Path.cwd())) as context,
        closing(Runner(_BATCH_TOKENS)) as runner,
        tqdm(total=total, leave=False, disable=None if total > 1 else True, unit=noun[0]) as bar,
    ):
        # Files are read again, so that a large project is never all in memory, nor out of date.
        for target, file, settings in run.files([each for each, count in counts if count]):
            bar.set_description(file.path.name)
            bench, changes = Workbench(context.enter(file, settings), context, runner), []
            for job in list(plan(run, target, file, bench.settings)):
                changes += _do(run, job, bench, f"{file.path}:{job.line}")
                bar.update()
            if changes and _deliver(run, file, changes):
                written += len(changes)
    count = f"{written} {noun[written != 1]}"
    if written:
        run.say(f"wrote {count}" if arguments.write else f"{count} shown; --write applies")
    elif not run.has_failed:
        run.say("nothing to write")
    return 2 if run.has_failed else 0


def _do(run: Run, job: Job, bench: Workbench, place: str) -> list[Change]:
    try:
        change = job.do(bench)
    except LeftAloneError as error:
        run.say(f"{place}: {error}")
        return []
    except UnusableOutputError as error:
        run.complain(f"{place}: {error}")
        return []
    if change.note:
        run.say(f"{place}: {change.note}")
    return [change] if change.edits else []


def _deliver(run: Run, file: PythonFile, changes: list[Change]) -> bool:
    edits = import_edits(file.module, (line for each in changes for line in each.imports))
    edits += [edit for each in changes for edit in each.edits]
    try:
        text = verified_text(file.module, edits)
        if run.arguments.write:
            file.write(text)
    except (DefscribeError, OSError) as error:
        run.complain(f"{file.path}: {getattr(error, 'strerror', None) or error}")
        return False
    with tqdm.external_write_mode():
        sys.stdout.buffer.write(file.diff(text, shown_path(file.path).lstrip("/")))
        sys.stdout.flush()
    return True
