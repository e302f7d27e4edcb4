"""Read one entry of a docstring, in each style and in the forms that people really write."""

import re
from dataclasses import dataclass
from functools import cached_property

_NAME = r"[\\*`]*[^\W\d](?:[\w.]|\\+_)*`*"
_BRACED = r"\w*\{\w+(?:, ?\w+)+\}\w*"
_ONE = rf"(?:{_BRACED}|{_NAME})"
_LABEL = rf"(?P<label>{_ONE}(?:(?:, ?| or | and | ?/ ?){_ONE})*)"
_ROLE = r"(?::[\w-]+){1,2}:`[^`]+`"
_CLASS = rf"(?:{_ROLE}|`+[\w.~]+`+|[~.]*[^\W\d][\w.]*)"
_CLASSES = rf"(?P<label>{_CLASS}(?:(?:, ?| or | \| ){_CLASS})*)"

_GOOGLE = re.compile(rf"{_LABEL} *(?:\((?P<type>.*?)\) *)?:(?!\S)(?P<text>.*)", re.DOTALL)
_GOOGLE_EXCEPTION = re.compile(rf"{_CLASSES} *:(?!\S)(?P<text>.*)", re.DOTALL)
_NUMPY = re.compile(rf"{_LABEL}[ \t]*(?::[ \t]*(?P<type>[^\n]*))?(?P<text>\n.*|\Z)", re.DOTALL)
_NUMPY_EXCEPTION = re.compile(rf"{_CLASSES}[ \t]*(?P<text>\n.*|\Z)", re.DOTALL)
# `name - text`, `name (type) -- text`, `* name: text` and the like.
_LOOSE = re.compile(
    rf"(?:[-*+] +)?{_LABEL} *(?:\((?P<type>[^\n]*?)\) *)?(?::| --? | [\u2013\u2014] )(?P<text>.*)",
    re.DOTALL,
)
_FIELD = re.compile(
    rf":(?P<field>\w+)(?: +(?P<head>(?:{_ROLE}|[^:\n])*?))? *:(?!`\S)(?P<text>.*)", re.DOTALL
)
_TYPE_AND_LABEL = re.compile(rf"(?:(?P<type>.*?[^\s,])\s+)??{_LABEL}")
_BRACKETS = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}")
_TYPE_WORD = r"[~.|]*\w[\w.|-]*"
_TYPE = re.compile(rf"{_TYPE_WORD}(?<!\.)(?:(?:,? or |, | of | \| | to ){_TYPE_WORD}(?<!\.))*")
_FIRST_COLON = re.compile(rf"(?P<type>(?:{_ROLE}|`[^`\n]*`|[^:`\n])+?) *:(?!\S)(?P<text>.*)", re.S)
_SENTENCE = re.compile(
    r"^(?:An?|The|True|False|One|This|Returns?) |\. "
    r"|\b(?i:is|are|if|when|whether|the|this|like|follow\w*|example|e\.g|i\.e|that|which)\b"
)
_NAMED_RESULT = re.compile(r"(?P<label>\w+(?:, \w+)*) *(?:\((?P<type>.+)\)|: *(?P<numpy>.*))")
_JOINED_LINES = re.compile(r"\\\n[ \t]*")


@dataclass(frozen=True)
class Item:
    """An entry as it is written.

    Attributes:
        lines: The numbers of its lines.
        label: What it is about, as the author spelled that; for most results, nothing.
        type: The type that it gives, on one line.
        text: Its prose, with its line breaks and the indentation after them.
        is_field: Whether it is a Sphinx field.
        is_type: Whether it is one of Sphinx's fields that give only a type.
        is_loose: Whether it departs from its style's form. It then counts as a description, but
            is never removed, moved or converted.
    """

    lines: range
    label: str = ""
    type: str = ""
    text: str = ""
    is_field: bool = False
    is_type: bool = False
    is_loose: bool = False

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names in the label, without stars, escapes and markup."""
        names: list[str] = []
        for name in re.findall(_ONE, re.sub(r":[\w:-]+:(?=`)", "", self.label)):
            if braced := re.fullmatch(r"(\w*)\{(.*)\}(\w*)", name):
                names += [braced[1] + each.strip() + braced[3] for each in braced[2].split(",")]
            elif name not in ("or", "and"):
                names.append(name.replace("\\", "").strip("*`"))
        return tuple(names)


def is_type_name(text: str) -> bool:
    """Tell whether some words name a type, as `list of str` does, and are not a sentence."""
    text = re.sub(rf"{_ROLE}|``.+?``|`[^`]+`", "T", text)
    count = 1
    while count:
        text, count = _BRACKETS.subn("_", text)
    return _TYPE.fullmatch(text) is not None


def google_item(span: range, text: str, is_exception: bool) -> Item | None:
    """Read `name (type): text`."""
    form = _GOOGLE_EXCEPTION if is_exception else _GOOGLE
    return _matched(span, form.match(text)) or _loose_item(span, text)


def numpy_item(span: range, text: str, is_exception: bool) -> Item | None:
    """Read `name : type`, and the prose below it."""
    head, newline, rest = _joined_head(text)
    form = _NUMPY_EXCEPTION if is_exception else _NUMPY
    return _matched(span, form.match(head + newline + rest)) or _loose_item(span, text)


def google_result(span: range, text: str) -> Item:
    """Read `type: text`, or either part alone."""
    if is_type_name(text):
        return Item(span, type=text)
    if not (split := _FIRST_COLON.match(text)):
        return Item(span, text=text)
    named = _NAMED_RESULT.fullmatch(split["type"])
    if named and " (" in split["type"] and is_type_name(named["type"]):
        return Item(span, named["label"], named["type"], split["text"].strip(" "))
    if is_type_name(split["type"]) or not _SENTENCE.search(split["type"]):
        return Item(span, type=split["type"], text=split["text"].strip(" "))
    # Sphinx takes whatever stands before a colon for the type, which the author may not mean.
    return Item(span, text=text, is_loose=True)


def numpy_result(span: range, text: str) -> Item:
    """Read `name : type` or `type`, and the prose below it."""
    head, newline, rest = _joined_head(text)
    head, prose = " ".join(head.split()), newline + rest
    if (named := _NAMED_RESULT.fullmatch(head)) and named["numpy"] is not None:
        return Item(span, named["label"], named["numpy"], prose)
    if head == ":":
        return Item(span, text=prose)
    if prose or is_type_name(head):
        return Item(span, type=head, text=prose)
    return Item(span, text=head)


def field_name(line: str) -> str | None:
    """Return the name of the Sphinx field that a line starts, in lower case."""
    field = _FIELD.match(line.strip())
    return field["field"].lower() if field else None


def sphinx_item(span: range, text: str, is_exception: bool) -> Item:
    """Read `:field type name: text`."""
    field = _FIELD.match(text)
    assert field
    head, prose = field["head"] or "", field["text"].strip(" ")
    if field["field"].endswith("type"):
        kind = " ".join(_JOINED_LINES.sub("", prose).split())
        return Item(span, head, kind, is_type=True, is_loose="\n\n" in prose)
    if not head or (is_exception and re.fullmatch(_CLASSES, head)):
        return Item(span, head, text=prose)
    if parts := _TYPE_AND_LABEL.fullmatch(head):
        return Item(span, parts["label"], parts["type"] or "", prose)
    return Item(span, text=prose, is_loose=True)


def _joined_head(text: str) -> tuple[str, str, str]:
    """Split off the first line, with those that backslashes join to it."""
    head, newline, rest = text.partition("\n")
    while head.endswith("\\") and newline:
        more, newline, rest = rest.partition("\n")
        head = f"{head[:-1]} {more}"
    return head, newline, rest


def _matched(span: range, match: re.Match[str] | None, is_loose: bool = False) -> Item | None:
    if not match:
        return None
    found = match.groupdict("")
    kind = " ".join(_JOINED_LINES.sub("", found.get("type", "")).split())
    return Item(span, found["label"], kind, found["text"].strip(" "), is_loose=is_loose)


def _loose_item(span: range, text: str) -> Item | None:
    return _matched(span, _LOOSE.match(text), is_loose=True)
