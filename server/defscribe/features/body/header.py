"""Write the `def` line for a function or method that a comment describes."""

import re
from collections.abc import Iterator

from defscribe.errors import UnusableOutputError
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.header import header_request
from defscribe.syntax.compiling import compiles
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import Parameter, parameters_of
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import all_bindings, attributes_of

_BUILT_IN_TYPES = re.compile(r"(?:int|str|float|bool|bytes|list|dict|set|tuple|None|[\[\], |.])*")
_ASKS_FOR_CONSTRUCTOR = re.compile(r"(?i)__init__|\b(?:init|initiali[sz]e|construct(?:or)?)\b")
# The likeliest line first, and then samples.
_TEMPERATURES = (0, 0.8)


def write_header(module: Module, purpose: str, owner: Definition | None, decoder: Decoder) -> str:
    """Return a `def` line under a name that is not taken; in a class, that of a method.

    Raises:
        UnusableOutputError: If the model wrote none.
    """
    if owner:
        taken = {child.name for child in owner.children} | set(attributes_of(owner))
        if not _ASKS_FOR_CONSTRUCTOR.search(purpose):
            taken.add("__init__")
    else:
        taken = set(all_bindings(module))
    for temperature in _TEMPERATURES:
        for stub in _stubs(purpose, owner, decoder, temperature):
            parameters = parameters_of(stub)
            is_method = bool(parameters) and parameters[0].name == "self"
            if stub.name not in taken and is_method == bool(owner):
                return _header(stub, parameters)
        if owner:
            # Shown a class, the model mostly starts with `__init__` whatever it was asked for.
            for stub in _stubs(purpose, None, decoder, temperature):
                if stub.name not in taken:
                    return _header(stub, _method_parameters(stub, owner, purpose))
    raise UnusableOutputError("the model wrote no usable signature for this comment")


def _stubs(
    purpose: str, owner: Definition | None, decoder: Decoder, temperature: float
) -> Iterator[Definition]:
    """Yield a stub for each valid `def` line that the model writes."""
    request = header_request(purpose, owner, decoder.tokenizer, temperature)
    for completion in decoder.decode(request):
        line = completion.text.partition("\n")[0].rstrip()
        code = f"def{line}\n pass"
        if code.isascii() and compiles(code):
            yield from Module(code).definitions[:1]


def _method_parameters(stub: Definition, owner: Definition, purpose: str) -> list[Parameter]:
    """Return a function's parameters with `self` in place of those that an instance holds."""
    class_words = re.findall(r"[A-Z]?[a-z]+", owner.name)
    held = {"self", "_".join(class_words).lower(), *(word.lower() for word in class_words[-1:])}
    # A setter needs a parameter with its attribute's name.
    if not re.match(r"(?i)(?:set|change|update|replace|rename)\b", purpose):
        held |= {name.lstrip("_") for name in attributes_of(owner)}
    others = [parameter for parameter in parameters_of(stub) if parameter.name not in held]
    return [Parameter("self"), *others]


def _header(stub: Definition, parameters: list[Parameter]) -> str:
    """Return a `def` line without the annotations and defaults that would need an import."""
    header = f"def {stub.name}({', '.join(_parameter_code(each) for each in parameters)})"
    result = stub.code.partition("->")[2].partition(":")[0].strip()
    if result and _BUILT_IN_TYPES.fullmatch(result):
        header += f" -> {result}"
    return header + ":"


def _parameter_code(parameter: Parameter) -> str:
    code, equals = parameter.name, "="
    if parameter.annotation and _BUILT_IN_TYPES.fullmatch(parameter.annotation):
        code, equals = f"{parameter.name}: {parameter.annotation}", " = "
    if not parameter.default:
        return code
    is_name = re.match(r"(?!None|True|False)[A-Za-z_]", parameter.default)
    return code + equals + ("None" if is_name else parameter.default)
