"""The `evaluate-check` command: what `doc --check` and pydoclint find, and how fast they are."""

import ast
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from defscribe.docstrings.parse import style_of
from defscribe.errors import DefscribeError
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.text import Source
from defscribe.workspace import python_files
from model_export.evaluation.seeded_changes import Function, SeededChange, Seeder

_DEFSCRIBE = Path(sys.executable).with_name("defscribe")
_GROUPS = ("default", "type", "result", "signature")  # The one with the fewest places is first.
# An installed program has its bytecode, and one that runs from a clone must be able to keep it.
_ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
_PYDOCLINT_LINE = re.compile(r"^(.+\.py):(\d+): (DOC\d+.*)", re.MULTILINE)

# A file's path from the packages' folder, a function's qualified name, and a message about it.
_Report = tuple[Path, str, str]


@dataclass(frozen=True)
class _Case:
    path: Path
    name: str
    style: str
    change: SeededChange


def evaluate_check(
    packages: list[Path], pydoclint: Path, changes: int, seed: int, runs: int, log: Path | None
) -> None:
    """Print how many seeded changes each tool finds in copies of some packages, and its times.

    A change is found if the tool says something of that function which it did not say before.
    """
    pydoclint = pydoclint.absolute()
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before"), Path(folder, "after")
        for package in packages:
            for path in python_files(package):
                copy = before / package.resolve().name / path.relative_to(package)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        cases = _chosen(before, changes, random.Random(seed))
        shutil.copytree(before, after)
        for path in {case.path for case in cases}:
            edits = (edit for case in cases if case.path == path for edit in case.change.edits)
            (after / path).write_text(_source(before / path).edited(edits), "utf-8")
        ours = _with_new_reports(cases, _defscribe(after) - _defscribe(before))
        theirs = _found_by_pydoclint(pydoclint, cases, before, after)
        _print_counts(cases, ours, theirs)
        if log:
            missed = (case for case in cases if case not in ours)
            lines = (f"{c.path}::{c.name}: {c.change.kind}: {c.change.edits}\n" for c in missed)
            log.write_text("".join(lines), "utf-8")
        if runs:
            style = Counter(case.style for case in cases).most_common(1)[0][0]
            _print_times(before, [pydoclint, "--quiet", "--style", style], runs)


def _chosen(folder: Path, count: int, chance: random.Random) -> list[_Case]:
    """Return changes to different public functions, as many of each group as there are places."""
    possible = defaultdict(list)
    for path in python_files(folder):
        source = _source(path)
        # What its overloads say stays true of a function when its implementation changes.
        overloaded = {
            name
            for name, function in _functions(path)
            if any(ast.unparse(each).endswith("overload") for each in function.decorator_list)
        }
        for name, function in _functions(path):
            style = style_of(ast.get_docstring(function) or "")
            if (
                style
                and name not in overloaded
                and not any(part.startswith("_") for part in name.split("."))
            ):
                for change in Seeder(source, function, style, chance).changes():
                    possible[change.group].append(
                        _Case(path.relative_to(folder), name, style, change)
                    )
    cases: dict[tuple[Path, str], _Case] = {}
    for number, group in enumerate(_GROUPS):
        goal = len(cases) + (count - len(cases)) // (len(_GROUPS) - number)
        chance.shuffle(possible[group])
        for case in possible[group]:
            if len(cases) == goal:
                break
            if parse_python(_source(folder / case.path).edited(case.change.edits)):
                cases.setdefault((case.path, case.name), case)
    if not cases:
        raise DefscribeError("these packages have no public function with sections")
    return list(cases.values())


@cache
def _source(path: Path) -> Source:
    return Source(path.read_text("utf-8-sig", "replace"))


@cache
def _functions(path: Path) -> list[tuple[str, Function]]:
    def inside(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, Function]]:
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from inside(node.body, f"{prefix}{node.name}.")
            elif isinstance(node, Function):
                yield prefix + node.name, node

    tree = parse_python(_source(path).text)
    return list(inside(tree.body, "")) if tree else []


def _report(folder: Path, path: str, line: int, message: str) -> _Report:
    for name, function in _functions(folder / path):
        if function.lineno <= line <= (function.end_lineno or 0):
            return Path(path), name, message
    return Path(path), "", message


def _with_new_reports(cases: list[_Case], reports: set[_Report]) -> set[_Case]:
    functions = {(path, name) for path, name, _ in reports}
    return {case for case in cases if (case.path, case.name) in functions}


def _run(command: list[str | Path], folder: Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        command, cwd=folder, env=_ENVIRONMENT, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode not in (0, 1) or "Traceback (most" in done.stderr:
        raise DefscribeError(f"{command[0]} failed: {done.stderr[-500:]}")
    return done


def _defscribe(folder: Path) -> set[_Report]:
    output = _run([_DEFSCRIBE, "doc", "--check", "--output-format", "json", "."], folder).stdout
    return {_report(folder, r["path"], r["line"], r["message"]) for r in json.loads(output)}


def _found_by_pydoclint(program: Path, cases: list[_Case], before: Path, after: Path) -> set[_Case]:
    """Tell pydoclint each function's style, and count what it finds with or without defaults."""
    found = set()
    for style in {case.style for case in cases}:
        own = [case for case in cases if case.style == style]
        # It compares no defaults in Sphinx style.
        for with_defaults in [False] if style == "sphinx" else [False, True]:
            command: list[str | Path] = [program, "--quiet", "--style", style, "-sfn", "True"]
            command += ["--check-arg-defaults", str(with_defaults), *{case.path for case in own}]
            found |= _with_new_reports(
                own, _pydoclint(command, after) - _pydoclint(command, before)
            )
    return found


def _pydoclint(command: list[str | Path], folder: Path) -> set[_Report]:
    done = _run(command, folder)
    lines = _PYDOCLINT_LINE.findall(done.stdout + done.stderr)
    return {_report(folder, path, int(line), message) for path, line, message in lines}


def _print_counts(cases: list[_Case], ours: set[_Case], theirs: set[_Case]) -> None:
    kinds = sorted({case.change.kind for case in cases})
    rows = {kind: {case for case in cases if case.change.kind == kind} for kind in kinds}
    print(f"{'change':28}{'seeded':>8}{'defscribe':>11}{'pydoclint':>11}")
    for label, own in (rows | {"all": set(cases)}).items():
        print(f"{label:28}{len(own):8}{len(own & ours):11}{len(own & theirs):11}")
    print(f"{'found':36}{len(ours) / len(cases):11.1%}{len(theirs) / len(cases):11.1%}")


def _print_times(folder: Path, pydoclint: list[str | Path], runs: int) -> None:
    """Print the least time of some runs. `--all` has us read private functions, as it does."""

    def seconds(*command: str | Path) -> float:
        start = time.perf_counter()
        _run(list(command), folder)
        return time.perf_counter() - start

    ours: list[str | Path] = [_DEFSCRIBE, "doc", "--check", "--all"]
    pairs = [(seconds(*ours, "."), seconds(*pydoclint, ".")) for _ in range(runs)]
    own, other = (min(times) for times in zip(*pairs, strict=True))
    files = sorted(python_files(folder), key=lambda path: path.stat().st_size)
    print(f"{len(files)} files: defscribe {own:.2f} s, pydoclint {other:.2f} s")
    print(f"defscribe is {other / own:.2f} times as fast")
    for label, path in (("median", files[len(files) // 2]), ("largest", files[-1])):
        least = min(seconds(*ours, path) for _ in range(runs))
        print(f"the {label} file, of {path.stat().st_size:,} bytes: {least:.3f} s")
