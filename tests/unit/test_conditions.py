import pytest

from defscribe.features.prose import describe
from support import last_function

FILLER = "".join(f"    if other({n}):\n        return {n}\n" for n in range(40))


def raises(body, model):
    return describe(*last_function(f"def f(n, kind):\n{body}"), model)[-1].text


def guarded(test):
    return f"    if {test}:\n        raise E('no')\n"


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("n <= 0", "If `n` is not positive."),
        (
            "not isinstance(n, int) or n > 9",
            "If `n` is not of type `int` or `n` is greater than 9.",
        ),
        ("len(kind.parts) < n", "If the length of `kind.parts` is less than `n`."),
    ],
)
def test_a_plain_condition_on_parameters_needs_no_model(scripted, test, said):
    assert raises(guarded(test), model := scripted()) == said
    assert len(model.requests[0].rows) == 3


@pytest.mark.parametrize("body", [guarded("check(n)"), guarded("local < 0"), guarded("n < 0") * 2])
def test_the_model_words_any_other_condition_that_it_sees(scripted, body):
    assert raises(body, scripted()) == "If thing number 3."


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (guarded("not n < 0"), "If `not n < 0`."),
        (
            "    try: go()\n    except (A, B):\n        raise E\n",
            "If `A` or `B` is raised within it.",
        ),
    ],
)
def test_a_condition_that_the_model_cannot_see_is_quoted(scripted, body, said):
    assert raises(FILLER + body + FILLER, scripted()) == said
