"""No step gives rows from an input that has changed since an earlier step."""

import re

import pytest

from support.service import serving
from surveys import Workflow

COLUMNS = "id bigint, ra double, dec double, err double, mag double"
FIRST = [(1, 10.0, 10.0, 1.0, 12.0), (2, 200.0, -40.0, 1.0, 13.0), (3, 300.0, 70.0, 1.0, 14.0)]
SECOND = [(1, 10.0, 10.0, 1.0, 15.0), (2, 100.0, 50.0, 1.0, 16.0), (3, 300.0, 70.0, 1.0, 17.0)]
INNER = "SELECT a.mag FROM a JOIN b ON XMATCH(a, b) < 3.5"
LEFT = INNER.replace("JOIN", "LEFT JOIN")
CHANGES = {
    "position": "UPDATE a SET ra = 100, `dec` = 50 WHERE id = 2",
    "error": "UPDATE a SET err = 1e5 WHERE id = 2",
    "keys": "UPDATE a SET id = 3 - id WHERE id < 3",
}


def change(database, statement):
    database.sql(statement.replace("`dec`", database.quote("dec")))


def make_workflow(tmp_path, inputs, store, url=None):
    inputs.create_table("a", COLUMNS, FIRST)
    inputs.create_table("b", COLUMNS, SECOND)
    sources = ["--db", url or inputs.url, "--sigma", "a=err", "--sigma", "b=err"]
    return Workflow(tmp_path, store, *sources)


def is_refused(workflow, step, *options):
    return workflow.run(step, *options, status=1).codes == ["input-changed"]


def as_version_1(workflow):
    workflow.store.sql("DELETE FROM adqlc_inputs; UPDATE adqlc_joins SET version = 1")


@pytest.mark.parametrize("what", CHANGES)
@pytest.mark.parametrize("step", ["join", "expand"])
def test_a_change_is_refused(tmp_path, engine, what, step):
    workflow = make_workflow(tmp_path, engine, engine)
    workflow.plan(INNER, "--tiles", 5)
    if step == "expand":
        workflow.run("join")
        workflow.run("reduce")
    tables = workflow.tables()
    change(engine, CHANGES[what])
    assert is_refused(workflow, step) and workflow.tables() == tables


def test_a_file_may_change_its_order_and_its_other_columns_but_not_its_rows(tmp_path, new_database):
    def write(name, rows):
        lines = ["id,ra,dec,err,mag", *(",".join(map(str, row)) for row in rows)]
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
        return ["-t", f"{name}={tmp_path / name}.csv", "--sigma", f"{name}=err"]

    workflow = Workflow(tmp_path, new_database("sqlite"), *write("a", FIRST), *write("b", SECOND))
    workflow.plan(INNER)
    write("a", [FIRST[0], (2, 100.0, 50.0, 1.0, 13.0), FIRST[2]])
    assert is_refused(workflow, "join")
    write("a", FIRST[::-1])
    write("b", [(*row[:4], 0) for row in SECOND])
    workflow.run("join")
    workflow.run("reduce")
    write("a", [(*row[:4], 9) for row in FIRST])
    assert workflow.run("expand").codes == []
    assert workflow.rows("a_id, b_id, mag") == [(1, 1, 9), (3, 3, 9)]


@pytest.mark.parametrize("kind", ["sqlite", "indexed", "node", "tap"])
def test_runs_of_one_join_read_the_same_rows(tmp_path, new_database, kind):
    inputs = new_database("sqlite" if kind == "sqlite" else "postgres")
    workflow = make_workflow(tmp_path, inputs, new_database("sqlite"))
    if kind == "indexed":
        inputs.sql("CREATE EXTENSION q3c; CREATE INDEX ON a (q3c_ang2ipix(ra, dec))")
    with serving("--db", inputs.url) as service:
        urls = {"node": service.node, "tap": f"tap+{service.url}/tap"}
        workflow.options[1] = urls.get(kind, inputs.url)
        workflow.plan(INNER, "--tiles", 2)
        workflow.run("join")
        # As if it had been killed after the first tile.
        workflow.store.sql(
            "ALTER TABLE ab RENAME TO ab_joining; DELETE FROM ab_joining WHERE match_id > 1;"
            "INSERT INTO adqlc_tiles VALUES ('ab', 0); UPDATE adqlc_joins SET state = 0"
        )
        inputs.sql("UPDATE a SET mag = mag + 1")
        assert is_refused(workflow, "join")
        inputs.sql("UPDATE a SET mag = mag - 1")
        assert "1 of them from an earlier run" in workflow.run("join").stdout
        assert workflow.rows("a_id, mag") == [(1, 12), (3, 14)]
        workflow.run("reduce")
        assert workflow.run("expand").codes == []
        change(inputs, CHANGES["position"])
        assert is_refused(workflow, "join") and is_refused(workflow, "expand", "--replace")
        assert is_refused(workflow, "join", "--replace")
        workflow.plan(INNER, "--tiles", 2)
        workflow.run("join", "--replace")
        assert workflow.rows("a_id") == [(1,), (2,), (3,)]


def test_a_new_plan_of_changed_rows_is_not_taken_for_the_finished_one(tmp_path, new_database):
    inputs = new_database("sqlite")
    workflow = make_workflow(tmp_path, inputs, new_database("sqlite"))
    workflow.plan(INNER)
    workflow.run("join")
    inputs.sql("UPDATE a SET mag = 0")
    assert is_refused(workflow, "join")
    workflow.plan(INNER)
    assert workflow.run("join", status=1).codes == ["table-exists"]


@pytest.mark.parametrize("query", [INNER, LEFT])
@pytest.mark.parametrize("version", [1, 2])
def test_without_fingerprints_each_pair_is_matched_again(tmp_path, engine, query, version):
    workflow = make_workflow(tmp_path, engine, engine)
    workflow.plan(query)
    workflow.run("join")
    rows = workflow.rows()
    workflow.run("reduce")
    if version == 1:
        as_version_1(workflow)
    options = ["--replace"] + ["--allow-changed"] * (version == 2)
    engine.insert("a", [(4, 1.0, 2.0, 1.0, 1.0)])
    assert workflow.run("expand", *options).codes == ["unverified-inputs"]
    assert workflow.rows() == rows
    change(engine, CHANGES["keys"])
    assert is_refused(workflow, "expand", *options) and workflow.rows() == rows


def test_an_edited_plan_is_checked_by_counting(tmp_path, new_database):
    inputs = new_database("sqlite")
    workflow = make_workflow(tmp_path, inputs, new_database("sqlite"))
    workflow.plan(INNER, "--tiles", 2)
    plan = workflow.folder / "join.xml"
    written = plan.read_text()
    plan.write_text(re.sub("<tile .*", "", written, count=1))
    assert workflow.run("join").codes == ["edited-plan"] and len(workflow.rows()) == 1
    plan.write_text(written.replace("&lt; 3.5", "&lt; 3"))
    assert workflow.run("join", "--replace").codes == []
    change(inputs, CHANGES["position"])
    assert is_refused(workflow, "join", "--replace")
