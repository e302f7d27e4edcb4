"""Rewrite a function's expressions in terms that its caller knows.

A caller knows the arguments as they were passed, public attributes and public module names. A
local is replaced by the expression that it surely holds. Anything else cannot be rewritten.
"""

import re
from collections import ChainMap
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

from tree_sitter import Node

from defscribe.syntax.definitions import Definition
from defscribe.syntax.effects import assigned_by, is_dotted, mutated_by
from defscribe.syntax.facts import parameters_of, receiver_of
from defscribe.syntax.fragment import parts, text_of, unwrap, walk
from defscribe.syntax.scopes import is_bound_in_expression, local_bindings

# Starts the name that stands for a loop's variable until the sentence is put together.
LOOP_MARK = "\0"

_LONGEST_SOURCE = 250
_LONGEST_CODE = 70
_PRIVATE = re.compile(r"(?!__\w+__\Z)_\w*")
# These could end the docstring or the quotation, or start an escape.
_UNSAFE = re.compile(r"[`\\]|'''|\"\"\"")
# An object that starts empty is there to be filled, in ways that the code may not show.
_EMPTY_OBJECT = re.compile(r"\[\]|\{\}|(?:\w+\.)*(?:[A-Z]\w*|list|dict|set|deque|bytearray)\(\)")
_NEEDS_PARENTHESES = frozenset(
    {"await", "binary_operator", "boolean_operator", "comparison_operator", "lambda"}
    | {"conditional_expression", "expression_list", "not_operator", "unary_operator"}
)


@dataclass(frozen=True)
class _Value:
    """What a name or a dotted name holds.

    Attributes:
        position: Where it was set. Of `a` and `a.b`, the later one decides what `a.b` holds.
        code: The value in the caller's terms, or an empty string if it is not known.
        node: The expression that was assigned, if there is just one.
        is_mutated: Whether the object is still that of `code`, but its contents may differ.
    """

    position: int
    code: str = ""
    node: Node | None = None
    is_mutated: bool = False


class CallerTerms:
    """What the names of a function hold at one point of its body."""

    def __init__(self, function: Definition) -> None:
        self._values: ChainMap[str, _Value] = ChainMap()
        self._receiver = receiver_of(function)
        self._properties = _properties_of(function)
        parameters = parameters_of(function)
        self.parameters = {each.name.lstrip("*") for each in parameters}
        self.flags = {
            each.name
            for each in parameters
            if each.annotation == "bool" or each.default in ("True", "False")
        }
        self._locals: set[str] = set()
        for scope in function.lineage():
            if not scope.is_class:
                bindings = local_bindings(scope).items()
                self._locals |= {name for name, code in bindings if not code.startswith("import ")}
                self._locals |= {child.name for child in scope.children}
        self._locals -= self.parameters
        # A nested function can set these whenever it is called.
        self._nonlocals = {
            text_of(name)
            for node in (walk(function.tree) if function.tree else ())
            if node.type == "nonlocal_statement"
            for name in parts(node)
        }

    def branch(self) -> "CallerTerms":
        """Return a copy for one branch of the code; changes to it leave this one as it is."""
        branch = copy(self)
        branch._values = self._values.new_child()
        return branch

    def join(self, branches: list["CallerTerms"]) -> None:
        """Take over the changes of the branches, one of which has run."""
        if len(branches) == 1:
            self._values.update(branches[0]._values.maps[0])
            return
        changes: dict[str, list[_Value]] = {}
        for branch in branches:
            for name, value in branch._values.maps[0].items():
                changes.setdefault(name, []).append(value)
        for name, values in changes.items():
            position = max(value.position for value in values)
            before = self._held(name)
            if all(value.is_mutated and value.code == before.code for value in values):
                self._values[name] = replace(before, position=position, is_mutated=True)
            else:
                self._values[name] = _Value(position)

    def run(self, statement: Node) -> None:
        """Note what a simple statement does."""
        assignment = statement.children[0] if statement.child_count == 1 else statement
        target = assignment.child_by_field_name("left")
        value = assignment.child_by_field_name("right")
        if assignment.type != "assignment" or not target or not value or not is_dotted(target):
            self.forget(statement)
            return
        code = "" if _EMPTY_OBJECT.fullmatch(text_of(value)) else self.code(value)
        self.forget(statement)
        self._values[text_of(target)] = _Value(statement.end_byte + 1, code, unwrap(value))

    def set_loop_variable(self, target: Node, role: str) -> None:
        """Let a loop's variable stand for an "item", a "key" or a "value"."""
        self._values[text_of(target)] = _Value(target.end_byte, LOOP_MARK + role)

    def forget(self, code: Node) -> None:
        """Note that some code may have run, in part, in full or many times."""
        for node in [code, *walk(code)]:
            for target in assigned_by(node):
                if is_dotted(target):
                    self._set(text_of(target), _Value(node.start_byte))
                else:
                    self._mutate(target, node.start_byte)
            for changed in mutated_by(node):
                self._mutate(changed, node.start_byte)

    def assigned(self, node: Node) -> Node:
        """Return the expression that a variable surely holds, or else the node itself."""
        value = self._values.get(text_of(node)) if node.type == "identifier" else None
        return value.node if value and value.node and not value.is_mutated else node

    def code(self, node: Node, contents_matter: bool = True) -> str:
        """Return an expression in the caller's terms, or an empty string if that cannot be done.

        Args:
            node: The expression.
            contents_matter: False for a test, such as `is None`, that no mutation can affect.
        """
        node = unwrap(node)
        if is_too_long(node):
            return ""
        if node.type == "named_expression":
            return self.code(parts(node)[-1])
        if is_dotted(node):
            code = self._dotted_code(text_of(node), contents_matter)
        else:
            code = self._compound_code(node)
        is_printable = code.replace(LOOP_MARK, "").isprintable()
        is_fit = is_printable and len(code) <= _LONGEST_CODE and not _UNSAFE.search(code)
        return code if is_fit else ""

    def _compound_code(self, root: Node) -> str:
        has_scope = any(n.type in ("for_in_clause", "lambda") for n in [root, *walk(root)])
        pieces: list[str] = []
        done = root.start_byte
        for token, parent in _tokens(root):
            if parent.type in ("yield", "named_expression", "assignment"):
                return ""
            text = text_of(token)
            is_label = token in (parent.child_by_field_name(f) for f in ("attribute", "name"))
            if token.type == "string":
                text = _string_code(token)
            elif is_label:
                text = "" if _PRIVATE.fullmatch(text) else text
            elif is_dotted(token) and not (has_scope and _is_bound_inside(token)):
                text = self._operand_code(token, parent)
            if not text:
                return ""
            if text in (")", "]", "}"):
                if pieces[-1] == "," and token.start_byte > done:
                    pieces.pop()
            elif token.start_byte > done and pieces and pieces[-1] not in ("(", "[", "{"):
                pieces.append(" ")
            pieces.append(text)
            done = token.end_byte
        return "".join(pieces)

    def _operand_code(self, token: Node, parent: Node) -> str:
        """Return a dotted name's code as it must stand within a larger expression."""
        name = text_of(token)
        owner = name.rpartition(".")[0]
        is_called = token == parent.child_by_field_name("function")
        if is_called and f"{owner}.*" in self._values:
            return ""
        code = self._dotted_code(name, contents_matter=True)
        value = self._values.get(name)
        is_tuple = value and value.node and value.node.type == "expression_list"
        if parent.type == "argument_list" and not is_tuple:
            return code
        return _as_operand(code, value)

    def _dotted_code(self, name: str, contents_matter: bool) -> str:
        names = name.split(".")
        if names[0] in self._nonlocals or (contents_matter and f"{name}.*" in self._values):
            return ""
        prefixes = [".".join(names[:count]) for count in range(1, len(names) + 1)]
        changed = [prefix for prefix in prefixes if prefix in self._values]
        if not changed:
            return self._unchanged_code(name)
        latest = max(changed, key=lambda prefix: self._values[prefix].position)
        value = self._values[latest]
        members = names[latest.count(".") + 1 :]
        # After `rows = self.rows`, a change to `self.rows` is also one to `rows`.
        original = self._values.get(value.code, value)
        if (value.is_mutated or original.is_mutated) and (members or contents_matter):
            return ""
        if not value.code or any(map(_PRIVATE.fullmatch, members)):
            return ""
        return ".".join([_as_operand(value.code, value), *members]) if members else value.code

    def _unchanged_code(self, name: str) -> str:
        first, *members = name.split(".")
        if first == self._receiver and members:
            members[0] = self._properties.get(members[0], members[0])
        is_hidden = first in self._locals or _PRIVATE.fullmatch(first)
        if (is_hidden and first not in self.parameters) or any(map(_PRIVATE.fullmatch, members)):
            return ""
        return ".".join([first, *members])

    def _held(self, name: str) -> _Value:
        return self._values.get(name) or _Value(0, self._dotted_code(name, contents_matter=False))

    def _set(self, name: str, value: _Value) -> None:
        """Store a value. The key `a.*` records that some member of `a` has changed."""
        self._values[name] = value
        owner, _, member = name.rpartition(".")
        # A property may show a private member, so all of its owner's members are in doubt.
        if owner and _PRIVATE.fullmatch(member):
            held = self._held(owner)
            self._values[owner] = replace(held, position=value.position, is_mutated=True)
        while owner:
            self._values[f"{owner}.*"] = _Value(value.position)
            owner = owner.rpartition(".")[0]

    def _mutate(self, node: Node, position: int) -> None:
        """Note that the contents of an object, or of the one that it is part of, have changed."""
        while not is_dotted(node):
            inner = [node.child_by_field_name(field) for field in ("object", "value", "function")]
            if not (found := next(filter(None, inner), None)):
                return
            node = found
        held = self._held(text_of(node))
        self._set(text_of(node), replace(held, position=position, is_mutated=True))
        # After `rows = self.rows`, a change to `rows` is also one to `self.rows`.
        if held.node and is_dotted(held.node):
            original = self._held(text_of(held.node))
            self._set(text_of(held.node), replace(original, position=position, is_mutated=True))


def is_too_long(expression: Node) -> bool:
    """Tell whether an expression is too long for a sentence. This also bounds all recursion."""
    if expression.end_byte - expression.start_byte > 20 * _LONGEST_SOURCE:
        return True
    return len("".join(text_of(expression).split())) > _LONGEST_SOURCE


def _properties_of(function: Definition) -> dict[str, str]:
    """Map each private attribute that a public property just returns to that property's name."""
    found = {}
    for member in function.owner.children if function.owner else []:
        if "property" not in member.decorator_names or member.name.startswith("_"):
            continue
        lines = member.statements[1:] if member.docstring else member.statements
        if len(lines) == 1 and member is not function:
            code = member.source.text[lines[0].start : lines[0].end]
            if returned := re.fullmatch(r"return self\.(_\w+)\s*(?:#.*)?", code):
                found[returned[1]] = member.name
    return found


def _is_bound_inside(name: Node) -> bool:
    """Tell whether a dotted name starts with the variable of a comprehension or a lambda."""
    while owner := name.child_by_field_name("object"):
        name = owner
    return is_bound_in_expression(name)


def _as_operand(code: str, value: _Value | None) -> str:
    """Put the code of a variable's value in parentheses if an operator could split it."""
    if not code or value is None or value.node is None:
        return code
    # A variable that was copied from another one may hold any kind of expression.
    is_copy = is_dotted(value.node) and not re.fullmatch(r"\0?[\w.]+", code)
    return f"({code})" if is_copy or value.node.type in _NEEDS_PARENTHESES else code


def _tokens(root: Node) -> Iterator[tuple[Node, Node]]:
    """Yield an expression's tokens with their parents. A dotted name or a string is one token."""
    pending = [(root, root)]
    while pending:
        node, parent = pending.pop()
        if node.is_extra:
            continue
        if node.child_count == 0 or node.type == "string" or is_dotted(node):
            yield node, parent
        else:
            pending += [(child, node) for child in reversed(node.children)]


def _string_code(string: Node) -> str:
    """Return a string literal, in single quotes if it can be; none that names a variable."""
    if any(part.type == "interpolation" for part in parts(string)):
        return ""
    code = text_of(string)
    return code if "'" in code else code.replace('"', "'")
