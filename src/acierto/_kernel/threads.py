"""Sharing work that releases the GIL among threads."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS_PER_THREAD = 250_000  # fewer take less time than starting a thread
_MOST_THREADS = 8  # memory bandwidth is used up by then


def thread_limit() -> int:
    """The processors at hand, or fewer if ACIERTO_THREADS or OMP_NUM_THREADS says so."""
    affinity = getattr(os, "sched_getaffinity", None)
    processors = len(affinity(0)) if affinity else os.cpu_count() or 1
    for name in ("ACIERTO_THREADS", "OMP_NUM_THREADS"):
        setting = os.environ.get(name, "").split(",")[0].strip()
        if setting.isdecimal() and int(setting) > 0:
            return min(int(setting), processors)
    return processors


def threads_for(rows: int) -> int:
    wanted = min(rows // _ROWS_PER_THREAD, _MOST_THREADS)
    return min(wanted, thread_limit()) if wanted > 1 else 1


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """`work` on each item, in order. Threads last one call, so a forked child inherits none."""
    threads = min(threads_for(rows), len(items))
    if threads < 2:
        return [work(item) for item in items]
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    pending = iter(range(len(items)))

    def drain() -> None:
        try:
            while not failures and (place := next(pending, None)) is not None:
                results[place] = work(items[place])
        except BaseException as failure:
            failures.append(failure)

    others = [threading.Thread(target=drain) for _ in range(threads - 1)]
    for thread in others:
        thread.start()
    drain()
    for thread in others:
        thread.join()
    if failures:
        raise failures[0]
    return [results[place] for place in range(len(items))]
