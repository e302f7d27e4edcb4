import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from defscribe.errors import CancelledError
from defscribe.models.runtime.scheduler import Priority, Scheduler


@pytest.fixture
def submit():
    with closing(Scheduler()) as scheduler:
        yield lambda work, priority=Priority.ASKED: scheduler.submit(
            SimpleNamespace, work, priority
        )


def until_interrupted(started, log):
    def work(engine):
        log.append("slow")
        if started.is_set():
            return "finished"
        started.set()
        assert engine.interrupt.wait(30)
        raise CancelledError

    return work


def test_an_urgent_job_interrupts_and_the_other_starts_again(submit):
    started, log = threading.Event(), []
    slow = submit(until_interrupted(started, log), Priority.OFFERED)
    started.wait(30)
    submit(lambda engine: log.append("urgent"))
    assert slow.result(30) == "finished"
    assert log == ["slow", "urgent", "slow"]


def test_a_cancelled_job_stops_or_never_starts(submit):
    started, log = threading.Event(), []
    running = submit(until_interrupted(started, log))
    started.wait(30)
    submit(lambda engine: log.append("queued")).cancel()
    running.cancel()
    assert submit(lambda engine: engine.interrupt.is_set()).result(30) is False
    assert log == ["slow"]


def test_a_job_whose_priority_is_raised_goes_on_with_every_core_and_is_not_overtaken():
    started, raised = threading.Event(), threading.Event()

    def work(engine):
        before = engine.low_priority.is_set()
        started.set()
        raised.wait(30)
        return before, engine.low_priority.is_set(), engine.interrupt.is_set()

    with closing(Scheduler()) as scheduler:
        ahead = scheduler.submit(SimpleNamespace, work, Priority.AHEAD)
        started.wait(30)
        scheduler.raise_priority(ahead, Priority.ASKED)
        scheduler.submit(SimpleNamespace, bool, Priority.OFFERED)
        raised.set()
        assert ahead.result(30) == (True, False, False)


def test_a_failure_goes_to_its_own_job_alone(submit):
    assert isinstance(submit(lambda engine: 1 / 0).exception(30), ZeroDivisionError)
    assert submit(lambda engine: 1).result(30) == 1
