"""Tells you whether a classifier is any good, how sure that is, and what to do with it."""

from acierto._analysis.records import Estimate, Finding
from acierto._api.compare import Comparison, compare
from acierto._api.decide import Decision, decide
from acierto._api.evaluate import evaluate
from acierto._api.evaluation import Evaluation
from acierto._api.tally import Tally, tally
from acierto._errors import InputError
from acierto._version import VERSION as __version__  # noqa: F401

__all__ = [
    "Comparison",
    "Decision",
    "Estimate",
    "Evaluation",
    "Finding",
    "InputError",
    "Tally",
    "compare",
    "decide",
    "evaluate",
    "tally",
]
