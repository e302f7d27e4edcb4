"""The prompt for docstrings: the code once, then one short row for each sentence."""

import math
from collections.abc import Sequence
from dataclasses import replace

from defscribe.docstrings.outline import Docstring, Entry, Part
from defscribe.docstrings.sentences import first_sentence
from defscribe.models.decoding import Request
from defscribe.models.prompts.context import DocstringContext, Neighbour
from defscribe.models.prompts.excerpts import excerpt, in_class
from defscribe.models.prompts.wordings import DETAILED, Cue, wording_for
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition

SENTENCE_TOKENS = 36
NO_CONTEXT = DocstringContext()

_CODE_TOKENS = 400
_NEIGHBOUR_TOKENS = 80
_NOTE_TOKENS = 24
_LONGEST_DRAFT = 400


def slots_to_ask(
    definition: Definition, slots: Docstring, tokenizer: ChatTokenizer, context: DocstringContext
) -> tuple[list[Cue], Request]:
    """Return the cues for some slots, and their request."""
    cues = cues_for(definition, slots, tokenizer)
    request = slots_request(definition, cues, tokenizer, context)
    # A second summary is not worth a further batch, which would read the prompt again.
    fewer = replace(request, rows=request.rows[: len(slots)])
    if _batches(fewer) < _batches(request):
        return cues[: len(slots)], fewer
    return cues, request


def cues_for(definition: Definition, slots: Docstring, tokenizer: ChatTokenizer) -> list[Cue]:
    """Return a cue for each slot, and then one for a second summary if the model has two kinds."""
    if tokenizer.prompts < 2:
        return [Cue(slot, _lead(slot)) for slot in slots]
    # Detailed sentences describe a body, which neither a class nor a stub shows.
    if definition.is_class or definition.is_stub:
        return [Cue(slot) for slot in slots]
    plain_summary = [Cue(slot) for slot in slots if slot.part == Part.SUMMARY]
    return [Cue(slot, kind=DETAILED) for slot in slots] + plain_summary


def slots_request(
    definition: Definition,
    cues: Sequence[Cue],
    tokenizer: ChatTokenizer,
    context: DocstringContext = NO_CONTEXT,
    temperature: float = 0,
) -> Request:
    """Return the request that continues each cue to the end of its sentence."""
    wording = wording_for(tokenizer)
    name = definition.name[:80]
    # A token starts with its space, so the last one is left for the model to write.
    rows = [tokenizer.split(wording.row(name, cue).removesuffix(" ")) for cue in cues]
    # Blank lines before a cue change nothing; after it, the model skips the summary.
    length, blank = max(map(len, rows)), tokenizer.split("\n")
    rows = [blank * (length - len(row)) + row for row in rows]
    neighbour = context.neighbour and _shortened(context.neighbour, tokenizer)
    notes = "".join(
        f"# {note.name}: {tokenizer.clip(note.summary, _NOTE_TOKENS)}\n" for note in context.notes
    )
    prompt = wording.prompt(name, notes + code_shown(definition, tokenizer), neighbour)
    return Request(
        prompt,
        rows,
        ends_sentence,
        SENTENCE_TOKENS,
        temperature,
        scored=True,
        usual_tokens=wording.usual_tokens,
    )


def draft_request(
    function: Definition, typed: str, tokenizer: ChatTokenizer, temperature: float = 0
) -> Request:
    """Return the request that finishes the last sentence of a half-written docstring."""
    lead = typed.strip()[-_LONGEST_DRAFT:].replace("\n", "\n    ")
    cue = Cue(Entry(Part.SUMMARY), lead)
    return slots_request(function, [cue], tokenizer, temperature=temperature)


def code_shown(definition: Definition, tokenizer: ChatTokenizer) -> str:
    """Return a definition as the prompt has it: whole if it is short enough, and in its class."""
    return in_class(definition.owner, [excerpt(definition, _CODE_TOKENS, tokenizer)])


def ends_sentence(row: int, text: str) -> bool:
    """Tell whether a row has written a whole sentence."""
    return first_sentence(text) is not None


def _batches(request: Request) -> int:
    return math.ceil(len(request.rows) / request.rows_per_batch())


def _lead(slot: Entry) -> str:
    """Return the words that keep an untuned model from writing just a type."""
    kinds = slot.annotation.removesuffix(" | None"), slot.evident_type
    is_flag = "bool" in kinds or slot.default in ("True", "False")
    if slot.name.startswith("*"):
        return "Keyword arguments" if slot.name.startswith("**") else "Positional arguments"
    if slot.part in (Part.PARAMETERS, Part.ATTRIBUTES):
        return "Whether" if is_flag else "The"
    return "True if" if is_flag else ""


def _shortened(neighbour: Neighbour, tokenizer: ChatTokenizer) -> Neighbour:
    """Return a neighbour with those of its parameters that fit, and its runner-up if that does."""
    room = _NEIGHBOUR_TOKENS
    parameters = []
    for name, text in neighbour.parameters:
        if (cost := len(tokenizer.split(f"\n:param {name}: {text}"))) <= room:
            parameters.append((name, text))
            room -= cost
    other = neighbour.runner_up
    if other and len(tokenizer.split(f"\n:param {other.name}: {other.summary}")) > room:
        other = None
    return replace(neighbour, parameters=tuple(parameters), runner_up=other)
