"""Which of a function's own `raise` statements let which exception classes out."""

import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from defscribe.syntax.definitions import Definition
from defscribe.syntax.fragment import NESTED_SCOPES, parts, text_of, unwrap, walk
from defscribe.syntax.module import Module

# The classes whose handlers say nothing about what went wrong.
BROAD_CLASSES = frozenset({"Exception", "BaseException"})

# A class by its spelling, or one of the standard library's few in lower case.
_CLASS = re.compile(
    r"(?:\w+\.)*_*(?![A-Z\d]*_[A-Z\d_]*\Z)[A-Z]\w*"
    r"|(?:socket|struct|re|os|zlib|select|getopt|dbm|curses)\.(?:(?:gai|h)?error|timeout)"
)
# An alternative constructor: `BadInput.from_fields`.
_CONSTRUCTOR = re.compile(r"(.+)(?<!Factory)\._?from_?[a-z]\w*")
# Context managers that swallow the classes that they are given.
_SUPPRESSOR = re.compile(r"(?:\w+\.)*(?:suppress|assertRaises(?:Regex)?)|pytest\.raises")
_JUMPS = ("raise_statement", "return_statement", "break_statement", "continue_statement")
_MOST_ANCESTORS = 50


@dataclass(frozen=True)
class RaiseSite:
    """A `raise` statement, and one class that it lets out.

    Attributes:
        exception: The class, as the code spells it.
        statement: The `raise` statement.
        expression: The code that makes the exception; None if a caught one is raised again.
        is_certain: Whether this class leaves the function each time the statement runs.
    """

    exception: str
    statement: Node
    expression: Node | None
    is_certain: bool = True


@dataclass(frozen=True)
class Handler:
    """An `except` clause, or a context manager that acts as one.

    Attributes:
        classes: The classes that it names.
        alias: The name after `as`, if any.
        may_reraise: Whether some statement in it raises the caught exception again.
        always_reraises: Whether it does so every time.
    """

    classes: tuple[str, ...]
    alias: str = ""
    may_reraise: bool = False
    always_reraises: bool = False


@dataclass(frozen=True)
class _Context:
    """What surrounds a statement. Both tuples list the innermost first.

    Attributes:
        block: The identity of the block that it stands in.
        handling: The `except` clauses that it stands in.
        catching: The handlers of each `try` or `with` that it stands in, in order of trial.
    """

    block: int = 0
    handling: tuple[Handler, ...] = ()
    catching: tuple[dict[str, tuple[int, Handler]], ...] = ()


def raised_by(function: Definition) -> tuple[str, ...]:
    """Name each class that a function lets out once, in order of appearance."""
    return tuple(dict.fromkeys(site.exception for site in raise_sites(function)))


def raise_sites(function: Definition) -> list[RaiseSite]:
    """Return the places where a function lets an exception out, in source order.

    Left out are an exception that the function catches itself, one whose class the code does not
    show, and the `NotImplementedError` of a method that is there to be overridden.
    """
    if function.tree is None or "raise" not in function.code:
        return []
    # For each variable, what the latest assignment in each block gave it.
    assigned: dict[str, dict[int, list[RaiseSite]]] = {}
    sites = []
    for node, context in _simple_statements(function.tree):
        if node.type == "raise_statement":
            for site in _raised(node, context, assigned):
                if escaping := _after_handlers(site, context, function):
                    sites.append(escaping)
        elif node.type == "expression_statement" and node.children[0].type == "assignment":
            name = text_of(node.children[0].child_by_field_name("left"))
            if value := node.children[0].child_by_field_name("right"):
                assigned.setdefault(name, {})[context.block] = _made_by(value, node, context)
    if _is_for_overriding(function, sites):
        return [site for site in sites if site.exception != "NotImplementedError"]
    return sites


def handler_of(clause: Node) -> Handler:
    """Read an `except` clause. A bare one catches `BaseException`."""
    values = [node for node in parts(clause) if node.type != "block"]
    alias = ""
    if values and values[-1].type == "as_pattern":
        caught, *_, target = parts(values.pop())
        values.append(caught)
        alias = text_of(target)
    classes = _classes_in(values) if values else ("BaseException",)
    nodes = list(walk(clause, NESTED_SCOPES))
    may_reraise = any(_is_reraise(node, alias) for node in nodes)
    exits = [node for node in nodes if node.type in _JUMPS]
    body = parts(parts(clause)[-1]) if parts(clause) else []
    always = len(exits) == 1 and exits[0] in body and may_reraise
    return Handler(classes, alias, may_reraise, always)


def suppressed_by(statement: Node) -> tuple[str, ...]:
    """Return the classes that a `with` statement swallows, as `with suppress(KeyError)` does."""
    classes: list[str] = []
    for clause in parts(statement)[:1]:
        for node in walk(clause, skip={"call"}):
            if _SUPPRESSOR.fullmatch(text_of(node.child_by_field_name("function"))):
                classes += _classes_in(parts(node.child_by_field_name("arguments")))
    return tuple(classes)


def ancestors_of(exception: str, function: Definition) -> list[str]:
    """Name a class and its ancestors, as far as the builtins and the function's file show them."""
    names = [exception]
    module = function.source
    for name in names:
        builtin = getattr(builtins, name, None)
        definition = module.named(name) if isinstance(module, Module) else None
        if definition and definition.node:
            bases = _classes_in(parts(definition.node.child_by_field_name("superclasses")))
        elif isinstance(builtin, type):
            # `builtin.__name__` differs from the name for an alias such as `IOError`.
            bases = tuple(each.__name__ for each in builtin.__mro__)
        else:
            bases = ("Exception",)
        if len(names) < _MOST_ANCESTORS:
            names += [base for base in bases if base not in names]
    if "OSError" in names:
        names += ["IOError", "EnvironmentError"]
    return names


def _simple_statements(body: Node) -> Iterator[tuple[Node, _Context]]:
    """Yield a body's assignments, expressions and `raise` statements, in source order."""
    pending = [(body, _Context())]
    while pending:
        node, context = pending.pop()
        if node.type in ("raise_statement", "expression_statement"):
            yield node, context
        elif node.type not in NESTED_SCOPES:
            pending += reversed(_children_in_context(node, context))


def _children_in_context(node: Node, context: _Context) -> list[tuple[Node, _Context]]:
    children = parts(node)
    handlers = []
    if node.type == "block":
        context = replace(context, block=node.id)
    elif node.type == "except_clause":
        context = replace(context, handling=(handler_of(node), *context.handling))
    elif node.type == "with_statement" and (classes := suppressed_by(node)):
        handlers = [Handler(classes)]
    elif node.type == "try_statement":
        if _finally_returns(children[-1]):
            return [(children[-1], context)]
        handlers = [handler_of(child) for child in children if child.type == "except_clause"]
    if not handlers:
        return [(child, context) for child in children]

    by_class: dict[str, tuple[int, Handler]] = {}
    for order, handler in enumerate(handlers):
        for name in handler.classes:
            by_class.setdefault(name, (order, handler))
    guarded = replace(context, catching=(by_class, *context.catching))
    return [(child, guarded if child.type == "block" else context) for child in children]


def _finally_returns(clause: Node) -> bool:
    """Tell whether a clause is a `finally` that ends in `return`, and so drops any exception."""
    if clause.type != "finally_clause":
        return False
    return any(node.type == "return_statement" for block in parts(clause) for node in parts(block))


def _raised(
    statement: Node, context: _Context, assigned: dict[str, dict[int, list[RaiseSite]]]
) -> list[RaiseSite]:
    """Return what a `raise` statement raises, whether or not it is then caught."""
    values = parts(statement)
    if not values:
        return _reraised(context.handling[0], statement) if context.handling else []
    value = _without_traceback(unwrap(values[0]))
    is_alias = any(handler.alias == text_of(value) for handler in context.handling)
    if is_alias or text_of(value) not in assigned:
        return _made_by(value, statement, context)
    candidates = assigned[text_of(value)].values()
    return [
        replace(site, statement=statement, is_certain=site.is_certain and len(candidates) == 1)
        for sites in candidates
        for site in sites
    ]


def _made_by(value: Node, statement: Node, context: _Context) -> list[RaiseSite]:
    """Return the exceptions that an expression may stand for."""
    for handler in context.handling:
        if handler.alias == text_of(value):
            return _reraised(handler, statement)
    choices = _choices(value)
    return [
        RaiseSite(name, statement, choice, is_certain=len(choices) == 1)
        for choice in choices
        if (name := _class_of(choice))
    ]


def _reraised(handler: Handler, statement: Node) -> list[RaiseSite]:
    # `except Exception: ...; raise` only cleans up, as a bare `except` does.
    classes = [name for name in handler.classes if name not in BROAD_CLASSES]
    return [RaiseSite(name, statement, None) for name in classes]


def _after_handlers(site: RaiseSite, context: _Context, function: Definition) -> RaiseSite | None:
    """Return a site as it is after the handlers around it, or None if one of them stops it."""
    ancestors = ancestors_of(site.exception, function) if context.catching else []
    for by_class in context.catching:
        matches = [by_class[name] for name in ancestors if name in by_class]
        if not matches:
            continue
        _, handler = min(matches, key=lambda match: match[0])
        if not handler.may_reraise:
            return None
        if not handler.always_reraises:
            site = replace(site, is_certain=False)
    return site


def _is_for_overriding(function: Definition, sites: list[RaiseSite]) -> bool:
    """Tell whether a method is abstract, or can only end in `raise NotImplementedError`."""
    if function.owner is None or function.tree is None:
        return False
    if any(name.startswith("abstract") for name in function.decorator_names):
        return True
    unimplemented = {site.statement for site in sites if site.exception == "NotImplementedError"}
    if unimplemented.isdisjoint(parts(function.tree)):
        return False
    return all(node.type != "return_statement" for node in walk(function.tree, NESTED_SCOPES))


def _is_reraise(node: Node, alias: str) -> bool:
    if node.type != "raise_statement":
        return False
    values = parts(node)
    return not values or text_of(_without_traceback(unwrap(values[0]))) == alias


def _without_traceback(value: Node) -> Node:
    callee = value.child_by_field_name("function")
    if callee and text_of(callee.child_by_field_name("attribute")) == "with_traceback":
        return unwrap(callee.child_by_field_name("object") or value)
    return value


def _choices(value: Node) -> list[Node]:
    """Return the values that `a if x else b` may have, or any other expression alone."""
    choices, pending = [], [value]
    while pending:
        value = unwrap(pending.pop())
        if value.type == "conditional_expression":
            pending += [parts(value)[-1], parts(value)[0]]
        else:
            choices.append(value)
    return choices


def _classes_in(values: list[Node]) -> tuple[str, ...]:
    """Return the classes that some expressions name, by themselves or in tuples."""
    items = []
    for value in map(unwrap, values):
        items += parts(value) if value.type == "tuple" else [value]
    return tuple(name for item in items if (name := _class_of(unwrap(item))))


def _class_of(value: Node) -> str:
    """Return the class that an expression names or calls, or an empty string."""
    if value.type not in ("call", "identifier", "attribute"):
        return ""
    name = text_of(value.child_by_field_name("function") or value)
    if value.type == "call" and (constructor := _CONSTRUCTOR.fullmatch(name)):
        name = constructor[1]
    return name if name != "NotImplemented" and _CLASS.fullmatch(name) else ""
