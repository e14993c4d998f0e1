"""The trees, plans and SQL of a few queries, kept so that a change in them shows in review.

ADQLC_UPDATE_GOLDEN=1 ./dev test tests/dialects/test_golden_sql.py rewrites the files. For a new
dialect, first make an empty one.
"""

import os
import re
from pathlib import Path

import pytest
import query_cases
from support import federations
from support.program import batch
from support.tablesets import tableset

GOLDEN = Path(__file__).with_name("golden")
DIALECTS = sorted(path.stem for path in GOLDEN.glob("*.sql"))
MAIN_DIALECTS = ["postgres", "mysql", "sqlserver", "sybase"]
SKY_COLUMNS = "id long, ra double, dec double, pos_err double, mag double"
ROWS = {"optical": 4e6, "xray": 5e4}
TOPICS = {
    "cone": "SELECT id FROM optical WHERE DISTANCE(ra, dec, 150, 2) < 0.1",
    "positional_join": "SELECT o.id, x.id FROM optical o JOIN xray x"
    " ON DISTANCE(o.ra, o.dec, x.ra, x.dec) < 2.0 / 3600",
    "xmatch": "SELECT o.id, x.id FROM optical o, xray x WHERE XMATCH(o, x) < 3.5 AND o.mag < 20",
    "dropout": "SELECT x.id FROM xray x, optical o WHERE XMATCH(x, !o) < 3.5",
    "region": "SELECT o.id, x.id FROM optical o JOIN xray x ON o.id = x.id"
    " WHERE REGION(CIRCLE(150, 2, 6), o)",
}


def assert_recorded(text, path):
    if os.environ.get("ADQLC_UPDATE_GOLDEN"):
        path.write_text(text)
    assert text == path.read_text()


def test_every_dialect_has_a_file(adqlc):
    choices = re.search(r"--dialect .*?One of:(.*?)\.", adqlc("translate", "--help").stdout, re.S)
    assert sorted(re.findall(r"\w+", choices[1])) == DIALECTS


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_sql_is_as_recorded(dialect, tmp_path):
    schema = tmp_path / "tables.xml"
    schema.write_text(tableset(dict.fromkeys("ab", query_cases.TABLE_COLUMNS)))
    queries = (GOLDEN / "queries.adql").read_text().splitlines()
    answers = batch("translate", queries, "-d", dialect, "--schema", schema)
    text = "\n".join(f"-- {answer.query}\n{answer.sql}\n" for answer in answers)
    assert_recorded(text, GOLDEN / f"{dialect}.sql")


def archive_of(table):
    return federations.archive(
        table.title(),
        f"postgresql://{table}.invalid/sky",
        federations.tableset(**{table: SKY_COLUMNS}),
        federations.table(table, rows=ROWS[table], sigma="pos_err"),
    )


@pytest.mark.parametrize("topic", TOPICS)
def test_the_tree_plan_and_sql_of_a_topic_are_as_recorded(adqlc, topic, tmp_path):
    query = TOPICS[topic]
    schema = tmp_path / "tables.xml"
    schema.write_text(tableset(dict.fromkeys(ROWS, SKY_COLUMNS.replace("long", "bigint"))))
    federation = federations.write_federation(tmp_path / "sky.xml", *map(archive_of, ROWS))
    translate = ["translate", "--schema", schema, "--sigma=optical=pos_err", "--sigma=xray=pos_err"]
    commands = {
        "The optimised tree": [*translate, "-d", "postgres", "--dump-after", "prune-columns"],
        "The plan across two archives": ["plan", "--federation", federation, "--format", "text"],
        **{dialect: [*translate, "-d", dialect] for dialect in MAIN_DIALECTS},
    }
    sections = [f"== {name}\n{adqlc(*words, query).stdout}" for name, words in commands.items()]
    assert_recorded("\n".join([query + "\n", *sections]), GOLDEN / f"{topic}.txt")
