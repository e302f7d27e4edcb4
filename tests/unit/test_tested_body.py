import textwrap

import pytest

from defscribe.features.body.examples.choose import NotPassedError, write_tested_body
from defscribe.features.body.examples.memorised import is_memorised
from defscribe.features.body.examples.parse import examples_in
from defscribe.features.body.examples.program import program_for
from defscribe.features.body.examples.verdict import UntestableError
from support import last_function

FILE = '''\
import os, math
from missing_package import thing
open({marker!r}, "w")
STEP = 1
{setup}

def pure(a):
    return a + STEP

def impure():
    return os.getcwd()

def unwritten(a): ...

def f(a):
    """Add one.

{examples}
    """
'''
RAISES = "f(1){}\nTraceback (most recent call last):\n{}"
PASSED = "passed its examples: `f`"


@pytest.fixture
def write(scripted, tmp_path):
    """Return the body that is chosen from some, or None, and the message."""

    def run(*bodies, example="f(1)\n2", setup="", newline="\n"):
        marker = tmp_path / "imported"
        rounds = [f"\n    {body}\n" for body in bodies]
        model = scripted(*rounds, *rounds[-1:] * 6)
        examples = textwrap.indent(f">>> {example}", "    ")
        text = FILE.format(marker=str(marker), examples=examples, setup=setup)
        try:
            chosen = write_tested_body(*last_function(text.replace("\n", newline)), model)
            assert chosen.needs_attention == (chosen.message != PASSED)
            result = chosen.body.code, chosen.message
        except NotPassedError as error:
            result = None, str(error)
        assert not marker.exists()
        assert sum(len(request.rows) for request in model.requests) <= 16
        return result

    return run


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_candidate_that_passes_is_taken_with_its_helpers(write, newline):
    good = "return math.floor(pure(a))"
    assert write("return a", good, newline=newline) == (good, PASSED)


@pytest.mark.parametrize(
    ("example", "body"),
    [
        ("x = f(1)\n>>> print(x)\n2", "return a + 1"),
        ("f(1)\n2\n>>> _ + 1\n3", "return a + 1"),
        ("f(1)\n2\n>>> f(open(  # doctest: +SKIP\n9", "return a + 1"),
        ("f(9)  # doctest: +ELLIPSIS\n[0, ..., 8]", "return list(range(a))"),
        ("f(2)  # doctest: +NORMALIZE_WHITESPACE\n[0,\n  1]", "return list(range(a))"),
        ("f([])", "return a[0] if a else None"),
        (RAISES.format("", "KeyError: 1"), "raise KeyError(a)"),
        (RAISES.format("  # doctest: +ELLIPSIS", "KeyError: ..."), "raise KeyError(a)"),
        (RAISES.format(" # doctest: +IGNORE_EXCEPTION_DETAIL", "x.KeyError"), "raise KeyError(a)"),
    ],
)
def test_examples_that_pass(write, example, body):
    assert write(body, example=example) == (body, PASSED)


def test_an_exception_with_another_message_passes_with_a_remark(write):
    body, message = write("raise KeyError(a)", example=RAISES.format("", "KeyError: other"))
    assert body
    assert message.startswith(f"{PASSED}; `f(1)` raised `KeyError: 1`: the right class, but")


@pytest.mark.parametrize(
    ("example", "body", "cause"),
    [
        ("f(1)\n2.0", "return a + 1", "`f(1)` gave `2` instead of `2.0`"),
        ("f(1)", "return a + 1", "gave `2` instead of nothing"),
        ("f(9)\n[0, ..., 8]", "return list(range(a))", "instead of `[0, ..., 8]`"),
        ("f(2)\n[0,   1]", "return list(range(a))", "instead of `[0,   1]`"),
        ("f(1)\n2", "print(a); return a + 1", "gave `1\\n2`"),
        ("f(1)\n2", "raise SystemExit(a)", "raised `SystemExit: 1`"),
        (RAISES.format("", "MyKeyError: 1"), "raise KeyError(a)", "raised `KeyError: 1`"),
        (RAISES.format("", "LookupError: 1"), "raise KeyError(a)", "raised `KeyError: 1`"),
        (RAISES.format("", "re.error: x"), "return struct.pack('z', a)", "`struct.error"),
        (RAISES.format("", "KeyError: 1"), "return a", "gave `1` instead of `KeyError: 1`"),
        ("f(1)\n2", "while a: a += 1", "more than 3 seconds"),
        ("f(1)\n2", "return len(bytes(a << 62)) and 2", "MemoryError"),
        ("f(1)\n2", "return 2", "only repeated the examples' values"),
    ],
)
def test_a_body_that_fails_is_not_written(write, example, body, cause):
    written, message = write(body, example=example)
    assert written is None
    assert message.startswith("failed its examples: `f` is unchanged; ")
    assert cause in message


@pytest.mark.parametrize(
    ("body", "example", "cause"),
    [
        ("return open(a)", "f(1)", "it needs `open`"),
        ("return impure() + a", "f(1)", "it needs `os`"),
        ("return thing(a)", "f(1)", "it needs `missing_package`"),
        ("import socket; return socket.socket(a)", "f(1)", "it needs `socket`"),
        ("return a", "import subprocess", "it needs `subprocess`"),
        ("return a", "f(open('x'))", "it needs `open`"),
        ("return a", "f(1)\n1\n>>> f(2\n3", "the example `f(2` does not parse"),
        ("return a", "f(1)  # doctest: +MADE_UP\n1", "invalid option"),
        ("return a", "f(1) == 1", "needs `True`"),
        ("return a", "f(fixture)\n1", "name 'fixture' is not defined"),
        ("return a", "pure(1)\n2", "the examples never call it"),
        ("return unwritten(a)", "f(1)\n2", "`unwritten`, which has no body yet"),
        ("return BROKEN + a", "f(1)\n2", "ZeroDivisionError"),
        ("return TABLE[a]", "f(1)\n2", "`TABLE` may be set up by `TABLE.update({1: 2})`"),
    ],
)
def test_what_cannot_be_tested_is_not_written(write, body, example, cause):
    setup = "BROKEN = 1 / 0\nTABLE = {}\nTABLE.update({1: 2})"
    written, message = write(body, example=example, setup=setup)
    assert written is None
    assert message.startswith("could not be tested: `f` is unchanged; ")
    assert cause in message


def test_without_examples_to_run_the_likeliest_body_is_written(write):
    body, message = write("return a", example="f(1)  # doctest: +SKIP\n2")
    assert body == "return a"
    assert message.startswith("could not be tested: `f` has no `>>>` examples")


def program(setup):
    return program_for(f"{setup}\ndef f(i):\n    return X[i]\n", examples_in(">>> f(1)\n2"))


@pytest.mark.parametrize(
    "setup",
    [
        "X = {}\nfor i in range(3): X[i] = i",
        "X = {1: []}\nX[1].append(2)",
        "X = {1: 2}\ndel X[1]",
        "X = {1: 2}\nold = X.pop(1)",
        "X = {}\nalias = X\nalias[1] = 2",
        "X = {}\ndef fill(table): table[1] = 2\ndone = fill(X)",
        "X = {}\ndef fill(): X[1] = 2\ndef start(): fill()\nstart()",
        "X = 0\ndef load():\n    global X\n    X = {}\nload()",
        "X = {}\ndef register(g): X[1] = g\n@register\ndef other(): pass",
        "X = {}\ndef named(n): return lambda g: X.setdefault(n, g)\n@named(1)\nclass C: pass",
        "class R:\n    def on(self, n): self.n = n\nX = R()\nhandler = X.on(1)",
        "class X:\n    def __init_subclass__(cls): pass\nclass Plugin(X): pass",
        "try:\n    import json as X\nexcept ImportError:\n    X = None",
        "X = 1\nif 1 < 2:\n    import json as X",
        "from tables import *",
        "X = {}\nfrom local_settings import *",
        "import random as X\nX.seed(0)",
    ],
)
def test_set_up_that_cannot_be_copied(setup):
    with pytest.raises(UntestableError, match="`X` may be set up by"):
        program(setup)


@pytest.mark.parametrize(
    "other",
    [
        "for i in range(3): print(i, X)",
        "if __name__ == '__main__':\n    X.clear()",
        "if TYPE_CHECKING:\n    from tables import X",
        "try:\n    import numpy\nexcept ImportError:\n    pass",
        "size = len(X)\nfirst = X.get(1)",
        "def later(): X.clear()",
        "class Other:\n    def clear(self): X.clear()",
    ],
)
def test_code_that_leaves_the_set_up_alone_is_left_out(other):
    copied = program(f"X = {{}}\nX[1] = 2\n{other}")
    assert copied == "X = {}\nX[1] = 2\ndef f(i):\n    return X[i]"


def test_a_star_import_from_a_computing_module_is_copied():
    assert program("from math import *\nX = [pi]").startswith("from math import *\n")


DOUBLES = ">>> f(4)\n8\n>>> f(7)\n14"
PRIMES = ">>> f(7)\nTrue\n>>> f(11)\nTrue\n>>> f(8)\nFalse"


@pytest.mark.parametrize(
    ("docstring", "code", "expected"),
    [
        (">>> f(4)\n8", "result = 8\nreturn result", True),
        (">>> f(4)\n8", "assert a\nreturn 8", True),
        (DOUBLES, "return {4: 8, 7: 14}[a]", True),
        (DOUBLES, "table = {4: 8, 7: 14}\nreturn table.get(a)", True),
        (DOUBLES, "if a == 4:\n    return 8\nif a == 7:\n    return 14\nreturn a", True),
        (DOUBLES, "return 8 if a == 4 else 14", True),
        (">>> f([1, 2])\n3", "if a == [1, 2]:\n    return 3\nreturn 0", True),
        (PRIMES, "return a in (7, 11)", True),
        (DOUBLES, "return a * 2", False),
        (">>> f(0)\n'even'\n>>> f(3)\n'odd'", "return 'even' if a % 2 == 0 else 'odd'", False),
        (">>> f(0)\n0\n>>> f(3)\n1", "if a == 0:\n    return 0\nreturn 1 if a > 0 else -1", False),
        (">>> f(0)\n1", "if a == 0:\n    return 1\nreturn a * f(a - 1)", False),
        (">>> f(2)\nTrue", "if a == 2:\n    return True\nreturn a % 2 == 1", False),
        (">>> f('V')\n5", "return {'I': 1, 'V': 5, 'X': 10}[a]", False),
        ("Tell if it is yes.\n\n>>> f('yes')\nTrue", "return a == 'yes'", False),
        (">>> f(-3)\n-1", "if a < 0:\n    return -1\nreturn 1", False),
        (">>> f(3)\nTrue", "if a < 0:\n    raise ValueError\nreturn True", False),
    ],
)
def test_a_body_that_only_knows_the_examples(docstring, code, expected):
    _, function = last_function(f"def f(a):\n    {docstring!r}")
    assert is_memorised(function, code, examples_in(docstring)) is expected
