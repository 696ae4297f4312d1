"""Timing a job against a peer in one run, and printing figures beside their targets."""

import gc
import math
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_TURNS = 6
_SECONDS_PER_TURN = 0.06
_RUNS_PER_TURN = 20  # a job of milliseconds needs these to meet a quiet moment
_LONGEST_TURN = 0.25
_MOST_SECONDS = 4.0  # a slow job sits out its later turns


@dataclass(frozen=True)
class Figure:
    work: str
    measure: str
    value: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        too_low = self.at_least is not None and not self.value >= self.at_least
        return not too_low and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = ", ".join(f"{sign} {bound:.3g}" for sign, bound in bounds if bound is not None)
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return (
            f"| {self.work} | {self.measure} | {value} | {target}{'' if self.met else ' MISSED'} |"
        )


@dataclass(frozen=True)
class Race:
    work: str
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    at_least: float | None  # the peer's time over ours
    agree: Callable[[Any, Any], bool] | None = None  # given our result and the peer's

    def run(self) -> Figure:
        (ours, our_result), (peer, peer_result) = best_times(self.ours, self.peer)
        if self.agree and not self.agree(our_result, peer_result):
            raise AssertionError(f"{self.work}: the answer differs from that of {self.peer_name}")
        measure = f"{self.peer_name} ({duration(peer)}) over ours ({duration(ours)})"
        return Figure(self.work, measure, peer / ours, self.at_least)


def best_times(*jobs: Callable[[], object]) -> list[tuple[float, object]]:
    """Each job's least time, and its result. They take turns, so a busy spell slows them all."""
    best: list[tuple[float, object]] = [(math.inf, None)] * len(jobs)
    gc.collect()
    for turn in range(_TURNS):
        for place, job in enumerate(jobs):
            if turn and best[place][0] * turn > _MOST_SECONDS:
                continue
            wanted = min(_RUNS_PER_TURN * best[place][0], _LONGEST_TURN) if turn else 0
            ends = time.perf_counter() + max(_SECONDS_PER_TURN, wanted)
            while (start := time.perf_counter()) < ends:
                result = job()
                best[place] = min(best[place][0], time.perf_counter() - start), result
    return best


def peak_bytes(job: Callable[[], object]) -> int:
    """The most that was allocated at once, beyond the inputs."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def check_agreement(found: float, expected: float, within: float = 1e-9) -> None:
    if not math.isclose(found, expected, abs_tol=within):
        raise AssertionError(f"The answers differ: {found} and {expected}.")
