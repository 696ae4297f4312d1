import traceback
from contextlib import closing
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


@pytest.fixture(params=["psycopg", "psycopg_preparing", "pg8000"])
def connection(request, postgres_url):
    if request.param == "pg8000":
        import pg8000.dbapi

        url = urlsplit(postgres_url)
        opened = pg8000.dbapi.connect(
            url.username, url.hostname, "postgres", url.port, url.password
        )
    else:
        import psycopg

        threshold = 0 if request.param == "psycopg_preparing" else None
        opened = psycopg.connect(postgres_url, prepare_threshold=threshold)
    with closing(opened):
        yield opened


@pytest.mark.parametrize("autocommit", [False, True])
def test_an_idle_connection_stays_idle(connection, postgres, autocommit):
    cursor = connection.cursor()
    cursor.execute("SELECT pg_backend_pid()")
    (process,) = cursor.fetchone()
    connection.rollback()
    connection.autocommit = autocommit
    assert acierto.evaluate("y", score="p", data=connection, query=QUERY)["roc_auc"].value == 0.75
    with pytest.raises(acierto.InputError, match="absent"):
        accuracy(data=connection, table="absent")
    state = postgres.execute("SELECT state FROM pg_stat_activity WHERE pid = %s", [process])
    assert state.fetchone() == ("idle",)


def test_the_users_transaction_can_still_be_committed(connection):
    cursor = connection.cursor()
    cursor.execute(f"CREATE TEMPORARY TABLE pending AS {QUERY}")
    with pytest.raises(acierto.InputError, match="absent"):
        accuracy(data=connection, table="absent")
    with pytest.raises(acierto.InputError, match='"p"'):
        acierto.evaluate("y", score="pred", count="p", data=connection, table="pending")
    scored = acierto.evaluate("y", score="p", data=connection, table="pending")
    assert scored["roc_auc"].value == 0.75
    cursor.execute("INSERT INTO pending VALUES (1, 1, 0.7)")
    connection.commit()
    assert accuracy(data=connection, table="pending") == 0.8


def test_the_padding_of_char_is_no_part_of_a_label(connection):
    query = (
        "SELECT y::char(5) AS y, pred FROM"
        " (VALUES ('yes', 'yes'), ('no', 'no'), ('no', 'no'), ('no', 'yes')) v(y, pred)"
    )
    result = acierto.evaluate(data=connection, query=query)
    assert (result.to_dict()["labels"], result["accuracy"].value) == (["no", "yes"], 0.75)
    sets = "SELECT '{a,bb}'::char(3)[] AS y, '{a,bb}'::text[] AS pred"
    assert accuracy(data=connection, query=sets) == 1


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
