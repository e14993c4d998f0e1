"""Saved plans, nodes' limits, probes, logs and destinations."""

import json
import re

import pytest

from support import ROOT
from support.sessions import create_numbers, running, sessions, wait_for

JOIN = "SELECT n.i, m.word FROM A:n n JOIN mine m ON m.i = n.i ORDER BY 1"
JOINED = "i,word\n3,three\n5,five\n"


@pytest.fixture(scope="module")
def numbers(new_database):
    return create_numbers(new_database("postgres"), 100)


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.csv").write_text("i,word\n3,three\n5,five\n-1,none\n")
    return ["-t", f"mine={tmp_path}/mine.csv"]


def federation(folder, database, attributes="", inside=""):
    replica = database.url.replace("&", "&amp;")
    (folder / "federation.xml").write_text(
        f"""<federation version="1">
          <archive name="A" {attributes}><replica url="{replica}"/>{inside}</archive>
        </federation>"""
    )
    return ["--federation", folder / "federation.xml"]


def test_a_saved_plan_gets_its_password_from_the_archive(new_database, mine, adqlc, tmp_path):
    database = create_numbers(new_database("mariadb"), 100)
    user = f"{database.database}@localhost"
    database.sql(f"CREATE USER {user} IDENTIFIED BY 'SECRET'")
    database.sql(f"GRANT SELECT, CREATE TEMPORARY TABLES ON {database.database}.* TO {user}")
    archive = ["--archive", "A=" + database.url.replace("root@", f"{database.database}:SECRET@")]
    plan = tmp_path / "plan.xml"
    adqlc("plan", *archive, *mine, "-o", plan, "--log", f"{tmp_path}/log,debug", JOIN)

    assert adqlc("run", "--plan", plan, status=3).codes == ["cannot-connect"]
    assert adqlc("run", "--plan", plan, *archive).stdout == JOINED
    assert adqlc("run", "--plan", plan, env={"MYSQL_PWD": "SECRET"}).stdout == JOINED
    assert "SECRET" not in plan.read_text() + (tmp_path / "log").read_text()
    database.sql(f"DROP USER {user}")


def test_an_edited_plan_runs_its_adql_and_not_its_sql(numbers, adqlc, tmp_path):
    saved = adqlc("plan", "--archive", f"A={numbers.url}", "SELECT i FROM A:n WHERE i = 77").stdout
    plan = tmp_path / "plan.xml"
    plan.write_text(re.sub(r"(<adql>.*?)77", r"\g<1>78", saved, count=1, flags=re.S))
    assert adqlc("run", "--plan", plan).stdout == "i\n78\n"
    plan.write_text(re.sub(r"(<adql>.*?SELECT)", r"\1 1,", saved, count=1, flags=re.S))
    assert adqlc("run", "--plan", plan, status=1).codes == ["plan-columns"]


def test_a_file_may_be_a_pipe(numbers, adqlc):
    options = ["--archive", f"A={numbers.url}", "-t", "mine=-"]
    assert adqlc("run", *options, JOIN, stdin="i,word\n3,three\n5,five\n").stdout == JOINED


@pytest.mark.parametrize("dialect", ["sqlserver", "sybase"])
def test_a_node_with_no_url_is_planned_but_not_run(adqlc, tmp_path, dialect):
    (tmp_path / "tables.xml").write_text((ROOT / "examples/tables.xml").read_text())
    (tmp_path / "f.xml").write_text(
        f"""<federation version="1">
          <archive name="A" tableset="tables.xml">
            <replica url="{dialect}://localhost/db"/>
          </archive>
        </federation>"""
    )
    arguments = ["--federation", tmp_path / "f.xml", "SELECT TOP 1 id FROM A:optical"]
    assert "TOP 1" in adqlc("plan", *arguments).stdout
    saved, count = re.subn(r"<replica [^>]*/>", "", adqlc("plan", *arguments).stdout)
    assert count == 1
    (tmp_path / "plan.xml").write_text(saved)
    assert adqlc("run", "--plan", tmp_path / "plan.xml", status=1).codes == ["cannot-run-node"]


def test_a_result_of_exactly_the_row_limit_is_not_trusted(numbers, adqlc, tmp_path):
    options = federation(tmp_path, numbers, 'row_limit="10"')
    assert len(adqlc("run", *options, "SELECT i FROM A:n WHERE i < 9").csv) == 1 + 9
    assert "row-limit" in adqlc("run", *options, "SELECT i FROM A:n WHERE i < 10", status=1).codes


def test_more_rows_than_a_node_takes(numbers, mine, adqlc, tmp_path):
    options = [*federation(tmp_path, numbers, 'upload_limit="3"'), "--strategy", "chain"]
    adqlc("plan", *options, *mine, "-o", tmp_path / "plan.xml", JOIN)
    assert adqlc("run", "--plan", tmp_path / "plan.xml").stdout == JOINED
    with open(tmp_path / "mine.csv", "a") as file:
        file.write("7,seven\n")
    assert adqlc("run", "--plan", tmp_path / "plan.xml", status=1).codes == ["upload-limit"]


def test_a_node_with_no_upload_is_asked_in_batches(new_database, adqlc, tmp_path):
    options = federation(tmp_path, create_numbers(new_database("mysql"), 20000), 'upload_limit="0"')
    (tmp_path / "mine.csv").write_text("i,word\n" + "".join(f"{i // 2},w\n" for i in range(240)))
    report = tmp_path / "report.json"
    result = adqlc("run", *options, "-t", f"mine={tmp_path}/mine.csv", "--report", report, JOIN)
    assert result.csv[1:] == [[str(i // 2), "w"] for i in range(240)]
    assert json.loads(report.read_text())["rows_shipped"] < 1000


def test_a_partial_result_says_so(numbers, adqlc, tmp_path):
    view = '<publishes table="n" as="Whole:n" where="i &lt; 100"/>'
    options = [*federation(tmp_path, numbers, inside=view), "--allow-partial"]
    adqlc("plan", *options, "-o", tmp_path / "plan.xml", "SELECT i FROM Whole:n")
    report = tmp_path / "report.json"
    result = adqlc("run", "--plan", tmp_path / "plan.xml", "--format=votable", "--report", report)
    assert result.codes == ["partial-result"] and "OVERFLOW" in result.stdout
    assert json.loads(report.read_text())["partial"]


def test_probes_go_out_together_and_slow_ones_are_given_up(new_database):
    pair = [create_numbers(new_database("postgres"), 10) for _ in "AB"]
    for database in pair:
        database.sql("CREATE VIEW slow AS SELECT i FROM n WHERE pg_sleep(600)::text = ''")
    options = ["--archive", f"A={pair[0].url}", "--archive", f"B={pair[1].url}"]
    query = "SELECT a.i FROM A:slow a JOIN B:slow b ON a.i = b.i WHERE a.i > 1 AND b.i < 8"
    with running("plan", "--probe", *options, query) as process:
        wait_for(lambda: all(sessions(database, "COUNT(") for database in pair))
        assert "<adql>" in process.communicate()[0]
    wait_for(lambda: not any(sessions(database) for database in pair))


def test_logs_take_their_level_and_a_dead_one_holds_nothing_up(numbers, mine, adqlc, tmp_path):
    logs = [f"{tmp_path}/info", f"{tmp_path}/errors,error", f"{tmp_path}/missing/log"]
    options = [word for log in logs for word in ("--log", log)]
    result = adqlc("run", "--archive", f"A={numbers.url}", *mine, *options, JOIN)
    assert (result.stdout, result.codes) == (JOINED, ["cannot-log"])
    assert re.search(r"Z info \w+ at A: gave 2 rows\n", (tmp_path / "info").read_text())
    assert "SELECT" not in (tmp_path / "info").read_text()
    assert not (tmp_path / "errors").exists()


def test_a_file_as_destination(numbers, mine, adqlc, tmp_path):
    options = ["--archive", f"A={numbers.url}", "--destination", f"file:{tmp_path}/out.csv"]
    assert adqlc("run", *options, *mine, JOIN).stdout == ""
    assert (tmp_path / "out.csv").read_text() == JOINED


def test_a_database_as_destination(engine, numbers, mine, adqlc):
    options = ["run", "--archive", f"A={numbers.url}", *mine, "--destination", engine.url]
    adqlc(*options, "SELECT i * 92233720368547758 * 2 AS i FROM A:n", status=1)
    adqlc(*options, JOIN)
    assert adqlc(*options, JOIN, status=3).codes == ["engine-failed"]  # The table is there now.
    assert engine.sql("SELECT * FROM result ORDER BY 1") == [(3, "three"), (5, "five")]


def test_a_destination_keeps_timestamps(engine, numbers, adqlc):
    query = "SELECT TOP 1 CAST('2020-01-01T12:00:00' AS TIMESTAMP) AS t FROM A:n"
    adqlc("run", "--archive", f"A={numbers.url}", "--destination", engine.url, query)
    assert engine.query("SELECT 1 FROM result WHERE t < '2020-01-01 13:00:00'") == [(1,)]


def test_an_order_names_only_archives(numbers, adqlc):
    options = ["--archive", f"A={numbers.url}", "--order", "a,local,B"]
    assert "--order names B" in adqlc("run", *options, "SELECT * FROM A:n", status=2).stderr
