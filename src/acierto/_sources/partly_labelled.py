"""Keeping the rows that have no truth, so that theirs can be estimated."""

from acierto._errors import refusal
from acierto._sources.reading import ReadingOptions, missing_labels, missing_levels
from acierto._sources.table import Table
from acierto._tally.labelling import SHEET_STRATUM
from acierto._tally.schema import LABEL_ROLES, Columns, Role
from acierto._tally.table import CountTable, used_levels


def check_can_estimate(columns: Columns, options: ReadingOptions, *, are_sets: bool) -> None:
    if are_sets:
        raise refusal("few_labels.multilabel")
    if options.max_bins is not None:
        raise refusal("few_labels.binned")
    if columns.judge in columns.names_of(*LABEL_ROLES, Role.SCORE):
        raise refusal("few_labels.judge_is_judged", column=columns.judge)


def with_design_checked(
    table: Table, columns: Columns, options: ReadingOptions, cells: CountTable
) -> CountTable:
    """A missing verdict becomes None. A sheet's rows all need their stratum."""
    if columns.strata == SHEET_STRATUM:
        levels = used_levels(cells.key(Role.STRATA))
        if missing := missing_levels(table, levels, ReadingOptions()):
            raise missing_labels(table, SHEET_STRATUM, missing, "few_labels.sheet.no_stratum")
    verdicts = cells.keys_of(Role.JUDGE)
    return cells.with_keys(
        Role.JUDGE, [key.blanked(missing_levels(table, key.levels, options)) for key in verdicts]
    )
