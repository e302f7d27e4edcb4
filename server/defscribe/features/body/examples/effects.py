"""Which of a module's names a top-level statement reads, binds and changes."""

import ast
import builtins
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Methods that change their object and whose result is used all the same.
_MUTATORS = frozenset({"add", "pop", "popitem", "popleft", "register", "setdefault"})


@dataclass
class GlobalNames:
    """The module-level names that some code uses; local variables are left out.

    Attributes:
        read: Those that it reads, in its functions too.
        bound: Those that it binds or deletes itself.
        rebound: Those that its functions assign after a `global` statement.
    """

    read: set[str] = field(default_factory=set)
    bound: set[str] = field(default_factory=set)
    rebound: set[str] = field(default_factory=set)


@dataclass
class Changes:
    """The names whose objects some code may change.

    Attributes:
        direct: As in `TABLE[key] = value` and `TABLE.update(...)`.
        indirect: As in `fill(TABLE)` and `alias = TABLE`, which let other code change them.
    """

    direct: set[str] = field(default_factory=set)
    indirect: set[str] = field(default_factory=set)


def global_names(code: ast.AST) -> GlobalNames:
    """Return the module-level names of some valid code, as Python's compiler sees them."""
    with warnings.catch_warnings(action="ignore"):
        top = symtable.symtable(ast.unparse(code), "<source>", "exec")
    names = GlobalNames()
    for symbol in top.get_symbols():
        if symbol.is_referenced():
            names.read.add(symbol.get_name())
        if symbol.is_assigned() or symbol.is_imported():
            names.bound.add(symbol.get_name())
    scopes = top.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            # In a class, `size = size` reads the module's name although it binds the class's.
            if symbol.is_global() or (isinstance(scope, symtable.Class) and symbol.is_referenced()):
                names.read.add(symbol.get_name())
            if symbol.is_declared_global() and symbol.is_assigned():
                names.rebound.add(symbol.get_name())
    return names


def run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node and those below it, without the bodies of functions."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, FUNCTIONS) and child in node.body):
            yield from run_on_import(child)


def changes_by(nodes: list[ast.AST]) -> Changes:
    """Return the names whose objects some nodes may change."""
    changes = Changes()
    for node in nodes:
        match node:
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                changes.direct |= root_name(node)
            case ast.Expr(value=ast.Call(func=ast.Attribute() as method) as call):
                # A call whose result is dropped is there for its effect.
                changes.direct |= root_name(method)
                changes.indirect |= _argument_names(call)
            case ast.Call(func=ast.Name(id="setattr" | "delattr" | "next"), args=[first, *_]):
                changes.direct |= root_name(first)
            case ast.Call(func=ast.Name(id=name)) if not hasattr(builtins, name):
                changes.indirect |= _argument_names(node)
            case ast.Attribute() if node.attr in _MUTATORS:
                changes.direct |= root_name(node)
            case ast.Assign(value=ast.Name(id=name)) | ast.AnnAssign(value=ast.Name(id=name)):
                changes.indirect.add(name)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                for decorator in node.decorator_list:
                    names = (part for part in ast.walk(decorator) if isinstance(part, ast.Name))
                    changes.indirect |= {name.id for name in names}
    return changes


def _argument_names(call: ast.Call) -> set[str]:
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return {name for argument in arguments for name in root_name(argument)}


def root_name(node: ast.expr) -> set[str]:
    """Return the `a` of `a.b[c].d()`, or nothing if the expression starts with no name."""
    match node:
        case ast.Name():
            return {node.id}
        case ast.Attribute() | ast.Subscript():
            return root_name(node.value)
        case ast.Call(func=ast.Attribute() as method):
            return root_name(method)
    return set()
