import threading

import duckdb
import pytest

from acierto._kernel import memory, threads
from acierto._sources.files.duckdb_session import start_engine


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"memory.max": "4096\n"}, [4096]),
        ("0::/job/step", {"job/step/memory.max": "max\n", "job/memory.max": "512\n"}, [512]),
        ("4:memory:/docker/f3\n3:cpu:/", {"memory/memory.limit_in_bytes": "64\n"}, [64]),
        ("0::/", {}, []),
    ],
)
def test_a_container_limits_the_memory(tmp_path, groups, files, expected):
    limits = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": groups, **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory._container_limits(tmp_path) == expected


def test_spare_memory_is_what_duckdb_would_take():
    with duckdb.connect() as connection:
        [(limit,)] = connection.execute("SELECT current_setting('memory_limit')").fetchall()
    amount, unit = limit.split()
    expected = float(amount) * 1024 ** ("KMGT".index(unit[0]) + 1)
    assert memory.spare_memory() == pytest.approx(expected, rel=0.1)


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
