"""The rule `wrong-style`."""

from collections.abc import Iterator
from contextlib import suppress

from defscribe.docstrings.layout import layout_for
from defscribe.errors import LeftAloneError
from defscribe.features.check.rule import Fault, Fix, Rule, Subject

_NAMES = {"google": "Google", "numpy": "NumPy", "sphinx": "Sphinx"}


def _find(subject: Subject) -> Iterator[Fault]:
    settings, written = subject.surroundings.settings, subject.written
    if not settings.style:
        return
    foreign = [each for each in written.sections if each.part and each.style != settings.style]
    if not (section := next((each for each in foreign if each.items), None)):
        return
    fix = None
    with suppress(LeftAloneError):
        layout = layout_for(subject.module, subject.definition, settings)
        result = subject.update.converted(written, layout)
        fix = Fix(f"Convert to {_NAMES[settings.style]} style", result, is_safe=False)
    complaint = f"has a section in {_NAMES[section.style]} style, not {_NAMES[settings.style]}"
    yield Fault(complaint, section.lines.start, fix=fix)


RULE = Rule(
    name="wrong-style",
    summary="a section is not in the style that the project has set",
    reason="""
    A documentation tool that is set for one style shows the others as plain text.

    It applies only where `style` is set, here to `google`. `--fix` leaves the style alone;
    `--convert` and the editor's quick fix change it.
    """,
    hint="`defscribe doc --convert --write` converts it",
    example='''
    def wait(seconds):
        """Do nothing for a while.

        :param seconds: How long.
        """
        sleep(seconds)
    ''',
    mended='''
    def wait(seconds):
        """Do nothing for a while.

        Args:
            seconds: How long.
        """
        sleep(seconds)
    ''',
    find=_find,
)
