"""Finding one score column per class: prob_CLASS, CLASS_score, or the class's name alone."""

import math
from collections.abc import Iterator, Sequence

from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import Sample, is_missing, rough_number

Words = tuple[str, ...]
Affixes = tuple[Words, Words]  # the words before and after the name of a class

_ROUNDING = 0.03


def score_families(sample: Sample, truth: str, candidates: Sequence[str]) -> list[list[str]]:
    """Each set of columns that holds one model's scores."""
    classes = _class_names(sample.values[truth])
    named: dict[Affixes, list[str]] = {}
    for column in candidates:
        for affixes in _around_class(column, classes):
            if sample.profile(column).numeric:
                named.setdefault(affixes, []).append(column)
    families = []
    for affixes, members in named.items():
        if not any(sample.profile(column).fractional for column in members):
            continue
        kin = [c for c in candidates if _has_affixes(c, affixes) and _holds_shares(sample, c)]
        if all(map(str.isdecimal, members)) and not _sum_to_one(sample, kin):
            continue  # columns with no name are called by their positions
        # The first rows may lack some classes; their columns then complete the sum of 1.
        if set(members) < set(kin) and _sum_to_one(sample, kin):
            families.append(kin)
        elif len(members) >= max(2, len(classes)) or (affixes == ((), ()) and members == kin):
            families.append(members)
    return families or _score_of_yes(sample, truth, candidates)


def one_hot_scores(sample: Sample, truth: str, candidates: Sequence[str]) -> list[str]:
    """Columns such as prediction_0 to prediction_3, of which each row sets exactly one to 1."""
    named = [c for c in candidates if names.says_predicted(c) or names.says_score(c)]
    flags = [c for c in named if names.subject(c) and sample.profile(c).binary]
    if len(flags) < 2 or not all(sample.profile(c).numeric for c in flags):
        return []
    classes = _class_names(sample.values[truth])
    covered = classes <= {names.subject(column) for column in flags}
    return flags if covered and _sum_to_one(sample, flags) else []


def _score_of_yes(sample: Sample, truth: str, candidates: Sequence[str]) -> list[list[str]]:
    """Of prob_0 and prob_1 beside a truth of yes and no, the second is the positive class's."""
    scores = [c for c in candidates if names.says_score(c) and _holds_shares(sample, c)]
    numbered = {names.subject(column): column for column in scores}
    pair = len(scores) == 2 and set(numbered) == {("0",), ("1",)} and _sum_to_one(sample, scores)
    return [[numbered["1",]]] if pair and sample.profile(truth).binary else []


def _class_names(labels: Sequence[object]) -> set[Words]:
    found = {names.words(str(label)) for label in labels if not is_missing(label)}
    return {words[:1] if words[1:] == ("0",) else words for words in found if words}  # 1.0 is 1


def _around_class(column: str, classes: set[Words]) -> Iterator[Affixes]:
    words = names.words(column)
    if words in classes:
        yield (), ()
    elif names.says_score(column) or names.says_predicted(column) or names.hints_truth(column):
        for cut in range(1, len(words)):
            if words[cut:] in classes:
                yield words[:cut], ()
            if words[:cut] in classes:
                yield (), words[cut:]


def _has_affixes(column: str, affixes: Affixes) -> bool:
    words, (before, after) = names.words(column), affixes
    return words[: len(before)] == before and words[len(words) - len(after) :] == after


def _holds_shares(sample: Sample, column: str) -> bool:
    values = sample.profile(column)
    return values.probabilities and (values.fractional or names.says_score(column))


def _sum_to_one(sample: Sample, columns: Sequence[str]) -> bool:
    rows = zip(*(sample.values[column] for column in columns), strict=True)
    sums = (sum(map(rough_number, row)) for row in rows)
    return all(abs(total - 1) < _ROUNDING for total in sums if not math.isnan(total))
