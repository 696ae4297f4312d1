"""Sharing work that releases the GIL among threads."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS_PER_THREAD = 250_000  # fewer take less time than starting a thread
_MOST_THREADS = 8  # memory bandwidth is used up by then, and each of DuckDB's holds buffers


def thread_limit() -> int:
    """The processors at hand, or fewer if ACIERTO_THREADS or OMP_NUM_THREADS says so."""
    affinity = getattr(os, "sched_getaffinity", None)
    processors = min(len(affinity(0)) if affinity else os.cpu_count() or 1, _MOST_THREADS)
    for name in ("ACIERTO_THREADS", "OMP_NUM_THREADS"):
        setting = os.environ.get(name, "").split(",")[0].strip()
        if setting.isdecimal() and int(setting) > 0:
            return min(int(setting), processors)
    return processors


def threads_for(rows: int) -> int:
    wanted = rows // _ROWS_PER_THREAD
    return min(wanted, thread_limit()) if wanted > 1 else 1


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """`work` on each item, in order. Threads last one call, so a forked child inherits none."""
    threads = min(threads_for(rows), len(items))
    if threads < 2:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and small inputs skip it

    # One task for each thread, this one included: items may be too many to afford a future each.
    pending = enumerate(items)

    def drain() -> dict[int, Result]:
        try:
            return {place: work(item) for place, item in pending}
        finally:
            list(pending)  # after a failure or Ctrl-C, leave the other threads nothing to start

    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(drain) for _ in range(threads - 1)]
        results = drain()
    for other in others:
        results |= other.result()
    return [results[place] for place in range(len(items))]
