"""No phrasing makes an engine try all pairs. The engines' own plans and counters say so."""

import itertools
import sqlite3

import pytest

from sky_data import load, sparse_catalogue, statements_of
from sky_phrasings import D, PAIRS, narrow_joins, varied
from support import ENGINES

ROWS = 1500
TABLES = {name: sparse_catalogue(seed, ROWS) for seed, name in enumerate("abc")}
SETUPS = [(engine, index) for engine in ENGINES for index in (None, "zones")]
SETUPS += [("postgres", index) for index in ("q3c", "pgsphere")]


# A join buffer would hide its pairs from MySQL's counters.
SETTINGS = {
    "postgres": "SET jit = off",
    "mariadb": "SET join_cache_level = 0",
    "mysql": "SET optimizer_switch = 'block_nested_loop=off'",
}


def postgres_rows(node):
    handled = node["Actual Rows"] + sum(n for key, n in node.items() if "Rows Removed" in key)
    return handled * node["Actual Loops"] + sum(map(postgres_rows, node.get("Plans", [])))


def postgres_is_quadratic(database, statement, limit):
    plan = database.sql(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {statement}")[0][0][0]
    return postgres_rows(plan["Plan"]) > limit / 8


def sqlite_is_quadratic(database, statement, limit):
    steps = itertools.count(0, 1000)
    database.connection.set_progress_handler(lambda: next(steps) > limit * 4, 1000)
    try:
        database.sql(statement)
    except sqlite3.OperationalError as error:
        assert str(error) == "interrupted"
        return True
    finally:
        database.connection.set_progress_handler(None, 0)
    return False


def mysql_is_quadratic(database, statement, limit):
    def reads():
        return sum(int(count) for _, count in database.sql("SHOW STATUS LIKE 'Handler_read%'"))

    before = reads()
    database.sql(statement)
    return reads() - before > limit / 8


def is_quadratic(database, script, allowance=1):
    limit = allowance * ROWS * ROWS
    judges = {"postgres": postgres_is_quadratic, "sqlite": sqlite_is_quadratic}
    judge = judges.get(database.dialect, mysql_is_quadratic)
    verdicts = []
    for statement in statements_of(script):
        if statement.startswith(("SELECT", "WITH")) or " AS\n" in statement:
            verdicts.append(judge(database, statement, limit))
        else:
            database.sql(statement)
    return any(verdicts)


@pytest.fixture(scope="module", params=SETUPS, ids=str)
def database(request, new_database):
    name, index = request.param
    database = load(new_database(name), TABLES, index)
    database.index = index
    for table in TABLES:
        database.sql(f"CREATE INDEX {table}_id ON {table} (id)")
    if name in SETTINGS:
        database.sql(SETTINGS[name])
    return database


def test_no_phrasing_tries_all_pairs(database, batch):
    queries = list(dict(narrow_joins()))
    if database.index or database.name != "postgres":
        queries = varied(queries)[:: 3 if database.index else 1]
    answers = batch("translate", queries, "-d", database.dialect, "--db", database.url)
    slow = [answer.query for answer in answers if is_quadratic(database, answer.sql)]
    assert not slow, "\n".join(slow)


def test_one_huge_error_widens_no_other_search(database, batch):
    queries = [f"{PAIRS} a, b, c WHERE XMATCH(a, b, {third}) < 4" for third in ("c", "!c")]
    sigmas = [option for name in TABLES for option in ("--sigma", f"{name}=error")]
    for name in TABLES:
        database.sql(f"ALTER TABLE {name} ADD error DOUBLE PRECISION")
        database.sql(f"UPDATE {name} SET error = CASE WHEN id = 0 THEN 30000 ELSE 0.3 END")
    for answer in batch("translate", queries, "--db", database.url, *sigmas):
        assert not is_quadratic(database, answer.sql, allowance=3), answer.query


def test_rows_with_no_error_are_not_searched_for(database, batch):
    for name in "ab":
        database.sql(f"ALTER TABLE {name} ADD patchy DOUBLE PRECISION")
        database.sql(f"UPDATE {name} SET patchy = CASE n WHEN 0 THEN 0.3 WHEN 1 THEN -999 END")
    queries = [
        f"{PAIRS} a LEFT JOIN b ON XMATCH(a, b) < 4",
        "SELECT a.id FROM a, b WHERE XMATCH(a, !b) < 4",
        f"{PAIRS} a, b WHERE XMATCH(XPOS(a.ra, a.dec, a.patchy, a.patchy, 0), b) < 4",
        f"{PAIRS} a, b WHERE {D} < ABS(b.patchy) / 1e7",
    ]
    sigmas = ["--sigma", "a=patchy", "--sigma", "b=patchy"]
    for answer in batch("translate", queries, "--db", database.url, *sigmas):
        assert not is_quadratic(database, answer.sql), answer.query


def test_all_pairs_would_be_seen(database):
    assert is_quadratic(database, "SELECT COUNT(*) FROM a, b WHERE a.ra + b.ra < 0")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM b WHERE DISTANCE(ra, dec, 10, 20) < 0.1",
        "SELECT id FROM b WHERE 1 = CONTAINS(POINT(ra, dec), CIRCLE(359.99, -60, 0.1))",
        "SELECT id FROM b WHERE 1 = CONTAINS(POINT(ra, dec), POLYGON(10, 10, 10.2, 10, 10, 10.2))",
        f"{PAIRS} a JOIN b ON {D} < 0.001 WHERE a.id = 7",
        f"{PAIRS} b JOIN a ON 0.1 > DISTANCE(b.ra, b.dec, a.ra, a.dec) WHERE a.id = 7",
        f"{PAIRS} a LEFT JOIN b ON {D} < 0.001",
        f"SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE {D} < 0.001)",
    ],
)
def test_the_engine_uses_the_index(database, query):
    explain = "EXPLAIN QUERY PLAN " if database.name == "sqlite" else "EXPLAIN "
    plan = database.sql(explain + database.translate(query))
    assert any("b_zones" in str(s) or "b_sky" in str(s) for s in plan) == bool(database.index)
    if database.index and database.name == "sqlite":
        assert any("<expr>=? AND <expr>>?" in str(step) or "359" in query for step in plan)
