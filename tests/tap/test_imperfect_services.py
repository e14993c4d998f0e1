"""Services whose metadata is broken, or that cut a result and say nothing."""

import sqlite3
from contextlib import contextmanager
from urllib.parse import parse_qs
from xml.sax.saxutils import escape

import pytest

from support.web import web_server

NAME = '"II/246/out"'
QUERY = f"SELECT id FROM {NAME} WHERE id < 3"
COLUMN = "<column><name>id</name><dataType>int</dataType></column>"
CAPABILITIES = '<capabilities><capability standardID="ivo://ivoa.net/std/TAP"/></capabilities>'


def tableset(*tables):
    return f"<tableset><schema><name>default</name>{''.join(tables)}</schema></tableset>"


def table(name, content=""):
    return f"<table><name>{name}</name><nrows>2500</nrows>{content}</table>"


def votable(cursor, rows):
    kinds = [
        '"int"' if isinstance(cell, int) else '"char" arraysize="*"'
        for cell in (rows or [[0] * 9])[0]
    ]
    fields = [
        f'<FIELD name="{c[0]}" datatype={kind}/>' for c, kind in zip(cursor.description, kinds)
    ]
    cells = [[f"<TD>{'' if x is None else escape(str(x))}</TD>" for x in row] for row in rows]
    data = "".join(f"<TR>{''.join(row)}</TR>" for row in cells)
    content = f"{''.join(fields)}<DATA><TABLEDATA>{data}</TABLEDATA></DATA>"
    return f"<VOTABLE><RESOURCE><TABLE>{content}</TABLE></RESOURCE></VOTABLE>"


@contextmanager
def service(documents, limit=1000, rows=2500):
    """SQLite answers the queries, which it lists. A document is a body or a status."""
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.executescript(
        f"""ATTACH ':memory:' AS TAP_SCHEMA;
        CREATE TABLE TAP_SCHEMA.tables AS SELECT '{NAME}' AS table_name UNION SELECT 'other';
        CREATE TABLE TAP_SCHEMA.columns AS SELECT table_name, 'id' AS column_name, NULL AS unit,
          NULL AS ucd, 'int' AS datatype, NULL AS size FROM TAP_SCHEMA.tables;
        CREATE TABLE {NAME} (id)"""
    )
    database.executemany(f"INSERT INTO {NAME} VALUES (?)", [(n,) for n in range(rows)])
    queries = []

    def answer(request):
        if request.path == "/sync":
            queries.append(parse_qs(request.body.decode())["QUERY"][0])
            cursor = database.execute(queries[-1])
            return request.reply(votable(cursor, cursor.fetchall()[:limit]))
        found = {"/capabilities": CAPABILITIES, **documents}.get(request.path.split("?")[0], 404)
        request.reply(status=found) if isinstance(found, int) else request.reply(found)

    with web_server(answer) as url:
        yield f"tap+{url}", queries


def assert_answers(adqlc, url):
    assert adqlc("run", "--db", url, QUERY).stdout == "id\n0\n1\n2\n"


def test_a_table_is_given_inside_a_tableset_at_its_name_as_a_path(adqlc):
    documents = {
        "/tables": tableset(table(NAME), table("other")),
        "/tables/II/246/out": tableset(table("other"), table("II/246/out", COLUMN)),
    }
    with service(documents) as (url, queries):
        assert_answers(adqlc, url)
    assert len(queries) == 1


@pytest.mark.parametrize("reply", ["", 404, 500, "<html/>", tableset(), table(NAME, "<column/>")])
@pytest.mark.parametrize("broken", ["/tables", "/tables/II/246/out"])
def test_tap_schema_is_asked_about_only_the_tables_in_use(adqlc, broken, reply):
    if (broken, reply) == ("/tables", tableset()):
        reply = tableset(table(NAME, "<column/>"))
    with service({"/tables": tableset(table(NAME), table("other")), broken: reply}) as (
        url,
        queries,
    ):
        assert_answers(adqlc, url)
    (asked,) = [query for query in queries if "TAP_SCHEMA.columns" in query]
    assert NAME in asked and "other" not in asked


def test_one_broken_table_hides_no_other(adqlc):
    listed = tableset(table("other", "<column/>"), "<table/>", table(NAME, COLUMN))
    with service({"/tables": listed}) as (url, queries):
        assert_answers(adqlc, url)
    assert len(queries) == 1


@pytest.mark.parametrize("rest", ["", "WHERE id >= 0 ORDER BY id", "GROUP BY id"])
def test_a_result_that_stops_at_an_undeclared_limit_is_fetched_whole(adqlc, rest):
    with service({"/tables": tableset(table(NAME, COLUMN))}) as (url, queries):
        rows = adqlc("run", "--db", url, f"SELECT id FROM {NAME} {rest}").csv[1:]
    assert sorted(int(n) for (n,) in rows) == list(range(2500))
    count = next(query for query in queries if "COUNT" in query)
    assert count.count("SELECT") == 1 + ("GROUP" in rest)


def test_a_whole_result_of_a_round_size_is_fetched_once(adqlc):
    with service({"/tables": tableset(table(NAME, COLUMN))}, rows=1000) as (url, queries):
        assert len(adqlc("run", "--db", url, f"SELECT id FROM {NAME}").csv) == 1001
    assert ["COUNT" in query for query in queries] == [False, True]
