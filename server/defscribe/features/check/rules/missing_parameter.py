"""The rule `missing-parameter`."""

import re
from collections.abc import Iterator

from defscribe.docstrings.outline import Part
from defscribe.docstrings.parse import items_of, sections_in
from defscribe.features.check.rule import Fault, Rule, Subject
from defscribe.features.docstring.ancestry import ancestry_of
from defscribe.syntax.definitions import Definition

_OTHERS_ELSEWHERE = re.compile(
    r"(?i)(?:other|remaining|rest of the) (?:\w+ )?(?:arguments|parameters|args),?\s+(?:see|are)"
    r"|(?:arguments|parameters|options)\s+(?:are\s+)?(?:the\s+)?same\s+as\b"
    r"|(?:arguments|parameters) (?:other than|except)\b|in addition to[^.]*\s(?:arguments|param)"
    r"|(?:same|all(?: the)?|further) (?:keyword )?(?:arguments|parameters|args) (?:as|of|that)\b"
    r"|\b(?:see|refer to)\b[^\n]*\s+for\s+(?:\w+\s+){0,5}(?:arguments|parameters|args)\b"
)
# Without `**kwargs`, these words can only be about the named parameters.
_ADDITIONAL = re.compile(r"(?i)\badditional (?:keyword )?(?:arguments|parameters)\s+are\b")


def _find(subject: Subject) -> Iterator[Fault]:
    if not subject.lists_parameters:
        return
    update = subject.update
    perhaps_renamed = {new for _, new in update.undecided}
    names = [each.name for each in update.review.missing if each.name[0] not in "*_"]
    names = [name for name in names if name not in perhaps_renamed]
    text = "".join(subject.written.lines)
    if not names or _OTHERS_ELSEWHERE.search(text) or _lists_those_of_a_call(subject):
        return
    parameters = update.signature.parameters if update.signature else ()
    if _ADDITIONAL.search(text) and not any(each.name.startswith("*") for each in parameters):
        return
    # Beside a plain list, only a mention as code describes a parameter; otherwise any does.
    is_plain = all(section.is_tidy for section in subject.written.sections)
    mention = r"[`*]{0}[`*=]|\bgiven\s+{0}\b|``[^`\n]*\b{0}=" if is_plain else r"\b{0}\b"
    decorators = subject.module.text[subject.definition.start : subject.definition.header.start]
    for name in names:
        # `a_and_b` is described as `(a, b)`. A decorator that names a parameter may add its entry.
        is_mentioned = all(re.search(mention.format(part), text) for part in name.split("_and_"))
        if is_mentioned or re.search(rf"(?<![^\W_]){name}(?![^\W_])", decorators):
            continue
        if not _is_told_elsewhere(subject, name):
            yield Fault(f"lacks `{name}`")


def _lists_those_of_a_call(subject: Subject) -> bool:
    """Tell whether a class's docstring lists the parameters of `__call__`, not of `__init__`."""
    is_callable = any(child.name == "__call__" for child in subject.definition.children)
    return is_callable and not any(subject.described_parameters())


def _is_told_elsewhere(subject: Subject, name: str) -> bool:
    """Tell whether a field's own comment, the class or an ancestor describes a parameter."""
    definition = subject.definition
    owner = definition if definition.is_class else definition.owner
    if not owner:
        return False
    ancestry = ancestry_of(subject.module, owner, subject.surroundings.follow)
    if definition is not owner and definition is not owner.initializer:
        return any(_lists(each, name) for each in ancestry.members(definition.name))
    classes = [owner, *(each for _, each in ancestry.classes)]
    initializers = [each.initializer for each in classes if each.initializer]
    if any(_lists(each, name) for each in (*classes, *initializers)):
        return True
    own_text = rf"""(?m)#:.*\n\s*{name}:|^\s*{name}:.*(?:#|\n\s*r?(?:\"{{3}}|'{{3}}))"""
    return not owner.initializer and re.search(own_text, owner.code) is not None


def _lists(definition: Definition, name: str) -> bool:
    sections = sections_in(definition.docstring.value) if definition.docstring else []
    return any(name in item.names for item in items_of(sections, Part.PARAMETERS))


RULE = Rule(
    name="missing-parameter",
    summary="a list of parameters leaves one out",
    reason="""
    A reader takes a list of parameters for the whole list.

    A docstring with no such list promises none. `*args`, `**kwargs` and `_private` parameters need
    no entry, nor does one that the prose names as code, that a base class describes, or for which
    the docstring refers elsewhere.
    """,
    hint="`defscribe doc --update --write` adds the entry",
    example='''
    def area(width, height):
        """Return the area of a rectangle.

        Args:
            width: The length of the base.
        """
        return width * height
    ''',
    mended='''
    def area(width, height):
        """Return the area of a rectangle.

        Args:
            width: The length of the base.
            height: The length of the side.
        """
        return width * height
    ''',
    find=_find,
    needs_prose=True,
)
