"""What users stored with adqlc 0.1.0 still opens, and gives the rows that it gave then.

That program wrote the plans, the store and the CSV files in version_1/, from the example catalogues
and the federation file there. Paths were then made relative, and <sql>, which is only for reading,
was cut from the longer plans. adqlc 0.2.0 wrote the state of standing queries in watch.sql. Never
write these files again.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support import ROOT

STORED = Path(__file__).with_name("version_1")
FEDERATION = ["--federation", "federation.xml"]
STORE = ["--store", "sqlite:joins.db"]
QUERIES = {
    "single": """SELECT band, COUNT(*) AS n FROM Sky:xray
        WHERE flux > 1e-14 GROUP BY band ORDER BY 1""",
    "chain": """SELECT o.id, i.id AS infrared, ROUND(XMATCH(o, i), 3) AS sigmas
        FROM "ivo://example.org/optical" o, Infrared:sources i, XRay:sources x
        WHERE XMATCH(o, i, !x) < 3.5 AND o.mag < 14 ORDER BY 1, 2""",
}


@pytest.fixture
def run(adqlc, tmp_path):
    """Runs the program in a folder that has the stored files and the catalogues."""
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    return lambda *arguments, **settings: adqlc(*arguments, cwd=tmp_path, **settings)


@pytest.fixture
def join_index(tmp_path):
    with closing(sqlite3.connect(tmp_path / "joins.db")) as store:
        store.executescript((STORED / "store.sql").read_text())


def recorded(name):
    return (STORED / f"{name}.csv").read_text()


def joined_table(run):
    return run("run", "--db", "sqlite:joins.db", "SELECT * FROM pairs ORDER BY match_id").stdout


@pytest.mark.parametrize("name", ["single", "chain", "sums"])
def test_a_plan_runs(run, name):
    assert run("run", "--plan", f"{name}.xml").stdout == recorded(name)


@pytest.mark.parametrize("name", QUERIES)
def test_a_federation_file_answers(run, name):
    assert run("run", *FEDERATION, QUERIES[name]).stdout == recorded(name)


def test_the_plans_of_a_crossmatch_run(run):
    run("crossmatch", "run", *FEDERATION, *STORE, "join.xml")
    assert joined_table(run) == recorded("pairs")
    for step in ("reduce.xml", "expand.xml"):
        run("crossmatch", "run", *FEDERATION, *STORE, step)
    assert joined_table(run) == recorded("pairs")


def test_a_join_index_expands(run, join_index):
    run("crossmatch", "run", *FEDERATION, *STORE, "expand.xml")
    assert joined_table(run) == recorded("pairs")


def test_a_join_index_answers_a_later_query(run, join_index):
    query = """SELECT o.id, x.id, o.mag, x.flux FROM Optical:optical o, XRay:sources x
        WHERE XMATCH(o, x) < 3.5 AND x.flux > 1.5e-14"""
    answer = run("run", *FEDERATION, *STORE, "--explain", query)
    assert "join-index:" in answer.stderr
    pairs = [line.split(",")[1:] for line in recorded("pairs").splitlines()[1:]]
    assert sorted(answer.csv[1:]) == sorted(pairs)


def change_row(path, key, **values):
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    for column, value in values.items():
        next(row for row in rows if row[0] == key)[header.index(column)] = str(value)
    path.write_text("".join(",".join(row) + "\n" for row in [header, *rows]))


@pytest.mark.parametrize("change", ["position", "error", "key"])
def test_the_plan_of_a_crossmatch_sees_a_changed_input(run, tmp_path, change):
    if change == "position":
        change_row(tmp_path / "optical.csv", "111", ra=20)
    values = {"position": {"ra": 20}, "error": {"pos_err": 100}, "key": {"id": 3051}}[change]
    change_row(tmp_path / "xray.csv", "3026", **values)
    refused = run("crossmatch", "run", *FEDERATION, *STORE, "join.xml", status=1)
    assert refused.codes == ["no-key" if change == "key" else "input-changed"]


def test_a_join_index_is_not_expanded_into_pairs_that_do_not_match(run, join_index, tmp_path):
    (tmp_path / "join.xml").unlink()
    change_row(tmp_path / "optical.csv", "111", ra=20)
    refused = run("crossmatch", "run", *FEDERATION, *STORE, "expand.xml", status=1)
    assert refused.codes == ["input-changed"]


def test_a_watch_state_opens_whole_and_goes_on(run, tmp_path):
    """It has two events that were not sent, and a query that has not been evaluated."""
    (tmp_path / "state").mkdir()
    with closing(sqlite3.connect(tmp_path / "state/watch.sqlite")) as state:
        state.executescript((STORED / "watch.sql").read_text())
    alerts, labels = tmp_path / "alerts.csv", tmp_path / "labels.csv"
    alerts.write_text("id,name,mag\n1,ZTF7,12.5\n2,ZTF8,18\n3,ZTF9,14\n4,ZTF10,13\n")
    labels.write_text("name,kind\nZTF7,nova\nZTF9,star\n")

    def watch(action):
        sources = ["-t", "alerts=alerts.csv", "-t", "labels=labels.csv"] * (action == "poll")
        finished = run("watch", action, "--state", "state", *sources)
        return [json.loads(line) for line in finished.stdout.splitlines()], finished.codes

    def poll():
        events, codes = watch("poll")
        return [(e["sequence"], e["name"], *e["row"].values()) for e in events], codes

    listed = watch("list")
    assert [line["name"] for line in listed[0]] == ["bright", "faint", "joined", "later"]
    unsent = [(8, "bright", 4, 13), (9, "faint", 4, 13)]
    assert poll() == (unsent + [(10, "later", "ZTF7"), (11, "later", "ZTF9")], [])
    assert watch("list") == listed
    alerts.write_text(alerts.read_text() + "5,ZTF11,19\n")
    labels.write_text(labels.read_text() + "ZTF10,flare\n")
    assert poll() == ([(12, "faint", 5, 19), (13, "joined", 4, "flare")], [])
    # The cursor of alerts was given --lateness 0.
    alerts.write_text(alerts.read_text() + "0,ZTF1,10\n")
    events, codes = poll()
    assert events == [] and set(codes) == {"bad-cursor"}
