"""What `run` sets up for itself must not change an answer in the engine's own client."""

import sqlite3

import pytest


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_a_timestamp_is_in_utc_whatever_the_session(new_database, name):
    database = new_database(name)
    database.sql("SET time_zone = '+00:00'; CREATE TABLE t (seen TIMESTAMP NULL)")
    database.insert("t", [("2021-01-14 11:25:00",)])
    script = database.translate("SELECT CAST(seen AS VARCHAR) FROM t")
    lines = database.client(f"SET time_zone = '+05:00';\n{script}\nSELECT @@time_zone;")
    assert lines == [["2021-01-14T11:25:00"], ["+05:00"]]


def test_plain_sqlite_refuses_a_case_that_it_does_not_know(new_database):
    database = new_database("sqlite")
    database.create_table("t", "s text", [("Éta",), ("Vega",)])
    query = "SELECT LOWER(s) FROM t ORDER BY s"
    assert database.query(query) == [("vega",), ("éta",)]
    with pytest.raises(sqlite3.OperationalError, match="ASCII"):
        database.sql(database.translate(query))
    assert database.sql(database.translate("SELECT s FROM t WHERE s ILIKE 'v%'")) == [("Vega",)]
