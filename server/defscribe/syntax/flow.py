"""Where a function's parameters go and where its result comes from, if the function parses."""

import ast
from collections.abc import Iterator
from functools import cached_property, lru_cache

from defscribe.syntax.compiling import parse_python
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import receiver_of

Function = ast.FunctionDef | ast.AsyncFunctionDef

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_MOST_STEPS = 6


class Flow:
    """One function's tree.

    Attributes:
        node: The function, with its decorators.
        body: Its statements, without the docstring.
        receiver: A method's name for its instance or class.
    """

    def __init__(self, node: Function, receiver: str | None) -> None:
        self.node = node
        self.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
        self.receiver = receiver
        self._nodes = [each for statement in self.body for each in ast.walk(statement)]
        self._parents = {child: up for up in self._nodes for child in ast.iter_child_nodes(up)}

    @cached_property
    def _names(self) -> dict[str, list[ast.Name]]:
        names: dict[str, list[ast.Name]] = {}
        for node in self._nodes:
            if isinstance(node, ast.Name):
                names.setdefault(node.id, []).append(node)
        return names

    def is_unused(self, name: str) -> bool:
        """Tell whether nothing reads a name, not even `locals()`. `del` only silences a linter."""
        if self._names.keys() & {"locals", "vars", "eval", "exec", "inspect"}:
            return False
        return all(isinstance(use.ctx, ast.Del) for use in self._names.get(name, []))

    def is_local(self, name: str) -> bool:
        """Tell whether a name is a parameter or is assigned in the function."""
        parameters = (each for each in ast.walk(self.node.args) if isinstance(each, ast.arg))
        is_assigned = any(isinstance(use.ctx, ast.Store) for use in self._names.get(name, []))
        return is_assigned or any(each.arg == name for each in parameters)

    def only_passed_to(self, name: str) -> list[ast.Call]:
        """Return the calls that get a name as it is; none if anything else is done with it."""
        calls = [self._call_with(use) for use in self._names.get(name, [])]
        return [] if None in calls else [call for call in calls if call]

    def receivers_of(self, name: str) -> set[str]:
        """Return the last names of the callees that have a name as one of their arguments."""
        calls = (self._call_with(use) for use in self._names.get(name, []))
        return {last_name(call.func) for call in calls if call}

    def _call_with(self, use: ast.Name) -> ast.Call | None:
        """Return the call of which one use of a name is an argument, if any."""
        parent = self._parents.get(use)
        if isinstance(parent, ast.keyword | ast.Starred):
            parent = self._parents.get(parent)
        return parent if isinstance(parent, ast.Call) and parent.func is not use else None

    @cached_property
    def returned(self) -> list[ast.expr | None]:
        """The value of each way out, as written; None for a bare `return` or the last line."""
        values: list[ast.expr | None] = [
            node.value for node in _own_nodes(self.body) if isinstance(node, ast.Return)
        ]
        return values if _always_leaves(self.body) else [*values, None]

    @cached_property
    def results(self) -> list[ast.expr | None]:
        """What can be returned: each branch of a choice, and what a plain variable was given."""
        found: list[ast.expr | None] = []
        pending = [(value, 0) for value in reversed(self.returned)]
        while pending:
            value, steps = pending.pop()
            if isinstance(value, ast.IfExp):
                pending += [(value.orelse, steps), (value.body, steps)]
            elif isinstance(value, ast.Await):
                pending.append((value.value, steps))
            elif isinstance(value, ast.Call) and last_name(value.func) == "cast" and value.args:
                pending.append((value.args[-1], steps))
            elif steps < _MOST_STEPS and (source := self._only_value(value)):
                pending.append((source, steps + 1))
            else:
                is_none = isinstance(value, ast.Constant) and value.value is None
                found.append(None if is_none else value)
        return found

    def _only_value(self, variable: ast.expr | None) -> ast.expr | None:
        """Return what a variable is given, if it is used for nothing but being returned."""
        uses = self._names.get(variable.id, []) if isinstance(variable, ast.Name) else []
        if len(uses) != 2:
            return None
        for use in uses:
            parent = self._parents.get(use)
            is_plain = isinstance(parent, ast.Assign | ast.AnnAssign) and parent in self.body
            if is_plain and isinstance(use.ctx, ast.Store):
                return getattr(parent, "value", None)
        return None


@lru_cache(maxsize=64)
def flow_of(function: Definition) -> Flow | None:
    """Return a function's flow; None for a class, and for code that is half typed."""
    tree = (
        None if function.is_class else parse_python(function.excerpt(function.start, function.end))
    )
    if tree and isinstance(node := tree.body[0], Function):
        return Flow(node, receiver_of(function))
    return None


def last_name(value: ast.expr) -> str:
    """Return "b" for `b` and for `a.b`, and "" for any other expression."""
    if isinstance(value, ast.Attribute):
        return value.attr
    return value.id if isinstance(value, ast.Name) else ""


def dotted_name(value: ast.expr) -> str:
    """Return a chain of names such as `a.b` or `super().b`, and "" for any other expression."""
    names = []
    while isinstance(value, ast.Attribute):
        names.append(value.attr)
        value = value.value
    if isinstance(value, ast.Call) and last_name(value.func) == "super":
        return ".".join(["super()", *reversed(names)])
    return ".".join([value.id, *reversed(names)]) if isinstance(value, ast.Name) else ""


def _own_nodes(body: list[ast.stmt]) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [*reversed(body)]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _SCOPES):
            pending += reversed(list(ast.iter_child_nodes(node)))


def _always_leaves(body: list[ast.stmt]) -> bool:
    """Tell whether every path through a block ends in `return` or `raise`."""
    pending = [body]
    while pending:
        match pending.pop()[-1:]:
            case [ast.Return() | ast.Raise() | ast.While(test=ast.Constant(True))]:
                pass
            case [ast.If(body=first, orelse=second)]:
                pending += [first, second]
            case [ast.With(body=inner) | ast.AsyncWith(body=inner)]:
                pending.append(inner)
            case [ast.Try(body=inner, handlers=handlers, orelse=otherwise)]:
                pending += [otherwise or inner, *(handler.body for handler in handlers)]
            case _:
                return False
    return True
