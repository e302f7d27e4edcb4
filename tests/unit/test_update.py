import ast
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from checking import complaints_about
from defscribe.features.docstring.write import why_no_docstring
from defscribe.syntax.module import Module
from support import documented, last_function, revised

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
        ("Path, count", PATH.replace("path", "Path") + COUNT),
        ("file_path, count", PATH + COUNT),
        ("where: str, count", PATH + COUNT),
        ("path, colour", PATH + COUNT),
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
    # One parameter goes, and then another comes. Both at once might be a rename.
    shorter = documented(header(", ".join(old[1:])) + written.partition("\n")[2])
    updated = documented(header(", ".join(new)) + shorter.partition("\n")[2])
    assert updated == documented(header(", ".join(new)) + "    return 1\n", style=style)
    assert "nothing to add" in why_no_docstring(*last_function(updated))


@pytest.mark.parametrize("literal", ['"Mine."', "'''Mine.'''", '"""Mine.\n    """'])
def test_a_one_line_docstring_is_not_stale_but_can_be_filled_out(literal):
    text = f"def f(a):\n    {literal}  # kept\n"
    assert complaints_about(*last_function(text)) == []
    assert re.sub("['\"]{3}", "|", documented(text)) == (
        "def f(a):\n    |Mine.\n\n    Args:\n        a: Text.\n    |  # kept\n"
    )


@pytest.mark.parametrize(
    ("header", "docstring", "complaints"),
    [
        ("def f(a, b):", ":param a: A.", ["lacks `b`"]),
        ("def f(a):", ":param a: A.\n:param int z: Z.", ["has `z`, which is not a parameter"]),
        ("def f(color):", ":param colour: A.", ["has `colour`, which is now `color`"]),
        ("def f(a, *rest, _hidden):", ":param a: A.", []),
        ("def f(a, **more):", ":param a: A.\n:param z: Z.", []),
        ("@renamed('z')\ndef f(a):", ":param a: A.\n:param z: Z.", []),
        ("def f(a):", "Do it to a.\n\n:raises KeyError: Always.", []),
        ("def f(a):", "Do.\n\nArgs:\n    a: A.\n    Note: slow.", []),
        ("def f(a, b):", "Do.\n\nArguments:\n\na - in a style of my own", []),
        ("def f(a):", "See :func:`g`.\n\n:raises KeyError: Always.", []),
        ("def f(x):", "Do.\n\n:return: It.", []),
        ("def f():", "Do.\n\nParameters\n----------\nNone", []),
        ("def f(x, y):", "Do.\n\nParameters\n----------\nx, y : int\n    Both.", []),
    ],
)
def test_what_is_stale(header, docstring, complaints):
    text = f'{header}\n    """' + docstring.replace("\n", "\n    ") + '\n    """\n'
    assert complaints_about(*last_function(text)) == complaints


def test_a_raises_entry_stays():
    text = (
        'def f():\n    """Do.\n\n    Raises:\n        OSError: From a callee.\n    """\n    g()\n'
    )
    assert documented(text) == text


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


def function(signature, docstring, body="pass"):
    text = docstring.replace("\n", "\n    ").replace("    \n", "\n")
    return f'{signature}:\n    r"""Do it.\n\n    {text}\n    """\n    {body}\n'


def test_a_removal_is_reported_with_its_words():
    after, [note] = revised(
        function("def f(a)", "Args:\n    a: One.\n    b (int): Two\n      more.")
    )
    assert after == function("def f(a)", "Args:\n    a: One.")
    assert note.endswith('`b` is removed, as it is no parameter: "b (int): Two more."')


@pytest.mark.parametrize(
    ("signature", "docstring", "body", "reason"),
    [
        ("def f(a, **more)", ":param a: A.\n:param b: B.", "pass", "`**more` may take it"),
        ("def f(a, *more)", ":param a: A.\n:param b: B.", "pass", "`*more` may take it"),
        ("@wrap\ndef f(a)", ":param a: A.\n:param b: B.", "pass", "`@wrap` may take it"),
        ("def f(a)", ":param a: A.\n:param b: B.", "def g(b): pass", "inside takes it"),
        ("def f(a)", "Args:\n    a: A.\n    b: B.", "print(a == 'b')", "may be a choice"),
        ("def f(a)", "Args:\n    a: Either\n    b: B.", "pass", "part of the text above"),
        ("def f(a)", "Args:\n    a (str): a text.\n    b: more.", "pass", "part of the text above"),
        ("def f(a)", "Args:\n    a: A.\n\n    The modes.\n\n    b: B.", "pass", "text above"),
        ("def f(a)", "Args:\n    a: A.\n    b - B.", "pass", "not in the form"),
        ("def f(a)", "Args:\n    a, b: Both.", "pass", "also about a parameter"),
        ("def f(a)", ":param a: A.\n:param b: B.\nA remark.", "pass", "not in the form"),
        ("def f(a)", ":param a: A.\n:param b: No longer used.", "pass", "is gone"),
        ("def f(a)", ":param a: A.\n:param b: Like %s.", "pass", "placeholder"),
        ("def f(a)", ":param a: A.\n\nThe hook gets:\n\n:param b: B.", "pass", "another function"),
    ],
)
def test_in_doubt_an_entry_stays_and_is_reported(signature, docstring, body, reason):
    text = function(signature, docstring, body)
    after, [note] = revised(text, name="f")
    assert after == text
    assert "`b`" in note
    assert reason in note


@pytest.mark.parametrize(
    "docstring",
    [
        "Args:\n    a: A.\n\n:param b: B.\n:return: It.",
        "Parameters\n----------\na : int\n    A.\n\nKeyword Arguments:\n    b: B.\n\nReturns: it",
        "Args:\n    - a: A.\n    - b (int) -- B.\n\n@return: It.",
        ":param a: A.\n:param: b is second\n:rtype: int",
        "Args:\n    a: A.\n    {others}",
        "Arguments:\n\na - one\nb - two",
        "Args:\n    a: A.\n    b: B.\n\nReturns whatever came first.",
        "Parameters\n----------\na / b : int\n    Both.\n\nReturns\n-------\nint",
    ],
)
def test_what_is_described_in_any_form_is_not_described_again(docstring):
    text = function("def f(a, b)", docstring, "return a")
    assert revised(text) == (text, [])


def test_a_new_entry_does_not_part_another_from_its_choices():
    choices = "Args:\n    mode: One of\n    fast: quick.\n    exact: slow."
    after = documented(function("def f(mode, size)", choices))
    assert after == function("def f(mode, size)", f"{choices}\n    size: Text.")


def test_a_new_entry_takes_the_style_of_its_section():
    mixed = "Args:\n    a: A.{}\n\n:return: It.\n:raises E: Never."
    after = documented(function("def f(a, b)", mixed.format(""), "return a"))
    assert after == function("def f(a, b)", mixed.format("\n    b: Text."), "return a")


def test_entries_that_refer_to_each_other_keep_their_order():
    text = function("def f(b, a)", "Args:\n    a: A.\n    b: As above.")
    assert documented(text) == text


def test_a_template_still_formats():
    text = function("@fill(kind='x')\ndef f(a, b: set = {1}, c='%')", "Args:\n    a: A {kind}.")
    after = ast.get_docstring(ast.parse(documented(text, "Is 5% of `{x}`.")).body[0])
    assert "b (set): Is 5 percent of ...." in after.format(kind="x") % ()


@pytest.mark.parametrize(
    "decorator", ["@cli.command()", "@app.get('/')", "@mcp.tool", "@pytest.fixture"]
)
def test_what_a_framework_calls_gets_only_a_summary(decorator):
    code = f"{decorator}\ndef f(a):\n"
    assert documented(code + "    return a\n") == code + '    """Text."""\n    return a\n'


def test_a_function_that_tests_something_is_no_test():
    assert "Args:" in documented("def test_connection(host):\n    return ping(host)\n")
    assert "Args:" not in documented("def test_ping(host):\n    assert ping(host)\n")
