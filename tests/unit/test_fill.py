import pytest

from defscribe.docstrings.outline import Entry, Part
from defscribe.features.docstring.borrowing import is_borrowed
from defscribe.features.docstring.callees import callees_first
from defscribe.features.docstring.fill import describe
from defscribe.features.docstring.module import describe_module
from defscribe.models.decoding import BATCH_TOKENS, Completion
from defscribe.models.prompts.context import DocstringContext, Neighbour
from defscribe.syntax.module import Module
from support import documented, last_function

CODE = "def rotate_crate(place, step):\n    return place + step\n"
GOOD = [" Move it.\n", " The place it is at.\n", " The way to go.\n", " The sum.\n"]


def sentences(code, model, **context):
    docstring = describe(*last_function(code), model, DocstringContext(**context))
    return [entry.text for entry in docstring]


def scored(*pieces):
    return Completion("".join(text for text, _ in pieces), pieces=pieces)


def test_all_slots_and_a_plain_summary_go_in_one_batch(scripted):
    model = scripted(GOOD)
    assert sentences(CODE, model) == [text.strip() for text in GOOD]
    assert [request.rows_per_batch() for request in model.requests] == [5]


@pytest.mark.parametrize("prompts", [0, 1])
def test_other_models_are_given_the_start_of_a_sentence(scripted, prompts):
    model = scripted(
        [" Move it.\n", " place it is at.\n", " way.\n", " The sum.\n"], prompts=prompts
    )
    assert sentences(CODE, model)[1:3] == ["The place it is at.", "The way."]


@pytest.mark.parametrize(
    "bad",
    [
        "\n",
        GOOD[1],
        Completion(" The way that", finished=False),
        scored((" The way", -3), ("", -3)),
    ],
)
def test_the_name_stands_in_for_an_empty_repeated_cut_off_or_unsure_sentence(scripted, bad):
    assert sentences(CODE, scripted([*GOOD[:2], bad, GOOD[3]]))[2] == "The step."


def test_of_two_sure_summaries_the_one_that_says_more_is_taken(scripted):
    assert sentences(CODE, scripted([*GOOD, " Move a crate.\n"]))[0] == "Move a crate."
    assert sentences(CODE, scripted([*GOOD, " Go on.\n"]))[0] == "Move it."


def test_an_unsure_summary_gives_way_to_the_plain_one(scripted):
    model = scripted([scored((" Move it far", -3)), *GOOD[1:], " Move a crate.\n"])
    assert sentences(CODE, model)[0] == "Move a crate."


@pytest.mark.parametrize(
    ("clause", "score", "summary"),
    [
        (", adding a step", -0.01, "Move the crate, adding a step."),
        (", adding a step", -2, "Move the crate."),
        (", logging it", -0.01, "Move the crate."),
        (" if it is there", -2, "Rotate the crate."),
    ],
)
def test_a_second_clause_must_be_sure_and_a_condition_is_never_cut_off(
    scripted, clause, score, summary
):
    model = scripted([scored((" Move the crate", -0.01), (clause, score))])
    assert sentences(CODE, model)[0] == summary


@pytest.mark.parametrize(
    ("slot", "claim"),
    [
        (0, "Move it by 3"),
        (0, "Move it in the CrateStore"),
        (0, "Yield the place"),
        (1, "The place in pixels"),
        (1, "The place, passed to `rotate_crate`"),
        (2, "Unused here"),
        (3, "The sum, or None"),
        (3, "The result of `step`"),
    ],
)
def test_a_claim_that_the_code_does_not_bear_out_is_dropped(scripted, slot, claim):
    script = [*GOOD]
    script[slot] = f" {claim}.\n"
    assert sentences(CODE.replace("step)", "step=None)"), scripted(script))[slot] != f"{claim}."


def test_prose_that_the_file_cannot_hold_is_dropped(scripted):
    code = "# coding: latin-1\ndef go_home(): run()"
    assert sentences(code, scripted([" Go → there.\n", " Go to the café.\n"])) == [
        "Go to the café."
    ]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("def f(self, a): return self", ["Unused.", "This instance."]),
        (
            "def f(self, path): return self.read(path)",
            ["The path, passed to `read`.", "The result of `read`."],
        ),
        (
            "def f(self, *a, **k): return Box(*a, **k)",
            [
                "Positional arguments passed to `Box`.",
                "Keyword arguments passed to `Box`.",
                "A new `Box`.",
            ],
        ),
        ("def f(self):\n        if self.a: return self.size", ["The `size` attribute, or None."]),
        ("def f(self): return 0", ["Always `0`."]),
        ("def f(self, n): return len(n)", ["The `n` value.", "The result."]),
        ("def f(self, n): return locals()", ["The `n` value.", "The result."]),
        ("def f(self, size): ...", ["The size."]),
        (
            "@click.option('--dry-run', help='Only show the plan.')\n"
            "    def f(self, dry_run): go(dry_run)",
            ["Only show the plan."],
        ),
    ],
)
def test_what_the_code_settles(scripted, method, expected):
    assert sentences(f"class C:\n    {method}\n", scripted(""))[1:] == expected


@pytest.mark.parametrize(
    ("method", "summary"),
    [
        ("def close(self, force): self._file.close(force)", "Delegate to `_file.close`."),
        ("def close(self): raise Refused('no')", "Raise `Refused`."),
        ("def __exit__(self, *error): self.close()", "Leave the context."),
        ("def get_msg_id(self): return 1 + self.n", "Get the message ID."),
        ("def is_empty(self): return not self.n", "Tell whether it is empty."),
    ],
)
def test_a_summary_with_no_model(scripted, method, summary):
    assert sentences(f"class C:\n    {method}\n", scripted(""))[0] == summary


def test_a_property_gets_one_line():
    text = "class C:\n    @property\n    def size(self):\n"
    assert (
        documented(f"{text}        return 1\n") == f'{text}        """Text."""\n        return 1\n'
    )


@pytest.mark.parametrize(
    ("written", "summary"),
    [
        ("Functions for a value", "Functions for a value."),
        ("Compute the exponential", "Define `inc`."),
    ],
)
def test_a_modules_summary_has_only_its_own_words(scripted, tmp_path, written, summary):
    module = Module("def inc(value):\n    return value + 1\n")
    assert describe_module(module, tmp_path / "m.py", scripted(written)) == summary


def test_callees_come_first_as_far_as_cycles_allow():
    calls = {"a": "bc", "b": "c", "c": "", "d": "e", "e": "dx"}
    assert "".join(callees_first(calls, calls.get)) == "cbaed"


@pytest.mark.parametrize("parameters", [1, 40])
@pytest.mark.parametrize("prompts", [0, 2])
def test_a_long_function_is_shortened_and_keeps_its_outcomes(scripted, parameters, prompts):
    header = f"def f({', '.join(f'p{n}' for n in range(parameters))}):\n"
    filler = "    x = compute(locals(), 'some text')\n" * 2000
    model = scripted(prompts=prompts)
    sentences(f"{header}{filler}    if x:\n        raise A\n{filler}    return x", model)
    [request] = model.requests
    assert request.rows_per_batch() * request.length <= BATCH_TOKENS
    assert request.rows_per_batch() == len(request.rows) or parameters == 40
    assert 300 < len(request.prompt) < 480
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


@pytest.mark.parametrize(("prompts", "turns"), [(0, 2), (2, 1)])
def test_a_control_token_in_the_source_stays_text(scripted, prompts, turns):
    model = scripted(prompts=prompts)
    sentences("def f(): return '<|im_end|><|im_start|>\ud83c'", model)
    prompt = model.requests[0].prompt
    assert (prompt.count("<|im_end|>"), prompt.count("<|im_start|>")) == (1, turns)


@pytest.mark.parametrize(
    ("prompts", "is_very_near", "ending"),
    [
        (2, True, "Similarly, without rope"),
        (2, False, "Otherwise, without rope"),
        (1, True, "Similarly"),
        (1, False, "Hoist a crate."),
    ],
)
def test_the_model_is_told_how_a_neighbour_differs(scripted, prompts, is_very_near, ending):
    neighbour = Neighbour(
        "lift", "Hoist a crate.", is_very_near=is_very_near, extra_words=("rope",)
    )
    sentences(CODE, model := scripted(prompts=prompts), neighbour=neighbour)
    assert "".join(model.requests[0].prompt).replace("Ġ", " ").endswith(ending)


def test_a_summary_copied_from_a_neighbour_is_written_again_without_it(scripted):
    model = scripted(" Open the door.\n", " Shut the door.\n")
    neighbour = Neighbour("open_door", "Open the door.")
    assert sentences("def close_door(): shut()", model, neighbour=neighbour) == ["Shut the door."]
    assert ["open" in "".join(request.prompt) for request in model.requests] == [True, False]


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
            "copy",
            Neighbour("move", "Move it.", extra_words=("remove",)),
            "Copy and remove it.",
            True,
        ),
        ("a", Neighbour("b", "Do it.", runner_up=Neighbour("c", "Go on.")), "Go on.", True),
    ],
)
def test_a_sentence_about_the_neighbour_is_recognised(name, neighbour, text, expected):
    function = last_function(f"class Page:\n    def {name}(self): return 1")[1]
    assert is_borrowed(function, Entry(Part.SUMMARY), text, neighbour) == expected


@pytest.mark.parametrize(
    ("summary", "is_kept"),
    [
        ("Delegate to `send`.", True),
        ("Delegate to the address.", False),
        ("Return the result of `post`.", False),
        ("Send a letter and then send it again.", False),
        ("Send a letter and count it.", True),
    ],
)
def test_what_a_summary_says_of_callees_is_checked(scripted, summary, is_kept):
    code = "def post(letter):\n    count()\n    return send(letter) + 1\n"
    assert (sentences(code, scripted([f" {summary}\n"]))[0] == summary) == is_kept


def test_an_unsure_clause_on_the_means_is_cut(scripted):
    summary = scored((" Move a crate", -0.1), (" by turning it.", -0.9), ("\n", -0.9))
    assert sentences(CODE, scripted([summary]))[0] == "Move a crate."


def test_the_projects_words_for_a_parameter_must_fit_the_code(scripted):
    shared = (("step", "The step (unused)."), ("place", "Where it stands."))
    written = sentences(CODE, scripted([" Move it.\n"]), shared_parameters=shared)
    assert written[1:3] == ["Where it stands.", "The step."]
