"""Which definitions of a file should have a docstring of their own."""

import re
from collections.abc import Callable

from defscribe.docstrings.layout import initializer_is_in_class
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import SECONDARY, Module
from defscribe.syntax.references import inherited, inherits_docstring

# Given dotted names in other files, returns the first definition that they lead to.
Follow = Callable[[list[str]], tuple[object, Module, Definition] | None]

_MOST_ANCESTORS = 10


def is_public(definition: Definition) -> bool:
    """Tell whether a definition is part of its module's interface: not private, and not nested."""
    scopes = list(definition.lineage())
    in_function = any(not scope.is_class for scope in scopes[1:])
    return not in_function and not any(re.match(r"_(?!_\w+__\Z)", scope.name) for scope in scopes)


def needs_docstring(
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
