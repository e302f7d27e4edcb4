"""Each rule of the check: what it reports, what it lets pass, and what `--fix` makes of it."""

import doctest
import pkgutil

import pytest

from checking import broken_rules, fixed
from defscribe.features.check import rules
from defscribe.features.check.registry import RULES
from rule_pages import FOLDER, code_of, findings_with_every_rule, pages

CLASSES = """\
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, Optional, Protocol
from elsewhere import Foreign
Alias = int
class _Shape: ...
class _Circle(_Shape): ...
class _Ink: ...
class _Name(str): ...
class _Sized(Protocol): ...
"""


def function(header, docstring, body="pass"):
    inside = f'"""Do.\n\n{docstring}\n"""\n{body}'.replace("\n", "\n    ").replace("    \n", "\n")
    return f"{header}\n    {inside}\n"


def test_every_module_is_a_rule_of_its_own_name():
    names = {each.name.replace("_", "-") for each in pkgutil.iter_modules(rules.__path__)}
    assert names == RULES.keys()


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_an_example_breaks_its_rule_alone_and_its_mended_form_none(rule):
    [finding] = findings_with_every_rule(rule.example)
    assert finding.rule is rule
    assert findings_with_every_rule(rule.mended) == []
    expected = rule.mended if finding.is_fixable else rule.example
    for old, new in (("\n", "\n"), ("\n", "\r\n"), ("    ", "\t")):
        assert fixed(code_of(rule.example).replace(old, new)) == code_of(expected).replace(old, new)


def test_the_pages_are_current():
    assert {path.name: path.read_text("utf-8") for path in FOLDER.iterdir()} == pages()


@pytest.mark.parametrize(
    ("stated", "annotation"),
    [
        ("list of str", "list[str]"),
        ("list of strings", "Sequence[str]"),
        ("list of str or int", "list[int]"),
        ("array_like", "int"),
        ("int, optional", "Optional[int]"),
        ("int", "float"),
        ("int", "bool"),
        ("str", "Alias"),
        ("str", "Foreign"),
        ("str", "_Name"),
        ("str", "_Sized"),
        ("str", "Literal['a', 'b']"),
        ("str or Path", "Path"),
        ("_Circle", "_Shape"),
        ("_Shape", "'_Circle'"),
        ("callable", "_Ink"),
        (":class:`~shapes._Shape`", "_Shape"),
        ("{'a', 'b'}, default 'a'", "str"),
        ("list", "list[int]"),
        ("pandas.Series", "Alias"),
    ],
)
def test_types_that_may_agree(stated, annotation):
    text = function(f"def f(a: {annotation}):", f"Parameters\n----------\na : {stated}\n    A.")
    assert broken_rules(CLASSES + text) == []


@pytest.mark.parametrize(
    ("stated", "annotation"),
    [
        ("float", "int"),
        ("list of str", "list[int]"),
        ("dict[str, int]", "dict[str, list]"),
        ("int or None", "str | None"),
        ("str", "Path"),
        ("int", "Literal['a']"),
        ("_Ink", "_Circle"),
        ("_Ink", "int"),
        ("pandas.Series", "dict"),
        ("int", "Sequence[int]"),
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "Args:\n    a ({}, optional): A.",
        "Parameters\n----------\na : {}\n    A.",
        ":param a: A.\n:type a: {}",
        ":param {} a: A.",
    ],
)
def test_types_that_contradict(stated, annotation, form):
    header = f"def f(a: {annotation}):"
    text = CLASSES + function(header, form.format(stated))
    assert broken_rules(text) == ["wrong-type"]
    assert fixed(text) == CLASSES + function(header, form.format(annotation))


@pytest.mark.parametrize("form", ["Args:\n    list ({}): A list.", ":param {} list: A list."])
def test_a_name_that_is_spelled_like_its_type_stays(form):
    text = function("def f(list: int):", form.format("list"))
    assert fixed(text) == function("def f(list: int):", form.format("int"))


@pytest.mark.parametrize(
    ("annotation", "docstring", "body", "rules"),
    [
        (" -> int", "Returns:\n    str: It.", "return 1", ["wrong-type"]),
        (" -> int", ":return: It.\n:rtype: str", "return 1", ["wrong-type"]),
        (" -> Iterator[int]", "Yields:\n    str: It.", "yield 1", ["wrong-type"]),
        (" -> Iterator[int]", "Yields:\n    int: It.", "yield 1", []),
        (" -> Iterator[int]", "Yields:\n    int: It.", "return iter([1])", []),
        (" -> Iterator[int]", "Returns:\n    Iterator[int]: It.", "yield 1", []),
        (" -> tuple", "Returns\n-------\nx : int\n    X.\ny : int\n    Y.", "return 1, 2", []),
        ("", "Returns:\n    It.", "g()\nh()", ["extra-result"]),
        ("", "Yields:\n    It.", "g()\nh()", ["extra-result"]),
        ("", "Returns:\n    None", "g()", []),
        ("", "Returns:\n    It.", "raise NotImplementedError", []),
        ("", "Returns:\n    It.", "if g(): return 1", []),
        ("", "Raises:\n    OSError: Often.", "yield 1", ["missing-result"]),
        ("", "Raises:\n    OSError: Often.", "yield", []),
        ("", "Raises:\n    OSError: Often.", "return g()", []),
        ("", "It returns one.\n\nRaises:\n    OSError: Often.", "return 1", []),
        ("", "It never returns.\n\nRaises:\n    OSError: Often.", "return 1", ["missing-result"]),
        ("", "No sections.", "return 1", []),
        ("", "Raises:\n    OSError: If it fails; else one is returned.", "return 1", []),
    ],
)
def test_results(annotation, docstring, body, rules):
    assert broken_rules(CLASSES + function(f"def f(){annotation}:", docstring, body)) == rules


@pytest.mark.parametrize(
    ("summary", "rules"),
    [
        ("Convert it to a URI.", []),
        ("Given it, generate a map.", []),
        ("Load a cell table.", []),
        ("Mean f of it.", []),
        ("Send it.", ["missing-result"]),
    ],
)
def test_a_summary_may_tell_of_the_result(summary, rules):
    text = function("def f(a) -> CellTable:", "Args:\n    a: It.", "return g()")
    assert broken_rules(text.replace("Do.", summary)) == rules


@pytest.mark.parametrize(
    ("default", "said"),
    [
        ("None", "Defaults to 10."),
        ("5", "Defaults to 5.0."),
        ("300", "Defaults to 5 minutes."),
        ("5", "Defaults to 3 if `b` is set."),
        ("'low'", "Default is 'lowpass'."),
        ("'auto'", "Defaults to 3."),
        ("LIMIT", "Defaults to 3."),
        ("'a'", 'Defaults to ``"a"``.'),
        ("5", "On Linux. Default is 5. On Windows: default is 3."),
    ],
)
def test_defaults_that_may_agree(default, said):
    assert broken_rules(function(f"def f(a={default}):", f"Args:\n    a: A. {said}")) == []


@pytest.mark.parametrize(
    "form",
    [
        "Args:\n    a: Of 3 kinds. Defaults to {}.",
        "Args:\n    a: A (default: {}).",
        "Args:\n    a: A. The default\n        is ``{}``.",
        "Parameters\n----------\na : int, default={}\n    Up to 3.",
        "Parameters\n----------\na : int, default {}\n    if set, it counts.",
        ":param a: A, defaults to {}",
    ],
)
def test_defaults_that_contradict(form):
    assert fixed(function("def f(a=5):", form.format(3))) == function("def f(a=5):", form.format(5))


def test_a_fix_leaves_the_default_of_a_malformed_entry_below():
    form = "Args:\n    a (int): A. Defaults to {}.\n    b (int). B. Defaults to None."
    header = "def f(a=8, b=None):"
    assert fixed(function(header, form.format(None))) == function(header, form.format(8))


def test_a_fix_leaves_a_template_able_to_format():
    text = "@fill\n" + function("def f(a='%d'):", "Args:\n    a: A %(what)s. Defaults to 'x'.")
    assert (broken_rules(text), fixed(text)) == (["wrong-default"], text)


def test_several_fixes_keep_the_prose_and_the_examples():
    header, example = "def f(color: str, size: int = 2):", "\n\n>>> f('red')\n1"
    entries = ["    size (str): Mine. Defaults to 1.", "    colour (str): Also mine."]
    after = fixed(function(header, "\n".join(["Args:", *entries]) + example))
    mended = "Args:\n    color (str): Also mine.\n    size (int): Mine. Defaults to 2."
    assert after == function(header, mended + example)
    assert len(doctest.DocTestParser().get_examples(after.split('"""')[1])) == 1


@pytest.mark.parametrize("name", ["default", "type", "note"])
@pytest.mark.parametrize(
    "form",
    [
        ("Args:", "\n    {}: Some words."),
        ("Parameters\n----------", "\n{} : int\n    Some words."),
        ("", "\n:param {0}: Some words.\n:type {0}: int"),
    ],
)
def test_a_parameter_with_a_name_like_a_remarks(name, form):
    heading, entry = form
    one, both = heading + entry.format("a"), heading + entry.format("a") + entry.format(name)
    assert broken_rules(function(f"def f(a, {name}):", both)) == []
    assert broken_rules(function(f"def f(a, {name}):", one)) == ["missing-parameter"]
    assert broken_rules(function("def f(a):", both)) == ["unknown-parameter"]


def test_a_default_under_an_entry_does_not_describe_a_parameter_of_that_name():
    docstring = "Args:\n    a: Some words.\n        Default: 1\n        note: slow."
    assert (
        broken_rules(function("def f(a, default, note):", docstring)) == ["missing-parameter"] * 2
    )


@pytest.mark.parametrize(
    ("wrapper", "annotation", "rules"),
    [
        ("*args, **kwargs", "int", ["unknown-parameter"]),
        ("*args, z=1, **kwargs", "int", []),
        ("*args, **kwargs", "dict", []),
    ],
)
def test_an_entry_may_be_a_decorators_or_a_key(wrapper, annotation, rules):
    decorator = f"def _wrap(g):\n    def inner({wrapper}): return g(*args, **kwargs)\n@_wrap\n"
    docstring = "Args:\n    a (Any): A.\n    z (int): Z."
    text = function(f"def f(a: {annotation}):", docstring, "send({'z': a})")
    assert broken_rules(decorator + text) == rules


def test_a_positional_argument_is_not_renamed_to_a_keyword():
    text = function("def f(__type_pos, type_):", ":param __type: The first argument.")
    assert fixed(text) == text


def test_a_base_class_may_describe_a_parameter():
    base = function("class Base:", "Args:\n    a: A.", "def __init__(self, a): ...")
    child = function("class Child({}):", "Args:\n    b: B.", "def __init__(self, a, b): ...")
    assert broken_rules(base + child.format("Base")) == []
    assert broken_rules(base + child.format("object")) == ["missing-parameter"]


@pytest.mark.parametrize(
    ("bases", "body", "rules"),
    [
        ("", "other = 1", ["unknown-attribute"]),
        ("", "size: int", []),
        ("", "def _set(self): self.size = 1", []),
        ("", "def __getattr__(self, name): ...", []),
        ("(Foreign)", "other = 1", []),
    ],
)
def test_attributes(bases, body, rules):
    assert broken_rules(function(f"class A{bases}:", "Attributes:\n    size: It.", body)) == rules


@pytest.mark.parametrize(
    ("example", "is_valid"),
    [
        (">>> for x in y:\n...     g(x)\n1", True),
        (">>> g(  # doctest: +SKIP", True),
        (">>> 1 +\nTraceback (most recent call last):\nSyntaxError: invalid syntax", True),
        (">>> type X = int", True),
        (">>> for x in y:\n>>>     g(x)", False),
        (">>>g()", False),
    ],
)
def test_doctests(example, is_valid):
    assert broken_rules(function("def f():", example)) == ([] if is_valid else ["invalid-doctest"])


@pytest.mark.parametrize(
    "text",
    [
        "def f(): ...  # noqa: D103",
        "def f(): ...  # noqa",
        "def f(\n    a,\n):  # mine  # defscribe: ignore[wrong-type, missing-docstring]\n 1",
        "# ruff: noqa: D103\ndef f(): ...",
        "# defscribe: ignore-file\ndef f(): ...",
        "def f(): ...\nf.__doc__ = g.__doc__",
        "@functools.wraps(g)\ndef f(): ...",
        "class A:\n    __doc__ = B.__doc__\n    def __init__(self): ...",
        "class A(dict):\n    'A.'\n    def __init__(self): ...\n    def get(self): ...",
        "import json\nclass A(json.JSONEncoder):\n    'A.'\n    def default(self, o): ...",
        "class A(Foreign):\n    'A.'\n    def save(self): super().save()",
        "def helper(): ...\nhelper.__doc__ = ''\nclass TestIt:\n    def test_one(self): ...",
    ],
)
def test_no_docstring_is_due(text):
    assert broken_rules(text + "\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "def f(): ...  # noqa: E501",
        "def f(): ...  # defscribe: ignore[wrong-type]",
        "# ruff: noqa: D101\ndef f(): ...",
        "x = '''\n# defscribe: ignore-file\n'''\ndef f(): ...",
        "class A(dict):\n    'A.'\n    def own(self): ...",
        "class _A:\n    def own(self): ...\nclass B(_A):\n    'B.'\n    def own(self): ...",
    ],
)
def test_a_docstring_is_due(text):
    assert broken_rules(text + "\n") == ["missing-docstring"]


def test_a_comment_after_the_quotes_switches_a_rule_off():
    text = function("def f(a):", ":param a: A.\n:param z: Z.")
    assert broken_rules(text) == ["unknown-parameter"]
    assert broken_rules(text.replace('"""\n    pass', '"""  # defscribe: ignore\n    pass')) == []


@pytest.mark.parametrize(("rest", "rules"), [("", []), (", **kwargs", ["missing-parameter"])])
def test_additional_arguments_are_the_named_ones_only_without_kwargs(rest, rules):
    docstring = "Additional arguments are passed on.\n\nArgs:\n    first: It."
    assert broken_rules(function(f"def f(first, second{rest}):", docstring)) == rules


@pytest.mark.parametrize(("listed", "rules"), [("label", []), ("module", ["missing-parameter"])])
def test_a_class_may_list_the_parameters_of_its_call(listed, rules):
    body = "def __init__(self, module, level): pass\ndef __call__(self, label): pass"
    assert broken_rules(function("class Tester:", f"Args:\n    {listed}: It.", body)) == rules


@pytest.mark.parametrize(("use", "rules"), [("g.nth(1)", []), ("g.nth", ["wrong-type"])])
def test_a_property_may_be_described_as_a_call(use, rules):
    docstring = f"Use `{use}`.\n\nReturns:\n    int: It."
    text = function("@property\ndef nth(self) -> _Ink:", docstring, "return _Ink()")
    assert broken_rules(CLASSES + text) == rules
