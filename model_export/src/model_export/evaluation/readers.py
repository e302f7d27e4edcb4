"""A docstring's entries as two other tools read them: Sphinx's napoleon, and griffe."""

import re
from collections import Counter, defaultdict
from typing import Any

import griffe
from sphinx.ext.napoleon import Config
from sphinx.ext.napoleon.docstring import GoogleDocstring, NumpyDocstring

# The words of each entry's type and description, by its kind and name.
Entries = dict[tuple[str, str], Counter[str]]

_CONFIG = Config(napoleon_use_ivar=True, napoleon_use_keyword=True)
_FIELD = re.compile(
    r"^(?P<indent> *):(?P<field>\w+)(?P<head>(?: (?::[\w:]+:`[^`]+`|[^:\n])*)?):(?!`)"
    r"(?P<text>.*(?:\n+(?P=indent) +.*)*)",
    re.MULTILINE,
)
_KINDS = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "type"), "parameters"),
    **dict.fromkeys(("keyword", "key", "kwarg", "kwtype", "other parameters"), "parameters"),
    **dict.fromkeys(("ivar", "var", "cvar", "vartype"), "attributes"),
    **dict.fromkeys(("return", "rtype"), "returns"),
    **dict.fromkeys(("yield", "Yields", "ytype"), "yields"),
    **dict.fromkeys(("raise", "except", "exception"), "raises"),
    **{kind: kind for kind in ("parameters", "attributes", "returns", "yields", "raises")},
}
# Each of griffe's readers takes "optional" and a default out of a type, and "or", in its own way.
_NOT_THE_TYPE = re.compile(r"\bdefault\b.*", re.DOTALL)


def napoleon_entries(text: str, style: str) -> Entries:
    """Return the entries of the fields that Sphinx makes of a docstring."""
    if style != "sphinx":
        reader: Any = GoogleDocstring if style == "google" else NumpyDocstring
        text = str(reader(text, _CONFIG))
    entries: Entries = defaultdict(Counter)
    for field in _FIELD.finditer(text):
        if kind := _KINDS.get(field["field"]):
            *inline_type, name = _words(field["head"]) or [""]
            if kind == "raises":
                inline_type, name = [*inline_type, name], ""
            text = field["text"]
            if field["field"].endswith("type"):
                text = _NOT_THE_TYPE.sub("", text)
            entries[kind, name].update(
                _words(_NOT_THE_TYPE.sub("", " ".join(inline_type)) + " " + text)
            )
    return entries


def griffe_entries(text: str, style: str) -> Entries:
    """Return the entries that griffe finds."""
    options: dict[str, Any] = {"warnings": False}
    if style == "google":
        options |= {"returns_multiple_items": False, "returns_named_value": False}
    entries: Entries = defaultdict(Counter)
    for section in griffe.Docstring(f"\n{text}").parse(griffe.Parser(style), **options):
        kind = _KINDS.get(section.kind.value)
        for entry in section.value if kind else ():
            name = getattr(entry, "name", "")
            annotation = _NOT_THE_TYPE.sub("", str(entry.annotation or ""))
            said = [*_words(annotation), *_words(entry.description)]
            if kind in ("parameters", "attributes"):
                entries[kind, " ".join(_words(name))].update(said)
            else:
                entries[str(kind), ""].update([*_words(name), *said])
    return entries


def _words(text: str) -> list[str]:
    found = re.findall(r"\w+", re.sub(r"\\+_", "_", text))
    return [word for word in found if word not in ("optional", "or")]
