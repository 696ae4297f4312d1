"""What the simulations share: their grid, and the record of which intervals held."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Figure

SIZES = (30, 100, 1000)
PREVALENCES = (0.5, 0.2, 0.02)


class Record:
    """Whether each interval held the truth, by scenario. An undefined figure claims nothing."""

    def __init__(self):
        self.held = defaultdict(list)

    def add(self, scenario, name, truth, low, high):
        given = ~np.isnan(np.atleast_1d(low))
        held = np.atleast_1d((low <= truth + 1e-12) & (truth - 1e-12 <= high))
        self.held[name, scenario].extend(held[given])

    def figures(self, work, names, worst=None, mean=None) -> Iterator[Figure]:
        rates = {name: [] for name in names}
        for (name, _), held in self.held.items():
            if name in names and len(held) >= 50:
                rates[name].append(np.mean(held))
        yield Figure(work, "worst coverage", min(map(min, rates.values())), worst)
        yield Figure(work, "mean coverage", min(map(np.mean, rates.values())), mean)
