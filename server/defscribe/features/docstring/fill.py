"""Have the model fill a docstring's slots, all at once, and again for those that come out badly."""

import re
from dataclasses import replace

from defscribe.docstrings.conditions import exception_sentences
from defscribe.docstrings.outline import MAX_ENTRIES, Docstring, Entry, Part, outline
from defscribe.docstrings.sentences import sentence_for
from defscribe.errors import UnusableOutputError
from defscribe.features.docstring.borrowing import is_borrowed
from defscribe.models.decoding import Completion, Decoder
from defscribe.models.prompts.docstring import lead_for, slots_request
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module

# Each attempt's temperature, and whether it starts a slot with more words.
_ATTEMPTS = [(0.0, False), (0.0, True), (0.6, False), (0.8, False), (0.8, True)]
# A tuned model has never seen those further words, and does better without them.
_TUNED_ATTEMPTS = [(0.0, False), (0.4, False), (0.7, False), (0.7, True), (0.9, False)]
_ROWS_TO_SAMPLE = 4


def describe(
    module: Module, function: Definition, decoder: Decoder, neighbour: Neighbour | None = None
) -> Docstring:
    """Return a function's whole docstring."""
    return fill(module, function, outline(facts_of(function)), decoder, neighbour)


def fill(
    module: Module,
    function: Definition,
    slots: Docstring,
    decoder: Decoder,
    neighbour: Neighbour | None = None,
) -> Docstring:
    """Return the slots with their prose. Only the first attempt sees the neighbour.

    Raises:
        UnusableOutputError: If some slot got no fit sentence in any attempt, or there are too many.
    """
    if len(slots) > MAX_ENTRIES:
        raise UnusableOutputError(
            f"the docstring of `{function.name}` would have more than {MAX_ENTRIES} entries"
        )
    texts = {s: text for s, text in conditions(function, slots).items() if module.can_hold(text)}
    texts |= _agreed(module, function, slots, neighbour) if neighbour else {}
    repeats: dict[Entry, str] = {}
    is_tuned = decoder.tokenizer.is_tuned
    neighbour = neighbour if neighbour and neighbour.is_near else None
    attempts = [(0.0, False)] * bool(neighbour) + (_TUNED_ATTEMPTS if is_tuned else _ATTEMPTS)
    for number, (temperature, insistent) in enumerate(attempts):
        shown = None if number else neighbour
        if not (empty := [slot for slot in slots if slot not in texts]):
            break
        rows = empty * max(1, _ROWS_TO_SAMPLE // len(empty) if temperature else 1)
        leads = [lead_for(function, slot, insistent) for slot in rows]
        cues = list(zip(rows, leads, strict=True))
        request = slots_request(function, cues, decoder.tokenizer, temperature, shown)
        for slot, lead, written in zip(rows, leads, decoder.decode(request), strict=True):
            text = _sentence(function, slot, lead, written, shown)
            if text and module.can_hold(text) and slot not in texts:
                earlier = (said for other, said in texts.items() if other.part <= slot.part)
                (repeats if text in earlier else texts)[slot] = text
    # Two parameters may deserve the same words; after every attempt, believe that they do.
    texts = repeats | texts
    for slot in slots:
        if slot not in texts:
            what = f"`{slot.name}`" if slot.name else f"the {slot.part.name.lower()} line"
            raise UnusableOutputError(
                f"the model wrote nothing usable for {what} of `{function.name}`"
            )
    return tuple(replace(slot, text=texts[slot]) for slot in slots)


def conditions(function: Definition, slots: Docstring) -> dict[Entry, str]:
    """Return the sentences for exceptions, which come from the code."""
    sentences = exception_sentences(function)
    raised = [slot for slot in slots if slot.part == Part.RAISES]
    return {slot: sentences[slot.name] for slot in raised if slot.name in sentences}


def _agreed(
    module: Module, function: Definition, slots: Docstring, neighbour: Neighbour
) -> dict[Entry, str]:
    """Return the slots for which the project has its own words, so that the model is not needed."""
    told = dict(neighbour.agreed)
    return {
        slot: text
        for slot in slots
        if slot.part == Part.PARAMETERS and slot.name in told
        if (text := sentence_for(slot, told[slot.name], function.code)) and module.can_hold(text)
    }


def _sentence(
    function: Definition, slot: Entry, lead: str, written: Completion, neighbour: Neighbour | None
) -> str | None:
    # A lead is a sentence by itself only where it spells out a parameter's name.
    adds = re.match(r"[^\n.]*\w", written.text) or slot.part in (Part.PARAMETERS, Part.ATTRIBUTES)
    code = function.code + " " + function.qualified_name
    text = sentence_for(slot, lead + written.text, code) if written.finished and adds else None
    return None if text and neighbour and is_borrowed(function, slot, text, neighbour) else text
