"""Fit a function's code into a budget of tokens."""

import re
from collections.abc import Iterable

from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.statements import Statement

_OUTCOME = re.compile(r"(?:return|yield|raise)\b")
_CONDITION = re.compile(r"(?:if|elif|except)\b")
_LONGEST_STATEMENT = 240
_GAP_TOKENS = 8


def excerpt(function: Definition, budget: int, tokenizer: ChatTokenizer) -> str:
    """Return a definition's code without its docstring, shortened to about `budget` tokens.

    The header always stays. The statements that return, yield or raise come next, with the
    conditions that lead to them, and then the others from the top. "..." marks each gap.
    """
    text, docstring = function.source.text, function.docstring
    head = [_one_line(function, line) for line in function.decorators[-2:]]
    header = function.header._replace(end=function.colon)
    head = [line for line in head if len(line) < 40]
    head.append(tokenizer.clip(_one_line(function, header, limit=None), budget * 2 // 3))
    body = [line for line in function.statements if not docstring or line.start > docstring.start]

    if function.is_class:
        body = _skeleton(function, body)
    outcomes = [i for i, line in enumerate(body) if _OUTCOME.match(text, line.start)]
    leads = [
        (i, i - 1) if i and _CONDITION.match(text, body[i - 1].start) else (i,) for i in outcomes
    ]
    urgent = [index for lead in [*leads[-1:], *leads[:5]] for index in lead]
    budget -= len(tokenizer.split("\n".join(head))) + _GAP_TOKENS
    kept: dict[int, str] = {}
    for index in dict.fromkeys([*urgent, *range(len(body))]):
        line = _indent(function, body[index]) + _one_line(function, body[index])
        cost = len(tokenizer.split("\n" + line))
        if cost <= budget:
            kept[index] = line
            budget -= cost
        elif index not in urgent:
            break
    lines = [
        kept.get(index) or _indent(function, body[index]) + "..."
        for index in range(len(body))
        if index in kept or index - 1 in kept or index == 0
    ]
    return "\n".join([*head, *lines])


def outline_of(module: Module) -> str:
    """Return the headers of a file's top-level definitions, the public ones first."""
    tops = [each for each in module.definitions if not each.parent][:100]
    tops.sort(key=lambda each: each.name.startswith("_"))
    return "\n".join(
        f"{_one_line(each, each.header._replace(end=each.colon))} ..." for each in tops
    )


def in_class(owner: Definition | None, members: Iterable[str]) -> str:
    """Return pieces of code one after another, inside their class's header if they have one."""
    code = "\n\n".join(members)
    if not owner:
        return code
    header = _one_line(owner, owner.header._replace(end=owner.colon))
    header = header if len(header) < 80 else f"class {owner.name}:"
    return header + "\n" + re.sub(r"(?m)^(?=.)", "    ", code)


def _skeleton(owner: Definition, body: list[Statement]) -> list[Statement]:
    """Return a class's own lines, and those of its `__init__`, without other methods' bodies."""
    made = owner.initializer
    kept = {line.start for line in made.body} if made else set()
    if made and made.docstring:
        kept.discard(made.docstring.start)
    return [line for line in body if line.indent == body[0].indent or line.start in kept]


def _indent(function: Definition, statement: Statement) -> str:
    if statement == function.inline_body:
        return "    "
    start = statement.start - len(statement.indent)
    return function.excerpt(start, statement.start + 1)[:-1]


def _one_line(
    function: Definition, statement: Statement, limit: int | None = _LONGEST_STATEMENT
) -> str:
    """Return a logical line without its inner line breaks, and without comments at those."""
    code = function.excerpt(statement.start, statement.end)
    code = re.sub(r"""(?<! ) *(?:#[^'"\n]*)?\n\s*""", "\n", code)
    code = re.sub(r"(?<=[(\[{])\n+|,?\n+(?=[)\]}])", "", code).replace("\n", " ")
    return code if limit is None or len(code) <= limit else code[:limit] + " ..."
