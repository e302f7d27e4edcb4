"""The comments that switch a rule off: our own, and Ruff's for a missing docstring."""

import re
from functools import lru_cache

from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit

_OWN = re.compile(r"# *defscribe: *ignore(?![\w-])(?: *\[(?P<rules>[^\]\r\n]*)\])?")
_OWN_FOR_FILE = re.compile(r"# *defscribe: *ignore-file\b(?: *\[(?P<rules>[^\]\r\n]*)\])?")
_CODES = r"(?i:noqa)\b(?: *:(?P<codes>(?:[ ,]*[A-Z]+\d+)*))?"
_NOQA = re.compile(rf"# *{_CODES}")
_NOQA_FOR_FILE = re.compile(rf"# *(?:ruff|flake8) *: *{_CODES}")


def is_ignored(module: Module, definition: Definition | None, rule: str) -> bool:
    """Tell whether a comment switches a rule off for a definition, or with None, for the module."""
    own_for_file, noqa_for_file = _file_comments(module)
    places = _comment_places(module, definition)
    for comment in [*own_for_file, *_OWN.finditer(places)]:
        if comment["rules"] is None or rule in re.findall(r"[\w-]+", comment["rules"]):
            return True
    if rule != "missing-docstring":
        return False
    if any(_names(comment, r"D10\d") for comment in _NOQA.finditer(places)):
        return True
    return any(_names(comment, _ruff_code(definition)) for comment in noqa_for_file)


def ignoring(module: Module, definition: Definition, rule: str) -> Edit:
    """Return the edit that switches a rule off for a definition."""
    start, end = definition.colon, definition.header.end
    comment = _OWN.search(module.text, start, end)
    if comment and comment["rules"]:
        return Edit(comment.end("rules"), comment.end("rules"), f", {rule}")
    return Edit(end, end, f"  # defscribe: ignore[{rule}]")


def _comment_places(module: Module, definition: Definition | None) -> str:
    """Return a definition's header and what follows its docstring, or the file's first line."""
    if not definition:
        return module.text[: module.line_end(0)]
    header = module.text[definition.header.start : definition.header.end]
    if not definition.docstring:
        return header
    end = definition.docstring.end
    return f"{header}\n{module.text[end : module.line_end(end)]}"


@lru_cache(maxsize=4)
def _file_comments(module: Module) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """Return our comments and Ruff's that are for a whole file. Each has a line to itself."""
    own, noqa = (
        [each for each in form.finditer(module.text) if not module.statement_at(each.start())]
        for form in (_OWN_FOR_FILE, _NOQA_FOR_FILE)
    )
    return own, noqa


def _names(noqa: re.Match[str], code: str) -> bool:
    return noqa["codes"] is None or re.search(rf"\b{code}\b", noqa["codes"]) is not None


def _ruff_code(definition: Definition | None) -> str:
    """Return a pattern for Ruff's code for the lack of this kind of docstring."""
    if not definition:
        return "D10[04]"
    if definition.is_class:
        return "D106" if definition.parent else "D101"
    if not definition.owner:
        return "D103"
    if definition.name == "__init__":
        return "D107"
    return "D105" if definition.name.startswith("__") else "D102"
