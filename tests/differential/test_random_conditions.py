"""RAND in conditions, which neither a rewrite nor an engine may repeat or merge."""

import itertools

import pytest

from support import ENGINES
from support.random_queries import create_tables, same_rows

DATABASES = ENGINES + ["files"]
ALWAYS = "RAND() < 2"
JOINS = [(kind, "") for kind in ("INNER", "LEFT", "RIGHT", "FULL")] + list(
    itertools.product(("INNER", "LEFT"), ("BEST BY b.id", "BEST BY a.mag ONE TO ONE"))
)
KEYS = ["a.band = b.band", "DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.3", "a.id < b.id"]
SIMPLE = [
    ALWAYS,
    f"a.n IN (SELECT n FROM c WHERE {ALWAYS})",
    f"b.n IN (SELECT n FROM c WHERE {ALWAYS})",
    f"EXISTS (SELECT 1 FROM c WHERE c.n = a.n AND {ALWAYS})",
    f"a.n IN (SELECT n FROM c) AND {ALWAYS}",
]
# DuckDB cannot have these in a FULL JOIN.
ENTANGLED = [
    f"EXISTS (SELECT 1 FROM c WHERE c.n = a.n AND c.band = b.band AND {ALWAYS})",
    f"EXISTS (SELECT 1 FROM c WHERE c.n = a.n AND c.band = b.band) AND {ALWAYS}",
    f"a.n + b.n IN (SELECT n FROM c WHERE {ALWAYS})",
    f"(a.n IN (SELECT n FROM c) OR NOT {ALWAYS})",
]


def query(kind, best, key, condition):
    return f"SELECT a.id, b.id FROM a {kind} JOIN b ON {key} AND {condition} {best}"


@pytest.fixture(scope="module")
def expected(new_database):
    """Each query's rows on PostgreSQL, with no RAND in it."""
    queries = [
        query(kind, best, key, condition)
        for (kind, best), key, condition in itertools.product(JOINS, KEYS, SIMPLE + ENTANGLED)
        if kind != "FULL" or condition in SIMPLE
    ]
    database = new_database("postgres")
    create_tables(database)
    answers = database.answers([text.replace("RAND()", "0") for text in queries])
    return {text: answer.rows for text, answer in zip(queries, answers)}


@pytest.mark.parametrize("name", DATABASES)
def test_a_draw_that_always_passes_changes_nothing(new_database, expected, name):
    database = new_database(name)
    create_tables(database, with_nans=True)
    for (text, rows), answer in zip(expected.items(), database.answers(list(expected))):
        assert answer.ok and same_rows(rows, answer.rows), (text, answer.diagnostics)


def test_what_duckdb_cannot_express_is_refused(new_database):
    database = new_database("files")
    create_tables(database)
    answers = database.answers([query("FULL", "", KEYS[0], condition) for condition in ENTANGLED])
    assert [answer.codes[-1] for answer in answers] == ["cannot-express"] * len(ENTANGLED)


@pytest.mark.parametrize("name", DATABASES)
def test_equal_rows_draw_their_own_numbers(new_database, name):
    database = new_database(name)
    columns = "band smallint, ra double, dec double"
    database.create_table("a", columns, [(1, 10.0, 20.0)] * 400)
    database.create_table("b", columns, [(1, 10.0, 20.0)])
    joins = [
        f"{tables} ON {key} AND RAND() < 0.5"
        for tables in ("a LEFT JOIN b", "b RIGHT JOIN a")
        for key in KEYS[:2]
    ]
    for answer in database.answers([f"SELECT COUNT(*), COUNT(b.band) FROM {j}" for j in joins]):
        assert answer.ok, answer.diagnostics
        [(rows, matched)] = answer.rows
        assert rows == 400 and 100 < matched < 300, answer.query  # Ten standard deviations.


@pytest.mark.parametrize("name", DATABASES)
def test_an_outer_join_loses_no_row(new_database, name):
    database = new_database(name)
    for table in "abc":
        database.create_table(table, "id integer", [(n,) for n in range(400)])
    joins = [
        "a LEFT JOIN b ON a.id = b.id AND RAND() < 0.5",
        "a LEFT JOIN b ON a.id = b.id AND RAND() < 0.5 BEST BY b.id",
        "a LEFT JOIN b ON a.id = b.id AND RAND() < 0.5 BEST BY b.id ONE TO ONE",
        "a LEFT JOIN b ON a.id = b.id"
        " AND EXISTS (SELECT 1 FROM c WHERE c.id = a.id AND RAND() < 0.5)",
        "a LEFT JOIN (b JOIN c ON b.id = c.id AND RAND() < 0.5) ON a.id = b.id",
        "a LEFT JOIN (b JOIN c ON b.id = c.id AND RAND() < 0.5) ON a.id = b.id"
        " BEST BY b.id ONE TO ONE",
        "a LEFT JOIN (c LEFT JOIN b ON b.id = c.id AND RAND() < 0.5) ON a.id = c.id",
        "a LEFT JOIN (SELECT * FROM b WHERE RAND() < 0.5) b ON a.id = b.id",
        "a JOIN c ON a.id = c.id LEFT JOIN b ON a.id = b.id AND RAND() < 0.5",
    ]
    for answer in database.answers([f"SELECT a.id, b.id FROM {join}" for join in joins]):
        assert answer.ok, answer.diagnostics
        assert sorted(kept for kept, _ in answer.rows) == list(range(400)), answer.query
        assert 100 < sum(found is None for _, found in answer.rows) < 300, answer.query


@pytest.mark.parametrize("name", DATABASES)
def test_each_condition_draws_exactly_once(new_database, name):
    database = new_database(name)
    database.create_table("a", "id integer", [(n,) for n in range(4000)])
    wanted = {
        "a WHERE RAND() < 0.5 AND RAND() < 0.5": 1000,
        "a WHERE RAND() < 0.5 OR RAND() < 0.5": 3000,
        "(SELECT * FROM a WHERE RAND() < 0.5) AS half WHERE RAND() < 0.5": 1000,
        "a JOIN a AS b ON a.id = b.id AND RAND() < 0.5 WHERE RAND() < 0.5": 1000,
        "a WHERE id IN (SELECT id FROM a WHERE RAND() < 0.5)": 2000,
        "a WHERE id NOT IN (SELECT id FROM a WHERE RAND() < 0.5)": 2000,
        "a WHERE EXISTS (SELECT 1 FROM a AS b WHERE a.id = b.id AND RAND() < 0.5)": 2000,
        "a WHERE NOT EXISTS (SELECT 1 FROM a AS b WHERE a.id = b.id AND RAND() < 0.5)": 2000,
        "a JOIN a AS b ON a.id = b.id AND b.id IN (SELECT id FROM a WHERE RAND() < 0.5)": 2000,
    }
    answers = database.answers([f"SELECT COUNT(*) FROM {rows}" for rows in wanted])
    assert [a.rows[0][0] for a in answers] == pytest.approx(list(wanted.values()), abs=300)
