"""Tell when a sentence is about a neighbour; a model is quick to copy what it is shown."""

from defscribe.docstrings.outline import Entry, Part
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.syntax.definitions import Definition
from defscribe.syntax.words import words

# These mark no name, as "first" does, and nearly any sentence has one.
_LINKING_WORDS = {"a", "an", "and", "as", "by", "for", "if", "is", "of", "or", "the", "with"}
# These claim nothing about a function.
_EMPTY_WORDS = _LINKING_WORDS | {
    *("class", "false", "from", "get", "given", "has", "in", "it", "meth", "not", "object", "on"),
    *("return", "returns", "specified", "that", "this", "to", "true", "value", "whether"),
}
_MOST_FOREIGN_WORDS = 1


def is_borrowed(function: Definition, slot: Entry, text: str, neighbour: Neighbour) -> bool:
    """Tell whether a sentence says what holds for a neighbour, with no sign that it does here."""
    if slot.part == Part.PARAMETERS:
        return False
    shown = [neighbour, *filter(None, [neighbour.runner_up])]
    told = {word for each in shown for word in words(each.summary)}
    foreign = _unseen(function, told & set(words(text)))
    if not neighbour.is_very_near and len(foreign) > _MOST_FOREIGN_WORDS:
        return True
    return any(_is_about(each, function, slot, text) for each in shown)


def names_another(function: Definition, text: str, other: str) -> bool:
    """Tell whether a sentence has a word of another function's name that this one's code lacks."""
    return bool(_unseen(function, set(words(other)) & set(words(text))))


def _is_about(neighbour: Neighbour, function: Definition, slot: Entry, text: str) -> bool:
    own, theirs, said, told = (
        set(words(each)) for each in (function.name, neighbour.name, text, neighbour.summary)
    )
    is_copy = slot.part == Part.SUMMARY and said <= told
    if own == theirs:
        # A method of the same name may deserve the same words, unless they name its own class.
        return is_copy and names_another(function, text, neighbour.owner)
    if is_copy and not (told - said) & (theirs - own):
        return True
    # It has the word that marks the neighbour, as "first" does beside "last", and not its own.
    is_marked = (theirs - _seen(function) - _LINKING_WORDS) & said and (own - theirs) - said
    return bool(is_marked) or names_another(function, text, neighbour.name)


def _seen(function: Definition) -> set[str]:
    return set(words(f"{function.code} {function.qualified_name}"))


def _unseen(function: Definition, some: set[str]) -> set[str]:
    """Return those words that claim something, and that the function has in no form."""
    if not (some := some - _EMPTY_WORDS):
        return some
    stems = {word.removesuffix("s")[:5] for word in _seen(function)}
    return {word for word in some if word.removesuffix("s")[:5] not in stems}
