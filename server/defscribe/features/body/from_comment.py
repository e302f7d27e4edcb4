"""Write a function, signature and all, from the comment at the cursor."""

import re
from dataclasses import dataclass, replace

from defscribe.docstrings.layout import layout_for
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.render import literal
from defscribe.errors import UnusableOutputError
from defscribe.features.body.candidates import Candidate, check_candidate
from defscribe.features.body.imports import import_edits
from defscribe.features.body.write import body_edits, write_body
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.body import header_request
from defscribe.settings import Settings
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import parameters_of
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import all_bindings
from defscribe.syntax.text import Edit

_DIRECTIVE = re.compile(
    r"#!|#.*\b(?:coding[:=]|noqa|type:|fmt:|pylint:|ruff:|copyright)", re.IGNORECASE
)
_BUILT_IN_TYPES = re.compile(r"(?:int|str|float|bool|bytes|list|dict|set|tuple|None|[\[\], |.])*")


@dataclass(frozen=True)
class FunctionRequest:
    """A comment that stands alone, outside any function.

    Attributes:
        text: Its words.
        indent: Its indentation.
        end: The end of its last line.
        owner: The class that it stands in.
    """

    text: str
    indent: str
    end: int
    owner: Definition | None


@dataclass(frozen=True)
class Function:
    """A header and a body that passed the checks."""

    header: str
    body: Candidate


def request_at(module: Module, offset: int) -> FunctionRequest | None:
    """Return the comment at an offset, if a function could be put below it. This is cheap."""

    def line(at: int) -> str:
        return module.text[module.line_start(at) : module.line_end(at)].removeprefix("\ufeff")

    def is_comment(at: int) -> bool:
        return line(at).lstrip().startswith("#") and not _DIRECTIVE.match(line(at).lstrip())

    if not is_comment(offset) or module.statement_at(offset):
        return None
    start, end = module.line_start(offset), module.line_end(offset)
    while start and is_comment(above := module.line_start(start - 1)):
        start = above
    while end < len(module.text) and is_comment(below := module.offset(module.line_of(end) + 1, 0)):
        end = module.line_end(below)
    text = " ".join(
        re.sub(
            r"(?m)^\s*#+(?:\s*TODO:?)?",
            "",
            module.text[start:end].removeprefix("\ufeff").replace("\r", "\n"),
        ).split()
    )
    indent = line(offset)[: line(offset).index("#")]
    above_it = [each for each in module.definitions if each.start < start]
    scopes = above_it[-1].lineage() if above_it else ()
    owner = next((each for each in scopes if len(each.header.indent) < len(indent)), None)
    fits = indent == module.body_indent(owner) and owner.is_class if owner else not indent
    # A comment that touches the code below it is about that code.
    is_alone = (
        end == len(module.text) or not line(module.offset(module.line_of(end) + 1, 0)).strip()
    )
    inside = module.definition_at(offset)
    is_between = not inside or inside is owner
    return (
        FunctionRequest(text, indent, end, owner)
        if fits and is_alone and is_between and len(text.split()) > 2
        else None
    )


def write_function(
    module: Module, request: FunctionRequest, settings: Settings, decoder: Decoder
) -> Function:
    """Return a function that does what a comment says, under a name that is not taken.

    Raises:
        UnusableOutputError: If no header, or no body for it, passed the checks.
    """
    taken = (
        {each.name for each in request.owner.children} if request.owner else all_bindings(module)
    )
    for temperature in (0, 0.8):
        for written in decoder.decode(
            header_request(request.text, request.owner, decoder.tokenizer, temperature)
        ):
            header = "def" + written.text.partition("\n")[0].rstrip()
            if not header.isascii() or not parse_python(f"{header}\n pass"):
                continue
            stub = Module(f"{header}\n pass").definitions[0]
            is_method = [each.name for each in parameters_of(stub)][:1] == ["self"]
            if stub.name not in taken and is_method == bool(request.owner):
                header = _without_unknown_types(stub)
                drafted, function, _ = _drafted(module, request, header, settings)
                return Function(header, write_body(drafted, function, decoder))
    raise UnusableOutputError("the model wrote no usable signature for this comment")


def function_edits(
    module: Module, request: FunctionRequest, written: Function, settings: Settings
) -> list[Edit]:
    """Return the edits that put a function below its comment, whose words become its docstring."""
    drafted, function, stub = _drafted(module, request, written.header, settings)
    body = check_candidate(drafted, function, written.body.code)
    whole = drafted.edited(body_edits(drafted, function, body))
    text = whole[request.end : len(whole) - (len(module.text) - request.end)]
    # Imports go where they would in the drafted file; only those above the comment can be kept.
    imports = import_edits(drafted, body.imports)
    if any(edit.start > request.end for edit in imports):
        inside = Candidate("\n".join([*body.imports, "", body.code]), (), 0)
        whole = drafted.edited(body_edits(drafted, function, inside))
        imports, text = [], whole[request.end : len(whole) - (len(module.text) - request.end)]
    return [*imports, replace(stub, text=text)]


def _drafted(
    module: Module, request: FunctionRequest, header: str, settings: Settings
) -> tuple[Module, Definition, Edit]:
    """Return the file with a stub below the comment, that stub, and the edit that made it."""
    layout = replace(layout_for(module, None, settings), indent=request.indent + module.indent_unit)
    summary = request.text[0].upper() + request.text[1:] + "." * (request.text[-1] not in ".?!")
    docstring = literal((Entry(Part.SUMMARY, text=summary),), replace(layout, may_shorten=False))
    lines = ["", request.indent + header, layout.indent + docstring, layout.indent + "pass"]
    edit = Edit(request.end, request.end, module.newline.join(lines))
    drafted = Module(module.edited([edit]))
    function = drafted.definition_at(request.end + len(edit.text))
    assert function
    return drafted, function, edit


def _without_unknown_types(stub: Definition) -> str:
    """Return a header without the annotations and defaults that would need an import."""
    written = []
    for each in parameters_of(stub):
        kind = each.annotation if _BUILT_IN_TYPES.fullmatch(each.annotation) else ""
        is_literal = not re.match(r"(?!None|True|False)[A-Za-z_]", each.default)
        default = each.default if is_literal else "None"
        equals = (" = " if kind else "=") * bool(default)
        written.append(each.name + f": {kind}" * bool(kind) + equals + default)
    result = stub.code.partition("->")[2].partition(":")[0].strip()
    arrow = f" -> {result}" if result and _BUILT_IN_TYPES.fullmatch(result) else ""
    return f"def {stub.name}({', '.join(written)}){arrow}:"
