"""The rule `unknown-attribute`."""

import re
from collections.abc import Iterator

from defscribe.docstrings.doubts import is_remark
from defscribe.docstrings.outline import Part
from defscribe.docstrings.parse import items_of
from defscribe.features.check.removal import entry_to_remove
from defscribe.features.check.rule import Fault, Rule, Subject
from defscribe.features.docstring.ancestry import ancestry_of
from defscribe.syntax.decorators import unknown_decorator
from defscribe.syntax.definitions import Definition

# Signs that a class gets attributes which its code does not name, or leaves them to subclasses.
_OPEN_ENDED = re.compile(
    r"__getattr|setattr\(|__dict__|vars\(|__slots__|abstractmethod|NotImplementedError"
)


def _find(subject: Subject) -> Iterator[Fault]:
    owner = subject.definition
    items = items_of(subject.written.sections, Part.ATTRIBUTES) if owner.is_class else []
    plain = (item for item in items if not item.is_loose and not is_remark(item))
    names = dict.fromkeys(name for item in plain for name in item.names)
    if not names or unknown_decorator(owner):
        return
    code = _code(owner)
    # Other code in the file may set an attribute from outside.
    unknown = [n for n in names if not _has(code, n) and f".{n}" not in subject.module.text]
    if not unknown:
        return
    ancestry = ancestry_of(subject.module, owner, subject.surroundings.follow)
    code += "".join(_code(each) for _, each in ancestry.classes)
    if not ancestry.is_complete or _OPEN_ENDED.search(code):
        return
    # The standard library's classes set attributes that cannot be seen without an instance.
    if any(each.__module__ not in ("builtins", "typing", "enum") for each in ancestry.standard):
        return
    for name in unknown:
        if not _has(code, name) and not any(hasattr(each, name) for each in ancestry.standard):
            complaint = f"has `{name}`, which is not an attribute"
            yield entry_to_remove(subject, Part.ATTRIBUTES, name, complaint)


def _code(owner: Definition) -> str:
    start = owner.docstring.end if owner.docstring else owner.start
    return owner.source.text[start : owner.end] + "\n"


def _has(code: str, name: str) -> bool:
    """Tell whether some code of a class may give it an attribute."""
    if f".{name}" in code:
        return True
    uses = rf"""(?m)(?:def|class) {name}\b|["']{name}["']|^\s*(?:\w+, *)*{name} *[:=,]"""
    return name in code and re.search(uses, code) is not None


RULE = Rule(
    name="unknown-attribute",
    summary="an entry is about an attribute, or a dataclass's field, that is gone",
    reason="""
    A reader who uses it gets an `AttributeError`.

    Fields, properties, methods, and whatever the class, its bases or the rest of the file sets all
    count. A class is not judged if it has a base in another project, is abstract, or sets
    attributes by `setattr` or the like.
    """,
    hint="remove the entry",
    example='''
    @dataclass
    class Job:
        """A unit of work.

        Attributes:
            title: What it is called.
            retries: How often it may fail.
        """

        title: str
    ''',
    mended='''
    @dataclass
    class Job:
        """A unit of work.

        Attributes:
            title: What it is called.
        """

        title: str
    ''',
    find=_find,
)
