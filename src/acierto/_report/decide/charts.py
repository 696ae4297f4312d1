"""A decision's charts and slider."""

from matplotlib.axes import Axes

from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.actions import ActionChoice
from acierto._analysis.decide.label_thresholds import LabelChoice
from acierto._analysis.decide.plans import Plan
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.model.curves import curve
from acierto._analysis.model.thresholds import value_of
from acierto._measures.labels import Prices
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts import catalogue
from acierto._report.charts.catalogue import Charts, Slider
from acierto._report.charts.chart import (
    NEUTRAL,
    RIGHT,
    SERIES,
    WRONG,
    Chart,
    chart_of,
    named,
    number_axis,
    share_axis,
)
from acierto._report.charts.curve_charts import Lines, profit_chart
from acierto._report.decide.actions import cost_ranges
from acierto._report.decide.label_thresholds import objective_ranges
from acierto._report.decide.plans import (
    decision_matrix,
    decision_ranges,
    prices_sentence,
    ruled_metrics,
)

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
    model, goal = plan.model, plan.goal
    shown = plan.chosen if plan.feasible else plan.plans["closest"]
    point = language.say("charts.plan.chosen" if plan.feasible else "charts.plan.closest")
    is_on_curves = plan.ranked_by == "score"
    on_score = shown.threshold if is_on_curves else None
    lines = Lines(
        {language.say("charts.model"): plan.planners["score"].ranking},
        {point: shown.counts},
        on_score,
        "" if is_on_curves else language.say("decide.chart.off_the_line"),
    )
    charts = {}
    if goal.ledger:
        charts["profit"] = _profit_by_row_chart(plan, shown, point, language)
    elif plan.prices:
        charts["profit"] = profit_chart(plan.prices, goal.budget, lines, language)
    charts |= catalogue.curves(lines, language)
    charts |= catalogue.confusion(decision_matrix(plan, language), language)
    charts |= catalogue.metrics(decision_ranges(plan, language), model.sampling, language)
    charts |= catalogue.scores(model, on_score, language)
    on_page = ("profit", *catalogue.OF_SCORES)
    slider = Slider(
        model,
        lines,
        has_threshold=True,
        stops=[
            one.threshold for key, one in plan.plans.items() if key == "default" and is_on_curves
        ],
        metrics=[goal.objective.name, *ruled_metrics(plan)],
        prices=plan.prices or Prices(),
        goal=plan.planner.goal,
        by_value=shown.threshold,
    )
    return Charts(charts, _ON_SHEET, on_page, slider)


def _profit_by_row_chart(
    plan: Recommendation, shown: Plan, point: str, language: Language
) -> Chart:
    planners = {plan.ranked_by: plan.planner, **plan.planners}  # the chosen order first

    def draw(ax: Axes) -> None:
        for (order, planner), (colour, dashes) in zip(planners.items(), SERIES, strict=False):
            assert planner.goal.ledger
            counts = curve(planner.ranking, [shown.threshold]).counts
            earned = value_of(planner.goal.ledger.profit, counts)
            name = named(language.say(f"decide.chart.{order}"))
            ax.plot(counts.flagged, earned, color=colour, linestyle=dashes, lw=1.8, **name)
        ink, budget = ax.xaxis.label.get_color(), plan.goal.budget
        ax.plot(shown.counts.flagged, shown.values["profit"], "o", color=ink, **named(point))
        if budget is not None and budget < shown.counts.total:
            ax.axvline(budget, color=NEUTRAL, linestyle=":", **named(language.say("charts.budget")))
        number_axis(ax.xaxis, language, ticks=4)
        number_axis(ax.yaxis, language)

    return chart_of("charts.profit", draw, prices_sentence(plan, language), language)


def action_charts(plan: ActionChoice, language: Language) -> Charts:
    charts = catalogue.metrics(cost_ranges(plan, language), plan.model.sampling, language)
    charts |= catalogue.scores(plan.model, None, language)
    return Charts(charts, ("metrics", "calibration", "scores"), ("calibration", "scores"))


def label_charts(plan: LabelChoice, language: Language) -> Charts:
    charts = catalogue.metrics(objective_ranges(plan, language), plan.model.sampling, language)
    charts |= catalogue.scores(plan.model, None, language)
    return Charts(charts, ("metrics", "calibration", "scores"), ("calibration", "scores"))


def acceptance_charts(plan: Acceptance, language: Language) -> Charts:
    total, accuracy = plan.parts["everybody"].mass, plan.accuracies
    shown = plan.chosen if plan.feasible else plan.parts["closest"]
    point = language.say("charts.plan.chosen" if plan.feasible else "charts.plan.closest")
    bounds = [one.rule.bound for one in plan.requirements if one.rule.metric.measure.is_hit_rate]

    def draw(ax: Axes) -> None:
        shares, ink = plan.accepted_mass / total, ax.xaxis.label.get_color()
        ax.fill_between(shares, accuracy.low, accuracy.high, color=RIGHT, alpha=0.2, lw=0)
        ax.plot(shares, accuracy.value, color=RIGHT, **named(language.say("accept.chart.line")))
        for bound in bounds:
            ax.axhline(bound, color=WRONG, ls=":", **named(language.say("accept.chart.bound")))
        ax.plot(shown.mass / total, shown.accuracy.value, "o", color=ink, **named(point))
        # The first few rows have a band so wide that it would flatten the rest.
        lowest = min(0.99, accuracy.value[-1], shown.accuracy.value, *bounds)
        margin = (1 - lowest) / 10
        ax.set(xlim=(-0.02, 1.02), ylim=(max(-0.02, lowest - 3 * margin), 1 + margin / 2))
        share_axis(ax.xaxis, language)
        share_axis(ax.yaxis, language)

    caption = language.say("accept.chart.caption", level=words.level(plan.model.sampling, language))
    charts = {"accepted": chart_of("accept.chart", draw, caption, language)}
    return Charts(charts, list(charts), list(charts))
