"""The store: reducing, expanding, resuming, and answering later queries."""

import random
import re
import subprocess
import time
from xml.sax.saxutils import quoteattr

import pytest

from support.program import ADQLC, adqlc
from surveys import APART, COLUMNS, NEAR, RADIUS, A, B, Workflow, in_order, pairs

INNER = f"SELECT a.*, b.mag AS other, a.mag - b.mag AS colour FROM a JOIN b ON {NEAR}"
LEFT = "SELECT *, XMATCH(a, b) AS sigmas FROM a LEFT JOIN b ON XMATCH(a, b) < 3"


def load(database):
    database.create_table("a", COLUMNS, A)
    database.create_table("b", COLUMNS, B)
    return ["--db", database.url, "--sigma", "a=err", "--sigma", "b=4"]


def alike(rows):
    """Engines may differ in the last digits of what they compute."""
    return [tuple(round(v, 7) if isinstance(v, float) else v for v in row) for row in rows]


@pytest.fixture
def joined(tmp_path, new_database):
    inputs = new_database("sqlite")
    workflow = Workflow(tmp_path, new_database("sqlite"), *load(inputs))
    workflow.inputs = inputs
    workflow.plan(INNER, "--tiles", 3)
    workflow.run("join")
    return workflow


@pytest.mark.parametrize("inputs_in_store", [True, False])
def test_reduce_then_expand_gives_the_table_back(tmp_path, engine, new_database, inputs_in_store):
    inputs = engine if inputs_in_store else new_database("sqlite")
    workflow = Workflow(tmp_path, engine, *load(inputs))
    workflow.plan(LEFT, "--tiles", 4)
    workflow.run("join")
    whole = workflow.rows()
    assert len(whole[0]) == 16 and workflow.tables() == {"ab"}
    keys = workflow.rows("match_id, a_id, b_id")

    workflow.run("reduce")
    assert workflow.tables() == {"ab_index"} and workflow.rows(table="ab_index") == keys
    workflow.run("expand")
    assert alike(workflow.rows()) == alike(whole)

    workflow.run("reduce")
    inputs.sql(f"DELETE FROM b WHERE id = {next(b for _, _, b in keys if b)}")
    failed = workflow.run("expand", status=1)
    assert failed.codes == ["input-changed"] and "b has lost 1 " in failed.stderr
    assert workflow.tables() == {"ab_index"}


def test_the_columns_to_expand_can_be_cut(joined):
    right = joined.rows("match_id, a_id, b_id, colour")
    joined.run("reduce")
    joined.run("expand", "--columns", "colour")
    assert joined.rows() == right
    assert joined.run("expand", status=1).codes == ["table-exists"]
    assert joined.run("expand", "--replace", "--columns", "color", status=1).codes == [
        "unknown-column"
    ]

    plan = joined.folder / "expand.xml"
    plan.write_text(
        re.sub(r"\n.* AS (id|ra|\"?dec\"?|err|mag|name|other)(?=\n)", "", plan.read_text())
    )
    joined.run("expand", "--replace")
    assert joined.rows() == right


def test_steps_out_of_order_lose_nothing(joined, adqlc):
    whole = joined.rows()
    assert "already" in joined.run("join").stdout
    assert joined.run("expand", status=1).codes == ["step-out-of-order"]
    assert adqlc("run", "--plan", joined.folder / "join.xml", status=1).codes == ["bad-plan"]
    joined.plan(INNER + " WHERE a.mag < 12")
    assert joined.run("join", status=1).codes == ["table-exists"]
    assert joined.rows() == whole
    joined.run("join", "--replace")
    assert 0 < len(joined.rows()) < len(whole)

    theirs = Workflow(joined.folder.parent, joined.inputs, *joined.options[:-2], name="a")
    theirs.plan(INNER)
    assert theirs.run("join", "--replace", status=1).codes == ["table-exists"]
    assert theirs.run("reduce", status=1).codes == ["step-out-of-order"]
    assert len(theirs.rows()) == len(A)

    joined.store.sql("UPDATE adqlc_joins SET version = 3")
    assert joined.run("reduce", status=1).codes == ["bad-store"]


def test_an_input_that_has_outgrown_its_tiles_is_refused(joined):
    joined.inputs.insert("a", [(7, 1.0, 2.0, 3.0, 4.0, "new")])
    assert joined.run("join", "--replace", status=1).codes == ["input-changed"]


def test_rows_that_have_left_their_tiles_are_not_lost(joined):
    joined.inputs.sql("DELETE FROM a WHERE dec < 45")
    joined.plan(LEFT, "--tiles", 20)
    joined.inputs.sql("UPDATE a SET dec = -dec")
    refused = joined.run("join", "--replace", status=1)
    assert refused.codes == ["input-changed"] and "none of the tiles" in refused.stderr


def test_another_release_is_neither_joined_nor_expanded(joined):
    joined.plan(INNER, "--release", "b=DR1")
    assert joined.run("join", "--release", "b=DR2", status=1).codes == ["input-changed"]
    joined.run("join", "--replace")
    joined.run("reduce")
    assert "DR1 to DR2" in joined.run("expand", "--release", "b=DR2", status=1).stderr
    joined.run("expand", "--release", "b=DR1")


def test_tables_of_similar_names_are_left_alone(joined):
    for name in ("ab_reducing", "ab_expanding"):
        joined.store.create_table(name, "id bigint", [(1,)])
    joined.run("reduce")
    joined.run("expand")
    assert joined.rows(table="ab_reducing") == joined.rows(table="ab_expanding") == [(1,)]


def test_stored_timestamps_stay_timestamps(joined):
    joined.plan(f"SELECT CAST('2020-01-01T12:00:00' AS TIMESTAMP) AS t FROM a JOIN b ON {NEAR}")
    joined.run("join", "--replace")
    assert joined.store.query("SELECT DISTINCT 1 FROM ab WHERE t < '2020-01-01 13:00:00'") == [(1,)]


@pytest.mark.parametrize("store", ["sqlite", "postgres", "mariadb"])
def test_a_killed_run_resumes(tmp_path, new_database, store):
    sources = load(new_database("sqlite"))
    calm = Workflow(tmp_path, new_database("sqlite"), *sources, name="calm")
    killed = Workflow(tmp_path, new_database(store), *sources)
    for workflow in (calm, killed):
        workflow.plan(INNER, "--tiles", 60)
    calm.run("join")

    rng = random.Random(1)
    for _ in range(4):
        command = [ADQLC, *map(str, killed.arguments("join", "--jobs", 2))]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            progress = run.stderr.readline().decode()
            time.sleep(rng.uniform(0, 0.01))
            run.kill()
        assert re.fullmatch(r"|\d+ of \d+ tiles done, about \d+ \w+ left\n", progress)
    assert re.search("earlier run|already", killed.run("join").stdout)
    assert killed.rows() == calm.rows() and killed.tables() == {"ab"}


def write_federation(path, first, second, release):
    path.write_text(
        f"""<federation version="1">
  <archive name="A"><replica url={quoteattr(first.url)}/>
    <table name="a" sigma="3" identifier="ivo://example/a" release="DR1"/></archive>
  <archive name="B"><replica url={quoteattr(second.url)}/>
    <table name="b" sigma="4" {release}/></archive>
</federation>"""
    )
    return ["--federation", path]


def test_later_queries_are_answered_from_the_index(tmp_path, new_database):
    first, second = new_database("sqlite"), new_database("postgres")
    first.create_table("a", COLUMNS, A)
    second.create_table("b", COLUMNS, B)
    sources = write_federation(tmp_path / "sky.xml", first, second, 'release="2"')
    store = new_database("sqlite")
    for name, condition in {"ab": NEAR, "bright": "XMATCH(a, b) < 3 AND b.mag < 15"}.items():
        workflow = Workflow(tmp_path, store, *sources, name=name)
        workflow.plan(f'SELECT a.mag FROM "ivo://example/a" AS a, B:b WHERE {condition}')
        workflow.run("join")
        workflow.run("reduce")

    def ask(condition, *options):
        query = f"SELECT a.id, b.id FROM B:b, A:a WHERE {condition}"
        finished = adqlc("run", *sources, "--store", store.url, "--explain", *options, query)
        found = in_order((int(a), int(b)) for a, b in finished.csv[1:])
        return found, "join-index" in finished.stderr

    def brighter(mag):
        return [b[4] < mag for b in B]

    cases = {
        NEAR: (APART < RADIUS, True),
        "CONTAINS(POINT(b.ra, b.dec), CIRCLE(a.ra, a.dec, 0.003)) = 1": (APART <= 0.003, True),
        NEAR.replace("<", "<="): (APART <= RADIUS, False),
        "DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.01": (APART < 0.01, False),
        "XMATCH(b, a) <= 2 AND b.mag < 14": ((APART <= 10 / 3600) & brighter(14), True),
        "XMATCH(a, b) < 3 AND b.mag < 16": ((APART < 15 / 3600) & brighter(16), False),
    }
    for condition, (close, from_index) in cases.items():
        assert ask(condition) == (in_order(pairs(close)), from_index), condition
    assert not ask("XMATCH(a, b) < 3 AND b.mag < 15", "--sigma", "B:b=9")[1]

    # The index is what answers: without one of its rows, the answer lacks that pair.
    right = in_order(pairs(APART < RADIUS))
    store.sql(f"DELETE FROM ab_index WHERE a_id = {right[0][0]} AND b_id = {right[0][1]}")
    assert ask(NEAR) == (right[1:], True)
    assert ask(NEAR, "--release", "B:b=3") == (right, False)
    write_federation(tmp_path / "sky.xml", first, second, "")
    assert ask(NEAR) == (right, False)


def test_an_edited_join_is_not_taken_for_the_planned_one(tmp_path, new_database):
    sources = [*load(new_database("sqlite")), "--release", "a=1", "--release", "b=1"]
    workflow = Workflow(tmp_path, new_database("sqlite"), *sources)
    workflow.plan(INNER)
    plan = workflow.folder / "join.xml"
    plan.write_text(plan.read_text().replace("ORDER BY", "WHERE a.mag BETWEEN 10 AND 12 ORDER BY"))
    workflow.run("join")
    assert max(workflow.rows("mag"))[0] <= 12
    workflow.run("reduce")
    finished = adqlc("run", *workflow.options, "--explain", INNER)
    assert "join-index" not in finished.stderr and len(finished.csv) == 1 + (APART < RADIUS).sum()
