"""Refuse to run code that could reach files, processes or the network.

This is a screen against accidents. It is not isolation from code that means harm.
"""

import ast

from defscribe.features.body.examples.verdict import UntestableError

_PURE_MODULES = frozenset(
    """
    __future__ abc array base64 binascii bisect calendar cmath collections copy dataclasses datetime
    decimal difflib enum fractions functools graphlib hashlib heapq html itertools json keyword math
    numbers operator pprint random re statistics string struct textwrap time typing unicodedata zlib
    """.split()  # noqa: SIM905  (a list of strings would take a line a word)
)
_UNSAFE_NAMES = frozenset(
    {"open", "exec", "eval", "compile", "input", "breakpoint", "globals", "locals", "vars", "help"}
    | {"getattr", "setattr", "delattr", "__import__", "__builtins__", "__loader__", "__spec__"}
)
# Ways from a harmless object or module to the rest of the interpreter.
_UNSAFE_ATTRIBUTES = frozenset(
    {"__subclasses__", "__globals__", "__builtins__", "__code__", "__getattribute__", "__self__"}
    | {"__dict__", "sys", "_sys", "os", "_os", "codecs", "builtins", "attrgetter", "methodcaller"}
    | {"f_globals", "f_builtins", "f_back"}
)


def screen(tree: ast.AST) -> None:
    """Check that some code only computes.

    Raises:
        UntestableError: If it uses a module, name or attribute that could do more.
    """
    for node in ast.walk(tree):
        if unsafe := _unsafe_names(node):
            raise UntestableError(f"it needs `{unsafe[0]}`, which could reach outside the test")


def is_pure_module(name: str) -> bool:
    """Tell whether a dotted name is in one of the standard library's computing modules."""
    return name.partition(".")[0] in _PURE_MODULES


def imported_module(statement: ast.ImportFrom) -> str:
    """Return the module that a `from` import names, with its leading dots."""
    return "." * statement.level + (statement.module or "")


def _unsafe_names(node: ast.AST) -> list[str]:
    match node:
        case ast.Import():
            return [alias.name for alias in node.names if not is_pure_module(alias.name)]
        case ast.ImportFrom() if not is_pure_module(imported_module(node)):
            return [imported_module(node)]
        case ast.ImportFrom():
            return [alias.name for alias in node.names if alias.name in _UNSAFE_ATTRIBUTES]
        case ast.Name() if node.id in _UNSAFE_NAMES:
            return [node.id]
        case ast.Attribute() if node.attr in _UNSAFE_ATTRIBUTES:
            return [node.attr]
    return []
