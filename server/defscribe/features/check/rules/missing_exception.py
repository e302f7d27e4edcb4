"""The rule `missing-exception`."""

from collections.abc import Iterator

from defscribe.docstrings.outline import Part
from defscribe.features.check.rule import Fault, Rule, Subject


def _find(subject: Subject) -> Iterator[Fault]:
    if not subject.written.style or "raise" not in subject.definition.code:
        return
    for entry in subject.update.slots:
        if entry.part == Part.RAISES:
            yield Fault(f"does not tell of `{entry.name}`")


RULE = Rule(
    name="missing-exception",
    summary="a docstring with sections leaves out an exception that the function raises",
    reason="""
    A caller cannot handle an exception that they do not know of.

    It covers the classes that the function's own `raise` statements let out; a mention anywhere in
    the docstring is enough. It is off by default, since many projects list only the exceptions
    that a caller should catch.
    """,
    hint="`defscribe doc --update --write` adds the entry",
    example='''
    def wait(seconds):
        """Do nothing for a while.

        Args:
            seconds: How long.
        """
        if seconds < 0:
            raise ValueError(seconds)
        sleep(seconds)
    ''',
    mended='''
    def wait(seconds):
        """Do nothing for a while.

        Args:
            seconds: How long.

        Raises:
            ValueError: If `seconds` is negative.
        """
        if seconds < 0:
            raise ValueError(seconds)
        sleep(seconds)
    ''',
    find=_find,
    is_default=False,
    needs_prose=True,
)
