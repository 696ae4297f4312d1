"""Findings that may make the figures wrong, the most serious first."""

from collections.abc import Sequence

from acierto._analysis.findings.check import Case, Check, Found, check
from acierto._analysis.findings.performance import ranking_area
from acierto._analysis.model.selection import selection_of
from acierto._labels.spelling import similar
from acierto._labels.tags import are_tags
from acierto._tally.strays import Strays

_STRAYS_SHOWN = 5

no_threshold_fits = Check(
    "no_threshold_fits",
    "No threshold meets the rules, or none within the budget; `needed` is then the least budget "
    "that would do.",
)


@check("truth")
def labels_shifted(case: Case) -> Found:
    """The columns number the classes differently, as 0/1 against 1/2."""
    if (model := case.single_label) and model.task.shifted:
        yield dict(model.task.shifted)


@check()
def labels_are_tags(case: Case) -> Found:
    """Each row is a token with a tag such as `B-PER`, so tokens are judged and not entities."""
    if case.single_label and "O" in case.model.labels and are_tags(case.model.labels):
        yield {}


@check()
def never_true(case: Case) -> Found:
    """A label is predicted but is never the truth, so it counts as wrong."""
    if not (model := case.single_label) or model.task.shifted:
        return
    if model.task.invalid_assumed:
        kind = "other_class" if model.kind == "binary" else "wrong"
    elif model.task.invalid:
        return
    else:
        kind = "classes"
    yield from _about_strays(case, model.task.strays, kind)


@check("truth", "scores")
def score_reversed(case: Case) -> Found:
    """The interval of ROC AUC lies below 0.5."""
    if (area := ranking_area(case.estimates)) and area.high < 0.5:
        yield {"roc_auc": area.value}


@check("predictions", "scores")
def score_disagrees(case: Case) -> Found:
    """The score and the prediction cannot come from one model."""
    model = case.single_label
    if model and not score_reversed.run(case) and model.disagreement is not None:
        column = model.counted.layout.score[model.rule.positive_column]
        yield {"column": column, "backwards": model.disagreement}


@check()
def labels_similar(case: Case) -> Found:
    """Labels that look alike were kept apart."""
    slices = case.model.groups.values if case.model.groups else ()
    strays = case.single_label.task.strays if case.single_label else ()
    answers = [*case.model.labels, *(label for one in strays for label in one.rows_of)]
    for labels in (answers, *zip(*slices, strict=True)):
        if groups := similar(list(dict.fromkeys(labels))):
            yield {"labels": groups[0], "groups": len(groups)}


@check()
def invalid_predictions(case: Case) -> Found:
    """`--invalid` counted some predictions as wrong, or dropped them; or left some period with no
    row.
    """
    model = case.single_label
    if model and (invalid := model.task.invalid) and not model.task.invalid_assumed:
        kind = "other_class" if invalid == "wrong" and model.kind == "binary" else invalid
        yield from _about_strays(case, model.task.strays, kind)


@check("truth", "predictions")
def outcomes_selected(case: Case) -> Found:
    """Whether a row has a truth depends on its prediction, as when only the clients who were called
    have one. `monitor` then compares only the rows with that prediction, or with those scores.
    """
    if (model := case.single_label) and (found := selection_of(model)):
        label = model.labels[found.place]
        kind = "uneven" if found.others else "one_sided"
        yield {"kind": kind, "label": label, "share": found.share, "others": found.others}


amount_reveals_truth = Check(
    "amount_reveals_truth", "An amount per row is known only after the outcome."
)


@check(severity="note", warning_kinds=("too_many",))
def rows_repeat(case: Case) -> Found:
    """A column that names the unit sampled repeats, so it was taken as the cluster; or it has too
    many values for that.
    """
    counted = case.model.counted
    if counted.provenance.repeated:
        column, values = counted.provenance.repeated
        kind = "clustered" if counted.layout.cluster else "too_many"
        sizes = {"values": values, "rows": counted.rows, "clusters": case.model.clusters}
        if (case.model.clusters or 0) > values:
            kind = "some_unnamed"
        yield {"kind": kind, "column": column, **sizes}


def _about_strays(case: Case, of_each_model: Sequence[Strays], kind: str) -> Found:
    for strays in (one for one in of_each_model if one.rows):
        labels = list(strays.rows_of)
        shown = {"labels": labels[:_STRAYS_SHOWN], "distinct": len(labels)}
        yield {"kind": kind, **shown, "rows": strays.rows, "share": strays.share, **case.whose_rows}
