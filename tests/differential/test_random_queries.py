"""Random queries give the same rows on every engine, optimised or not.

ADQLC_RANDOM_QUERIES and ADQLC_RANDOM_SEED make a longer or a different run.
"""

import os

import pytest

from support import ENGINES
from support.random_queries import create_tables, generate, same_rows

BATCH = 500
COUNT = int(os.environ.get("ADQLC_RANDOM_QUERIES", 2000))
FIRST_SEED = int(os.environ.get("ADQLC_RANDOM_SEED", 1))


@pytest.fixture(scope="module")
def databases(new_database):
    """Each engine, with indexes on one table so that there are other plans to choose."""
    made = {}

    def database(name):
        if name not in made:
            made[name] = new_database(name)
            create_tables(made[name], with_nans=True)
            for column in ("n", "name", "dec") if name in ENGINES else ():
                made[name].sql(f"CREATE INDEX b_{column} ON b ({made[name].quote(column)})")
        return made[name]

    return database


@pytest.fixture(scope="module")
def plain_postgres(new_database):
    database = new_database("postgres")
    create_tables(database)
    database.sql(f"ALTER DATABASE {database.database} SET statement_timeout = '20s'")
    return database


@pytest.fixture(scope="module", params=range(FIRST_SEED, FIRST_SEED + max(1, COUNT // BATCH)))
def reference(request, plain_postgres):
    """A batch of queries, and their answers with no optimiser and no index."""
    queries = generate(request.param, BATCH)
    answers = plain_postgres.answers([query.text for query in queries], "--no-optimise")
    # Joins of joins of WITH queries can ask for billions of rows.
    kept = [pair for pair in zip(queries, answers) if "timeout" not in str(pair[1].diagnostics)]
    assert len(kept) >= BATCH - 1 and sum(bool(answer.rows) for _, answer in kept) > BATCH / 2
    return tuple(zip(*kept))


def difference(wanted, found):
    if not found.ok:
        return str(found.diagnostics)
    missing = [row for row in wanted.rows if row not in found.rows][:3]
    extra = [row for row in found.rows if row not in wanted.rows][:3]
    return f"{len(found.rows)} rows for {len(wanted.rows)}; missing {missing}, extra {extra}"


@pytest.mark.parametrize("name", ENGINES + ["files", "parquet"])
def test_agrees_with_unoptimised_postgres(databases, reference, name, record_property):
    queries, expected = reference
    answers = databases(name).answers([query.text for query in queries])
    refused = [a.query for a in answers if not a.ok and a.codes[-1] == "cannot-express"]
    reports = [
        f"{query.text}\n  {difference(wanted, found)}"
        for query, wanted, found in zip(queries, expected, answers)
        if query.text not in refused
        and not (found.ok and same_rows(wanted.rows, found.rows, query.ordered))
    ]
    assert not reports, f"{len(reports)} disagree:\n" + "\n".join(sorted(reports, key=len)[:4])
    # Only MariaDB's lack of correlated subqueries in FROM excuses a refusal.
    assert len(refused) <= (BATCH / 100 if name in ("mariadb", "mysql") else 0), refused
    record_property("refused", len(refused))


def test_rows_that_differ_are_told_apart():
    assert same_rows([(1, 0.1 + 0.2), (None, 1.0)], [(None, 1.0), (1, 0.3)])
    assert not same_rows([(1,), (2,)], [(2,), (1,)], ordered=True)
    assert not same_rows([(2**62,)], [(2**62 + 1,)])
    assert not same_rows([("a",), ("a",)], [("a",), ("a ",)])
    assert not same_rows([(1,), (1,)], [(1,)])
