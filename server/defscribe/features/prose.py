"""Have the model fill a docstring's slots, all at once, and again for those that come out badly."""

import re
from dataclasses import replace

from defscribe.docstrings.conditions import Condition, condition_for
from defscribe.docstrings.model import MAX_ENTRIES, Docstring, Entry, Part, outline
from defscribe.docstrings.prose import sentence_for
from defscribe.errors import UnusableOutputError
from defscribe.models.decoding import Completion, Decoder
from defscribe.models.docstring_prompt import lead_for, slots_request
from defscribe.models.neighbour import Neighbour
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of, own_parameters
from defscribe.syntax.module import Module
from defscribe.syntax.words import words

# Each attempt's temperature, and whether it starts a slot with more words.
_ATTEMPTS = [(0.0, False), (0.0, True), (0.6, False), (0.8, False), (0.8, True)]
# A tuned model has never seen those further words, and does better without them.
_TUNED_ATTEMPTS = [(0.0, False), (0.4, False), (0.7, False), (0.7, True), (0.9, False)]
_ROWS_TO_SAMPLE = 4
_MOST_CONDITIONS = 10
# These mark no name, as "first" does, and nearly any sentence has one.
_LINKING_WORDS = {"a", "an", "and", "as", "by", "for", "if", "is", "of", "or", "the", "with"}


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
    conditions = _conditions(module, function, slots)
    parameters = [each.name for each in own_parameters(function)]
    texts = {slot: each.sentence for slot, each in conditions.items() if each.is_about(parameters)}
    texts |= _agreed(module, function, slots, neighbour) if neighbour else {}
    repeats: dict[Entry, str] = {}
    is_tuned = decoder.tokenizer.is_tuned
    neighbour = neighbour if neighbour and (neighbour.is_near or is_tuned) else None
    attempts = [(0.0, False)] * bool(neighbour) + (_TUNED_ATTEMPTS if is_tuned else _ATTEMPTS)
    for number, (temperature, insistent) in enumerate(attempts):
        shown = None if number else neighbour
        if not (empty := [slot for slot in slots if slot not in texts]):
            break
        rows = empty * max(1, _ROWS_TO_SAMPLE // len(empty) if temperature else 1)
        leads = [lead_for(function, slot, insistent) for slot in rows]
        cues = list(zip(rows, leads, strict=True))
        request = slots_request(function, cues, decoder.tokenizer, temperature, shown)
        prompt = decoder.tokenizer.join(decoder.tokenizer.ids(request.prompt))
        for slot, lead, written in zip(rows, leads, decoder.decode(request), strict=True):
            text = _sentence(function, slot, lead, written, shown)
            # Of a condition that was cut from its prompt, the model could only guess.
            if (condition := conditions.get(slot)) and not (text and condition.code in prompt):
                text = condition.sentence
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


def _conditions(module: Module, function: Definition, slots: Docstring) -> dict[Entry, Condition]:
    raiser = function.initializer or function if function.is_class else function
    raised = [slot for slot in slots if slot.part == Part.RAISES]
    code = raiser.excerpt(raiser.header.start, raiser.end) if raised else ""
    found = {slot: condition_for(code, slot.name) for slot in raised[:_MOST_CONDITIONS]}
    return {
        slot: each
        for slot, each in found.items()
        if each and each.sentence.isprintable() and module.can_hold(each.sentence)
    }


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


def is_borrowed(function: Definition, slot: Entry, text: str, neighbour: Neighbour) -> bool:
    """Tell whether a sentence is about the neighbour; a model is quick to copy what it is shown."""
    if slot.part == Part.PARAMETERS:
        return False
    if neighbour.runner_up and is_borrowed(function, slot, text, neighbour.runner_up):
        return True
    own, theirs, said, told = (
        set(words(each)) for each in (function.name, neighbour.name, text, neighbour.summary)
    )
    is_copy = slot.part == Part.SUMMARY and said <= told
    seen = set(words(f"{function.code} {function.qualified_name}")) | _LINKING_WORDS
    if own == theirs:
        # A method of the same name may deserve the same words, unless they name its own class.
        return is_copy and bool((set(words(neighbour.owner)) - seen) & said)
    if is_copy and not (told - said) & (theirs - own):
        return True
    # It has the word that marks the neighbour, as "first" does beside "last", and not its own.
    return bool((theirs - seen) & said and (own - theirs) - said)
