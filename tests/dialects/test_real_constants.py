"""A constant is rounded to REAL before it is compared with one."""

import json

import numpy as np
import pytest
from astropy.table import Table
from foreign_engines import DuckDb
from support.embedded import DUCKDB
from support.program import adqlc, batch

# As a REAL, 17.1 is a little more than it seems, and 17.3 a little less.
ROWS = [(1, 17.0, 17.0), (2, 17.1, 17.1), (3, 17.3, 17.3), (4, 18.0, 18.0), (5, None, None)]
CASES = {
    "{} <= 17.1": [1, 2],
    "{} < 17.3": [1, 2],
    "{} > 17.1": [3, 4],
    "{} >= 17.3": [3, 4],
    "17.1 >= {}": [1, 2],
    "{} = 17.1": [2],
    "{} = '17.1'": [2],
    "{} <> 17.1": [1, 3, 4],
    "NOT ({} <= 17.1)": [3, 4],
    "{} <= 17 + 0.1": [1, 2],
    "{} < 1e300": [1, 2, 3, 4],
    "{} BETWEEN 17.3 AND 17.3": [3],
    "{} NOT BETWEEN 0 AND 17.1": [3, 4],
    "17.1 BETWEEN {} AND id + 15.5": [2],
    "{} IN (17.1, 17.3, 18)": [2, 3, 4],
    "{} NOT IN (17.1, 17.3)": [1, 4],
    "CASE {} WHEN 17.1 THEN 1 END = 1": [2],
    "NULLIF({}, 17.1) IS NULL": [2, 5],
    "id IN (SELECT id FROM (SELECT id, {} AS m FROM t) AS q WHERE m = 17.1)": [2],
    "id IN (SELECT id FROM t GROUP BY id HAVING MAX({}) = 17.1)": [2],
    "(SELECT MIN(u.{}) FROM t AS u WHERE u.id = t.id) = 17.3": [3],
    "id IN (SELECT a.id FROM t AS a JOIN t AS b ON a.id = b.id AND b.{} = 17.1)": [2],
}
NEED_TYPES = {
    "{} = ROUND(17.14, 1)": [2],
    "TRUNCATE({}, 1) = 17.3": [3],
    "CAST({} AS VARCHAR) IN ('17', '17.3')": [1, 3],
    "COALESCE({}, 17.3) = 17.3": [3, 5],
    "17.1 IN (SELECT u.{} FROM t AS u WHERE u.id = t.id)": [2],
    "{} IN (SELECT 17.1 FROM t)": [2],
    "{} = (SELECT TOP 1 17.1 FROM t)": [2],
}


def cases(listed):
    """A double that prints the same must give the same rows."""
    return {
        f"SELECT id FROM t WHERE {test.format(column)} ORDER BY id": [(i,) for i in ids]
        for test, ids in listed.items()
        for column in ("mag", "exact")
    }


@pytest.fixture(scope="module")
def database(module_engine):
    module_engine.create_table("t", "id integer, mag real, exact double", ROWS)
    return module_engine


def test_on_each_engine(database):
    wanted = cases(CASES | NEED_TYPES)
    assert {a.query: a.rows for a in database.answers(list(wanted))} == wanted


def test_with_no_schema(database):
    wanted = cases({test: ids for test, ids in CASES.items() if "'" not in test})
    translations = batch("translate", list(wanted), "-d", database.dialect)
    assert {a.query: database.sql(a.sql) for a in translations} == wanted


@pytest.mark.parametrize("option", ["-t", "--archive"])
def test_in_a_file(tmp_path, new_database, option):
    ids, mags, exact = np.array(ROWS, float).T
    path = tmp_path / "t.fits"
    Table({"id": ids.astype("i4"), "mag": mags.astype("f4"), "exact": exact}).write(path)
    wanted = cases(CASES | NEED_TYPES)
    options = ["-t", f"t={path}"]
    if option == "--archive":  # A plan holds ADQL, which is compiled again.
        options += ["--archive", f"A={new_database('sqlite').url}"]
    assert {a.query: a.rows for a in batch("run", list(wanted), *options)} == wanted


def test_a_double_column_is_not_rounded(new_database):
    database = new_database("postgres")
    database.create_table("t", "id integer, mag real, exact double", ROWS)
    queries = [
        "SELECT COUNT(*) FROM t WHERE mag = exact",
        "SELECT COUNT(*) FROM t WHERE CAST(mag AS DOUBLE PRECISION) IN (17, 17.1, 18)",
    ]
    assert [answer.rows for answer in database.answers(queries)] == [[(2,)], [(2,)]]


MIXED = [
    "{} = f",
    "NOT f < {}",
    "f IN ({}, 17.1)",
    "{} BETWEEN f AND f",
    "{} IN (SELECT f FROM t)",
    "f IN (SELECT {} FROM t)",
    "NULLIF({}, f) IS NULL",
    "CASE {} WHEN f THEN 1 END = 1",
    "EXISTS (SELECT 1 FROM t AS u JOIN t AS v ON u.{} = v.f WHERE u.n = t.n)",
]


def test_an_integer_column_is_not_rounded(engine, tmp_path):
    """A REAL has 24 bits, so the first row's integers would equal it if they were made REALs."""
    numbers = np.array([2**24 + 1, 3])
    columns = {"n": numbers.astype("i4"), "b": numbers.astype("i8"), "f": numbers.astype("f4")}
    Table(columns).write(tmp_path / "t.fits")
    queries = [f"SELECT n FROM t WHERE {test.format(name)}" for test in MIXED for name in "nb"]
    file = f"-tt={tmp_path / 't.fits'}"
    for answer in engine.answers(queries, file) + batch("run", queries, file):
        assert answer.rows == [(3,)], answer.query


@pytest.mark.skipif(not DUCKDB.exists(), reason="DuckDB is not installed")
def test_nor_is_it_with_no_schema(tmp_path):
    tables = {"t": ("n integer, f real, s text", [(2**24 + 1, 2**24, "a"), (3, 3, "b")])}
    tests = [test.format("n") for test in MIXED if "NULLIF" not in test]
    tests += ["n <= f", "NOT n <> f", "f >= n AND s = s"]
    answers = batch("translate", [f"SELECT n FROM t WHERE {t}" for t in tests], "-d", "duckdb")
    found = DuckDb(tmp_path, tables).execute([answer.sql for answer in answers])
    assert dict(zip(tests, found)) == dict.fromkeys(tests, [["3"]])


def test_watches_that_share_a_statement(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("t", "id integer, mag real, exact double")
    options = ["--state", tmp_path, "--db", database.url]
    for limit in ("17.1", "17.3"):
        query = f"SELECT id FROM t WHERE mag = {limit}"
        adqlc("watch", "add", *options, "--cursor", "t=id", f"at{limit}", query)
    database.insert("t", ROWS)
    events = map(json.loads, adqlc("watch", "poll", *options).stdout.splitlines())
    assert {(e["name"], e["row"]["id"]) for e in events} == {("at17.1", 2), ("at17.3", 3)}


def test_rounding_goes_by_the_number_as_it_is_printed(engine, tmp_path):
    Table({"x": np.array([-16.9, 0.7, 2.675, 2**24], "f4")}).write(tmp_path / "t.fits")
    query = "SELECT TRUNCATE(x, 1), ROUND(x, 2) FROM t ORDER BY x"
    wanted = [(-16.9, -16.9), (0.7, 0.7), (2.6, 2.68), (2**24, 2**24)]
    assert engine.query(query, f"-tt={tmp_path / 't.fits'}") == wanted


def test_a_stored_result_is_still_a_real(engine, tmp_path):
    Table({"mag": np.array([17.1], "f4")}).write(tmp_path / "t.fits")
    adqlc("run", f"-tt={tmp_path / 't.fits'}", "--destination", engine.url, "SELECT * FROM t")
    assert engine.query("SELECT mag FROM result WHERE mag = 17.1") == [(17.1,)]
