"""Say when a function raises an exception.

Few authors document that, and a model that has seen few such entries makes them up. These
sentences come from the code, so they are true.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from defscribe.docstrings.clauses import clause

_LONGEST_CODE = 70
_LONGEST_SENTENCE = 130
_MOST_GUARDS = 4
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
# Anything else might be markup, or end the docstring.
_MESSAGE = re.compile(r"(?:[\w ,.'()/:;?!=-]|`\w+`)+(?<!_)")


class _Guard(NamedTuple):
    """One thing that must hold for a statement to be reached.

    Attributes:
        words: It in English or as quoted code; empty if it is too long or is no test at all.
        is_plain: Whether a caller would understand it with no look at the code.
    """

    words: str = ""
    is_plain: bool = False


class _Way(NamedTuple):
    """A `raise`, with what leads to it and its message."""

    guards: tuple[_Guard, ...]
    message: str

    @property
    def words(self) -> str:
        parts = [guard.words for guard in self.guards]
        is_clear = len(parts) == 1 or not any(" or " in re.sub(r" or empty", "", p) for p in parts)
        return (" and " if is_clear else ", and if ").join(parts) if all(parts) else ""


def condition_for(function: ast.AST, exception: str) -> str | None:
    """Return a sentence on when a function raises a class, or None if no `raise` names it."""
    # Python parses chains of operators and of `elif` far deeper than it can recurse.
    with suppress(RecursionError):
        if isinstance(function, _SCOPES):
            ways = list(_Finder(function, exception).ways(function.body, (), False))
            return _sentence(ways, function) if ways else None
    return None


def _sentence(ways: list[_Way], function: ast.AST) -> str:
    if all(way.guards and all(guard.is_plain for guard in way.guards) for way in ways):
        sentence = f"If {', or if '.join(dict.fromkeys(way.words for way in ways))}."
        if len(sentence) <= _LONGEST_SENTENCE:
            return sentence
    messages = {way.message: None for way in ways}
    if message := next(filter(None, messages), ""):
        return f'With {"the message" if len(messages) == 1 else "a message such as"} "{message}".'
    if words := next((w.words for w in ways if 0 < len(w.words) <= _LONGEST_SENTENCE), ""):
        return f"{'If' if len(ways) == 1 else 'For example, if'} {words}."
    if len(ways) == 1 and ways[0].guards and (words := ways[0].guards[-1].words):
        return f"Only if {words}."
    if any(way.guards for way in ways):
        return "On some paths through it."
    exits = sum(isinstance(each, ast.Raise) for each in ast.walk(function))
    return "If no other case applies." if exits > 1 else "Always."


class _Finder:
    """Finds the ways in which one function raises one class."""

    def __init__(self, function: ast.AST, exception: str) -> None:
        nodes = list(ast.walk(function))
        stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        self._locals = stored - {each.arg for each in nodes if isinstance(each, ast.arg)}
        self._exception = exception

    def ways(
        self, block: list[ast.stmt], guards: tuple[_Guard, ...], is_handled: bool
    ) -> Iterator[_Way]:
        """Yield those in a block; `is_handled` tells whether a bare `raise` there is one."""
        for before, statement in zip([None, *block], block, strict=False):
            guards = self._past(before, guards) if before else guards
            match statement:
                case ast.Raise(None) if is_handled:
                    yield _Way(guards, "")
                case ast.Raise(ast.Call(kind, arguments)) if self._is_ours(kind):
                    yield _Way(guards, _message(arguments[0], before) if arguments else "")
                case ast.Raise(ast.expr() as kind) if self._is_ours(kind):
                    yield _Way(guards, "")
                case ast.If(test, body, other):
                    yield from self.ways(body, (*guards, self._guard(test, False)), is_handled)
                    yield from self.ways(other, (*guards, self._guard(test, True)), is_handled)
                case ast.Try(body, handlers, other, final):
                    yield from self.ways(body + other + final, guards, is_handled)
                    for handler in handlers:
                        yield from self._in_handler(handler, guards)
                case ast.With(_, body) | ast.AsyncWith(_, body):
                    yield from self.ways(body, guards, is_handled)
                case ast.Match(_, cases):
                    for case in cases:
                        yield from self.ways(case.body, (*guards, _Guard()), is_handled)
                case _ if isinstance(statement, _LOOPS):
                    inner = statement.body + statement.orelse
                    yield from self.ways(inner, (*guards, _Guard()), is_handled)

    def _past(self, statement: ast.stmt, guards: tuple[_Guard, ...]) -> tuple[_Guard, ...]:
        """Add what must hold for a statement not to have returned."""
        guards = guards if len(guards) <= _MOST_GUARDS else (_Guard(),)
        match statement:
            case ast.If(test, [*_, ast.Return()], []):
                return (*guards, self._guard(test, True))
        may_return = any(isinstance(each, ast.Return) for each in ast.walk(statement))
        return (_Guard(), *guards) if may_return and not isinstance(statement, _SCOPES) else guards

    def _in_handler(self, handler: ast.ExceptHandler, guards: tuple[_Guard, ...]) -> Iterator[_Way]:
        caught = handler.type
        kinds = caught.elts if isinstance(caught, ast.Tuple) else [caught] if caught else []
        names = [_quoted(each) for each in kinds]
        what = " or ".join(names) if names and all(names) else "an exception"
        is_own = names == [f"`{self._exception}`"]
        guard = _Guard(
            "an operation within it raises this" if is_own else f"{what} is raised within it"
        )
        return self.ways(handler.body, (*guards, guard), any(map(self._is_ours, kinds)))

    def _is_ours(self, kind: ast.expr) -> bool:
        return isinstance(kind, ast.Name | ast.Attribute) and ast.unparse(kind) == self._exception

    def _guard(self, test: ast.expr, negated: bool) -> _Guard:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return self._guard(test.operand, not negated)
        if words := clause(test, negated):
            names = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)}
            return _Guard(words, not names & self._locals and "`_" not in words)
        quoted = _quoted(test)
        return _Guard(quoted and f"{quoted} is {'false' if negated else 'true'}")


def _quoted(value: ast.expr) -> str:
    code = ast.unparse(value)
    return f"`{code}`" if len(code) <= _LONGEST_CODE and not {*'`\\"'} & {*code} else ""


def _message(value: ast.expr, before: ast.stmt | None) -> str:
    """Return the first sentence of an exception's message, with "..." for what is filled in."""
    match value, before:
        case ast.Name(name), ast.Assign([ast.Name(assigned)], given) if name == assigned:
            value = given
    match value:
        case ast.Constant(str(text)):
            pass
        case ast.JoinedStr(parts):
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "..." for p in parts)
        case ast.BinOp(ast.Constant(str(text)), ast.Mod()):
            text = re.sub(r"%[srd]", "...", text)
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")):
            text = re.sub(r"\{[^{}]*\}", "...", text)
        case _:
            return ""
    first = re.split(r"(?<!\.)\.(?: |\Z)|\n", text, maxsplit=1)[0].strip()
    is_fit = len(first) < _LONGEST_SENTENCE and _MESSAGE.fullmatch(first)
    return first if is_fit and len(re.findall(r"\w+", first)) > 1 else ""
