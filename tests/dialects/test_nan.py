"""A stored NaN is NULL: PostgreSQL must answer as SQLite does with NULL in its place."""

import math
import re

import pytest
from foreign_engines import DUCKDB, DuckDb
from support.program import adqlc, batch
from support.random_queries import same_rows

NAN, INF = math.nan, math.inf
COLUMNS = "id bigint, x double, y real, ra double, dec double, err double"
ROWS = [
    (1, 1.0, 2.0, 10.0, 20.0, 0.5),
    (2, 5.0, NAN, 10.0001, 20.0, NAN),
    (3, NAN, 5.0, NAN, 20.0, 0.5),
    (4, None, NAN, 10.0, NAN, 0.5),
    (5, NAN, NAN, NAN, NAN, NAN),
    (6, None, None, None, None, None),
    (7, 5.0, 5.0, 10.0, 20.0001, 0.5),
    (8, NAN, None, 200.0, -20.0, 0.5),
]
TESTS = [
    *(f"x {sign} {other}" for sign in "< <= = <> >= >".split() for other in ("5", "y", "y + 1")),
    "4 < x",
    "x BETWEEN 0 AND y",
    "4 BETWEEN x AND y",
    "x IN (1, 5)",
    "x IN (1, y)",
    "x IN (SELECT y FROM t)",
    "x IN (SELECT y FROM t WHERE id IN (1, 2))",
    "x IS NULL",
    "x * 2 + y IS NULL",
    "COALESCE(x, y, 9) > 6",
    "x > 0 AND y > 0",
    "x > 4 OR y > 4",
    "x > (SELECT MIN(y) FROM t WHERE id = 2)",
    "EXISTS (SELECT 1 FROM t AS u WHERE u.y >= t.x)",
    "CAST(x AS BIGINT) = 5",
    "1 = CONTAINS(POINT(ra, dec), CIRCLE(10, 20, 1))",
    "1 = CONTAINS(POINT(ra, dec), POLYGON(9, 19, 11, 19, 10, 22))",
    "1 = CONTAINS(POINT(10, 20), CIRCLE(ra, dec, x))",
    "DISTANCE(ra, dec, 10, 20) > 1",
]
VALUES = (
    "x + y, -x, ABS(x), SIGN(x), ROUND(x, 1), SQRT(x), LOG(x), POWER(x, 0), FLOOR(x), MOD(x, 2), "
    "GREATEST(x, y), LEAST(x, 9), NULLIF(x, y), COALESCE(x, y), CAST(x AS VARCHAR), "
    "DISTANCE(ra, dec, 10, 20), ivo_healpix_index(3, ra, dec)"
)
QUERIES = [
    *(f"SELECT id FROM t WHERE {test}" for test in TESTS),
    *(f"SELECT id FROM t WHERE NOT ({test})" for test in TESTS),
    *(f"SELECT id, ({test}) FROM t" for test in TESTS),
    f"SELECT id, {VALUES} FROM t",
    "SELECT COUNT(x), COUNT(DISTINCT x), SUM(x), AVG(y), MIN(x), MAX(x), STDDEV(x) FROM t",
    "SELECT MAX(x) FROM t",
    "SELECT MIN(x), MAX(x) FROM t WHERE id = 3",
    "SELECT MIN(x), MAX(x), MAX(y) FROM t",
    "SELECT x, COUNT(*), MIN(y) FROM t GROUP BY x",
    "SELECT x + 1, COUNT(*) FROM t GROUP BY x + 1 HAVING x + 1 > 3 OR MIN(y) > 4",
    "SELECT x, (SELECT COUNT(*) FROM t AS u WHERE u.y <= t.x) FROM t GROUP BY x",
    "SELECT DISTINCT x, y FROM t",
    *(f"SELECT x FROM t {op} SELECT y FROM t" for op in ("UNION", "EXCEPT ALL", "INTERSECT")),
    "SELECT COUNT(v), MAX(v) FROM (SELECT x AS v FROM t UNION ALL SELECT y FROM t) AS q",
    "WITH w AS (SELECT id, x FROM t) SELECT a.id FROM w AS a, w AS b WHERE a.x > b.x",
    "SELECT id, x INTO #w FROM t; SELECT id FROM #w WHERE x > 2",
    *(
        f"SELECT a.id, b.id FROM t AS a {kind} JOIN t AS b ON a.x = b.y"
        for kind in ("INNER", "LEFT", "FULL")
    ),
    "SELECT a.id, a.x > 4 FROM t AS a LEFT JOIN t AS b ON a.x < b.y",
    "SELECT a.id, b.id FROM t AS a JOIN t AS b USING (x)",
    "SELECT a.id, b.id FROM t AS a JOIN t AS b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.001",
    "SELECT a.id, b.id FROM t AS a JOIN t AS b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < b.err",
    "SELECT a.id, b.id FROM t AS a, t AS b WHERE XMATCH(a, b) < 3",
    "SELECT id FROM t ORDER BY x, id",
    "SELECT TOP 5 id FROM t ORDER BY x, id OFFSET 1",
    "SELECT TOP 4 id FROM t ORDER BY x DESC, id",
    "SELECT TOP 2 x + 0 FROM t ORDER BY x DESC NULLS LAST",
    "SELECT TOP 2 id FROM t ORDER BY y NULLS FIRST, id",
]
OPTIONS = ("--position", "t=ra,dec", "--sigma", "t=err")
INDEXES = {
    "none": "SELECT 1",
    "btree": "CREATE INDEX ON t (x); CREATE INDEX ON t (y)",
    "q3c": "CREATE EXTENSION q3c; CREATE INDEX ON t (q3c_ang2ipix(ra, dec))",
    "pgsphere": "CREATE EXTENSION pg_sphere;"
    "CREATE INDEX ON t USING gist (spoint(radians(ra), radians(dec)))",
}


@pytest.fixture(scope="module")
def expected(new_database):
    database = new_database("sqlite")
    database.create_table("t", COLUMNS, [[None if v != v else v for v in row] for row in ROWS])
    return [answer.rows for answer in database.answers(QUERIES, *OPTIONS)]


def with_index(new_database, index, rows=ROWS):
    database = new_database("postgres")
    database.create_table("t", COLUMNS, rows)
    if index == "zones":
        database.sql(adqlc("schema", "--db", database.url, "--sky-index", "t").stdout)
    else:
        database.sql(INDEXES[index])
    return database


def disagreements(database, translations, expected):
    """The SQL goes to the engine's own driver, which would show a NaN as it is."""
    return [
        (answer.query, found)
        for answer, wanted in zip(translations, expected)
        for found in [database.sql(answer.sql.split(";\nDROP")[0])]
        if not same_rows(wanted, plain(found), "ORDER BY" in answer.query)
    ]


def plain(rows):
    return [[v if v is None or isinstance(v, (str, int)) else float(v) for v in r] for r in rows]


@pytest.mark.parametrize("index", [*INDEXES, "zones"])
def test_nan_is_null(new_database, expected, index):
    database = with_index(new_database, index)
    translations = batch("translate", QUERIES, "--db", database.url, *OPTIONS)
    assert not disagreements(database, translations, expected)


def test_nan_is_null_with_no_schema(new_database, expected):
    database = with_index(new_database, "none")
    translations = batch("translate", QUERIES, "-d", "postgres", *OPTIONS)
    assert not disagreements(database, translations, expected)


@pytest.mark.skipif(not DUCKDB.exists(), reason="DuckDB is not installed")
def test_nan_is_null_on_duckdb(tmp_path, expected):
    answers = DuckDb(tmp_path, {"t": (COLUMNS, ROWS)}).answers(QUERIES, *OPTIONS)
    assert not [
        (query, found)
        for query, found, wanted in zip(QUERIES, answers, expected)
        if not (isinstance(found, list) and same_rows(wanted, found, "ORDER BY" in query))
    ]


def test_whole_rows_cannot_be_compared_with_no_schema():
    answer = adqlc("translate", "-d", "postgres", "SELECT DISTINCT * FROM t", status=1)
    assert "needs-schema" in answer.codes


@pytest.mark.parametrize("declared", ["numeric", "numeric(8, 2)", "numeric(8)", "numeric(20)"])
def test_a_decimal_nan_is_null(new_database, declared):
    database = new_database("postgres")
    database.create_table("t", {"n": f"{declared} primary key"}, [(1,), (5,), ("NaN",)])
    assert database.query("SELECT n FROM t ORDER BY n") == [(1,), (5,), (None,)]
    assert database.query("SELECT n FROM t WHERE n > 4") == [(5,)]
    assert database.query("SELECT n FROM t WHERE NOT (n < 4)") == [(5,)]
    assert database.query("SELECT COUNT(n), MAX(n), SUM(n), AVG(n) FROM t") == [(2, 5, 6, 3)]


def test_a_nan_that_infinities_make_is_null(new_database):
    database = new_database("postgres")
    database.create_table("t", "x double, y double", [(INF, INF), (-INF, 0.0), (2.0, 1.0)])
    assert database.query("SELECT x FROM t WHERE x - y > 0") == [(2.0,)]
    assert database.query("SELECT COUNT(x * y), SUM(x) IS NULL FROM t") == [(2, 1)]


@pytest.mark.parametrize(
    "index, query",
    [
        *(
            ("btree", f"SELECT id FROM t WHERE {test}")
            for test in ("x > 4990", "x < 9", "NOT (x < 4990)", "x IS NULL", "y IN (1, 2)")
        ),
        ("btree", "SELECT TOP 3 id, x FROM t ORDER BY x"),
        ("btree", "SELECT TOP 3 id, x FROM t ORDER BY x DESC, id"),
        ("btree", "SELECT MIN(x), MAX(x) FROM t"),
        ("btree", "SELECT MAX(x), MAX(y) FROM t"),
        ("btree", "SELECT b.id FROM t AS a JOIN t AS b ON a.x = b.x WHERE a.y = 7"),
        *(
            (index, "SELECT id FROM t WHERE DISTANCE(ra, dec, 10, 20) < 0.01")
            for index in ("q3c", "pgsphere", "zones")
        ),
    ],
)
def test_indexes_still_serve(new_database, index, query):
    rows = [(i, i, i, i * 0.07, i % 170 - 85, 1) for i in range(5000)]
    database = with_index(new_database, index, rows + ROWS)
    database.sql("ANALYZE t")
    plan = "\n".join(line for line, in database.sql("EXPLAIN " + database.translate(query)))
    assert "Index" in plan and "Seq Scan" not in plan, plan


@pytest.mark.parametrize("with_schema", [True, False])
def test_a_positional_join_has_no_test_for_nan(new_database, with_schema):
    options = ("--db", with_index(new_database, "none").url) if with_schema else ("-d", "postgres")
    query = "SELECT COUNT(*) FROM t AS a JOIN t AS b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.001"
    assert "NaN" not in adqlc("translate", *options, query).stdout


def test_metadata_may_say_that_there_is_no_nan(new_database, tmp_path):
    database = with_index(new_database, "none")
    described = adqlc("schema", "--db", database.url, "--format", "xml").stdout
    path = tmp_path / "tables.xml"
    path.write_text(re.sub("<column", '<column adqlc:no_nan="true"', described))
    query = "SELECT MAX(x) FROM t WHERE y > 4"
    assert "NaN" in database.translate(query)
    assert "NaN" not in database.translate(query, "--schema", path)
    assert "NaN" not in adqlc("translate", "-d", "postgres", "--schema", path, query).stdout
