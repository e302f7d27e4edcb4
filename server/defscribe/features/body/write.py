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
from defscribe.models.prompts.body import body_request, finished_body, is_looping
from defscribe.models.prompts.context import Neighbour
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.definitions import Definition
from defscribe.syntax.fragment import parts, text_of
from defscribe.syntax.module import Module
from defscribe.syntax.statements import Statement
from defscribe.syntax.text import Edit, reindent

# How many bodies each round samples; the first round is greedy.
_ROUNDS = (0, 3, 3)
_ENDLESS = "did not come to an end"
# Sampling stops after this many endless bodies, since each costs the whole budget of tokens.
_MAX_ENDLESS = 4


def why_no_body(function: Definition, file_name: str = "") -> str | None:
    """Say why a function cannot be given a body, or return None if it can. This is cheap."""
    if function.is_class:
        return f"`{function.name}` is a class; bodies are written for functions and methods"
    if function.node is None:
        return f"the header of `{function.name}` is unfinished or not valid Python"
    if function.docstring and not function.docstring.closed:
        return f"the docstring of `{function.name}` is not closed"
    if not function.is_stub:
        return f"`{function.name}` has a body already"
    if file_name.endswith(".pyi"):
        return f"`{function.name}` is in a .pyi file, so it is meant to have no body"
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
    scores: dict[Candidate, float] = {}
    reasons: Counter[str] = Counter()
    rounds = candidate_rounds(module, function, decoder, _ROUNDS, reasons, neighbour, cell_bindings)
    for number, new_scores in enumerate(rounds):
        scores |= new_scores
        has_sampled = number > 0
        if scores and (has_sampled or best_first(scores)[0].doubts == 0):
            break
    if not scores:
        raise all_dropped(function, reasons)
    return best_first(scores)[0]


def candidate_rounds(
    module: Module,
    function: Definition,
    decoder: Decoder,
    rounds: Sequence[int],
    reasons: Counter[str],
    neighbour: Neighbour | None,
    cell_bindings: Mapping[str, str] | None,
) -> Iterator[dict[Candidate, float]]:
    """Yield each round's good candidates with their scores, and count why others were dropped."""

    def is_hopeless(lines: str) -> bool:
        try:
            check_candidate(module, function, lines, cell_bindings)
        except UnfitError as error:
            return isinstance(error, UnknownNameError)
        return False

    for samples in rounds:
        if reasons[_ENDLESS] >= _MAX_ENDLESS:
            return
        example = None if samples else neighbour
        request = body_request(module, function, decoder.tokenizer, samples, example, is_hopeless)
        scores = {}
        for completion in decoder.decode(request):
            code = finished_body(function, completion.text) if completion.finished else None
            if code is None or is_looping(completion.text):
                reasons[_ENDLESS] += 1
                continue
            try:
                scores[check_candidate(module, function, code, cell_bindings)] = completion.score
            except UnfitError as error:
                reasons[error.reason] += 1
        yield scores


def best_first(scores: dict[Candidate, float]) -> list[Candidate]:
    """Return candidates in order: the fewest doubts first, and then the best score."""
    return sorted(scores, key=lambda candidate: (candidate.doubts, -scores[candidate]))


def all_dropped(function: Definition, reasons: Counter[str]) -> UnusableOutputError:
    """Return the error that says why no candidate passed the checks."""
    why = "; ".join(f"{count} {reason}" for reason, count in reasons.most_common())
    return UnusableOutputError(f"no body for `{function.name}` passed the checks: {why}")


def body_edits(module: Module, function: Definition, candidate: Candidate) -> list[Edit]:
    """Return the edits that put a body in. The stub's docstring and comments all stay.

    Raises:
        UnusableOutputError: If the result would not be a valid function.
    """
    indent, newline = module.body_indent(function), module.newline
    lines = (reindent(line, "    ", module.indent_unit) for line in candidate.code.split("\n"))
    body = "".join(newline + (indent + line if line else "") for line in lines)

    edits = []
    if function.inline_body and function.docstring:
        edits.append(Edit(function.colon, function.docstring.start, newline + indent))
    for statement in function.statements:
        if removal := _placeholder_removal(module, function, statement):
            edits.append(removal)
    end = end_with_comments(module, function)
    edits.append(Edit(end, end, body))

    before = edited_function(module, function, [])
    after = edited_function(module, function, edits)
    was_valid = parse_python(before.source.text) is not None
    if after.is_stub or (was_valid and not parse_python(after.source.text)):
        raise UnusableOutputError(f"a body cannot be put into `{function.name}` safely")
    return _merged(edits)


def end_with_comments(module: Module, function: Definition) -> int:
    """Return the end of a function, after the indented comments below its last statement."""
    comments = re.compile(rf"(?:\s*[\r\n]{function.header.indent}[ \t]+#[^\r\n]*)*")
    match = comments.match(module.text, function.end)
    return match.end() if match else function.end


def _placeholder_removal(module: Module, function: Definition, statement: Statement) -> Edit | None:
    """Return the edit that takes the placeholders out of a logical line, and keeps its comment."""
    placeholders = function.placeholders or []
    spans = [span for span in placeholders if statement.start <= span[0] < statement.end]
    if not spans:
        return None
    start, end = spans[0][0], spans[-1][1]
    comment = module.text[end : statement.end].lstrip("; \t")
    shares_line = start > statement.start or statement == function.inline_body
    if shares_line:
        end_of_code_before = len(module.text[:start].rstrip("; \t\\\r\n"))
        return Edit(end_of_code_before, end if comment else statement.end, "")
    if comment:
        return Edit(start, statement.end - len(comment), "")
    end_of_line_above = module.line_end(module.line_start(module.line_start(start) - 1))
    return Edit(end_of_line_above, statement.end, "")


def _merged(edits: list[Edit]) -> list[Edit]:
    """Join edits that touch, which some editors would apply in the wrong order."""
    merged = edits[:1]
    for edit in edits[1:]:
        if (last := merged[-1]).end == edit.start:
            merged[-1] = Edit(last.start, edit.end, last.text + edit.text)
        else:
            merged.append(edit)
    return merged
