"""The columns that could hold the scores: one column, or one for each class."""

from collections.abc import Iterator, Sequence

from acierto._labels.naming import says_confidence
from acierto._reading.columns.facts import Facts
from acierto._reading.columns.relations import sum_to_one
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import Sample, is_missing

Words = tuple[str, ...]
Affixes = tuple[Words, Words]  # the words before and after the name of a class


def score_readings(
    facts: Facts, truth: str, candidates: Sequence[str], predicted: Sequence[str] = ()
) -> list[list[str]]:
    """Each set of columns that could be one model's scores."""
    if families := class_families(facts, truth, candidates):
        return families
    return named_readings(facts, truth, candidates, predicted)


def named_readings(
    facts: Facts, truth: str | None, candidates: Sequence[str], predicted: Sequence[str] = ()
) -> list[list[str]]:
    """Each lone column that is named as a score."""
    named = [
        c
        for c in candidates
        if not (names.says_id(c) or names.says_detail(c))
        if names.says_score(c) or (names.says_predicted(c) and facts.kind(c).fractional)
        if facts.kind(c).numeric and not _rates_the_run(facts, c, predicted)
    ]
    numbered = {names.model(column): column for column in named}
    if len(named) == 2 and set(numbered) == {("0",), ("1",)} and truth and facts.kind(truth).binary:
        return [[numbered["1",]]]  # prob_0 and prob_1, beside a truth of yes and no
    # A name such as credit_score may be a feature's: it needs probabilities, or no rival.
    likely = [c for c in named if not names.model(c) or facts.holds_probabilities(c)]
    return [[column] for column in likely or ([] if predicted else named)]


def guessed_score(facts: Facts, candidates: Sequence[str]) -> list[str]:
    """The only column left, if it holds decimals."""
    others = [column for column in candidates if not facts.is_id(column)]
    if len(others) != 1 or not facts.kind(others[0]).fractional:
        return []
    return others if facts.truth_file or facts.holds_probabilities(others[0]) else []


def one_hot_scores(facts: Facts, truth: str, candidates: Sequence[str]) -> list[str]:
    """Columns such as prediction_0 to prediction_3, of which each row sets exactly one to 1."""
    flags = [c for c in candidates if names.says_output(c) and names.model(c)]
    flags = [c for c in flags if facts.first.profile(c).numeric and facts.first.profile(c).binary]

    def fit(sample: Sample) -> bool:
        covered = _class_names(sample, truth) <= set(map(names.model, flags))
        return (
            covered and sum_to_one(sample, flags) and all(sample.profile(c).binary for c in flags)
        )

    return flags if len(flags) > 1 and facts.every_row(fit) else []


def holds_marks(facts: Facts, score: str) -> bool:
    """Whether a score is only ever all or nothing."""
    return facts.every_row(lambda sample: set(sample.profile(score).numbers) <= {0, 1, 100})


def _rates_the_run(facts: Facts, column: str, predicted: Sequence[str]) -> bool:
    """A column such as f1_score, which holds one value while the predictions vary."""

    def varies(name: str) -> bool:
        return facts.some_row(lambda sample: sample.profile(name).varies)

    is_figure = predicted and names.model(column) and not says_confidence(column)
    return bool(is_figure) and not varies(column) and any(map(varies, predicted))


def class_families(facts: Facts, truth: str, candidates: Sequence[str]) -> list[list[str]]:
    """Sets of columns that are named after the classes: prob_CLASS, CLASS_score, or CLASS."""
    first = facts.first if facts.first.profile(truth).filled else facts.drawn
    found = []
    for affixes in _named_after_classes(first, truth, candidates):
        kin = [c for c in candidates if _has_affixes(c, affixes) and first.profile(c).numeric]
        if len(kin) > 1 or affixes == ((), ()):
            found.append(_shares_of_one(first, kin) or _of_every_class(facts, truth, affixes, kin))
    return list(filter(None, found))


def _shares_of_one(sample: Sample, kin: Sequence[str]) -> list[str]:
    """Probabilities that add up to 1 are a whole family, even if some class is never true."""
    shares = [c for c in kin if sample.profile(c).probabilities]
    shares = [c for c in shares if sample.profile(c).fractional or names.says_score(c)]
    has_decimals = any(sample.profile(column).fractional for column in shares)
    return shares if has_decimals and sum_to_one(sample, shares) else []


def _of_every_class(facts: Facts, truth: str, affixes: Affixes, kin: Sequence[str]) -> list[str]:
    sample = facts.drawn
    if shares := _shares_of_one(sample, kin):
        return shares
    members = _named_after_classes(sample, truth, kin).get(affixes, [])
    decimals = [column for column in kin if sample.profile(column).fractional]
    if not set(members) & set(decimals) or all(map(str.isdecimal, members)):
        return []  # columns with no name are called by their positions
    is_whole = len(members) >= max(2, len(_class_names(sample, truth)))
    shares = [column for column in decimals if sample.profile(column).probabilities]
    return members if is_whole or (affixes == ((), ()) and members == shares) else []


def _named_after_classes(
    sample: Sample, truth: str, candidates: Sequence[str]
) -> dict[Affixes, list[str]]:
    classes = _class_names(sample, truth)
    found: dict[Affixes, list[str]] = {}
    for column in candidates:
        for affixes in _around_class(column, classes):
            if sample.profile(column).numeric:
                found.setdefault(affixes, []).append(column)
    return found


def _class_names(sample: Sample, truth: str) -> set[Words]:
    found = {names.words(str(label)) for label in sample.values[truth] if not is_missing(label)}
    return {words[:1] if words[1:] == ("0",) else words for words in found if words}  # 1.0 is 1


def _around_class(column: str, classes: set[Words]) -> Iterator[Affixes]:
    words = names.words(column)
    if words in classes:
        yield (), ()
    elif names.says_output(column) or names.hints_truth(column):
        for cut in range(1, len(words)):
            if words[cut:] in classes:
                yield words[:cut], ()
            if words[:cut] in classes:
                yield (), words[cut:]


def _has_affixes(column: str, affixes: Affixes) -> bool:
    words, (before, after) = names.words(column), affixes
    return words[: len(before)] == before and words[len(words) - len(after) :] == after
