"""Pick out the code that a candidate's examples need, and refuse any that reaches outside.

This is a screen against accidents. It is not isolation from code that means harm.
"""

import ast
import doctest
from collections.abc import Iterator

from defscribe.syntax.compiling import parse_python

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


class UntestableError(Exception):
    """The examples cannot be run, for the reason in the message."""


def examples_in(docstring: str) -> list[doctest.Example]:
    """Return a docstring's `>>>` examples.

    Raises:
        UntestableError: If it has none, or they are not valid.
    """
    try:
        examples = doctest.DocTestParser().get_examples(docstring)
    except ValueError as error:
        raise UntestableError("the docstring's examples are badly indented") from error
    examples = [each for each in examples if parse_python(each.source)]
    if not examples:
        raise UntestableError("the docstring has no `>>>` examples")
    return examples


def program_for(text: str, name: str, examples: list[doctest.Example]) -> str:
    """Return as much of a file as some examples and one of its top-level definitions need.

    Only imports, definitions and assignments are copied, so nothing else of the file runs.

    Raises:
        UntestableError: If any of that could reach files, processes or the network.
    """
    if not (tree := parse_python(text)):
        raise UntestableError("the file is not valid Python")
    checks = [ast.parse(example.source) for example in examples]
    statements = [part for statement in tree.body for part in _split_imports(statement)]
    wanted = {name, "annotations"}.union(*map(_names_in, checks))
    needed: list[ast.stmt] = []
    while more := [each for each in statements if each not in needed and wanted & _bound_by(each)]:
        needed += more
        wanted = wanted.union(*map(_names_in, more))
    for each in (*needed, *checks):
        _screen(each)
    return "\n".join(ast.unparse(each) for each in statements if each in needed)


def _split_imports(statement: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(statement, ast.Import):
        yield from (ast.Import([alias]) for alias in statement.names)
    elif isinstance(statement, ast.ImportFrom):
        yield from (ast.ImportFrom(statement.module, [a], statement.level) for a in statement.names)
    else:
        yield statement


def _bound_by(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Import(names=[alias]) | ast.ImportFrom(names=[alias]):
            return {alias.asname or alias.name.partition(".")[0]}
        case ast.Assign():
            return set().union(*map(_names_in, statement.targets))
        case ast.AnnAssign() | ast.AugAssign():
            return _names_in(statement.target)
    return set()


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _screen(tree: ast.AST) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                unsafe = [
                    a.name for a in node.names if a.name.partition(".")[0] not in _PURE_MODULES
                ]
            case ast.ImportFrom():
                module = "." * node.level + (node.module or "")
                is_pure = module.partition(".")[0] in _PURE_MODULES
                unsafe = (
                    [a.name for a in node.names if a.name in _UNSAFE_ATTRIBUTES]
                    if is_pure
                    else [module]
                )
            case ast.Name():
                unsafe = [node.id] if node.id in _UNSAFE_NAMES else []
            case ast.Attribute():
                unsafe = [node.attr] if node.attr in _UNSAFE_ATTRIBUTES else []
            case _:
                unsafe = []
        if unsafe:
            raise UntestableError(f"it needs `{unsafe[0]}`, which could reach outside the test")
