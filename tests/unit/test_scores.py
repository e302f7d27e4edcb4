"""The scorers behind the published figures, on cases that can be worked out by hand."""

import math
import os

import numpy as np
import pytest

from model_export.evaluation.scores import all_rouges, bleu, rouge
from model_export.lines.cursors import Place, is_right, name_places
from model_export.lines.evaluate import bits_per_character, quality
from model_export.search.evaluate import print_row, rank_of, retrieval_scores

# What the author wrote, and what the model did: 3 of its 4 words, 3 of the author's 6.
SHORTER = ("Return the sum of two numbers.", "Return the sum quickly.")


def test_rouge_is_precision_recall_and_f1_of_the_output_against_the_author():
    assert rouge([SHORTER]) == pytest.approx((75, 50, 60))


def test_rouge_is_a_mean_over_pairs_and_does_not_stem():
    assert rouge([SHORTER, ("Returns", "Return")]) == pytest.approx((37.5, 25, 30))


def test_each_kind_of_rouge_is_reported_under_its_name():
    # All 4 words are shared, 2 of 3 bigrams, and 2 words in one order.
    assert all_rouges([("a b c d", "c d a b")]) == (
        "ROUGE-1 100.0/100.0/100.0, ROUGE-2 66.7/66.7/66.7, ROUGE-L 50.0/50.0/50.0"
    )


def test_bleu_is_the_geometric_mean_of_four_precisions():
    expected = 100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** (1 / 4)
    assert bleu([("a b c d e", "a b c d x")]) == pytest.approx(expected)


def test_bleu_penalises_a_short_output_over_the_whole_corpus():
    pairs = [("a b c d e f g h", "a b c d"), ("i j k l", "i j k l")]
    assert bleu(pairs) == pytest.approx(100 * math.exp(1 - 12 / 8))


def test_the_rank_is_that_of_the_answers_own_top_level_function():
    found = [("17.py", "other"), ("7.py", "wanted.inner"), ("7.py", "wanted")]
    results = [(f"root{os.sep}{file}", name) for file, name in found]
    assert [rank_of(file, results) for file in ("17.py", "7.py", "8.py")] == [1, 3, math.inf]


def test_retrieval_scores_count_a_missing_answer_as_zero(capsys):
    ranks = [1, 3, 7, 15, math.inf]
    assert retrieval_scores(ranks) == pytest.approx(
        {
            "MRR": 100 * (1 + 1 / 3 + 1 / 7 + 1 / 15) / 5,
            "top 1": 20,
            "top 5": 40,
            "top 10": 60,
            "NDCG": 100 * (1 + 1 / 2 + 1 / 3 + 1 / 4) / 5,
        }
    )
    print_row("all", ranks)
    assert capsys.readouterr().out == "| all | 30.9 | 20.0 | 40.0 | 60.0 | 41.7 |\n"


def test_the_fifth_and_the_tenth_place_are_within_the_top_five_and_ten():
    scores = retrieval_scores([5, 6, 10, 11])
    assert (scores["top 5"], scores["top 10"]) == (25, 75)


def test_cursors_are_one_character_into_a_name_with_five_more_of_code():
    places = name_places("a.py", "total = add(a, b)  # a long comment\n")
    assert [(place.offset, place.rest) for place in places] == [
        (1, "otal = add(a, b)"),
        (9, "dd(a, b)"),
    ]


@pytest.mark.parametrize(
    ("suggestion", "expected"),
    [("ount", True), ("ount(", True), ("ount(items)", True), ("oun", False), ("ount[", False)],
)
def test_a_right_suggestion_is_what_the_author_wrote_up_to_the_end_of_a_token(suggestion, expected):
    assert is_right(suggestion, "ount(items)") == expected


def test_the_line_figures_leave_out_suggestions_of_under_three_characters():
    place = Place("a.py", "", 0, "ount(items)")
    suggestions = ["ount", "ount(items)", "ost", "ou", ""]
    assert quality((place, text) for text in suggestions) == (
        "shown at 60.0% of 5 cursors, 66.7% right, 7.5 characters"
    )


class UniformLstm:
    start = None

    def read(self, state, text):
        return [None] * len(text)

    def probabilities(self, state):
        return np.full(256, 1 / 256)


@pytest.mark.parametrize(("text", "bits"), [("name\n", 8), ("éèêë\n", 16)])
def test_bits_are_counted_per_character_and_not_per_byte(text, bits):
    assert bits_per_character(UniformLstm(), [{"a.py": text}], seed=0) == pytest.approx(bits)
