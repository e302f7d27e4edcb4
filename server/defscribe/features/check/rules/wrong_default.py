"""The rule `wrong-default`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from defscribe.docstrings.items import Item
from defscribe.docstrings.lines import block_end, is_continued
from defscribe.docstrings.outline import Entry
from defscribe.features.check.rule import Fault, Fix, Rule, Subject
from defscribe.features.check.type_terms import literal_value

_VALUE = (
    r"""'[^'\n]*'|"[^"\n]*"|[-+]?(?:\d+\.\d+|\.?\d+)(?:[eE][-+]?\d+)?"""
    r"|None|[Tt]rue|[Ff]alse|\[\]|\(\)|\{\}"
)
_CONDITION = r"""(?:but|unless|except|or|if|when|and|else|otherwise|for|on|in)\b|[\d'"`]"""
# A value that ends its clause. With more words, as in "5 minutes" or "1 if", it may be right.
_STATED = re.compile(
    r"(?:^[ \t]*|[.,;:(\[)] *|\s(?=[DT(]|the default,)|, +and +)(?:[Tt]he\s+|[Ii]t\s+)?\(?"
    r"(?:[Dd]efault(?:s|ed)?(?:\s+value)?(?:\s+(?:is|to)|,)?|By\s+default,?|by\s+default)\s*[:=]?\s*"
    rf"(?P<ticks>`*)(?P<value>{_VALUE})(?P=ticks)"
    rf"(?=\s*(?:[)\]]|\.(?!\w)|\(i\.e|\Z)|,(?!\s*(?:{_CONDITION}))|;|[ \t]*\r?\n\s*[A-Z\n])",
    re.MULTILINE,
)
# Defaults that only mean "work it out", "not given" or "about to change".
_STAND_INS = {"auto", "default", "deprecated", "infer", "warn"}


class _Statement(NamedTuple):
    """A default as a docstring gives it, with its place."""

    code: str
    line: int
    column: int


def _find(subject: Subject) -> Iterator[Fault]:
    for item, parameter in subject.described_parameters():
        if not parameter.default or "efault" not in item.type + item.text:
            continue
        statements = _statements(subject, item)
        # Several different values are those of several cases or options.
        if len({each.code for each in statements}) != 1:
            continue
        if _contradicts(subject, statements[0].code, parameter):
            fault = _fault(subject, statements, parameter)
            # In an entry for several parameters, the value may be right for the others.
            yield fault if len(item.names) == 1 else replace(fault, fix=None)


def _statements(subject: Subject, item: Item) -> list[_Statement]:
    """Return the defaults that an entry gives for itself, and not for the options in a list."""
    # A line that is not indented below the entry may be another one, written with a slip.
    end = min(item.lines.stop, block_end(subject.written.bare, item.lines.start))
    lines = subject.written.bare[item.lines.start : end]
    if item.text.startswith("\n") and item.type and not is_continued(lines[0]):
        lines[0] += ";"  # In NumPy style, the line with the type is a clause of its own.
    text = "\n".join(lines)
    options = re.search(r"\n\s*(?:[-*+] |>>>|[`'\"]*\w+[`'\"]* +: )", text)
    statements = []
    for match in _STATED.finditer(text, 0, options.start() if options else len(text)):
        before = text[: match.start("value")].split("\n")
        line = item.lines.start + len(before) - 1
        statements.append(_Statement(match["value"], line, len(before[-1])))
    return statements


def _contradicts(subject: Subject, code: str, parameter: Entry) -> bool:
    if code == parameter.default or "\\" in code + parameter.default:
        return False
    stated = literal_value(code.capitalize() if code.isalpha() else code)
    actual = literal_value(parameter.default)
    if not stated or not actual or _is_stand_in(subject, parameter.name, actual[0], stated[0]):
        return False
    if stated == actual or str(stated[0]).lower() == str(actual[0]).lower():
        return False
    words = sorted(str(each[0]).lower() for each in (stated, actual) if isinstance(each[0], str))
    if len(words) == 2 and "".join(words).isalpha() and words[0] and words[1].startswith(words[0]):
        return False  # One may be short for the other, as "low" is for "lowpass".
    both_are_empty = {repr(stated[0]), repr(actual[0])} <= {"[]", "()", "{}"}
    return not both_are_empty


def _is_stand_in(subject: Subject, name: str, value: object, stated: object) -> bool:
    """Tell whether a default may stand for the value that the docstring gives."""
    if value is None or value is ... or (isinstance(value, str) and value in _STAND_INS):
        return True
    if isinstance(value, bool) or stated is None or (value and value != -1):
        return False
    is_replaced = rf"\b{name} or\b|\bif (?:not )?{name}\b"
    return re.search(is_replaced, subject.definition.code) is not None


def _fault(subject: Subject, statements: list[_Statement], parameter: Entry) -> Fault:
    written, first = subject.written, statements[0]
    fix = None
    if subject.update.can_hold(parameter.default):
        for code, line, column in reversed(statements):
            old = written.lines[line]
            new = old[:column] + parameter.default + old[column + len(code) :]
            written = written.spliced(range(line, line + 1), [new])
        fix = Fix(f"Change the default to `{parameter.default}`", written)
    complaint = (
        f"gives `{parameter.name}` the default `{first.code}`, but it is `{parameter.default}`"
    )
    return Fault(complaint, first.line, first.code, fix)


RULE = Rule(
    name="wrong-default",
    summary="a parameter's default is not the one in the signature",
    reason="""
    A caller who leaves the argument out gets another value than the one promised.

    Both values must be literals, as in "Defaults to 3.", "(default: 3)" or `int, default=3`. A
    default of `None`, or another that the code replaces, may be described by what it stands for.
    A value with a unit or a condition is not compared. `--fix` puts the signature's value in.
    """,
    hint="change the default in the docstring, or in the signature",
    example='''
    def retry(times=5):
        """Try again.

        Args:
            times: How often. Defaults to 3.
        """
        run(times)
    ''',
    mended='''
    def retry(times=5):
        """Try again.

        Args:
            times: How often. Defaults to 5.
        """
        run(times)
    ''',
    find=_find,
)
