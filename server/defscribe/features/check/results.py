"""What a function gives, and what its docstring says that it gives."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from defscribe.docstrings.items import Item
from defscribe.docstrings.parse import Section
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import annotation_of
from defscribe.syntax.fragment import NESTED_SCOPES, parts, unwrap, walk

NO_RESULT = re.compile(r"(?:\w+\.)*(?:None|NoReturn|Never)")

_NOTHING = re.compile(
    r"(?i)\W*(?:(?:py:)?(?:obj|data|class)\W+)?(?:(?:always|returns?) )*\W*"
    r"(?:none|nonetype|nothing|void|no |n/a|never|noreturn|does not|doesn't|$)"
)
_ON_RETURNING = re.compile(r"(?i)\b(?:never|only|not) returns?\b|\breturns? (?:nothing|only when)")


@dataclass(frozen=True)
class Outcomes:
    """The values in a function's own `return` and `yield` statements, None aside.

    Attributes:
        returned: Those that it returns.
        yielded: Those that it yields.
        is_generator: Whether it yields at all.
    """

    returned: list[Node]
    yielded: list[Node]
    is_generator: bool


def return_annotation(function: Definition) -> str:
    """Return the annotation after a function's arrow, if any."""
    return annotation_of(function.node and function.node.child_by_field_name("return_type"))


def outcomes_of(function: Definition) -> Outcomes:
    """Return what a function's body gives."""
    nodes = list(walk(function.tree, skip=NESTED_SCOPES)) if function.tree else []
    returns = [node for node in nodes if node.type == "return_statement"]
    yields = [node for node in nodes if node.type == "yield" and node.is_named]
    return Outcomes(_values(returns), _values(yields), bool(yields))


def has_statement(function: Definition, start: re.Pattern[str]) -> bool:
    """Tell whether a line of a function's own starts a certain way. This needs no parsing."""
    inner = {line for child in function.children for line in child.body}
    text = function.source.text
    return any(start.match(text, line.start) and line not in inner for line in function.statements)


def promises_a_value(section: Section) -> bool:
    """Tell whether a section on results tells of anything but None."""
    return bool(section.items) and not any(map(_says_nothing, section.items))


def _says_nothing(item: Item) -> bool:
    if _ON_RETURNING.search(item.text):
        return True
    return bool(_NOTHING.match(item.type or item.text.strip())) and bool(item.type or item.text)


def _values(statements: list[Node]) -> list[Node]:
    values = (unwrap(value) for statement in statements for value in parts(statement))
    return [value for value in values if value.type != "none"]
