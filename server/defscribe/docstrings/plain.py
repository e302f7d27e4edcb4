"""The plain sentence for a slot: its name in words. It says little, and so nothing false."""

import ast

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.verbs import verb_stem
from defscribe.syntax.decorators import is_property
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.flow import flow_of
from defscribe.syntax.words import words

_SPELLED_OUT = dict(
    pair.split("=")
    for pair in """
    addr=address arg=argument args=arguments attr=attribute attrs=attributes buf=buffer
    cfg=configuration cmd=command col=column cols=columns conf=configuration conn=connection
    ctx=context del=delete dest=destination df=DataFrame dir=directory dst=destination el=element
    elem=element elm=element env=environment err=error exc=exception fmt=format fn=function
    func=function id=ID ids=IDs idx=index init=initialize max=maximum min=minimum msg=message
    num=number obj=object opts=options params=parameters pos=position req=request resp=response
    sep=separator seq=sequence sock=socket src=source str=string tb=traceback url=URL val=value
    calc=calculate json=JSON html=HTML xml=XML csv=CSV http=HTTP uri=URI
    """.split()  # noqa: SIM905  (a list of strings would take a line a pair)
)
_NOT_NOUNS = {
    *("a", "as", "at", "by", "for", "from", "if", "in", "into", "of", "on", "to", "with"),
    *(
        "is",
        "has",
        "can",
        "should",
        "no",
        "not",
        "all",
        "any",
        "this",
        "that",
        "how",
        "what",
        "where",
    ),
}
_NOT_NOUN_ENDINGS = ("ed", "ly", "adable", "itable", "utable", "nowait", "until", "helper")
_SAY_NOTHING = {"result", "res", "ret", "rv", "retval", "out", "output", "value", "val", "tmp"}
# Each of these is mostly a noun when it stands alone or before another: `count`, `log_level`.
_MOSTLY_NOUNS = {
    "count",
    "list",
    "map",
    "log",
    "format",
    "filter",
    "match",
    "lock",
    "scale",
    "start",
    "process",
}


def plain_sentence(definition: Definition, slot: Entry) -> str:
    """Return a sentence that only puts a name, or a short piece of the code, into words."""
    if slot.part == Part.SUMMARY:
        return _of_class(definition.name) if definition.is_class else _summary(definition)
    if slot.part in (Part.PARAMETERS, Part.ATTRIBUTES):
        return _of_variable(slot)
    return "What it yields." if slot.part == Part.YIELDS else _of_result(definition)


def in_words(name: str) -> list[str]:
    """Split a name into words, with the usual abbreviations spelled out."""
    return [_SPELLED_OUT.get(word, word) for word in words(name)]


def noun_for(name: str) -> str | None:
    """Return a name as words that can follow "the", or None if they would not be English."""
    parts = in_words(name)
    if not parts or {parts[0], parts[-1]} & _NOT_NOUNS or parts[-1].endswith(_NOT_NOUN_ENDINGS):
        return None
    if any(part.endswith("s") and not part.endswith(("ss", "us", "is")) for part in parts[:-1]):
        return None  # A verb, as in `uses_netloc`.
    if any(len(part) < 3 and part != "ID" and part not in _NOT_NOUNS for part in parts):
        return None
    if parts[0] == "number" and len(parts) > 1 and parts[1] != "of":
        parts.insert(1, "of")
    starts_with_verb = verb_stem(parts[0]) == parts[0] and parts[0] not in _MOSTLY_NOUNS
    return None if starts_with_verb else " ".join(parts)


def _of_class(name: str) -> str:
    noun = noun_for(name)
    return f"Represent the {noun}." if noun else f"Define the `{name}` class."


def _summary(function: Definition) -> str:
    name, facts = function.name, facts_of(function)
    if name == "__init__" and function.owner:
        return f"Initialize the `{function.owner.name}`."
    if is_property(function):
        return f"The {noun}." if (noun := noun_for(name)) else f"The `{name}` property."
    if "setter" in function.decorator_names:
        return f"Set `{name}`."
    first, *rest = in_words(name) or [""]
    subject = noun_for("_".join(words(name)[1:]))
    if name.startswith("__") and name.endswith("__"):
        return f"Implement `{name}`."
    if first == "is" and rest and facts.returns:
        return f"Tell whether it is {' '.join(rest)}."
    if first in ("to", "as") and rest and facts.returns:
        return f"Convert to {' '.join(rest)}."
    if first == "from" and subject and facts.returns:
        return f"Create one from the {subject}."
    if first in ("iter", "on") and subject:
        return f"{'Iterate over' if first == 'iter' else 'Handle'} the {subject}."
    if verb_stem(first) == first and (rest or first not in _MOSTLY_NOUNS):
        target = f"the {subject}" if subject else " ".join(rest) or "it"
        return f"{first.capitalize()} {target}."
    # A longer name that starts with an unknown word may start with a verb.
    if (facts.returns or facts.yields) and len(rest) < 2 and (noun := noun_for(name)):
        return f"{'Yield' if facts.yields else 'Return'} the {noun}."
    return f"Run `{name}`."


def _of_variable(slot: Entry) -> str:
    if slot.name.startswith("*"):
        return f"Further {'keyword' if slot.name.startswith('**') else 'positional'} arguments."
    first, *rest = in_words(slot.name) or [""]
    if "bool" in slot.annotation or slot.default in ("True", "False"):
        if verb_stem(first) == first and rest:
            return f"Whether to {first} {' '.join(rest)}."
        return f"The `{slot.name}` flag."
    noun = noun_for(slot.name)
    return f"The {noun}." if noun else f"The `{slot.name}` value."


def _of_result(function: Definition) -> str:
    flow = flow_of(function)
    values = [value for value in flow.results if value] if flow else []
    ending = ", or None." if flow and values and None in flow.results else "."
    names = {value.id if isinstance(value, ast.Name) else "" for value in values}
    name = names.pop() if len(names) == 1 else ""
    noun = None if name in _SAY_NOTHING else noun_for(name)
    return f"The {noun or 'result'}{ending}"
