"""A piece of a file, parsed on its own by tree-sitter."""

import re
from collections.abc import Container, Iterator

import tree_sitter_python
from tree_sitter import Language, Node, Parser

_PYTHON = Language(tree_sitter_python.language())
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")
# A comma before ")" stays, since it may make a tuple.
_SPACE_IN_BRACKETS = re.compile(r"(?<=[(\[{]) |,? (?=[\]}])| (?=\))")

NESTED_SCOPES = frozenset({"function_definition", "class_definition", "lambda"})


class Fragment:
    """The tree of some code, with the means to turn its byte offsets into the file's offsets."""

    def __init__(self, code: str, start: int = 0) -> None:
        self._start = start
        self._code = code
        self._data = _LONE_CARRIAGE_RETURN.sub(b"\n", code.encode(errors="replace"))
        self.root = Parser(_PYTHON).parse(self._data + b"\n").root_node

    def span(self, node: Node) -> tuple[int, int]:
        """Return where a node starts and ends in the file."""
        return self._offset(node.start_byte), self._offset(node.end_byte)

    def node_at(self, offset: int) -> Node | None:
        """Return the smallest node that holds the character at an offset of the file."""
        byte = len(self._code[: offset - self._start].encode(errors="replace"))
        return self.root.descendant_for_byte_range(byte, byte + 1)

    def _offset(self, byte: int) -> int:
        return self._start + len(self._data[:byte].decode())


def text_of(node: Node | None) -> str:
    """Return a node's code, or an empty string for no node."""
    return node.text.decode() if node and node.text else ""


def one_line(node: Node | None) -> str:
    """Return an expression on one line, without its comments."""
    if node is None or "\n" not in (code := text_of(node)):
        return text_of(node)
    pieces, done = [], node.start_byte
    for token in walk(node, skip={"string"}):
        if token.is_extra or (token.child_count and token.type != "string"):
            continue
        if token.start_byte > done:
            pieces.append(" ")
        pieces.append(text_of(token))
        done = token.end_byte
    code = "".join(pieces).strip()
    return _SPACE_IN_BRACKETS.sub("", code)


def parts(node: Node | None) -> list[Node]:
    """Return a node's named children, without comments and line continuations."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def unwrap(node: Node) -> Node:
    """Return the expression inside any number of parentheses."""
    while node.type == "parenthesized_expression" and (inside := parts(node)):
        node = inside[0]
    return node


def walk(root: Node, skip: Container[str] = ()) -> Iterator[Node]:
    """Yield the nodes below `root` in source order, but not those inside the types in `skip`."""
    pending = root.children[::-1]
    while pending:
        node = pending.pop()
        yield node
        if node.type not in skip:
            pending += node.children[::-1]
