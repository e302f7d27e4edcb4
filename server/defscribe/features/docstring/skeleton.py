"""A docstring's structure, with a placeholder wherever prose is due."""

from dataclasses import replace

from defscribe.docstrings.outline import MAX_ENTRIES, Docstring
from defscribe.errors import UnusableOutputError

PLACEHOLDER = "TODO"


def with_placeholders(slots: Docstring) -> Docstring:
    """Return some slots with the placeholder for their prose.

    Raises:
        UnusableOutputError: If there are too many.
    """
    if len(slots) > MAX_ENTRIES:
        raise UnusableOutputError(f"the docstring would have more than {MAX_ENTRIES} entries")
    return tuple(replace(slot, text=f"{PLACEHOLDER}.") for slot in slots)
