"""The same values come out of every engine, whether it stores them or a file brings them."""

import csv
import random
import struct

import pytest

from support import ENGINES
from support.databases import by_odbc

COLUMNS = "id bigint primary key, d double, r real, s text, t timestamp, f boolean"
ROWS = [
    (-(2**63), 5e-324, 16777215.0, "", "1970-01-01T00:00:00", False),
    (-1, 1.7976931348623157e308, 0.12345679104328156, "a\\b\t'\"`%_;?", None, True),
    (0, -0.0, None, None, "2024-02-29T23:59:59.123456", None),
    (2**53 + 1, 0.1 + 0.2, -1.5, "Ångström 星 🔭 ", "9999-12-31T00:00:00.500000", True),
    (2**63 - 1, None, 0.0, "line\nbreak\r\\N" + "x" * 200, "1000-01-01T12:00:00", False),
]


def single(number):
    return None if number is None else struct.unpack("f", struct.pack("f", number))[0]


def assert_are_the_rows(rows):
    assert [(*row[:2], single(row[2]), *row[3:]) for row in rows] == ROWS
    assert str(rows[2][1]) == "0.0"


@pytest.fixture(scope="module", params=[*ENGINES, "postgres by ODBC", "mariadb by ODBC"])
def stored(request, new_database):
    name, *way = request.param.split()
    database = new_database(name)
    database.create_table("t", COLUMNS, ROWS)
    return by_odbc(database) if way else database


def test_stored_values(stored):
    assert_are_the_rows(stored.query("SELECT * FROM t ORDER BY id"))


def test_values_from_any_engine_load_into_any_other(stored, new_database, adqlc, tmp_path):
    source = new_database("postgres")
    source.create_table("t", COLUMNS, ROWS)
    adqlc("run", "--db", source.url, "-o", tmp_path / "t.vot", "SELECT * FROM t")
    rows = stored.query("SELECT * FROM up ORDER BY id", "-t", f"up={tmp_path}/t.vot")
    # A VOTable cannot tell empty text from NULL.
    assert_are_the_rows([(*rows[0][:3], "", *rows[0][4:]), *rows[1:]])


def test_doubles_survive_a_load_of_many_batches(stored, tmp_path):
    generator = random.Random(1)
    rows = [(i, generator.gauss(0, 1) * 10.0 ** generator.randint(-300, 300)) for i in range(20000)]
    with open(tmp_path / "big.csv", "w") as file:
        csv.writer(file).writerows([("id", "x"), *rows])
    assert stored.query("SELECT * FROM big ORDER BY id", "-t", f"big={tmp_path}/big.csv") == rows


def test_loaded_text_compares_exactly(stored, tmp_path):
    (tmp_path / "w.csv").write_text('w\ne\nE\né\n"e "\nÉ\n')
    queries = [
        "SELECT COUNT(DISTINCT w) FROM words",
        "SELECT COUNT(*) FROM words a JOIN words b ON a.w = b.w",
        "SELECT LOWER(w), UPPER(w) FROM words WHERE w = 'É'",
    ]
    answers = stored.answers(queries, "-t", f"words={tmp_path}/w.csv")
    assert [answer.rows for answer in answers] == [[(5,)], [(5,)], [("é", "É")]]


def test_a_file_hides_a_table_and_leaves_it_alone(stored, tmp_path):
    (tmp_path / "t.csv").write_text("id\n7\n")
    assert stored.query("SELECT * FROM t", "-t", f"t={tmp_path}/t.csv") == [(7,)]
    assert stored.sql("SELECT COUNT(*) FROM t") == [(len(ROWS),)]


def test_odd_names_stay_names(stored, adqlc, tmp_path):
    (tmp_path / "t.csv").write_text('"a""b`c",select\n1,2\n')
    query = 'SELECT "a""b`c" + "select" AS s FROM "x; DROP TABLE t"'
    assert stored.query(query, "-t", f"x; DROP TABLE t={tmp_path}/t.csv") == [(3,)]


def test_columns_that_differ_only_in_case_stay_apart(stored, adqlc, tmp_path):
    (tmp_path / "t.csv").write_text("b,B,id\n1,2,0\n")
    file = ["-t", f"up={tmp_path}/t.csv"]
    for query, output in [
        ("SELECT * FROM up", "b,B,id\n1,2,0\n"),
        ('SELECT "B" FROM up', "B\n2\n"),
        ('SELECT "B", "b" FROM (SELECT TOP 1 * FROM up) u', "B,b\n2,1\n"),
    ]:
        assert adqlc("run", "--db", stored.url, *file, query).stdout == output
    across = ["--archive", f"A={stored.url}", "SELECT up.* FROM up JOIN A:t t ON t.id = up.id"]
    assert adqlc("run", *file, *across).stdout == "b,B,id\n1,2,0\n"


def test_names_that_an_engine_refuses_come_through(stored, adqlc, tmp_path):
    text = f"xmin,{'n' * 70}a,{'n' * 70}b,id\n1,2,3,0\n"
    (tmp_path / "t.csv").write_text(text)
    file = ["-t", f"up={tmp_path}/t.csv"]
    for query in ["SELECT * FROM up", "SELECT * INTO #kept FROM up; SELECT * FROM #kept"]:
        assert adqlc("run", "--db", stored.url, *file, query).stdout == text
    across = "SELECT up.* FROM up JOIN A:t t ON t.id = up.xmin - 1"
    options = ["--archive", f"A={stored.url}", "--order", "local,A"]
    assert adqlc("run", *file, *options, across).stdout == text


def test_faults_in_the_data_are_the_same_everywhere(stored):
    queries = {
        "SELECT id + 1 FROM t": "overflow",
        "SELECT id - 1 FROM t": "overflow",
        "SELECT SUM(id) FROM t WHERE id > 0": "overflow",
        "SELECT d * 2 FROM t": "overflow",
        "SELECT id FROM t WHERE d * d > 1": "overflow",
        "SELECT d + d AS twice INTO #a FROM t; SELECT COUNT(twice) FROM #a": "overflow",
        "SELECT (SELECT id FROM t) FROM t": "subquery-rows",
    }
    *failed, after = stored.answers([*queries, "SELECT COUNT(*) FROM t"])
    assert [(answer.ok, answer.codes) for answer in failed] == [
        (False, [c]) for c in queries.values()
    ]
    assert after.rows == [(len(ROWS),)]


# For each engine: a stored type, its value in SQL, and what ADQL sees.
STORED_TYPES = {
    "postgres": [
        ("numeric(10,3)", "1.250", "DOUBLE PRECISION", 1.25),
        ("numeric(19,0)", "9007199254740993", "BIGINT", 2**53 + 1),
        ("char(5)", "'ab'", "VARCHAR", "ab"),
        ("mood", "'ok'", "VARCHAR", "ok"),
        ("positive", "4", "INTEGER", 4),
        ("uuid", f"'{'0' * 32}'", "VARCHAR", "00000000-0000-0000-0000-000000000000"),
        ("date", "'2020-02-03'", "TIMESTAMP", "2020-02-03T00:00:00"),
        ("timestamptz", "'2020-02-03 04:05+02'", "TIMESTAMP", "2020-02-03T02:05:00"),
        ("float8[]", "'{{1.5,2},{NULL,4}}'", "ARRAY", "1.5 2 NaN 4"),
        ("bytea", "'\\x00ff'", "ARRAY", "0 255"),
    ],
    "mysql": [
        ("decimal(10,3)", "1.250", "DOUBLE PRECISION", 1.25),
        ("decimal(19,0)", "9007199254740993", "BIGINT", 2**53 + 1),
        ("int unsigned", "4294967295", "BIGINT", 2**32 - 1),
        ("bigint unsigned", "9007199254740993", "BIGINT", 2**53 + 1),
        ("double(10,3)", "1.25", "DOUBLE PRECISION", 1.25),
        ("char(5)", "'ab'", "VARCHAR", "ab"),
        ("varchar(5) character set latin1", "'é'", "VARCHAR", "é"),
        ("enum('sad','ok')", "'ok'", "VARCHAR", "ok"),
        ("bit(1)", "1", "BOOLEAN", 1),
        ("year", "2020", "SMALLINT", 2020),
        ("date", "'2020-02-03'", "TIMESTAMP", "2020-02-03T00:00:00"),
        ("blob", "x'00ff'", "ARRAY", "0 255"),
    ],
    "sqlite": [
        ("decimal(10,3)", "2", "DOUBLE PRECISION", 2.0),
        ("text collate nocase", "'ab'", "VARCHAR", "ab"),
        ("date", "'2020-02-03'", "TIMESTAMP", "2020-02-03T00:00:00"),
        ("datetime", "'2020-02-03 04:05:06.5'", "TIMESTAMP", "2020-02-03T04:05:06.500000"),
        ("blob", "x'00ff'", "ARRAY", "0 255"),
    ],
}


def test_other_stored_types_behave_as_their_adql_type(engine):
    cases = STORED_TYPES[engine.dialect]
    if engine.name == "postgres":
        engine.sql("CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN positive AS integer")
    engine.sql(f"CREATE TABLE t ({', '.join(f'c{i} {case[0]}' for i, case in enumerate(cases))})")
    engine.sql(f"INSERT INTO t VALUES ({', '.join(case[1] for case in cases)})")

    truths = []
    for i, (_, _, kind, value) in enumerate(cases):
        if kind in ("VARCHAR", "TIMESTAMP"):
            truths.append(f"c{i} = '{value}'")
        if kind == "VARCHAR":
            truths.append(f"c{i} <> '{value} ' AND c{i} < 'ÿ' AND c{i} NOT IN ('AB', 'OK', 'É')")
        if kind == "DOUBLE PRECISION":
            truths.append(f"c{i} / 7 = {value / 7!r}")
        if kind in ("SMALLINT", "INTEGER", "BIGINT"):
            truths.append(f"c{i} - {value + 1} = -1 AND c{i} / 2 = {value // 2}")
    whole, *counts = engine.answers(
        ["SELECT * FROM t", *(f"SELECT COUNT(*) FROM t WHERE {truth}" for truth in truths)]
    )
    assert [column["type"] for column in whole.columns] == [case[2] for case in cases]
    assert whole.rows == [tuple(case[3] for case in cases)]
    assert [count.query for count in counts if count.rows != [(1,)]] == []


@pytest.mark.parametrize(
    "name, stored",
    [("postgres", "numeric(19,0)"), ("mariadb", "bigint unsigned"), ("mysql", "decimal(19,0)")],
)
def test_a_converted_id_is_still_found_by_its_index(new_database, name, stored):
    database = new_database(name)
    database.create_table(
        "t",
        {"id": f"{stored} primary key", "x": "integer"},
        [(2**60 + i, i) for i in range(2000)],
    )
    query = f"SELECT x, id - {2**60 + 9} FROM t WHERE id = {2**60 + 7}"
    assert database.query(query) == [(7, -2)]
    plan = str(database.sql("EXPLAIN " + database.translate(query)))
    assert "Index Scan" in plan or "'const'" in plan


def test_sqlite_values_of_the_wrong_kind_are_errors(new_database):
    database = new_database("sqlite")
    database.create_table("t", "n integer, x double, big double", [(1.5, "n/a", float("inf"))])
    n, x, big = database.answers(["SELECT n FROM t", "SELECT x FROM t", "SELECT big FROM t"])
    assert n.codes == x.codes == ["bad-stored-value"]
    assert big.rows == [(float("inf"),)]


def test_empty_cells_that_sqlite_imported_are_null(new_database, adqlc, tmp_path):
    database = new_database("sqlite")
    (tmp_path / "t.csv").write_text("1,19.5,7\n2,,\n,20.5,NaN\n")
    database.sql("CREATE TABLE t (id integer not null unique, mag real, n numeric)")
    database.client(f".import --csv {tmp_path}/t.csv t")
    queries = ["SELECT id FROM t WHERE mag > 20 OR id > 5", "SELECT AVG(mag), COUNT(n) FROM t"]
    assert [answer.rows for answer in database.answers(queries)] == [[(None,)], [(20.0, 1)]]
    assert adqlc("run", "--db", database.url, queries[1]).csv[1][1] == "1"


@pytest.mark.parametrize("name", ["sqlite", "mariadb"])
def test_a_boolean_that_holds_another_number_is_an_error(new_database, name):
    database = new_database(name)
    database.create_table("t", "f boolean", [(3,)])
    bare, added = database.answers(["SELECT f FROM t", "SELECT f + 0 FROM t"])
    assert bare.codes == ["bad-stored-value"] and added.rows == [(3,)]
