"""The rule `renamed-parameter`."""

from collections.abc import Iterator

from defscribe.docstrings import merge
from defscribe.features.check.rule import Fault, Fix, Rule, Subject
from defscribe.features.docstring.update import listed_names


def _find(subject: Subject) -> Iterator[Fault]:
    if not subject.lists_parameters:
        return
    update = subject.update
    for old, new in update.review.renamed.items():
        renamed = merge.with_name_changed(subject.written, old, new)
        fix = None
        if renamed.lines != subject.written.lines:
            fix = Fix(f"Rename the entry `{old}` to `{new}`", renamed)
        yield Fault(f"has `{old}`, which is now `{new}`", _line(subject, old), old, fix)
    for old in dict(update.undecided):
        news = [new for each, new in update.undecided if each == old]
        guess = f"become {listed_names(news, 'or')}" if len(news) <= 3 else "been renamed"
        complaint = f"has `{old}`, which is not a parameter and may have {guess}"
        yield Fault(complaint, _line(subject, old), old)


def _line(subject: Subject, name: str) -> int | None:
    item = subject.item_for(name)
    return item.lines.start if item else None


RULE = Rule(
    name="renamed-parameter",
    summary="an entry has a name that is no parameter's, while a parameter has no entry",
    reason="""
    The parameter was probably renamed, and its description is still good.

    The rename is sure if the two names are spellings of the same words, or if the version in git
    (in an editor, an earlier text) uses the old name just where the new one is used now. `--fix`
    then changes the name and keeps the description. Otherwise the editor offers both to rename the
    entry and to replace it.
    """,
    hint="rename the entry, or remove it and describe the new parameter",
    example='''
    def paint(color):
        """Fill the canvas.

        Args:
            colour: The ink.
        """
        canvas.fill(color)
    ''',
    mended='''
    def paint(color):
        """Fill the canvas.

        Args:
            color: The ink.
        """
        canvas.fill(color)
    ''',
    find=_find,
)
