import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from defscribe.features.docstring.write import why_no_docstring
from support import documented, last_function

FUNCTION = """\
def f(a: int, b=2, *rest) -> str:
    if a:
        raise KeyError(a)
    return b
"""
STYLES = {
    "google": """Text.

Args:
    a (int): Text.
    b: Text. Defaults to 2.
    *rest: Text.

Returns:
    str: Text.

Raises:
    KeyError: Text.""",
    "numpy": """Text.

Parameters
----------
a : int
    Text.
b
    Text. Defaults to 2.
*rest
    Text.

Returns
-------
str
    Text.

Raises
------
KeyError
    Text.""",
    "sphinx": r"""Text.

:param a: Text.
:type a: int
:param b: Text. Defaults to 2.
:param \*rest: Text.
:return: Text.
:rtype: str
:raises KeyError: Text.""",
}


def docstring_of(text):
    return ast.get_docstring(ast.parse(text).body[-1])


@pytest.mark.parametrize("style", STYLES)
def test_each_style_is_written_and_then_followed(style):
    first = documented(FUNCTION, style=style)
    assert docstring_of(first) == STYLES[style]
    assert docstring_of(documented(first + FUNCTION)) == STYLES[style]


def test_the_setting_wins_over_the_file_and_the_file_over_linters():
    numpy_file = documented(FUNCTION, style="numpy") + FUNCTION
    assert docstring_of(documented(numpy_file, style="google")) == STYLES["google"]
    assert docstring_of(documented(numpy_file, project_style="google")) == STYLES["numpy"]
    assert docstring_of(documented(FUNCTION, project_style="numpy")) == STYLES["numpy"]


def test_the_files_habits_are_followed():
    other = "def g(x: int):\n  '''\n  Do.\n\n  Args:\n    x: It.\n  '''\n"
    assert documented(other + "def f(y: str):\n  pass\n").removeprefix(other) == (
        "def f(y: str):\n  '''\n  Text.\n\n  Args:\n    y: Text.\n  '''\n  pass\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(): x(); y()  # z", 'def f():\n    """Text."""\n    x(); y()  # z'),
        ("def f(): \\\n  x()\n", 'def f():\n    """Text."""\n    x()\n'),
        ("def f():\r\tx()\r", 'def f():\r\t"""Text."""\r\tx()\r'),
        ("class C:\n\tdef m(s): x()", 'class C:\n\tdef m(s):\n\t\t"""Text."""\n\t\tx()'),
        ("def f():\n\n  # why\n  x()\n", 'def f():\n  """Text."""\n\n  # why\n  x()\n'),
        (
            "def f():\n  # type: () -> None\n  x()",
            'def f():\n  # type: () -> None\n  """Text."""\n  x()',
        ),
        ('def f():\n  """ """  # z\n  x()\n', 'def f():\n  """Text."""  # z\n  x()\n'),
        ('def f():\n  """\n  x()\n', 'def f():\n  """Text."""\n  x()\n'),
        ('def f(): ""; x()', 'def f():\n    """Text."""\n    x()'),
        ("def f():", 'def f():\n    """Text."""'),
    ],
)
def test_where_the_docstring_goes(before, after):
    assert documented(before) == after


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("limit", [50, 79, 100])
def test_lines_keep_to_the_limit(style, limit):
    prose = " ".join(["word"] * 30) + "."
    text = documented(FUNCTION, prose, style=style, line_length=limit)
    assert limit - 6 < max(map(len, text.splitlines())) <= limit
    assert text.count("word") == 30 * 6


def test_the_files_own_line_length_is_used():
    wide = f"A = '{'a' * 90}'\n" * 2
    lines = documented(wide + FUNCTION, " ".join(["word"] * 30)).removeprefix(wide).splitlines()
    assert 88 < max(map(len, lines)) <= 100


@given(
    st.text("ab\\\"' {}N", max_size=12),
    st.text("ab\\\"' \n", max_size=12),
    st.sampled_from(list(STYLES)),
    st.sampled_from(["", "def g():\n    '''Do.'''\n"]),
)
def test_no_text_can_break_out_of_the_string(prose, default, style, other):
    before = f"{other}def f(a={default!r}):\n    return a\n"
    tree = ast.parse(documented(before, "A" + prose, style=style))
    assert ("A" + prose).split()[0] in tree.body[-1].body.pop(0).value.value
    assert ast.dump(tree) == ast.dump(ast.parse(before))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('def f():\n    "Mine."\n', "nothing to add"),
        ("def f(a,\n", "unfinished"),
        ("def f(a)\n", "unfinished"),
    ],
)
def test_what_is_left_alone(text, reason):
    assert reason in why_no_docstring(*last_function(text))
