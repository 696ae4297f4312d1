"""Reading a tally's prices for each row, and whether the rows may be ranked by them."""

from collections.abc import Iterator

from acierto._analysis import findings
from acierto._analysis.decide.ledger import Ledger
from acierto._analysis.model.models import model_of
from acierto._analysis.model.scores import OneScore
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Finding, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._measures.labels import Prices
from acierto._measures.scores import roc_auc
from acierto._policy.prices import RowPrices, with_fixed
from acierto._tally.counted import Counted, Layout
from acierto._tally.ranking import Ranking

_TELLING_AREA = 0.95  # the ROC AUC of an amount that all but gives the truth away
_FEWEST_TO_TELL = 10  # rows of each class


def price_columns(layout: Layout) -> dict[str, str]:
    """The column of each price that has one."""
    return {name: column for name in RowPrices._fields if (column := getattr(layout, name))}


def ledger_of(model: SingleLabel, prices: Prices) -> Ledger:
    """The rows by their score. `prices` holds those that are the same for every row."""
    scores = model.scores
    assert isinstance(scores, OneScore)
    table, is_positive = scores.table, scores.table.spread(scores.is_positive)
    rows = ScoredRows(table.values, is_positive, table.entry_amounts, table.cluster_of_entry)
    own = {role.value: amounts for role, amounts in table.prices.items()}
    return Ledger.of(rows, with_fixed(own, prices, len(table.values)))


def known_afterwards(ledger: Ledger, layout: Layout) -> Iterator[Finding]:
    """To rank by an amount that follows from the outcome would be to rank by the truth."""
    rows = ledger.rows
    for name, column in price_columns(layout).items():
        amount = getattr(ledger.prices, name)
        if amount.any() and not amount[~rows.is_positive].any():
            yield findings.finding("amount_reveals_truth", kind="zero", column=column)
        elif _separates_classes(ledger.ranked_by(amount).ranking):
            yield findings.finding("amount_reveals_truth", kind="apart", column=column)


def column_known_afterwards(counted: Counted) -> str | None:
    """In later rows, which may be too few to tell."""
    model = model_of(counted, Sampling())
    if not isinstance(model, SingleLabel) or model.kind != "binary":
        return None
    if model.true_rows.min() < _FEWEST_TO_TELL:
        return None
    found = known_afterwards(ledger_of(model, Prices()), counted.layout)
    return next((one.values["column"] for one in found), None)


def _separates_classes(ranking: Ranking) -> bool:
    area, fewest = float(roc_auc(ranking)), min(run.rows for run in ranking)
    return fewest >= _FEWEST_TO_TELL and max(area, 1 - area) >= _TELLING_AREA
