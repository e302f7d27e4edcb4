"""Follow a name to the function that it stands for, or as far as the import that brings it in."""

import re
from dataclasses import dataclass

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
    star_imports,
)

# An annotation `a.Name`, or a value `a.Name(...)`.
_INSTANCE = re.compile(r"([\w.]+)(?:\([^()]*(?:\([^()]*\)[^()]*)*\)| \| None)?\Z")

_MOST_NAMESAKES = 200
# A definition in this file, or else the dotted names that it may have in other files.
Meaning = Definition | list[str]


@dataclass(frozen=True)
class Reference:
    """A name in the source, and what it stands for."""

    meaning: Meaning
    start: int
    end: int


def reference_at(module: Module, offset: int) -> Reference | None:
    """Return what the name at an offset stands for.

    The name may be the one in a definition's own header, a plain use, or a member of `self`, of a
    class, of a module, or of a variable whose class the code shows. Anything less certain gives
    None.
    """
    if not (statement := module.statement_at(offset)):
        return None
    fragment = Fragment(module.text[statement.start : statement.end], statement.start)
    # A cursor just after a name is still on it.
    nodes = (fragment.node_at(at) for at in (offset, max(offset - 1, statement.start)))
    if not (name := next((node for node in nodes if node and node.type == "identifier"), None)):
        return None
    start, end = fragment.span(name)
    scope = module.definition_at(offset)
    meaning = scope if scope and scope.name_start == start else _resolve_use(module, name, scope)
    return Reference(meaning, start, end) if meaning else None


def member_of(
    module: Module, names: list[str], scope: Definition | None = None, hops: int = 3
) -> Meaning:
    """Return what a chain of names, such as `Class.method`, stands for in a scope."""
    found = _look_up(module, names[0], scope)
    if isinstance(found, Definition):
        return _member_in(module, found, names[1:])
    if found is None:
        return []
    if found.startswith("import "):
        return [".".join([found.removeprefix("import "), *names[1:]])]
    # A member of a variable is looked up in the variable's class, through at most `hops` of them.
    instance = _INSTANCE.match(found)
    if instance is None or len(names) == 1 or hops == 0:
        return []
    return member_of(module, instance[1].split(".") + names[1:], scope, hops - 1)


def inherits_docstring(module: Module, function: Definition) -> bool:
    """Tell whether an overload, accessor or overridden method in this file has a docstring."""
    own = module.namesakes(function.qualified_name)[:_MOST_NAMESAKES]
    if any(each.decorator_names for each in own) and any(each.is_documented for each in own):
        return True
    if not function.owner or function.is_class or function.name == "__init__":
        return False
    ancestors = bases_of(module, function.owner)[0][1:]
    for ancestor in ancestors:
        overridden = module.namesakes(f"{ancestor.qualified_name}.{function.name}")
        if any(each.is_documented for each in overridden[:_MOST_NAMESAKES]):
            return True
    return False


def inherited(module: Module, owner: Definition, names: list[str], skip: int = 0) -> Meaning:
    """Return a member of a class or of its ancestors, leaving out the first `skip` of them."""
    classes, other_bases = bases_of(module, owner)
    for each in classes[skip:]:
        if member := module.named(f"{each.qualified_name}.{names[0]}"):
            return _member_in(module, member, names[1:])
    meanings = (member_of(module, base.split(".") + names, hops=0) for base in other_bases)
    return [target for meaning in meanings if isinstance(meaning, list) for target in meaning]


def _member_in(module: Module, definition: Definition, names: list[str]) -> Meaning:
    if not names:
        return definition
    return inherited(module, definition, names) if definition.is_class else []


def _resolve_use(module: Module, name: Node, scope: Definition | None) -> Meaning:
    parent = name.parent
    if parent is None or name == parent.child_by_field_name("name"):
        return []
    if parent.type == "dotted_name":
        is_member = parent.parent and parent.parent.type == "import_from_statement"
        meaning = member_of(module, [text_of(name)], scope) if is_member else []
        return meaning if isinstance(meaning, list) else []
    names: list[str] = []
    node: Node | None = parent if name == parent.child_by_field_name("attribute") else name
    while node and node.type in ("attribute", "call"):
        if node.type == "attribute":
            names.insert(0, text_of(node.child_by_field_name("attribute")))
        node = node.child_by_field_name("object") or node.child_by_field_name("function")
    if not node or node.type != "identifier" or is_bound_in_expression(node):
        return []
    if text_of(node) == "super" and names and scope and scope.owner:
        return inherited(module, scope.owner, names, skip=1)
    if _look_up(module, text_of(node), scope) is None:
        return star_imports(module, ".".join([text_of(node), *names]))
    return member_of(module, [text_of(node), *names], scope)


def _look_up(module: Module, name: str, scope: Definition | None) -> Definition | str | None:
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
    return module.named(name) or module_bindings(module).get(name)
