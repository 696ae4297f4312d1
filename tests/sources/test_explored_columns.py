"""Which columns `explore` searches, and that files and frames give the same spots."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import acierto

ROWS = 3000


@pytest.fixture
def frame():
    """In order of date, and weak from October on in the shop."""
    random = np.random.default_rng(0)
    day = np.datetime64("2025-01-01") + np.arange(ROWS) * 365 // ROWS
    channel = random.choice(["web", "shop"], ROWS)
    is_weak = (day >= np.datetime64("2025-10-01")) & (channel == "shop")
    truth = random.integers(0, 3, ROWS)
    answer = (truth + (random.random(ROWS) < np.where(is_weak, 0.6, 0.1))) % 3
    names = np.array(["cat", "dog", "fox"])
    columns = {"day": day, "channel": channel, "price": random.lognormal(3, 1, ROWS).round(2)}
    return pd.DataFrame(columns | {"truth": names[truth], "predicted": names[answer]})


def explored(data, **options):
    return acierto.evaluate("truth", "predicted", data=data, explore=True, **options).to_dict()


def written(name, write):
    def save(frame, folder):
        write(frame, folder / name)
        return folder / name

    return save


ROUTES = {
    "pandas": lambda frame, _: frame,
    "zoned": lambda frame, _: frame.assign(day=frame.day.dt.tz_localize("UTC")),
    "polars": lambda frame, _: pl.from_pandas(frame).with_columns(pl.col("day").dt.date()),
    "arrow": lambda frame, _: pa.Table.from_pandas(frame),
    "csv": written("a.csv", lambda f, path: f.to_csv(path, index=False)),
    "commas": written("a.csv", lambda f, path: f.to_csv(path, index=False, sep=";", decimal=",")),
    "parquet": written("a.parquet", lambda f, path: f.to_parquet(path)),
    "json": written(
        "a.jsonl", lambda f, path: f.to_json(path, orient="records", lines=True, date_format="iso")
    ),
    "excel": written("a.xlsx", lambda f, path: f.to_excel(path, index=False)),
}


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_finds_the_same_spot_in_batches(frame, route, tmp_path, monkeypatch):
    for module in ("files.column_stream", "memory.column_stream"):
        monkeypatch.setattr(f"acierto._sources.{module}.BATCH_ROWS", 700)
    report = explored(ROUTES[route](frame, tmp_path))
    (spot,) = report["weak_spots"]
    assert report["explored"]["columns"] == ["day", "channel", "price"]
    assert spot["where"] == [
        {"column": "day", "from": "2025-10-01", "below": None},
        {"column": "channel", "value": "shop"},
    ]
    inside = frame[(frame.day >= "2025-10-01") & (frame.channel == "shop")]
    assert spot["rows"] == len(inside)
    assert spot["value"] == pytest.approx((inside.truth == inside.predicted).mean())


def test_columns_that_do_not_describe_the_row_are_skipped_with_a_reason(frame):
    random = np.random.default_rng(1)
    skipped = {
        "row": (np.arange(ROWS), "id"),
        "order_key": (random.integers(0, 900, ROWS), "id"),
        "code": ([f"x{n}" for n in range(ROWS)], "id"),
        "note": ([f"the client called {n} times" for n in range(ROWS)], "text"),
        "forest": (frame.truth.where(random.random(ROWS) < 0.7, "cat"), "output"),
        "prob_forest": (random.random(ROWS), "output"),
        "old_model": (random.random(ROWS), "output"),
        "species": (frame.truth.str[0], "truth"),
        "ok": (frame.truth == frame.predicted, "errors"),
        "country": ("Peru", "constant"),
        "town": ([f"t{n % 300}" for n in range(ROWS)], "rare"),
    }
    kept = {"credit_score": random.integers(300, 850, ROWS), "shop_id": np.arange(ROWS) % 5}
    wider = frame.assign(**{name: values for name, (values, _) in skipped.items()}, **kept)
    report = explored(wider)["explored"]
    assert report["skipped"] == {name: reason for name, (_, reason) in skipped.items()}
    assert report["columns"] == ["day", "channel", "price", *kept]


def test_an_unnamed_score_of_another_model_is_skipped():
    random = np.random.default_rng(0)
    score, other = random.random((2, ROWS))
    data = {"truth": random.random(ROWS) < score, "score": score, "humidity": other}
    report = acierto.evaluate(data=data | {"xgb": (3 * score + other) / 4}, explore=True).to_dict()
    assert report["explored"]["skipped"] == {"xgb": "output"}


def test_a_category_that_holds_every_error_is_found(frame):
    frame["channel"] = frame.channel.where(frame.truth == frame.predicted, "fax")
    assert explored(frame)["weak_spots"][0]["where"] == [{"column": "channel", "value": "fax"}]


def test_answers_are_judged_as_the_report_judges_them(frame):
    place = np.arange(ROWS) % 10
    answers = frame.predicted.mask(place == 0, "no idea").mask(place == 1, None)
    odd = frame.assign(predicted=answers)
    (spot,) = explored(odd, invalid="wrong", missing="drop")["weak_spots"]
    inside = odd[(place != 1) & (odd.day >= "2025-10-01") & (odd.channel == "shop")]
    assert spot["rows"] == len(inside)
    assert spot["value"] == pytest.approx((inside.truth == inside.predicted).mean())
    listed = frame.assign(predicted=[[answer] for answer in frame.predicted])
    assert explored(listed)["weak_spots"] == explored(frame)["weak_spots"]


@pytest.mark.parametrize("route", ["pandas", "csv"])
def test_scores_may_be_a_vector_in_each_cell(frame, route, tmp_path):
    classes = ["cat", "dog", "fox"]
    vectors = [[0.8 if name == best else 0.1 for name in classes] for best in frame.predicted]
    scored = frame.drop(columns="predicted").assign(probs=vectors, humidity=frame.price % 1)
    data = ROUTES[route](scored, tmp_path)
    result = acierto.evaluate("truth", score="probs", labels=classes, data=data, explore=True)
    assert result.to_dict()["weak_spots"] == explored(frame)["weak_spots"]


def spots_of(values, is_weak, folder=None, separator=","):
    """Half of the weak rows are wrong, and no other."""
    truth = np.arange(len(values)) // 4 % 2
    is_wrong = is_weak & (np.arange(len(values)) // 8 % 2 == 0)
    data = pd.DataFrame({"x": values, "truth": truth, "predicted": truth ^ is_wrong})
    if folder:
        data.to_csv(data := folder / "a.csv", sep=separator, index=False)
    return [(spot["where"], spot["rows"]) for spot in explored(data)["weak_spots"]]


@pytest.mark.parametrize("separator", [None, ",", ";"])
@pytest.mark.parametrize(
    "values",
    [
        "500 900 1,500 2,500",
        "500 900 1.500 2.500",
        "1 2 2,5 3,5",
        "1.1 1.2 1.9 1.10",
        "1.1 1.2 1.3 1.4 1.5 1.6 1.7 1.10",
    ],
)
def test_text_that_numbers_would_lose_or_merge_keeps_its_spelling(values, separator, tmp_path):
    *_, last = spellings = values.split()
    cells = np.random.default_rng(0).choice(spellings, 1200)
    found = spots_of(cells, cells == last, separator and tmp_path, separator)
    assert found == [([{"column": "x", "value": last}], (cells == last).sum())]


def test_words_among_many_numbers_are_not_called_missing(tmp_path):
    place = np.arange(1200)
    cells = np.select([place < 40, place > 1100], ["refused", ""], (place % 97).astype(str))
    assert spots_of(cells, place < 40, tmp_path) == [([{"column": "x", "is_not": "number"}], 40)]


def test_a_date_in_another_format_is_not_read_as_an_ancient_one(tmp_path):
    days = [str(np.datetime64("2025-01-01") + n % 300) for n in range(1150)] + ["15/03/26"] * 50
    values = np.array(days)
    assert spots_of(values, values == "15/03/26", tmp_path) == spots_of(
        values, values == "15/03/26"
    )


def test_times_are_cut_by_their_own_clock():
    times = pd.date_range("2025-01-01", periods=1200, freq="5min", tz="America/Los_Angeles")
    where = {"column": "x", "from": "2025-01-04", "below": None}
    assert spots_of(times, times >= "2025-01-04") == [([where], 336)]


def test_a_narrow_float_on_an_edge_is_inside_the_range():
    numbers = np.random.default_rng(0).integers(0, 100, 1200) / 100
    where = {"column": "x", "from": 0.7, "below": None}
    assert spots_of(numbers.astype("float32"), numbers >= 0.7) == [
        ([where], (numbers >= 0.7).sum())
    ]


def test_it_says_when_rare_values_were_pooled(frame):
    towns = frame.assign(town=[f"t{n % 80}" for n in range(ROWS)])
    text = acierto.evaluate("truth", "predicted", data=towns, explore=True).render()
    assert 'The rarer values of "town" were searched only as one group' in " ".join(text.split())


def test_the_bank_leaves_job_and_month(shared_data):
    result = acierto.evaluate("y", "pred_boost", data=shared_data / "bank.csv", explore=True)
    assert result.to_dict()["explored"]["columns"] == ["job", "month"]


def test_too_many_columns_are_refused(frame):
    wide = frame.assign(**{f"c{n}": np.arange(ROWS) % 2 for n in range(48)})
    with pytest.raises(acierto.InputError, match="at most 50 columns"):
        explored(wide)


def test_nothing_to_search_is_refused(frame):
    labels = frame[["truth", "predicted"]]
    with pytest.raises(acierto.InputError, match="there are none"):
        explored(labels)
    with pytest.raises(acierto.InputError, match=r'left out "id" \(an id\)'):
        explored(labels.assign(id=range(ROWS)))
    with pytest.raises(acierto.InputError, match="counts keep none"):
        acierto.evaluate(acierto.Tally.from_counts(tp=5, fp=1, fn=2, tn=9), explore=True)


def test_engines_are_refused(frame):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.astype(str).to_sql("rows", connection)
        for source in (
            {"data": pl.from_pandas(frame).lazy()},
            {"data": connection, "table": "rows"},
        ):
            with pytest.raises(acierto.InputError, match="Save the rows to a file"):
                explored(**source)
