"""A function or class: where its parts are, and what its body is made of."""

import ast
import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from defscribe.syntax.compiling import parse_python
from defscribe.syntax.fragment import Fragment, parts, text_of, unwrap
from defscribe.syntax.statements import Statement
from defscribe.syntax.text import LINE_END, Source, reindent

STRING_START = re.compile(r"""[(\s]*[rRuU]?['"]""")
_DECORATOR_NAME = re.compile(r"@\s*(?:\w+\.)*(\w+)")
_PLACEHOLDER = re.compile(r"(?:pass|\.\.\.|raise\s+NotImplemented(?:Error)?\b.*)\Z", re.DOTALL)


@dataclass(frozen=True)
class DocstringLiteral:
    """The string that opens a body, as it stands in the source.

    Attributes:
        start: The offset of its prefix or opening quotes.
        end: The offset after its closing quotes, or the end of its first line if it has none.
        code: The source between those offsets.
        closed: Whether it has closing quotes.
    """

    start: int
    end: int
    code: str
    closed: bool

    @cached_property
    def value(self) -> str:
        """The text, without quotes, escapes and indentation."""
        match parse_python(self.code):
            case ast.Module(body=[ast.Expr(value=ast.Constant(value=str(text)))]):
                return inspect.cleandoc(text).strip()
        return inspect.cleandoc(self.code.lstrip("rRuU").strip("\"'")).strip()


@dataclass(eq=False)
class Definition:
    """A function, method or class. Its parts are parsed when first asked for.

    Attributes:
        source: The text of its file.
        name: Its own name.
        name_start: The offset of that name.
        is_class: Whether it is a class.
        header: The logical line that starts with `def` or `class`.
        decorators: The logical lines of its decorators.
        parent: The definition that it stands in, if any.
        body: The logical lines below the header, those of nested definitions included.
        children: The definitions that stand directly in it.
    """

    source: Source = field(repr=False)
    name: str
    name_start: int
    is_class: bool
    header: Statement = field(repr=False)
    decorators: list[Statement] = field(repr=False)
    parent: "Definition | None" = field(repr=False)
    body: list[Statement] = field(default_factory=list, repr=False)
    children: list["Definition"] = field(default_factory=list, repr=False)

    @property
    def start(self) -> int:
        """The offset of the first decorator, or else of the header."""
        return self.decorators[0].start if self.decorators else self.header.start

    @property
    def end(self) -> int:
        """The end of the last line of code."""
        return self.body[-1].end if self.body else self.header.end

    @property
    def code(self) -> str:
        """The source from the first decorator to the last line of code."""
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        """The number of the header's first line, counted from one."""
        return self.source.line_of(self.header.start) + 1

    @property
    def qualified_name(self) -> str:
        """The name after those of the enclosing definitions, such as `Class.method`."""
        return ".".join(scope.name for scope in reversed(list(self.lineage())))

    @property
    def owner(self) -> "Definition | None":
        """The class of which this is a member."""
        return self.parent if self.parent and self.parent.is_class else None

    @cached_property
    def initializer(self) -> "Definition | None":
        """A class's own `__init__`."""
        own = [each for each in self.children if each.name == "__init__" and not each.is_class]
        return own[-1] if own else None

    def lineage(self) -> Iterator["Definition"]:
        """Yield this definition, then each one around it, from the inside out."""
        scope: Definition | None = self
        while scope:
            yield scope
            scope = scope.parent

    @cached_property
    def decorator_names(self) -> frozenset[str]:
        """The last part of each decorator's name: "setter" for `@size.setter`."""
        names = (_DECORATOR_NAME.match(self.source.text, line.start) for line in self.decorators)
        return frozenset(name[1] for name in names if name)

    @cached_property
    def type_parameters(self) -> str:
        """The brackets after the name of a generic definition, with what is in them."""
        start, depth = self.name_start + len(self.name), 0
        for offset in range(start, self.header.end):
            character = self.source.text[offset]
            if character == "[":
                depth += 1
            elif character == "]":
                depth -= 1
            if not depth and character != " ":
                return self.source.text[start : offset + 1] if character == "]" else ""
        return ""

    @cached_property
    def _header_code(self) -> str:
        # tree-sitter does not know type parameters with defaults, and no fact depends on them.
        code = self.source.text[self.header.start : self.header.end]
        return code.replace(self.type_parameters, " " * len(self.type_parameters), 1)

    @cached_property
    def _header_fragment(self) -> Fragment:
        return Fragment(self._header_code, self.header.start)

    @cached_property
    def node(self) -> Node | None:
        """The tree of the header's logical line, or None while the header is unfinished."""
        nodes = [
            node for node in self._header_fragment.root.named_children if node.type != "comment"
        ]
        if not nodes or nodes[0].type not in ("function_definition", "class_definition"):
            return None
        for child in nodes[0].children:
            if child.has_error or child.is_missing:
                return None
            if child.type == ":":
                return nodes[0]
        return None

    @cached_property
    def colon(self) -> int:
        """The offset after the header's colon, or the header's end while it is unfinished."""
        colons = [child for child in self.node.children if child.type == ":"] if self.node else []
        return self._header_fragment.span(colons[0])[1] if colons else self.header.end

    @cached_property
    def inline_body(self) -> Statement | None:
        """The code that follows the colon on the header's own line, if any."""
        rest = self.source.text[self.colon : self.header.end].lstrip(" \t\f\\\r\n")
        if not rest or rest.startswith("#"):
            return None
        return self.header._replace(start=self.header.end - len(rest))

    @property
    def statements(self) -> list[Statement]:
        """The logical lines of the body, wherever it starts."""
        return [self.inline_body, *self.body] if self.inline_body else self.body

    @cached_property
    def docstring(self) -> DocstringLiteral | None:
        """The docstring, even if it is blank or has no closing quotes yet."""
        text = self.source.text
        if not self.statements:
            return None
        first = self.statements[0]
        if not STRING_START.match(text, first.start):
            return None
        if not first.closed:
            return DocstringLiteral(first.start, first.end, text[first.start : first.end], False)
        fragment = self._parse(first)
        match parts(fragment.root):
            case [statement, *_] if statement.named_child_count == statement.child_count == 1:
                if _is_plain_string(unwrap(statement.children[0])):
                    start, end = fragment.span(statement)
                    return DocstringLiteral(start, end, text[start:end], True)
        return None

    @property
    def is_documented(self) -> bool:
        """Whether there is a docstring with some text in it."""
        return bool(self.docstring and self.docstring.value)

    @cached_property
    def placeholders(self) -> list[tuple[int, int]] | None:
        """The spans of a stub's `pass`, `...` and `raise NotImplementedError`; None if real."""
        spans = []
        for statement in self.statements:
            fragment = self._parse(statement)
            if not statement.closed or fragment.root.has_error:
                return None
            for node in parts(fragment.root):
                span = fragment.span(node)
                if _PLACEHOLDER.match(text_of(node)):
                    spans.append(span)
                elif not self.docstring or span[0] != self.docstring.start:
                    return None
        return spans

    @property
    def is_stub(self) -> bool:
        """Whether this is a function with nothing but a docstring and placeholders in it."""
        return not self.is_class and self.node is not None and self.placeholders is not None

    @cached_property
    def tree(self) -> Node | None:
        """The tree of the body, with any half-typed lines left out."""
        text = self.source.text
        root = Fragment(self._header_code + text[self.header.end : self.end]).root
        if root.has_error:
            lines = [self._header_code]
            for statement in self.body:
                code = text[statement.start : statement.end]
                lines.append(statement.indent + _parsable_line(code, statement.closed))
            root = Fragment("\n".join(lines)).root
        nodes = parts(root)
        return (nodes[0].child_by_field_name("body") if nodes else None) or root

    def excerpt(self, start: int, end: int) -> str:
        """Return part of this definition in one form, however the file is laid out.

        The definition stands at the margin, a step of indentation is four spaces, and lines end
        in a bare LF.
        """
        outer = self.header.indent
        step = self.body[0].indent.removeprefix(outer) if self.body else ""
        lines = LINE_END.split(self.source.text[start:end])
        return "\n".join(
            reindent(line.removeprefix(outer), step, "    ").rstrip() for line in lines
        )

    def _parse(self, statement: Statement) -> Fragment:
        return Fragment(self.source.text[statement.start : statement.end], statement.start)


def _is_plain_string(node: Node) -> bool:
    strings = parts(node) if node.type == "concatenated_string" else [node]
    return all(s.type == "string" and STRING_START.match(text_of(s)) for s in strings)


def _parsable_line(code: str, closed: bool) -> str:
    """Return a logical line if it parses, or else a placeholder of the same kind."""
    keyword = re.match(r"(?:async\s+)?(\w*|@)", code)
    word = keyword[1] if keyword else ""
    if closed and (re.search(r":\s*(#.*)?\Z", code) or code.startswith("@")):
        return code
    if closed and (word in ("else", "elif", "except") or not Fragment(code).root.has_error):
        return code
    if word in ("return", "yield"):
        return f"{word} _"
    if word in ("def", "class"):
        return "def _():"
    return "if _:" if word in ("if", "for", "while", "with") else "pass"
