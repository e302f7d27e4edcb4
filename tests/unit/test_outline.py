import ast
import inspect

import pytest

from defscribe.errors import DefscribeError
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import MAX_CHARACTERS, Module
from support import cursor

TARGET = "def target(a, b=1):\n    if a:\n        raise KeyError(a)\n    return b\n"
LATER = '\n\ndef later():\n    """Isn\'t #1."""\n    x = """\n    y"""\n'
HALF_TYPED = [
    "x = call(\n",
    "x = [1,\n     2,\n",
    "x = call(1))\n",
    "x = 'open\n",
    'x = f"{open\n',
    "x =\n",
    "if x\n",
    "for item in\n",
    "x.\n",
    "def broken(a,\n",
    "class Broken(\n",
    "%matplotlib inline\n",
    "print 'two'\n",
    "<<<<<<< HEAD\n",
    'def started():\n    """\n    return 1\n',
    'def started():\n    """Half a sentence\n    return 1\n',
]


@pytest.mark.parametrize("library", ["argparse", "typing", "dataclasses", "asyncio.base_events"])
def test_the_outline_is_the_one_that_python_sees(library):
    text = inspect.getsource(__import__(library, fromlist=["_"]))
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    nodes = sorted(
        (n for n in ast.walk(ast.parse(text)) if isinstance(n, kinds)), key=lambda n: n.lineno
    )
    module = Module(text)
    assert [
        (
            each.name,
            each.line,
            module.line_of(each.end) + 1,
            each.docstring and each.docstring.value,
        )
        for each in module.definitions
    ] == [
        (n.name, n.lineno, n.end_lineno, ast.get_docstring(n) and ast.get_docstring(n).strip())
        for n in nodes
    ]


@pytest.mark.parametrize("junk", HALF_TYPED)
@pytest.mark.parametrize("layout", ["{junk}\n{target}{later}", "{target}\n{junk}{later}"])
def test_half_typed_code_elsewhere_changes_nothing(junk, layout):
    module = Module(layout.format(junk=junk, target=TARGET, later=LATER))
    assert module.named("target").code == TARGET.strip()
    assert facts_of(module.named("target")) == facts_of(Module(TARGET).named("target"))
    assert module.named("later").docstring.value == "Isn't #1."


@pytest.mark.parametrize("junk", [j for j in HALF_TYPED if j.count("\n") == 1 and "roken" not in j])
def test_a_half_typed_line_in_the_body_keeps_the_facts(junk):
    function = Module(TARGET.replace("    if a:", f"    {junk}    if a:")).named("target")
    assert facts_of(function) == facts_of(Module(TARGET).named("target"))


@pytest.mark.parametrize(
    "line",
    ['x = f"{d["#("]}"', 'x = f"{\n1}"', "x = f'{{'", "x = '\\\ndef no(): pass'", "x = 1 \\\n+ 2"],
)
def test_strings_and_continuations_are_one_line(line):
    module = Module(f"def f():\n    {line}\n    return x\n")
    assert [len(each.body) for each in module.definitions] == [2]


def test_a_docstring_that_quotes_a_header_is_still_closed():
    text = 'def f():\n    """Use:\n\ndef g():\n    """\n    return 1\n'
    assert [each.name for each in Module(text).definitions] == ["f"]


@pytest.mark.parametrize(
    ("body", "is_documented"),
    [
        ("'one'", True),
        ("('one'\n 'two')", True),
        ("R'''one'''; x = 1", True),
        ("# note\n    u'one'", True),
        ("f'one'", False),
        ("b'one'", False),
        ("'one'.strip()", False),
        ("'one', 'two'", False),
        ('"""  """', False),
    ],
)
def test_what_counts_as_a_docstring(body, is_documented):
    assert Module(f"def f():\n    {body}\n").definitions[0].is_documented == is_documented


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("$0@cache\ndef f(): pass\n", "f"),
        ("class C:\n$0    def m(self): pass\n", "m"),
        ("def f():\n    def g(): pass\n    $0return g\n", "f"),
        ("def f():\n    $0", "f"),
        ("class C:\n    def m(self):\n        $0\n    def n(self): pass\n", "m"),
        ("def f(): pass\n$0x = 1\n", None),
        ("def f(): pass\n\n\n$0", None),
        ("class C:\n    def m(self): pass\n    x = $01\n", None),
    ],
)
def test_the_function_at_a_cursor(marked, name):
    text, offset = cursor(marked)
    assert getattr(Module(text).function_at(offset), "name", None) == name


def test_input_past_the_limits_is_refused():
    with pytest.raises(DefscribeError, match="more than 5,000,000 characters"):
        Module("#" * (MAX_CHARACTERS + 1))
    with pytest.raises(DefscribeError, match="nested more than"):
        Module("".join(f"{' ' * depth}def f():\n" for depth in range(200))).named("f")
