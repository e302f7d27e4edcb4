"""Put the condition of a `raise` into English.

Few authors document what they raise, and a model that has seen few such entries makes them up.
These sentences come from the code, so they are true.
"""

import ast
import builtins
from collections.abc import Collection
from dataclasses import dataclass

from defscribe.syntax.compiling import parse_python

_LONGEST_CODE = 70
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
_BUILT_IN = {*dir(builtins), "os"}
_QUALITIES = {
    "callable": "callable",
    "os.path.isfile": "a file",
    "os.path.isdir": "a directory",
    "os.path.exists": "an existing path",
}


@dataclass(frozen=True)
class Condition:
    """What stands directly before a `raise`.

    Attributes:
        code: The test of its `if`, or the class of its `except`.
        sentence: That in English as far as is possible, and else with the code quoted.
        is_plain: Whether it is all English.
        names: The names that the test reads.
    """

    code: str
    sentence: str
    is_plain: bool = False
    names: frozenset[str] = frozenset()

    def is_about(self, parameters: Collection[str]) -> bool:
        """Tell whether a caller would understand it with no look at the code."""
        return self.is_plain and self.names <= {*parameters}


def condition_for(code: str, exception: str) -> Condition | None:
    """Return the first condition under which some code raises; plain only if it is the only one."""
    tree = parse_python(code)
    nodes = list(ast.walk(tree)) if tree else []
    raises = {each for each in nodes if isinstance(each, ast.Raise) and _names(each, exception)}
    for guard in nodes:
        if isinstance(guard, ast.If) and guard.body[-1] in raises:
            test = guard.test
        elif isinstance(guard, ast.ExceptHandler) and guard.type and guard.body[-1] in raises:
            test = guard.type
        else:
            continue
        source = ast.get_source_segment(code, test) or ""
        if len(quoted := " ".join(source.split())) > _LONGEST_CODE or {*"`#\\"} & {*quoted}:
            continue
        if isinstance(guard, ast.ExceptHandler):
            classes = (f"`{each.strip()}`" for each in quoted.strip("(,)").split(","))
            return Condition(source, f"If {' or '.join(classes)} is raised within it.")
        said = _clause(test)
        read = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)} - _BUILT_IN
        is_plain = bool(said) and len(raises) == 1
        return Condition(source, f"If {said or f'`{quoted}`'}.", is_plain, frozenset(read))
    return None


def _names(statement: ast.Raise, exception: str) -> bool:
    raised = statement.exc.func if isinstance(statement.exc, ast.Call) else statement.exc
    return isinstance(raised, ast.Name | ast.Attribute) and ast.unparse(raised) == exception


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
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            return f"`{name}`"
        case ast.Attribute(ast.Name(owner), name):
            return f"`{owner}.{name}`"
        case ast.Constant(None | int() | float() as constant):
            return str(constant)
        case ast.Call(ast.Name("len"), [inner]) if _noun(inner):
            return f"the length of {_noun(inner)}"
        case ast.Tuple([first, second]) if _noun(first) and _noun(second):
            return f"{_noun(first)} or {_noun(second)}"
    return None
