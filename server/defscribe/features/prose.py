"""Have the model fill a docstring's slots, all at once, and again for those that come out badly."""

import re
from dataclasses import replace

from defscribe.docstrings.model import Docstring, Entry, Part, outline
from defscribe.docstrings.prose import sentence_for
from defscribe.errors import UnusableOutputError
from defscribe.models.decoding import Decoder
from defscribe.models.docstring_prompt import cue, slots_request
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module

# Each attempt's temperature. The first two differ in the words that they start a slot with.
_ATTEMPTS = (0, 0, 0.6, 0.8, 0.8)
_ROWS_TO_SAMPLE = 4


def describe(module: Module, function: Definition, decoder: Decoder) -> Docstring:
    """Return a function's whole docstring."""
    return fill(module, function, outline(facts_of(function)), decoder)


def fill(module: Module, function: Definition, slots: Docstring, decoder: Decoder) -> Docstring:
    """Return the slots with their prose.

    Raises:
        UnusableOutputError: If some slot got no fit sentence in any attempt.
    """
    code = function.code + (function.owner.name if function.owner else "")
    texts: dict[Entry, str] = {}
    repeats: dict[Entry, str] = {}
    for attempt, temperature in enumerate(_ATTEMPTS):
        if not (empty := [slot for slot in slots if slot not in texts]):
            break
        rows = empty * max(1, _ROWS_TO_SAMPLE // len(empty) if temperature else 1)
        leads = [_lead(function, slot, insistent=attempt in (1, 4)) for slot in rows]
        cues = [cue(slot, lead) for slot, lead in zip(rows, leads, strict=True)]
        request = slots_request(function, cues, decoder.tokenizer, temperature)
        for slot, lead, written in zip(rows, leads, decoder.decode(request), strict=True):
            # A lead is a sentence by itself only where it spells out a parameter's name.
            adds = re.match(r"[^\n.]*\w", written.text) or slot.part == Part.PARAMETERS
            text = (
                sentence_for(slot, lead + written.text, code) if written.finished and adds else None
            )
            if text and module.can_hold(text) and slot not in texts:
                is_repeat = text in (
                    said for other, said in texts.items() if other.part <= slot.part
                )
                (repeats if is_repeat else texts)[slot] = text
    # Two parameters may deserve the same words; after every attempt, believe that they do.
    texts = repeats | texts
    for slot in slots:
        if slot not in texts:
            what = f"`{slot.name}`" if slot.name else f"the {slot.part.name.lower()} line"
            raise UnusableOutputError(
                f"the model wrote nothing usable for {what} of `{function.name}`"
            )
    return tuple(replace(slot, text=texts[slot]) for slot in slots)


def _lead(function: Definition, slot: Entry, insistent: bool) -> str:
    """Return the words that a slot starts with, which keep the model from writing just a type."""
    is_flag = "bool" in (slot.annotation, slot.evident_type) or slot.default in ("True", "False")
    match slot.part:
        case Part.SUMMARY:
            verb = _words(function.name).partition(" ")[0]
            return ("Initialize" if verb == "init" else "This function") if insistent else ""
        case Part.PARAMETERS if slot.name.startswith("*"):
            kind = "Keyword" if slot.name.startswith("**") else "Positional"
            return f"{kind} arguments to" if insistent else f"{kind} arguments"
        case Part.PARAMETERS if is_flag:
            return "If True," if insistent else "Whether"
        case Part.PARAMETERS:
            return f"The {_words(slot.name)}" if insistent else "The"
        case Part.RAISES:
            return "If the" if insistent else "If"
        case _:
            return "True if" if is_flag else "The" * insistent


def _words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().split("_")).strip()
