"""What an existing docstring lacks or has too much of, and how it reads once that is mended."""

import re
from dataclasses import replace

from defscribe.docstrings.convert import UnconvertibleError, converted
from defscribe.docstrings.layout import Layout
from defscribe.docstrings.merge import merged
from defscribe.docstrings.outline import MAX_ENTRIES, Docstring, Entry, Part, outline
from defscribe.docstrings.parse import style_of
from defscribe.docstrings.review import Review, complaints, parameter_items, review
from defscribe.docstrings.written import Written, read_written
from defscribe.errors import LeftAloneError
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import Facts, facts_of, own_parameters, parameters_of
from defscribe.syntax.module import Module

_PROPERTIES = frozenset({"property", "cached_property", "setter"})
_RESULTS = {Part.RETURNS, Part.YIELDS}


def staleness(module: Module, definition: Definition) -> list[str]:
    """Say how a docstring's sections disagree with the signature. No body is parsed for this."""
    found = _reviewed(module, definition) if has_sections(definition) else None
    return complaints(found[1], found[0]) if found else []


def has_sections(definition: Definition) -> bool:
    """Tell whether a docstring has sections, and so claims to list what the signature has."""
    return bool(definition.docstring and style_of(definition.docstring.value))


def is_up_to_date(module: Module, definition: Definition) -> bool:
    """Tell whether an update would leave a docstring as it is."""
    if not (found := _reviewed(module, definition)):
        return True
    written, differences = found
    if differences.gone or differences.renamed:
        return False
    unchanged = merged(written, differences, (), Layout()).lines == written.lines
    return unchanged and not entries_to_add(module, definition)


def entries_to_add(module: Module, definition: Definition) -> Docstring:
    """Return the slots that a docstring lacks."""
    if not (found := _reviewed(module, definition)):
        return ()
    written, differences = found
    if definition.is_class:
        return differences.missing
    text, told = "".join(written.lines), {each.part for each in written.sections}
    later = [
        entry
        for entry in outline(replace(facts_of(definition), parameters=()))[1:]
        if (entry.name.rpartition(".")[2] not in text if entry.name else not told & _RESULTS)
    ]
    return (*differences.missing, *later)


def updated_literal(
    module: Module, definition: Definition, new: Docstring, layout: Layout, convert: bool
) -> str:
    """Return the source of a docstring after the update.

    Raises:
        LeftAloneError: If it is to be converted, and cannot be converted whole.
    """
    assert definition.docstring
    found = _reviewed(module, definition)
    before = found[0] if found else _written(module, definition)
    if not before:
        if convert:
            raise LeftAloneError(f"the docstring of `{definition.name}` is not one plain string")
        return definition.docstring.code
    after = merged(before, found[1], new, layout) if found else before
    if convert and before.style not in (None, layout.style):
        try:
            after = converted(after, layout)
        except UnconvertibleError as error:
            raise LeftAloneError(
                f"`{definition.name}` is left as it is, because {error}"
            ) from error
    return definition.docstring.code if after.lines == before.lines else after.source(before)


def _written(module: Module, definition: Definition) -> Written | None:
    literal = definition.docstring
    if not literal or not literal.closed:
        return None
    return read_written(literal, module.body_indent(definition), module.newline)


def _reviewed(module: Module, definition: Definition) -> tuple[Written, Review] | None:
    """Compare a docstring with the signature that it is about, if the file shows one."""
    written = _written(module, definition)
    function = definition.initializer if definition.is_class else definition
    if not written or not function or not function.node:
        return None
    # A heading over something that we cannot read may well be a list in the author's own style.
    empty = [each for each in written.sections if each.part == Part.PARAMETERS and not each.items]
    if any("".join(written.bare[each.lines.start + 2 :]).strip() for each in empty):
        return None
    is_listed = bool(parameter_items(written))
    if definition.is_class and not is_listed:
        return None
    parameters = own_parameters(function)
    if max(len(parameters), len(parameter_items(written))) > MAX_ENTRIES:
        return None
    if function.decorator_names & _PROPERTIES:
        # Its docstring may well describe the parameters of what it returns.
        return written, Review((), (), (), {}, is_listed)
    if function.owner and function is function.owner.initializer and not is_listed:
        in_class = _written(module, function.owner)
        parameters = [] if in_class and parameter_items(in_class) else parameters
    # A decorator that names a parameter may be the one that takes it.
    accepted = set(re.findall(r"\w+", module.text[function.start : function.header.start]))
    for overload in module.overloads(function.qualified_name):
        accepted |= {each.name for each in parameters_of(overload)}
    slots: tuple[Entry, ...] = outline(Facts(tuple(parameters)))[1:]
    return written, review(written, slots, accepted)
