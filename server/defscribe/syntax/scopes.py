"""Which names are bound in a module, a function or a class."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import parameters_of, receiver_of
from defscribe.syntax.fragment import NESTED_SCOPES, Fragment, parts, text_of, walk
from defscribe.syntax.module import Module
from defscribe.syntax.statements import Statement

IMPORT = re.compile(r"import\s|from\s+[\w.]+\s+import\b")

_STAR_IMPORT = re.compile(r"from\s+([\w.]+)\s+import\s*\*")
_TYPE_CHECKING = re.compile(r"if\s+(?:\w+\.)?TYPE_CHECKING\s*:")
_COMPREHENSIONS = {
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
}
_MOST_ANCESTORS = 50
# For each kind of node that binds names, the field that holds them.
TARGET_FIELDS = {
    "assignment": "left",
    "augmented_assignment": "left",
    "for_statement": "left",
    "for_in_clause": "left",
    "named_expression": "name",
    "as_pattern": "alias",
    "type_alias_statement": "left",
}

# Each bound name, with the code of its value where that is plain, or "import a.b" for an import.
Bindings = dict[str, str]


def top_level(module: Module) -> Iterator[Statement]:
    """Yield the lines that run on import, outside every definition and `if TYPE_CHECKING`."""
    ends = {each.header.start: each.end for each in module.definitions if not each.parent}
    skip_until, skip_depth = -1, None
    for statement in module.statements:
        is_for_type_checking = skip_depth is not None and statement.depth > skip_depth
        if statement.start < skip_until or is_for_type_checking:
            continue
        skip_depth = statement.depth if _TYPE_CHECKING.match(module.text, statement.start) else None
        if statement.start in ends:
            skip_until = ends[statement.start]
        else:
            yield statement


@lru_cache(maxsize=4)
def module_bindings(module: Module) -> Bindings:
    """Return the names that a module's own lines bind, without its functions and classes."""
    bindings: Bindings = {}
    for statement in top_level(module):
        bindings |= bindings_in(Fragment(module.text[statement.start : statement.end]).root)
    return bindings


def all_bindings(module: Module) -> Bindings:
    """Return every name that a module binds, its functions and classes too."""
    return module_bindings(module) | {
        each.name: "" for each in module.definitions if not each.parent
    }


def local_bindings(function: Definition) -> Bindings:
    """Return a function's parameters, with their annotations, and the names that its body binds."""
    bindings = {each.name.lstrip("*"): each.annotation for each in parameters_of(function)}
    return (bindings_in(function.tree) if function.tree else {}) | bindings


def bindings_in(root: Node) -> Bindings:
    """Return the names that the statements below a node bind in their own scope."""
    bindings: Bindings = {}
    for node in walk(root, skip=NESTED_SCOPES | _COMPREHENSIONS):
        if node.type in ("import_statement", "import_from_statement"):
            bindings |= _imported(node)
        elif field := TARGET_FIELDS.get(node.type):
            is_plain = node.type == "assignment"
            value = text_of(node.child_by_field_name("right")) if is_plain else ""
            for name in _target_names(node.child_by_field_name(field)):
                has_other_value = name in bindings and bindings[name] != value
                bindings[name] = "" if has_other_value else value
    return bindings


def is_bound_in_expression(use: Node) -> bool:
    """Tell whether a name belongs to a lambda or comprehension around it."""
    scope = use.parent
    while scope:
        targets = []
        if scope.type == "lambda":
            parameters = parts(scope.child_by_field_name("parameters"))
            targets = [each.child_by_field_name("name") or each for each in parameters]
        elif scope.type in _COMPREHENSIONS:
            clauses = [each for each in parts(scope) if each.type == "for_in_clause"]
            targets = [each.child_by_field_name("left") or each for each in clauses]
        if any(text_of(use) in _target_names(target) for target in targets):
            return True
        scope = scope.parent
    return False


def names_visible_in(module: Module, function: Definition) -> set[str]:
    """Return the names that a function's body can use without binding them, builtins aside."""
    names = set(all_bindings(module))
    for scope in function.lineage():
        names |= set(re.findall(r"[\[,]\s*\**(\w+)", scope.type_parameters))
        if not scope.is_class:
            names |= set(local_bindings(scope)) | {child.name for child in scope.children}
    return names


@lru_cache(maxsize=8)
def attributes_of(owner: Definition) -> list[str]:
    """Return the attributes that a class's own body and methods set, in order."""
    names = list(bindings_in(owner.tree)) if owner.tree else []
    for method in owner.children:
        if method.tree and not method.is_class and (receiver := receiver_of(method)):
            for node in walk(method.tree):
                if field := TARGET_FIELDS.get(node.type):
                    target = text_of(node.child_by_field_name(field))
                    names += re.findall(rf"\b{receiver}\.(\w+)", target)
    return list(dict.fromkeys(names))


def bases_of(module: Module, owner: Definition) -> tuple[list[Definition], list[str]]:
    """Return a class and its ancestors in this file, and the names of its other bases."""
    found, other_bases = [owner], []
    for each in found:
        for base in parts(each.node and each.node.child_by_field_name("superclasses")):
            name = text_of(base).partition("[")[0]
            ancestor = module.named(name)
            if ancestor and ancestor.is_class and ancestor is not each:
                if ancestor not in found and len(found) < _MOST_ANCESTORS:
                    found.append(ancestor)
            elif name not in ("object", "ABC", "abc.ABC", "Generic"):
                other_bases.append(name)
    return found, other_bases


def star_imports(module: Module, name: str) -> list[str]:
    """Return the dotted names that an unbound name may have through `from ... import *`."""
    stars = (_STAR_IMPORT.match(module.text, line.start) for line in module.statements)
    return [_joined(star[1], name) for star in stars if star][::-1]


def _joined(package: str, name: str) -> str:
    return f"{package}.{name}" if package.strip(".") else package + name


def _target_names(target: Node | None) -> list[str]:
    members = ("attribute", "subscript")
    if target is None or target.type in members:
        return []
    nodes = [target, *walk(target, skip=members)]
    return [text_of(node) for node in nodes if node.type == "identifier"]


def _imported(statement: Node) -> Bindings:
    package = text_of(statement.child_by_field_name("module_name"))
    bindings = {}
    for item in statement.children_by_field_name("name"):
        path = text_of(item.child_by_field_name("name") or item)
        name = text_of(item.child_by_field_name("alias"))
        if not name:
            name = path = path.partition(".")[0]
        bindings[name] = f"import {_joined(package, path)}"
    return bindings
