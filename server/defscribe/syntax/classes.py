"""What a class has: the attributes that its users see, and the parameters that make one."""

import re

from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import Facts, Parameter, annotation_of, facts_of, receiver_of
from defscribe.syntax.fragment import NESTED_SCOPES, parts, text_of, walk

_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable", "s", "attrs"})


def class_facts(owner: Definition, with_initializer: bool) -> Facts:
    """Read a class's public attributes, and if asked, what its `__init__` takes and raises."""
    initializer = owner.initializer
    attributes = {each.name: each for each in _fields(owner)}
    made = facts_of(initializer) if initializer else Facts()
    if initializer and initializer.tree:
        types = {each.name: each.annotation for each in made.parameters}
        own = re.compile(rf"{receiver_of(initializer)}\.(\w+)")
        for node in walk(initializer.tree, skip=NESTED_SCOPES):
            if node.type == "assignment" and (name := own.fullmatch(text_of(node.children[0]))):
                stated = annotation_of(node.child_by_field_name("type"))
                kind = stated or types.get(text_of(node.child_by_field_name("right")), "")
                attributes.setdefault(name[1], Parameter(name[1], kind))
    if not with_initializer:
        made = Facts()
    # An attribute that only keeps a parameter would be described twice.
    told = {each.name for each in made.parameters} | {each.name for each in owner.children}
    public = [each for name, each in attributes.items() if name[0] != "_" and name not in told]
    return Facts(made.parameters, raises=made.raises, attributes=tuple(public))


def _fields(owner: Definition) -> list[Parameter]:
    """Return the annotated names in a class's body; in an enumeration or record, all names."""
    bases = text_of(owner.node and owner.node.child_by_field_name("superclasses"))
    takes_all = owner.decorator_names & _RECORD_DECORATORS or re.search(r"(?:Enum|Flag)\b", bases)
    fields = []
    for statement in parts(owner.tree):
        node = statement.children[0] if statement.type == "expression_statement" else statement
        if node.type == "assignment" and node.children[0].type == "identifier":
            annotation = annotation_of(node.child_by_field_name("type"))
            if annotation or takes_all:
                fields.append(Parameter(text_of(node.children[0]), annotation))
    return fields
