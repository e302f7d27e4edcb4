"""What a function takes, returns and yields, read from its syntax alone."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from defscribe.syntax.definitions import Definition
from defscribe.syntax.fragment import NESTED_SCOPES, one_line, parts, text_of, unwrap, walk
from defscribe.syntax.raises import raised_by

_NO_RESULT = re.compile(r"(?:\w+\.)*(?:None|NoReturn|Never)")
_ITERATOR = re.compile(r"(?:\w+\.)*(?:Async)?(?:Generator|Iterator|Iterable)\[")
_LITERAL_TYPES = {
    "true": "bool",
    "false": "bool",
    "not_operator": "bool",
    "integer": "int",
    "list": "list",
    "list_comprehension": "list",
    "dictionary": "dict",
    "dictionary_comprehension": "dict",
    "set": "set",
    "set_comprehension": "set",
    "tuple": "tuple",
    "expression_list": "tuple",
}


@dataclass(frozen=True)
class Parameter:
    """A parameter, with the stars of `*args` and `**kwargs` in its name."""

    name: str
    annotation: str = ""
    default: str = ""


@dataclass(frozen=True)
class Result:
    """What is returned or yielded.

    Attributes:
        annotation: The type that the signature gives, if any.
        evident_type: The type that the code itself shows, such as `list` for `return []`.
    """

    annotation: str = ""
    evident_type: str = ""


@dataclass(frozen=True)
class Facts:
    """All that decides which sections and entries a docstring has."""

    parameters: tuple[Parameter, ...] = ()
    returns: Result | None = None
    yields: Result | None = None
    raises: tuple[str, ...] = ()
    attributes: tuple[Parameter, ...] = ()


def facts_of(function: Definition) -> Facts:
    """Read the facts of a function. One whose header is unfinished has none."""
    if function.is_class or function.node is None or function.tree is None:
        return Facts()
    nodes = [node for node in walk(function.tree, skip=NESTED_SCOPES) if node.is_named]
    return_statements = [node for node in nodes if node.type == "return_statement"]
    returned = [unwrap(value) for node in return_statements for value in parts(node)]
    has_value = any(value.type != "none" for value in returned)
    annotation = annotation_of(function.node.child_by_field_name("return_type"))

    returns = yields = None
    if any(node.type == "yield" for node in nodes):
        # The arguments of `Generator` are the types that are yielded, sent and returned.
        arguments = _type_arguments(annotation)
        yields = Result(arguments[0] if arguments else "")
        if has_value:
            returns = Result(arguments[2] if len(arguments) > 2 else "")
    elif not _NO_RESULT.fullmatch(annotation) and (has_value or annotation):
        types = {_LITERAL_TYPES.get(value.type, "") for value in returned}
        returns = Result(annotation, types.pop() if len(types) == 1 else "")
    return Facts(tuple(own_parameters(function)), returns, yields, raised_by(function))


def own_parameters(function: Definition) -> list[Parameter]:
    """Return the parameters that a caller passes."""
    parameters = parameters_of(function)
    return parameters[1:] if receiver_of(function) else parameters


def parameters_of(function: Definition) -> list[Parameter]:
    """Return every parameter of a function, a method's receiver included."""
    parameters = []
    for node in parts(function.node and function.node.child_by_field_name("parameters")):
        if node.type.endswith("_separator"):
            continue
        if node.type == "typed_parameter":
            name = parts(node)[0]
        else:
            name = node.child_by_field_name("name") or node
        annotation = annotation_of(node.child_by_field_name("type"))
        default = one_line(node.child_by_field_name("value"))
        parameters.append(Parameter("".join(text_of(name).split()), annotation, default))
    return parameters


def receiver_of(function: Definition) -> str | None:
    """Return the name that a method has for its instance or class, usually `self`."""
    if not function.owner or not function.node or "staticmethod" in function.decorator_names:
        return None
    nodes = parts(function.node.child_by_field_name("parameters"))
    if not nodes or text_of(nodes[0]).startswith("*"):
        return None
    return parameters_of(function)[0].name


def annotation_of(node: Node | None) -> str:
    """Return an annotation on one line, without the quotes of a forward reference."""
    inside = [unwrap(part) for part in parts(node)]
    if len(inside) == 1 and inside[0].type == "string":
        between_quotes = "".join(text_of(part) for part in parts(inside[0])[1:-1])
        return " ".join(between_quotes.split())
    return one_line(inside[0] if len(inside) == 1 else node)


def _type_arguments(annotation: str) -> list[str]:
    """Split `Generator[a, b, c]` and similar annotations into their arguments."""
    if not (opening := _ITERATOR.match(annotation)):
        return []
    arguments, depth = [""], 0
    for character in annotation[opening.end() :]:
        if character in "[(":
            depth += 1
        elif character in "])":
            depth -= 1
        if depth < 0:
            break
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    return [argument.strip() for argument in arguments]
