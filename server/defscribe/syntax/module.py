"""A whole file: its logical lines and the outline of its definitions."""

import io
import re
import tokenize
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from defscribe.errors import DefscribeError
from defscribe.syntax.definitions import STRING_START, Definition
from defscribe.syntax.statements import Statement, split_statements
from defscribe.syntax.text import LINE_END, Source

MAX_CHARACTERS = 5_000_000
MAX_NESTING = 100  # Python's own limit.
# Decorators of a definition whose name, and docstring, belong to another one.
SECONDARY = frozenset({"overload", "setter", "deleter"})

_HEADER = re.compile(r"(?:(?:async[\s\\]+)?def|(class))[\s\\]+([^\s\\(\[:#]+)[\s\\]*[(\[:]")


class Module(Source):
    """A snapshot of a Python file, valid or not.

    Raises:
        DefscribeError: If the text is longer than `MAX_CHARACTERS`.
    """

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise DefscribeError(f"the file has more than {MAX_CHARACTERS:,} characters")
        super().__init__(text)

    @cached_property
    def statements(self) -> list[Statement]:
        """Every logical line, in order."""
        return split_statements(self.text)

    @cached_property
    def definitions(self) -> list[Definition]:
        """Every function and class, in order; an outer one comes before those in it."""
        found: list[Definition] = []
        enclosing: list[Definition] = []
        decorators: list[Statement] = []
        depths = [-1]
        for statement in self.statements:
            depth = statement.depth
            while depths[-1] >= depth:
                depths.pop()
            if len(depths) > MAX_NESTING:
                raise DefscribeError(f"blocks are nested more than {MAX_NESTING} deep")
            depths.append(depth)
            while enclosing and depth <= enclosing[-1].header.depth:
                enclosing.pop()
            for definition in enclosing:
                definition.body.append(statement)
            if header := _HEADER.match(self.text, statement.start, statement.end):
                parent = enclosing[-1] if enclosing else None
                definition = Definition(
                    source=self,
                    name=header[2],
                    name_start=header.start(2),
                    is_class=bool(header[1]),
                    header=statement,
                    decorators=decorators,
                    parent=parent,
                )
                found.append(definition)
                enclosing.append(definition)
                if parent:
                    parent.children.append(definition)
            if self.text[statement.start] == "@":
                decorators.append(statement)
            else:
                decorators = []
        return found

    @property
    def has_docstring(self) -> bool:
        """Whether the first statement is a string."""
        return bool(self.statements and STRING_START.match(self.text, self.statements[0].start))

    @property
    def functions(self) -> list[Definition]:
        """Every function and method, in order."""
        return [definition for definition in self.definitions if not definition.is_class]

    @cached_property
    def _namesakes(self) -> dict[str, list[Definition]]:
        return _by_name(self.definitions)

    def namesakes(self, qualified_name: str) -> list[Definition]:
        """Return all the definitions of one name, such as overloads or a property's accessors."""
        return self._namesakes.get(qualified_name, [])

    @cached_property
    def _overloads(self) -> dict[str, list[Definition]]:
        return _by_name(each for each in self.definitions if "overload" in each.decorator_names)

    def overloads(self, qualified_name: str) -> list[Definition]:
        """Return the definitions of one name that are marked as overloads."""
        return self._overloads.get(qualified_name, [])

    def named(self, qualified_name: str) -> Definition | None:
        """Return the definition of a name; of several, the implementation or the getter."""
        namesakes = self.namesakes(qualified_name)
        main = (each for each in reversed(namesakes) if not each.decorator_names & SECONDARY)
        return next(main, namesakes[-1]) if namesakes else None

    def statement_at(self, offset: int) -> Statement | None:
        """Return the logical line that holds an offset."""
        index = bisect_right(self.statements, offset, key=lambda statement: statement.start) - 1
        found = index >= 0 and offset <= self.statements[index].end
        return self.statements[index] if found else None

    def definition_at(self, offset: int) -> Definition | None:
        """Return the innermost definition on whose lines an offset is."""
        line_end = self.line_end(offset)
        index = bisect_right(self.definitions, line_end, key=lambda each: each.start) - 1
        if index < 0:
            return None
        for definition in self.definitions[index].lineage():
            if offset <= definition.end:
                return definition
        return None

    def function_at(self, offset: int) -> Definition | None:
        """Return the function that a cursor is in, or on the line just after."""
        found = self.definition_at(offset)
        start = self.line_start(offset)
        if (not found or found.is_class) and not self.statement_at(self.line_end(offset)):
            above = self.definition_at(self.line_start(max(start - 1, 0)))
            found = above or found
        if found is None:
            return None
        return next((each for each in found.lineage() if not each.is_class), None)

    def definition_for(self, offset: int) -> Definition | None:
        """Return a cursor's function, or the class on whose header or docstring it is."""
        found = self.definition_at(offset)
        if found and found.is_class and offset <= (found.docstring or found.header).end:
            return found
        return self.function_at(offset) or found

    @cached_property
    def indent_unit(self) -> str:
        """One step of indentation, as most definitions have it."""
        steps = Counter(
            each.body[0].indent.removeprefix(each.header.indent)
            for each in self.definitions
            if each.body
        )
        others = (statement.indent for statement in self.statements if statement.indent)
        return steps.most_common(1)[0][0] if steps else next(others, "    ")

    def body_indent(self, definition: Definition) -> str:
        """Return the indentation that a definition's body has, or would have."""
        if definition.body:
            return definition.body[0].indent
        outer = definition.header.indent
        return outer + ("\t" if outer.endswith("\t") else self.indent_unit)

    def can_hold(self, text: str) -> bool:
        """Tell whether a text can be saved in the encoding that the file declares."""
        if text.isascii():
            return True
        head = "\n".join(LINE_END.split(self.text[:1000], 2)[:2]).encode(errors="replace")
        try:
            text.encode(tokenize.detect_encoding(io.BytesIO(head).readline)[0])
        except (SyntaxError, UnicodeError):
            return False
        return True


def top_of_code(module: Module) -> int:
    """Return where the first statement starts, with the comment that is attached to it."""
    at = module.statements[0].start
    top = 1 if module.text.startswith("\ufeff") else 0
    while at > top:
        start = max(module.line_start(at - 1), top)
        line = module.text[start:at].strip()
        # A shebang and a coding line work only at the very top.
        if not line or line.startswith("#!") or re.search(r"coding[:=]", line):
            break
        at = start
    return at


def _by_name(definitions: Iterable[Definition]) -> dict[str, list[Definition]]:
    by_name = defaultdict(list)
    for definition in definitions:
        by_name[definition.qualified_name].append(definition)
    return by_name
