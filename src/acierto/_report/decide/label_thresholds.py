"""A threshold for each label, in words and as a table."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.decide.label_thresholds import FEWEST_FOR_OWN, LabelChoice
from acierto._measures.catalogue import find
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.decide.cuts import rounded_down
from acierto._report.decide.figures import named
from acierto._report.decide.verdict import outlook_sentence, selection_sentences
from acierto._report.document import Table
from acierto._report.ranges import Range
from acierto._report.thresholds import written

_OF_EACH = ("precision", "recall", "f1")


def conclusion(plan: LabelChoice, language: Language) -> Iterator[str]:
    name, model, own = plan.objective.name, plan.model, int(plan.has_own.sum())

    def figure(value: float) -> str:
        return words.figure(name, value, language)

    shared = _short(plan, plan.shared, range(len(model.labels)))
    shared_text = "" if math.isnan(shared) else written(shared, language)
    kind = "own" if own else "shared" if shared_text else "none"
    value = named(name, figure(plan.metrics[name].value), language)
    yield language.say(f"label_thresholds.lead.{kind}", value=value, threshold=shared_text)
    rivals = {key: one for key, one in plan.rivals.items() if own or key != "shared"}
    clauses = [
        language.say(f"label_thresholds.rival.{key}", value=figure(one))
        for key, one in rivals.items()
        if not math.isnan(one)
    ]
    if clauses:
        yield language.say("decide.rival.sentence", clauses=language.join(clauses))
    yield from words.weighting(model.counted, language)
    yield outlook_sentence(name, plan.expected, model.sampling, language)
    if own and shared_text and plan.gains_nothing:
        on_new = figure(plan.shared_on_new_rows)
        yield language.say("label_thresholds.no_gain", threshold=shared_text, value=on_new)
    if rare := len(model.labels) - own:
        yield language.say("label_thresholds.rare", count=rare, fewest=FEWEST_FOR_OWN)
    yield from selection_sentences(plan.selection, language)


def threshold_table(plan: LabelChoice, language: Language, most: int | None = None) -> Table:
    """With `most`, only so many of the commonest labels."""
    labels, counts = plan.model.labels, plan.counts
    shared = _short(plan, plan.shared, range(len(labels)))
    values = {name: find(name).measure(counts) for name in _OF_EACH}

    def threshold(at: int) -> Cell:
        short = _short(plan, float(plan.thresholds[at]), [at]) if plan.has_own[at] else shared
        return Cell("-") if math.isnan(short) else cells.threshold(short, language)

    shown = np.argsort(-counts.support, kind="stable")[:most].tolist()
    rows = [
        [
            cells.label(language, labels[at]),
            threshold(at),
            cells.count(counts.support[at], language),
            cells.count(counts.flagged[at], language),
            *(cells.figure(name, values[name][at], language) for name in _OF_EACH),
        ]
        for at in shown
    ]
    header = [language.say("label_thresholds.label"), language.say("report.threshold")]
    header += [language.say("costs.table.rows"), language.say("decide.flagged")]
    header += [words.metric_name(name, language) for name in _OF_EACH]
    if not plan.has_own[shown].all():
        header.append("")
        for row, at in zip(rows, shown, strict=True):
            row.append(Cell("" if plan.has_own[at] else language.say("label_thresholds.shared")))
    left_out = len(labels) - len(shown)
    caption = language.say("label_thresholds.more", count=left_out) if left_out else ""
    return Table(header, rows, language.say("label_thresholds.title"), caption)


def objective_ranges(plan: LabelChoice, language: Language) -> list[Range]:
    name = plan.objective.name
    heading = language.say("label_thresholds.on_new", metric=words.metric_name(name, language))
    return [] if math.isnan(plan.expected.value) else [Range(heading, name, plan.expected)]


def _short(plan: LabelChoice, threshold: float, labels: range | list[int]) -> float:
    """With as few digits as still give these labels to the same rows."""
    assert plan.model.scores is not None
    if math.isnan(threshold) or plan.selection:
        return threshold
    rankings = plan.model.scores.rankings
    return rounded_down(threshold, (run.values for at in labels for run in rankings[at]), -math.inf)
