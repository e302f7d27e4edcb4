import pytest

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.sentences import sentence_for, shortened

CODE = "def shift(old, new):\n    return old + new\n"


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
