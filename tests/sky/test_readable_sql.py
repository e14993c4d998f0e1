"""The SQL of a match is short, and says what its steps hold."""

import re

import pytest

from sky_data import load, sparse_catalogue
from support import ROOT

MAIN_DIALECTS = ["postgres", "mysql", "sqlserver", "sybase"]
TWO_TABLES = "SELECT o.id, x.id FROM optical o, xray x WHERE XMATCH(o, x) < 3.5"
SIX_TABLES = """SELECT a.id, b.id, c.id, d.id, e.id, f.id
    FROM optical a, xray b, infrared c, optical2 d, optical e, xray f
    WHERE XMATCH(a, b, c, d, e, f) < 5"""
PENTAGON = "POLYGON(10, 10, 12, 10, 13, 12, 11, 13, 9, 12)"


def in_pentagon(table):
    return f"1 = INTERSECTS(BOX({table}.ra, {table}.dec, 40, 30), {PENTAGON})"


@pytest.fixture
def translate(adqlc):
    schema = ROOT / "examples" / "tables.xml"
    return lambda dialect, query: adqlc(
        "translate", "-d", dialect, "--schema", schema, query
    ).stdout


@pytest.mark.parametrize("dialect, most", [("postgres", 3720), ("sqlserver", 5400)])
def test_a_match_of_two_tables_is_short(translate, dialect, most):
    assert len(re.sub(r" *-- .*\n", "", translate(dialect, TWO_TABLES))) <= most


@pytest.mark.parametrize("dialect", [*MAIN_DIALECTS, "duckdb", "spark"])
def test_large_queries_stay_under_40_kilobytes(translate, dialect):
    outer_join = "SELECT o.id, x.id FROM optical o LEFT JOIN xray x ON o.id = x.id AND "
    for query in [SIX_TABLES, outer_join + in_pentagon("o"), outer_join + in_pentagon("x")]:
        assert len(translate(dialect, query)) < 40_000, query


@pytest.mark.parametrize("query", [TWO_TABLES, SIX_TABLES], ids=["two", "six"])
def test_each_step_has_a_comment_and_no_constant_is_a_riddle(translate, query):
    sql = translate("postgres", query)
    first_lines = re.findall(r'" AS \(\n(.*)', sql)
    assert len(first_lines) >= 6 and all(line.startswith("  -- ") for line in first_lines)
    assert not re.search(r"\.\d{7}", sql)


def test_no_name_of_a_users_gets_into_a_comment(translate):
    def comments(alias):
        query = f'SELECT x.id FROM optical "{alias}", xray x WHERE XMATCH("{alias}", x) < 3.5'
        return re.findall(r"^ *-- .*", translate("postgres", query), re.M)

    assert comments("a\n*/ DROP TABLE t") == comments("o") != []


def test_a_shape_is_tested_before_an_outer_join(any_engine):
    load(any_engine, {name: sparse_catalogue(seed, 300) for seed, name in enumerate("ab")})
    for table in "ab":
        test = f"a.id = b.id AND {in_pentagon(table)}"
        inner = any_engine.query(f"SELECT a.id FROM a, b WHERE {test}")
        outer = any_engine.query(f"SELECT a.id, b.id FROM a LEFT JOIN b ON {test}")
        assert len(outer) == 300 and 0 < len(inner) < 100
        assert sorted((a,) for a, b in outer if b is not None) == sorted(inner)
