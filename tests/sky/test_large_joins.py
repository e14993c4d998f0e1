"""What changes when the catalogue says that both tables of a positional join are large."""

import pytest

from support.databases import unique_name

ROWS = 200_000
JOIN = "SELECT COUNT(*) FROM a JOIN b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 1.0 / 3600"


def fill(database, numbers):
    """A grid of sources, each half an arcsecond from its twin."""
    for name, shift in [("a", 0), ("b", 0.5 / 3600)]:
        database.create_table(name, "id integer, ra double, dec double")
        database.sql(
            f"INSERT INTO {name} SELECT seq, MOD(seq, 1000) * 0.36, "
            f"FLOOR(seq / 1000) * 0.8 - 80 + {shift} FROM {numbers}"
        )


def test_postgres_hashes_in_parallel_and_compiles_nothing(new_database):
    database = new_database("postgres")
    fill(database, f"generate_series(1, {ROWS}) AS seq")
    database.sql("ANALYZE")
    sql = database.translate(JOIN)
    plan = "\n".join(line for (line,) in database.sql(f"EXPLAIN {sql}"))
    assert "Parallel Hash Join" in plan and "JIT" not in plan, plan
    assert database.sql(sql) == [(ROWS,)]


@pytest.fixture(scope="module")
def mariadb(new_database):
    database = new_database("mariadb")
    fill(database, f"seq_1_to_{ROWS}")
    database.sql("ANALYZE TABLE a, b")
    return database


def test_mariadb_keeps_many_cells_in_a_table(mariadb):
    sql = mariadb.translate(JOIN)
    assert "CREATE TEMPORARY TABLE" in sql
    assert mariadb.client(sql) == [[str(ROWS)]]


def test_a_user_who_may_only_read_gets_one_statement(mariadb, adqlc):
    user = unique_name()
    mariadb.sql(f"CREATE USER {user}@localhost; GRANT SELECT ON * TO {user}@localhost")
    try:
        url = mariadb.url.replace("root@", f"{user}@")
        assert "CREATE" not in adqlc("translate", "--db", url, JOIN).stdout
        assert adqlc("run", "--db", url, JOIN).csv[1] == [str(ROWS)]
    finally:
        mariadb.sql(f"DROP USER {user}@localhost")
