import ast
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from defscribe.errors import LeftAloneError
from defscribe.features.docstring.update import staleness
from defscribe.features.docstring.write import why_no_docstring
from defscribe.syntax.module import Module
from support import documented, last_function

STYLES = ("google", "numpy", "sphinx")
GOOGLE = '''\
def f({}):
    """Mine,  with \\\\d spaces.

    Args:
        path (str): Where,
          oddly wrapped.
        count: How many.

    Example:
        >>> f(1)
    """
'''
PATH = "        path (str): Where,\n          oddly wrapped.\n"
COUNT = "        count: How many.\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("signature", "entries"),
    [
        ("path, count", PATH + COUNT),
        ("count, path", COUNT + PATH),
        ("path, new, count", PATH + "        new: Text.\n" + COUNT),
        ("new, path, count", "        new: Text.\n" + PATH + COUNT),
        ("path", PATH),
        ("file_path, count", PATH.replace("path", "file_path") + COUNT),
        ("where: str, count", PATH.replace("path", "where") + COUNT),
        ("path, colour", PATH + "        colour: Text.\n"),
        ("path, **options", PATH + COUNT),
    ],
)
def test_the_entries_follow_the_signature_and_nothing_else_changes(signature, entries, newline):
    before = GOOGLE.format(signature)
    after = before.replace(PATH + COUNT, entries)
    assert documented(before.replace("\n", newline)) == after.replace("\n", newline)


def test_an_emptied_section_goes_and_new_ones_come_before_the_examples():
    after = documented(GOOGLE.format("") + "    if x:\n        raise KeyError\n    return 1\n")
    assert ast.get_docstring(ast.parse(after).body[0]).endswith(
        "spaces.\n\nReturns:\n    Text.\n\nRaises:\n    KeyError: Text.\n\nExample:\n    >>> f(1)"
    )


@pytest.mark.parametrize("style", STYLES)
@given(st.lists(st.sampled_from(["ant", "bee: int", "cow", "dog: str"]), unique=True), st.data())
def test_an_update_gives_what_writing_anew_would(style, old, data):
    new = data.draw(st.permutations([*old[1:], "elk"]))
    header = "def f({}):\n".format
    written = documented(header(", ".join(old)) + "    return 1\n", style=style)
    updated = documented(header(", ".join(new)) + written.partition("\n")[2])
    assert updated == documented(header(", ".join(new)) + "    return 1\n", style=style)
    assert "nothing to add" in why_no_docstring(*last_function(updated))


@pytest.mark.parametrize("literal", ['"Mine."', "'''Mine.'''", '"""Mine.\n    """'])
def test_a_one_line_docstring_is_not_stale_but_can_be_filled_out(literal):
    text = f"def f(a):\n    {literal}  # kept\n"
    assert staleness(*last_function(text)) == []
    assert re.sub("['\"]{3}", "|", documented(text)) == (
        "def f(a):\n    |Mine.\n\n    Args:\n        a: Text.\n    |  # kept\n"
    )


@pytest.mark.parametrize(
    ("header", "docstring", "complaints"),
    [
        ("def f(a, b):", ":param a: A.", ["lacks `b`"]),
        ("def f(a):", ":param a: A.\n:param int z: Z.", ["has `z`, which is not a parameter"]),
        ("def f(size):", ":param sizes: A.", ["has `sizes`, which is now `size`"]),
        ("def f(a, *rest, _hidden):", ":param a: A.", []),
        ("def f(a, **more):", ":param a: A.\n:param z: Z.", []),
        ("@renamed('z')\ndef f(a):", ":param a: A.\n:param z: Z.", []),
        ("def f(a):", "Do it to a.\n\n:raises KeyError: Always.", []),
        ("def f(a):", "Do.\n\nArgs:\n    a: A.\n    Note: slow.", []),
        ("def f(a, b):", "Do.\n\nArguments:\n\na - in a style of my own", []),
        ("def f(a):", "See :func:`g`.\n\n:raises KeyError: Always.", []),
        ("def f(x):", "Do.\n\n:return: It.", ["lacks `x`"]),
        ("def f():", "Do.\n\nParameters\n----------\nNone", []),
        ("def f(x, y):", "Do.\n\nParameters\n----------\nx, y : int\n    Both.", []),
    ],
)
def test_what_is_stale(header, docstring, complaints):
    text = f'{header}\n    """' + docstring.replace("\n", "\n    ") + '\n    """\n'
    assert staleness(*last_function(text)) == complaints


def test_a_raises_entry_stays():
    text = (
        'def f():\n    """Do.\n\n    Raises:\n        OSError: From a callee.\n    """\n    g()\n'
    )
    assert documented(text) == text


@pytest.mark.parametrize("old", STYLES)
@pytest.mark.parametrize("new", STYLES)
def test_conversion_between_styles(old, new):
    code = "def f(a: int, *rest) -> str:\n    if a:\n        raise KeyError\n    return a\n"
    after, fresh = (
        documented(documented(code, style=old), style=new, convert=True),
        documented(code, style=new),
    )
    assert ast.dump(ast.parse(after)) == ast.dump(ast.parse(fresh))


def test_conversion_keeps_lists_and_examples():
    text = GOOGLE.format("path, count").replace(
        "many.\n", "many:\n\n            - one\n              two\n"
    )
    assert ast.get_docstring(
        ast.parse(documented(text, style="numpy", convert=True)).body[0]
    ).endswith("count\n    How many:\n\n    - one\n      two\n\nExample\n-------\n>>> f(1)")


def test_what_cannot_be_converted_whole_is_left_alone():
    with pytest.raises(LeftAloneError, match="sphinx style has nothing for its `example`"):
        documented(GOOGLE.format("path, count"), style="sphinx", convert=True)


CLASS = """\
class C:
    limit: int = 3
    def __init__(self, size: int):
        self.size, self._own = 1, 2
        self.items: list = []
"""


def sections(text, name, **settings):
    told = Module(documented(text, name=name, **settings)).named(name).docstring.value
    return [line.strip().removesuffix(": Text.") for line in told.splitlines()[1:] if line]


def test_a_class_lists_its_attributes_and_init_its_parameters():
    assert sections(CLASS, "C") == ["Attributes:", "limit (int)", "items (list)"]
    assert sections(CLASS, "C.__init__") == ["Args:", "size (int)"]
    assert sections("@dataclass\nclass D:\n    a: int\n    b = 1\n" + CLASS, "D") == [
        "Attributes:",
        "a (int)",
        "b",
    ]


def test_init_parameters_go_where_the_project_puts_them():
    other = 'class B:\n    """B.\n\n    Args:\n        x: X.\n    """\n'
    other += "    def __init__(self, x): pass\n"
    for text, settings in ((other + CLASS, {}), (CLASS, {"project_init_in_class": True})):
        assert sections(text, "C", **settings)[:2] == ["Args:", "size (int)"]
        assert sections(text, "C.__init__", **settings) == []
    assert sections(other.replace("self, x", "self, x, y"), "B") == ["Args:", "x: X.", "y"]
