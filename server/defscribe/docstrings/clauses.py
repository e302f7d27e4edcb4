"""Put a test, such as that of an `if`, into English in the caller's terms."""

import re
from dataclasses import dataclass, replace

from tree_sitter import Node

from defscribe.docstrings.caller_terms import CallerTerms, is_too_long
from defscribe.syntax.fragment import parts, text_of, unwrap

# Each operator's verb, and that of its negation. "Not less than" also holds for NaN.
_VERBS = {
    "<": ("is less than", "is not less than"),
    "<=": ("is at most", "is not at most"),
    ">": ("is greater than", "is not greater than"),
    ">=": ("is at least", "is not at least"),
    "==": ("is", "is not"),
    "is": ("is", "is not"),
    "!=": ("is not", "is"),
    "is not": ("is not", "is"),
    "in": ("is in", "is not in"),
    "not in": ("is not in", "is in"),
}
_OPPOSITE_FOR_LENGTHS = {
    "is not less than": "is at least",
    "is not at most": "is greater than",
    "is not greater than": "is at most",
    "is not at least": "is less than",
}
_WITH_ZERO = {
    "is less than": "is negative",
    "is not less than": "is not negative",
    "is at most": "is not positive",
    "is greater than": "is positive",
    "is not greater than": "is not positive",
}
_QUALITIES = {
    "callable": "callable",
    "math.isnan": "NaN",
    "math.isfinite": "finite",
    "os.path.isfile": "a file",
    "os.path.isdir": "a directory",
    "os.path.exists": "an existing path",
}
_NUMBER = re.compile(r"-?\d[\d_.]*")
_CONSTANT = re.compile(rf"None|True|False|{_NUMBER.pattern}")
_LITERAL = re.compile(rf"{_CONSTANT.pattern}|\w?'[^']*'|\[\]|\{{\}}|\(\)")
# Code that gives a value and not a verdict, and names that are verdicts all the same.
_CONTENTS = re.compile(r"\0?[\w.]+|[^ ]*\]|\[.*\]|[\w.]+\.get\(.*\)")
_FLAG_NAME = re.compile(r"\b(?:(?:is|has|can)_\w+|\w{3,}(?:ed|able)|[A-Z][A-Z\d_]+)\Z")
_CALL = re.compile(r"(?:await )?[\w.]*?(\w+)\(.*\)")
_PREDICATE = re.compile(r"(?:is|has|can).*|.*(?:with|ed|exists|equals)|any|all")
_MOST_CHOICES = 8


@dataclass(frozen=True)
class Clause:
    """One statement, such as "`kind` is not `'a'` or `'b'`".

    Attributes:
        subject: What it is about; all of the text if there is no `verb`.
        verb: What it says of the subject.
        choices: The alternatives that follow the verb.
        has_alternatives: Whether it is several statements joined by "or".
    """

    subject: str
    verb: str = ""
    choices: tuple[str, ...] = ()
    has_alternatives: bool = False

    def __str__(self) -> str:
        return " ".join(filter(None, [self.subject, self.verb, either(self.choices)]))


# Statements that all hold. It is empty for a test that cannot be put in the caller's terms.
Clauses = tuple[Clause, ...]


def either(choices: tuple[str, ...]) -> str:
    """Join alternatives: "a, b or c"."""
    if len(choices) < 2:
        return "".join(choices)
    return f"{', '.join(choices[:-1])} or {choices[-1]}"


def clauses_of(test: Node, terms: CallerTerms, negated: bool = False) -> Clauses:
    """Say just what a test or its opposite does, in English or else as quoted code."""
    test = unwrap(test)
    if is_too_long(test):
        return ()
    if test.type == "not_operator":
        return clauses_of(parts(test)[0], terms, not negated)
    if test.type == "boolean_operator":
        clauses = _boolean(test, terms, negated)
    elif test.type == "comparison_operator":
        clauses = _comparison(test, terms, negated)
    else:
        clauses = _call(test, terms, negated)
    return clauses or _truth(test, terms, negated)


def pattern_clauses(subject: Node, pattern: Node, terms: CallerTerms, negated: bool) -> Clauses:
    """Say that a `match` fits a pattern, if that is a choice of plain values or of classes."""
    inside = parts(pattern)
    is_union = len(inside) == 1 and inside[0].type == "union_pattern"
    options = parts(inside[0]) if is_union else inside
    if "-" in text_of(pattern) and any(each.type in ("integer", "float") for each in options):
        return ()  # The sign is not part of the number's node.
    verb = "is not" if negated else "is"
    if all(each.type == "class_pattern" and len(parts(each)) == 1 for each in options):
        verb += " of type"
        options = [parts(each)[0] for each in options]
    elif not all(_is_value_pattern(each) for each in options):
        return ()
    return _clause(_noun(subject, terms), verb, [_noun(each, terms) for each in options])


def merged(clauses: list[Clause]) -> list[Clause]:
    """Shorten statements that all hold, by joining or dropping those on the same subject."""
    result: list[Clause] = []
    for clause in clauses:
        previous = result[-1] if result else Clause("")
        if clause in result:
            continue
        if previous.subject != clause.subject:
            result.append(clause)
        elif previous.verb == clause.verb and clause.verb in ("is not", "is not of type"):
            result[-1] = replace(clause, choices=previous.choices + clause.choices)
        elif _implies(clause, previous):
            result[-1] = clause
        else:
            result.append(clause)
    return result


def joined(clauses: list[Clause], conjunction: str) -> str:
    """Join statements, and name a subject once where neighbours share it."""
    texts = []
    for previous, clause in zip([Clause(""), *clauses], clauses, strict=False):
        is_simple = len(previous.choices) < 2 and " or " not in previous.verb
        if clause.verb and previous.subject == clause.subject and is_simple:
            texts.append(str(replace(clause, subject="")))
        elif clause.has_alternatives and len(clauses) > 1:
            texts.append(f"({clause})")
        else:
            texts.append(str(clause))
    return f" {conjunction} ".join(texts)


def _implies(clause: Clause, other: Clause) -> bool:
    """Tell whether being one literal already says what `other` does: not being another one."""
    choices = {*clause.choices, *other.choices}
    are_distinct = len(choices) == len(clause.choices) + len(other.choices)
    are_literals = all(_LITERAL.fullmatch(choice.strip("`")) for choice in choices)
    return (clause.verb, other.verb) == ("is", "is not") and are_distinct and are_literals


def _is_value_pattern(pattern: Node) -> bool:
    if pattern.type == "dotted_name":
        return len(parts(pattern)) > 1
    return pattern.type in ("string", "integer", "float", "true", "false", "none")


def _boolean(test: Node, terms: CallerTerms, negated: bool) -> Clauses:
    first, second = (clauses_of(operand, terms, negated) for operand in parts(test))
    if not first or not second:
        return ()
    is_and = text_of(test.child_by_field_name("operator")) == "and"
    if is_and != negated:
        return first + second
    sides = []
    for side in (first, second):
        if len(side) > 1:
            sides.append(Clause(f"({joined(merged(list(side)), 'and')})"))
        else:
            sides.append(replace(side[0], has_alternatives=False))
    return (Clause(joined(sides, "or"), has_alternatives=True),)


def _comparison(test: Node, terms: CallerTerms, negated: bool) -> Clauses:
    operators = [operator.type for operator in test.children_by_field_name("operators")]
    operands = [unwrap(operand) for operand in parts(test)]
    if operators == ["<=", "<="]:
        low, subject, high = (_noun(operand, terms) for operand in operands)
        verb = "is not between" if negated else "is between"
        return _clause(subject, verb, [f"{low} and {high}"]) if low and high else ()
    if len(operators) != 1 or operators[0] not in _VERBS:
        return ()

    verb, opposite = _VERBS[operators[0]]
    if negated:
        verb = opposite
    left, right = operands
    if verb.endswith(" in") and right.type in ("tuple", "list", "set"):
        return _clause(_noun(left, terms), verb.removesuffix(" in"), _choices(right, terms))
    # No mutation changes an object's identity, and numbers and strings cannot be mutated.
    is_scalar = right.type in ("integer", "float", "string", "none")
    subject = _noun(left, terms, contents_matter=not (is_scalar or operators[0].startswith("is")))
    other = _noun(right, terms)
    if subject.startswith("the length of "):
        verb = _OPPOSITE_FOR_LENGTHS.get(verb, verb)
        if other == "0" and verb in ("is", "is not", "is greater than"):
            emptiness = "is empty" if verb == "is" else "is not empty"
            return _clause(subject.removeprefix("the length of "), emptiness, [])
    if other == "0" and verb in _WITH_ZERO:
        return _clause(subject, _WITH_ZERO[verb], [])
    return _clause(subject, verb, [other])


def _call(test: Node, terms: CallerTerms, negated: bool) -> Clauses:
    verb = "is not" if negated else "is"
    match _called(test, terms):
        case "isinstance", [value, types]:
            subject = _noun(value, terms, contents_matter=False)
            return _clause(subject, f"{verb} of type", _choices(types, terms))
        case "len", [value]:
            return _clause(_noun(value, terms), "is empty" if negated else "is not empty", [])
        case name, [value] if name in _QUALITIES:
            return _clause(_noun(value, terms), f"{verb} {_QUALITIES[name]}", [])
    return ()


def _truth(test: Node, terms: CallerTerms, negated: bool) -> Clauses:
    code = terms.code(test, contents_matter=text_of(test) not in terms.flags)
    if _CONTENTS.fullmatch(code) and not _FLAG_NAME.search(code) and code not in terms.flags:
        verb = "is false or empty" if negated else "is set"
    elif negated and (call := _CALL.fullmatch(code)) and not _PREDICATE.fullmatch(call[1]):
        verb = "is false or empty"
    else:
        verb = "is false" if negated else "is true"
    return _clause(f"`{code}`" if code else "", verb, [])


def _clause(subject: str, verb: str, choices: list[str]) -> Clauses:
    """Return a clause, unless some part of it is missing or it only compares literals."""
    if not subject or not all(choices) or len(choices) > _MOST_CHOICES:
        return ()
    if all(_LITERAL.fullmatch(part.strip("`")) for part in [subject, *choices]):
        return ()
    return (Clause(subject, verb, tuple(choices)),)


def _called(node: Node, terms: CallerTerms) -> tuple[str, list[Node]]:
    """Return the function that an expression calls, with its arguments if they are plain."""
    callee = node.child_by_field_name("function")
    arguments = node.child_by_field_name("arguments")
    if callee is None or arguments is None or arguments.type != "argument_list":
        return "", []
    if any(each.type.endswith(("_splat", "_argument")) for each in parts(arguments)):
        return "", []
    return terms.code(callee), parts(arguments)


def _choices(value: Node, terms: CallerTerms) -> list[str]:
    value = unwrap(value)
    if value.type in ("tuple", "list", "set") and parts(value):
        if all(each.type != "list_splat" for each in parts(value)):
            return [_noun(each, terms) for each in parts(value)]
        return [""]
    return [_noun(value, terms)]


def _noun(value: Node, terms: CallerTerms, contents_matter: bool = True) -> str:
    """Return the words for a value, or an empty string if it cannot be named to a caller."""
    code = terms.code(value, contents_matter)
    if measured := re.fullmatch(r"len\((\0?[\w.]+|\[[^][]*\])\)", code):
        return f"the length of `{measured[1]}`"
    if not code or _CONSTANT.fullmatch(code):
        return code
    return f"`{code}`"
