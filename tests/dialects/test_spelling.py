"""Literals and names come back unchanged, and the SQL runs as it is in each engine's own client."""

import random
import struct

import pytest
import query_cases
from support.program import adqlc, batch

PIECES = [
    "'",
    '"',
    "`",
    "\\",
    "%",
    "_",
    "--",
    "/*",
    ";",
    "$(x)",
    "${x}",
    "{0}",
    "?",
    ":a",
    "]",
    "[",
]
PIECES += ["a", "B", " ", "é", "星", ".", "\\g", "#"]
CONTROLS = ["\n", "\r", "\t", "\x1a", "\ngo\n", "\\\n", "😀"]
NAMES = [
    'size "x"',
    "a.mag",
    "dec",
    "select",
    "2mass",
    "a`b",
    "a]b",
    "a\\b",
    "Étoile",
    "x; --",
    "B",
]


def texts(pieces, count):
    rng = random.Random(3)
    return ["".join(rng.choices(pieces, k=rng.randint(0, 6))) for _ in range(count)]


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def name(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.fixture(scope="module")
def database(module_engine):
    for table, rows in query_cases.TABLES.items():
        module_engine.create_table(table, query_cases.TABLE_COLUMNS, rows)
    return module_engine


def select_one_row(values):
    return f"SELECT {', '.join(values)} FROM b WHERE id = 2"


def test_text_comes_back_unchanged(database):
    wanted = texts(PIECES + CONTROLS, 200) + ["line\n" * 700]
    assert database.query(select_one_row(map(literal, wanted))) == [tuple(wanted)]


def test_numbers_come_back_unchanged(database):
    rng = random.Random(4)
    wanted = [0.1, -2.5, 1e-300, 1.7e308, 123456789.125, 2**63 - 1, -(2**63) + 1, 2**31, -7]
    wanted += [rng.uniform(-360, 360) for _ in range(100)]
    wanted += [struct.unpack("f", struct.pack("f", rng.random()))[0] for _ in range(50)]
    assert database.query(select_one_row(map(repr, wanted))) == [tuple(wanted)]


def test_names_come_back_unchanged(database):
    database.create_table("odd `table`", dict.fromkeys(NAMES, "integer"), [range(len(NAMES))])
    listed = ", ".join(map(name, NAMES))
    query = f'SELECT {listed} FROM (SELECT DISTINCT {listed} FROM "odd `table`") AS "a ""b"""'
    assert database.query(query) == [tuple(range(len(NAMES)))]
    cursor = database.connection.cursor()
    cursor.execute(database.translate(query))
    assert [column[0] for column in cursor.description] == NAMES


def test_doubles_of_any_size_come_back_unchanged(database):
    rng = random.Random(5)
    wanted = [rng.uniform(-1, 1) * 10.0 ** rng.randint(-280, 307) for _ in range(300)]
    assert database.query(select_one_row(map(repr, wanted))) == [tuple(wanted)]


def test_random_names_come_back_unchanged(database):
    # The number keeps them apart, and from ending in a blank, which MySQL cannot store.
    wanted = [f"{text}{i}".lstrip() for i, text in enumerate(texts(PIECES, 120))]
    database.create_table("named", dict.fromkeys(wanted, "integer"), [range(len(wanted))])
    renamed = [f"{name(old)} AS {name(new)}" for old, new in zip(wanted, reversed(wanted))]
    query = f"SELECT * FROM (SELECT DISTINCT {', '.join(renamed)} FROM named) AS {name(wanted[1])}"
    cursor = database.connection.cursor()
    cursor.execute(database.translate(query))
    assert [column[0] for column in cursor.description] == wanted[::-1]
    assert list(cursor.fetchall()) == [tuple(range(len(wanted)))]


def test_long_names_that_differ_at_the_end_stay_apart(database):
    one, other = "x" * 300 + "1", "x" * 300 + "2"
    query = f"SELECT {other}, {one} FROM (SELECT DISTINCT id AS {one}, n AS {other} FROM b) AS q"
    assert database.query(query + f" WHERE {one} = 2") == [(1, 2)]


def test_text_survives_the_engines_own_client(database):
    wanted = ["<" + text + ">" for text in texts(PIECES, 100)]
    lengths = [f"LENGTH({literal(text)})" for text in CONTROLS]
    sql = database.translate(select_one_row([*map(literal, wanted), *lengths]))
    assert database.client(sql) == [wanted + [str(len(text)) for text in CONTROLS]]


def test_backslashes_do_not_depend_on_the_session(database):
    settings = {
        "postgres": "SET standard_conforming_strings = off;",
        "mysql": "SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES,PIPES_AS_CONCAT';",
        "sqlite": "PRAGMA case_sensitive_like = off;",
    }
    sql = database.translate("SELECT 'a\\' || name FROM b WHERE name || '\\' LIKE 'v%\\'")
    assert database.client(settings[database.dialect] + sql) == [["a\\vega"]]


def test_scripts_run_twice_in_the_engines_own_client(database):
    """The second run shows that the first cleaned up."""
    topics = ("scripts", "joins", "joined text", "text in sets and groups")
    cases = [case for case in query_cases.CASES if case.topic in topics]
    answers = batch(
        "translate", [case.query for case in cases], "-d", database.dialect, "--db", database.url
    )
    printed = database.client("\n".join(answer.sql for answer in answers * 2))
    assert len(printed) == 2 * sum(len(case.expected) for case in cases)


def test_a_declared_function_uses_its_dialects_template(database, tmp_path):
    declarations = tmp_path / "functions.txt"
    forms = "".join(f"  {d}: {{0}}-{{1}} * {{1}}\n" for d in ("postgres", "mysql", "sqlite"))
    declarations.write_text(f"version 1\nless_square(a BIGINT, b BIGINT) -> BIGINT\n{forms}")
    query = "SELECT 2 * less_square(id + 1, n + 2), less_square(id, -3) FROM b WHERE id = 2"
    assert database.query(query, "--udf-file", declarations) == [(-12, -7)]


def test_a_template_that_names_a_missing_operand_is_refused(tmp_path):
    declarations = tmp_path / "functions.txt"
    declarations.write_text("version 1\nf(a BIGINT) -> BIGINT\n  postgres: {0} + {b}\n")
    arguments = ["-d", "postgres", "--udf-file", declarations, "SELECT f(1) FROM a"]
    assert "bad-template" in adqlc("translate", *arguments, status=1).codes


def test_sql_for_any_type_comes_with_a_note():
    finished = adqlc("translate", "-d", "mysql", "SELECT n / m, n / k FROM a ORDER BY name")
    assert finished.codes == ["unknown-types"]


def test_a_form_that_needs_the_columns_asks_for_a_schema():
    finished = adqlc("translate", "-d", "mysql", "SELECT DISTINCT * FROM a", status=1)
    assert finished.codes == ["needs-schema"]


def test_a_statement_too_large_for_any_engine_is_refused():
    # In an outer join's condition, MySQL has no place to compute an operand once.
    value = query_cases.nested("ROUND({}, 1)", f"LENGTH(b.name || '{'x' * 200_000}')", 3)
    query = f"SELECT 1 FROM a LEFT JOIN b ON a.mag < {value}"
    assert "sql-too-large" in adqlc("translate", "-d", "mysql", stdin=query, status=1).codes


@pytest.mark.parametrize(
    "dialect", ["postgres", "mysql", "sqlite", "sqlserver", "sybase", "duckdb", "spark"]
)
def test_sql_grows_in_step_with_nesting(dialect):
    for form in ["ROUND({}, 2)", "MOD({}, 1.5)", "GREATEST({}, 1.5)", "ASIN({})"]:
        queries = [f"SELECT {query_cases.nested(form, 'mag', n)} FROM a" for n in (20, 40)]
        shallow, deep = (
            len("".join(a.sql.split())) for a in batch("translate", queries, "-d", dialect)
        )
        assert deep < 3 * shallow, form
