import ast

import pytest

from defscribe.features.docstring.update import Revision
from support import documented, revised

STYLES = ("google", "numpy", "sphinx")
CONVERT = Revision(update=False, convert=True)


def convert(docstring, style, header="def f(a)"):
    """Return a docstring's text below its summary after a conversion, and what was reported."""
    text = f'{header}:\n    r"""Do it.\n\n    ' + docstring.replace("\n", "\n    ") + '\n    """\n'
    after, notes = revised(text, revision=CONVERT, style=style, line_length=79)
    return ast.get_docstring(ast.parse(after).body[0]).partition("\n\n")[2], notes


@pytest.mark.parametrize("old", STYLES)
@pytest.mark.parametrize("new", STYLES)
def test_conversion_gives_what_writing_anew_would(old, new):
    code = "def f(a: int, *rest) -> str:\n    if a:\n        raise KeyError\n    return a\n"
    after = documented(documented(code, style=old), style=new, revision=CONVERT)
    assert ast.dump(ast.parse(after)) == ast.dump(ast.parse(documented(code, style=new)))


@pytest.mark.parametrize(
    ("before", "style", "after"),
    [
        (
            "Args:\n    a: Many:\n\n        - one\n          two\n\nExample:\n    >>> f(1)",
            "numpy",
            "Parameters\n----------\na\n    Many:\n\n    - one\n      two\n\n"
            "Example\n-------\n>>> f(1)",
        ),
        (":return: It.", "numpy", "Returns\n-------\n:\n    It."),
        (":rtype: float", "google", "Returns:\n    float:"),
        (
            "Returns\n-------\nm : float\n    The mean.",
            "google",
            "Returns:\n    float: m -- The mean.",
        ),
        ("Raises:\n    :exc:`~a.B`: If so.", "numpy", "Raises\n------\n:exc:`~a.B`\n    If so."),
        (":param a: A.\n:type a: :class:`B`", "google", "Args:\n    a (:class:`B`): A."),
        (
            "Parameters\n----------\na : int, default: 3\n    A.",
            "google",
            "Args:\n    a (int, default 3): A.",
        ),
        ("Args:\n    a: A.\n\n:return: It.", "google", "Args:\n    a: A.\n\nReturns:\n    It."),
        ("Keyword Args:\n    b: B.", "numpy", "Other Parameters\n----------------\nb\n    B."),
    ],
)
def test_only_the_form_changes(before, style, after):
    assert convert(before, style) == (after, [])


def test_nothing_is_added_but_the_annotation_that_numpy_style_needs():
    after = convert("Returns:\n    It.", "numpy", "def f(a: int) -> str")
    assert after == ("Returns\n-------\nstr\n    It.", [])


def test_prose_is_wrapped_again_only_where_it_would_not_fit():
    words = " ".join(["word"] * 14)
    text, _ = convert(
        f"Parameters\n----------\na : int\n    {words}\n    end.\n    x: one", "google"
    )
    assert max(map(len, text.split("\n"))) <= 75
    assert text.endswith("word end.\n        x: one")


@pytest.mark.parametrize(
    ("before", "style", "reason"),
    [
        ("Args:\n    a: A.\n\nExample:\n    f(1)", "sphinx", "nothing for its `example`"),
        ("Args:\n    a: A.\n\nA remark.", "numpy", "text follows"),
        ("Returns:\n    int: One.\n    str: Two.", "numpy", "several results"),
        (":return: It is one of: a, b", "google", "not a plain list"),
        (":param int a: A.\n:type a: str", "google", "two types"),
        ("Args:\n    a: A\n    wrapped line.", "numpy", "not a plain list"),
    ],
)
def test_what_cannot_be_converted_whole_is_left_alone(before, style, reason):
    after, [note] = convert(before, style)
    assert after == before
    assert reason in note
