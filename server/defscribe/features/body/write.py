"""Write body: replace a stub's placeholder with code that passed the checks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from defscribe.errors import UnusableOutputError
from defscribe.features.body.candidates import (
    Candidate,
    UnfitError,
    UnknownNameError,
    check_candidate,
)
from defscribe.features.verify import edited_function
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.body import body_in, body_request, is_looping
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.definitions import Definition
from defscribe.syntax.fragment import parts, text_of
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit, reindent

# How many bodies each round samples; the first round is greedy.
_ROUNDS = (0, 3, 3)
_ENDLESS = "did not come to an end"
# Each of those took as long as a body may, and the next would likely do the same.
_MOST_ENDLESS = 4
_COMMENTS_BELOW = r"(?:\s*[\r\n]{}[ \t]+#[^\r\n]*)*"


def why_no_body(function: Definition) -> str | None:
    """Say why a function cannot be given a body, or return None if it can. This is cheap."""
    if function.is_class:
        return f"`{function.name}` is a class; bodies are written for functions and methods"
    if function.node is None:
        return f"the header of `{function.name}` is unfinished or not valid Python"
    if function.docstring and not function.docstring.closed:
        return f"the docstring of `{function.name}` is not closed"
    if not function.is_stub:
        return f"`{function.name}` has a body already"
    owner = function.owner.node if function.owner else None
    bases = parts(owner and owner.child_by_field_name("superclasses"))
    if any(re.match(r"(?:\w+\.)*Protocol\b", text_of(base)) for base in bases):
        return f"`{function.name}` belongs to a protocol, so it is meant to have no body"
    if any(name == "overload" or name.startswith("abstract") for name in function.decorator_names):
        return f"`{function.name}` is abstract or an overload, so it is meant to have no body"
    return None


def write_body(
    module: Module,
    function: Definition,
    decoder: Decoder,
    neighbour: Neighbour | None = None,
    cell_bindings: Mapping[str, str] | None = None,
) -> Candidate:
    """Return the best body that the model writes, sampling more while there is doubt.

    Args:
        module: The file.
        function: The stub.
        decoder: The model.
        neighbour: An example for the first round. Its names may not exist here, so later rounds
            go without it.
        cell_bindings: Names that are bound outside the file, by a notebook's other cells.

    Raises:
        UnusableOutputError: If every candidate was dropped; the message says why.
    """
    fit: dict[Candidate, float] = {}
    reasons: Counter[str] = Counter()
    rounds = candidate_rounds(module, function, decoder, _ROUNDS, reasons, neighbour, cell_bindings)
    for number, new in enumerate(rounds):
        fit |= new
        if fit and (number or min(candidate.doubts for candidate in fit) == 0):
            break
    return best_of(fit, function, reasons)


def candidate_rounds(
    module: Module,
    function: Definition,
    decoder: Decoder,
    rounds: Sequence[int],
    reasons: Counter[str],
    neighbour: Neighbour | None,
    cell_bindings: Mapping[str, str] | None,
) -> Iterator[dict[Candidate, float]]:
    """Yield each round's fit candidates with their scores, and count why others were dropped."""

    def is_hopeless(lines: str) -> bool:
        try:
            check_candidate(module, function, lines, cell_bindings)
        except UnfitError as error:
            return isinstance(error, UnknownNameError)
        return False

    for samples in rounds:
        if reasons[_ENDLESS] >= _MOST_ENDLESS:
            return
        shown, fit = None if samples else neighbour, {}
        for written in decoder.decode(
            body_request(module, function, decoder.tokenizer, samples, shown, is_hopeless)
        ):
            code = body_in(function, written.text + "\nend") if written.finished else None
            try:
                if code is None or is_looping(written.text):
                    raise UnfitError(_ENDLESS)
                fit[check_candidate(module, function, code, cell_bindings)] = written.score
            except UnfitError as error:
                reasons[error.reason] += 1
        yield fit


def best_of(fit: dict[Candidate, float], function: Definition, reasons: Counter[str]) -> Candidate:
    """Return the candidate with the fewest doubts and then the best score.

    Raises:
        UnusableOutputError: If there is none.
    """
    if not fit:
        why = "; ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        raise UnusableOutputError(f"no body for `{function.name}` passed the checks: {why}")
    return max(fit, key=lambda candidate: (-candidate.doubts, fit[candidate]))


def body_edits(module: Module, function: Definition, candidate: Candidate) -> list[Edit]:
    """Return the edits that put a body in. The stub's docstring and comments all stay.

    Raises:
        UnusableOutputError: If the result would not be a valid function.
    """
    indent, newline, text = module.body_indent(function), module.newline, module.text
    lines = (reindent(line, "    ", module.indent_unit) for line in candidate.code.split("\n"))
    body = "".join(newline + (indent + line if line else "") for line in lines)

    edits = []
    placeholders = function.placeholders or []
    if function.inline_body and function.docstring:
        edits.append(Edit(function.colon, function.docstring.start, newline + indent))
    for statement in function.statements:
        if not (spans := [span for span in placeholders if statement[0] <= span[0] < statement[1]]):
            continue
        start, end = spans[0][0], spans[-1][1]
        comment = text[end : statement.end].lstrip("; \t")
        shares_line = start > statement.start or statement == function.inline_body
        if comment and not shares_line:
            edits.append(Edit(start, statement.end - len(comment), ""))
            continue
        if shares_line:
            start = len(text[:start].rstrip("; \t\\\r\n"))
        else:
            start = module.line_end(module.line_start(module.line_start(start) - 1))
        edits.append(Edit(start, end if comment else statement.end, ""))
    below = re.compile(_COMMENTS_BELOW.format(function.header.indent)).match(text, function.end)
    end = below.end() if below else function.end
    edits.append(Edit(end, end, body))

    before, after = (edited_function(module, function, each) for each in ([], edits))
    was_valid = parse_python(before.source.text) is not None
    if after.is_stub or (was_valid and not parse_python(after.source.text)):
        raise UnusableOutputError(f"a body cannot be put into `{function.name}` safely")
    return _merged(edits)


def _merged(edits: list[Edit]) -> list[Edit]:
    """Join edits that touch, which some editors would apply in the wrong order."""
    merged = edits[:1]
    for edit in edits[1:]:
        if (last := merged[-1]).end == edit.start:
            merged[-1] = Edit(last.start, edit.end, last.text + edit.text)
        else:
            merged.append(edit)
    return merged
