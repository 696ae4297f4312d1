import os
import threading

import pytest

from acierto._kernel import threads
from acierto._sources.files.duckdb_session import start_engine
from acierto._sources.memory_limit import in_bytes, spare_memory


def test_spare_memory_is_a_part_of_the_machines():
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with start_engine(None) as engine:
        assert 10**8 < engine.spare_memory == spare_memory() < installed
    assert in_bytes("1.5 GiB") == 3 * 2**29


def test_duckdb_obeys_a_nested_thread_limit(monkeypatch):
    monkeypatch.delenv("ACIERTO_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1,1")
    with start_engine(None) as engine:
        assert engine.rows("SELECT current_setting('threads')") == [(1,)]


def test_parallel_work_keeps_its_order_and_its_failures(monkeypatch):
    monkeypatch.setattr(threads, "thread_limit", lambda: 2)
    both = threading.Barrier(2, timeout=30)

    def fail_on_the_other_thread(item):
        both.wait()
        if threading.current_thread() is not threading.main_thread():
            raise KeyError(item)

    assert threads.in_parallel(str, range(5000), 10**9) == list(map(str, range(5000)))
    with pytest.raises(KeyError):
        threads.in_parallel(fail_on_the_other_thread, [0, 1], 10**9)
