"""Tell from two versions of a function whether one parameter became another."""

import ast
import re
from collections import Counter
from contextlib import suppress

from defscribe.syntax.compiling import parse_python
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import parameters_of

# Some uses may have been edited along with the rename.
_LEAST_SHARED = 2 / 3
_WRAPPERS = (ast.UnaryOp, ast.BoolOp, ast.Starred, ast.Tuple, ast.List, ast.Set, ast.Await)


def shared_uses(earlier: Definition, old: str, later: Definition, new: str) -> int:
    """Count the places where `new` stands just where `old` did; 0 if too many of them differ."""
    before, after = _parameter_names(earlier), _parameter_names(later)
    if old not in before - after or new not in after - before:
        return 0
    old_uses, new_uses = _uses(earlier, old, before ^ after), _uses(later, new, before ^ after)
    shared = (old_uses & new_uses).total()
    return shared if shared >= _LEAST_SHARED * min(old_uses.total(), new_uses.total()) else 0


def _parameter_names(function: Definition) -> set[str]:
    return {each.name.lstrip("*") for each in parameters_of(function)}


def _uses(function: Definition, name: str, changed: set[str]) -> Counter[str]:
    """Describe each use of a name, in words that hold neither it nor another changed name."""
    tree = parse_python(function.excerpt(function.header.start, function.end))
    nodes = list(ast.walk(tree)) if tree else []
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    uses = []
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in changed:
            if node.id == name:
                uses.append(node)
            node.id = "THIS" if node.id == name else "OTHER"
    with suppress(RecursionError):
        return Counter(_place(use, parents) for use in uses)
    return Counter()


def _place(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> str:
    """Describe what is done with a value, leaving out what else the statement does."""
    match parent := parents[node]:
        case ast.Call(function, arguments) if node is not function:
            position = next(n for n, each in enumerate(arguments) if each is node)
            return f"argument {position} of {_last_name(function)}"
        case ast.keyword(keyword) if isinstance(call := parents[parent], ast.Call):
            return f"argument {keyword} of {_last_name(call.func)}"
        case ast.If(body=[first, *_]) | ast.While(body=[first, *_]):
            return f"the test before {ast.unparse(first).partition('(')[0]}"
        case ast.For(target) | ast.AsyncFor(target) | ast.comprehension(target):
            return f"the items {ast.unparse(target)}"
        case ast.FormattedValue():
            return ast.unparse(parents[parent])
        case ast.Match():
            return "the subject of a match"
    if isinstance(parent, _WRAPPERS):
        position = next(n for n, each in enumerate(ast.iter_child_nodes(parent)) if each is node)
        return f"part {position} of {type(parent).__name__} in {_place(parent, parents)}"
    return ast.unparse(parent)


def _last_name(callee: ast.expr) -> str:
    return re.split(r"\W", ast.unparse(callee))[-1]
