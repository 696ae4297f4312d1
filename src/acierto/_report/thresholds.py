"""Thresholds as people read and type them."""

from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context

from acierto._analysis.model.base import Model
from acierto._analysis.model.scores import OneScore
from acierto._analysis.model.single_label import SingleLabel
from acierto._messages import Language

_MOST_DIGITS = 17


def written(threshold: float, language: Language) -> str:
    """Exactly this number, in a form that `--threshold` accepts."""
    return repr(float(threshold)).removesuffix(".0").replace(".", language.decimal_mark)


def shortest(threshold: float, model: Model) -> float:
    """The number with the fewest digits that flags the same rows."""
    if not (isinstance(model, SingleLabel) and isinstance(model.scores, OneScore)):
        return threshold
    if model.has_binned_scores:
        return threshold  # within a bin, which rows another number flags is not known
    runs = [run.values for run in model.scores.main_ranking]

    def left_out(candidate: float) -> list[int]:
        return [int(run.searchsorted(model.rule.cut(candidate))) for run in runs]

    same = left_out(threshold)
    flagged = (float(run[at]) for run, at in zip(runs, same, strict=True) if at < len(run))
    lowest = repr(min(flagged, default=float(threshold)))
    candidates = (
        float(Context(digits, rounding).create_decimal(lowest))
        for digits in range(1, _MOST_DIGITS)
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR)
    )
    return next((one for one in candidates if left_out(one) == same), threshold)
