"""Finding a column for each label: true_X with pred_X or prob_X, or the same names in two files."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from acierto._errors import refusal
from acierto._reading.columns.facts import Facts
from acierto._reading.columns.relations import is_copy
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import rough_label
from acierto._sources.table import Request
from acierto._tally.schema import COLUMN_ROLES, LABEL_ROLES, Role

ByLabel = Mapping[str, str]  # the column of each label

_SEPARATOR = re.compile(r"[-_.: ]+")
_FEWEST_TO_TELL = 10  # rows of each value that a model would hardly get all right


@dataclass(frozen=True)
class LabelColumns:
    """All three hold the same labels in the same order, but `predicted` or `score` may be empty."""

    truth: ByLabel
    predicted: ByLabel
    score: ByLabel
    left_out: tuple[str, ...]  # the columns of labels that only one side has


def find_label_columns(facts: Facts, request: Request) -> LabelColumns | None:
    """By the request's patterns, such as true_*, or else where nothing else could be the truth."""
    table, kind = facts.table, facts.kind
    given = [request.truth] if request.truth is not None else []
    given += [*request.predicted, *request.score]
    if any(str(name).count("*") != 1 or name in table.columns for name in given):
        return None
    other_roles = (role for role in COLUMN_ROLES if role not in (*LABEL_ROLES, Role.SCORE))
    taken = {names.fold(str(name)) for role in other_roles for name in request.of(role)}
    in_truth_file = {
        own: c for own, c in table.truth_columns.items() if names.fold(own) not in taken
    }
    others = [c for c in table.columns if c not in table.truth_columns.values()]
    others = [column for column in others if names.fold(column) not in taken]
    candidates = in_truth_file or {column: column for column in others}
    predicted, score = _outputs(request, others, bool(in_truth_file))
    if request.truth is not None:
        truth = _matching(request.truth, list(candidates))
    else:
        truth = _named(candidates, names.says_truth) or {
            column: column for column in candidates if in_truth_file or column in predicted | score
        }
    truth = {label: candidates[column] for label, column in truth.items()}
    paired = truth.keys() & predicted
    if not request.predicted and any(kind(predicted[x]).fractional for x in paired):
        predicted, score = {}, score if paired <= score.keys() else predicted
    elif not request.score and not paired <= score.keys():
        score = {}  # a feature such as credit_score, or scores for only some labels
    labels = [x for x in truth if all(x in side for side in (predicted, score) if side)]
    if len(labels) < 2 or not (predicted or score):
        if given:
            raise refusal("columns.too_few_labels", source=table.name, columns=table.columns)
        return None
    rest = (own for own, column in candidates.items() if column not in map(truth.get, labels))
    if request.truth is None and any(map(names.says_truth, rest)):
        return None
    sides = (truth, predicted, score)
    lone = (column for side in sides for label, column in side.items() if label not in labels)
    found = LabelColumns(
        {label: truth[label] for label in labels},
        {label: predicted[label] for label in labels if predicted},
        {label: score[label] for label in labels if score},
        tuple(c for c in lone if kind(c).binary or kind(c).probabilities),
    )
    return found if request.truth is not None or _is_plain(found, facts) else None


def _outputs(
    request: Request, columns: Sequence[str], has_truth_file: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """The predictions and the scores, by label."""
    if request.predicted or request.score:
        predicted, score = (
            {x: c for pattern in patterns for x, c in _matching(pattern, columns).items()}
            for patterns in (request.predicted, request.score)
        )
        return predicted, score
    score = _named(columns, names.says_score)
    predicted = _named([c for c in columns if c not in score.values()], names.says_predicted)
    if has_truth_file and not any(map(names.says_output, columns)):
        predicted = {column: column for column in columns}
    return predicted, score


def _matching(pattern: str | int, columns: Iterable[str]) -> dict[str, str]:
    before, after = map(re.escape, str(pattern).split("*"))
    matches = (re.fullmatch(f"{before}(.+){after}", column, re.IGNORECASE) for column in columns)
    return {match[1]: match[0] for match in matches if match}


def _named(columns: Iterable[str], says_role: Callable[[str], bool]) -> dict[str, str]:
    """The columns that are called by a role and a label, in either order."""
    found = {}
    for column in columns:
        cuts = list(_SEPARATOR.finditer(column))
        # The longest run of words about roles comes first: y_true_cat is about "cat".
        parts = [(column[: cut.start()], column[cut.end() :]) for cut in reversed(cuts)]
        parts += [(column[cut.end() :], column[: cut.start()]) for cut in cuts]
        role, label = next(((r, x) for r, x in parts if x and _is_role(r)), ("", ""))
        if says_role(role):
            found[label] = column
    return found


def _is_role(words: str) -> bool:
    return names.says_truth(words) or (names.says_output(words) and not names.model(words))


def _is_plain(found: LabelColumns, facts: Facts) -> bool:
    """Whether these are labels beyond doubt, and not features that two files both carry."""
    first, *others = truths = list(found.truth.values())
    if not all(facts.kind(column).binary for column in (*truths, *found.predicted.values())):
        return False
    if facts.every_row(lambda sample: all(is_copy(sample, first, other) for other in others)):
        return False  # one truth in several spellings, as true_id and true_name

    def is_feature(column: str) -> bool:
        if not facts.every_row(lambda sample: is_copy(sample, column, found.truth[column])):
            return False
        values = list(map(rough_label, facts.drawn.values[column]))
        return min(values.count("0"), values.count("1")) >= _FEWEST_TO_TELL

    return not any(x == c and is_feature(c) for x, c in (found.predicted or found.score).items())
