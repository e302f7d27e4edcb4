"""Say when a function raises each of its exceptions.

Few authors document that, and a model that has seen few such entries makes them up. These
sentences come from the code. "If" is followed by a condition that is enough for the exception,
provided that no earlier check raises first. "May be raised if" is followed by only a part of one.
"""

import re

from defscribe.docstrings.caller_terms import LOOP_MARK
from defscribe.docstrings.clauses import Clause, joined, merged
from defscribe.docstrings.guards import Guard, GuardedSite, Loop, Path, guarded_sites
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.fragment import NESTED_SCOPES, text_of, walk

_LONGEST_CONDITION = 150
_REPORTING = re.compile(r"print|(?:warnings\.)?warn|(?:self\.)?_?log(?:ger|ging)?\.\w+", re.I)
_LAST_RESORT = "In some cases."


def exception_sentences(function: Definition) -> dict[str, str]:
    """Return a sentence for each name in `facts_of(function).raises`.

    For a class, the sentences are those of its `__init__`.
    """
    if function.is_class:
        return exception_sentences(function.initializer) if function.initializer else {}
    by_class: dict[str, list[GuardedSite]] = {}
    for each in guarded_sites(function):
        by_class.setdefault(each.site.exception, []).append(each)
    facts = facts_of(function)
    is_generator = facts.yields is not None
    return {name: _sentence(by_class[name], function, is_generator) for name in facts.raises}


def _sentence(sites: list[GuardedSite], function: Definition, is_generator: bool) -> str:
    """Return the best sentence on one class that is true."""
    if any(not _own_guards(each) for each in sites):
        if not is_generator:
            return "If it runs to its end." if _has_steps(function) else "Always."
        # A decorator, such as `contextmanager`, may do the iterating.
        if not function.decorators:
            return "If it is iterated to the end."
    return (
        _listed("If", [_whole_condition(each) for each in sites])
        or _listed("May be raised if", [_direct_condition(each) for each in sites])
        or _message_sentence(sites)
        or _listed("May be raised if", [_known_condition(each) for each in sites])
        or _handler_sentence(sites)
        or _LAST_RESORT
    )


def _has_steps(function: Definition) -> bool:
    """Tell whether a function waits, or makes a call for its effect, which may never come back."""
    for node in walk(function.tree, NESTED_SCOPES) if function.tree else ():
        if node.type in ("await", "while_statement"):
            return True
        if node.type == "expression_statement" and node.children[0].type == "call":
            callee = text_of(node.children[0].child_by_field_name("function"))
            if not _REPORTING.fullmatch(callee):
                return True
    return False


def _own_guards(guarded: GuardedSite) -> Path:
    """Return a site's guards, without earlier checks that raise the same class."""
    return tuple(each for each in guarded.path if each.otherwise_raises != guarded.site.exception)


def _whole_condition(guarded: GuardedSite) -> str:
    """Return all that leads to a site, or "" if some of it cannot be said."""
    guards = _own_guards(guarded)
    if not all(_is_known(guard) for guard in guards):
        return ""
    return _condition(guards, guarded, needs_loop=True)


def _direct_condition(guarded: GuardedSite) -> str:
    """Return as much as fits of what leads to a site, if that includes the nearest test."""
    guards = [guard for guard in guarded.path if not guard.otherwise_raises]
    if not guards or not guards[-1].is_direct or not _is_known(guards[-1]):
        return ""
    loops = [guard for guard in guards[:-1] if _is_loop_entry(guard)]
    return _known_condition(guarded) or _condition((*loops, guards[-1]), guarded)


def _known_condition(guarded: GuardedSite) -> str:
    """Return the tests and handlers around a site that can be said."""
    guards = [
        guard
        for guard in guarded.path
        if _is_known(guard) and (guard.is_direct or _is_loop_entry(guard))
    ]
    return _condition(tuple(guards), guarded)


def _is_known(guard: Guard) -> bool:
    return bool(guard.clauses or guard.loop or (guard.caught and guard.operation))


def _is_loop_entry(guard: Guard) -> bool:
    return guard.loop is not None and not guard.clauses


def _condition(guards: Path, guarded: GuardedSite, needs_loop: bool = False) -> str:
    """Put guards into words, or return "" if those would be too long or incomplete.

    Args:
        guards: Guards that are all known.
        guarded: The site that they lead to.
        needs_loop: Whether the words must show that a loop around the site has some item.
    """
    clauses: list[Clause] = []
    loop = None
    for guard in guards:
        if guard.caught:
            clauses.append(Clause(f"{guard.operation} raises {_caught(guard, guarded)}"))
        elif guard.loop and guard.clauses:
            clauses.append(Clause(_no_item(joined(list(guard.clauses), "and"), guard.loop)))
        elif guard.loop:
            loop = guard.loop
        else:
            clauses += guard.clauses
    if not all(clause.subject for clause in clauses):
        return ""
    text = joined(merged(clauses), "and")
    if loop and LOOP_MARK in text:
        text = _some_item(text, loop)
    elif loop and needs_loop:
        return ""
    return text if LOOP_MARK not in text and len(text) <= _LONGEST_CONDITION else ""


def _caught(handler: Guard, guarded: GuardedSite) -> str:
    """Name what a handler catches; "it" if that is the very class which the sentence is on."""
    name = f"`{guarded.site.exception}`"
    is_reraised = guarded.site.expression is None and name in handler.caught
    if "other than" not in handler.caught and (is_reraised or handler.caught == name):
        return "it"
    return handler.caught


def _some_item(text: str, loop: Loop) -> str:
    """Return a statement on a loop's variables as one on some item of what it iterates over."""
    if text.count(LOOP_MARK) == 1:
        for role in loop.roles:
            if f"`{LOOP_MARK}{role}`" in text:
                article = "an" if role == "item" else "a"
                return text.replace(
                    f"`{LOOP_MARK}{role}`", f"{article} {role} of `{loop.iterable}`"
                )
    if _names_clash(text, loop):
        return ""
    return f"{text.replace(LOOP_MARK, '')} for some {_variables(loop)}"


def _no_item(text: str, loop: Loop) -> str:
    """Return that a statement on a loop's variables holds for no item."""
    if LOOP_MARK not in text or _names_clash(text, loop):
        return ""
    return f"there is no {_variables(loop)} for which {text.replace(LOOP_MARK, '')}"


def _variables(loop: Loop) -> str:
    if loop.roles == ("item",):
        return f"`item` in `{loop.iterable}`"
    return f"`key, value` in `{loop.iterable}.items()`"


def _names_clash(text: str, loop: Loop) -> bool:
    """Tell whether a word for a loop's variable is also a name in the code."""
    names = re.findall(rf"(?<![\w.{LOOP_MARK}])\w+", f"{text} {loop.iterable}")
    return any(role in names for role in loop.roles)


def _listed(opening: str, conditions: list[str]) -> str:
    """Join as many conditions as fit, and say so if there are more."""
    shown: list[str] = []
    for condition in dict.fromkeys(filter(None, conditions)):
        if not shown or len(", or if ".join([*shown, condition])) <= _LONGEST_CONDITION:
            shown.append(condition)
    if not shown:
        return ""
    ending = "." if set(shown) == set(conditions) else ", among other cases."
    return f"{opening} {', or if '.join(shown)}{ending}"


def _message_sentence(sites: list[GuardedSite]) -> str:
    messages = list(dict.fromkeys(each.message for each in sites))
    if not any(messages):
        return ""
    if len(messages) == 1:
        return f'With the message "{messages[0]}".'
    return f'With a message such as "{next(filter(None, messages))}".'


def _handler_sentence(sites: list[GuardedSite]) -> str:
    """Say what is caught, for handlers that watch more than a sentence can name."""
    for each in sites:
        handlers = [guard for guard in each.path if guard.caught]
        if handlers:
            caught = _caught(handlers[-1], each)
            ending = "." if len(sites) == 1 else ", among other cases."
            return f"May be raised if one of the function's operations raises {caught}{ending}"
    return ""
