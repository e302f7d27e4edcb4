"""Examples in which the model writes code, and PyMT5's other directions of translation."""

import re
import textwrap
from itertools import product

from defscribe.docstrings.render import render
from defscribe.errors import DefscribeError
from defscribe.features.body.candidates import check_candidate
from defscribe.features.body.context import body_neighbour
from defscribe.models.prompts.body import body_request
from defscribe.models.prompts.context import Neighbour
from defscribe.models.prompts.header import header_request
from defscribe.settings import STYLES
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit
from model_export.corpus.build import record_of
from model_export.generator.docstring_modes import fit_entries, plain_layout
from model_export.generator.example import Example, Row, Workspace

_PARTS = ("signature", "docstring", "body")
# Each part is a source, a target or absent, and there is at least one source and one target.
DIRECTIONS = [
    tuple(tuple(p for p, r in zip(_PARTS, roles, strict=True) if r == role) for role in "st")
    for roles in product("st-", repeat=3)
    if {"s", "t"} <= {*roles}
]
_LONGEST_BODY = 700
_LONGEST_DOCSTRING = 450
_OWN_NAME = re.compile(r"(?<=self\.)\w+|\b\w*(?:_[a-z]|[a-z][A-Z])\w*")
_REMARK = re.compile(r"TODO|FIXME|XXX|noqa|pragma|type: ?ignore|pylint|https?:")


def body_alone(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make an example of a described function that needs nothing but the standard library."""
    if function.owner or not _is_small(function) or not len(function.body) > 3:
        return None
    record = record_of(function)
    if len(record.docstring.split()) < 8 or not facts_of(function).parameters:
        return None
    module = Module(record.source(body=False))
    return _body(workspace, module, module.functions[0], record.body, None)


def body_in_file(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make one with its file around it. One in five has no docstring."""
    if not _is_small(function) or function.name.startswith("__"):
        return None
    if not function.is_documented and workspace.chance.random() > 0.2:
        return None
    first = function.body[bool(function.docstring)]
    stubbed = Module(workspace.modules[path].edited([Edit(first.start, function.end, "pass")]))
    stub = stubbed.definition_at(function.header.start)
    if not stub or not stub.is_stub:
        return None
    body = record_of(function).body
    example = _body(workspace, stubbed, stub, body, None)
    if example and workspace.chance.random() < 0.3:
        return _body(workspace, stubbed, stub, body, body_neighbour(workspace.index, path, stub))
    return example


def header(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make an example of a `def` line from a summary, as for a function from a comment."""
    if not _is_small(function) or function.name[0] == "_" or function.decorators:
        return None
    line = function.excerpt(function.header.start, function.colon)
    told = fit_entries(function)
    if not told or not re.fullmatch(r"def .{8,80}", line) or not facts_of(function).parameters:
        return None
    request = header_request(told[0].text, function.owner, workspace.tokenizer, 0)
    target = workspace.tokenizer.split(line.removeprefix("def") + "\n")
    return Example(request.prompt, [Row(request.rows[0], target)], is_anchored=True)


def translation(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make an example of any direction, with a whole docstring in the style that is named."""
    if not _is_small(function):
        return None
    chance, record = workspace.chance, record_of(function)
    told, style = fit_entries(function), chance.choice(STYLES)
    if not told and chance.random() > 0.03:
        return None
    usable = [each for each in DIRECTIONS if told or "docstring" not in sum(each, ())]
    sources, targets = chance.choice(usable)
    docstring = "\n".join(['"""', *render(told, plain_layout(style)), '"""'])
    texts = (record.signature, textwrap.indent(docstring, "    "), record.body)
    parts = dict(zip(_PARTS, texts, strict=True))
    prefix = " ".join(f"{style} {part}" if part == "docstring" else part for part in targets)
    prompt = workspace.tokenizer.terse(prefix, "\n".join(parts[part] for part in sources))
    target = workspace.ending("\n".join(parts[part] for part in targets))
    return Example(prompt, [Row(workspace.tokenizer.split("\n"), target)])


def _is_small(function: Definition) -> bool:
    literal = function.docstring
    size = function.end - (literal or function.header).end
    if function.is_class or size > _LONGEST_BODY or len(function.body) <= bool(literal):
        return False
    is_brief = not literal or len(literal.value) <= _LONGEST_DOCSTRING
    is_clean = function.code.isascii() and not _REMARK.search(function.code)
    return is_brief and is_clean and bool(function.node) and not function.is_stub


def _body(
    workspace: Workspace, module: Module, stub: Definition, body: str, neighbour: Neighbour | None
) -> Example | None:
    """Return an example unless the server would doubt the body, or its names must be guessed."""
    try:
        if check_candidate(module, stub, textwrap.dedent(body)).doubts:
            return None
    except DefscribeError:
        return None
    request = body_request(module, stub, workspace.tokenizer, neighbour=neighbour)
    known = {*re.findall(r"\w+", workspace.text_of(request.prompt))}
    known |= {*re.findall(r"(?<![.\w])\w+(?=(?:, \w+)* (?:=|in) )", body)}
    if not {*_OWN_NAME.findall(body)} <= known:
        return None
    code = textwrap.indent(body, "    ") if stub.owner else body
    target = workspace.tokenizer.split(f"\n{code}\n```")
    return Example(request.prompt, [Row(request.rows[0], target)], is_anchored=True)
