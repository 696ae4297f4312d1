"""Dates are read by a format that fits their whole column, or refused."""

import pytest

import acierto

THEN = {"truth": [0, 1] * 10, "predicted": [0, 1] * 10}


def periods(dates, **options):
    now = {name: cells * len(dates) for name, cells in THEN.items()}
    now["when"] = [date for date in dates for _ in range(20)]
    result = acierto.monitor(data=now, reference=THEN, period="when", **options)
    return [one["period"] for one in result.to_dict()["periods"]]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["15/01/00", "15/12/99"], ["1999-12-15", "2000-01-15"]),
        (["99-12-30", "00-01-02"], ["1999-12-30", "2000-01-02"]),
        (["28-Mar-26", "3-Apr-26"], ["2026-03-28", "2026-04-03"]),
        (["Mar-99", "Jan-00"], ["1999-03", "2000-01"]),
        (["2026-03-01", "13/02/2026 10:30"], ["2026-02-13", "2026-03-01"]),
        (["2026-14", "2026-09"], ["2026-09", "2026-14"]),
    ],
)
def test_the_only_format_that_fits_is_used(dates, expected):
    assert periods(dates) == expected


@pytest.mark.parametrize(
    ("dates", "says"),
    [
        (["28-Mar", "03-Apr"], '"%d-%b" and "%y-%b"'),
        (["Mar 28", "Apr 03"], '"%b %y" and "%b %d"'),
        (["26-01-13", "26-01-14"], '"%d-%m-%y" and "%y-%m-%d"'),
        (["13/02/2026", "02/14/2026"], "No one format"),
        (["01/03/2026", "31/02/2026"], '"31/02/2026", which is not a date'),
        (["2026-01-01", "March"], "No one format"),
    ],
)
def test_other_columns_are_refused(dates, says):
    with pytest.raises(acierto.InputError, match=says):
        periods(dates)


@pytest.mark.parametrize(
    ("dates", "date_format", "expected"),
    [
        (["26-01-14", "26-01-13 08:00"], "%y-%m-%d", ["2026-01-13", "2026-01-14"]),
        (["02/01/26 8:00 PM"], "%m/%d/%y %I:%M %p", ["2026-02-01"]),
        (["03-abr", "29-feb", "28-Mar"], "%d-%b", ["29-feb", "28-Mar", "03-abr"]),
        (["1ENE2026", "11Jan2026"], "%d%b%Y", ["2026-01-01", "2026-01-11"]),
        (["mar-26"], "%b-%y", ["2026-03"]),
        ([260201], "%y%m%d", ["2026-02-01"]),
    ],
)
def test_a_format_may_be_named(dates, date_format, expected):
    assert periods(dates, date_format=date_format) == expected


@pytest.mark.parametrize("date_format", ["%Y", "%Y-%W", "%d/%M/%Y", "%d%d", "%Q", "", 5])
def test_a_format_must_give_the_month(date_format):
    with pytest.raises(acierto.InputError, match="not the format of a day or a month"):
        periods(["2026-03-01"], date_format=date_format)
