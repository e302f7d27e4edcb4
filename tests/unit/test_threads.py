import pytest

from defscribe.models.threads import threads_for


@pytest.mark.parametrize(("cores", "threads"), [(0.4, 1), (1.33, 1), (1.9, 2), (3.0, 3), (30, 4)])
def test_a_shared_core_is_not_counted(cores, threads):
    assert threads_for(cores, most=4) == threads
