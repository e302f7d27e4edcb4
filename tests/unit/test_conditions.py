import pytest

from defscribe.features.docstring.fill import describe
from support import last_function


def raises(body, model):
    return describe(*last_function(f"def f(n, kind):\n    {body}\n"), model)[-1].text


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("n <= 0", "`n` is not positive"),
        ("not isinstance(n, int) or n > 9", "`n` is not of type `int` or `n` is greater than 9"),
        ("len(kind.parts) < n", "the length of `kind.parts` is less than `n`"),
        ("not (n == 1 and kind)", "`n` is not 1 or `kind` is false or empty"),
        ("kind not in ('a', 'b')", "`kind` is not `'a'` or `'b'`"),
        ("not n < 0", "`n < 0` is false"),
        ("n and (kind or go)", "`n and (kind or go)` is true"),
    ],
)
def test_a_test_is_put_into_english_or_quoted_with_no_model(scripted, test, said):
    assert raises(f"if {test}: raise E", model := scripted()) == f"If {said}."
    assert len(model.requests[0].rows) == 3


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("if n is None: go()\n    else: raise E", "If `n` is not None."),
        ("if n:\n        if n < 0: raise E", "If `n` is set and `n` is negative."),
        (
            "if n < 0: raise E\n    if n > 9: raise E",
            "If `n` is negative, or if `n` is greater than 9.",
        ),
        ("try: go()\n    except (A, B): raise E", "If `A` or `B` is raised within it."),
        ("try: go()\n    except E: raise", "If an operation within it raises this."),
        ("if go(n): raise E(f'No {n} here. Sorry')", 'With the message "No ... here".'),
        (
            "x = go()\n    if x < 0:\n        m = 'Too low.'\n        raise E(m)",
            'With the message "Too low".',
        ),
        ("if go(): raise E('a *b* c')", "If `go()` is true."),
        ("if go(): raise E('no go')\n    raise E", 'With a message such as "no go".'),
        ("if go(): raise E\n    if n: raise E", "For example, if `go()` is true."),
        ("for x in n:\n        if x < 0: raise E", "Only if `x` is negative."),
        ("for x in n: raise E", "On some paths through it."),
        (
            "if n: return\n    if kind < 0: raise E",
            "If `n` is false or empty and `kind` is negative.",
        ),
        ("for x in n: return\n    if kind < 0: raise E", "Only if `kind` is negative."),
        ("if n: raise A\n    raise E", "If no other case applies."),
        ("raise E", "Always."),
    ],
)
def test_every_way_to_a_raise_counts(scripted, body, said):
    assert raises(body, scripted()) == said


@pytest.mark.parametrize("body", ["if n: raise E\n    x = = 1", "e = E()\n    raise e"])
def test_the_model_words_what_the_code_does_not_settle(scripted, body):
    assert raises(body, scripted()) == "If thing number 3."
