import pytest

from defscribe.models.runtime import machine
from defscribe.models.runtime.threads import threads_for


@pytest.mark.parametrize(("cores", "threads"), [(0.4, 1), (1.33, 1), (1.9, 2), (3.0, 3), (30, 4)])
def test_a_shared_core_is_not_counted(cores, threads):
    assert threads_for(cores, most=4) == threads


def test_a_containers_limits_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_CONTROL_GROUP", tmp_path)
    (tmp_path / "cpu.max").write_text("150000 100000\n")
    (tmp_path / "memory.max").write_text("1000\n")
    assert (machine.most_threads(), machine.free_bytes()) == (1, 1000)
    (tmp_path / "memory.max").write_text("max\n")
    assert machine.free_bytes() > 1000
