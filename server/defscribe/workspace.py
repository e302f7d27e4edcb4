"""Which files of a folder are the project's own Python source."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from defscribe.project_file import read_project_file

_FOREIGN_FOLDERS = {"__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

_Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def python_files(
    folder: Path, within: Path | None = None, deadline: float | None = None
) -> Iterator[Path]:
    """Yield a folder's Python files in order of their paths.

    Hidden folders, environments, links and whatever .gitignore names are left out.

    Args:
        folder: Where to look.
        within: A file or folder below it, with links resolved, to keep to.
        deadline: When to stop, by the monotonic clock.
    """
    top = folder.resolve()
    pending = [(top, _rules_above(top))]
    while pending and not (deadline and time.monotonic() > deadline):
        current, rules = pending.pop()
        if current != top and any(os.path.lexists(current / mark) for mark in _ENVIRONMENT_MARKS):
            continue
        rules += _rules_in(current)
        only = within.parts[len(current.parts)] if within and current in within.parents else None
        below = []
        for entry in _entries(current, only):
            if entry.is_dir(follow_symlinks=False):
                if not _is_foreign(entry.name) and not _is_ignored(Path(entry), True, rules):
                    below.append((Path(entry), rules))
                continue
            is_source = entry.name.endswith(".py") and entry.is_file(follow_symlinks=False)
            if is_source and not _is_ignored(Path(entry), False, rules):
                yield folder / Path(entry).relative_to(top)
        pending += reversed(below)


def may_hold_source(folder: Path, path: Path) -> bool:
    """Tell by its name alone whether a change to a path can matter to `python_files`."""
    if not path.is_relative_to(folder):
        return False
    names = path.relative_to(folder).parts
    if any(map(_is_foreign, names[:-1])):
        return False
    return path.suffix == ".py" or path.name == ".gitignore" or not path.is_file()


def _entries(folder: Path, only: str | None) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((e for e in entries if only in (None, e.name)), key=lambda e: e.name)
    except OSError:
        return []


def _is_foreign(name: str) -> bool:
    return name.startswith(".") or name in _FOREIGN_FOLDERS


def _rules_above(folder: Path) -> _Rules:
    lineage = [folder, *folder.parents]
    top = next((index for index, each in enumerate(lineage) if (each / ".git").exists()), 0)
    rules = tuple(rule for parent in lineage[top:0:-1] for rule in _rules_in(parent))
    # A folder that was asked for by name is wanted, even if its repository ignores it.
    return () if any(_is_ignored(each, True, rules) for each in lineage[:top]) else rules


def _rules_in(folder: Path) -> _Rules:
    try:
        lines = read_project_file(folder / ".gitignore").splitlines()
        return ((folder, GitIgnoreSpec.from_lines(lines)),) if lines else ()
    except (OSError, ValueError):
        return ()


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for base, spec in reversed(rules):
        if base in path.parents:
            verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
            if verdict is not None:
                return verdict
    return False
