"""What the reranker is trained on, and how its scores change an order."""

import pytest

from defscribe.index.ranking import Hit
from model_export.search.reranker import reranked, training_pairs

HITS = [Hit("a", 0.9), Hit("b", 0.8), Hit("c", 0.5), Hit("d", 0.4)]


@pytest.mark.parametrize(("weight", "order"), [(0, "abcd"), (0.1, "bacd"), (1, "cbad")])
def test_the_rerankers_scores_count_by_their_weight(weight, order):
    # At a weight of 0.1 the totals are 0.4, 0.5 and 0.3; "d" is not scored, and stays last.
    hits = reranked(HITS, [-5, -3, -2], weight)
    assert "".join(hit.entry for hit in hits) == order


def test_each_question_meets_every_function_of_its_group_and_its_own_is_the_answer():
    batch = [(f"question {number}", number) for number in range(9)]
    pairs, answers = training_pairs(batch)
    assert pairs == [
        (f"question {asked}", function)
        for asked, group in [(0, range(4)), (1, range(4)), (4, range(4, 8)), (5, range(4, 8))]
        for function in group
    ]
    assert answers == [0, 1, 0, 1]
