"""The prompt for docstrings: the code once, then one short row for each slot."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.sentences import first_sentence
from defscribe.models.decoding import BATCH_TOKENS, Request
from defscribe.models.prompts.excerpts import excerpt, in_class, outline_of
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.models.prompts.wordings import wording_for
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.words import words

_MODULE_REQUEST = (
    "```python\n{code}\n```\nWrite a short one-line docstring for the module `{name}`."
)
_REPLY = "```python\n"
_SLOT_TOKENS = 36
_MOST_CODE_TOKENS = 150
_OUTLINE_TOKENS = 280
_LONGEST_DRAFT = 400


def lead_for(function: Definition, slot: Entry, insistent: bool) -> str:
    """Return the words that a slot starts with, which keep the model from writing just a type."""
    kinds = slot.annotation.removesuffix(" | None"), slot.evident_type
    is_flag = "bool" in kinds or slot.default in ("True", "False")
    match slot.part:
        case Part.SUMMARY if function.is_class:
            return "A" if insistent else ""
        case Part.SUMMARY:
            verb = "".join(words(function.name)[:1])
            return ("Initialize" if verb == "init" else "This function") if insistent else ""
        case Part.PARAMETERS if slot.name.startswith("*"):
            kind = "Keyword" if slot.name.startswith("**") else "Positional"
            return f"{kind} arguments to" if insistent else f"{kind} arguments"
        case Part.PARAMETERS | Part.ATTRIBUTES if is_flag:
            return "If True," if insistent else "Whether"
        case Part.PARAMETERS | Part.ATTRIBUTES:
            return f"The {' '.join(words(slot.name))}" if insistent else "The"
        case Part.RAISES:
            return "If the" if insistent else "If"
        case _:
            return "True if" if is_flag else "The" * insistent


def slots_request(
    function: Definition,
    cues: Sequence[tuple[Entry, str]],
    tokenizer: ChatTokenizer,
    temperature: float = 0,
    neighbour: Neighbour | None = None,
) -> Request:
    """Return the request that continues each slot from its lead to the end of its sentence.

    The more rows there are, the shorter the code is cut, so that they fit in one batch.
    """
    wording = wording_for(tokenizer)
    name = function.name[:80]
    # A token starts with its space, so the last one is left for the model to write.
    rows = [tokenizer.split(wording.cue(name, slot, lead).removesuffix(" ")) for slot, lead in cues]
    # Blank lines before a cue change nothing; after it, the model skips the summary.
    length, blank = max(map(len, rows)), tokenizer.split("\n")
    rows = [blank * (length - len(row)) + row for row in rows]

    def prompt_for(code: str, example_budget: int) -> list[str]:
        shown = _within(neighbour, example_budget, tokenizer) if neighbour else None
        return wording.prompt(name, in_class(function.owner, [code]), shown)

    # A further batch doubles the time, so the code and the neighbour's parameters give way first.
    row = length + wording.usual_tokens
    least = len(prompt_for("def", 0)) + row + wording.least_code
    batches = math.ceil(len(rows) / max(1, BATCH_TOKENS // least))
    share = BATCH_TOKENS // math.ceil(len(rows) / batches)
    example_budget = max(share - least, 0) // 2 + wording.spare_code
    budget = share - row - len(prompt_for("def", example_budget))
    budget = max(wording.least_code - wording.spare_code, min(budget, _MOST_CODE_TOKENS))
    prompt = prompt_for(excerpt(function, budget, tokenizer), example_budget)
    return Request(
        prompt, rows, _ends_sentence, _SLOT_TOKENS, temperature, usual_tokens=wording.usual_tokens
    )


def draft_request(
    function: Definition, typed: str, tokenizer: ChatTokenizer, temperature: float = 0
) -> Request:
    """Return the request that finishes the last sentence of a half-written docstring."""
    lead = typed.strip()[-_LONGEST_DRAFT:].replace("\n", "\n    ")
    return slots_request(function, [(Entry(Part.SUMMARY), lead)], tokenizer, temperature)


def module_request(
    module: Module, path: Path, tokenizer: ChatTokenizer, temperature: float
) -> Request:
    """Return the request for the summary of a file, which the model sees as an outline."""
    name = path.parent.name if path.stem == "__init__" else path.stem
    code = tokenizer.clip(outline_of(module), _OUTLINE_TOKENS)
    prompt = tokenizer.chat(_MODULE_REQUEST.format(code=code, name=name), _REPLY)
    rows = [tokenizer.split('"""\nThis module')] * (3 if temperature else 1)
    return Request(prompt, rows, _ends_sentence, _SLOT_TOKENS, temperature)


def _within(neighbour: Neighbour, budget: int, tokenizer: ChatTokenizer) -> Neighbour:
    """Return a neighbour with those of its parameters that fit, and its runner-up if that does."""

    def fits(name: str, text: str) -> bool:
        nonlocal budget
        cost = len(tokenizer.split(f"\n:param {name}: {text}"))
        is_affordable = cost <= budget
        budget -= cost * is_affordable
        return is_affordable

    parameters = tuple(each for each in neighbour.parameters if fits(*each))
    other = neighbour.runner_up
    runner_up = other if other and fits(other.name, other.summary) else None
    return replace(neighbour, parameters=parameters, runner_up=runner_up)


def _ends_sentence(row: int, text: str) -> bool:
    return first_sentence(text) is not None
