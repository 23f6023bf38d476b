import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_limits

from workings import threads


@pytest.mark.parametrize("count", [1, 2, 5])
def test_nested_runs_keep_their_order(count):
    with threads.limit(count):
        rows = threads.run(lambda i: threads.run(lambda j: (i, j), range(7)), range(9))
    assert rows == [[(i, j) for j in range(7)] for i in range(9)]


def test_a_failure_stops_the_other_tasks_and_is_the_one_raised():
    started, stopped = threading.Event(), []

    def task(number):
        if number == 1:
            started.wait(30)
            raise KeyboardInterrupt
        started.set()
        try:
            while True:
                threads.checkpoint()
        except CancelledError:
            stopped.append(number)
            raise

    with threads.limit(2), pytest.raises(KeyboardInterrupt):
        threads.run(task, range(50))
    assert stopped == [0]


def test_a_limit_below_one_is_refused():
    with pytest.raises(ValueError, match="at least 1"), threads.limit(0):
        pass


def test_blas_gets_its_threads_back_whichever_thread_leaves_last():
    import numpy  # noqa: F401  (loads a BLAS)

    def counts():
        return {library["num_threads"] for library in threads._blas().info()}

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        before = counts()
        other.submit(threads.serial_blas.__enter__).result()
        assert counts() == {1}
        with threads.serial_blas:
            other.submit(threads.serial_blas.__exit__).result()
            assert counts() == {1}
        assert counts() == before
