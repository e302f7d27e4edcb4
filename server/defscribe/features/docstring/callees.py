"""What a function calls, and an order of work in which callees come before their callers."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.references import member_of

T = TypeVar("T", bound=Hashable)
# Given a file and dotted names that it imports, returns the first definition that they lead to.
FindImported = Callable[[Path, list[str]], tuple[Path, Module, Definition] | None]

_CALL = re.compile(r"(?<![\w.)\]])(?<!def )([A-Za-z_][\w.]*)\(")
_MOST_CALLS = 12


class Located(NamedTuple):
    """A definition, with the path of its file."""

    path: str
    definition: Definition

    @property
    def key(self) -> tuple[str, str]:
        """What names it in every reading of its file."""
        return self.path, self.definition.qualified_name


def callees_of(
    path: str, module: Module, function: Definition, find: FindImported | None = None
) -> Iterator[Located]:
    """Yield the project's own functions and classes that a function calls, the last call first."""
    if function.is_class:
        return
    start = function.docstring.end if function.docstring else function.colon
    names = dict.fromkeys(reversed(_CALL.findall(module.text, start, function.end)))
    for name in list(names)[:_MOST_CALLS]:
        meaning = member_of(module, name.split("."), function)
        if isinstance(meaning, Definition):
            if meaning.name != function.name:
                yield Located(path, meaning)
        elif meaning and find and (found := find(Path(path), meaning)):
            yield Located(str(found[0]), found[2])


def callees_first(items: Iterable[T], callees: Callable[[T], Iterable[T]]) -> list[T]:
    """Sort items so that each follows those that it calls, as far as cycles allow."""
    unvisited = dict.fromkeys(items)
    ordered = []
    for first in list(unvisited):
        # Each item is on the stack twice: to push its callees, and below those, to be taken.
        stack = [(first, False)]
        while stack:
            item, is_ready = stack.pop()
            if is_ready:
                ordered.append(item)
            elif item in unvisited:
                del unvisited[item]
                stack.append((item, True))
                stack += [(callee, False) for callee in callees(item)]
    return ordered
