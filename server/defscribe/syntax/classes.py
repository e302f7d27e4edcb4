"""What a class has: the attributes that its users see, and the parameters that make one."""

import re

from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import (
    Facts,
    Parameter,
    annotation_of,
    facts_of,
    own_parameters,
    receiver_of,
)
from defscribe.syntax.fragment import NESTED_SCOPES, parts, text_of, walk

_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable", "s", "attrs"})


def class_facts(owner: Definition, with_initializer: bool) -> Facts:
    """Read a class's public attributes, and if asked, what its `__init__` takes and raises."""
    initializer = owner.initializer
    attributes = {each.name: each for each in _fields(owner)}
    initializer_facts = Facts()
    if initializer:
        for attribute in _assigned_attributes(initializer):
            attributes.setdefault(attribute.name, attribute)
        if with_initializer:
            initializer_facts = facts_of(initializer)
    # An attribute that only keeps a parameter would be described twice.
    described = {each.name for each in initializer_facts.parameters}
    described |= {each.name for each in owner.children}
    public = tuple(
        attribute
        for name, attribute in attributes.items()
        if not name.startswith("_") and name not in described
    )
    return Facts(initializer_facts.parameters, raises=initializer_facts.raises, attributes=public)


def _assigned_attributes(initializer: Definition) -> list[Parameter]:
    """Return the attributes that `__init__` sets, with their types or those of their parameters."""
    if initializer.tree is None:
        return []
    parameter_types = {each.name: each.annotation for each in own_parameters(initializer)}
    own_attribute = re.compile(rf"{receiver_of(initializer)}\.(\w+)")
    attributes = []
    for node in walk(initializer.tree, skip=NESTED_SCOPES):
        if node.type != "assignment":
            continue
        if target := own_attribute.fullmatch(text_of(node.children[0])):
            annotation = annotation_of(node.child_by_field_name("type"))
            value = text_of(node.child_by_field_name("right"))
            attributes.append(Parameter(target[1], annotation or parameter_types.get(value, "")))
    return attributes


def _fields(owner: Definition) -> list[Parameter]:
    """Return the annotated names in a class's body; in an enumeration or record, all names."""
    bases = text_of(owner.node and owner.node.child_by_field_name("superclasses"))
    is_record = owner.decorator_names & _RECORD_DECORATORS or re.search(r"(?:Enum|Flag)\b", bases)
    fields = []
    for statement in parts(owner.tree):
        node = statement.children[0] if statement.type == "expression_statement" else statement
        if node.type == "assignment" and node.children[0].type == "identifier":
            annotation = annotation_of(node.child_by_field_name("type"))
            if annotation or is_record:
                fields.append(Parameter(text_of(node.children[0]), annotation))
    return fields
