"""Which models the runner keeps loaded, with a stand-in for the engine."""

import os
import weakref
from contextlib import closing

import pytest

from defscribe.models.install.store import Build
from defscribe.models.runtime import engine
from defscribe.models.runtime.runner import Role, Runner


class Loads:
    """Records each load, with the models that were in memory when it began."""

    def __init__(self):
        self.log = []
        self.engines = weakref.WeakSet()

    def in_memory(self):
        return sorted(each.name for each in self.engines)


@pytest.fixture
def loads(monkeypatch):
    loads = Loads()

    class FakeEngine:
        device, device_note = "cpu", ""

        def __init__(self, folder, device, capacity):
            self.name = folder.name
            loads.log.append((self.name, loads.in_memory()))
            loads.engines.add(self)

    monkeypatch.setattr(engine, "Engine", FakeEngine)
    return loads


@pytest.fixture
def runner(loads):
    with closing(Runner()) as runner:
        yield runner


@pytest.fixture
def run(runner, tmp_path):
    """Run a job on the model of some name, and return the name of the engine that it got."""
    for name in ("small", "large", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.bin").touch()

    def run(name, role):
        job = runner.submit(Build(tmp_path / name), "cpu", lambda engine: engine.name, role=role)
        return job.result(30)

    return run


def test_each_role_keeps_its_model_loaded(run, loads):
    for _ in range(2):
        assert run("small", Role.DOCSTRINGS) == "small"
        assert run("large", Role.BODIES) == "large"
    assert loads.log == [("small", []), ("large", ["small"])]


def test_roles_that_name_one_build_share_its_engine(run, runner, loads):
    run("small", Role.DOCSTRINGS)
    run("small", Role.BODIES)
    assert loads.log == [("small", [])]
    runner.unload(Role.DOCSTRINGS).result(30)
    assert loads.in_memory() == ["small"]
    runner.unload(Role.BODIES).result(30)
    assert loads.in_memory() == []


def test_a_roles_old_model_is_freed_before_its_new_one_is_loaded(run, loads):
    run("small", Role.DOCSTRINGS)
    run("large", Role.BODIES)
    assert run("other", Role.BODIES) == "other"
    assert loads.log[-1] == ("other", ["small"])


def test_a_rebuilt_model_is_loaded_again(run, loads, tmp_path):
    run("small", Role.DOCSTRINGS)
    os.utime(tmp_path / "small/model.bin", (0, 0))
    run("small", Role.DOCSTRINGS)
    assert loads.log == [("small", []), ("small", [])]
