"""The words by which a function is found. Training and serving both take them from here."""

import keyword
import re
from dataclasses import dataclass

from defscribe.syntax.definitions import Definition
from defscribe.syntax.words import words

_NOISE = {word.lower() for word in keyword.kwlist} | {"self", "cls", "args", "kwargs"}
_CLUTTER = re.compile(r"""\bself\b[,.]? ?|["']""")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_SPHINX_ROLE = re.compile(r":\w+(?::\w+)?:(?=`)")
_END_OF_SUMMARY = re.compile(
    rf"\n\s*\n|\n\s*(?!{_SPHINX_ROLE.pattern})(?:[:@]\w|>>>|\w+:\s*\n|\w+\n\s*---)"
)
_PYTHON = re.compile(r"\b(?:(?:in|with|using) )?python ?[23]?\b", re.IGNORECASE)
_LONGEST_PROSE = 1000
_LONGEST_CODE = 4000
_LONGEST_VIEW = 360
_MOST_TERMS = 100
_MOST_SUMMARY_WORDS = 40
_MOST_QUERY_WORDS = 48


@dataclass(frozen=True)
class SearchText:
    """A definition as the search models read it.

    Attributes:
        name: The words of its name, then those of its class's.
        summary: The words of its docstring's first paragraph; empty if it has none.
        terms: Each word of its parameters, body, strings and comments, once, in order.
        code: The start of its code on one line, with names split into words.
    """

    name: str
    summary: str
    terms: str
    code: str

    @property
    def bag(self) -> str:
        """All its words, for a model that ignores their order."""
        return " ".join(filter(None, [self.name, self.summary, self.terms]))

    @property
    def views(self) -> list[str]:
        """The texts that the encoder reads one by one: the code, then any name with summary."""
        if not self.summary:
            return [self.code]
        return [self.code, f"{self.name}. {self.summary}".lstrip(". ")]


def search_text(definition: Definition) -> SearchText:
    """Return the text of a function or class."""
    text, literal = definition.source.text, definition.docstring
    start = definition.name_start + len(definition.name)
    if definition.is_class:
        members = " ".join(each.name for each in definition.children)
        code = f"{text[start : definition.colon]} {members}"[:_LONGEST_CODE]
    elif literal:
        end = min(definition.end, literal.end + _LONGEST_CODE)
        code = text[start : literal.start] + text[literal.end : end]
    else:
        code = text[start : min(definition.end, start + _LONGEST_CODE)]
    names = words(definition.name)
    if definition.owner:
        names = names + words(definition.owner.name)
    name = " ".join(names)
    kind = "class" if definition.is_class else "def"
    terms = [word for word in dict.fromkeys(words(code)) if len(word) > 1 and word not in _NOISE]
    one_line = " ".join(code.split())[:_LONGEST_VIEW]
    spaced = _WORD_BREAK.sub(" ", _CLUTTER.sub("", one_line))
    return SearchText(
        name,
        summary_words(literal.value if literal else ""),
        " ".join(terms[:_MOST_TERMS]),
        f"{kind} {name} {spaced}",
    )


def first_paragraph(docstring: str) -> str:
    """Return what a docstring says before its first blank line or section, on one line."""
    return " ".join(_END_OF_SUMMARY.split(docstring[:_LONGEST_PROSE], 1)[0].split())


def summary_words(docstring: str) -> str:
    """Return the words of a docstring's first paragraph."""
    return " ".join(words(_SPHINX_ROLE.sub("", first_paragraph(docstring)))[:_MOST_SUMMARY_WORDS])


def query_words(query: str) -> str:
    """Return the words of a question, without "python", which says nothing here."""
    query = query[:_LONGEST_PROSE]
    found = words(_PYTHON.sub(" ", query)) or words(query)
    return " ".join(found[:_MOST_QUERY_WORDS])
