"""What a docstring's parameters are compared with, and which other names a call may use."""

import re
from dataclasses import dataclass
from functools import cached_property

from defscribe.docstrings.outline import Docstring, outline
from defscribe.syntax.classes import class_facts
from defscribe.syntax.decorators import unknown_decorator
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import Facts, own_parameters, parameters_of
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import attributes_of

_RECORDS = frozenset({"dataclass", "define", "frozen", "mutable"})
_PLAIN_TYPES = {"str", "bytes", "int", "float", "bool", "None", "Optional", "Union", "list"}
_LAMBDA = re.compile(r"\blambda\b([^:]*):")


@dataclass(frozen=True)
class Signature:
    """The parameters of a function, or those that make an instance of a class.

    Attributes:
        module: The file.
        definition: What has the docstring.
        function: What has the parameters: the function, or a class's `__init__`. None for a
            dataclass, whose fields are its parameters.
    """

    module: Module
    definition: Definition
    function: Definition | None

    @cached_property
    def parameters(self) -> Docstring:
        """An entry, without prose, for each parameter."""
        if self.function:
            return outline(Facts(tuple(own_parameters(self.function))))[1:]
        fields = class_facts(self.definition, with_initializer=False).attributes
        return outline(Facts(tuple(f for f in fields if "ClassVar" not in f.annotation)))[1:]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The parameters' names, without stars."""
        return tuple(entry.name.lstrip("*") for entry in self.parameters)

    @cached_property
    def other_names(self) -> set[str]:
        """Names that are surely in use too: by overloads, decorators or `**kwargs`."""
        names = {"self", "cls"}
        for each in filter(None, (self.definition, self.function)):
            names.update(re.findall(r"\w+", self.module.text[each.start : each.header.start]))
            for overload in self.module.overloads(each.qualified_name):
                names.update(each.name.lstrip("*") for each in parameters_of(overload))
        return names | self._strings if self.takes("**") else names

    def takes(self, stars: str) -> bool:
        """Tell whether a parameter has some stars before its name."""
        return any(entry.name.startswith(stars) for entry in self.parameters)

    def why_it_may_take(self, name: str, has_type: bool = False) -> str | None:
        """Say why an entry may be right although no parameter has its name."""
        for each in filter(None, (self.definition, self.function)):
            if (decorator := unknown_decorator(each)) and not self._only_passes_on(each, name):
                return f"`@{decorator}` may take it"
        if self.takes("**"):
            return f"`{self.parameters[-1].name}` may take it"
        if self.definition.is_class and (reason := self._why_the_class_may_take(name)):
            return reason
        if name in self._inner_parameters():
            return "a function or method inside takes it"
        # A choice has no type of its own, and a key needs a parameter that can have keys.
        holders = [p for p in self.parameters if not has_type or not _is_plain(p.annotation)]
        if holders and name in self._strings:
            return "the code has it as a string, so it may be a choice or a key"
        return None

    def _only_passes_on(self, decorated: Definition, name: str) -> bool:
        """Tell whether the one decorator is in this file, and plainly takes no such argument."""
        if len(decorated.decorators) > 1:
            return False
        [own_name] = decorated.decorator_names
        line, decorator = decorated.decorators[0], self.module.named(own_name)
        if self.module.text[line.start : line.end].strip() != f"@{own_name}":
            return False
        if not decorator or decorator.is_class or len(decorator.children) != 1:
            return False
        wrapper = decorator.children[0]
        taken = [each.name for each in parameters_of(wrapper) if each.name != "self"]
        is_generic = bool(taken) and all(each.startswith("*") for each in taken)
        return is_generic and ".pop(" not in wrapper.code and name not in _strings_in(wrapper.code)

    @cached_property
    def _code(self) -> str:
        function = self.function or self.definition
        return (
            function.code.replace(function.docstring.code, "", 1)
            if function.docstring
            else function.code
        )

    @cached_property
    def _strings(self) -> set[str]:
        return _strings_in(self._code)

    def _inner_parameters(self) -> set[str]:
        names = set(re.findall(r"\w+", " ".join(_LAMBDA.findall(self._code))))
        pending = list(self.definition.children)
        while pending:
            inner = pending.pop()
            names.update(each.name.lstrip("*") for each in parameters_of(inner))
            pending += inner.children
        return names

    def _why_the_class_may_take(self, name: str) -> str | None:
        owner = self.definition
        members = {each.name for each in owner.children}
        header = self.module.text[owner.name_start : owner.colon]
        if "metaclass" in header:
            return "the metaclass may take it"
        if not self.function and "(" in header:
            return "a base class may have such a field"
        if name in members or name in attributes_of(owner):
            return "the class has an attribute of that name"
        return None


def _strings_in(code: str) -> set[str]:
    return set(re.findall(r"""["'](\w+)["']""", code))


def _is_plain(annotation: str) -> bool:
    """Tell whether an annotation allows only values that have no keys or fields."""
    return bool(annotation) and set(re.findall(r"\w+", annotation)) <= _PLAIN_TYPES


def signature_of(module: Module, definition: Definition) -> Signature | None:
    """Return the signature that a docstring is about, if the file shows one."""
    if any(each.name == "__new__" for each in definition.children) and definition.is_class:
        return None  # A call may never reach `__init__`.
    if "fixture" in definition.decorator_names:
        return None  # Pytest supplies its parameters, and its entries are about what it gives.
    function = definition.initializer if definition.is_class else definition
    if function:
        return Signature(module, definition, function) if function.node else None
    return Signature(module, definition, None) if definition.decorator_names & _RECORDS else None
