"""The rule `wrong-type`."""

import re
from collections.abc import Iterator

from defscribe.docstrings.items import Item
from defscribe.docstrings.outline import Part
from defscribe.docstrings.parse import items_of
from defscribe.features.check.results import NO_RESULT, return_annotation
from defscribe.features.check.rule import Fault, Fix, Rule, Subject
from defscribe.features.check.type_comparison import TypeComparison
from defscribe.features.check.type_terms import without_qualifiers
from defscribe.syntax.decorators import is_property
from defscribe.syntax.facts import facts_of

_TUPLE = re.compile(r"(?i)\btuple\b")
_WRAPPED_RESULT = {"contextmanager", "asynccontextmanager"}


def _find(subject: Subject) -> Iterator[Fault]:
    if not subject.written.sections:
        return
    types = TypeComparison(subject.module, subject.surroundings.follow)
    for entry, parameter in subject.described_parameters():
        stated = without_qualifiers(entry.type) if parameter.annotation else ""
        if stated != "None" and types.contradicts(stated, parameter.annotation):
            yield _fault(subject, entry, f"`{parameter.name}`", parameter.annotation)
    function = subject.definition
    annotation = return_annotation(function)
    if not annotation or NO_RESULT.fullmatch(annotation):
        return
    # A property's sections may be about calling what it gives.
    is_shown_called = f".{function.name}(" in "".join(subject.written.lines)
    if is_property(function) and (is_shown_called or subject.sections(Part.PARAMETERS)):
        return
    for part in (Part.RETURNS, Part.YIELDS):
        item = _only_result(subject, part)
        if not item or not types.contradicts(without_qualifiers(item.type), annotation):
            continue
        # What a generator yields is described under either heading, with or without `Iterator`.
        yields = facts_of(function).yields
        expected = yields.annotation if yields else annotation
        if (part == Part.YIELDS and not yields) or _is_about_parts(item, expected):
            continue
        if types.contradicts(without_qualifiers(item.type), expected):
            is_whole = part == Part.RETURNS and not function.decorator_names & _WRAPPED_RESULT
            yield _fault(subject, item, "the result", annotation if is_whole else expected)


def _only_result(subject: Subject, part: Part) -> Item | None:
    """Return the entry with a result's type, unless there are several results."""
    typed = [item for item in items_of(subject.written.sections, part) if item.type]
    return typed[0] if len(typed) == 1 and len(typed[0].names) <= 1 else None


def _is_about_parts(item: Item, annotation: str) -> bool:
    """Tell whether an entry may be about a tuple's members, as `int, int` and `x : int` are."""
    return bool(_TUPLE.search(annotation) and (item.label or "," in item.type))


def _fault(subject: Subject, item: Item, what: str, annotation: str) -> Fault:
    stated, line = without_qualifiers(item.type), item.lines.start
    shown = stated.replace("`", "")
    complaint = f"gives {what} the type `{shown}`, but it is annotated `{annotation}`"
    head = subject.written.lines[line]
    # The type follows the name, which may be the same word; only a field has it the other way.
    is_after_name = item.label and (item.is_type or not item.is_field)
    start = head.find(item.label, head.find(" ", head.find(":")) if item.is_type else 0)
    start = start + len(item.label) if is_after_name else 0
    found = re.compile(rf"(?<!\w){re.escape(stated)}(?!\w)").search(head, start)
    fix = None
    if found and not item.is_loose and len(item.names) <= 1 and _may_stand_in(subject, annotation):
        changed = head[: found.start()] + annotation + head[found.end() :]
        fix = Fix(
            f"Change the type to `{annotation}`",
            subject.written.spliced(item.lines[:1], [changed]),
            is_safe="{" not in stated,  # A list of choices says more than any annotation.
            removed=stated,
        )
    return Fault(complaint, line, stated, fix)


def _may_stand_in(subject: Subject, annotation: str) -> bool:
    # A colon would end the entry's head.
    return ":" not in annotation and subject.update.can_hold(annotation)


RULE = Rule(
    name="wrong-type",
    summary="the type of a parameter or of the result contradicts its annotation",
    reason="""
    One of the two is false, and a reader cannot tell which.

    Types contradict only if both are understood and nothing can be of both. So `list of str` agrees
    with `list[str]` and `Sequence[str]`, a class with its bases and subclasses, and `int, optional`
    with `int | None`. A role counts as the name in it. Aliases, protocols and words such as
    `array_like` agree with everything, and so do the classes of other projects, but for a few such
    as `ndarray`, `DataFrame` and `Tensor`. `--fix` puts the annotation in the place of the type.
    """,
    hint="change the type, or the annotation",
    example='''
    def retry(times: int) -> None:
        """Try again.

        Args:
            times (str): How often.
        """
        run(times)
    ''',
    mended='''
    def retry(times: int) -> None:
        """Try again.

        Args:
            times (int): How often.
        """
        run(times)
    ''',
    find=_find,
)
