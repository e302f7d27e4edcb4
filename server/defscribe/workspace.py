"""Which files of a folder are the project's own Python source."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from defscribe.project_file import read_project_file

_SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

_Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def python_files(
    folder: Path, within: Path | None = None, deadline: float | None = None
) -> Iterator[Path]:
    """Yield a folder's Python files in order of their paths.

    Hidden folders, environments, links and whatever .gitignore names are left out.

    Args:
        folder: Where to look.
        within: If given, only this file or folder below it is looked at. It must be resolved.
        deadline: When to stop, by the monotonic clock.
    """
    top = folder.resolve()
    pending = [(top, _rules_above(top))]
    while pending and not (deadline and time.monotonic() > deadline):
        current, rules = pending.pop()
        if current != top and any(os.path.lexists(current / mark) for mark in _ENVIRONMENT_MARKS):
            continue
        rules += _rules_in(current)
        entries = _entries(current)
        if within and current in within.parents:
            name_on_the_way = within.parts[len(current.parts)]
            entries = [entry for entry in entries if entry.name == name_on_the_way]
        subfolders = []
        for entry in entries:
            path = Path(entry)
            if entry.is_dir(follow_symlinks=False):
                if not _is_skipped(entry.name) and not _is_ignored(path, rules, is_folder=True):
                    subfolders.append((path, rules))
                continue
            is_source = entry.name.endswith(".py") and entry.is_file(follow_symlinks=False)
            if is_source and not _is_ignored(path, rules, is_folder=False):
                yield folder / path.relative_to(top)
        pending += reversed(subfolders)


def may_hold_source(folder: Path, path: Path) -> bool:
    """Tell by its name alone whether a change to a path can matter to `python_files`."""
    if not path.is_relative_to(folder):
        return False
    names = path.relative_to(folder).parts
    if any(map(_is_skipped, names[:-1])):
        return False
    return path.suffix == ".py" or path.name == ".gitignore" or not path.is_file()


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED_FOLDERS


def _rules_above(folder: Path) -> _Rules:
    """Return the rules of the .gitignore files above a folder, up to its repository's root."""
    lineage = [folder, *folder.parents]
    depth = next((index for index, each in enumerate(lineage) if (each / ".git").exists()), 0)
    rules: _Rules = ()
    for parent in reversed(lineage[1 : depth + 1]):
        rules += _rules_in(parent)
    # A folder that was asked for by name is wanted, even if its repository ignores it.
    if any(_is_ignored(each, rules, is_folder=True) for each in lineage[:depth]):
        return ()
    return rules


def _rules_in(folder: Path) -> _Rules:
    try:
        lines = read_project_file(folder / ".gitignore").splitlines()
        return ((folder, GitIgnoreSpec.from_lines(lines)),) if lines else ()
    except (OSError, ValueError):
        return ()


def _is_ignored(path: Path, rules: _Rules, is_folder: bool) -> bool:
    for base, spec in reversed(rules):
        if base in path.parents:
            relative = path.relative_to(base).as_posix()
            verdict = spec.check_file(f"{relative}/" if is_folder else relative).include
            if verdict is not None:
                return verdict
    return False
