"""How much each possible truth of a row would move the metric that a plan is for."""

from dataclasses import dataclass

import numpy as np

from acierto._analysis.plan.guesses import Guesses
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.amounts import sum_by
from acierto._types import Floats, Ints

_STEP = 1e-3  # of a row


@dataclass(frozen=True)
class Aim:
    """A metric of one model or, of several, how each differs from the first."""

    metric: Metric
    positive_index: int | None

    def __call__(self, counts: Counts) -> Floats:
        return self.metric(counts, self.positive_index or 0)

    def influences(self, guesses: Guesses) -> Floats:
        """Figures by entries by possible truths. There is one figure for each rival, if any."""
        first, *rivals = (self._of_model(guesses, answers) for answers in guesses.predicted)
        return np.array(rivals) - first if rivals else first[None]

    def _of_model(self, guesses: Guesses, answers: Ints) -> Floats:
        classes, truths, mass = guesses.classes, guesses.truths, guesses.mass
        said = np.broadcast_to(answers[:, None], truths.shape)
        is_hit = truths == said
        sums = ((truths, is_hit), (said, ~is_hit), (truths, ~is_hit))
        held = [sum_by(key[kept], mass[kept], classes + 1)[:classes] for key, kept in sums]
        hit, alarm, miss = (np.append(self._slopes(held, at), 0) for at in range(3))
        return np.where(is_hit, hit[truths], miss[truths] + alarm[said])

    def _slopes(self, held: list[Floats], place: int) -> Floats:
        """What one more hit, false alarm or miss of each class adds to the metric."""
        classes = len(held[0])
        nudged = [one + _STEP * np.eye(classes) * (at == place) for at, one in enumerate(held)]
        change = self(Counts.from_errors(*nudged)) - self(Counts.from_errors(*held))
        return np.nan_to_num(change / _STEP, posinf=0, neginf=0)


def spreads(guesses: Guesses, influences: Floats, key: Ints) -> Floats:
    """The standard deviation of the influence among the rows of each key."""
    mass, keys = guesses.mass, np.broadcast_to(key[:, None], guesses.truths.shape).ravel()
    rows = np.bincount(key, guesses.rows)

    def mean(values: Floats) -> Floats:
        return np.bincount(keys, (mass * values).ravel()) / rows

    variances = [mean(np.square(one - mean(one)[key, None])) for one in influences]
    return np.asarray(np.sqrt(np.mean(variances, axis=0)))
