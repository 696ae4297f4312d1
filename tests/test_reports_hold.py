"""Random rows and options go through every command, and each report must agree with itself.

A new option is a line in OPTIONS, a new command a line in COMMANDS, and a new property a function
under @check. Counts are made again from the rows, in plain Python.
"""

import csv
import inspect
import json
import math
import operator
import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pytest
from scipy.special import expit

import acierto
from acierto._cli import run

CASES = 120  # for each command
approx = pytest.approx


def random_rows(rng):
    """Synthetic rows with two models, from useless to perfect, and rare or tied cases."""
    classes = rng.choice([["no", "yes"]] * 5 + [["ant", "bee", "cow"]])
    share = rng.choice([0.04, 0.2, 0.5, 0.9])
    digits = rng.choice([1, 2, 6])
    scale = rng.choice([1, 1, 1, 0.3, 20])  # 0.3 keeps every score under the default threshold
    unanswered = rng.choice([0, 0, 0, 0.1])
    skills = {model: rng.choice([-1.5, 0, 1, 3, 12]) for model in ("old", "new")}
    rows = []
    for _ in range(rng.choice([3, 12, 60, 250])):
        truth = classes[-1] if rng.random() < share else rng.choice(classes[:-1])
        row = {"truth": truth, "region": rng.choice("NSW")}
        row["week"] = 1 + len(rows) % 4
        row |= {"patient": len(rows) // 2, "worth": (4, 30, 9, 120, 55)[len(rows) % 5]}
        row |= {"mass": rng.choice([0, 0.5, 1, 2.25]), "times": rng.randint(1, 4)}
        for model, skill in skills.items():
            margin = rng.gauss(skill / 2 if truth == classes[-1] else -skill / 2, 1)
            guess = classes[-1] if margin >= 0 else rng.choice(classes[:-1])
            row[f"{model}_label"] = None if rng.random() < unanswered else guess
            row[f"{model}_score"] = round(scale / (1 + math.exp(-margin)), digits)
            row[f"{model}_confidence"] = (
                min(32 + round(8 * abs(margin)), 64) / 64
            )  # exact in binary
        rows.append(row)
    return rows


def one_of(*values):
    return lambda rng: rng.choice(values)


def some_of(*values):
    return lambda rng: rng.sample(values, rng.randint(1, 2))


RULES = some_of(
    "recall.value>=0.9",
    "precision>0.5",
    "f1.low>=0.3",
    "fpr.value<=0.1",
    "accuracy>=0.5",
    "mcc>=0.2",
)

# A keyword, how often it is given to the commands that take it, and its values.
OPTIONS = {
    "weight": (0.2, one_of("mass")),
    "count": (0.2, one_of("times")),
    "by": (0.3, one_of("region")),
    "cluster": (0.2, one_of("patient")),
    "prevalence": (0.15, one_of(0.01, 0.5)),
    "deciles": (0.1, one_of(True)),
    "missing_value": (0.15, one_of("-100")),
    "invalid": (0.2, one_of("wrong", "drop")),
    "rename": (0.15, one_of("LABEL_1=yes")),
    "positive": (0.15, one_of("yes", "no")),
    "labels": (0.1, one_of(["yes", "no"], ["cow", "bee", "ant"])),
    "missing": (0.4, one_of("drop", "drop", "wrong")),
    "exact_labels": (0.1, one_of(True)),
    "max_bins": (0.1, one_of(4, 16)),
    "threshold": (0.2, one_of(0, 0.1, 0.3, 0.7, 1, 5)),
    "metric": (0.3, some_of("mcc", "kappa", "f2", "npv", "lr_positive", "brier", "f1_macro")),
    "require": (0.4, RULES),
    "require_each": (0.2, RULES),
    "explore": (0.15, one_of(True)),
    "maximize": (0.5, one_of("f1", "mcc", "precision", "recall", "accuracy", "lr_positive", "fpr")),
    "gain": (0.35, one_of(0.004, 3, 60)),
    "cost": (0.35, one_of(0, 0.001, 5)),
    "miss_cost": (0.15, one_of(0.5, 20)),
    "budget": (0.3, one_of(0, 2, 10, 100)),
    "subject_to": (0.4, RULES),
    "fail_if_worse": (0.5, some_of("accuracy", "recall", "mcc", "roc_auc")),
    "period": (0.3, one_of("week")),
    "margin": (0.12, one_of(0.02, 0.3)),
    "confidence": (0.2, one_of(0.8, 0.99)),
    "seed": (0.2, one_of(1, 7)),
}

LABELS, SCORES = {"predicted": "old_label"}, {"score": "old_score"}
CONFIDENCE = LABELS | {"score": "old_confidence", "score_is_confidence": True}
BOTH_LABELS = {"predicted": ["old_label", "new_label"]}
BOTH_SCORES = {"score": ["old_score", "new_score"]}

# A command, and the ways to name its models.
COMMANDS = {
    "evaluate": [LABELS, SCORES, SCORES, LABELS | SCORES, CONFIDENCE],
    "decide": [SCORES, SCORES, SCORES, CONFIDENCE],
    "compare": [BOTH_LABELS, BOTH_SCORES],
    "monitor": [LABELS, SCORES, CONFIDENCE],
    "decide accept": [
        model | {"accept": f"accuracy>={bound}"}
        for model in (SCORES, CONFIDENCE)
        for bound in (0.3, 0.8)
    ],
    "decide amounts": [SCORES | {"gain": "worth"}, CONFIDENCE | {"miss_cost": "worth"}],
}
# The options that a way of deciding is always refused with.
NEVER_WITH = {
    "decide accept": {"maximize", "gain", "cost", "miss_cost", "budget", "subject_to"}
    | {"prevalence", "deciles"},
    "decide amounts": {"max_bins"},
}


def function_of(command):
    return getattr(acierto, command.split()[0])


def keywords_of(command):
    return inspect.signature(function_of(command)).parameters.keys() - NEVER_WITH.get(command, ())


@dataclass
class Case:
    command: str
    rows: list
    options: dict

    @classmethod
    def random(cls, command, seed):
        rng = random.Random(f"{command} {seed}")
        options = {"truth": "truth", **rng.choice(COMMANDS[command])}
        for keyword, (chance, draw) in OPTIONS.items():
            # Each option has its own stream, so that adding one leaves the others as they were.
            own = random.Random(f"{command} {seed} {keyword}")
            if keyword in keywords_of(command) and own.random() < chance:
                options.setdefault(keyword, draw(own))
        # Only the columns that are named, so that none is detected.
        named = [name for value in options.values() for name in listed(value)]
        named += ["region", "worth"] if "explore" in options else []
        rows = [{name: row[name] for name in row if name in named} for row in random_rows(rng)]
        return cls(command, rows, options)

    @property
    def reference(self):
        """For monitor, a case of two rows in every three."""
        rows = [row for at, row in enumerate(self.rows) if at % 3]
        # A class of either side is a class of both.
        return replace(self, rows=rows, options=self.options | {"labels": self.classes})

    @property
    def columns(self):
        """The rows as they are given, with the predictions spelt as the options say they are."""
        stray = "unsure" if "invalid" in self.options else None
        spellings = {None: self.options.get("missing_value", stray)}
        spellings |= {"yes": "LABEL_1"} if "rename" in self.options else {}
        columns = {name: [row[name] for row in self.rows] for name in self.rows[0]}
        for name in listed(self.options.get("predicted")):
            columns[name] = [spellings.get(label, label) for label in columns[name]]
        return columns

    @cached_property
    def classes(self):
        return self.options.get("labels") or {row["truth"] for row in self.rows}

    def answer(self, row, column):
        """A row's prediction, or None if it is missing or invalid."""
        is_invalid = "invalid" in self.options and row[column] not in self.classes
        return None if is_invalid else row[column]

    def is_dropped(self, row):
        for column in listed(self.options.get("predicted")):
            # Under invalid, a missing answer is written as a stray one, unless it has a spelling.
            is_written = "invalid" in self.options and "missing_value" not in self.options
            option = "missing" if row[column] is None and not is_written else "invalid"
            if self.answer(row, column) is None and self.options.get(option) == "drop":
                return True
        return False

    def judged_rows(self):
        """Each row that counts, with its mass."""
        for row in self.rows:
            if not self.is_dropped(row):
                sizes = (row[self.options[k]] for k in ("weight", "count") if k in self.options)
                yield row, math.prod(sizes)

    def score_of(self, row, column, positive):
        is_against = column.endswith("_confidence") and row[self.options["predicted"]] != positive
        return 1 - row[column] if is_against else row[column]

    def counts(self, positive, threshold, column):
        """The four counts of a column of labels, or of scores cut at the threshold."""
        counts = dict.fromkeys(("tp", "fp", "fn", "tn"), 0)
        for row, mass in self.judged_rows():
            is_positive = row["truth"] == positive
            if column.endswith("_label"):
                answer = self.answer(row, column)
                is_flagged = not is_positive if answer is None else answer == positive
            else:
                score = self.score_of(row, column, positive)
                is_flagged = threshold is not None and score >= threshold
            counts["ft"[is_flagged == is_positive] + "np"[is_flagged]] += mass
        return counts

    def restated(self, counts):
        """As many rows, mixed at the prevalence that was asked for."""
        tp, fp, fn, tn = (counts[name] for name in ("tp", "fp", "fn", "tn"))
        if share := self.options.get("prevalence"):
            rows = tp + fp + fn + tn
            up, down = rows * share / (tp + fn), rows * (1 - share) / (fp + tn)
            tp, fp, fn, tn = tp * up, fp * down, fn * up, tn * down
        return {"tp": tp, "fp": fp, "fn": fn, "tn": tn}

    def by_hand(self, counts):
        """The commonest metrics from their definitions, with None for 0/0."""
        tp, fp, fn, tn = self.restated(counts).values()
        gain, cost, miss_cost = (self.options.get(k, 0) for k in ("gain", "cost", "miss_cost"))
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        ratios = {
            "precision": (tp, tp + fp),
            "recall": (tp, tp + fn),
            "fpr": (fp, fp + tn),
            "f1": (2 * tp, 2 * tp + fp + fn),
            "accuracy": (tp + tn, tp + fp + fn + tn),
            "mcc": (tp * tn - fp * fn, math.sqrt(margins)),
            "profit": (gain * tp - cost * (tp + fp) - miss_cost * fn, 1),
        }
        return {name: top / bottom if bottom else None for name, (top, bottom) in ratios.items()}


@dataclass
class Report:
    data: dict
    text: str
    passed: bool

    @classmethod
    def of(cls, result):
        return cls(result.to_dict(), " ".join(result.render().split()), result.passed)

    def finding(self, code):
        return next((one for one in self.data["findings"] if one["code"] == code), None)


def listed(value):
    return value if isinstance(value, list) else [] if value is None else [value]


def number(value):
    """A figure of the JSON, where infinity is text. Comparisons with an absent one are false."""
    return math.nan if value is None else float(value)


def estimates(data, name=None):
    """Every estimate in a report, with its metric's name."""
    if isinstance(data, dict) and {"value", "low", "high", "method"} <= data.keys():
        yield name, data
    elif isinstance(data, dict):
        for key, entry in data.items():
            if key == "gaps":
                yield from (("gap", gap) for gap in (entry or {}).values())
            elif key != "findings":
                yield from estimates(entry, data["objective"] if key == "expected" else key)
    elif isinstance(data, list):
        for entry in data:
            yield from estimates(entry, name)


def range_of(metric):
    if metric == "profit":
        return -math.inf, math.inf
    if metric.startswith(("lr_", "log_loss", "accepted")):
        return 0, math.inf
    return (-1, 1) if metric.startswith(("mcc", "kappa", "gap")) else (0, 1)


def parts_of(rule):
    metric, part, sign, bound = re.fullmatch(r"(\w+)\.?(\w*)([<>]=?)(.+)", rule).groups()
    compare = {">": operator.gt, ">=": operator.ge, "<=": operator.le}[sign]
    return metric, part or "value", lambda value: compare(round(number(value), 11), float(bound))


CHECKS = {command: [] for command in COMMANDS}


def check(*commands):
    """Registers a property of these commands' reports, or of all."""

    def register(function):
        for command in commands or COMMANDS:
            CHECKS[command].append(function)
        return function

    return register


@check()
def values_lie_in_their_range(case, report):
    for name, estimate in estimates(report.data):
        least, most = range_of(name)
        value, low, high = (number(estimate[part]) for part in ("value", "low", "high"))
        assert not low > high, (name, estimate)
        for figure in (value,) if "difference" in estimate else (value, low, high):
            assert math.isnan(figure) or least <= figure <= most, (name, estimate)
        centre = number(estimate.get("difference", value))
        assert not centre < low - 1e-9, (name, estimate)
        assert not centre > high + 1e-9, (name, estimate)


@check()
def ticks_agree_with_passed(case, report):
    # Of the periods, only those that fail get a line.
    shown = (
        one for one in report.data["requirements"] if not (one.get("period") and one["passed"])
    )
    marks = Counter(one["passed"] for one in shown)
    assert (report.text.count("✓"), report.text.count("✗")) == (marks[True], marks[False])
    if marks:
        assert report.passed == (not marks[False])


@check()
def no_placeholder_is_printed(case, report):
    # A sentence may start with the English word None.
    assert not re.search(r"\b(nan|None(?! needs| of)|inf)\b|[{}]|-0(\.0+)?(?![.\d])", report.text)


@check("evaluate", "decide")
def rules_pass_when_their_figure_does(case, report):
    for requirement in report.data["requirements"]:
        if "failed_slices" in requirement:
            continue
        metric, part, holds = parts_of(requirement["rule"])
        is_luck = f"Not proven: {requirement['rule']}" in report.text
        assert requirement["passed"] == (holds(requirement["value"]) and not is_luck), requirement
        if report.passed and metric in report.data["metrics"]:
            assert holds(report.data["metrics"][metric][part]), requirement


@check("evaluate", "decide")
def counts_are_those_at_the_threshold(case, report):
    data = report.data
    if data.get("counts"):
        is_cut = case.command == "decide" or data["threshold"] is not None
        column = case.options["score" if is_cut else "predicted"]
        counts = case.counts(data["positive"], data["threshold"], column)
        assert data["counts"] == approx(counts)
        for name, value in case.by_hand(counts).items():
            if name in data["metrics"] and value is not None:
                assert data["metrics"][name]["value"] == approx(value), name
    for pattern in (r"that scores? (\S+) or more", r"; threshold (\S+)\. "):
        if printed := re.search(pattern, report.text):
            flags = (float(printed[1]), data["threshold"])  # the shortest that flags the same rows
            score = case.options["score"]
            short, exact = (case.counts(data["positive"], at, score) for at in flags)
            assert short == exact


@check("evaluate")
def classes_and_slices_add_up(case, report):
    support = Counter()
    for row, mass in case.judged_rows():
        support[row["truth"]] += mass
    for one in report.data["classes"]:
        assert one["support"] == approx(support[one["label"]])
    if slices := report.data["slices"]:
        weighty = [row for row, mass in case.judged_rows() if mass]
        rows = sum(row[case.options["count"]] if "count" in case.options else 1 for row in weighty)
        assert sum(one["rows"] for one in slices) == rows


@check("evaluate")
def skill_is_claimed_as_the_intervals_show_it(case, report):
    low = {name: number(one["low"]) for name, one in report.data["metrics"].items()}
    if "clearly better than guessing" in report.text:
        assert low.get("mcc", 0) > 0 or low.get("roc_auc", 0) > 0.5
    if low.get("mcc", 0) > 0:
        assert not report.finding("no_skill")
        assert "told apart from guessing" not in report.text
    if low.get("roc_auc", 0) > 0.5:
        assert "tells nothing" not in report.text
        assert not report.finding("score_reversed")


@check("decide")
def plans_count_what_their_thresholds_flag(case, report):
    for plan in (report.data, *report.data["plans"].values()):
        counts = case.counts(report.data["positive"], plan["threshold"], case.options["score"])
        assert plan["counts"] == approx(counts)
        mixed = case.restated(counts)
        assert plan["flagged"] == approx(mixed["tp"] + mixed["fp"])
    assert report.data["flagged"] <= case.options.get("budget", math.inf)


@check("decide")
def no_allowed_threshold_does_better(case, report):
    data, score = report.data, case.options["score"]
    objective, rules = data["objective"], [parts_of(one["rule"]) for one in data["requirements"]]
    is_by_hand = objective != "lr_positive" and all(part == "value" for _, part, _ in rules)
    if "max_bins" in case.options or not is_by_hand:
        return
    sign = -1 if objective == "fpr" else 1
    rows = [row for row, mass in case.judged_rows() if mass]
    for threshold in {case.score_of(row, score, data["positive"]) for row in rows}:
        counts = case.counts(data["positive"], threshold, score)
        values = case.by_hand(counts)
        if not all(holds(values[metric]) for metric, _, holds in rules):
            continue
        assert not re.search(r'No threshold meets "[^"]*"( and "[^"]*")?\.', report.text)
        mixed = case.restated(counts)
        is_affordable = mixed["tp"] + mixed["fp"] <= case.options.get("budget", math.inf)
        if is_affordable and values[objective] is not None:
            assert report.passed
            assert sign * (data["metrics"][objective]["value"] - values[objective]) > -1e-9


@check("decide")
def a_model_that_clearly_pays_is_not_called_useless(case, report):
    if finding := report.finding("no_better_than_trivial"):
        objective, expected = report.data["objective"], report.data["expected"]
        plan, _, doubt = finding["values"]["kind"].partition("_")
        if plan == "tied":  # the model is not called useless
            assert finding["values"]["rows"] > case.options["budget"]
            return
        trivial = number(report.data["plans"][plan][objective])
        if doubt:  # that rests on the interval of the lead, which the report does not hold
            return
        if objective == "fpr":
            assert not number(expected["high"]) < trivial
        else:
            assert not number(expected["low"]) > trivial + 1e-9


@check("compare")
def each_model_has_its_own_figures(case, report):
    data, columns = report.data, case.options.get("predicted") or case.options["score"]
    if data["positive"] is None or ("score" in case.options and data["threshold"] is None):
        return
    for column, part in zip(columns, ("reference", "value"), strict=True):
        values = case.by_hand(case.counts(data["positive"], data["threshold"], column))
        for name, change in data["models"][columns[1]].items():
            if values.get(name) is not None:
                assert change[part] == approx(values[name]), (name, part)


@check("compare", "monitor")
def verdicts_follow_the_intervals(case, report):
    data = report.data
    for changes in data["models"].values() if "models" in data else [data["changes"]]:
        for name, change in changes.items():
            difference = number(change["value"]) - number(change["reference"])
            if math.isfinite(difference):
                assert change["difference"] == approx(difference, abs=1e-9), name
            excludes_zero = number(change["low"]) > 0 or number(change["high"]) < 0
            if change["verdict"] in ("better", "worse"):
                assert not number(change["low"]) < 0 < number(change["high"]), (name, change)
                is_loss = name in ("brier", "log_loss", "calibration_error")
                assert (change["verdict"] == "better") == ((difference > 0) != is_loss), name
            elif change["verdict"] == "undecided":
                assert not excludes_zero, (name, change)
            if change["verdict"] == "worse" and name in case.options.get("fail_if_worse", []):
                assert not report.passed


@check("evaluate")
def a_rule_for_each_slice_names_those_that_fail(case, report):
    for requirement in report.data["requirements"]:
        if "failed_slices" not in requirement:
            continue
        metric, part, holds = parts_of(requirement["rule"])
        failed, unjudged = requirement["failed_slices"], requirement["unjudged_slices"]
        judged = [one for one in report.data["slices"] if one["by"] not in unjudged]
        assert requirement["passed"] == (bool(judged) and not failed)
        for one in judged:
            if metric in one["metrics"]:
                assert (one["by"] in failed) != holds(one["metrics"][metric][part]), one


@check("evaluate")
def no_weak_spot_is_found_in_columns_that_play_no_part(case, report):
    if "explore" in case.options:
        assert report.data["weak_spots"] == []


@check("decide accept")
def the_accepted_rows_keep_the_promise(case, report):
    data, score = report.data, case.options["score"]
    if not report.passed or "max_bins" in case.options:
        return
    accepted = right = 0
    for row, mass in case.judged_rows():
        if "predicted" in case.options:
            sureness, answer = row[score], case.answer(row, case.options["predicted"])
        else:
            (negative,) = set(data["labels"]) - {data["positive"]}
            sureness = max(row[score], 1 - row[score])
            answer = data["positive"] if row[score] >= 0.5 else negative
        if answer is not None and sureness >= data["threshold"] - 1e-12:
            accepted, right = accepted + mass, right + mass * (answer == row["truth"])
    (promise,) = data["requirements"]
    accuracy = data["metrics"]["accuracy"]["value"]
    assert (data["flagged"], accuracy) == approx((accepted, right / accepted))
    assert promise["low"] >= float(case.options["accept"].partition(">=")[2])


def probability(score, fit):
    """By the formulas of docs/policy-format.md."""
    if fit is None:
        return score
    if fit["kind"] == "linear":
        return expit(fit["intercept"] + fit["slope"] * score)
    least, most = fit.get("least", 0), fit.get("most", 1)
    p = np.clip((score - least) / (most - least), fit["margin"], 1 - fit["margin"])
    return expit(fit["intercept"] + fit["low"] * np.log(p) - fit["high"] * np.log1p(-p))


@check("decide amounts")
def profit_is_that_of_the_flagged_rows_at_their_own_prices(case, report):
    data, flagged, profit = report.data, 0, 0
    if "prevalence" in case.options or not report.passed:
        return
    for row, mass in case.judged_rows():
        prices = (case.options.get(name, 0) for name in ("gain", "cost", "miss_cost"))
        gain, cost, miss_cost = (row.get(price, price) for price in prices)
        rank = case.score_of(row, case.options["score"], data["positive"])
        if data["ranked_by"] == "expected_profit":
            rank = probability(rank, data["policy"]["calibration"]) * (gain + miss_cost) - cost
        is_flagged = data["threshold"] is not None and rank >= data["threshold"] - 1e-9
        is_positive = row["truth"] == data["positive"]
        flagged += mass * is_flagged
        profit += mass * (gain * is_positive - cost if is_flagged else -miss_cost * is_positive)
    assert (data["flagged"], data["metrics"]["profit"]["value"]) == approx((flagged, profit))
    assert flagged <= case.options.get("budget", math.inf)


@check("monitor")
def then_and_now_have_their_own_figures(case, report):
    data = report.data
    column = case.options.get("predicted" if data["threshold"] is None else "score")
    if data["positive"] is None or column is None:
        return
    for side, part in ((case.reference, "reference"), (case, "value")):
        values = side.by_hand(side.counts(data["positive"], data["threshold"], column))
        for name, change in data["changes"].items():
            if values.get(name) is not None:
                assert change[part] == approx(values[name]), (name, part)


@cache
def outcome(command, seed):
    """A case and its result, which is None if it is refused. Any other exception is a fault."""
    case = Case.random(command, seed)
    earlier = {"reference": case.reference.columns} if command == "monitor" else {}
    try:
        return case, function_of(command)(data=case.columns, **earlier, **case.options)
    except acierto.InputError:
        return case, None


def flags_of(options):
    for keyword, value in options.items():
        flag = "--" + keyword.replace("_", "-")
        for one in [",".join(value)] if keyword == "labels" else listed(value):
            yield flag if one is True else f"{flag}={one}"


def written(case, path):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([case.columns, *zip(*case.columns.values(), strict=True)])
    return str(path)


def figures(data):
    return {
        (place, name): number(estimate["value"])
        for place, (name, estimate) in enumerate(estimates(data))
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_most_cases_give_a_report_and_every_option_takes_part(command):
    outcomes = [outcome(command, seed) for seed in range(CASES)]
    reported = [case for case, result in outcomes if result is not None]
    assert len(reported) > CASES / 3
    used = {keyword for case in reported for keyword in case.options}
    assert used >= OPTIONS.keys() & keywords_of(command)


@pytest.mark.parametrize("seed", range(CASES))
@pytest.mark.parametrize("command", COMMANDS)
def test_a_report_agrees_with_its_own_numbers(command, seed):
    case, result = outcome(command, seed)
    if result is not None:
        print(case.options, result, sep="\n")  # shown if a check fails
        report = Report.of(result)
        for holds in CHECKS[command]:
            holds(case, report)


@pytest.mark.parametrize("seed", range(CASES // 10))
@pytest.mark.parametrize("command", COMMANDS)
def test_files_and_saved_tallies_give_the_same_report(command, seed, tmp_path, capsys):
    case, result = outcome(command, seed)
    rows, saved = written(case, tmp_path / "rows.csv"), str(tmp_path / "rows.tally")
    earlier = []
    if command == "monitor":
        earlier = ["--reference", written(case.reference, tmp_path / "then.csv")]

    def agrees(path, options):
        code = run([command.split()[0], path, *earlier, *flags_of(options), "--format=json"])
        out, err = capsys.readouterr()
        assert code == (2 if result is None else 0 if result.passed else 1), err
        if result is not None:
            assert figures(json.loads(out)) == approx(figures(result.to_dict()), nan_ok=True)

    agrees(rows, case.options)
    # A tally holds one model, and no other columns.
    needs_rows = command in ("compare", "monitor", "decide amounts") or "explore" in case.options
    if result is not None and not needs_rows:
        reading = {k: value for k, value in case.options.items() if k in keywords_of("tally")}
        assert run(["tally", rows, *flags_of(reading), "-o", saved]) == 0
        agrees(saved, {k: value for k, value in case.options.items() if k not in reading})
