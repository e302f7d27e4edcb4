"""What `doc` and `body` share: find the work, do it, and show or write each file."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Protocol

from tqdm import tqdm

from defscribe.cli.context import Context
from defscribe.cli.setup import ready_build
from defscribe.cli.targets import Run, Target
from defscribe.cli.terminal import shown_path
from defscribe.errors import DefscribeError, LeftAloneError, UnusableOutputError
from defscribe.features.body.add_imports import import_edits
from defscribe.features.docstring.callees import callees_first
from defscribe.features.verify import verified_text
from defscribe.models.decoding import Decoder
from defscribe.models.runtime.capacity import capacity_for
from defscribe.models.runtime.concurrent_jobs import run_concurrently
from defscribe.models.runtime.runner import Runner
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.text import Edit


@dataclass(frozen=True)
class Change:
    """What is to be written for one definition.

    Attributes:
        edits: The edits.
        imports: The import statements that they need.
        note: What to tell the user.
        again: Given how many wordings the user has turned down, returns the work for another.
    """

    edits: list[Edit]
    imports: tuple[str, ...] = ()
    note: str = ""
    again: "Callable[[int], Work] | None" = None


Work = Callable[[Decoder], Change]


@dataclass(frozen=True)
class Job:
    """One thing to write.

    Attributes:
        line: The line to name in a message about it.
        prepare: Given the file's settings with the project's style, and the index turned to that
            file, returns the change, or the work that the model has to do for it.
        key: The real path and the qualified name of its definition.
        callees: The keys of definitions whose jobs, if they have any, should be done first.
    """

    line: int
    prepare: Callable[[Settings, Context], Change | Work]
    key: tuple[str, str] | None = None
    callees: tuple[tuple[str, str], ...] = ()


@dataclass
class _Task:
    file: PythonFile
    settings: Settings
    job: Job
    outcome: Change | Work | None


Planner = Callable[[Run, Target, PythonFile, Settings], Iterator[Job]]


class Reviewer(Protocol):
    """Decides which changes are made, until `is_over`."""

    is_over: bool

    def review(
        self, file: PythonFile, change: Change, do: Callable[[Work], Change]
    ) -> Change | None:
        """Return the change to make, if any. `do` has the model do some work."""


def edit_files(
    arguments: Namespace,
    plan: Planner,
    noun: tuple[str, str],
    at_once: int,
    reviewer: Reviewer | None = None,
) -> int:
    """Do the jobs of every target, `at_once` of them side by side, and return the exit status.

    A file is shown or written as soon as it is finished, so an interrupted run keeps its work.
    """
    run, written = Run(arguments), 0
    targets, total = _targets_with_work(run, plan)
    capacity = capacity_for(min(total, at_once))
    has_bar, is_over = total > 1 and not reviewer, False
    with (
        closing(Context(arguments.root or Path.cwd())) as context,
        closing(Runner(capacity)) as runner,
        tqdm(total=total, leave=False, disable=None if has_bar else True, unit=noun[0]) as bar,
    ):
        # Files are read again, so that a large project is never all in memory, nor out of date.
        tasks = _tasks(run, targets, plan, context)
        changes: list[Change] = []
        while not is_over and (some := list(islice(tasks, at_once))):
            bar.set_description(some[0][0].file.path.name)
            _finish(run, [task for task, _ in some], runner)
            for task, is_last in some:
                if reviewer and isinstance(task.outcome, Change) and task.outcome.edits:
                    do = partial(_done, runner, task.settings)
                    task.outcome = reviewer.review(task.file, task.outcome, do)
                    is_over = reviewer.is_over
                changes += _noted(run, task)
                if is_last or is_over:
                    if changes and _deliver(run, task.file, changes):
                        written += len(changes)
                    changes = []
            bar.update(len(some))
    singular, plural = noun
    count = f"1 {singular}" if written == 1 else f"{written} {plural}"
    if written:
        run.say(f"wrote {count}" if arguments.write else f"{count} shown; --write applies")
    elif not run.has_failed:
        run.say("nothing to write")
    return 2 if run.has_failed else 0


def _targets_with_work(run: Run, plan: Planner) -> tuple[list[Target], int]:
    """Return the targets that have jobs, each after those that it calls, and the number of jobs."""
    targets: dict[str, Target] = {}
    called: dict[str, list[str]] = {}
    total = 0
    for target, file, settings in run.files():
        if jobs := list(plan(run, target, file, settings)):
            path = str(file.path.resolve())
            targets[path] = target
            called[path] = sorted({other for job in jobs for other, _ in job.callees})
            total += len(jobs)
    return [targets[path] for path in callees_first(targets, called.__getitem__)], total


def _tasks(
    run: Run, targets: list[Target], plan: Planner, context: Context
) -> Iterator[tuple[_Task, bool]]:
    """Yield each prepared job, and whether it is its file's last."""
    for target, file, own in run.files(targets):
        settings = context.enter(file, own)
        jobs = list(plan(run, target, file, settings))
        for job in jobs:
            task = _Task(file, settings, job, None)
            with _reporting(run, task):
                task.outcome = job.prepare(settings, context)
            yield task, job is jobs[-1]


def _finish(run: Run, tasks: list[_Task], runner: Runner) -> None:
    """Have the model do the work that some tasks wait for. It is set up on first use."""
    waiting = [task for task in tasks if callable(task.outcome)]
    while waiting:
        ready, waiting = _split_ready(waiting)
        settings = ready[0].settings
        works = [task.outcome for task in ready if callable(task.outcome)]
        work = partial(run_concurrently, works=works)
        results = runner.submit(ready_build(settings), settings.device, work).result()
        for task, result in zip(ready, results, strict=True):
            with _reporting(run, task):
                task.outcome = result.result()


def _done(runner: Runner, settings: Settings, work: Work) -> Change:
    return runner.submit(ready_build(settings), settings.device, work).result()


def _split_ready(tasks: list[_Task]) -> tuple[list[_Task], list[_Task]]:
    """Split tasks into those that can start, and those that wait for an earlier one."""
    ready, later = [], []
    unfinished: set[tuple[str, str] | None] = set()
    for task in tasks:
        if unfinished.isdisjoint(task.job.callees):
            ready.append(task)
        else:
            later.append(task)
        unfinished.add(task.job.key)
    return ready, later


@contextmanager
def _reporting(run: Run, task: _Task) -> Iterator[None]:
    try:
        yield
    except LeftAloneError as error:
        run.say(f"{task.file.path}:{task.job.line}: {error}")
    except UnusableOutputError as error:
        run.complain(f"{task.file.path}:{task.job.line}: {error}")


def _noted(run: Run, task: _Task) -> list[Change]:
    if not isinstance(change := task.outcome, Change):
        return []
    if change.note:
        run.say(f"{task.file.path}:{task.job.line}: {change.note}")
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
