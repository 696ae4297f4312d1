"""Which label a name points to: the positive one of a pair, or the class of a score column."""

from collections.abc import Sequence

from acierto._errors import refusal
from acierto._labels.identity import plain
from acierto._labels.spelling import as_number, fold, tidy, words
from acierto._types import Label

# Negative, then positive. Where only one occurs, the first pair that has it supplies the other.
_PAIRS = (
    ("no", "yes"),
    ("no", "sí"),
    ("false", "true"),
    ("falso", "verdadero"),
    ("negative", "positive"),
    ("negativo", "positivo"),
    ("negativa", "positiva"),
    ("neg", "pos"),
    ("0", "1"),
    ("-1", "1"),
)
_LETTER_PAIRS = (("n", "y"), ("n", "s"), ("f", "t"))
_FOLDED_PAIRS = {(negative, fold(positive)) for negative, positive in _PAIRS + _LETTER_PAIRS}
_NEGATIONS = ("no", "not", "non")
_SCORE_WORDS = frozenset(
    words(
        "p pr prob probs proba probability probabilidad score puntuacion logit class clase "
        "pred predicted y of de"
    )
)


def known_pair(labels: Sequence[Label]) -> tuple[Label, Label] | None:
    """(negative, positive), if one or two labels belong to a pair whose meaning is plain."""
    if len(labels) == 1:
        return _completed(labels[0])
    if len(labels) == 2 and isinstance(labels[0], str) == isinstance(labels[1], str):
        for negative, positive in (labels, labels[::-1]):
            if _opposes(negative, positive):
                return negative, positive
    return None


def find_label(given: Label, labels: Sequence[Label], *, loosely: bool) -> int | None:
    """The place of a label that the user named. A flag spells a number as text."""
    given = plain(given)
    if given in labels:
        return labels.index(given)
    number = as_number(tidy(given)) if isinstance(given, str) else None
    if number is not None and number in labels:
        return labels.index(number)
    spelt = {str(given), str(number)} if number is not None else {str(given)}
    if loosely:
        found = [place for place, label in enumerate(labels) if fold(label) in map(fold, spelt)]
    else:
        found = [
            at for at, label in enumerate(labels) if type(label) is float and str(label) in spelt
        ]
    return found[0] if len(found) == 1 else None


def class_named(column: str, labels: Sequence[Label]) -> int | None:
    """The class whose name stands, as whole words, in a column's name; the longest if several."""
    if column in labels:
        return labels.index(column)
    name = words(column)
    sizes = [_match_size(name, label) for label in labels]
    best = max(sizes, default=0)
    return sizes.index(best) if best and sizes.count(best) == 1 else None


def class_scored_by(column: str, labels: Sequence[Label]) -> int | None:
    """The class that a lone score is named after. For 0 and 1, prob_0 counts; fold_0 does not."""
    place = class_named(column, labels)
    if place is None or (known_pair(labels) and not is_plainly_about(column, labels[place])):
        return None
    return place


def check_one_class_scored(columns: Sequence[str], labels: Sequence[Label], positive: int) -> None:
    """Refuse to set prob_no against prob_yes, or against a score of the positive class."""
    by_class = {}
    for column in columns:
        place = class_named(column, labels)
        is_named = place is not None and is_plainly_about(column, labels[place])
        by_class[place if is_named else positive] = column
    if len(by_class) > 1:
        other = {"column": by_class[1 - positive], "label": labels[1 - positive]}
        raise refusal("meaning.scores_of_two_classes", rival=by_class[positive], **other)


def says_confidence(column: str) -> bool:
    return any(word in fold(column) for word in ("confi", "conf_", "certainty", "certeza"))


def is_plainly_about(column: str, label: Label) -> bool:
    """Whether a name says only "the score of this class", as prob_0 does and fold_0 does not."""
    return set(words(column)) - _SCORE_WORDS <= {*words(label), *words(_spelt(label))}


def score_classes(columns: Sequence[str], labels: Sequence[Label]) -> list[int]:
    """The class of each score column, by its name."""
    places: list[int] = []
    for column, name in zip(columns, _distinguishing(columns), strict=True):
        place = class_named(column, labels)
        place = class_named(name, labels) if place is None else place
        if place is None:
            raise refusal("errors.score_matches_no_class", column=column, labels=labels)
        if place in places:
            other = columns[places.index(place)]
            raise refusal("errors.scores_share_class", columns=[other, column], label=labels[place])
        places.append(place)
    return places


def _distinguishing(columns: Sequence[str]) -> list[str]:
    """Each name without the words that all of them begin with, such as the 1 of model1_."""
    names = [words(column) for column in columns]
    while all(len(name) > 1 and name[0] == names[0][0] for name in names):
        names = [name[1:] for name in names]
    return [" ".join(name) for name in names]


def _match_size(name: list[str], label: Label) -> int:
    name = [str(int(float(word))) if word.endswith(".0") else word for word in name]
    for wanted in (words(label), words(_spelt(label))):
        starts = range(len(name) - len(wanted) + 1)
        if wanted and any(name[start : start + len(wanted)] == wanted for start in starts):
            return len(wanted)
    return 0


def _spelt(label: Label) -> str:
    return str(int(label)) if isinstance(label, bool) else fold(label)


def _opposes(negative: Label, positive: Label) -> bool:
    if (_spelt(negative), _spelt(positive)) in _FOLDED_PAIRS:
        return True
    denial = words(negative)
    return len(denial) > 1 and denial[0] in _NEGATIONS and denial[1:] == words(positive)


def _completed(label: Label) -> tuple[Label, Label] | None:
    if isinstance(label, bool):
        return False, True
    if not isinstance(label, str):
        return {0: (0, 1), 1: (0, 1), -1: (-1, 1)}.get(label)
    style = str.upper if label.isupper() else str.capitalize if label.istitle() else str
    for negative, positive in _PAIRS:
        if fold(label) in (negative, fold(positive)):
            return (label, style(positive)) if fold(label) == negative else (style(negative), label)
    negation, _, rest = label.replace("_", " ", 1).partition(" ")
    return (label, rest) if rest and fold(negation) in _NEGATIONS else None
