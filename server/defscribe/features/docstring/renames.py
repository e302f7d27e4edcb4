"""Find which parameters were renamed, from earlier versions of their file."""

from collections.abc import Iterable
from contextlib import suppress

from defscribe.docstrings.spelling import are_opposites
from defscribe.errors import DefscribeError
from defscribe.features.docstring.update import Update
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.uses import shared_uses


def renames_in_history(update: Update, earlier: Iterable[Module]) -> tuple[tuple[str, str], ...]:
    """Return the old and new name of each parameter that is used just where an old one was.

    Args:
        update: A docstring's update, with no renames known yet.
        earlier: Versions of the file, the newest first. They are read only as far as is needed.
    """
    olds = [*update.review.gone, *update.review.doubts]
    news = [entry.name.lstrip("*") for entry in update.review.missing]
    function = update.signature.function if update.signature else None
    renames: dict[str, str] = {}
    if not olds or not news or not function:
        return ()
    with suppress(DefscribeError):  # A version may be past the limits on size or nesting.
        for module in earlier:
            if before := _same_function(module, update):
                for old, new in _matches(before, olds, function, news):
                    renames[old] = new
                    olds.remove(old)
                    news.remove(new)
            if not olds or not news:
                break
    return tuple(renames.items())


def _same_function(module: Module, update: Update) -> Definition | None:
    """Return a function's earlier self: by its name, or if that changed too, by its docstring."""
    definition = update.definition
    assert definition.docstring
    found = module.named(definition.qualified_name)
    if not found:
        text = definition.docstring.value
        same = [
            each for each in module.definitions if each.docstring and each.docstring.value == text
        ]
        found = same[0] if len(same) == 1 else None
    return found.initializer if found and found.is_class else found


def _matches(
    before: Definition, olds: list[str], after: Definition, news: list[str]
) -> list[tuple[str, str]]:
    """Return the pairs of names in which each is the other's one best match."""
    counts = {
        (old, new): shared_uses(before, old, after, new)
        for old in olds
        for new in news
        if not are_opposites(old, new)
    }
    matches = []
    for (old, new), count in counts.items():
        rivals = [n for pair, n in counts.items() if (pair[0] == old) != (pair[1] == new)]
        if count > max(rivals, default=0):
            matches.append((old, new))
    return matches
