"""The rule `missing-result`."""

import re
from collections.abc import Iterator

from defscribe.docstrings.outline import Part
from defscribe.docstrings.parse import RESULTS
from defscribe.features.check.results import NO_RESULT, outcomes_of, return_annotation
from defscribe.features.check.rule import Fault, Rule, Subject
from defscribe.features.docstring.plan import takes_sections
from defscribe.syntax.decorators import is_property
from defscribe.syntax.definitions import Definition
from defscribe.syntax.words import words

_RESULT_IN_PROSE = re.compile(r"(?i)\b(?:return|yield|rtype|results?:|outputs?:|will emit\b)")
_SENTENCE_OF_RESULT = re.compile(
    r"(?:^|\. +)\s*(?:This (?:\w+ )?(?:will )?)?(?i:produce|construct|generate)s?\b", re.MULTILINE
)
_RESULT_IN_ENTRY = re.compile(r"\b(?:is|are|be)\s+returned\b")
_NO_RESULT_IN_PROSE = re.compile(r"(?i)\b(?:does not|doesn't|never)\s+(?:\w+\s+){0,2}returns?\b")
_SUMMARY_OF_RESULT = re.compile(
    r"(?i)\A(?:an?|the|get|produce|construct|(?:re)?create|build|compute|calculate|evaluate"
    r"|convert|coerce|find|select|infer|interpret|render|serialize)s?\b"
    r"|\b(?:decorat(?:or|es?)|constructor|factory|whether|generates?)\b"
)
# Annotations that may well stand for nothing.
_VAGUE = re.compile(r"(?:\w+\.)*(?:Any|object|(?:Awaitable|Coroutine)\[.*None\])")
# Values that may well be None: what another function gives.
_PASSED_ON = ("call", "await", "conditional_expression")


def _find(subject: Subject) -> Iterator[Fault]:
    function, written = subject.definition, subject.written
    parts = {section.part for section in written.sections}
    if function.is_class or parts & set(RESULTS) or not parts & {Part.PARAMETERS, Part.RAISES}:
        return
    if is_property(function) or function.name.startswith("__") or written.has_shared_text:
        return
    entries = {n for section in written.sections for item in section.items for n in item.lines}
    prose = "\n".join(line for n, line in enumerate(written.bare) if n not in entries)
    if _RESULT_IN_PROSE.search(_NO_RESULT_IN_PROSE.sub("", prose)):
        return
    if _RESULT_IN_ENTRY.search("\n".join(written.bare)):
        return
    if _SENTENCE_OF_RESULT.search(prose) or _summary_tells_of_result(function, prose):
        return
    if (verb := _what_it_does(function)) and takes_sections(function):
        yield Fault(f"has no section on what it {verb}")


def _summary_tells_of_result(function: Definition, prose: str) -> bool:
    """Tell whether a summary is about what is made, or names the class that is returned."""
    summary = re.split(r"\n\s*\n", prose.strip())[0]
    # A function named by a noun is summed up by its result, as in "Entropy of the sample."
    if _SUMMARY_OF_RESULT.search(summary) or re.search(rf"(?i)\b{function.name} of\b", summary):
        return True
    classes = re.findall(r"\b[A-Z]\w+", return_annotation(function))
    return any(name in summary or _is_spelled_out(name, summary) for name in classes)


def _is_spelled_out(name: str, summary: str) -> bool:
    """Tell whether a summary has a name of several words, as "cell table" for `CellTable`."""
    parts = words(name)
    return len(parts) > 1 and " ".join(parts) in summary.lower()


def _what_it_does(function: Definition) -> str | None:
    """Return "returns" or "yields" if a function surely gives a value."""
    annotation = return_annotation(function)
    if NO_RESULT.fullmatch(annotation):
        return None
    is_annotated = bool(annotation) and not _VAGUE.fullmatch(annotation)
    if "yield" not in function.code and is_annotated:
        return "returns"
    outcomes = outcomes_of(function)
    if outcomes.is_generator:
        return "yields" if outcomes.yielded else None
    has_own_value = any(value.type not in _PASSED_ON for value in outcomes.returned)
    return "returns" if is_annotated or has_own_value else None


RULE = Rule(
    name="missing-result",
    summary="a docstring with sections does not say what is returned or yielded",
    reason="""
    A reader who sees the parameters listed and no result takes it that there is none.

    Prose that speaks of the result, as a summary that starts with "Return" or "Convert" does, is
    enough, and so is an entry that says what "is returned". Properties, dunders, commands and tests
    are not reported, nor is a function with no annotation that only passes on what another gives.
    """,
    hint="`defscribe doc --update --write` adds the section",
    example='''
    def area(side):
        """Measure a square.

        Args:
            side: Its length.
        """
        return side * side
    ''',
    mended='''
    def area(side):
        """Measure a square.

        Args:
            side: Its length.

        Returns:
            Its area.
        """
        return side * side
    ''',
    find=_find,
    needs_prose=True,
)
