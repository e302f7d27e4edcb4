"""Put the condition of a `raise` into English.

Few authors document what they raise, and a model that has seen few such entries makes them up.
These sentences are true by construction, and teach it to read the condition.
"""

import ast

from defscribe.syntax.compiling import parse_python

_COMPARISONS = {
    ast.Lt: "is less than",
    ast.LtE: "is at most",
    ast.Gt: "is greater than",
    ast.GtE: "is at least",
    ast.Eq: "is",
    ast.Is: "is",
    ast.NotEq: "is not",
    ast.IsNot: "is not",
    ast.In: "is in",
    ast.NotIn: "is not in",
}
_OF_ZERO = {ast.Lt: "is negative", ast.LtE: "is not positive", ast.Eq: "is zero"}
_QUALITIES = {
    "callable": "callable",
    "os.path.isfile": "a file",
    "os.path.isdir": "a directory",
    "os.path.exists": "an existing path",
}


def condition_for(code: str, exception: str) -> tuple[str, str] | None:
    """Return the source and the English of the one plain `if` under which some code raises."""
    tree = parse_python(code)
    nodes = list(ast.walk(tree)) if tree else []
    raises = [each for each in nodes if isinstance(each, ast.Raise) and _names(each, exception)]
    guards = [each for each in nodes if isinstance(each, ast.If) and each.body[-1] in raises]
    if len(raises) != 1 or not guards or not (said := _clause(guards[0].test)):
        return None
    return ast.get_source_segment(code, guards[0].test) or "", f"If {said}."


def _names(statement: ast.Raise, exception: str) -> bool:
    return bool(statement.exc) and ast.unparse(statement).partition("(")[0] == f"raise {exception}"


def _clause(test: ast.expr, negated: bool = False) -> str | None:
    verb = "is not" if negated else "is"
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return _clause(operand, not negated)
        case ast.BoolOp(operator, [_, _] as parts) if not negated:
            first, second = map(_clause, parts)
            word = "and" if isinstance(operator, ast.And) else "or"
            return f"{first} {word} {second}" if first and second else None
        case ast.Compare(left, [operator], [right]) if not negated and (subject := _noun(left)):
            if ast.unparse(right) == "0" and type(operator) in _OF_ZERO:
                return f"{subject} {_OF_ZERO[type(operator)]}"
            other = _noun(right)
            return f"{subject} {_COMPARISONS[type(operator)]} {other}" if other else None
        case ast.Call(ast.Name("isinstance"), [value, kind]) if _noun(value) and _noun(kind):
            return f"{_noun(value)} {verb} of type {_noun(kind)}"
        case ast.Call(function, [value]) if ast.unparse(function) in _QUALITIES and _noun(value):
            return f"{_noun(value)} {verb} {_QUALITIES[ast.unparse(function)]}"
    return None


def _noun(value: ast.expr) -> str | None:
    match value:
        case ast.Name(name) | ast.Attribute(ast.Name(), name):
            return f"`{name}`"
        case ast.Constant(None | int() | float() as constant):
            return str(constant)
        case ast.Call(ast.Name("len"), [inner]) if _noun(inner):
            return f"the length of {_noun(inner)}"
        case ast.Tuple([first, second]) if _noun(first) and _noun(second):
            return f"{_noun(first)} or {_noun(second)}"
    return None
