"""Tell when a sentence is about a neighbour; a model is quick to copy what it is shown."""

from defscribe.docstrings.outline import Entry, Part
from defscribe.models.prompts.context import Neighbour
from defscribe.syntax.definitions import Definition
from defscribe.syntax.words import words

# These words claim nothing about a function.
_EMPTY_WORDS = {
    *("a", "an", "and", "as", "by", "for", "if", "is", "of", "or", "the", "with", "its", "be"),
    *("class", "false", "from", "get", "given", "has", "in", "it", "meth", "not", "object", "on"),
    *("return", "returns", "specified", "that", "this", "to", "true", "value", "whether"),
    *("new", "instance", "used", "between", "two", "any", "we", "are", "check", "make", "into"),
}
_STEM_LETTERS = 5


def is_borrowed(function: Definition, slot: Entry, text: str, neighbour: Neighbour) -> bool:
    """Tell whether a sentence says what holds for a neighbour, with no sign that it does here."""
    said = set(words(text))
    foreign = unsupported_words(function, said)
    if foreign & set(neighbour.extra_words):
        return True
    for each in filter(None, (neighbour, neighbour.runner_up)):
        if foreign & set(words(f"{each.name} {each.owner}")):
            return True
        if slot.part == Part.PARAMETERS:
            continue
        # One word may be the project's way of speaking. More are a claim.
        if len(foreign & set(words(each.summary))) > 1:
            return True
        if slot.part == Part.SUMMARY and _is_copy(function, said, each):
            return True
    return False


def names_another(function: Definition, text: str, other: str) -> bool:
    """Tell whether a sentence has a word of another function's name that this one's code lacks."""
    return bool(unsupported_words(function, set(words(other)) & set(words(text))))


def unsupported_words(function: Definition, said: set[str]) -> set[str]:
    """Return those words that claim something, and that the function has in no form."""
    if not (claiming := said - _EMPTY_WORDS):
        return set()
    stems = {_stem(word) for word in words(f"{function.code} {function.qualified_name}")}
    return {word for word in claiming if _stem(word) not in stems}


def _is_copy(function: Definition, said: set[str], neighbour: Neighbour) -> bool:
    """Tell whether a summary repeats that of a function with another name, and so another job."""
    own_name, their_name = set(words(function.name)), set(words(neighbour.name))
    their_summary = set(words(neighbour.summary))
    if own_name == their_name or not said <= their_summary:
        return False
    # Leaving out the word that marks the neighbour, as "pinned" does in `pinned_notes`, is no copy.
    left_out = their_summary - said
    return not left_out & (their_name - own_name)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM_LETTERS]
