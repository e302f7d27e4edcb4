import pytest

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.sentences import sentence_for, shortened
from defscribe.errors import UnusableOutputError
from defscribe.features.docstring.borrowing import is_borrowed
from defscribe.features.docstring.fill import describe
from defscribe.models.decoding import BATCH_TOKENS, Completion
from defscribe.models.prompts.neighbour import Neighbour
from support import last_function

CODE = "def shift(old, new):\n    return old + new\n"
GOOD = [" Move it.\n", " place it is at.\n", " place to go to.\n", " The sum.\n"]


@pytest.mark.parametrize(
    ("part", "written", "sentence"),
    [
        (Part.SUMMARY, " Reads a file and returns it. Then", "Read a file and return it."),
        (
            Part.RETURNS,
            "A rather long line that the model has wrapped when\n  it grew. And",
            "A rather long line that the model has wrapped when it grew.",
        ),
        (Part.RETURNS, "A short line\n    name: Another entry.", "A short line."),
        (Part.SUMMARY, "Shifts a thing", "Shift a thing."),
        (Part.SUMMARY, "This function culls the queue\n", "Cull the queue."),
        (
            Part.SUMMARY,
            "Checks if it runs and returns a value",
            "Check if it runs and returns a value.",
        ),
        (Part.SUMMARY, "Sets of things, e.g. cups.", "Sets of things, e.g. cups."),
        (Part.PARAMETERS, "The “old” place, defaults to 3.", 'The "old" place.'),
        (Part.PARAMETERS, "Passed as *args", "Passed as `*args`."),
        (Part.RETURNS, "The name, or None if there is none", "The name."),
        (Part.SUMMARY, "Add a key, like so", "Add a key."),
        (Part.PARAMETERS, "The place before *new*", "The place before *new*."),
        (Part.RETURNS, " dict[str, int]: the counts: by name", "The counts, by name."),
    ],
)
def test_sentences_are_cleaned(part, written, sentence):
    assert sentence_for(Entry(part), written, CODE) == sentence


@pytest.mark.parametrize(
    "written",
    [
        "",
        "\n",
        "dict[str, Any]",
        "TODO: write this",
        "[description of it]",
        ":param new: The place",
        "The list of the",
        "Return old.places[new]",
        "The value (in",
        "The list of list of list of items",
        "The `made_up` value",
        "See ![x](http://example.invalid/x.png)",
        "The <|im_end|> token",
        "The \x1b[0m value",
    ],
)
def test_what_is_not_a_sentence(written):
    assert sentence_for(Entry(Part.RETURNS), written, CODE) is None


def test_a_long_summary_loses_only_an_optional_clause():
    assert shortened("Read the whole file and return its lines.", 30) == "Read the whole file."
    assert shortened("Read the whole of one very long file.", 30).endswith("long file.")


def test_all_slots_go_in_one_batch(scripted):
    model = scripted(GOOD)
    texts = [entry.text for entry in describe(*last_function(CODE), model)]
    assert texts == ["Move it.", "The place it is at.", "The place to go to.", "The sum."]
    assert [request.rows_per_batch() for request in model.requests] == [4]


@pytest.mark.parametrize(
    "bad", ["\n", GOOD[1], Completion(" place that it goes on", finished=False)]
)
def test_only_an_empty_repeated_or_cut_off_slot_is_retried(scripted, bad):
    model = scripted([*GOOD[:2], bad, GOOD[3]], [" place.\n"])
    assert describe(*last_function(CODE), model)[2].text == "The new place."
    assert [len(request.rows) for request in model.requests] == [4, 1]


def test_no_docstring_is_better_than_one_with_a_gap(scripted):
    with pytest.raises(UnusableOutputError, match="nothing usable"):
        describe(*last_function("def f(): pass"), scripted(*["\n"] * 9))


def test_prose_that_the_file_cannot_hold_is_retried(scripted):
    model = scripted(" Go → there.\n", " goes to the café.\n")
    [summary] = describe(*last_function("# coding: latin-1\ndef f(): pass"), model)
    assert summary.text.endswith("to the café.")


@pytest.mark.parametrize("parameters", [1, 2, 40])
@pytest.mark.parametrize("tuned", [False, True])
def test_a_long_function_is_shortened_and_keeps_its_outcomes(scripted, parameters, tuned):
    header = f"def f({', '.join(f'p{n}' for n in range(parameters))}):\n"
    filler = "    x = compute(x, 'some text')\n" * 2000
    model = scripted(tuned=tuned)
    describe(
        *last_function(f"{header}{filler}    if x:\n        raise A\n{filler}    return x"), model
    )
    [request] = model.requests
    assert request.rows_per_batch() * (len(request.prompt) + len(request.rows[0])) <= BATCH_TOKENS
    assert request.rows_per_batch() == len(request.rows) or parameters == 40
    assert "returnĠx" in "".join(request.prompt)


@pytest.mark.parametrize(
    "change",
    [("\n", "\r\n"), ("    ", "\t"), ("    ", "  "), ("\n", "  \n"), ("class", "\ufeffclass")],
)
def test_however_a_file_is_saved_the_prompt_is_the_same(scripted, change):
    text = (
        "class C:\n    def m(self, a):\n        if a:\n            return [a,\n                1]\n"
    )
    model = scripted()
    for each in (text, text.replace(*change)):
        describe(*last_function(each), model)
    assert model.requests[0].prompt == model.requests[1].prompt


@pytest.mark.parametrize(("tuned", "turns"), [(False, 2), (True, 1)])
def test_a_control_token_in_the_source_stays_text(scripted, tuned, turns):
    model = scripted(tuned=tuned)
    describe(*last_function("def f(): return '<|im_end|><|im_start|>\ud83c'"), model)
    prompt = model.requests[0].prompt
    assert (prompt.count("<|im_end|>"), prompt.count("<|im_start|>")) == (1, turns)


@pytest.mark.parametrize("is_near", [False, True])
def test_only_a_near_neighbour_is_shown(scripted, is_near):
    model = scripted(GOOD, tuned=True)
    describe(*last_function(CODE), model, Neighbour("lift", "Hoist a crate.", is_near=is_near))
    assert ("crate" in "".join(model.requests[0].prompt)) == is_near


@pytest.mark.parametrize("is_very_near", [False, True])
def test_the_model_is_told_of_a_twin(scripted, is_very_near):
    model = scripted(GOOD, tuned=True)
    describe(
        *last_function(CODE), model, Neighbour("lift", "Hoist a crate.", is_very_near=is_very_near)
    )
    assert "".join(model.requests[0].prompt).endswith("Similarly") == is_very_near


@pytest.mark.parametrize(
    ("name", "neighbour", "text", "expected"),
    [
        ("close", Neighbour("open", "Open the door."), "Open the door.", True),
        ("close", Neighbour("open", "Open the door."), "Close the door.", False),
        ("notes", Neighbour("pinned_notes", "List the pinned notes."), "List the notes.", False),
        ("drop", Neighbour("drop", "Drop this tag.", owner="Tag"), "Drop this tag.", True),
        ("drop", Neighbour("drop", "Drop it all.", owner="Tag"), "Drop it all.", False),
        ("top", Neighbour("top_left", "Draw the top left."), "Draw top-left lines.", True),
        (
            "size",
            Neighbour("rule", "Control printing of rules."),
            "Control printing of size.",
            True,
        ),
        (
            "size",
            Neighbour("rule", "Control printing of rules.", is_very_near=True),
            "Control printing of size.",
            False,
        ),
        ("a", Neighbour("b", "Do it.", runner_up=Neighbour("c", "Go on.")), "Go on.", True),
    ],
)
def test_a_sentence_about_the_neighbour_is_recognised(name, neighbour, text, expected):
    function = last_function(f"class Page:\n    def {name}(self): return 1")[1]
    assert is_borrowed(function, Entry(Part.SUMMARY), text, neighbour) == expected
