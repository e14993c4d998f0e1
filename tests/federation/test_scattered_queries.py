"""Random queries give the same rows whether their tables are together or on three engines.

ADQLC_SCATTERED_QUERIES and ADQLC_RANDOM_SEED make a longer or a different run.
"""

import os
import xml.etree.ElementTree as ET

import pytest

from support.federations import archive, table, write_federation
from support.program import adqlc, batch
from support.random_queries import create_tables, generate, same_rows

COUNT = int(os.environ.get("ADQLC_SCATTERED_QUERIES", 40))
SEED = int(os.environ.get("ADQLC_RANDOM_SEED", 1))
ENGINES = {"a": "postgres", "b": "mariadb", "c": "sqlite"}
NAMES = {name: f"{name.upper()}:{name}" for name in ENGINES}
ORDERS = ["A,B,C", "A,C,B", "B,A,C", "B,C,A", "C,A,B", "C,B,A"]

# The planner's options, the archives' attributes, and the counts that it is told.
WAYS = {f"chain {order}": (["--strategy", "chain", "--order", order], {}, {}) for order in ORDERS}
WAYS |= {f"fan {first}": (["--strategy", "fan", "--order", first], {}, {}) for first in "ABC"}
WAYS |= {
    "fetch": (["--strategy", "fetch"], {}, {}),
    "probed": ([], {}, {}),
    "unoptimised": (["--strategy", "chain", "--no-optimise"], {}, {}),
    "by counts": (["--no-probe"], {}, {"a": 10, "b": 1e9, "c": 1e6}),
    "no uploads": (["--no-probe"], {"upload_limit": 0}, {"a": 1e9, "b": 1e6, "c": 10}),
}


@pytest.fixture(scope="module")
def together(new_database):
    database = new_database("sqlite")
    create_tables(database)
    return database


@pytest.fixture(scope="module")
def apart(new_database):
    databases = {name: new_database(engine) for name, engine in ENGINES.items()}
    for name, database in databases.items():
        create_tables(database, [name])
    return databases


@pytest.mark.parametrize("way", WAYS)
def test_same_rows_as_one_database(way, together, apart, tmp_path):
    options, attributes, counts = WAYS[way]
    archives = [
        archive(n.upper(), d.url, *([table(n, rows=counts[n])] if counts else []), **attributes)
        for n, d in apart.items()
    ]
    federation = write_federation(tmp_path / "federation.xml", *archives)
    seed = SEED * 100 + list(WAYS).index(way)
    pairs = zip(generate(seed, COUNT * 4), generate(seed, COUNT * 4, NAMES))
    pairs = [p for p in pairs if sum(name in p[1].text for name in NAMES.values()) > 1][:COUNT]
    assert len(pairs) == COUNT

    expected = together.answers([query.text for query, _ in pairs])
    found = batch("run", [query.text for _, query in pairs], "--federation", federation, *options)
    reports = [
        f"{answer.query}\n  {answer.diagnostics if not answer.ok else 'other rows'}"
        for (query, _), wanted, answer in zip(pairs, expected, found)
        if not answer.ok or not same_rows(wanted.rows, answer.rows, query.ordered)
    ]
    assert not reports, f"{len(reports)} disagree:\n" + "\n".join(sorted(reports, key=len)[:4])
    assert sum(bool(answer.rows) for answer in found) > COUNT / 4


@pytest.mark.parametrize("strategy", ["chain", "fan"])
def test_a_saved_plan_gives_the_rows_of_its_query(strategy, apart, tmp_path):
    options = [f"--archive={name.upper()}={database.url}" for name, database in apart.items()]
    queries = [query.text for query in generate(SEED * 100 + 50 + len(strategy), COUNT // 2, NAMES)]
    plans = batch("plan", queries, *options, "--strategy", strategy)
    for query, plan in zip(queries, plans):
        (tmp_path / "plan.xml").write_text(plan.reply["text"])
        saved = adqlc("run", *options, "--plan", tmp_path / "plan.xml").csv
        fresh = adqlc("run", *options, "--strategy", strategy, query).csv
        assert sorted(saved) == sorted(fresh), query


@pytest.mark.parametrize("engine", ENGINES.values())
def test_a_plan_for_one_database_holds_the_sql_of_translate(engine, new_database):
    database = new_database(engine)
    create_tables(database)
    queries = [query.text for query in generate(SEED, COUNT * 2)]
    translations = batch("translate", queries, "--db", database.url)
    plans = batch("plan", queries, "--db", database.url)
    assert sum(translation.ok for translation in translations) > COUNT
    for translation, answer in zip(translations, plans):
        if translation.ok:
            plan = ET.fromstring(answer.reply["text"])
            assert plan.find("plan") is None, answer.query
            assert plan.findtext("sql/query") in translation.sql, answer.query
