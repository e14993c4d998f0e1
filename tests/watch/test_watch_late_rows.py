"""Rows that arrive below the cursor, or without one, are delivered or reported."""

import sqlite3
import time

import pytest
from watching import Watcher

NUMBERS = (
    "WITH RECURSIVE n(i) AS (SELECT {} UNION ALL SELECT i + 1 FROM n WHERE i < {}) "
    "INSERT INTO alerts SELECT i * 2, i * 2 FROM n"
)


def watch(folder, *sources, query="SELECT id FROM alerts", cursor="at", options=()):
    watcher = Watcher(folder, *sources)
    watcher.add({"all": query}, "--cursor", f"alerts={cursor}", *options)
    return watcher


def pass_a_day(watcher):
    """Moves back every time that the state holds."""
    state = sqlite3.connect(watcher.folder / "watch.sqlite", isolation_level=None)
    now = int(time.time())
    for second in range(now - 600, now + 1):
        times = (f"d{second}.", f"d{second - 86400}.")
        state.execute("UPDATE streams SET state = replace(state, ?, ?)", times)
        state.execute("UPDATE cohorts SET progress = replace(progress, ?, ?)", times)
    state.close()


def close_what_was_read(watcher):
    pass_a_day(watcher)
    assert watcher.ids() == [] and watcher.codes == []


CURSORS = {
    "text": ("ZTF8", "ZTF9", "ZTF10", "ZTF11"),
    "bigint": (500, 900, 3, 600),
    "double": (60000.5, 60001, 59000.25, 60000.5),
    "timestamp": ("2026-01-01", "9999-12-31", "2026-01-02", "1999-01-01"),
}


@pytest.mark.parametrize("kind", CURSORS)
def test_rows_below_the_cursor_are_delivered_however_late(engine, tmp_path, kind):
    rows = list(enumerate(CURSORS[kind]))
    engine.create_table("alerts", f"id bigint, at {kind}", rows[:2])
    watcher = watch(tmp_path, "--db", engine.url)
    assert watcher.ids() == [0, 1]
    for row in rows[2:]:
        close_what_was_read(watcher)
        engine.insert("alerts", [row])
        assert watcher.ids() == [row[0]] and watcher.codes == []
    assert watcher.ids() == []


def test_rows_below_the_cursor_of_a_file_and_a_file_made_anew(tmp_path):
    path = tmp_path / "alerts.csv"
    path.write_text("id,at\n1,ZTF8\n2,ZTF9\n")
    watcher = watch(tmp_path, "-t", f"alerts={path}")
    assert watcher.ids() == [1, 2]
    close_what_was_read(watcher)
    path.write_text(path.read_text() + "3,ZTF10\n4,ZTF11\n")
    assert watcher.ids() == [3, 4]
    path.write_text("id,at\n5,A\n6,B\n7,C\n8,D\n")
    assert watcher.ids() == [5, 6, 7, 8]


def test_a_late_row_meets_its_partners_once(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", "id bigint, at bigint", [(1, 200), (2, 400)])
    query = "SELECT 10 * a.id + b.id AS id FROM alerts a, alerts b"
    watcher = watch(tmp_path, "--db", database.url, query=query)
    assert watcher.ids() == [11, 12, 21, 22]
    close_what_was_read(watcher)
    database.insert("alerts", [(3, 100), (4, 500)])
    assert watcher.ids() == [13, 14, 23, 24, 31, 32, 33, 34, 41, 42, 43, 44]


def test_a_decimal_cursor_may_be_whole_or_not(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("alerts", "id bigint, at numeric")
    watcher = watch(tmp_path, "--db", database.url, options=["--lateness", "0"])
    for number, at in enumerate(["1", "1.5", "2", "2.5", "3"]):
        database.sql(f"INSERT INTO alerts VALUES ({number}, {at})")
        assert watcher.ids() == [number] and watcher.codes == []


def test_a_row_with_no_cursor_is_an_error_and_comes_when_it_has_one(engine, tmp_path):
    engine.create_table("alerts", "id bigint, at bigint", [(1, 10)])
    watcher = watch(tmp_path, "--db", engine.url)
    assert watcher.ids() == [1]
    engine.insert("alerts", [(2, None), (3, 11)])
    assert watcher.ids(status=1) == [3] and watcher.codes == ["bad-cursor"]
    engine.insert("alerts", [(4, None)])
    assert watcher.ids("--allow-partial") == [] and watcher.codes == ["bad-cursor"]
    engine.sql("UPDATE alerts SET at = id WHERE at IS NULL")
    assert watcher.ids() == [2, 4] and watcher.codes == []


@pytest.mark.parametrize(
    "kind, values",
    [("timestamp", ["2026-01-01", "2026-01-02"]), ("double", [1, 2]), ("real", [1, 2])],
)
def test_an_infinite_cursor_holds_up_no_other_row(new_database, tmp_path, kind, values):
    database = new_database("postgres")
    database.create_table("alerts", f"id bigint, at {kind}", [(0, "-infinity")])
    watcher = watch(tmp_path, "--db", database.url)
    assert watcher.ids() == []
    database.insert("alerts", [(1, values[0])])
    database.insert("alerts", [(2, "infinity")])
    assert watcher.ids(status=1) == [0, 1] and watcher.codes == ["bad-cursor"]
    close_what_was_read(watcher)
    database.insert("alerts", [(3, values[1])])
    assert watcher.ids() == [3]


@pytest.mark.parametrize("in_transaction", [True, False])
@pytest.mark.parametrize("name", ["postgres", "mariadb", "mysql"])
def test_a_number_drawn_long_before_its_row_is_written(
    new_database, tmp_path, name, in_transaction
):
    database = new_database(name)
    database.create_table("alerts", "id bigint primary key")
    database.create_table("counter", "n bigint", [(0,)])
    if name != "mysql":
        database.sql("CREATE SEQUENCE numbers")
    watcher = watch(tmp_path, "--db", database.url, cursor="id")
    slow = database.server.connect(database.database)

    def draw(cursor, begins=False):
        if name == "mysql":  # It has no sequences, so a counter is committed by itself.
            cursor.execute("UPDATE counter SET n = LAST_INSERT_ID(n + 1)")
        if begins:
            cursor.execute("BEGIN")
        calls = {"postgres": "nextval('numbers')", "mariadb": "NEXTVAL(numbers)"}
        cursor.execute("SELECT " + calls.get(name, "LAST_INSERT_ID()"))
        return cursor.fetchone()[0]

    early = draw(slow.cursor(), in_transaction)
    database.sql(f"INSERT INTO alerts VALUES ({draw(database.connection.cursor())})")
    assert watcher.ids() == [2]
    close_what_was_read(watcher)
    slow.cursor().execute(f"INSERT INTO alerts VALUES ({early})")
    slow.cursor().execute("COMMIT")
    slow.close()
    assert watcher.ids() == [1] and watcher.codes == []
    assert watcher.ids() == []


def test_a_large_table_is_counted_again_from_time_to_time(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", "id integer primary key, at bigint")
    query = "SELECT id FROM alerts WHERE MOD(id, 2) = 1"
    watcher = watch(tmp_path, "--db", database.url, query=query, cursor="id")
    for million in range(2):
        database.sql(NUMBERS.format(million * 1_000_100 + 1, (million + 1) * 1_000_100))
        assert watcher.ids() == []
        close_what_was_read(watcher)
        if million == 0:
            database.insert("alerts", [(7, 7)])
            pass_a_day(watcher)
            assert watcher.ids() == [7]
    watcher.add({"new": query + " AND id > 100"})
    close_what_was_read(watcher)
    # The events of the first million rows have now been forgotten.
    database.insert("alerts", [(9, 9), (3_000_001, 0)])
    pass_a_day(watcher)
    assert watcher.ids(status=1) == [3_000_001] * 2 and set(watcher.codes) == {"bad-cursor"}
    close_what_was_read(watcher)


def test_a_row_later_than_a_stated_lateness_is_reported(engine, tmp_path):
    engine.create_table("alerts", "id bigint, at text", [(1, "ZTF9")])
    watcher = watch(tmp_path, "--db", engine.url, options=["--lateness", "0"])
    assert watcher.ids() == [1]
    engine.insert("alerts", [(2, "ZTF10")])
    # Another user's open transaction may have kept the row from being late.
    assert (watcher.ids(), watcher.codes) in [([], ["bad-cursor"]), ([2], [])]
    assert watcher.ids() == [] and watcher.codes == []
