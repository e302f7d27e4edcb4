import pytest

from defscribe.features.docstring.completion import draft_at, rest_of_docstring, whole_docstring
from defscribe.features.docstring.fill import describe
from defscribe.settings import Settings
from defscribe.syntax.module import Module
from support import cursor

HEAD = "def f(a, b):\n    "
TAIL = '\n    return a + b\n\n\ndef g():\n    """Other."""\n'
SLOTS = [" Add them.\n", " The first.\n", " The second.\n", " The sum.\n"]
REST = "        b: The second.\n\n    Returns:\n        The sum.\n    "
ARGS = '"""Add them.\n\n    Args:\n'
WHOLE = f'{ARGS}        a: The first.\n{REST}"""'


def completed(typed, model, newline="\n"):
    text, offset = cursor((HEAD + typed + TAIL).replace("\n", newline))
    module = Module(text)
    if (draft := draft_at(module, offset)).is_blank:
        new = whole_docstring(module, draft, Settings(), describe(module, draft.function, model))
    else:
        new = rest_of_docstring(module, draft, Settings(), model)
    result = text[:offset] + new + text[offset:]
    assert result.count("\n") == result.count(newline)
    return result.replace(newline, "\n").removeprefix(HEAD).removesuffix(TAIL)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("typed", "rounds"),
    [
        ('"""$0', [SLOTS]),
        ('"""$0"""', [SLOTS]),
        ('"""$0"', [SLOTS]),
        ('"""$0\n    """', [SLOTS]),
        ('"""Add$0', [" them.\n", SLOTS[1:]]),
        ('"""Add $0"""', [" them.\n", SLOTS[1:]]),
        ('"""Add th$0"""', ["ucts. More", " them. More", SLOTS[1:]]),
        ('"""Add them.$0"""', [SLOTS[1:]]),
        ('"""Add them.\n\n    $0\n    """', [SLOTS[1:]]),
        ('"""Add them.\n\n    Ar$0', [SLOTS[1:]]),
        (f"{ARGS}        $0", [SLOTS[1:]]),
        (f"{ARGS}        a:$0", [SLOTS[1:]]),
        (f'{ARGS}        a: The first.$0\n    """', [SLOTS[1:], SLOTS[2:]]),
        (f"{ARGS}        a: The first.\n        b: The second.\n\n    Returns:$0", [SLOTS[3:]]),
    ],
)
def test_every_way_of_starting_ends_in_the_same_docstring(scripted, typed, rounds, newline):
    assert completed(typed, scripted(*rounds), newline) == WHOLE


def test_the_users_own_words_are_continued(scripted):
    model = scripted(SLOTS[1:], " of two.\n", SLOTS[2:])
    assert completed(f"{ARGS}        a: One$0", model) == f'{ARGS}        a: One of two.\n{REST}"""'
    assert "a:ĠOne" in "".join(model.requests[1].rows[0])


def test_the_style_that_was_started_is_kept(scripted):
    typed = '"""Add.\n\n    :param a: One.\n    $0"""'
    assert completed(typed, scripted(SLOTS[2:])).endswith(
        ':param a: One.\n    :param b: The second.\n    :return: The sum.\n    """'
    )


def test_above_more_text_only_the_sentence_is_finished(scripted):
    typed = '"""Add$0\n\n    Mine.\n    """'
    assert completed(typed, scripted(" them.\n")) == typed.replace("$0", " them.")


@pytest.mark.parametrize(
    "typed",
    [
        '""$0',
        '"""Done."""$0',
        '"""Mid$0dle."""',
        'x = """$0',
        'x = 1\n    """$0',
        '# """$0',
        '"""Open\n    x = 1\n    y$0',
    ],
)
def test_where_nothing_is_offered(typed):
    text, offset = cursor(HEAD + typed + TAIL)
    assert draft_at(Module(text), offset) is None


def test_a_half_typed_word_is_never_made_into_one_that_the_model_would_not_write(scripted):
    model = scripted("ucts.\n", " total.\n", "ucts.\n", " total.\n")
    assert completed('"""Add the pri$0\n\n    More.\n    """', model).startswith('"""Add the pri\n')
