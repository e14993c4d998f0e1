"""Text is told apart by all of its characters, however many."""

import pytest

ENDS = "cabAac"


def create(engine, length):
    declared = "longtext" if engine.dialect == "mysql" else "text"
    rows = [(i, "é" * length + end) for i, end in enumerate(ENDS)]
    engine.create_table("t", {"id": "integer", "s": declared}, rows)


@pytest.mark.parametrize("length", [1500, 65000])
def test_long_text_sorts_and_groups(engine, length):
    create(engine, length)
    end = f"SUBSTRING({{}}, {length + 1})".format
    wanted = {
        "SELECT id FROM t ORDER BY s, id": [(3,), (1,), (4,), (2,), (0,), (5,)],
        "SELECT TOP 2 id FROM t ORDER BY s DESC, id": [(0,), (5,)],
        "SELECT COUNT(DISTINCT id) FROM t GROUP BY s ORDER BY s": [(1,), (2,), (1,), (2,)],
        "SELECT COUNT(*) FROM (SELECT DISTINCT s FROM t) AS q": [(4,)],
        "SELECT COUNT(*) FROM (SELECT s FROM t EXCEPT ALL SELECT s FROM t WHERE id = 1) q": [(5,)],
        f"SELECT COUNT(DISTINCT s), {end('MIN(s)')}, {end('MAX(s)')} FROM t": [(4, "A", "c")],
        "SELECT REPLACE(ivo_string_agg(s, ''), 'é', '') FROM t": [("Aaabcc",)],
    }
    assert {answer.query: answer.rows for answer in engine.answers(list(wanted))} == wanted
    script = engine.translate("SELECT id FROM t ORDER BY s, id")
    assert engine.client(script) == [[i] for i in "314205"]


def test_sql_server_does_not_cut_joined_text(tsql):
    queries = ["SELECT s || s FROM t", "SELECT REPLACE(s, 'a', 'bb') FROM t"]
    answers = tsql.check(queries, {"t": "s text"}, dialects=["sqlserver"])["sqlserver"]
    assert all("AS NVARCHAR(MAX))" in answer.sql for answer in answers)


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_text_too_long_to_sort_is_an_error(new_database, name):
    database = new_database(name)
    create(database, 140_000)
    (answer,) = database.answers(["SELECT id FROM t ORDER BY s"])
    assert answer.codes == ["overflow"] and "too long to sort" in str(answer.diagnostics)
