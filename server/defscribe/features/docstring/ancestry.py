"""A class's ancestors: in its own file, in the project's others, and in the standard library."""

import builtins
import pkgutil
import re
import typing
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from defscribe.features.body.standard_library import module_providing
from defscribe.syntax.definitions import Definition
from defscribe.syntax.fragment import Fragment
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import IMPORT, bases_of, bindings_in

# Given dotted names in other files, returns the first definition that they lead to.
Follow = Callable[[list[str]], tuple[Path, Module, Definition] | None]

_MOST_ANCESTORS = 50
# These are functions that stand in a list of bases for the class that they give.
_MADE_BY = {"typing.NamedTuple": tuple, "typing.TypedDict": dict}
_HARMLESS_KEYWORD = re.compile(r"metaclass *= *(?:abc\.)?ABCMeta|total *=.*")


@dataclass
class Ancestry:
    """What a class inherits from.

    Attributes:
        classes: The ancestors whose source is in the project, each with its file.
        standard: The ancestors in the standard library.
        unknown: The other bases, by their imported names, and such keywords as `metaclass=Meta`.
    """

    classes: list[tuple[Module, Definition]] = field(default_factory=list)
    standard: list[type] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        """Whether every base was found, and there is no metaclass to add anything."""
        return not self.unknown

    def members(self, name: str) -> list[Definition]:
        """Return the definitions of a name in the project's ancestors."""
        return [child for _, each in self.classes for child in each.children if child.name == name]


@lru_cache(maxsize=32)
def ancestry_of(
    module: Module, owner: Definition, follow: Follow, path: Path | None = None
) -> Ancestry:
    """Return the ancestors of a class. `path` is its file, if `follow` starts from another."""
    ancestry, pending = Ancestry(), [(path, module, owner)]
    while pending and len(ancestry.classes) < _MOST_ANCESTORS:
        path, module, current = pending.pop(0)
        classes, other_bases = bases_of(module, current)
        ancestry.classes += [(module, each) for each in classes if each is not owner]
        for base in other_bases:
            found = class_named(module, base, follow, path)
            if isinstance(found, type):
                ancestry.standard.append(found)
            elif found:
                pending.append(found)
            elif not _HARMLESS_KEYWORD.fullmatch(base):
                ancestry.unknown.append(imported_name(module, base) or base)
    ancestry.unknown += [each.name for _, _, each in pending]
    return ancestry


def class_named(
    module: Module, name: str, follow: Follow, path: Path | None = None
) -> type | tuple[Path, Module, Definition] | None:
    """Return the class that an imported or built-in name stands for, if that can be known."""
    if not (target := imported_name(module, name)):
        builtin = getattr(builtins, name, None)
        return builtin if isinstance(builtin, type) else None
    if standard := _standard_class(target):
        return standard
    found = follow([absolute_name(target, path) if path else target])
    return found if found and found[2].is_class else None


def imported_name(module: Module, name: str) -> str | None:
    """Return where a name comes from. A dotted one that is not imported is taken as it is."""
    if not re.fullmatch(r"\w+(?:\.\w+)*", name):
        return None
    first, dot, rest = name.partition(".")
    if imported := _import_of(module, first):
        return imported + dot + rest
    return name if dot and not module.named(first) else None


def absolute_name(target: str, origin: Path) -> str:
    """Return what a file imports by a name that may start with dots, by its full name."""
    level = len(target) - len(target.lstrip("."))
    if not level or level > len(origin.parents):
        return target
    package = origin.parents[level - 1]
    return ".".join([*package.relative_to(import_root(package)).parts, target.lstrip(".")])


def import_root(folder: Path) -> Path:
    """Return the nearest folder, from one upwards, that is not a package."""
    lineage = (folder, *folder.parents)
    return next((each for each in lineage if not (each / "__init__.py").exists()), folder)


@lru_cache(maxsize=128)
def _import_of(module: Module, name: str) -> str | None:
    """Return the dotted name that a file imports as a name, also if only for type checkers."""
    word = re.compile(rf"\b{name}\b")
    for start, end, _, _ in module.statements:
        if not IMPORT.match(module.text, start) or not word.search(module.text, start, end):
            continue
        if binding := bindings_in(Fragment(module.text[start:end]).root).get(name):
            return binding.removeprefix("import ")
    return None


def _standard_class(name: str) -> type | None:
    if name in _MADE_BY:
        return _MADE_BY[name]
    if not module_providing(name):
        return None
    try:
        found = pkgutil.resolve_name(name)
    except (AttributeError, ValueError):
        return None
    found = typing.get_origin(found) or found
    return found if isinstance(found, type) else None
