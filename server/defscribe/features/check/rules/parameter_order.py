"""The rule `parameter-order`."""

from collections.abc import Iterator
from itertools import pairwise

from defscribe.docstrings import merge
from defscribe.docstrings.outline import Part
from defscribe.features.check.rule import Fault, Fix, Rule, Subject


def _find(subject: Subject) -> Iterator[Fault]:
    if not subject.lists_parameters or not (signature := subject.plain_update.signature):
        return
    # `*args` and `**kwargs` keep their stars here, so they may stand anywhere.
    places = {entry.name: place for place, entry in enumerate(signature.parameters)}
    for section in subject.sections(Part.PARAMETERS):
        lines: dict[str, int] = {}
        for item in section.items:
            if not item.is_type and item.names and item.names[0] in places:
                lines.setdefault(item.names[0], item.lines.start)
        for earlier, later in pairwise(lines):
            if places[earlier] > places[later]:
                result = merge.in_order(subject.written, signature.names)
                is_sorted = result.bare[section.lines.start : section.lines.stop] != [
                    subject.written.bare[number] for number in section.lines
                ]
                fix = Fix("Put the entries in order", result) if is_sorted else None
                complaint = f"has `{later}` after `{earlier}`, but the signature has it before"
                yield Fault(complaint, lines[later], later, fix)
                break


RULE = Rule(
    name="parameter-order",
    summary="the entries are not in the order of the signature",
    reason="""
    A caller who follows the docstring passes the arguments in the wrong places.

    Each section is compared by itself. `--fix` moves whole entries, unless prose stands between
    them or one refers to its place ("as above").
    """,
    hint="move the entry",
    example='''
    def copy(source, target):
        """Copy a file.

        Args:
            target: Where it goes.
            source: Where it is.
        """
        target.write_bytes(source.read_bytes())
    ''',
    mended='''
    def copy(source, target):
        """Copy a file.

        Args:
            source: Where it is.
            target: Where it goes.
        """
        target.write_bytes(source.read_bytes())
    ''',
    find=_find,
)
