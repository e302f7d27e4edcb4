import pytest

from defscribe.models.decoding import Request
from defscribe.models.runtime.batch_progress import BatchProgress

END = "<|im_end|>"


class ByteTokenizer:
    """A token's id is its bytes, as in byte-level BPE. The control token has none."""

    controls = (END,)

    def join(self, ids):
        return b"".join(ids).decode(errors="replace")


def decoded(tokens, scored=True, max_tokens=10):
    """Return the completion of one row, whose tokens have log probabilities -1, -2 and so on."""
    request = Request(["a"], [["b"]], lambda row, text: "." in text, max_tokens, scored=scored)
    progress = BatchProgress([(request, 0)], ByteTokenizer(), room=100)
    for number, token in enumerate(tokens, 1):
        assert progress.running
        progress.add(0, repr(token) if token else END, token, -number)
    assert not progress.running
    return progress.completions()[0]


def test_a_scored_row_has_each_tokens_text_and_log_probability():
    completion = decoded([b" The", b" sum", b""])
    assert completion.pieces == ((" The", -1), (" sum", -2), ("", -3))
    assert (completion.text, completion.finished, completion.score) == (" The sum", True, -2)


def test_a_character_of_two_tokens_belongs_to_the_second():
    completion = decoded([b"caf\xc3", b"\xa9", b"."])
    assert completion.pieces == (("caf", -1), ("é", -2), (".", -3))


def test_a_row_that_is_not_scored_has_no_pieces():
    assert decoded([b"Go", b"."], scored=False).pieces == ()


@pytest.mark.parametrize(("last", "finished"), [(b".", True), (b" on", False)])
def test_a_row_at_its_limit_is_finished_only_if_its_request_says_so(last, finished):
    assert decoded([b"Go", last], max_tokens=2).finished == finished


def test_rows_that_outgrow_the_batch_are_cut_off_until_the_rest_fit():
    request = Request(["a"] * 8, [["b"], ["c"]], lambda row, text: False, max_tokens=50)
    progress = BatchProgress([(request, 0), (request, 1)], ByteTokenizer(), room=20)
    while progress.running:
        for index in sorted(progress.running):
            progress.add(index, "x", b"x", 0)
    # Two rows of 9 + 3 tokens are the first to pass 1.1 * 20.
    assert [len(each.text) for each in progress.completions()] == [3, 50]
