"""Which files of a folder are the project's own Python source."""

import os
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

_FOREIGN_FOLDERS = {"__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}

_Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def python_files(folder: Path) -> Iterator[Path]:
    """Yield a folder's Python files in order of their paths.

    Hidden folders, environments, links and whatever .gitignore names are left out.
    """
    absolute = folder.resolve()
    rules: _Rules = ()
    if top := next(
        (each for each in (absolute, *absolute.parents) if (each / ".git").exists()), None
    ):
        for parent in reversed([each for each in absolute.parents if each.is_relative_to(top)]):
            rules += _rules_in(parent)
    # A folder that was asked for by name is wanted, even if its repository ignores it.
    if any(_is_ignored(each, True, rules) for each in (absolute, *absolute.parents)):
        rules = ()
    pending = [(absolute, rules)]
    while pending:
        current, rules = pending.pop()
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError:
            if current == absolute:
                raise
            continue
        if current != absolute and any(entry.name in _ENVIRONMENT_MARKS for entry in entries):
            continue
        rules += _rules_in(current)
        below = []
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                is_foreign = entry.name.startswith(".") or entry.name in _FOREIGN_FOLDERS
                if not is_foreign and not _is_ignored(Path(entry), True, rules):
                    below.append((Path(entry), rules))
                continue
            is_source = entry.name.endswith(".py") and entry.is_file(follow_symlinks=False)
            if is_source and not _is_ignored(Path(entry), False, rules):
                yield folder / Path(entry).relative_to(absolute)
        pending += reversed(below)


def _rules_in(folder: Path) -> _Rules:
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
        return ((folder, GitIgnoreSpec.from_lines(lines)),)
    except (OSError, ValueError):
        return ()


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for base, spec in reversed(rules):
        if base in path.parents:
            verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
            if verdict is not None:
                return verdict
    return False
