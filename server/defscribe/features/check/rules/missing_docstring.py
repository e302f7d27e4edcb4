"""The rule `missing-docstring`. The plan that writing follows too decides what it reports."""

from defscribe.features.check.rule import Rule
from defscribe.features.docstring.plan import MISSING_DOCSTRING

RULE = Rule(
    name=MISSING_DOCSTRING,
    summary="a public module, class or function has no docstring",
    reason="""
    A reader who finds no docstring has to read the code.

    None is due for a dunder, a test, the `__init__` of a documented class, an overload, a setter,
    an override (also of a class in the standard library), or what gets its `__doc__` by an
    assignment or from a decorator such as `@wraps`. A file with no definitions needs none either.
    `--all` adds private and nested definitions, dunders and tests.
    """,
    hint="`defscribe doc --write` writes it",
    example="""
    def area(width, height):
        return width * height
    """,
    mended='''
    def area(width, height):
        """Return the area of a rectangle."""
        return width * height
    ''',
    find=lambda subject: (),
    needs_prose=True,
)
