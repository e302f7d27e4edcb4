"""Read a type, as a docstring words it or as an annotation has it, into its alternatives."""

import ast
import re
from dataclasses import dataclass

from defscribe.syntax.compiling import parse_python

# What follows a type in an entry: `int, optional`, `int (default 5)`.
_QUALIFIER = re.compile(r"(?i)(?:^|[,;] *| +)\(?(?:optional(?!\[)|required|defaults?)\b.*")
_ROLE = re.compile(r"(?::[\w-]+){1,2}:`[~!.]*([\w.]+)`")
_OR = re.compile(r",? or |\||,|/")
_COMMA = re.compile(",")
_TERM = re.compile(
    r"(?:an? |~)?(?P<name>[^\W\d][\w.]*)(?: ?\[(?P<inside>.*)\]| of (?!the )(?P<of>.*))?"
)
_MOST_CHARACTERS = 500


@dataclass(frozen=True)
class Term:
    """One alternative of a type: `list[str]` has a name and one argument.

    Attributes:
        name: The name as it is written; nothing if this is not understood.
        arguments: The alternatives of each argument.
    """

    name: str = ""
    arguments: tuple[tuple["Term", ...], ...] = ()


def without_qualifiers(stated: str) -> str:
    """Return an entry's type without such words as "optional" and the default."""
    return _QUALIFIER.sub("", stated).strip()


def terms_of(text: str) -> tuple[Term, ...]:
    """Return the alternatives of a type."""
    if len(text) > _MOST_CHARACTERS:
        return (Term(),)
    choices = _split(_ROLE.sub(r"\1", text).replace("`", "").strip(), _OR)
    terms = tuple(term for choice in choices for term in _terms(choice))
    if len(choices) > 1 and " of " in text:
        # In `list of str or int`, nothing shows where the list's elements end.
        return tuple(Term(term.name) for term in terms)
    return terms


def literal_value(code: str) -> tuple[object] | None:
    """Return the value of a literal, in a tuple, since it may be None; else None."""
    match parse_python(code.strip()):
        case ast.Module(body=[ast.Expr(value=node)]):
            try:
                return (ast.literal_eval(node),)
            except (ValueError, TypeError, RecursionError):
                return None
    return None


def _terms(text: str) -> tuple[Term, ...]:
    if text.startswith("{") and text.endswith("}"):
        return _choices(text[1:-1])
    if re.fullmatch(r"(?:math|np|numpy)\.(?:inf|nan)", text):
        return (Term("float"),)
    if not (match := _TERM.fullmatch(text)):
        return (Term(),)
    name, inside = match["name"], match["inside"]
    if match["of"]:
        return (Term(name, (terms_of(match["of"]),)),)
    if not inside:
        return (Term(name),)
    form = name.rpartition(".")[2]
    if form == "Literal":
        return _choices(inside)
    arguments = tuple(terms_of(each) for each in _split(inside, _COMMA))
    if form == "Optional":
        return (*(term for each in arguments for term in each), Term("None"))
    if form == "Union":
        return tuple(term for each in arguments for term in each)
    return arguments[0] if form == "Annotated" else (Term(name, arguments),)


def _choices(text: str) -> tuple[Term, ...]:
    """Return the types of some literal values."""
    values = (literal_value(each) for each in _split(text, _COMMA))
    return tuple(Term(type(value[0]).__name__) if value else Term() for value in values)


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    """Split a text wherever a separator stands outside all brackets."""
    pieces, start = [], 0
    for match in separator.finditer(text):
        before = text[start : match.start()]
        if sum(map(before.count, "[({")) == sum(map(before.count, "])}")):
            pieces.append(before.strip())
            start = match.end()
    return [*pieces, text[start:].strip()]
