"""Which definitions of a file should have a docstring of their own."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from defscribe.docstrings.layout import initializer_is_in_class
from defscribe.settings import Settings
from defscribe.syntax.decorators import is_shown_to_users, is_test
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import SECONDARY, Module
from defscribe.syntax.references import inherited, inherits_docstring

# Given dotted names in other files, returns the first definition that they lead to.
Follow = Callable[[list[str]], tuple[object, Module, Definition] | None]

_MOST_ANCESTORS = 10


@dataclass(frozen=True)
class Scope:
    """The part of a file that was asked for.

    Attributes:
        whole: Whether the file itself was, with its public definitions.
        named: Definitions that were asked for by name. A class brings its methods along.
        private: Whether private and nested definitions count too.
    """

    whole: bool = True
    named: Collection[Definition] = ()
    private: bool = False

    def covers(self, definition: Definition) -> bool:
        """Tell whether a definition is in the scope."""
        if definition in self.named:
            return True
        is_inside = self.whole or definition.owner in self.named
        return is_inside and (self.private or is_public(definition))


@dataclass
class Plan:
    """What writing, checking and the editor all take as the docstrings of a file.

    Attributes:
        lacks_module_docstring: Whether the file itself needs one.
        undocumented: The definitions that need one.
        documented: The definitions that have one.
    """

    lacks_module_docstring: bool
    undocumented: list[Definition] = field(default_factory=list)
    documented: list[Definition] = field(default_factory=list)


def plan_for(module: Module, scope: Scope, settings: Settings, follow: Follow) -> Plan:
    """Sort the definitions in a scope. One that needs no docstring and has none is left out."""
    plan = Plan(scope.whole and needs_module_docstring(module))
    for definition in filter(scope.covers, module.definitions):
        if definition.is_documented:
            plan.documented.append(definition)
        elif definition in scope.named or _needs_docstring(module, definition, settings, follow):
            plan.undocumented.append(definition)
    return plan


def is_public(definition: Definition) -> bool:
    """Tell whether a definition is part of its module's interface: not private, and not nested."""
    scopes = list(definition.lineage())
    in_function = any(not scope.is_class for scope in scopes[1:])
    return not in_function and not any(re.match(r"_(?!_\w+__\Z)", scope.name) for scope in scopes)


def takes_sections(function: Definition) -> bool:
    """Tell whether programmers call a function, and so want to read of its parameters."""
    return not is_shown_to_users(function) and not is_test(function)


def _needs_docstring(
    module: Module, definition: Definition, settings: Settings, follow: Follow
) -> bool:
    """Tell whether an undocumented definition has no docstring from elsewhere to rely on."""
    if definition.decorator_names & {*SECONDARY, "override"} or inherits_docstring(
        module, definition
    ):
        return False
    if not (owner := definition.owner) or definition.is_class:
        return True
    if definition is owner.initializer:
        return not initializer_is_in_class(module, owner, settings)
    for _ in range(_MOST_ANCESTORS):
        above = inherited(module, owner, [definition.name], skip=1)
        found = follow(above) if isinstance(above, list) else (None, module, above)
        if not found or not found[2].owner:
            break
        if found[2].is_documented:
            return False
        module, owner = found[1], found[2].owner
    return True


def needs_module_docstring(module: Module) -> bool:
    """Tell whether a file has definitions to tell of, and no docstring."""
    return bool(module.definitions) and not module.has_docstring
