"""Nothing is lost or doubled: late commits, kills, failing outputs, and tables of events."""

import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from random import Random

import pytest
from support.program import ADQLC
from watching import ALERTS, Watcher, alerts

COUNT = 3500


def watch_ids(database, folder, *options, cursor="id"):
    watcher = Watcher(folder, "--db", database.url)
    watcher.add({"all": "SELECT id FROM alerts"}, "--cursor", f"alerts={cursor}", *options)
    return watcher


@pytest.mark.parametrize("name", ["postgres", "mariadb", "mysql"])
def test_an_open_transaction_holds_the_floor(new_database, tmp_path, name):
    database = new_database(name)
    database.create_table("alerts", "id bigint primary key", [(1,)])
    watcher = watch_ids(database, tmp_path, *["--lateness", "0"] * (name != "postgres"))
    assert watcher.ids() == [1]
    slow = database.server.connect(database.database)
    slow.cursor().execute("BEGIN")
    slow.cursor().execute("INSERT INTO alerts VALUES (2)")
    for number in (3, 4):
        database.sql(f"INSERT INTO alerts VALUES ({number})")
        time.sleep(0.15)  # InnoDB lists its transactions at most ten times a second.
        assert watcher.ids() == [number]
    slow.cursor().execute("COMMIT")
    slow.close()
    assert watcher.ids() == [2]
    assert watcher.ids() == []


def test_a_row_is_awaited_for_the_lateness_and_no_longer(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", "id bigint", [(10,)])
    patient = watch_ids(database, tmp_path / "patient")
    hasty = watch_ids(database, tmp_path / "hasty", "--lateness", "0.2")
    assert patient.ids() == hasty.ids() == [10]
    time.sleep(0.2)
    assert patient.ids() == hasty.ids() == []
    database.insert("alerts", [(5,), (10,), (11,)])
    assert patient.ids() == [5, 10, 11] and hasty.ids() == [10, 11]
    assert patient.codes == [] and hasty.codes == ["bad-cursor"]


def test_a_time_that_the_writer_chose_may_be_late_on_postgres_too(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("alerts", "id bigint, at timestamptz", [(1, "2026-01-01 12:00:00.5+02")])
    watcher = watch_ids(database, tmp_path, cursor="at")
    assert watcher.ids() == [1]
    database.insert("alerts", [(2, "2026-01-01 10:00:00Z"), (3, "2026-01-01 10:00:00.500001Z")])
    assert watcher.ids() == [2, 3]
    assert watcher.ids() == []


def test_a_cursor_that_goes_back_is_reported(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", "id bigint", [(10,)])
    watcher = watch_ids(database, tmp_path, "--lateness", "0")
    assert watcher.ids() == [10]
    database.sql("UPDATE alerts SET id = 1")
    assert watcher.ids() == [] and watcher.codes == ["bad-cursor"]


@pytest.fixture
def many_events(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", ALERTS, alerts(Random(1), range(COUNT)))
    watcher = Watcher(tmp_path, "--db", database.url)
    watcher.add({"all": "SELECT * FROM alerts"}, "--cursor", "alerts=id")
    return watcher


def assert_all_came_in_order(watcher):
    found = [(number, event["row"]["id"]) for number, event in sorted(watcher.events.items())]
    assert found == [(i + 1, i) for i in range(COUNT)]


def test_after_a_kill_only_the_last_batch_repeats(many_events):
    with many_events.start("poll") as process:
        seen = "".join(process.stdout.readline() for _ in range(1100))
        process.kill()
        many_events.record(seen + process.stdout.read())
    assert many_events.poll(may_repeat=True)[0]["sequence"] == 1001
    assert_all_came_in_order(many_events)


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full", "| true"])
def test_events_that_cannot_be_written_come_again(many_events, redirection):
    command = ["bash", "-c", f'"$@" {redirection}', "-", ADQLC, "watch", "poll"]
    failed = subprocess.run(command + many_events.options, stderr=subprocess.PIPE, text=True)
    assert "write-failed" in failed.stderr
    many_events.poll()
    assert_all_came_in_order(many_events)


def poll_with_file_limit(watcher, limit, output):
    def set_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    with watcher.start("poll", stdout=output, preexec_fn=set_limit) as process:
        errors = process.stderr.read()
    assert process.returncode == 1
    return errors


def test_a_full_disk_leaves_no_half_line_and_loses_nothing(many_events, tmp_path):
    path, room = tmp_path / "events.jsonl", 200_000
    with path.open("a") as output:
        assert "bad-watch-state" in poll_with_file_limit(many_events, 100_000, output)
        output.truncate(20_000_000 - room)
        assert "write-failed" in poll_with_file_limit(many_events, 20_000_000, output)
    written = many_events.record(path.read_text().lstrip("\0"))
    assert 1000 < len(written) < 2000
    assert many_events.poll(may_repeat=True)[0]["sequence"] == 1001
    assert_all_came_in_order(many_events)


def test_processes_on_one_state_take_turns(many_events, tmp_path):
    paths = [tmp_path / f"{i}.jsonl" for i in range(3)]
    processes = []
    for path in paths:
        with path.open("w") as output:
            processes.append(many_events.start("poll", stdout=output, stderr=None))
    many_events.add({"none": "SELECT id FROM alerts WHERE id < 0"})
    assert [process.wait() for process in processes] == [0, 0, 0]
    for path in paths:
        many_events.record(path.read_text())
    assert_all_came_in_order(many_events)


def test_a_table_takes_each_event_once(many_events, engine, tmp_path):
    into = ["--into", engine.url, "--into-table", "my events"]
    # A closed pipe leaves the events stored, and going back to that state loses the confirmations.
    with many_events.start("poll", stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    # A poll that dies while it inserts has checked the table already.
    state = sqlite3.connect(many_events.folder / "watch.sqlite", isolation_level=None)
    state.execute("DELETE FROM unchecked")
    state.close()
    unconfirmed = shutil.copytree(many_events.folder, tmp_path / "unconfirmed")
    for delay in (0.05, 0.1, 0.2):
        many_events.poll_and_kill(delay, *into)
    for _ in range(2):
        assert many_events.poll(*into) == []
        query = 'SELECT COUNT(*), COUNT(DISTINCT id), MIN(watch_name) FROM "my events"'
        assert engine.query(query) == [(COUNT, COUNT, "all")]
        shutil.rmtree(many_events.folder)
        shutil.copytree(unconfirmed, many_events.folder)


@pytest.mark.parametrize("name", ["sqlite", "postgres", "mariadb"])
def test_a_restored_state_is_refused_by_its_table(new_database, tmp_path, name):
    source, target = new_database("sqlite"), new_database(name)
    source.create_table("alerts", "id bigint")
    watcher = Watcher(tmp_path, "--db", source.url)
    queries = {"a": "SELECT id FROM alerts", "b": "SELECT id FROM alerts WHERE id > 0"}
    watcher.add(queries, "--cursor", "alerts=id", "--into", target.url, "--into-table", "sent")
    backup = shutil.copytree(watcher.folder, tmp_path / "backup")

    def rows():
        return sorted(target.sql("SELECT watch_name, id FROM sent"))

    for number in (1, 2):
        source.insert("alerts", [(number,)])
        watcher.poll()
    shutil.rmtree(watcher.folder)
    shutil.copytree(backup, watcher.folder)
    # It is still refused once its own numbers have passed the table's.
    for number in (3, 4):
        source.insert("alerts", [(number,)])
        watcher.poll(status=1)
        assert watcher.codes == ["stale-watch-state"]
        assert rows() == [(query, i) for query in "ab" for i in (1, 2)]
    target.sql("ALTER TABLE sent RENAME TO earlier")
    watcher.poll()
    assert rows() == [(query, i) for query in "ab" for i in (1, 2, 3, 4)]


def test_a_table_that_fails_holds_up_no_other_and_loses_nothing(new_database, tmp_path):
    source, target = new_database("sqlite"), new_database("postgres")
    source.create_table("alerts", "id bigint", [(1,)])
    watcher = Watcher(tmp_path, "--db", source.url)
    queries = {name: "SELECT id FROM alerts" for name in ("one", "two")}
    watcher.add(queries, "--cursor", "alerts=id", "--into", target.url)
    target.sql("ALTER TABLE one ADD CONSTRAINT never CHECK (id < 0)")
    watcher.poll(status=3)
    assert target.sql("SELECT id FROM two") == [(1,)]
    target.sql("ALTER TABLE one DROP CONSTRAINT never")
    watcher.poll()
    assert target.sql("SELECT id FROM one UNION ALL SELECT id FROM two") == [(1,), (1,)]


def test_a_name_that_fits_no_table_holds_up_no_other_query(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("alerts", "id bigint", [(1,)])
    watcher = Watcher(tmp_path, "--db", database.url)
    queries = {name: "SELECT id FROM alerts" for name in ("alerts", "good")}
    watcher.add(queries, "--cursor", "alerts=id")
    watcher.poll("--into", database.url, status=1)
    assert watcher.codes == ["table-exists"]
    assert database.sql("SELECT id FROM good") == [(1,)]
    assert [event["name"] for event in watcher.poll()] == ["alerts"]


def test_a_table_that_would_change_the_events_is_refused(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("alerts", "id bigint, mag double")
    watcher = watch_ids(database, tmp_path, "--into", database.url)
    for table, items in (("alerts", "id"), ("all", "mag"), ("all", "mag AS id")):
        into = ["--into", database.url, "--into-table", table]
        refused = watcher.command("add", *into, "q", f"SELECT {items} FROM alerts", status=1)
        assert refused.codes == ["table-exists"]


def test_run_keeps_polling_through_an_outage(new_database, tmp_path):
    database = new_database("sqlite")
    database.create_table("alerts", "id bigint", [(1,)])
    watcher = watch_ids(database, tmp_path)
    with watcher.start("run", "--interval", "0.02") as process:
        try:
            watcher.record(process.stdout.readline())
            hidden = database.path.rename(tmp_path / "hidden")
            assert "error" in process.stderr.readline()
            hidden.rename(database.path)
            database.sql("INSERT INTO alerts VALUES (2)")
            watcher.record(process.stdout.readline())
            watcher.add({"more": "SELECT id FROM alerts WHERE id > 1"})
            watcher.record(process.stdout.readline())
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    assert watcher.delivered() == {"all": [(1,), (2,)], "more": [(2,)]}
