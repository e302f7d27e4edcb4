import pytest

from defscribe.errors import UnusableOutputError
from defscribe.features.body.add_imports import import_edits
from defscribe.features.body.candidates import Candidate, UnfitError, check_candidate
from defscribe.features.body.selection import is_work_to_do
from defscribe.features.body.write import body_edits, why_no_body, write_body
from defscribe.models.decoding import Completion
from defscribe.syntax.module import Module
from support import last_function

FILE = """\
import os
import numpy as np
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from x import OnlyForTypes
try:
    LIMIT = 3
except E:
    pass
def helper(): return 1
class C:
    size = 1
    def __init__(self): self.items = []
    def m(self, a): ...
"""


def check(code):
    return check_candidate(*last_function(FILE), code)


@pytest.mark.parametrize(
    ("code", "imports"),
    [
        ("return helper(a, LIMIT, C, np.any, os.path.join, self.items, self.size, len)", ()),
        ("return math.sqrt(a)", ("import math",)),
        ("return urllib.parse.quote(a)", ("import urllib.parse",)),
        ("return Counter(re.split(a, a))", ("from collections import Counter", "import re")),
        ("return datetime.now() - a", ("from datetime import datetime",)),
        ("import json\nreturn json.loads(a)", ()),
        ("self.new = a\nreturn self.new", ()),
    ],
)
def test_candidates_that_pass(code, imports):
    assert check(code).imports == imports


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("return (a", "did not compile"),
        ("return await a", "did not compile"),
        ("pass", "stub"),
        ("raise NotImplementedError('later')", "stub"),
        ("# TODO: write\nreturn a", "stub"),
        ("return None", "stub"),
        ("return made_up(a)", "undefined name `made_up`"),
        ("return sum(numbers)", "undefined name `numbers`"),
        ("return string.lower()", "undefined name `string`"),
        ("return antigravity.fly()", "undefined name"),
        ("return size", "undefined name `size`"),
        ("return OnlyForTypes(a)", "undefined name"),
        ("total += a\nreturn total", "undefined name `total`"),
        ("return os.made_up(a)", "does not exist"),
        ("import requests\nreturn requests.get(a)", "does not use"),
        ("return self.made_up", "does not have"),
        ("self.count += 1", "does not have"),
    ],
)
def test_candidates_that_are_dropped(code, reason):
    with pytest.raises(UnfitError, match=reason):
        check(code)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f():\n    pass\nx = 1\n", "def f():\n    BODY\nx = 1\n"),
        ("def f():\n", "def f():\n    BODY\n"),
        ("def f(): ...", "def f():\n    BODY"),
        ("def f(): pass  # mine\n", "def f():  # mine\n    BODY\n"),
        ("def f(): 'Doc.'; pass\n", "def f():\n    'Doc.'\n    BODY\n"),
        ("def f():\n    'Doc.'\n", "def f():\n    'Doc.'\n    BODY\n"),
        ("def f():\n    'Doc.'\n\n    ...\n", "def f():\n    'Doc.'\n\n    BODY\n"),
        ("def f():\n    # one\n    pass  # two\n", "def f():\n    # one\n    # two\n    BODY\n"),
        ("def f():\n    # one\n\n# two\n", "def f():\n    # one\n    BODY\n\n# two\n"),
        ("def f():\n    raise NotImplementedError(\n        'x')\n", "def f():\n    BODY\n"),
        ("def f():\n    pass\n    ...\n", "def f():\n    BODY\n"),
    ],
)
@pytest.mark.parametrize("layout", [("\n", "\n"), ("\n", "\r\n"), ("    ", "\t")])
def test_where_the_body_goes(before, after, layout):
    other = "def g():\n    return 1\n"
    module, function = last_function((other + before).replace(*layout))
    edits = body_edits(module, function, Candidate("if g():\n    g()", (), 0))
    after = after.replace("BODY", "if g():\n        g()")
    assert module.edited(edits) == (other + after).replace(*layout)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(): ...", "import math\n\n\ndef f(): ..."),
        ("\ufeffx = 1", "\ufeffimport math\n\nx = 1"),
        ("#!/bin/py\n# about x\nx = 1", "#!/bin/py\nimport math\n\n# about x\nx = 1"),
        ("# coding: latin-1\nx = 1", "# coding: latin-1\nimport math\n\nx = 1"),
        ("# Licence\n\nx = 1", "# Licence\n\nimport math\n\nx = 1"),
        ("'Doc.'\r\nx = 1", "'Doc.'\r\n\r\nimport math\r\nx = 1"),
        (
            "from __future__ import a\n\nimport np",
            "from __future__ import a\n\nimport math\n\nimport np",
        ),
        ("import json\nimport os\n", "import json\nimport math\nimport os\n"),
        ("from os import sep\n", "import math\nfrom os import sep\n"),
    ],
)
def test_where_an_import_goes(before, after):
    module = Module(before)
    assert module.edited(import_edits(module, ["import math"])) == after


@pytest.mark.parametrize(
    "text",
    [
        "def f(): return 1",
        "def f():\n    x()\n    pass",
        "def f():\n    raise ValueError",
        "def f():\n    if x: raise NotImplementedError",
        "def f():\n    x = (",
        "def f():\n    '''Open",
        "@overload\ndef f(): ...",
        "class C:\n    @abc.abstractmethod\n    def m(self): ...",
        "class C(typing.Protocol[T]):\n    def m(self): ...",
    ],
)
def test_what_gets_no_body(text):
    assert why_no_body(last_function(text)[1])


def test_a_pyi_file_gets_no_body():
    assert ".pyi" in why_no_body(last_function("def f(): ...")[1], "api.pyi")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "def f(a): ...",
        "\ufeffasync def f(a):\n    raise NotImplementedError",
        "def f(a):\n    'Remove a key. Do nothing if it is missing.'",
        "def f(a):\n    'Return the words, with each hook deliberately repeated.'",
        "# A no-op.\n\ndef f(a): ...",
        "def f(a):\n    pass  # TODO: does nothing yet",
        "class C:\n    def m(self):  # TODO\n        pass",
        "class C:\n    def m(self):\n        pass\n        # fixme later",
        "class C:\n    def m(self):\n        'Add them. TODO write it.'",
        "class C:\n    def m(self):\n        raise NotImplementedError('todo')",
        "@app.get('/')\ndef f():\n    ...  # FIXME",
    ],
)
def test_what_is_work_to_do(text, newline):
    assert is_work_to_do(*last_function(text.replace("\n", newline)))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "@click.group()\ndef cli(): pass",
        "class C:\n    def m(self):\n        raise NotImplementedError('Subclasses must.')",
        "class C:\n    def todo(self, kind=TODO):\n        'Show the TODO list, one todo a line.'",
        "class C:\n    def m(self): pass\n    # TODO: add more methods",
        "def outer():\n    def callback(): pass",
        "try:\n    from x import f\nexcept ImportError:\n    def f(): pass",
        "if TYPE_CHECKING:\n    def f(a: int) -> int: ...",
        "def f(): pass\nif WINDOWS:\n    from x import f",
        "def _noop(*args): pass",
        "def f():\n    'Do nothing.'",
        "def f():\n    'No-op when there is no terminal.'",
        "def f():\n    'Called at the start. Does nothing by default.'",
        "def f():\n    'Hook that runs before each request.'",
        "def f():\n    'Override this to change the greeting.'",
        "def f():\n    pass  # Intentionally left blank",
        "def f():\n    pass\n    # Kept for\n    # old callers.",
        "\ufeff# Empty on purpose.\ndef f(): pass",
        "def f():\n    raise NotImplementedError('Not supported on Windows')",
    ],
)
def test_what_is_empty_on_purpose(text, newline):
    module, function = last_function(text.replace("\n", newline))
    assert function.is_stub
    assert not is_work_to_do(module, function)


def test_samples_follow_a_dropped_body_and_the_best_is_taken(scripted):
    samples = [
        Completion("\n    return 1\n```", score=-0.1),
        Completion("\n    return a + 1\n\ndef g", score=-0.3),
        Completion("\n    return a - 1\n```", score=-0.9),
    ]
    model = scripted("\n    return nothing\n", samples)
    assert write_body(*last_function("def f(a): ..."), model).code == "return a + 1"


def test_a_candidate_is_given_up_at_the_first_line_with_an_unknown_name(scripted):
    write_body(*last_function("def f(a): ..."), model := scripted("\n    return a\nend"))
    texts = ["\n    b = a\n   ", "\n    if a:\n   ", "\n    b = nowhere", "\n    b = nowhere\n   "]
    assert [model.requests[0].is_done(0, text) for text in texts] == [False, False, False, True]


def test_when_no_candidate_is_left_the_reasons_are_given(scripted):
    model = scripted(
        "\n    pass\n", "\n    return b\n", Completion("\n    return a", finished=False)
    )
    with pytest.raises(UnusableOutputError, match="3 used the undefined name `b`; 3 did not come"):
        write_body(*last_function("def f(a): ..."), model)


def test_the_prompt_has_the_imports_the_class_and_the_docstring(scripted):
    model = scripted("\n        return a\n")
    write_body(*last_function(FILE.replace("...", "'Give it back.'")), model)
    prompt = "".join(model.requests[0].prompt).replace("Ġ", " ")
    for part in ("import numpy as np", "class C:", "self.items = []", "Give it back.", "helper()"):
        assert part in prompt


def test_context_gives_way_to_a_long_docstring(scripted):
    model = scripted("\n        return a\n")
    helpers = "".join(f"def helper_{n}(x): return x\n" for n in range(50))
    write_body(*last_function(helpers + FILE.replace("...", repr("Give it back. " * 200))), model)
    [request] = model.requests
    prompt = "".join(request.prompt)
    assert ("items" in prompt, "helper" in prompt) == (True, False)
    assert request.length + request.max_tokens <= 700
