"""Changes to a function's code that make its docstring false.

Python's own parser and griffe find the places, so that the check under test does not choose them.
"""

import ast
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import griffe

from defscribe.syntax.text import Edit, Source

Function = ast.FunctionDef | ast.AsyncFunctionDef

_NEW_TYPES = ("str", "int", "list", "dict", "bytes")
# A type that fits every value, or the start of a sentence, which griffe takes for a result's type.
_NO_TYPE = re.compile(r"\b(?:Any|object)\b|^optional$|^(?:An?|The|Returns) ")


@dataclass(frozen=True)
class SeededChange:
    """One change.

    Attributes:
        group: "signature", "type", "default" or "result".
        kind: What it does.
        edits: Its edits to the file.
    """

    group: str
    kind: str
    edits: tuple[Edit, ...]


class Seeder:
    """Lists the changes that one function allows."""

    def __init__(
        self, source: Source, function: Function, style: str, chance: random.Random
    ) -> None:
        self._source, self._function, self._chance = source, function, chance
        options: dict[str, Any] = {"warnings": False}
        if style == "google":
            options |= {"returns_multiple_items": False, "returns_named_value": False}
        self._text = ast.get_docstring(function) or ""
        sections = griffe.Docstring(f"\n{self._text}").parse(griffe.Parser(style), **options)
        self._sections = {section.kind.value: section.value for section in sections}
        self._entries = {entry.name: entry for entry in self._sections.get("parameters", [])}
        arguments = function.args
        positional = [*arguments.posonlyargs, *arguments.args]
        padding = [None] * (len(positional) - len(arguments.defaults))
        self._defaults = dict(
            zip(
                [*positional, *arguments.kwonlyargs],
                [*padding, *arguments.defaults, *arguments.kw_defaults],
                strict=True,
            )
        )
        self._described = [each for each in self._defaults if each.arg in self._entries]

    def changes(self) -> list[SeededChange]:
        """Return every kind of change that would make the docstring false, each at some place."""
        return [*self._signature(), *self._type(), *self._default(), *self._result()]

    def _signature(self) -> Iterator[SeededChange]:
        if not self._described:
            return
        chosen = self._chance.choice(self._described)
        start, end = self._whole(chosen)
        added = "novel=None" if self._defaults[chosen] else "novel"
        yield SeededChange("signature", "add a parameter", (Edit(end, end, f", {added}"),))
        comma = re.match(r"\s*,?", self._source.text[end : end + 80])
        removal = Edit(start, end + (comma.end() if comma else 0), "")
        yield SeededChange("signature", "remove a parameter", (removal,))
        renaming = Edit(start, start + len(chosen.arg), "novel")
        yield SeededChange("signature", "rename a parameter", (renaming,))
        # Parameters that share an entry, as in `x, y : int`, have no order in it.
        alone = [each for each in self._described if not self._shares_entry(each.arg)]
        if chosen in alone and (others := [each for each in alone if each is not chosen]):
            other = self._whole(self._chance.choice(others))
            text = self._source.text
            swap = Edit(start, end, text[slice(*other)]), Edit(*other, text[start:end])
            yield SeededChange("signature", "swap two parameters", swap)

    def _type(self) -> Iterator[SeededChange]:
        typed = [(each.annotation, self._entries[each.arg].annotation) for each in self._described]
        edits = [edit for node, stated in typed if (edit := self._other_type(node, stated))]
        if edits:
            yield SeededChange("type", "change a parameter's type", (self._chance.choice(edits),))

    def _default(self) -> Iterator[SeededChange]:
        edits = []
        for each in self._described:
            entry, node = self._entries[each.arg], self._defaults[each]
            if not isinstance(node, ast.Constant) or node.value in (None, "", ...):
                continue
            said = f"{entry.annotation} default {entry.value} {entry.description}"
            if re.search(rf"(?i)default\w*(?: \w+)?\W+{re.escape(str(node.value))}\b", said):
                edits.append(Edit(*self._span(node), _other_value(node.value)))
        if edits:
            yield SeededChange("default", "change a default", (self._chance.choice(edits),))

    def _result(self) -> Iterator[SeededChange]:
        function, results = self._function, self._sections.get("returns", [])
        nodes = list(_own_nodes(function))
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
            return
        returns = [node for node in nodes if isinstance(node, ast.Return) and node.value]
        arrow = [self._span(function.returns)] if function.returns else []
        if results and returns:
            # `return x` becomes `_ = x`.
            starts = (self._span(node)[0] for node in returns)
            edits = [Edit(start, start + len("return"), "_ =") for start in starts]
            edits += [Edit(*span, "None") for span in arrow]
            yield SeededChange("result", "remove the result", tuple(edits))
            if edit := self._other_type(function.returns, results[0].annotation):
                yield SeededChange("result", "change the result's type", (edit,))
        elif self._entries and not results and not returns and len(function.body) > 1:
            last = function.body[-1]
            end = self._source.line_end(self._span(last)[1])
            edits = [Edit(end, end, f"\n{' ' * last.col_offset}return 1")]
            edits += [Edit(*span, "int") for span in arrow]
            yield SeededChange("result", "add a result", tuple(edits))

    def _other_type(self, annotation: ast.expr | None, stated: object) -> Edit | None:
        """Return the edit that gives an annotation a type which the docstring does not name."""
        if not annotation or not stated or _NO_TYPE.search(str(stated)):
            return None
        named = f"{stated} {ast.unparse(annotation)}".lower()
        named = named.replace(
            "bool", "int"
        )  # A `bool` is an `int`, so the docstring would be true.
        others = [name for name in _NEW_TYPES if name not in named]
        return Edit(*self._span(annotation), self._chance.choice(others)) if others else None

    def _shares_entry(self, name: str) -> bool:
        labels = re.findall(r"(?m)^\s*(\w+(?:, ?\w+)+) ?:", self._text)
        return name in re.findall(r"\w+", " ".join(labels))

    def _whole(self, parameter: ast.arg) -> tuple[int, int]:
        return self._span(parameter)[0], self._span(self._defaults[parameter] or parameter)[1]

    def _span(self, node: ast.expr | ast.stmt | ast.arg) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset
        return (
            self._source.offset(node.lineno - 1, node.col_offset, "utf-8"),
            self._source.offset(node.end_lineno - 1, node.end_col_offset, "utf-8"),
        )


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, Function | ast.Lambda | ast.ClassDef):
            yield node
            yield from _own_nodes(node)


def _other_value(value: object) -> str:
    if isinstance(value, bool):
        return repr(not value)
    return repr(value + 7) if isinstance(value, int | float) else '"novel"'
