"""Ask CPython itself whether code is valid; tree-sitter accepts much that it refuses."""

import ast
import warnings
from functools import lru_cache

_COMPILE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse_python(text: str) -> ast.Module | None:
    """Return the syntax tree of a text, or None if this Python cannot parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.removeprefix("\ufeff"))
    except _COMPILE_ERRORS:
        return None


@lru_cache(maxsize=2)
def compiles(text: str) -> bool:
    """Tell whether a text compiles, which also rules out such things as a stray `await`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text.removeprefix("\ufeff"), "<source>", "exec", dont_inherit=True)
    except _COMPILE_ERRORS:
        return False
    return True
