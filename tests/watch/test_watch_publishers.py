"""Publishers that come and go, and standing queries that republish."""

import time
from random import Random

import pytest
from support.databases import SqliteDatabase
from watching import ALERTS, Watcher, alerts, unreachable, write_federation

VIEWS = {"Whole": "", "North": "dec > 0", "South": "dec &lt;= 0 OR dec IS NULL"}
ALL = {"all": "SELECT id FROM Sky:alerts"}


class Sky:
    """Each publisher is an SQLite file. A row with an odd id lies in the north."""

    def __init__(self, folder, names=tuple(VIEWS), **retentions):
        self.databases = {name: SqliteDatabase(folder) for name in names}
        self.retentions = retentions
        self.path = folder / "federation.xml"
        self.watcher = Watcher(folder, "--federation", self.path)
        for database in self.databases.values():
            database.create_table("alerts", "id bigint, dec double")
        self.set_down()

    def set_down(self, *names):
        archives = {}
        for name, database in self.databases.items():
            publishes = 'table="alerts" as="Sky:alerts"'
            publishes += f' where="{VIEWS[name]}"' if VIEWS[name] else ""
            publishes += f' retention="{self.retentions[name]}"' if name in self.retentions else ""
            archives[name] = (unreachable(database) if name in names else database.url, publishes)
        write_federation(self.path, archives)

    def publish(self, *ids, to=None):
        for name in to or self.databases:
            parities = {"Whole": (0, 1), "North": (1,), "South": (0,)}[name]
            rows = [(i, 1.0 if i % 2 else -1.0) for i in ids if i % 2 in parities]
            self.databases[name].insert("alerts", rows)

    def forget(self, *names):
        for name in names:
            self.databases[name].sql("DELETE FROM alerts")


def test_the_complete_publisher_is_read_while_it_answers(tmp_path):
    sky = Sky(tmp_path)
    sky.watcher.add(ALL, "--cursor", "Sky:alerts=id", "--lateness", "0")
    sky.publish(1, to=["Whole"])
    assert sky.watcher.ids() == [1]
    sky.set_down("Whole")
    sky.publish(1, 2, 3, to=["North", "South"])
    assert sky.watcher.ids() == [2, 3] and sky.watcher.codes == []
    sky.set_down()
    assert sky.watcher.ids() == []
    sky.publish(2, 3, 4, to=["Whole"])
    sky.publish(5, to=["North"])
    assert sky.watcher.ids() == [4]


def test_rows_of_a_silent_publisher_come_when_it_is_back(tmp_path):
    sky = Sky(tmp_path, ["North", "South"])
    sky.watcher.add(ALL, "--cursor", "Sky:alerts=id", "--lateness", "0")
    sky.set_down("South")
    for ids in ((1, 2, 3), (4, 5)):
        sky.publish(*ids)
        assert sky.watcher.ids() == [i for i in ids if i % 2]
        assert sky.watcher.codes == ["publisher-down"]
    sky.set_down()
    assert sky.watcher.ids() == [2, 4] and sky.watcher.codes == []


def test_conditions_that_no_row_meets_need_no_publisher(tmp_path):
    sky = Sky(tmp_path, ["South"])
    sky.publish(2, 6)
    sky.watcher.add({"later": "SELECT id FROM Sky:alerts WHERE id > 7"}, "--cursor", "alerts=id")
    assert sky.watcher.ids() == []
    sky.publish(8)
    assert sky.watcher.ids(status=1) == [8] and sky.watcher.codes == ["incomplete-answer"]
    sky.publish(10)
    assert sky.watcher.ids("--allow-partial") == [10]


def test_a_forgetful_publisher_is_passed_over_when_others_have_the_rows(tmp_path):
    sky = Sky(tmp_path, Whole="P1D")
    sky.publish(1, 2, to=["North", "South"])
    sky.publish(3)
    sky.watcher.add(ALL, "--cursor", "Sky:alerts=id")
    assert sky.watcher.ids() == [1, 2, 3] and sky.watcher.codes == []
    sky.publish(4, to=["Whole"])
    assert sky.watcher.ids() == [4] and sky.watcher.codes == []


def test_a_gap_that_retention_makes_is_reported_once(tmp_path):
    sky = Sky(tmp_path, ["Whole"], Whole="PT2S")
    sky.watcher.add(ALL, "--cursor", "Sky:alerts=id")
    sky.publish(1)
    assert sky.watcher.ids() == [1] and sky.watcher.codes == []
    sky.publish(2)
    time.sleep(2.1)
    sky.forget("Whole")
    sky.publish(3)
    assert sky.watcher.ids(status=1) == [3] and sky.watcher.codes == ["retention-gap"]
    sky.publish(4)
    assert sky.watcher.ids() == [4] and sky.watcher.codes == []


def test_a_gap_behind_a_stalled_republisher_is_reported_and_filled(tmp_path):
    sky = Sky(tmp_path, North="PT1S", South="PT1S")
    sky.watcher.add(ALL, "--cursor", "Sky:alerts=id", "--lateness", "0")
    sky.publish(1, 2)
    assert sky.watcher.ids() == [1, 2]
    sky.publish(3, 4, to=["North", "South"])
    time.sleep(1.1)
    assert sky.watcher.ids() == []
    sky.forget("North", "South")
    sky.publish(5, 6, to=["North", "South"])
    sky.set_down("Whole")
    assert sky.watcher.ids(status=1) == [5, 6]
    assert sky.watcher.codes == ["publisher-down", "retention-gap"]
    sky.set_down()
    sky.publish(3, 4, 5, 6, to=["Whole"])
    assert sky.watcher.ids() == [3, 4] and sky.watcher.codes == []


def test_a_query_waits_for_the_publishers_of_a_table_that_does_not_grow(tmp_path, new_database):
    sky, own = Sky(tmp_path, ["North", "South"]), new_database("sqlite")
    sky.publish(1, 2)
    own.create_table("seen", "n bigint", [(1,), (2,)])
    sky.watcher.options += ["--db", own.url]
    sky.watcher.add({"q": "SELECT id FROM seen JOIN Sky:alerts ON id = n"}, "--cursor", "seen=n")
    sky.set_down("South")
    assert sky.watcher.ids(status=3) == [] and "incomplete-answer" in sky.watcher.codes
    sky.set_down()
    assert sky.watcher.ids() == [1, 2]


def test_a_mirror_stands_in_for_an_archives_own_table(tmp_path, new_database):
    home, mirror = new_database("postgres"), new_database("sqlite")
    home.create_table("alerts", "id bigint", [(1,)])
    mirror.create_table("copy", "id bigint", [(1,), (2,)])
    path = tmp_path / "federation.xml"
    mirrored = {"Mirror": (mirror.url, 'table="copy" as="Home:alerts"')}
    write_federation(path, {"Home": (home.url, "")} | mirrored)
    watcher = Watcher(tmp_path, "--federation", path)
    watcher.add({"all": "SELECT id FROM Home:alerts"}, "--cursor", "Home:alerts=id")
    assert watcher.ids() == [1]
    write_federation(path, {"Home": (unreachable(home), "")} | mirrored)
    assert watcher.ids() == [2] and watcher.codes == []


def test_a_replica_that_is_behind_doubles_nothing(tmp_path):
    first, second = SqliteDatabase(tmp_path), SqliteDatabase(tmp_path)
    first.create_table("alerts", "id bigint", [(1,), (2,)])
    second.create_table("alerts", "id bigint", [(1,)])
    watcher = Watcher(tmp_path, "--archive", f"A={first.url}", "--archive", f"A={second.url}")
    watcher.add({"all": "SELECT id FROM A:alerts"}, "--cursor", "alerts=id")
    assert watcher.ids() == [1, 2]
    first.path.unlink()
    assert watcher.ids() == []
    second.insert("alerts", [(2,), (3,)])
    assert watcher.ids() == [3]


@pytest.mark.parametrize("cursor", ["watch_row", "id"])
def test_standing_queries_stack(tmp_path, new_database, engine, cursor):
    source = new_database("sqlite")
    source.create_table("alerts", ALERTS)
    lower = Watcher(tmp_path / "lower", "--db", source.url)
    bright = {"bright": "SELECT * FROM alerts WHERE mag < 19"}
    lower.add(bright, "--cursor", "alerts=id", "--into", engine.url)
    upper = Watcher(tmp_path / "upper", "--db", engine.url)
    upper.add({"top": "SELECT id FROM bright WHERE dec > 0"}, "--cursor", f"bright={cursor}")
    for turn in range(2):
        rows = alerts(Random(turn), range(100 - 30 * turn, 130 - 30 * turn))
        source.insert("alerts", rows)
        assert lower.poll() == []
        assert upper.ids() == [r[0] for r in rows if r[3] is not None and r[3] < 19 and r[2] > 0]


def test_a_standing_query_republishes_what_partial_publishers_hold(tmp_path, new_database):
    sky, middle = Sky(tmp_path, ["North", "South"]), new_database("postgres")
    everything = {"alerts": "SELECT * FROM Sky:alerts"}
    sky.watcher.add(everything, "--cursor", "alerts=id", "--into", middle.url)
    above = Sky(tmp_path / "state", [])
    above.databases = {"Whole": middle} | sky.databases
    above.set_down()
    above.watcher.add(everything, "--cursor", "Sky:alerts=id")
    sky.publish(1, 2)
    assert above.watcher.ids() == []
    sky.watcher.poll()
    assert above.watcher.ids() == [1, 2]
    above.set_down("Whole")
    sky.publish(3, 4)
    assert above.watcher.ids() == [3, 4]
    above.set_down()
    sky.publish(5)
    sky.watcher.poll()
    assert [event["row"] for event in above.watcher.poll()] == [{"id": 5, "dec": 1.0}]
