"""Whether scores are recalibrated before they meet money, and what the fit costs on new rows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings
from acierto._analysis.decide.calibration_fit import Likelihood, shapes_for, total_loss
from acierto._analysis.decide.optimism import share_dealt
from acierto._analysis.decide.outcomes import Outcomes
from acierto._analysis.model.base import Model
from acierto._analysis.records import Estimate, Finding, Sampling
from acierto._errors import refusal
from acierto._policy.calibration import Calibration, Logistic, Softmax
from acierto._tally.amounts import sum_by
from acierto._types import Floats, Ints

_FALSE_ALARMS = 0.025  # half the 5% that is promised, since the test is only approximate
_HALVINGS = 5
_MENDED = ("miscalibrated", "scores_not_normalised")


@dataclass(frozen=True)
class Recalibration:
    calibration: Calibration | None = None  # None leaves the scores as they are
    odds_factor: float = 1.0  # if all it does is carry sound scores to a stated prevalence
    why: str | None = None  # that it was fitted: "bent", "scale", "asked" or "prevalence"
    losses: tuple[float, float] = (math.nan, math.nan)  # the mean log loss, before and after

    def probability(self, scores: Floats) -> Floats:
        return self.calibration.probability(scores) if self.calibration else scores

    def told(self, found: list[Finding]) -> list[Finding]:
        """The findings, with this fit in the place of the advice to make one."""
        if self.why is None:
            return found
        before, after = self.losses
        values = {"kind": self.why, "log_loss": before, "new_log_loss": after}
        kept = [one for one in found if one.code not in _MENDED]
        return [*kept, findings.finding("scores_recalibrated", **values)]


def recalibration_of(model: Model, calibrate: bool | None) -> Recalibration:
    """With `calibrate` None, probabilities are fitted only if they are off beyond chance.

    The fit is made on the rows as they were sampled, and its odds are then moved to any prevalence.
    """
    scores = model.as_given.scores
    assert scores is not None
    if model.has_binned_scores:  # a bin stands at its lower edge, which would bend the fit
        if calibrate:
            raise refusal("costs.errors.binned")
        calibrate = False
    if calibrate is False and not (scores.are_probabilities and model.prevalence):
        return Recalibration()
    rows, _ = Outcomes.of(scores).thinned()
    shapes, factor = shapes_for(rows, are_probabilities=scores.are_probabilities), _odds(model)
    before, as_it_is = math.inf, Recalibration()
    if scores.are_probabilities:
        before, as_it_is = min(_readings(rows, shapes[0], factor), key=lambda pair: pair[0])
    if calibrate is False:
        return as_it_is
    fits = [Likelihood(shape, rows).best() for shape in shapes]
    losses = [total_loss(rows, fit.probability(rows.scores)) for fit in fits]
    after, fit = min(losses), fits[int(np.argmin(losses))]
    if not scores.are_probabilities:
        why = "scale"
    elif _p_value(Likelihood(fit, rows), before - after) < _FALSE_ALARMS:
        why = "bent"
    elif calibrate:
        why = "asked" if as_it_is.odds_factor == 1 else "prevalence"
    else:
        return as_it_is
    if not isinstance(fit, Softmax):
        fit = replace(fit, intercept=fit.intercept + math.log(factor))
    whole = Outcomes.of(model.scores) if model.unmixed and model.scores else rows
    as_scored = total_loss(whole, whole.scores) if scores.are_probabilities else math.nan
    mass = float(whole.mass.sum())
    means = (as_scored / mass, total_loss(whole, fit.probability(whole.scores)) / mass)
    return Recalibration(fit, 1.0, why, means)


def _odds(model: Model) -> float:
    """By how much a stated prevalence multiplies the odds of the rows as they were sampled."""
    if model.prevalence is None:
        return 1.0
    growth, own = model.support / model.as_given.support, model.positive_index or 0
    return float(growth[own] / growth[1 - own])


def _readings(
    rows: Outcomes, unchanged: Calibration, factor: float
) -> Iterator[tuple[float, Recalibration]]:
    """The loss of each way in which probabilities may be sound, and what is then done with them.

    They may suit the population, or the rows as they were sampled.
    """
    for scores in (rows.scores, unchanged.probability(rows.scores)):  # a 0 may have been rounded
        if factor == 1:
            yield total_loss(rows, scores), Recalibration()
        else:
            in_sample = Logistic.of_odds(1 / factor).probability(scores)
            yield total_loss(rows, in_sample), Recalibration()
            yield total_loss(rows, scores), Recalibration(Logistic.of_odds(factor), factor)


def _p_value(fitted: Likelihood, gained: float) -> float:
    """The likelihood ratio test, with Rao and Scott's correction for weights and clusters."""
    from scipy.special import fdtrc

    rows, pulls = fitted.rows, fitted.gradients(fitted.shape)
    plain = pulls.T @ (pulls * rows.mass[:, None])
    sampled, units = pulls.T @ (pulls * rows.amounts.squared_mass[:, None]), rows.amounts.rows.sum()
    sizes, axes = np.linalg.eigh(plain)
    kept = sizes > 1e-10 * sizes.max()
    axes = axes[:, kept] / np.sqrt(sizes[kept])
    effects = np.linalg.eigvalsh(axes.T @ sampled @ axes)
    if rows.clusters is not None:
        _, cluster = np.unique(rows.clusters, return_inverse=True)
        units = cluster.max() + 1
        sums = sum_by(cluster, pulls * rows.mass[:, None], units) @ axes
        between = np.linalg.eigvalsh(sums.T @ sums) * units / max(1, units - len(effects))
        effects = max(effects, between, key=np.sum)
    if gained <= 0 or units <= len(effects) or not len(effects):
        return 1.0
    freedom = effects.sum() ** 2 / np.square(effects).sum()
    return float(fdtrc(freedom, units - len(effects), 2 * gained / effects.sum()))


def optimism_of_fit(
    fit: Calibration, rows: Outcomes, merit: Callable[[Floats, Ints], Floats], sampling: Sampling
) -> float:
    """How much more these rows' total gains from a fit to themselves than new rows would.

    `merit` takes the probabilities of some entries and their places, and gives what each earns.
    Each half is judged under its own fit and under the other's. A fit flatters its rows by about
    the same total however many they are, so the two halves hold twice the optimism of the whole.
    """
    rows, places = rows.thinned()
    generator, leads = sampling.generator(), []
    for _ in range(_HALVINGS):
        share = share_dealt(rows.amounts.rows, rows.clusters, generator)
        if share.any() and (1 - share).any():
            fits = (Likelihood(fit, half).best() for half in rows.halves(share))
            first, second = (merit(one.probability(rows.scores), places) for one in fits)
            leads.append((rows.mass * (2 * share - 1) * (first - second)).sum() / 2)
    return max(0.0, float(np.mean(leads))) if leads else 0.0


def moved_by(estimate: Estimate, shift: float) -> Estimate:
    """A correction is itself uncertain, so the limit that it moves away from stays."""
    low, high = estimate.low + min(0.0, shift), estimate.high + max(0.0, shift)
    return replace(estimate, value=estimate.value + shift, low=low, high=high)
