"""Follow a name to the function of the same file that it stands for."""

import re

from tree_sitter import Node

from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import receiver_of
from defscribe.syntax.fragment import Fragment, text_of
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import (
    bases_of,
    bindings_in,
    is_bound_in_expression,
    local_bindings,
    module_bindings,
)

# An annotation `Name`, or a value `Name(...)`.
_INSTANCE = re.compile(r"(\w+)(?:\([^()]*(?:\([^()]*\)[^()]*)*\)| \| None)?\Z")


def function_named_at(module: Module, offset: int) -> tuple[Definition, int, int] | None:
    """Return the function whose name is at an offset, with the start and end of that name.

    The name may be the one in the function's own header, a plain use, or a member of `self`, of a
    class, or of a variable whose class the code shows. Anything less certain gives None.
    """
    if not (statement := module.statement_at(offset)):
        return None
    fragment = Fragment(module.text[statement.start : statement.end], statement.start)
    nodes = (fragment.node_at(at) for at in (offset, max(offset - 1, statement.start)))
    if not (name := next((node for node in nodes if node and node.type == "identifier"), None)):
        return None
    start, end = fragment.span(name)
    scope = module.definition_at(offset)
    found = scope if scope and scope.name_start == start else _resolve_use(module, name, scope)
    return (found, start, end) if found and not found.is_class else None


def inherits_docstring(module: Module, function: Definition) -> bool:
    """Tell whether an overload, accessor or overridden method in this file has a docstring."""
    owners = bases_of(module, function.owner)[0] if function.owner else []
    names = [function.qualified_name]
    if function.name != "__init__":
        names += [f"{owner.qualified_name}.{function.name}" for owner in owners]
    kin = [each for name in names for each in module.namesakes(name)]
    is_group = any(each.decorator_names for each in module.namesakes(function.qualified_name))
    return any(
        each.is_documented and (is_group or each.parent is not function.parent) for each in kin
    )


def _resolve_use(module: Module, name: Node, scope: Definition | None) -> Definition | None:
    parent = name.parent
    if parent is None or parent.type == "dotted_name" or name == parent.child_by_field_name("name"):
        return None
    if name == parent.child_by_field_name("attribute"):
        classes = _classes_of(module, parent.child_by_field_name("object"), scope)
        members = (module.named(f"{each.qualified_name}.{text_of(name)}") for each in classes)
        return next(filter(None, members), None)
    found = None if is_bound_in_expression(name) else _look_up(module, text_of(name), scope)
    return found if isinstance(found, Definition) else None


def _look_up(module: Module, name: str, scope: Definition | None) -> Definition | str:
    """Return the definition of a name, or else the code of its value or annotation."""
    for each in scope.lineage() if scope else ():
        if each.is_class and each is not scope:
            continue
        if found := module.named(f"{each.qualified_name}.{name}"):
            return found
        if each.owner and not each.is_class and name == receiver_of(each):
            return each.owner
        bindings = bindings_in(each.tree) if each.is_class and each.tree else local_bindings(each)
        if name in bindings:
            return bindings[name]
    return module.named(name) or module_bindings(module).get(name, "")


def _classes_of(module: Module, value: Node | None, scope: Definition | None) -> list[Definition]:
    """Return the classes in which to look for a member of a value, in order."""
    if value is None:
        return []
    name = text_of(value.child_by_field_name("function") or value)
    if name == "super" and scope and scope.owner:
        return bases_of(module, scope.owner)[0][1:]
    found = _look_up(module, name, scope) if name.isidentifier() else ""
    if isinstance(found, str) and (instance := _INSTANCE.match(found)):
        found = _look_up(module, instance[1], scope)
    return bases_of(module, found)[0] if isinstance(found, Definition) and found.is_class else []
