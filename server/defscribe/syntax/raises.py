"""Which exception classes a function's own `raise` statements let out."""

import builtins
import re
from collections.abc import Iterator

from tree_sitter import Node

from defscribe.syntax.fragment import NESTED_SCOPES, parts, text_of, unwrap, walk

# A class by its spelling, or one of the standard library's few in lower case.
_CLASS = re.compile(
    r"(?:\w+\.)*_*(?![A-Z\d]*_[A-Z\d_]*\Z)[A-Z]\w*"
    r"|(?:socket|struct|re|os|zlib|select|getopt|dbm|curses)\.(?:(?:gai|h)?error|timeout)"
)


def raised_in(nodes: list[Node]) -> tuple[str, ...]:
    """Name each class once, in order of appearance.

    Args:
        nodes: The nodes of one function's body, without those of nested scopes.

    Returns:
        The names as the code spells them. An exception that the function catches itself is left
        out, as is one whose class the code does not show.
    """
    assigned: dict[str, list[str]] = {}
    names: list[str] = []
    for node in nodes:
        if node.type == "assignment" and (value := node.child_by_field_name("right")):
            assigned[text_of(node.child_by_field_name("left"))] = _class_of(value)
        elif node.type == "raise_statement":
            names += [name for name in _raised_by(node, assigned) if not _is_caught(name, node)]
    return tuple(dict.fromkeys(names))


def _raised_by(statement: Node, assigned: dict[str, list[str]]) -> list[str]:
    handlers = [node for node in _ancestors(statement) if node.type == "except_clause"]
    if not (values := parts(statement)):
        return _handled_by(handlers[0])[0] if handlers else []
    value = _without_traceback(unwrap(values[0]))
    for classes, alias in map(_handled_by, handlers):
        if alias == text_of(value):
            return classes
    return assigned.get(text_of(value)) or _class_of(value)


def _without_traceback(value: Node) -> Node:
    callee = value.child_by_field_name("function")
    if callee and text_of(callee.child_by_field_name("attribute")) == "with_traceback":
        return unwrap(callee.child_by_field_name("object") or value)
    return value


def _class_of(value: Node) -> list[str]:
    names, pending = [], [value]
    while pending:
        if (value := unwrap(pending.pop())).type == "conditional_expression":
            pending += parts(value)[::-2]
            continue
        name = text_of(value.child_by_field_name("function") or value)
        is_name = value.type in ("call", "identifier", "attribute") and name != "NotImplemented"
        names += [name] if is_name and _CLASS.fullmatch(name) else []
    return names


def _handled_by(handler: Node) -> tuple[list[str], str]:
    """Return the classes that an `except` clause names, and its `as` name."""
    values, alias = [node for node in parts(handler) if node.type != "block"], ""
    if values and values[-1].type == "as_pattern":
        value, target = parts(values.pop())
        values, alias = [*values, value], text_of(target)
    items = [item for v in map(unwrap, values) for item in (parts(v) if v.type == "tuple" else [v])]
    return [name for item in items for name in _class_of(item)], alias


def _is_caught(name: str, statement: Node) -> bool:
    for block in _ancestors(statement):
        attempt = block.parent
        if block.type != "block" or attempt is None or attempt.type != "try_statement":
            continue
        for handler in (node for node in parts(attempt) if node.type == "except_clause"):
            classes, alias = _handled_by(handler)
            if len(parts(handler)) == 1 or any(_covers(caught, name) for caught in classes):
                raises = (n for n in walk(handler, NESTED_SCOPES) if n.type == "raise_statement")
                if not any([text_of(v) for v in parts(n)] in ([], [alias]) for n in raises):
                    return True
                break
    return False


def _covers(caught: str, raised: str) -> bool:
    handled, error = getattr(builtins, caught, None), getattr(builtins, raised, Exception)
    are_classes = isinstance(handled, type) and isinstance(error, type)
    return caught == raised or (are_classes and handled in error.__mro__)


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node
