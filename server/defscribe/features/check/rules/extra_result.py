"""The rule `extra-result`."""

import re
from collections.abc import Iterator

from defscribe.docstrings import merge
from defscribe.docstrings.outline import Part
from defscribe.docstrings.parse import RESULTS
from defscribe.features.check.results import (
    NO_RESULT,
    has_statement,
    outcomes_of,
    promises_a_value,
    return_annotation,
)
from defscribe.features.check.rule import Fault, Fix, Rule, Subject
from defscribe.syntax.decorators import unknown_decorator
from defscribe.syntax.definitions import Definition

_RETURNS_VALUE = re.compile(r"return\b[ \t]*(?!None\b)[^\s#;]")
_PLACEHOLDER = re.compile(r"raise\b|return None\b|pass\b|\.\.\.|assert (?:False|0)\b")


def _find(subject: Subject) -> Iterator[Fault]:
    function = subject.definition
    sections = [each for each in subject.written.sections if each.part in RESULTS]
    sections = [each for each in sections if promises_a_value(each)]
    if not sections or function.is_class or not _gives_nothing(function):
        return
    for section in sections:
        verb = "returns" if section.part == Part.RETURNS else "yields"
        result = merge.without_lines(subject.written, section.lines)
        fix = Fix("Remove the result", result, False, subject.words_of(section.lines))
        complaint = f"tells of a result, but the function {verb} nothing"
        yield Fault(complaint, section.lines.start, fix=fix if section.is_tidy else None)


def _gives_nothing(function: Definition) -> bool:
    """Tell whether a function surely gives nothing, and is not there to be overridden."""
    annotation = return_annotation(function)
    if annotation and not NO_RESULT.fullmatch(annotation):
        return False
    if function.name == "__init__" or has_statement(function, _RETURNS_VALUE):
        return False
    if function.is_stub:
        return False
    if not annotation and (unknown_decorator(function) or _is_placeholder(function)):
        return False
    outcomes = outcomes_of(function)
    return not outcomes.returned and not outcomes.is_generator


def _is_placeholder(function: Definition) -> bool:
    if "abstractmethod" in function.decorator_names or len(function.body) < 2:
        return True
    last = function.body[-1]
    is_at_top = last.indent == function.body[0].indent
    if is_at_top and _PLACEHOLDER.match(function.source.text, last.start):
        return True
    # A body of one line may be a bare `return`, or a call to something that raises.
    only_line = function.source.text[last.start : last.end] if len(function.body) == 2 else ""
    return bool(re.search(r"(?i)\Areturn\Z|raise|not_?impl|unsupported|error|fail", only_line))


RULE = Rule(
    name="extra-result",
    summary="the docstring tells of a result that the code does not give",
    reason="""
    A caller who uses the result gets `None`.

    A stub is not reported, nor is "Returns: None". Without `-> None`, neither are an abstract
    method, a function that only raises, and one whose decorator may supply the result.
    """,
    hint="remove the section, or return the value",
    example='''
    def save(path):
        """Write the file.

        Returns:
            True on success.
        """
        path.write_text(text)
    ''',
    mended='''
    def save(path):
        """Write the file."""
        path.write_text(text)
    ''',
    find=_find,
)
