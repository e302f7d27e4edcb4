"""Write a function, signature and all, from the comment at the cursor."""

import re
from dataclasses import dataclass, replace

from defscribe.docstrings.layout import layout_for
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.render import literal
from defscribe.features.body.add_imports import import_edits
from defscribe.features.body.candidates import Candidate, check_candidate
from defscribe.features.body.header import write_header
from defscribe.features.body.write import body_edits, write_body
from defscribe.models.decoding import Decoder
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit

_DIRECTIVE = re.compile(
    r"#!|#.*\b(?:coding[:=]|noqa|type:|fmt:|pylint:|ruff:|copyright)", re.IGNORECASE
)
_MIN_WORDS = 3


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
    if not _is_comment(module, offset) or module.statement_at(offset):
        return None
    start, end = _comment_span(module, offset)
    comment = module.text[start:end].removeprefix("\ufeff").replace("\r", "\n")
    words = re.sub(r"(?m)^\s*#+(?:\s*TODO:?)?", "", comment).split()
    # A comment that touches the code below it is about that code.
    touches_code = end < len(module.text) and _line(module, _next_line(module, end)).strip()
    if touches_code or len(words) < _MIN_WORDS:
        return None

    indent = _line(module, offset).partition("#")[0]
    above = [definition for definition in module.definitions if definition.start < start]
    scopes = above[-1].lineage() if above else ()
    owner = next((scope for scope in scopes if len(scope.header.indent) < len(indent)), None)
    if owner and not owner.is_class:
        return None
    expected_indent = module.body_indent(owner) if owner else ""
    if indent != expected_indent or module.definition_at(offset) not in (None, owner):
        return None
    return FunctionRequest(" ".join(words), indent, end, owner)


def _line(module: Module, offset: int) -> str:
    return module.text[module.line_start(offset) : module.line_end(offset)].removeprefix("\ufeff")


def _next_line(module: Module, offset: int) -> int:
    return module.offset(module.line_of(offset) + 1, 0)


def _is_comment(module: Module, offset: int) -> bool:
    line = _line(module, offset).lstrip()
    return line.startswith("#") and not _DIRECTIVE.match(line)


def _comment_span(module: Module, offset: int) -> tuple[int, int]:
    """Return the start and end of the run of comment lines around an offset."""
    start, end = module.line_start(offset), module.line_end(offset)
    while start > 0 and _is_comment(module, module.line_start(start - 1)):
        start = module.line_start(start - 1)
    while end < len(module.text) and _is_comment(module, _next_line(module, end)):
        end = module.line_end(_next_line(module, end))
    return start, end


def write_function(
    module: Module, request: FunctionRequest, settings: Settings, decoder: Decoder
) -> Function:
    """Return a function that does what a comment says, under a name that is not taken.

    Raises:
        UnusableOutputError: If no header, or no body for it, passed the checks.
    """
    header = write_header(module, request.text, request.owner, decoder)
    drafted, function, _ = _drafted(module, request, header, settings)
    return Function(header, write_body(drafted, function, decoder))


def function_edits(
    module: Module, request: FunctionRequest, written: Function, settings: Settings
) -> list[Edit]:
    """Return the edits that put a function below its comment, whose words become its docstring."""
    drafted, function, stub = _drafted(module, request, written.header, settings)
    body = check_candidate(drafted, function, written.body.code)
    imports = import_edits(drafted, body.imports)
    # An offset below the comment differs between the two files, so such imports go in the body.
    if any(edit.start > request.end for edit in imports):
        body = Candidate("\n".join([*body.imports, "", body.code]), (), 0)
        imports = []
    finished = drafted.edited(body_edits(drafted, function, body))
    added = len(finished) - len(module.text)
    return [*imports, replace(stub, text=finished[request.end : request.end + added])]


def _drafted(
    module: Module, request: FunctionRequest, header: str, settings: Settings
) -> tuple[Module, Definition, Edit]:
    """Return the file with a stub below the comment, that stub, and the edit that made it."""
    layout = replace(layout_for(module, None, settings), indent=request.indent + module.indent_unit)
    summary = request.text[0].upper() + request.text[1:]
    if not summary.endswith((".", "?", "!")):
        summary += "."
    docstring = literal((Entry(Part.SUMMARY, text=summary),), replace(layout, may_shorten=False))
    lines = ["", request.indent + header, layout.indent + docstring, layout.indent + "pass"]
    edit = Edit(request.end, request.end, module.newline.join(lines))
    drafted = Module(module.edited([edit]))
    function = drafted.definition_at(request.end + len(edit.text))
    assert function
    return drafted, function, edit
