"""Copy as much of a file as its examples need, without importing it.

Imports, definitions and assignments are copied. If any other statement has a part in setting up
what they use, the copy would behave unlike the file, and so the examples are not run.
"""

import ast
import builtins
import doctest
import re
from collections.abc import Iterator
from dataclasses import dataclass

from defscribe.features.body.examples.effects import (
    FUNCTIONS,
    GlobalNames,
    changes_by,
    global_names,
    root_name,
    run_on_import,
)
from defscribe.features.body.examples.parse import quoted
from defscribe.features.body.examples.screen import imported_module, is_pure_module, screen
from defscribe.features.body.examples.verdict import UntestableError
from defscribe.syntax.compiling import compiles, parse_python

_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_FALSE_ON_IMPORT = re.compile(r"__name__ == '__main__'|(?:\w+\.)?TYPE_CHECKING")


@dataclass(eq=False)
class _Statement:
    """A top-level statement, its names, and the names for whose sake it is copied."""

    node: ast.stmt
    names: GlobalNames
    provides: set[str]


def program_for(text: str, examples: list[doctest.Example]) -> str:
    """Return the part of a file that some examples need.

    Raises:
        UntestableError: If that cannot be copied, or could reach files, processes or the network.
    """
    tree = parse_python(text)
    if not tree or not compiles(text):
        raise UntestableError("the file is not valid Python")
    statements = [_Statement(node, global_names(node), _provided(node)) for node in _split(tree)]
    example_trees = [ast.parse(example.source) for example in examples]
    example_names = [global_names(example) for example in example_trees]

    wanted = {name for names in example_names for name in names.read}
    needed = _providers(wanted, statements)
    wanted |= {name for statement in needed for name in statement.names.read}
    copied = [each for each in statements if each in needed or _is_always_copied(each.node)]
    for code in [*(statement.node for statement in copied), *example_trees]:
        screen(code)

    defined = set(dir(builtins))
    for names in [*example_names, *(statement.names for statement in needed)]:
        defined |= names.bound
    variables = {name for each in needed if _holds_data(each.node) for name in each.provides}
    assigned_above: set[str] = set()
    for statement in statements:
        if statement in copied:
            if isinstance(statement.node, _ASSIGNMENTS):
                assigned_above |= statement.provides
            continue
        affected = _affected_by(statement, statements, variables) & wanted
        if any(_is_star_import(node) for node in run_on_import(statement.node)):
            affected |= (wanted - defined) | assigned_above
        if affected:
            code_shown = quoted(ast.unparse(statement.node))
            raise UntestableError(
                f"`{min(affected)}` may be set up by {code_shown}, which cannot be copied"
            )
    return "\n".join(ast.unparse(statement.node) for statement in copied)


def _split(tree: ast.Module) -> Iterator[ast.stmt]:
    """Yield the statements that run on import, with one name to an import statement."""
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        elif isinstance(node, ast.If) and _FALSE_ON_IMPORT.fullmatch(ast.unparse(node.test)):
            yield from _split(ast.Module(node.orelse, []))
        else:
            yield node


def _provided(node: ast.stmt) -> set[str]:
    """Return the names that a statement defines or assigns into, if it is of a kind to copy."""
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return global_names(node).bound
    if not isinstance(node, _ASSIGNMENTS):
        return set()
    names = global_names(node).bound
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        names |= root_name(target)
    return names


def _providers(names: set[str], statements: list[_Statement]) -> set[_Statement]:
    """Return the statements that provide some names, and those that they need in turn."""
    found: set[_Statement] = set()
    while new := {each for each in statements if each.provides & names} - found:
        found |= new
        names = {name for statement in new for name in statement.names.read}
    return found


def _is_star_import(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _is_always_copied(node: ast.stmt) -> bool:
    """Tell whether an import is harmless and may matter although nothing names it."""
    if not isinstance(node, ast.ImportFrom):
        return False
    module = imported_module(node)
    return module == "__future__" or (_is_star_import(node) and is_pure_module(module))


def _holds_data(node: ast.stmt) -> bool:
    """Tell whether a statement assigns an object that could be changed later."""
    return isinstance(node, _ASSIGNMENTS) and not isinstance(node.value, ast.Constant)


def _affected_by(
    statement: _Statement, statements: list[_Statement], variables: set[str]
) -> set[str]:
    """Return the names that a statement may bind or change, itself or through what it calls."""
    nodes = list(run_on_import(statement.node))
    changes = changes_by(nodes)
    affected = statement.names.bound | changes.direct | (changes.indirect & variables)
    called = _called_names(nodes)
    for callee in _providers(called, statements):
        if not isinstance(callee.node, _DEFINITIONS):
            continue
        changes = changes_by(list(ast.walk(callee.node)))
        changed = changes.direct | (changes.indirect & variables)
        affected |= callee.names.rebound | (changed & callee.names.read)
        # A method may change the instance or the class on which it is called.
        if "self" in changed:
            affected |= called & variables
        is_subclassed = isinstance(statement.node, ast.ClassDef) and _sees_subclasses(callee.node)
        if "cls" in changed or is_subclassed:
            affected |= callee.provides
    return affected


def _called_names(nodes: list[ast.AST]) -> set[str]:
    """Return the names of what some nodes call, apply as a decorator or derive a class from."""
    called: list[ast.expr] = []
    for node in nodes:
        if isinstance(node, ast.Call):
            called.append(node.func)
        if isinstance(node, _DEFINITIONS):
            called += node.decorator_list
        if isinstance(node, ast.ClassDef):
            called += [*node.bases, *(keyword.value for keyword in node.keywords)]
    return {name for expression in called for name in root_name(expression)}


def _sees_subclasses(node: ast.stmt) -> bool:
    """Tell whether a class runs code of its own when a subclass is defined."""
    if not isinstance(node, ast.ClassDef):
        return False
    methods = {member.name for member in node.body if isinstance(member, FUNCTIONS)}
    return "__init_subclass__" in methods or any(each.arg == "metaclass" for each in node.keywords)
