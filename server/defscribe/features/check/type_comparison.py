"""Tell whether a docstring's type surely contradicts an annotation. If in doubt, it does not."""

import re
from collections import abc
from dataclasses import dataclass
from types import NoneType

from defscribe.features.check.type_terms import Term, terms_of
from defscribe.features.docstring.ancestry import Follow, ancestry_of, class_named, imported_name
from defscribe.syntax.module import Module

_WORDS: dict[type, str] = {
    str: "str string",
    bytes: "bytes",
    int: "int integer",
    float: "float",
    bool: "bool boolean",
    list: "list",
    tuple: "tuple",
    dict: "dict dictionary",
    set: "set",
    NoneType: "none nonetype",
    abc.Callable: "callable function",  # type: ignore[dict-item]
    abc.Iterable: "iterable",
    abc.Iterator: "iterator",
    abc.Mapping: "mapping",
    abc.Sequence: "sequence",
}
_CLASS_OF_WORD = {word: each for each, words in _WORDS.items() for word in words.split()}
# The classes of these modules stand for whatever behaves like them.
_LOOSE_MODULES = {
    "builtins",
    "typing",
    "numbers",
    "io",
    "_io",
    "os",
    "types",
    "contextlib",
    "ctypes",
}
# Widely used classes of other projects. None inherits from a built-in type, or from another here.
_WELL_KNOWN = {
    "numpy": {"ndarray"},
    "pandas": {"DataFrame", "Series", "Index", "ExtensionArray"},
    "torch": {"Tensor"},
    "matplotlib": {"Axes", "Figure"},
    "requests": {"Response", "Request", "Session"},
    "httpx": {"Response", "Request"},
}
# A base that leaves a class's instances as they are.
_PLAIN_BASES = {"ABC", "Generic", "Enum"}


@dataclass(frozen=True)
class _Class:
    """A class whose every ancestor is known.

    Attributes:
        names: Its own name and its ancestors', if it is one of the project's.
        standard: The class itself, or its ancestors in the standard library.
    """

    names: tuple[str, ...]
    standard: tuple[type, ...]

    @property
    def is_abstract(self) -> bool:
        return not self.names and self.standard[0].__module__ == "collections.abc"

    def is_subclass_of(self, other: "_Class") -> bool:
        if other.names:
            return other.names[0] in self.names
        return any(issubclass(each, other.standard[0]) for each in self.standard)


@dataclass(frozen=True)
class TypeComparison:
    """Compares types by what their names stand for in one file."""

    module: Module
    follow: Follow

    def contradicts(self, stated: str, annotation: str) -> bool:
        """Tell whether no alternative of a stated type fits any of an annotation's."""
        if not stated or not annotation or stated == annotation:
            return False
        return not self._overlap(terms_of(stated), terms_of(annotation))

    def _overlap(self, stated: tuple[Term, ...], annotated: tuple[Term, ...]) -> bool:
        # That `int or None` and `str | None` both allow None does not make them agree.
        others = [[t for t in terms if t.name != "None"] for terms in (stated, annotated)]
        one, other = others if all(others) else (stated, annotated)
        pairs = [(a, b) for a in one for b in other]
        # Equal names are tried first, since they need no import to be followed.
        pairs.sort(key=lambda pair: not _have_same_name(*pair))
        return any(self._fits(*pair) for pair in pairs)

    def _fits(self, stated: Term, annotated: Term) -> bool:
        if not stated.name or not annotated.name:
            return True
        if _have_same_name(stated, annotated):
            return self._elements_fit(stated, annotated)
        if not (one := self._class(stated.name)) or not (other := self._class(annotated.name)):
            return True
        if one.is_subclass_of(other) or other.is_subclass_of(one):
            return self._elements_fit(stated, annotated)
        if (one.standard, other.standard) == ((int,), (float,)):
            return True  # An annotation of `float` allows an `int`.
        # A class of the project's may be iterable or callable without saying so in its bases.
        is_open = all(each.is_abstract or each.names for each in (one, other))
        return is_open and (one.is_abstract or other.is_abstract)

    def _elements_fit(self, stated: Term, annotated: Term) -> bool:
        counts = {"list": 1, "set": 1, "sequence": 1, "iterable": 1, "dict": 2, "mapping": 2}
        for term in (stated, annotated):
            if len(term.arguments) != counts.get(_last_word(term)):
                return True
        return all(map(self._overlap, stated.arguments, annotated.arguments))

    def _class(self, name: str) -> _Class | None:
        """Return what a name stands for, unless it is an alias, a protocol or of other projects."""
        module, path, owner = self.module, None, self.module.named(name)
        if not owner:
            found = class_named(module, name, self.follow)
            if isinstance(found, type):
                is_plain = found in _WORDS or found.__module__ not in _LOOSE_MODULES
                return _Class((), (found,)) if is_plain else None
            if not found:
                known = _well_known(imported_name(module, name) or "")
                return _Class((known,), ()) if known else self._class_of_word(name)
            path, module, owner = found
        if not owner.is_class or len(module.namesakes(owner.qualified_name)) > 1:
            return None
        ancestry = ancestry_of(module, owner, self.follow, path)
        standard = [each for each in ancestry.standard if each.__name__ not in _PLAIN_BASES]
        foreign = [_well_known(each) for each in ancestry.unknown if "=" not in each]
        if not all(foreign) or any(each.__name__ == "Protocol" for each in standard):
            return None
        own = (each.name for _, each in ancestry.classes)
        return _Class((owner.name, *own, *foreign), tuple(standard))

    def _class_of_word(self, name: str) -> _Class | None:
        """Return the class that English has a word for, unless the file has its own use for it."""
        word = name.lower()
        found = _CLASS_OF_WORD.get(word) or _CLASS_OF_WORD.get(word.removesuffix("s"))
        if not found:
            return None
        is_bound = (
            rf"(?m)^(?:{name} *[:=]|type {name}\b|\s*(?:from \S+ )?import .*\b{name}\b| +{name},$)"
        )
        if name[0].isupper() and name != "None" and re.search(is_bound, self.module.text):
            return None
        return _Class((), (found,))


def _well_known(imported: str) -> str:
    """Return the own name of a class that is imported by some name, if it is a well-known one."""
    package, name = imported.partition(".")[0], imported.rpartition(".")[2]
    return name if name in _WELL_KNOWN.get(package, ()) else ""


def _last_word(term: Term) -> str:
    return term.name.rpartition(".")[2].lower()


def _have_same_name(one: Term, other: Term) -> bool:
    return _last_word(one) == _last_word(other)
