"""Give each slot of a docstring its sentence. Less is better than false.

The code's own sentence comes first, then the project's, then the model's where it is sure and the
code bears it out, and last the slot's name in words.
"""

from dataclasses import replace

from defscribe.docstrings.outline import MAX_ENTRIES, Docstring, Entry, Part, outline
from defscribe.docstrings.plain import plain_sentence
from defscribe.docstrings.sentences import sentence_for
from defscribe.docstrings.settled import settled_sentences
from defscribe.errors import UnusableOutputError
from defscribe.features.docstring.claims import Claims
from defscribe.features.docstring.confidence import drafts_of
from defscribe.models.decoding import Completion, Decoder
from defscribe.models.prompts.context import DocstringContext
from defscribe.models.prompts.docstring import NO_CONTEXT, slots_to_ask
from defscribe.models.prompts.wordings import Cue
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module

_TEMPERATURE_OF_RETRIES = 0.7


def describe(
    module: Module, function: Definition, decoder: Decoder, context: DocstringContext = NO_CONTEXT
) -> Docstring:
    """Return a function's whole docstring."""
    return fill(module, function, outline(facts_of(function)), decoder, context)


def fill(
    module: Module,
    definition: Definition,
    slots: Docstring,
    decoder: Decoder,
    context: DocstringContext = NO_CONTEXT,
    attempt: int = 0,
) -> Docstring:
    """Return the slots with their prose. The model is asked for all its share at once.

    Args:
        module: The file.
        definition: The function or class.
        slots: The entries that need prose.
        decoder: The model.
        context: What the project adds.
        attempt: How many wordings the user has turned down. After one, sentences are sampled,
            and shown even if the model is unsure of them.

    Raises:
        UnusableOutputError: If there are too many slots.
    """
    if len(slots) > MAX_ENTRIES:
        raise UnusableOutputError(
            f"the docstring of `{definition.name}` would have more than {MAX_ENTRIES} entries"
        )
    claims = Claims(definition, context)
    texts = settled_sentences(definition, slots) | _shared(module, slots, context, claims)

    def ask(wanted: Docstring, shown: DocstringContext) -> None:
        cues, request = slots_to_ask(definition, wanted, decoder.tokenizer, shown)
        if attempt:
            request = replace(request, temperature=_TEMPERATURE_OF_RETRIES)
        checks = Claims(definition, shown)
        for cue, written in zip(cues, decoder.decode(request), strict=True):
            text = _accepted(cue, written, checks, must_be_sure=not attempt)
            if text and module.can_hold(text) and _is_better(text, cue.slot, texts):
                texts[cue.slot] = text

    if open_slots := tuple(slot for slot in slots if slot not in texts):
        ask(open_slots, context)
    # A summary that was the neighbour's is worth one more try, without that neighbour.
    summary = Entry(Part.SUMMARY)
    if context.neighbour and summary in slots and summary not in texts:
        ask((summary,), replace(context, neighbour=None))
    return tuple(
        replace(slot, text=texts.get(slot) or plain_sentence(definition, slot)) for slot in slots
    )


def _accepted(cue: Cue, written: Completion, claims: Claims, must_be_sure: bool) -> str | None:
    """Return a row's sentence, or its first clause, if that is fit and the code bears it out."""
    for draft in drafts_of(written, cue.lead):
        if must_be_sure and not draft.is_sure(cue.slot.part):
            continue
        text = sentence_for(cue.slot, draft.text, claims.code)
        if text and claims.hold(cue.slot, text):
            return text
    return None


def _is_better(text: str, slot: Entry, texts: dict[Entry, str]) -> bool:
    """Tell whether a sentence should take a slot. Of two summaries, the one that says more does."""
    # Of two parameters with one sentence, at least one has it by mistake.
    if slot.part == Part.PARAMETERS and text in texts.values():
        return False
    return len(text) > len(texts.get(slot, ""))


def _shared(
    module: Module, slots: Docstring, context: DocstringContext, claims: Claims
) -> dict[Entry, str]:
    """Return the parameters for which the project has its own words."""
    shared, texts = dict(context.shared_parameters), {}
    for slot in slots:
        if slot.part == Part.PARAMETERS and slot.name in shared:
            text = sentence_for(slot, shared[slot.name], claims.code)
            if text and module.can_hold(text) and claims.may_share(slot, text):
                texts[slot] = text
    return texts
