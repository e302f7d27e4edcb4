"""The rule `unknown-parameter`."""

from collections.abc import Iterator

from defscribe.docstrings.outline import Part
from defscribe.features.check.removal import entry_to_remove
from defscribe.features.check.rule import Fault, Rule, Subject


def _find(subject: Subject) -> Iterator[Fault]:
    for name in subject.update.removals if subject.lists_parameters else ():
        complaint = f"has `{name}`, which is not a parameter"
        yield entry_to_remove(subject, Part.PARAMETERS, name, complaint)


RULE = Rule(
    name="unknown-parameter",
    summary="an entry is about a parameter, or a dataclass's field, that is gone",
    reason="""
    A caller who passes it gets a `TypeError`.

    An entry is not reported if `**kwargs`, an overload, a decorator or a metaclass may take the
    name, if it says that the parameter is gone, or if it may be part of the text above it. `--fix`
    leaves it, since its words would be lost; `--update` and the editor's quick fix remove it and
    show them.
    """,
    hint="remove the entry",
    example='''
    def area(side):
        """Return the area of a square.

        Args:
            side: Its length.
            colour: The ink.
        """
        return side * side
    ''',
    mended='''
    def area(side):
        """Return the area of a square.

        Args:
            side: Its length.
        """
        return side * side
    ''',
    find=_find,
)
