import pytest

from reviewer.core.parallel import parallel_map


def test_results_keep_the_order_of_the_items():
    assert parallel_map(lambda n: n * n, range(200), 10**9) == [n * n for n in range(200)]


def test_a_fault_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda n: 1 / (n - 150), range(200), 10**9)
