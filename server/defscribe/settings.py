"""Settings, from the user (editor, flags, environment) and from a project's own files."""

import configparser
import logging
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from defscribe.errors import DefscribeError
from defscribe.project_file import read_project_file

STYLES = ("google", "numpy", "sphinx")
DEVICES = ("auto", "cpu", "cuda")
DEFAULT_MODEL = "defscribe-360m"
# The value of `model` when the user has set none: `best` where that is installed and quick enough,
# and otherwise the default model.
AUTO_MODEL = "auto"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    """What applies to one file.

    Attributes:
        style: The docstring style; None follows the file.
        project_style: The style of the project's linters or other files, if this one shows none.
        line_length: The longest line to write; None follows the file.
        device: Where the model runs.
        model: A short name, a Hub name, a folder, or "auto".
        hover: Whether hovers are generated.
        completion: Whether docstrings are completed.
        lines: Whether the rest of a line of code is suggested.
        prefetch: Whether the docstring near a resting cursor is prepared.
        index: Whether the workspace is indexed, for search and for the prompts.
        diagnostics: Whether the check's findings are marked.
        trusted: Whether the editor trusts the workspace; if not, examples are never run.
        project_init_in_class: Whether the project's other files document `__init__`'s parameters in
            the class's docstring.
    """

    style: str | None = None
    project_style: str | None = None
    line_length: int | None = None
    device: str = "auto"
    model: str = AUTO_MODEL
    hover: bool = True
    completion: bool = True
    lines: bool = True
    prefetch: bool = True
    index: bool = True
    diagnostics: bool = True
    trusted: bool = True
    project_init_in_class: bool = False


def _is_line_length(value: object) -> bool:
    return type(value) is int and 40 <= value <= 1000


_SWITCH = ("true or false", lambda value: isinstance(value, bool))
_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "style": (f"one of auto, {', '.join(STYLES)}", lambda value: value in STYLES),
    "line_length": ("a whole number from 40 to 1000", _is_line_length),
    "device": (f"one of {', '.join(DEVICES)}", lambda value: value in DEVICES),
    "model": ("a name or a path", lambda value: isinstance(value, str)),
    "hover": _SWITCH,
    "completion": _SWITCH,
    "lines": _SWITCH,
    "prefetch": _SWITCH,
    "index": _SWITCH,
    "diagnostics": _SWITCH,
    "trusted": _SWITCH,
}
_SPELLINGS = {"line-length": "line_length", "lineLength": "line_length"}
# These are for a project's own table alone, and the check reads them from there.
CHECK_KEYS = {"select", "extend-select", "ignore", "exclude", "per-file-ignores", "fail-under"}
_USER_ONLY = {"model", "trusted"}

# Where other tools keep the same choices, the most specific first.
_LINE_LENGTHS = (
    "ruff.lint.pycodestyle.max-doc-length",
    "ruff.line-length",
    "black.line-length",
    "pylint.format.max-line-length",
)
_FORMATTERS_LINE_LENGTH = 88  # The default of Ruff and of Black.
_CONVENTIONS = ("ruff.lint.pydocstyle.convention", "pydocstyle.convention", "pydoclint.style")
_PROJECT_FILES = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", "tox.ini", ".flake8")


def settings_for(folder: Path | None, user: Mapping[str, Any], origin: str) -> Settings:
    """Return the settings for the files in a folder.

    Args:
        folder: Where the search for the project's files starts, going up; None for no project.
        user: The user's own choices, which win over the environment's and then the project's.
        origin: What to call `user` in a message.

    Raises:
        DefscribeError: If a value is not allowed, or pyproject.toml is not valid TOML.
    """
    environment = {key: os.environ.get(f"DEFSCRIBE_{key.upper()}") for key in ("model", "device")}
    chosen = _checked(environment, "the environment") | _checked(user, origin)
    return replace(_project_settings(folder) if folder else Settings(), **chosen)


def _checked(values: Mapping[str, Any], origin: str) -> dict[str, Any]:
    checked = {}
    for spelling, value in values.items():
        key = _SPELLINGS.get(spelling, spelling)
        if key not in _RULES:
            _warn_once(f"{origin}: there is no setting `{spelling}`")
        elif value not in (None, "", "auto"):
            expected, is_allowed = _RULES[key]
            if not is_allowed(value):
                raise DefscribeError(f"{origin}: `{spelling}` must be {expected}, not {value!r}")
            checked[key] = value
    return checked


def project_root(folder: Path) -> Path | None:
    """Return the nearest folder, from one upwards, that has a project's configuration."""
    for root in (folder, *folder.parents):
        if any((root / name).is_file() for name in _PROJECT_FILES):
            return root
    return None


def tool_tables(root: Path) -> dict[str, Any]:
    """Return each tool's table in a project, with Ruff's own file in the place of its table.

    Raises:
        DefscribeError: If a file is not valid TOML, or our own table is no table.
    """
    path = root / "pyproject.toml"
    tools = find_key(_read_toml(path), "tool") or {}
    if not isinstance(tools, dict) or not isinstance(tools.setdefault("defscribe", {}), dict):
        raise DefscribeError(f"{path}: `tool.defscribe` must be a table")
    ruff = _read_toml(root / ".ruff.toml") or _read_toml(root / "ruff.toml")
    return tools | {"ruff": ruff} if ruff else tools


def _project_settings(folder: Path) -> Settings:
    root = project_root(folder)
    if not root:
        return Settings()
    path, tools = root / "pyproject.toml", tool_tables(root)
    own = {key: value for key, value in tools["defscribe"].items() if key not in CHECK_KEYS}
    for key in _USER_ONLY & own.keys():
        _warn_once(f"{path}: `{key}` is ignored; only you can choose it, not a project")
        del own[key]
    return replace(_implied_by_other_tools(root, tools), **_checked(own, str(path)))


def _implied_by_other_tools(root: Path, tools: dict[str, Any]) -> Settings:
    """Return the style and line length that a project's linters and formatters are set to."""
    lengths = [*(find_key(tools, key) for key in _LINE_LENGTHS), _flake8_line_length(root)]
    if "ruff" in tools or "black" in tools:
        lengths.append(_FORMATTERS_LINE_LENGTH)
    styles = [find_key(tools, key) for key in _CONVENTIONS]
    return Settings(
        project_style=next((style for style in styles if style in STYLES), None),
        line_length=next((length for length in lengths if _is_line_length(length)), None),
    )


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_project_file(path))
    except (OSError, ValueError, RecursionError) as error:
        raise DefscribeError(f"{path}: {error}") from error


def _flake8_line_length(root: Path) -> int | None:
    parser = configparser.RawConfigParser(strict=False)
    try:
        for name in ("tox.ini", "setup.cfg", ".flake8"):
            parser.read_string(read_project_file(root / name))
        return parser.getint("flake8", "max-line-length")
    except (configparser.Error, OSError, ValueError):
        return None


def find_key(table: Any, dotted_key: str) -> Any:
    """Return a value in nested tables, or None if it is not there."""
    for key in dotted_key.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table


@cache
def _warn_once(message: str) -> None:
    log.warning(message)
