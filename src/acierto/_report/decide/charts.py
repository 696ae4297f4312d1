"""A decision's charts and slider."""

from acierto._analysis.decide.recommendation import Recommendation
from acierto._measures.labels import Prices
from acierto._messages import Language
from acierto._report.charts import catalogue
from acierto._report.charts.catalogue import Charts, Slider
from acierto._report.charts.curve_charts import Lines, profit_chart
from acierto._report.decide.plans import decision_matrix, decision_ranges, ruled_metrics

_ON_SHEET = (
    "profit",
    "confusion",
    "metrics",
    "precision_recall",
    "roc",
    "gain",
    "calibration",
    "scores",
)


def decision_charts(plan: Recommendation, language: Language) -> Charts:
    subject, goal = plan.subject, plan.goal
    shown = plan.chosen if plan.feasible else plan.plans["closest"]
    point = language.say("charts.plan.chosen" if plan.feasible else "charts.plan.closest")
    lines = Lines(
        {language.say("charts.model"): plan.ranking}, {point: shown.counts}, shown.threshold
    )
    charts = (
        {"profit": profit_chart(plan.prices, goal.budget, lines, language)} if plan.prices else {}
    )
    charts |= catalogue.curves(lines, language)
    charts |= catalogue.confusion(decision_matrix(plan, language), language)
    charts |= catalogue.metrics(decision_ranges(plan, language), subject.sampling, language)
    charts |= catalogue.scores(subject, lines.threshold, language)
    slider = Slider(
        subject,
        lines,
        has_threshold=True,
        stops=[one.threshold for key, one in plan.plans.items() if key == "default"],
        metrics=[goal.objective.name, *ruled_metrics(plan)],
        prices=plan.prices or Prices(),
        budget=goal.budget,
        allows=goal.allows,
    )
    return Charts(charts, _ON_SHEET, ("profit", *catalogue.OF_SCORES), slider)
