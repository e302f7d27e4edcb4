import pytest

from defscribe.errors import CancelledError, UnusableOutputError
from defscribe.models.decoding import Completion, Request
from defscribe.models.runtime.batching import batches
from defscribe.models.runtime.concurrent_jobs import run_concurrently


def request(length, rows=1, max_tokens=36, temperature=0):
    return Request(["a"] * length, [["b"]] * rows, lambda *_: True, max_tokens, temperature)


def shape(requests, room, on_gpu=False):
    return [[len(each.prompt) for each, _ in batch] for batch in batches(requests, room, on_gpu)]


def test_requests_of_like_length_share_a_batch_as_far_as_there_is_room():
    requests = [request(length) for length in (30, 200, 10, 20, 21)]
    assert shape(requests, 160) == [[10, 20, 21], [30], [200]]
    assert shape([request(10), request(11, temperature=0.7)], 999) == [[10], [11]]


def test_slots_keep_their_shared_prompt_unless_on_a_gpu():
    requests = [request(10, rows=2), request(11, rows=2)]
    assert shape(requests, 999) == [[10, 10], [11, 11]]
    assert shape(requests, 999, on_gpu=True) == [[10, 10, 11, 11]]
    assert shape([request(100, rows=3)], 250, on_gpu=True) == [[100, 100], [100]]


class Echo:
    tokenizer = None

    def __init__(self, fault=None):
        self.rounds, self.fault = [], fault

    def decode_all(self, requests):
        self.rounds.append(len(requests))
        if self.fault:
            raise self.fault
        return [[Completion(str(len(each.prompt)))] for each in requests]


def asking(*lengths):
    return lambda model: [model.decode(request(length))[0].text for length in lengths]


def test_each_work_gets_its_own_answers_and_its_own_error():
    def failing(model):
        model.decode(request(9))
        raise UnusableOutputError("no")

    results = run_concurrently(engine := Echo(), [asking(1, 2, 3), asking(), failing, asking(4, 5)])
    assert isinstance(results.pop(2).exception(), UnusableOutputError)
    assert [each.result() for each in results] == [["1", "2", "3"], [], ["4", "5"]]
    assert engine.rounds[:3] == [3, 2, 1]


@pytest.mark.parametrize("fault", [CancelledError, MemoryError])
def test_a_fault_of_the_model_ends_every_work(fault):
    with pytest.raises(fault):
        run_concurrently(Echo(fault()), [asking(1, 2), asking(3)])
