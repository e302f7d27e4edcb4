"""Quote the message that an exception is made with."""

import re
import textwrap

from tree_sitter import Node

from defscribe.docstrings.caller_terms import CallerTerms
from defscribe.syntax.fragment import parts, text_of, unwrap

_LONGEST_MESSAGE = 120
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-#0 +.\d]*[a-zA-Z]")
_FORMAT_FIELD = re.compile(r"\{[^{}]*\}")
# The first sentence ends here. A colon ends it too, since one could be read as starting an entry.
_FULL_STOP = r"(?:(?<!\.)|(?<=\.\.\.))(?<!e\.g)(?<!i\.e)\.(?=\s|\\n|\Z)"
_END = re.compile(rf"{_FULL_STOP}|\\n|\n|\r|:")
# Anything else might be markup, or end the docstring.
_PLAIN_TEXT = re.compile(r"(?:[\w ,.()/;?!=<>+\[\]-]|'(?!'')|`[\w.]+`)+")


def message_of(exception: Node, terms: CallerTerms) -> str:
    """Return the first sentence of a message, with "..." for what is filled in, or ""."""
    arguments = parts(exception.child_by_field_name("arguments"))
    if not arguments:
        return ""
    text = _text_of(arguments[0], terms).strip().replace('"', "'")
    if end := _END.search(text):
        text = text[: end.start()].strip()
        if end[0] == ":" and not text.endswith("..."):
            text += " ..."
    text = text.rstrip("!,;")
    text = textwrap.shorten(text, _LONGEST_MESSAGE, placeholder=" ...")
    is_plain = _PLAIN_TEXT.fullmatch(text)
    # reStructuredText reads a word that ends in an underscore as a link.
    if not is_plain or re.search(r"_\b", text) or len(re.findall(r"\w+", text)) < 2:
        return ""
    return text


def _text_of(value: Node, terms: CallerTerms) -> str:
    """Return what a string, or a string that is formatted or added to, starts with."""
    value, ending = unwrap(terms.assigned(value)), ""
    while text_of(value.child_by_field_name("operator")) == "+":
        value, ending = unwrap(parts(value)[0]), "..."
    if text_of(value.child_by_field_name("operator")) == "%":
        return _PERCENT_FIELD.sub("...", _literal(terms.assigned(parts(value)[0]))) + ending
    callee = value.child_by_field_name("function")
    if callee and text_of(callee.child_by_field_name("attribute")) == "format":
        return _FORMAT_FIELD.sub("...", _literal(terms.assigned(parts(callee)[0]))) + ending
    return _literal(value) + ending


def _literal(value: Node) -> str:
    value = unwrap(value)
    strings = parts(value) if value.type == "concatenated_string" else [value]
    pieces = []
    for string in strings:
        for part in parts(string) if string.type == "string" else []:
            if part.type == "string_content":
                pieces.append(text_of(part).replace("\\'", "'"))
            elif part.type == "interpolation":
                pieces.append("...")
    return "".join(pieces)
