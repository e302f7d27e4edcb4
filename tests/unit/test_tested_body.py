import pytest

from defscribe.features.body.examples.choose import write_tested_body
from support import last_function

FILE = '''\
import os, math
from missing_package import thing
open({marker!r}, "w")
STEP = 1

def pure(a):
    return a + STEP

def impure():
    return os.getcwd()

def f(a):
    """Add one.

    >>> {example}
    """
'''


@pytest.fixture
def write(scripted, tmp_path):
    def run(*bodies, example="f(1)\n    2"):
        marker = tmp_path / "imported"
        rounds = [f"\n    {body}\n" for body in bodies]
        model = scripted(*rounds, *rounds[-1:] * 6)
        text = FILE.format(marker=str(marker), example=example)
        body, verdict = write_tested_body(*last_function(text), model)
        assert not marker.exists()
        assert sum(len(request.rows) for request in model.requests) <= 16
        return body.code, verdict.removeprefix("the body of `f` ")

    return run


def test_the_candidate_that_passes_is_taken_with_its_helpers(write):
    good = "return math.floor(pure(a))"
    assert write("return a", good) == (good, "passed its examples")


@pytest.mark.parametrize(
    "example",
    [
        "f(1) == 2",
        "f(1)\n    2.0",
        "x = f(1)\n    >>> print(x)\n    2",
        "f('')\n    Traceback (most recent call last):\n    TypeError: other words",
    ],
)
def test_examples_as_people_write_them(write, example):
    assert write("return a * 3", "return a + 1", example=example)[0] == "return a + 1"


@pytest.mark.parametrize(
    "body", ["return a", "while a: a += 1", "return len(bytes(a << 33)) and 2"]
)
def test_a_wrong_endless_or_greedy_body_fails(write, body):
    assert write(body) == (
        body,
        "failed its examples, as did every other that was tried (1 in all)",
    )


@pytest.mark.parametrize(
    ("body", "example", "name"),
    [
        ("return open(a)", "f(1)", "open"),
        ("return impure() + a", "f(1)", "os"),
        ("return thing(a)", "f(1)", "missing_package"),
        ("import socket; return socket.socket(a)", "f(1)", "socket"),
        ("return a", "import subprocess", "subprocess"),
        ("return a", "f(open('x'))", "open"),
    ],
)
def test_what_reaches_outside_is_not_run(write, body, example, name):
    assert write(body, example=example)[1].startswith(f"could not be tested: it needs `{name}`")
