"""Words for what a `try` statement watches, and for what its handlers catch."""

import builtins
import re

from tree_sitter import Node

from defscribe.docstrings.caller_terms import CallerTerms
from defscribe.docstrings.clauses import either
from defscribe.syntax.definitions import Definition
from defscribe.syntax.fragment import parts, text_of
from defscribe.syntax.raises import BROAD_CLASSES, ancestors_of, handler_of

_MOST_STEPS = 3
_MOST_EARLIER_CLASSES = 20
# That `CONTEXT.runner` fails tells a caller less than the exception's message does.
_MODULE_STATE = re.compile(r"(?:await )?[A-Z][A-Z\d_]+\.\w+[.\[]")


def operation_words(body: Node, terms: CallerTerms) -> str:
    """Name what the body of a `try` does, or return "" if a few words cannot."""
    steps = []
    inner = terms.branch()
    for statement in parts(body):
        steps.append(_step(statement, inner))
        if not steps[-1] or len(steps) > _MOST_STEPS:
            return ""
        inner.run(statement)
    return either(tuple(dict.fromkeys(steps)))


def _step(statement: Node, terms: CallerTerms) -> str:
    if statement.type in ("import_statement", "import_from_statement"):
        module = text_of(parts(statement)[0]).split()[0]
        return f"importing {'from ' if 'from' in statement.type else ''}`{module}`"
    if statement.type not in ("expression_statement", "return_statement") or not parts(statement):
        return ""
    value = parts(statement)[0]
    if value.type == "assignment":
        target, value = parts(value)[0], parts(value)[-1]
        # Unpacking, or setting an item, may be the very thing that fails.
        if target.type not in ("identifier", "attribute"):
            return ""
    if value.type in ("augmented_assignment", "identifier") or not parts(value):
        return ""
    if _MODULE_STATE.match(text_of(value)):
        return ""
    if code := terms.code(value):
        return f"`{code}`"
    call = parts(value)[0] if value.type == "await" else value
    callee = call.child_by_field_name("function")
    name = terms.code(callee) if callee else ""
    # A builtin's name without its arguments says nothing.
    return f"the call of `{name}`" if name and not hasattr(builtins, name) else ""


def caught_words(clause: Node, earlier: list[str], function: Definition) -> str:
    """Name what a handler catches, less what the handlers above it take first."""
    classes = handler_of(clause).classes
    if not classes or len(earlier) > _MOST_EARLIER_CLASSES:
        return ""
    taken = [n for n in earlier if not {*classes}.isdisjoint(ancestors_of(n, function))]
    if any(re.search(r"\b_", name) for name in [*classes, *taken]):
        return ""
    words = _quoted(classes) if BROAD_CLASSES.isdisjoint(classes) else "an exception"
    return f"{words} other than {_quoted(tuple(taken))}" if taken else words


def _quoted(names: tuple[str, ...]) -> str:
    return either(tuple(f"`{name}`" for name in names))
