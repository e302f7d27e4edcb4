"""Put a test, such as that of an `if`, into English."""

import ast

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
# Orderings are left out: what is not less may be NaN.
_PAIRS = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
_OPPOSITES = _PAIRS | {b: a for a, b in _PAIRS.items()}
_OF_ZERO = {ast.Lt: "is negative", ast.LtE: "is not positive", ast.Eq: "is zero"}
_QUALITIES = {
    "callable": "callable",
    "math.isnan": "NaN",
    "os.path.isfile": "a file",
    "os.path.isdir": "a directory",
    "os.path.exists": "an existing path",
}


def clause(test: ast.expr, negated: bool = False) -> str | None:
    """Return words that say just what a test or its opposite does, or None if there are none."""
    verb = "is not" if negated else "is"
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return clause(operand, not negated)
        case ast.BoolOp(operator, [_, _] as parts):
            first, second = (clause(each, negated) for each in parts)
            word = "and" if isinstance(operator, ast.And) != negated else "or"
            is_flat = not any(isinstance(n, ast.BoolOp) for p in parts for n in ast.walk(p))
            return f"{first} {word} {second}" if first and second and is_flat else None
        case ast.Compare(left, [operator], [right]) if subject := _noun(left):
            kind = _OPPOSITES.get(type(operator)) if negated else type(operator)
            other = _noun(right, as_choice=kind in (ast.In, ast.NotIn))
            if other == "0" and kind in _OF_ZERO:
                return f"{subject} {_OF_ZERO[kind]}"
            if kind and other and isinstance(right, ast.Tuple):
                return f"{subject} {'is' if kind is ast.In else 'is not'} {other}"
            return f"{subject} {_COMPARISONS[kind]} {other}" if kind and other else None
        case ast.Call(ast.Name("isinstance"), [value, types]) if _noun(value):
            kinds = _noun(types, as_choice=True)
            return f"{_noun(value)} {verb} of type {kinds}" if kinds else None
        case ast.Call(function, [value]) if ast.unparse(function) in _QUALITIES and _noun(value):
            return f"{_noun(value)} {verb} {_QUALITIES[ast.unparse(function)]}"
        case ast.Name() | ast.Attribute() if subject := _noun(test):
            return f"{subject} {'is false or empty' if negated else 'is set'}"
    return None


def _noun(value: ast.expr, as_choice: bool = False) -> str | None:
    match value:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            return f"`{name}`"
        case ast.Attribute(ast.Name(owner), name):
            return f"`{owner}.{name}`"
        case ast.Constant(None | int() | float() as constant):
            return str(constant)
        case ast.Constant(str(text)) if text.isidentifier():
            return f"`'{text}'`"
        case ast.Call(ast.Name("len"), [inner]) if _noun(inner):
            return f"the length of {_noun(inner)}"
        case ast.Tuple([first, second]) if as_choice and _noun(first) and _noun(second):
            return f"{_noun(first)} or {_noun(second)}"
    return None
