"""A docstring apart from any style: entries whose facts come from syntax, each with its prose."""

from dataclasses import dataclass
from enum import IntEnum

from defscribe.syntax.facts import Facts

# A docstring with more entries than this is neither written nor compared with its signature.
MAX_ENTRIES = 300


class Part(IntEnum):
    """The parts of a docstring, in the order in which they are written."""

    SUMMARY = 0
    PARAMETERS = 1
    ATTRIBUTES = 2
    RETURNS = 3
    YIELDS = 4
    RAISES = 5


@dataclass(frozen=True)
class Entry:
    """One thing that a docstring describes. Without `text`, it is a slot for the model to fill.

    Attributes:
        part: The part that it belongs to.
        name: The parameter's, attribute's or exception's name.
        annotation: The type that the signature gives.
        evident_type: The type that the code shows, for a style that must name one.
        default: The code of a parameter's default value.
        text: One sentence of prose.
    """

    part: Part
    name: str = ""
    annotation: str = ""
    evident_type: str = ""
    default: str = ""
    text: str = ""


Docstring = tuple[Entry, ...]


def outline(facts: Facts) -> Docstring:
    """Return the entries that a docstring needs, with no prose yet."""
    results = ((Part.RETURNS, facts.returns), (Part.YIELDS, facts.yields))
    return (
        Entry(Part.SUMMARY),
        *(Entry(Part.PARAMETERS, p.name, p.annotation, "", p.default) for p in facts.parameters),
        *(Entry(Part.ATTRIBUTES, each.name, each.annotation) for each in facts.attributes),
        *(Entry(part, "", r.annotation, r.evident_type) for part, r in results if r),
        *(Entry(Part.RAISES, name) for name in facts.raises),
    )
