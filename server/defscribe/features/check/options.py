"""Which rules are on for which files: from a project's table, Ruff's table and the flags."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from defscribe.errors import DefscribeError
from defscribe.features.check.registry import DEFAULT_RULES, RULES
from defscribe.settings import find_key, project_root, tool_tables

_ALL = "ALL"
_RUFFS_EXCLUSIONS = ("ruff.exclude", "ruff.extend-exclude", "ruff.lint.exclude")
_BRACES = re.compile(r"\{([^{}]*)\}")
_FLAGS = "the command line"


@dataclass(frozen=True)
class Glob:
    """A pattern for paths, as Ruff has them: for a name anywhere, or a path from a folder."""

    folder: Path
    pattern: str

    def matches(self, path: Path) -> bool:
        """Tell whether a resolved path itself is meant."""
        texts = [path.name, path.as_posix()]
        if path.is_relative_to(self.folder):
            texts[1] = path.relative_to(self.folder).as_posix()
        pattern = self.pattern.removeprefix("./").removeprefix(f"{self.folder.as_posix()}/")
        patterns = _without_braces(pattern.rstrip("/"))
        patterns += [each.replace("**/", "") for each in patterns]  # It may stand for no folder.
        return any(fnmatchcase(text, each) for text in texts for each in patterns)

    def covers(self, path: Path, below: Path | None = None) -> bool:
        """Tell whether a path is meant, or a folder on the way to it from `below`."""
        top = below or self.folder
        inner = (each for each in path.parents if top in each.parents)
        return any(map(self.matches, (path, *inner)))


@dataclass(frozen=True)
class CheckOptions:
    """What a project and the user ask of the check.

    Attributes:
        root: The project's folder.
        rules: The names of the rules that are on.
        exclude: The files to leave out.
        per_file_ignores: The rules that are off in some files.
        fail_under: The percentage of docstrings that is enough, if not all are needed.
    """

    root: Path
    rules: frozenset[str]
    exclude: tuple[Glob, ...]
    per_file_ignores: tuple[tuple[Glob, frozenset[str]], ...]
    fail_under: float | None

    def excludes(self, path: Path, below: Path | None = None) -> bool:
        """Tell whether a file is left out. A folder that was asked for, `below`, is not."""
        return any(glob.covers(path, below) for glob in self.exclude)

    def rules_for(self, path: Path) -> frozenset[str]:
        """Return the rules that are on in a file."""
        off = (rules for glob, rules in self.per_file_ignores if glob.covers(path))
        return self.rules.difference(*off)


def options_for(folder: Path, flags: Mapping[str, Any] | None = None) -> CheckOptions:
    """Return the options for the files in a folder.

    Args:
        folder: A resolved folder, from which the search for the project goes up.
        flags: The command line's values, by the keys of the project's table.

    Raises:
        DefscribeError: If a value is not allowed.
    """
    flags = {key: value for key, value in (flags or {}).items() if value is not None}
    root = project_root(folder)
    tools = tool_tables(root) if root else {"defscribe": {}}
    root = root or Path.cwd().resolve()
    rules, fail_under = DEFAULT_RULES, None
    exclude = [Glob(root, each) for each in _ruffs_exclusions(tools)]
    ignores = []
    for table, base, origin in (
        (tools["defscribe"], root, str(root / "pyproject.toml")),
        (flags, Path.cwd().resolve(), _FLAGS),
    ):
        if "select" in table:
            rules = _rules(table, "select", origin)
        rules |= _rules(table, "extend-select", origin)
        rules -= _rules(table, "ignore", origin)
        exclude += [Glob(base, each) for each in _strings(table, "exclude", origin)]
        by_file = table.get("per-file-ignores", {})
        if not isinstance(by_file, dict):
            raise DefscribeError(f"{origin}: `per-file-ignores` must be a table of lists of rules")
        ignores += [(Glob(base, each), _rules(by_file, each, origin)) for each in by_file]
        fail_under = table.get("fail-under", fail_under)
        if fail_under is not None and not _is_percentage(fail_under):
            raise DefscribeError(f"{origin}: `fail-under` must be a number from 0 to 100")
    return CheckOptions(root, rules, tuple(exclude), tuple(ignores), fail_under)


def _is_percentage(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 100


def _strings(table: Mapping[str, Any], key: str, origin: str) -> list[str]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(isinstance(each, str) for each in values):
        raise DefscribeError(f"{origin}: `{key}` must be a list of strings, not {values!r}")
    return values


def _rules(table: Mapping[str, Any], key: str, origin: str) -> frozenset[str]:
    names = _strings(table, key, origin)
    for name in names:
        if name not in RULES and name != _ALL:
            near = difflib.get_close_matches(name, RULES, n=1)
            hint = f"did you mean `{near[0]}`?" if near else f"the rules are {', '.join(RULES)}"
            raise DefscribeError(f"{origin}: there is no rule `{name}`; {hint}")
    return frozenset(RULES if _ALL in names else names)


def _ruffs_exclusions(tools: Mapping[str, Any]) -> Iterable[str]:
    """Yield Ruff's patterns. It is for Ruff to complain of a value that is not one."""
    for key in _RUFFS_EXCLUSIONS:
        if isinstance(patterns := find_key(tools, key), list):
            yield from (each for each in patterns if isinstance(each, str))


def _without_braces(pattern: str) -> list[str]:
    """Return a pattern for each choice in `{a,b}`. Only the first pair of braces is a choice."""
    if not (braces := _BRACES.search(pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [before + choice + after for choice in braces[1].split(",")]
