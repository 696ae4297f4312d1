import traceback
from urllib.parse import urlsplit

import pytest

import acierto

pytestmark = pytest.mark.engine

QUERY = "SELECT * FROM (VALUES (1, 1, 0.9), (1, 0, 0.4), (0, 0, 0.1), (0, 0, 0.6)) v(y, pred, p)"


def accuracy(**where):
    return acierto.evaluate("y", "pred", **where)["accuracy"].value


def test_a_url_is_read_and_its_password_is_kept_nowhere(postgres_url, tmp_path):
    tally = acierto.tally("y", score="p", database=postgres_url, query=QUERY)
    tally.save(tmp_path / "day.tally")
    result = acierto.evaluate(tally)
    assert result["roc_auc"].value == 0.75
    written = (tmp_path / "day.tally").read_text("latin-1") + result.render("json")
    assert urlsplit(postgres_url).password not in written


@pytest.mark.parametrize(
    "password", ["hunter2", "hunter2%zz", "hunter2%00", "x hunter2", "a@hunter2", "hunter2/a"]
)
def test_a_refused_password_is_not_shown(postgres_url, password):
    url = postgres_url.replace(urlsplit(postgres_url).password, password)
    with pytest.raises(acierto.InputError, match="Cannot connect") as raised:
        accuracy(database=url, query=QUERY)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("autocommit", [False, True])
def test_an_idle_connection_stays_idle(postgres, autocommit):
    postgres.autocommit = autocommit
    assert acierto.evaluate("y", score="p", data=postgres, query=QUERY)["roc_auc"].value == 0.75
    assert postgres.info.transaction_status.name == "IDLE"


def test_a_failure_does_not_spoil_the_users_transaction(postgres):
    postgres.execute(f"CREATE TABLE pending AS {QUERY}")
    with pytest.raises(acierto.InputError, match="absent"):
        accuracy(data=postgres, table="absent")
    with pytest.raises(acierto.InputError, match='"p"'):
        acierto.evaluate("y", score="pred", count="p", data=postgres, table="pending")
    postgres.execute("INSERT INTO pending VALUES (1, 1, 0.7)")
    assert accuracy(data=postgres, table="pending") == 0.8


def test_a_query_cannot_write(postgres):
    postgres.execute("CREATE SEQUENCE counter")
    with pytest.raises(acierto.InputError, match="read-only"):
        accuracy(data=postgres, query="SELECT 1 AS y, nextval('counter') AS pred")


def test_a_lost_connection_gives_no_result(postgres):
    query = (
        "SELECT i % 2 AS y, 1 AS pred FROM generate_series(1, 100) i"
        " WHERE CASE WHEN i < 50 THEN true ELSE pg_terminate_backend(pg_backend_pid()) END"
    )
    with pytest.raises(acierto.InputError, match="no result"):
        accuracy(data=postgres, query=query)


def test_the_connections_own_settings_change_nothing(postgres):
    from psycopg.rows import scalar_row

    postgres.row_factory = scalar_row
    postgres.execute("SET extra_float_digits = -14")
    query = "SELECT * FROM (VALUES (0, 0.51::float8), (1, 0.52)) v(y, p)"
    assert acierto.evaluate("y", score="p", data=postgres, query=query)["roc_auc"].value == 1
    assert postgres.execute("SHOW extra_float_digits").fetchone() == "-14"


def test_an_enum_keeps_its_order(postgres):
    postgres.execute("CREATE TYPE level AS ENUM ('low', 'mid', 'high')")
    query = "SELECT x AS y, x AS pred FROM unnest('{mid,high,low}'::level[]) x"
    result = acierto.evaluate("y", "pred", data=postgres, query=query)
    assert result.to_dict()["labels"] == ["low", "mid", "high"]
