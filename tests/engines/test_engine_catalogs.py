"""What --db learns of a database."""

import re

import pytest


@pytest.fixture(scope="module")
def survey(module_engine):
    columns = "id bigint not null primary key, ra double, dec double, mag double, name text"
    rows = [(i, i / 10, i / 20, i % 7, f"s{i}") for i in range(100)]
    module_engine.create_table("Stars", columns, rows)
    stars = module_engine.quote("Stars")
    module_engine.sql(f"CREATE UNIQUE INDEX by_name ON {stars} (name, mag)")
    module_engine.sql(f"CREATE VIEW bright AS SELECT id, name FROM {stars} WHERE mag < 1")
    return module_engine


def described(adqlc, *arguments):
    return re.sub(" +", " ", adqlc("schema", *arguments).stdout)


def test_columns_keys_indexes_and_rows(survey, adqlc):
    shown = described(adqlc, "--db", survey.url, "stars")
    for line in ["id BIGINT NOT NULL", "primary key id", "unique name, mag", "rows 100", "ra,dec"]:
        assert line in shown


def test_views_and_letter_case(survey):
    answers = survey.answers(["SELECT COUNT(*) FROM bright", "SELECT MAX(ID) FROM stars"])
    assert [answer.rows for answer in answers] == [[(15,)], [(99,)]]


def test_a_written_tableset_gives_the_same_sql(survey, adqlc, tmp_path):
    adqlc("schema", "--db", survey.url, "-o", tmp_path / "tables.xml")
    query = "SELECT id / 2, name FROM stars WHERE DISTANCE(ra, dec, 1, 1) < 1 ORDER BY id"
    offline = adqlc("translate", "-d", survey.dialect, "--schema", tmp_path / "tables.xml", query)
    assert offline.stdout == survey.translate(query)


def test_the_printed_sky_index_is_recognised(engine, adqlc):
    engine.create_table("t", "id integer, ra double, dec double", [(1, 10.0, 20.0)])
    assert "zones" not in described(adqlc, "--db", engine.url)
    engine.client(adqlc("schema", "--sky-index", "--db", engine.url).stdout)
    assert "zones ra, dec" in described(adqlc, "--db", engine.url)
    assert engine.query("SELECT * FROM t WHERE DISTANCE(ra, dec, 10, 20) < 0.1") == [(1, 10, 20)]


def test_postgres_schemas_extensions_and_partial_indexes(new_database, adqlc):
    database = new_database("postgres")
    database.sql(
        """CREATE EXTENSION q3c; CREATE EXTENSION pg_sphere; CREATE SCHEMA dr2;
        CREATE TABLE t (n integer); INSERT INTO t VALUES (1);
        CREATE TABLE dr2.t (n integer, ra float8, dec float8, s_region spoly, p spoint);
        INSERT INTO dr2.t VALUES (2);
        CREATE INDEX ON dr2.t (q3c_ang2ipix(ra, dec));
        CREATE UNIQUE INDEX ON dr2.t (n) WHERE n > 5"""
    )
    shown = described(adqlc, "--db", database.url, "dr2.t")
    assert "Q3C ra, dec" in shown and "s_region POLYGON" in shown and "p POINT" in shown
    assert "unique" not in shown
    assert database.query("SELECT a.n, b.n FROM t a, dr2.t b") == [(1, 2)]


def test_a_broken_sqlite_view_spoils_no_table(new_database):
    database = new_database("sqlite")
    database.create_table("t", "n integer", [(1,)])
    database.sql("CREATE VIEW broken AS SELECT * FROM gone")
    assert database.query("SELECT n FROM t") == [(1,)]
