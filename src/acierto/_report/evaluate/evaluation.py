"""An evaluation as a document."""

import math
from collections.abc import Sequence

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.slices import Slices
from acierto._analysis.evaluate.tables import commonest_mistakes, matrix_of
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Estimates
from acierto._messages import Language
from acierto._report import words
from acierto._report.document import Block, Document, Line, TableBlock
from acierto._report.evaluate.verdict import conclusion, other_findings, weakest_classes
from acierto._types import Array, Ints, Label

_KEY_METRICS = {
    "binary": ("precision", "recall", "f1", "accuracy", "roc_auc", "average_precision"),
    "multiclass": (
        *("accuracy", "precision_macro", "recall_macro", "f1_macro", "mcc"),
        *("roc_auc_macro", "log_loss"),
    ),
    "multilabel": (
        *("precision_micro", "recall_micro", "f1_micro", "f1_macro", "accuracy", "hamming_loss"),
        *("roc_auc_macro", "average_precision_macro"),
    ),
}
_MOST_CLASSES_IN_MATRIX = 10
_WIDEST_MATRIX = 100
_MOST_LISTED = 12
_WEAKEST_LISTED = 8
_MISTAKES_LISTED = 5


def evaluation_document(assessment: Assessment, language: Language) -> Document:
    subject = assessment.subject
    lead, *support = conclusion(assessment, language)
    blocks: list[Block | None] = [
        [Line(lead, "lead"), *map(Line, support)],
        words.requirement_lines(assessment.requirements, language),
        matrix := _matrix(subject, language),
        metric_table(assessment, language),
    ]
    if subject.task != "binary":
        blocks += [
            class_table(assessment, language),
            None if matrix else mistake_table(subject, language),
        ]
    blocks += [
        slice_table(assessment, assessment.slices, language) if assessment.slices else None,
        words.finding_lines(other_findings(assessment), language),
        words.footer(subject.counted, subject.positive_label, subject.threshold, language),
    ]
    return [block for block in blocks if block]


def key_metrics(assessment: Assessment) -> list[str]:
    shown = [name for name in _KEY_METRICS[assessment.subject.task] if name in assessment.metrics]
    shown = [n for n in shown if assessment.metrics[n].reason != "not_probabilities"]
    extra = ["calibration_error"] if assessment.subject.only_calibration else []
    return list(dict.fromkeys([*shown, *extra, *assessment.asked]))


def metric_heading(assessment: Assessment, name: str, language: Language) -> str:
    if name == "accuracy" and assessment.subject.task == "multilabel":
        return language.say("report.exact_match")
    return words.metric_heading(name, language)


def baseline_headings(assessment: Assessment, language: Language) -> dict[str, str]:
    """The baselines worth a column, by their keys."""
    subject = assessment.subject
    if subject.task == "multilabel":
        return {"nothing": language.say("report.baseline.nothing")} if subject.counts else {}
    commonest = int(assessment.support.argmax())
    always = {"majority": commonest} if subject.counts else {}
    if subject.counts and subject.positive_index not in (None, commonest):
        always["everybody"] = subject.positive_index
    headings = {
        plan: language.say("report.baseline.always", label=words.cell(subject.labels[at], language))
        for plan, at in always.items()
    }
    return headings | {"random": language.say("report.baseline.random")}


def metric_table(assessment: Assessment, language: Language) -> TableBlock:
    baselines = baseline_headings(assessment, language)
    rows = [
        [
            metric_heading(assessment, name, language),
            words.figure(name, assessment.metrics[name].value, language),
            words.interval(name, assessment.metrics[name], language),
            *(
                language.number(assessment.baselines[plan].get(name, math.nan))
                for plan in baselines
            ),
        ]
        for name in key_metrics(assessment)
    ]
    heading = words.interval_heading(assessment.subject.sampling, language)
    return TableBlock(["", language.say("report.value"), heading, *baselines.values()], rows)


def class_table(assessment: Assessment, language: Language) -> TableBlock:
    labels, estimates = assessment.subject.labels, assessment.classes
    is_long = len(labels) > _MOST_LISTED
    order = weakest_classes(assessment)[: _WEAKEST_LISTED if is_long else None]
    names = [name for name in estimates if name != "average_precision" or len(estimates) < 3]
    leading = "f1" if "f1" in names else names[0]
    header, figures = _figures(
        assessment.subject, {n: estimates[n] for n in names}, leading, order, language
    )
    rows = [
        [words.cell(labels[at], language), words.amount(assessment.support[at], language), *row]
        for at, row in zip(order, figures, strict=True)
    ]
    key = "report.classes.weakest" if is_long else "report.classes.all"
    title = language.say(key, shown=len(order), classes=len(labels))
    return TableBlock(
        [language.say("report.class"), language.say("report.rows"), *header], rows, title
    )


def mistake_table(
    subject: Subject, language: Language, most: int = _MISTAKES_LISTED
) -> TableBlock | None:
    rows = [
        [
            words.cell(subject.labels[mistake.truth], language),
            words.cell(subject.labels[mistake.predicted], language),
            words.amount(mistake.mass, language),
        ]
        for mistake in commonest_mistakes(subject, most)
    ]
    header = [language.say(f"report.{word}") for word in ("truth", "predicted", "rows")]
    return TableBlock(header, rows, language.say("report.mistakes"), left=(0, 1)) if rows else None


def slice_table(
    assessment: Assessment, slices: Slices, language: Language, most: int = _MOST_LISTED
) -> TableBlock:
    leading, order = slices.weaknesses[0].metric, slices.weakest_first[:most]
    usual = (
        ["precision", "accuracy"]
        if assessment.subject.task == "binary"
        else ["f1_macro", "accuracy"]
    )
    marked = [test.metric for test in slices.weaknesses if test.is_weak[order].any()]
    wanted = dict.fromkeys([leading, *marked, *usual, *assessment.asked])
    names = [name for name in wanted if name in slices.metrics]
    estimates = {name: slices.metrics[name] for name in names}
    header, figures = _figures(assessment.subject, estimates, leading, order, language)
    if "accuracy" in names:
        header.append(language.say("report.slices.baseline"))
        figures = [
            [*row, language.number(slices.baseline[at])]
            for at, row in zip(order, figures, strict=True)
        ]
    rows = [
        [
            " / ".join(words.cell(value, language) for value in slices.groups.values[at]),
            "!" if slices.is_weak[at] else "?" if slices.is_small[at] else "",
            language.show(slices.rows[at]),
            *row,
        ]
        for at, row in zip(order, figures, strict=True)
    ]
    marks = {"weak": slices.is_weak[order].any(), "small": slices.is_small[order].any()}
    notes = [language.say(f"report.slices.{mark}") for mark, is_used in marks.items() if is_used]
    if len(order) < len(slices.rows):
        notes.append(language.say("report.slices.more", count=len(slices.rows) - len(order)))
    by = " / ".join(words.cell(name, language) for name in slices.groups.names)
    title = language.say("report.slices.title", names=slices.groups.names)
    return TableBlock([by, "", language.say("report.rows"), *header], rows, title, " ".join(notes))


def binary_matrix(
    matrix: Array, labels: Sequence[Label], positive_index: int, language: Language
) -> TableBlock:
    def outcome(truth: int, predicted: int) -> str:
        name = words.outcome_key(truth, predicted, positive_index)
        rows = words.amount(matrix[truth, predicted], language)
        return f"{rows} {language.say(f'report.outcome.{name}')}"

    shown = [words.cell(label, language) for label in labels]
    header = ["", *(language.say("report.predicted_as", label=label) for label in shown)]
    rows = [
        [language.say("report.truth_is", label=label), outcome(truth, 0), outcome(truth, 1)]
        for truth, label in enumerate(shown)
    ]
    return TableBlock(header, rows)


def _matrix(subject: Subject, language: Language) -> TableBlock | None:
    if len(subject.labels) > _MOST_CLASSES_IN_MATRIX or (matrix := matrix_of(subject)) is None:
        return None
    if subject.positive_index is not None:
        return binary_matrix(matrix, subject.labels, subject.positive_index, language)
    shown = [words.cell(label, language) for label in subject.labels]
    rows = [
        [label, *(words.amount(n, language) for n in row)]
        for label, row in zip(shown, matrix, strict=True)
    ]
    header = [language.say("report.axes"), *shown]
    width = sum(max(map(len, column)) + 2 for column in zip(header, *rows, strict=True))
    return TableBlock(header, rows) if width <= _WIDEST_MATRIX else None


def _figures(
    subject: Subject, estimates: dict[str, Estimates], leading: str, order: Ints, language: Language
) -> tuple[list[str], list[list[str]]]:
    """Headings and rows of values, with an interval beside the leading metric."""
    columns = []
    for name, one in estimates.items():
        heading = words.metric_heading(name, language, with_english=False)
        columns.append([heading, *(language.number(one.value[at]) for at in order)])
        if name == leading:
            heading = words.interval_heading(subject.sampling, language)
            columns.append([heading, *(words.interval(name, one[at], language) for at in order)])
    header, *rows = map(list, zip(*columns, strict=True))
    return header, rows
