"""Recognise a body that passes the examples only because it repeats their values."""

import ast
import doctest
import re
from collections.abc import Iterator

from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import own_parameters, receiver_of
from defscribe.syntax.scopes import attributes_of

# Values are compared by their `repr`, since lists and dicts cannot be put into sets.
_EMPTY_VALUES = frozenset({"0", "0.0", "''", "[]", "()", "{}", "None", "False"})


def is_memorised(function: Definition, code: str, examples: list[doctest.Example]) -> bool:
    """Tell whether a body ignores its input, or knows the examples' inputs and no others."""
    inputs = {parameter.name.lstrip("*") for parameter in own_parameters(function)}
    receiver = receiver_of(function)
    if receiver and function.owner and (inputs or attributes_of(function.owner)):
        inputs.add(receiver)
    if not inputs:
        return False
    body = ast.parse(code)
    if not inputs & {node.id for node in ast.walk(body) if isinstance(node, ast.Name)}:
        return True
    results = [node.value for node in ast.walk(body) if isinstance(node, ast.Return) and node.value]
    values = {_literal(result) for result in results}
    # A check that raises on bad input may well return nothing but True.
    if len(values) == 1 and not values & {None, "None", "True"}:
        return True
    is_computed = not all(map(_is_fixed, results)) or any(map(_computes, ast.walk(body)))
    keys = {value for key in _keys(body, inputs) for value in _scalars(key)}
    # An empty input is an ordinary special case, if other inputs get a computed result.
    if is_computed:
        keys -= _EMPTY_VALUES
    if all(_is_in_prose(function, key) for key in keys):
        return False
    return _looks_up_examples(body, keys, examples, is_computed)


def _looks_up_examples(
    body: ast.Module, keys: set[str], examples: list[doctest.Example], is_computed: bool
) -> bool:
    """Tell whether every answer is written out in a body, and every key comes from an example."""
    written = {_literal(node) for node in ast.walk(body) if isinstance(node, ast.expr)}
    given: set[str] = set()
    for example in examples:
        arguments = _scalars(ast.parse(example.source))
        given |= arguments
        answer = _answer(example)
        # A lookup needs no entry to give False or None.
        if answer in (None, "False", "None"):
            continue
        if answer != "True" and answer not in written:
            return False
        if is_computed and not arguments & keys:
            return False
        # `if n == 2: return True` beside a general rule is an ordinary special case.
        if is_computed and answer == "True" and answer in written:
            return False
    return keys <= given and any(_answer(example) for example in examples)


def _keys(body: ast.Module, inputs: set[str]) -> Iterator[ast.expr]:
    """Yield the literals that a body compares an input with, or uses as a dict's keys."""
    for node in ast.walk(body):
        found: list[ast.expr | None] = []
        match node:
            case ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()]):
                sides = [node.left, *node.comparators]
                if any(_is_input(side, inputs) for side in sides):
                    found += sides
            case ast.Dict():
                found = node.keys
            case ast.MatchValue():
                found = [node.value]
        yield from (key for key in found if key and _literal(key))


def _is_input(node: ast.expr, inputs: set[str]) -> bool:
    if isinstance(node, ast.Tuple):
        return any(_is_input(item, inputs) for item in node.elts)
    return isinstance(node, ast.Name) and node.id in inputs


def _computes(node: ast.AST) -> bool:
    """Tell whether a node is arithmetic, a loop or a comparison of sizes."""
    return isinstance(node, ast.BinOp | ast.For | ast.While | ast.Lt | ast.LtE | ast.Gt | ast.GtE)


def _is_in_prose(function: Definition, value: str) -> bool:
    """Tell whether the docstring's prose names a value, which makes it part of the task."""
    parts = doctest.DocTestParser().parse(function.docstring.value if function.docstring else "")
    prose = " ".join(part for part in parts if isinstance(part, str))
    word = re.escape(value.strip("'"))
    return bool(re.search(rf"(?<!\w){word}(?!\w)", prose))


def _answer(example: doctest.Example) -> str | None:
    """Return the value that an example shows, if it is a literal."""
    try:
        return _literal(ast.parse(example.want.strip(), mode="eval").body)
    except (SyntaxError, ValueError):
        return None


def _is_fixed(result: ast.expr) -> bool:
    """Tell whether a result is a literal, or is picked from one."""
    match result:
        case ast.Subscript(value=table) | ast.Call(func=ast.Attribute(value=table, attr="get")):
            return _literal(table) is not None
        case ast.IfExp():
            return _is_fixed(result.body) and _is_fixed(result.orelse)
    return _literal(result) is not None


def _scalars(tree: ast.AST) -> set[str]:
    return {repr(node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant)}


def _literal(node: ast.expr) -> str | None:
    try:
        return repr(ast.literal_eval(node))
    except (ValueError, TypeError):
        return None
