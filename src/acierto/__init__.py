"""Tells you whether a classifier is any good, how sure that is, and what to do with it."""

import importlib
from typing import TYPE_CHECKING

from acierto._version import VERSION as __version__  # noqa: F401

__all__ = [
    "Application",
    "Comparison",
    "Decision",
    "Estimate",
    "Evaluation",
    "Finding",
    "InputError",
    "Monitoring",
    "Plan",
    "Policy",
    "Tally",
    "apply",
    "compare",
    "decide",
    "evaluate",
    "monitor",
    "plan",
    "tally",
]

if TYPE_CHECKING:
    from acierto._analysis.records import Estimate, Finding
    from acierto._api.apply import Application, apply
    from acierto._api.compare import Comparison, compare
    from acierto._api.decide import Decision, decide
    from acierto._api.evaluate import evaluate
    from acierto._api.evaluation import Evaluation
    from acierto._api.monitor import Monitoring, monitor
    from acierto._api.plan import Plan, plan
    from acierto._api.tallies import Tally
    from acierto._api.tally import tally
    from acierto._errors import InputError
    from acierto._policy.policy import Policy
else:
    # Each name loads on first use, so that importing costs next to nothing.
    _HOMES = {
        "Application": "_api.apply",
        "Comparison": "_api.compare",
        "Decision": "_api.decide",
        "Estimate": "_analysis.records",
        "Evaluation": "_api.evaluation",
        "Finding": "_analysis.records",
        "InputError": "_errors",
        "Monitoring": "_api.monitor",
        "Policy": "_policy.policy",
        "Plan": "_api.plan",
        "Tally": "_api.tallies",
        "apply": "_api.apply",
        "compare": "_api.compare",
        "decide": "_api.decide",
        "evaluate": "_api.evaluate",
        "monitor": "_api.monitor",
        "plan": "_api.plan",
        "tally": "_api.tally",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'acierto' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"acierto.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
