"""The actions of `adqlc watch`, its sources, and what it refuses."""

import json
import sqlite3
import time

import pytest
from support.program import adqlc
from support.service import serving
from watching import Watcher, lines_of

SOURCES = ["--schema", "examples/tables.xml"]
CONE = "SELECT id FROM xray WHERE DISTANCE(ra, dec, {}, 2) < 0.01"
REFUSED = {
    "SELECT COUNT(*) FROM xray": "aggregate",
    "SELECT TOP 5 id FROM xray ORDER BY flux": "TOP",
    "SELECT DISTINCT band FROM xray": "DISTINCT",
    "SELECT id FROM xray EXCEPT SELECT id FROM optical": "EXCEPT",
    "SELECT o.id FROM optical o LEFT JOIN xray x ON x.id = o.id": "outer join",
    "SELECT o.id FROM optical o JOIN xray x ON XMATCH(o, x) < 3 BEST BY x.flux": "BEST BY",
    "SELECT o.id FROM optical o, xray x WHERE XMATCH(o, !x) < 3": "drop-out",
    "SELECT id FROM xray WHERE flux > (SELECT AVG(flux) FROM xray)": "subquery",
    "SELECT id FROM xray WHERE RAND() < 0.1": "RAND",
    "SELECT id AS adql_cursor_1 FROM xray": "own use",
}


@pytest.fixture
def watcher(tmp_path):
    watcher = Watcher(tmp_path, *SOURCES)
    watcher.add({f"cone{ra}": CONE.format(ra) for ra in (150, 151.5)}, "--cursor", "xray=id")
    return watcher


def test_a_query_with_no_delta_is_refused_with_the_reason_and_nothing_is_added(watcher):
    before = watcher.listed()
    queries = {"good": CONE.format(3)} | {f"bad{i}": query for i, query in enumerate(REFUSED)}
    refused = watcher.command("add", "--batch", stdin=lines_of(queries), status=1)
    assert refused.codes == ["not-incremental"] * len(REFUSED) + ["watches-unchanged"]
    messages = [line for line in refused.stderr.splitlines() if "not-incremental" in line]
    assert not [reason for reason, line in zip(REFUSED.values(), messages) if reason not in line]
    assert watcher.listed() == before


@pytest.mark.parametrize(
    "arguments, code",
    [
        (["add", "q", "SELECT id FROM optical"], "bad-cursor"),
        (["add", "--cursor", "optical=idd", "q", "SELECT id FROM optical"], "bad-cursor"),
        (["add", "--cursor", "xray=flux", "q", "SELECT id FROM xray"], "bad-cursor"),
        (["add", "q", CONE.format(1).replace(", 2)", ", 95)")], "shape-out-of-range"),
        (["add", "--into", "events.csv", "q", CONE.format(1)], "bad-url"),
        (["add", "cone150", CONE.format(1)], "bad-watch-name"),
        (["remove", "nothing"], "bad-watch-name"),
        (["add", "--batch"], "bad-request"),
    ],
)
def test_bad_requests(watcher, arguments, code):
    assert watcher.command(*arguments, stdin='{"name": "q"}\n', status=1).codes[0] == code
    assert list(watcher.listed()) == ["cone150", "cone151.5"]


def test_a_cursor_that_no_query_reads_can_be_changed(watcher):
    for name in watcher.listed():
        adqlc("watch", "remove", "--state", watcher.folder, name)
    watcher.add({"q": CONE.format(1)}, "--cursor", "xray=flux")
    cursor = """NULLIF("t"."flux", 'NaN'::FLOAT8) AS "adql_cursor_1\""""
    assert cursor in watcher.command("sql", "-d", "postgres").stdout


def test_a_cursor_is_refused_for_a_table_that_queries_take_as_unchanging(new_database, tmp_path):
    database = new_database("sqlite")
    for table in "abc":
        database.create_table(table, "id bigint", [(1,)] * (table == "a"))
    watcher = Watcher(tmp_path, "--db", database.url)
    readers = {
        "joined": "SELECT a.id FROM a JOIN B AS other ON a.id = other.id",
        "nested": "SELECT id FROM a WHERE id IN (SELECT id FROM b)",
    }
    watcher.add({"alone": "SELECT id FROM a AS b", **readers}, "--cursor", "a=id")
    refused = watcher.command("add", "--cursor", "b=id", "q", "SELECT id FROM b", status=1)
    assert refused.codes == ["bad-cursor"] and "rows: joined, nested\n" in refused.stderr
    watcher.add({"unrelated": "SELECT id FROM c"}, "--cursor", "c=id", "--cursor", "a=id")
    for name in readers:
        watcher.command("remove", name)
    watcher.add({"joined": readers["joined"]}, "--cursor", "b=id")
    assert [event["name"] for event in watcher.poll()] == ["alone"]
    database.insert("b", [(1,)])
    assert [event["name"] for event in watcher.poll()] == ["joined"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["poll", "--cursor", "xray=id"],
        ["regroup", "--cursor", "xray=id"],
        ["poll", "--every", "1"],
        ["poll", "--file", "query.adql"],
        ["list", "--into", "sqlite:events.db"],
        ["poll", "--interval", "1"],
    ],
)
def test_an_option_of_another_action_is_wrong_usage(watcher, arguments):
    assert f"{arguments[1]} is for watch" in watcher.command(*arguments, status=2).stderr


def test_a_name_that_is_repeated_in_a_batch(watcher):
    refused = watcher.command("add", "--batch", stdin=lines_of({"q": CONE.format(1)}) * 2, status=1)
    assert refused.codes == ["bad-request"] and "q is repeated in this batch" in refused.stderr
    assert "q" not in watcher.listed()


def test_state_that_is_missing_damaged_or_of_another_version(watcher, tmp_path):
    missing = adqlc("watch", "list", "--state", tmp_path / "typo", status=1)
    assert missing.codes == ["bad-watch-state"]
    path = watcher.folder / "watch.sqlite"
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("UPDATE shapes SET shape = 't3;bad'")
    assert watcher.command("sql", "-d", "sqlite", status=1).codes == ["bad-watch-state"]
    connection.execute("PRAGMA user_version = 3")
    connection.close()
    assert "version 3" in watcher.command("list", status=1).stderr
    path.write_text("not a database" * 100)
    assert watcher.command("list", status=1).codes == ["bad-watch-state"]


def test_no_password_is_kept(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("alerts", "id bigint", [(1,)])
    url = database.url.replace("postgres@", "postgres:hunter2@")
    watcher = Watcher(tmp_path, "--db", url)
    watcher.add({"kept": "SELECT id FROM alerts"}, "--cursor", "alerts=id", "--into", url)
    watcher.poll()
    assert database.sql("SELECT id FROM kept") == [(1,)]
    assert not [path for path in watcher.folder.iterdir() if b"hunter2" in path.read_bytes()]


def test_a_file_may_start_empty_and_its_columns_may_widen(tmp_path):
    path, events = tmp_path / "alerts.csv", tmp_path / "events.db"
    path.write_text("id,ra,dec,mag\n")
    watcher = Watcher(tmp_path, "-t", f"alerts={path}")
    query = "SELECT id, mag FROM alerts WHERE mag < {} AND DISTANCE(ra, dec, {}, 2) < 1"
    watcher.add({"a": query.format(15, 1), "b": query.format(20, 5)}, "--cursor", "alerts=id")
    watcher.add({"c": query.format(15, 1)}, "--into", f"sqlite:{events}")
    assert watcher.poll() == []
    for lines, ids in (("3,1,2,14\n4,5,2,19\n5,1,2,19\n", [3, 4]), ("2,1.5,2,14.5\n", [2])):
        with path.open("a") as file:
            file.write(lines)
        assert watcher.ids() == ids
    assert sqlite3.connect(events).execute("SELECT id, mag FROM c").fetchall() == [
        (3, 14),
        (2, 14.5),
    ]


@pytest.mark.parametrize("kind", ["node", "tap"])
def test_a_service_is_watched(new_database, tmp_path, kind):
    database = new_database("sqlite")
    database.create_table("alerts", "id bigint, ra double, dec double", [(1, 10, 2), (2, 11, 2)])
    with serving("--db", database.url) as service:
        url = service.node if kind == "node" else f"tap+{service.url}/tap"
        watcher = Watcher(tmp_path, "--archive", f"A={url}")
        cones = {str(ra): CONE.format(ra).replace("xray", "A:alerts") for ra in (10, 12)}
        watcher.add(cones, "--cursor", "alerts=id")
        assert watcher.ids() == [1]
        database.insert("alerts", [(3, 12, 2)])
        assert watcher.ids() == [3]


def test_a_user_who_may_only_read_gets_the_same_events(private_server, tmp_path):
    server = private_server("postgres")
    owner = server.connect().cursor()
    owner.execute("CREATE TABLE xray AS SELECT 1 AS id, 10.0::float8 AS ra, 2.0::float8 AS dec")
    owner.execute("ALTER DATABASE postgres SET default_transaction_read_only = on")
    watcher = Watcher(tmp_path, "--db", server.url("postgres"))
    watcher.add({str(ra): CONE.format(ra) for ra in (10, 12)}, "--cursor", "xray=id")
    assert watcher.ids() == [1]
    owner.execute("INSERT INTO xray VALUES (2, 11, 2), (3, 12, 2)")
    assert watcher.ids() == [3]


def test_timers_wait_and_queries_expire(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", "id bigint", [(1,)])
    watcher = Watcher(tmp_path, "--db", database.url)
    settings = {
        "now": {},
        "soon": {"every": 1},
        "hourly": {"every": 3600},
        "brief": {"expires_in": 2},
    }
    query = "SELECT id FROM alerts"
    lines = "".join(
        json.dumps({"name": n, "query": query, **s}) + "\n" for n, s in settings.items()
    )
    watcher.command("add", "--cursor", "alerts=id", "--batch", stdin=lines)
    assert {event["name"] for event in watcher.poll()} == set(settings)
    database.insert("alerts", [(2,)])
    time.sleep(2)
    assert list(watcher.listed()) == ["now", "soon", "hourly"]
    assert {event["name"] for event in watcher.poll()} == {"now", "soon", "brief"}
    watcher.command("add", "--every", "60", "brief", query)
    assert watcher.ids() == [1, 2]


def test_a_timer_that_expires_delivers_its_last_period(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", "id bigint", [(1,)])
    watcher = Watcher(tmp_path, "--db", database.url)
    query = "SELECT id FROM alerts"
    watcher.add({"lasting": query}, "--cursor", "alerts=id", "--every", "3600")
    watcher.add({"brief": query}, "--every", "3600", "--expires-in", "2")
    assert watcher.ids() == [1, 1]
    database.insert("alerts", [(2,)])
    time.sleep(2)
    # Neither another action nor a poll that fails may take it away first.
    watcher.add({"none": query + " WHERE id < 0"})
    assert "2 of the queries" not in watcher.command("sql", "-d", "sqlite").stdout
    database.sql("ALTER TABLE alerts RENAME TO hidden")
    assert watcher.poll(status=1) == []
    database.sql("ALTER TABLE hidden RENAME TO alerts")
    assert watcher.ids() == [2]
    database.insert("alerts", [(3,)])
    assert watcher.ids() == []
    assert watcher.delivered() == {"lasting": [(1,)], "brief": [(1,), (2,)]}


def test_one_querys_overflow_holds_up_no_other(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("alerts", "id bigint", [(4,)])
    watcher = Watcher(tmp_path, "--db", database.url)
    factors = {"a": 2, "huge": 2**62, "b": 3}
    queries = {name: f"SELECT id * {k} AS id FROM alerts" for name, k in factors.items()}
    watcher.add(queries, "--cursor", "alerts=id")
    assert watcher.ids(status=1) == [8, 12] and watcher.codes == ["overflow"]
    watcher.command("remove", "huge")
    database.insert("alerts", [(5,)])
    assert watcher.ids() == [10, 15]
