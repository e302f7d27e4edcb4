import re
import textwrap

import pytest

from defscribe.docstrings.conditions import exception_sentences
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module


def sentences(text):
    function = Module(text).functions[-1]
    found = exception_sentences(function)
    assert tuple(found) == facts_of(function).raises
    return found


def method(body):
    return f"class C:\n    def f(self, n, kind):\n{textwrap.indent(body, ' ' * 8)}\n"


def said(body):
    return sentences(method(body))["E"]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("n <= 0", "`n` is not positive"),
        ("not isinstance(n, int) or n > 9", "`n` is not of type `int` or is greater than 9"),
        ("len(kind.parts) < n", "the length of `kind.parts` is less than `n`"),
        ("len(n) == 0", "`n` is empty"),
        ("not (n == 1 and kind)", "`n` is not 1 or `kind` is false or empty"),
        ('kind not in ("a", "b")', "`kind` is not `'a'` or `'b'`"),
        ("not n < 1", "`n` is not less than 1"),
        ("not 0 <= n <= 9", "`n` is not between 0 and 9"),
        ("not 0 < n < 9", "`0 < n < 9` is false"),
        ("n and (kind or go)", "`n` is set and (`kind` is set or `go` is set)"),
        ("n > self.n", "`n` is greater than `self.n`"),
        ("not self.read()", "`self.read()` is false or empty"),
        ("not n.isdigit()", "`n.isdigit()` is false"),
        ("self.closed", "`self.closed` is true"),
        ("any(x < 0 for x in n)", "`any(x < 0 for x in n)` is true"),
        ("(m := go(n)) is None", "`go(n)` is None"),
        ("go(\n    n,  # why\n    key=kind,\n)", "`go(n, key=kind)` is true"),
    ],
)
def test_a_test_is_put_into_english_or_quoted(test, words):
    assert said(f"if {test}: raise E('no good')") == f"If {words}."


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ("x = self.data.get(n)\nif x is None: raise E", "If `self.data.get(n)` is None."),
        ("n = abs(n) - 10\nif n < 0: raise E", "If `abs(n) - 10` is negative."),
        ("n = n or go()\nif n is None: raise E", "If `n or go()` is None."),
        ("x = n + 1\nif x * 2 > 9: raise E", "If `(n + 1) * 2` is greater than 9."),
        ("self.size = n\nif self.size < 0: raise E", "If `n` is negative."),
        ("if n < 0: raise E\nn = 1", "If `n` is negative."),
        ("if kind: n = 1\nelif n < 0: raise E", "If `kind` is false or empty and `n` is negative."),
        ("n.sort()\nif n is None: raise E", "If `n` is None."),
    ],
)
def test_a_name_is_replaced_by_what_it_surely_holds(body, sentence):
    assert said(body) == sentence


@pytest.mark.parametrize(
    "body",
    [
        "if kind: n = 1\nif n < 0: RAISE",
        "n += 1\nif n < 0: RAISE",
        "n, kind = kind, n\nif n < 0: RAISE",
        "n.pop()\nif not n: RAISE",
        "x = n.pop()\nif not n: RAISE",
        "n[0] = 1\nif n[0] < 0: RAISE",
        "shuffle(n)\nif n[0] < 0: RAISE",
        "x = n\nx.clear()\nif not n: RAISE",
        "x = n\nn.clear()\nif not x: RAISE",
        "x = []\ny = go(x)\nif len(x) > n: RAISE",
        "self.load()\nif self.size < 0: RAISE",
        "self.size = 1\nif self.is_full(): RAISE",
        "while go():\n    if n < 0: RAISE\n    n -= 1",
        "with go() as n:\n    if n < 0: RAISE",
        "try: n = go()\nexcept A: pass\nif n < 0: RAISE",
        "match kind:\n    case [n]: pass\nif n < 0: RAISE",
        "if self._size < 0: RAISE",
        "if n > _LIMIT: RAISE",
        "if n == '\\n': RAISE",
        "if n == '`': RAISE",
        "if n == \"'''\": RAISE",
    ],
)
def test_a_test_that_a_caller_cannot_follow_gives_way_to_the_message(body):
    assert said(body.replace("RAISE", "raise E('no good')")) == 'With the message "no good".'
    assert said(body.replace("RAISE", "raise E")) == "In some cases."


def test_a_private_attribute_goes_by_its_property():
    text = method("if self._size < n: raise E").replace(
        "C:\n", "C:\n    @property\n    def size(self):\n        return self._size\n"
    )
    assert sentences(text) == {"E": "If `self.size` is less than `n`."}


def test_a_variable_of_an_enclosing_function_is_not_named():
    text = "def f(limit):\n    def g(n):\n        if n > limit: raise E\n"
    assert sentences(text) == {"E": "In some cases."}


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ("raise E", "Always."),
        ("if n: raise E\nraise E", "Always."),
        ("go()\nraise E", "If it runs to its end."),
        ("yield n\nraise E", "If it is iterated to the end."),
        ("if n is None: go()\nelse: raise E", "If `n` is not None."),
        (
            "if n < 0: raise E\nif n > 9: raise E",
            "If `n` is negative, or if `n` is greater than 9.",
        ),
        ("if n < 0: raise E\nif self._x: raise E", "If `n` is negative, among other cases."),
        ("if n < 0: raise A\nif kind < 0: raise E", "If `kind` is negative."),
        ("if n < 0: raise A\nraise E", "If `n` is not negative."),
        ("assert n < 0\nraise E", "If `n` is negative."),
        ("if n == 0: sys.exit(0)\nraise E", "If `n` is not 0."),
        ("if n: return\nif kind < 0: raise E", "If `n` is false or empty and `kind` is negative."),
        ("if self._x: return\nif kind < 0: raise E", "May be raised if `kind` is negative."),
        ("if n == 1: go()\nelif n == 2: go()\nelse: raise E", "If `n` is not 1 or 2."),
        ("if n == 1: go()\nelif n == 2: raise E", "If `n` is 2."),
        ("raise E if n < 0 else A", "If `n` is negative."),
        ("match n:\n    case 1 | 2: go()\n    case _: raise E", "If `n` is not 1 or 2."),
        ("match n:\n    case int(): return\nraise E", "If `n` is not of type `int`."),
        ("match n:\n    case [x]: return\nraise E", "In some cases."),
        ("for x in n:\n    if x < 0: raise E", "If an item of `n` is negative."),
        ("for k, v in n.items():\n    if v < 0: raise E", "If a value of `n` is negative."),
        (
            "for x in n:\n    if x is None: continue\n    if x.size < 0: raise E",
            "If `item` is not None and `item.size` is negative for some `item` in `n`.",
        ),
        (
            "for x in n:\n    if x < 0: raise E\n    if x > 9: break",
            "May be raised if an item of `n` is negative.",
        ),
        (
            "for x in n:\n    if x == kind: return x\nraise E",
            "If there is no `item` in `n` for which `item` is `kind`.",
        ),
        ("for x in n:\n    if kind < 0: raise E", "May be raised if `kind` is negative."),
        ("for x in n: raise E", "In some cases."),
        ("while go():\n    if n: break\nelse: raise E", "In some cases."),
        ("try: x = int(n)\nexcept (A, B): raise E", "If `int(n)` raises `A` or `B`."),
        ("try: go()\nexcept E: raise", "If `go()` raises it."),
        ("try: return go()\nexcept A: pass\nraise E", "If `go()` raises `A`."),
        (
            "try: go()\nexcept A: return\nexcept Exception: raise E",
            "If `go()` raises an exception other than `A`.",
        ),
        ("try: int(n)\nexcept A: pass\nelse: raise E", "If `int(n)` succeeds."),
        (
            "try: _go()\nexcept A: raise E",
            "May be raised if one of the function's operations raises `A`.",
        ),
        ("with suppress(A):\n    x = go()\n    raise E", "In some cases."),
        ("error = E()\nif n < 0: raise error", "If `n` is negative."),
    ],
)
def test_every_way_to_a_raise_counts(body, sentence):
    assert said(body) == sentence


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("raise E(f'No {n} here. Sorry')", 'With the message "No ... here".'),
        ("m = 'Too low.'; raise E(m)", 'With the message "Too low".'),
        ("raise E('Bad size: %d' % n)", 'With the message "Bad size ...".'),
        ("raise E('No {} here'.format(n))", 'With the message "No ... here".'),
        ("raise E(f'No value for {n}. Sorry')", 'With the message "No value for ...".'),
        ("raise E('No go.\\nSorry')", 'With the message "No go".'),
        ("raise E('a *b* c')", "In some cases."),
        ("raise E('a \\\\ c')", "In some cases."),
        ('raise E(\'a """ c\')', "In some cases."),
        ("raise E('no go')\nif self._y: raise E", 'With a message such as "no go".'),
    ],
)
def test_messages_are_plain_text(code, sentence):
    assert said(f"if self._x: {code}") == sentence


def test_a_class_has_the_sentences_of_its_initializer():
    owner = Module(method("if n < 0: raise E").replace("f(", "__init__(", 1)).definitions[0]
    assert exception_sentences(owner) == {"E": "If `n` is negative."}


def test_line_ends_and_tabs_change_nothing():
    text = method("if go(\n    n,\n):\n    raise E\nif self._x:\n    raise A('no go')")
    other = "\ufeff" + text.replace("    ", "\t").replace("\n", "\r\n")
    assert sentences(other) == sentences(text)


def test_every_class_has_a_plain_sentence_wherever_the_typing_stops():
    text = method(
        "x = go(n)\nif x < 0: raise A('a: b')\nelif kind: raise B\nfor y in n:\n    try: go(y)\n"
        "    except (A, B) as e: raise C from e\nmatch n:\n    case 1: raise D\nraise E"
    )
    assert said("if n < 0: raise E\nx = = 1") == "If `n` is negative."
    for end in range(text.index("x = go"), len(text)):
        rest = text.index("\n", end)
        for sentence in sentences(text[:end] + text[rest:]).values():
            assert sentence.endswith(".")
            assert sentence.isprintable()
            assert ": " not in re.sub("`[^`]*`", "", sentence)


def test_long_chains_and_deep_blocks_are_no_problem():
    chain = "".join(f"elif n == {i}: raise E{i}\n" for i in range(2000))
    found = sentences(method(f"if kind: raise A\n{chain}"))
    assert len(found) == 2001
    assert found["E1999"] == "If `n` is 1999."
    assert said(f"if {' or '.join(['n'] * 3000)}: raise E") == "In some cases."
    assert said(f"x = {' + '.join(['n'] * 3000)}\nif x: raise E") == "In some cases."
    nested = "".join(f"{' ' * depth}if n > {depth}:\n" for depth in range(95))
    assert said(f"{nested}{' ' * 95}raise E") == "May be raised if `n` is greater than 94."
