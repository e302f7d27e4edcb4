"""The sentences that the code itself settles, for which no model is asked."""

import ast
import builtins
import re

from defscribe.docstrings.conditions import exception_sentences
from defscribe.docstrings.outline import Docstring, Entry, Part
from defscribe.docstrings.plain import noun_for
from defscribe.docstrings.sentences import sentence_for
from defscribe.syntax.decorators import is_property, unknown_decorator
from defscribe.syntax.definitions import Definition
from defscribe.syntax.flow import Flow, dotted_name, flow_of, last_name

# The summary of each protocol method, and the sentences of its parameters and its result.
_OTHER = "The object to compare with."
_LEAVING = (
    "The class of the exception, if one was raised.",
    "The exception, if one was raised.",
    "Its traceback, if one was raised.",
)
_PROTOCOLS: dict[str, tuple[str, tuple[str, ...], str]] = {
    "__repr__": ("Return a representation for debugging.", (), "The representation."),
    "__str__": ("Return the text form.", (), "The text."),
    "__len__": ("Return the length.", (), "The length."),
    "__hash__": ("Return the hash.", (), "The hash."),
    "__bool__": ("Return the truth value.", (), "Whether it counts as true."),
    "__iter__": ("Iterate over the items.", (), "An iterator."),
    "__aiter__": ("Iterate over the items asynchronously.", (), "An asynchronous iterator."),
    "__next__": ("Return the next item.", (), "The next item."),
    "__contains__": (
        "Tell whether it contains an item.",
        ("The item to look for.",),
        "Whether it is contained.",
    ),
    "__eq__": ("Compare for equality.", (_OTHER,), "Whether the two are equal."),
    "__ne__": ("Compare for inequality.", (_OTHER,), "Whether the two differ."),
    "__lt__": ("Compare with `<`.", (_OTHER,), "Whether this one is less."),
    "__enter__": ("Enter the context.", (), "The target of `as`."),
    "__aenter__": ("Enter the asynchronous context.", (), "The target of `as`."),
    "__exit__": ("Leave the context.", _LEAVING, "Whether to suppress the exception."),
    "__aexit__": (
        "Leave the asynchronous context.",
        _LEAVING,
        "Whether to suppress the exception.",
    ),
}
_MOST_CALLEES = 2
_LONGEST_CODE = 40


def settled_sentences(definition: Definition, slots: Docstring) -> dict[Entry, str]:
    """Return the sentence of each slot that the code settles."""
    is_raising = any(slot.part == Part.RAISES for slot in slots)
    exceptions = exception_sentences(definition) if is_raising else {}
    sentences = {slot: exceptions[slot.name] for slot in slots if slot.part == Part.RAISES}
    function = definition.initializer if definition.is_class else definition
    flow = flow_of(function) if function else None
    # A stub's body says nothing of what the function will do.
    if not function or not flow or function.is_stub:
        return sentences
    for slot in slots:
        text = None
        if slot.part == Part.PARAMETERS:
            text = _help_text(flow, slot) or _of_parameter(function, flow, slot)
        elif slot.part == Part.RETURNS:
            text = _of_result(flow)
        elif slot.part == Part.SUMMARY and not definition.is_class:
            text = _summary(function, flow)
        if text:
            sentences[slot] = text
    return _of_protocol(function, slots) | sentences


def _of_protocol(function: Definition, slots: Docstring) -> dict[Entry, str]:
    if not function.owner or function.name not in _PROTOCOLS:
        return {}
    summary, texts, result = _PROTOCOLS[function.name]
    by_part = {Part.SUMMARY: summary, Part.RETURNS: result}
    sentences = {slot: by_part[slot.part] for slot in slots if slot.part in by_part}
    parameters = [slot for slot in slots if slot.part == Part.PARAMETERS]
    if len(parameters) == len(texts) and not any(each.name[0] == "*" for each in parameters):
        sentences.update(zip(parameters, texts, strict=True))
    return sentences


def _summary(function: Definition, flow: Flow) -> str | None:
    """Describe a body that is one statement: it only raises, or only hands its arguments on."""
    match flow.body:
        case [ast.Raise(ast.Call(kind))] if last_name(kind)[:1].isupper():
            return f"Raise `{last_name(kind)}`."
        case [ast.Expr(value) | ast.Return(value)] if value and function.name not in _PROTOCOLS:
            call = value.value if isinstance(value, ast.Await) else value
            if (
                isinstance(call, ast.Call)
                and not is_property(function)
                and _delegates(function, flow, call)
            ):
                return f"Delegate to `{_callee(flow, call)}`."
    return None


def _delegates(function: Definition, flow: Flow, call: ast.Call) -> bool:
    """Tell whether a call is to another method of the same name, with just the same arguments."""
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    passed = {
        last_name(each.value if isinstance(each, ast.Starred) else each) for each in arguments
    }
    parameters = {each.arg for each in ast.walk(flow.node.args) if isinstance(each, ast.arg)}
    is_namesake = last_name(call.func).strip("_") == function.name.strip("_")
    return is_namesake and bool(_callee(flow, call)) and passed == parameters - {flow.receiver}


def _help_text(flow: Flow, slot: Entry) -> str | None:
    """Return the `help=` of a click option."""
    calls = [each for each in flow.node.decorator_list if isinstance(each, ast.Call)]
    for call in calls:
        flags = (each.value for each in call.args if isinstance(each, ast.Constant))
        if slot.name in {re.sub(r"\A-+|/.*", "", str(flag)).replace("-", "_") for flag in flags}:
            for keyword in call.keywords:
                if keyword.arg == "help" and isinstance(keyword.value, ast.Constant):
                    text = str(keyword.value.value)
                    return sentence_for(slot, text, text)
    return None


def _of_parameter(function: Definition, flow: Flow, slot: Entry) -> str | None:
    name = slot.name.lstrip("*")
    if flow.is_unused(name):
        # A decorator may read what the body does not.
        return None if unknown_decorator(function) else "Unused."
    callees = list(dict.fromkeys(_callee(flow, call) for call in flow.only_passed_to(name)))
    if not callees or len(callees) > _MOST_CALLEES or not all(callees):
        return None
    names = " and ".join(f"`{callee}`" for callee in callees)
    if slot.name.startswith("*"):
        kind = "Keyword" if slot.name.startswith("**") else "Positional"
        return f"{kind} arguments passed to {names}."
    is_flag = "bool" in slot.annotation or slot.default in ("True", "False")
    noun = None if is_flag else noun_for(name)
    return f"The {noun}, passed to {names}." if noun else f"Passed to {names}."


def _of_result(flow: Flow) -> str | None:
    values = [value for value in flow.results if value]
    texts = {_result_words(flow, value) for value in values}
    if len(texts) != 1 or not (text := texts.pop()):
        return None
    if None in flow.results:
        return f"{text.removeprefix('Always ')}, or None."
    return f"{text}."


def _result_words(flow: Flow, value: ast.expr) -> str | None:
    match value:
        case ast.Name(name) if name == flow.receiver == "self":
            return "This instance"
        case ast.Constant(constant) if re.fullmatch(r"[\w '.-]{1,30}", repr(constant)):
            return f"Always `{constant!r}`"
        case ast.Attribute(ast.Name(owner), name) if owner == flow.receiver:
            if name.startswith("_"):
                return f"The {noun}" if (noun := noun_for(name)) else None
            return f"The `{name}` attribute"
        case ast.Call(ast.Name("cls")) if flow.receiver == "cls":
            return "A new instance"
        case ast.Call() if callee := _callee(flow, value):
            name = last_name(value.func)
            is_class = re.fullmatch(r"_?[A-Z]\w*[a-z]\w*", name)
            return f"A new `{name}`" if is_class else f"The result of `{callee}`"
    return None


def _callee(flow: Flow, call: ast.Call) -> str:
    """Return a callee's name as a caller would know it; "" if naming it would tell nothing."""
    name = dotted_name(call.func)
    root = name.partition(".")[0]
    if root == flow.receiver and name != root:
        return name.removeprefix(f"{root}.")
    is_basic = hasattr(builtins, name) or name in ("cast", "typing.cast")
    if not name or is_basic or flow.is_local(root) or len(name) > _LONGEST_CODE:
        return ""
    return name
