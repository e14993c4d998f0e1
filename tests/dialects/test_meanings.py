"""Every engine gives the values and rows that the language defines, with a schema and without."""

import math
import re

import pytest
import query_cases
import value_cases
from support import ENGINES
from support.embedded import EMBEDDED
from support.databases import plain
from support.program import batch
from support.random_queries import same_rows
from value_cases import ERROR


def topics(cases):
    return list(dict.fromkeys(case.topic for case in cases))


@pytest.fixture(scope="module", params=ENGINES + EMBEDDED)
def database(request, new_database):
    engine = new_database(request.param)
    engine.create_table("v", value_cases.COLUMNS, value_cases.rows())
    for name, rows in query_cases.TABLES.items():
        engine.create_table(name, query_cases.TABLE_COLUMNS, rows)
    return engine


def is_expected(value, case):
    if isinstance(case.expected, float) and isinstance(value, (int, float)):
        return math.isclose(value, case.expected, rel_tol=1e-15 if case.topic == "maths" else 0)
    return value == case.expected


def literal(value, kind):
    if isinstance(value, str):
        quoted = "'" + value.replace("'", "''") + "'"
        return quoted if kind == "text" else f"CAST({quoted} AS TIMESTAMP)"
    names = {"double": "DOUBLE PRECISION", "text": "VARCHAR"}
    return f"CAST(NULL AS {names.get(kind, kind)})" if value is None else f"({value!r})"


def with_literals(case):
    def replace(match):
        name = match.group()
        kind = value_cases.COLUMNS.get(name)
        return literal(case.inputs.get(name), kind) if kind else name

    return "SELECT " + re.sub(r"'[^']*'|\w+", replace, case.expression) + " FROM v WHERE id = 0"


def is_refused(case):
    """Whether the compiler may see that the constant cannot be cast."""
    return case.expected is ERROR or (case.expected is None and "TIMESTAMP" in case.expression)


def value_of(answer):
    if answer.ok:
        return answer.rows[0][0]
    return ERROR if "overflow" in answer.codes else answer.diagnostics


@pytest.mark.parametrize("topic", topics(value_cases.CASES))
def test_values(database, topic):
    chosen = [(i, case) for i, case in enumerate(value_cases.CASES) if case.topic == topic]
    # Constants take other paths through the compiler.
    queries = [(value_cases.query(i), case) for i, case in chosen]
    queries += [(with_literals(case), case) for _, case in chosen if not is_refused(case)]
    answers = database.answers([query for query, _ in queries])
    wrong = [
        (answer.query, case.inputs, value_of(answer), case.expected)
        for answer, (_, case) in zip(answers, queries)
        if not is_expected(value_of(answer), case)
    ]
    assert not wrong, "\n".join(map(repr, wrong))


@pytest.mark.parametrize("optimise", [[], ["--no-optimise"]], ids=["optimised", "plain"])
@pytest.mark.parametrize("topic", topics(query_cases.CASES))
def test_queries(database, topic, optimise):
    cases = [case for case in query_cases.CASES if case.topic == topic]
    answers = database.answers([case.query for case in cases], *optimise)
    wrong = [
        (case.query[:200], answer.rows if answer.ok else answer.diagnostics)
        for answer, case in zip(answers, cases)
        if not (answer.ok and same_rows(answer.rows, case.expected, case.ordered))
    ]
    assert not wrong, "\n".join(map(repr, wrong))


def run_without_schema(database, queries):
    """The rows of each query; ERROR if the engine raises one, and None if it needs a schema."""
    for answer in batch("translate", queries, "-d", database.dialect):
        if not answer.ok:
            assert set(answer.codes) - {"unknown-types"} == {"needs-schema"}, answer
            yield None
            continue
        try:
            script, *cleanup = re.split(r"^(?=DROP )", answer.sql, maxsplit=1, flags=re.MULTILINE)
            yield [tuple(map(plain, row)) for row in database.sql(script)]
            for statements in cleanup:
                database.sql(statements)
        except database.connection.Error as error:
            yield ERROR if re.search("overflow|out of range", str(error)) else str(error)


@pytest.mark.parametrize("database", ENGINES, indirect=True)
def test_values_without_a_schema(database):
    cases = value_cases.CASES
    results = list(run_without_schema(database, map(value_cases.query, range(len(cases)))))
    wrong = [
        (case.expression, case.inputs, rows, case.expected)
        for case, rows in zip(cases, results)
        if rows and not is_expected(rows if isinstance(rows, str) else rows[0][0], case)
    ]
    assert not wrong, "\n".join(map(repr, wrong))
    refused = [case.expression for case, rows in zip(cases, results) if rows is None]
    assert refused == (["COALESCE(n, x) / 2"] if database.name == "sqlite" else [])


@pytest.mark.parametrize("database", ENGINES, indirect=True)
def test_queries_without_a_schema(database):
    cases = query_cases.CASES
    results = list(run_without_schema(database, [case.query for case in cases]))
    wrong = [
        (case.query[:200], rows)
        for case, rows in zip(cases, results)
        if isinstance(rows, str)
        or (rows is not None and not same_rows(rows, case.expected, case.ordered))
    ]
    assert not wrong, "\n".join(map(repr, wrong))
    refused = [case.query for case, rows in zip(cases, results) if rows is None]
    assert all(re.search("USING|NATURAL", query) for query in refused), refused


def test_a_subquery_used_as_a_value_may_not_give_two_rows(database):
    (answer,) = database.answers(["SELECT (SELECT id FROM b WHERE n = 3) FROM a"])
    assert answer.codes == ["subquery-rows"]


def test_rows_are_sorted_by_the_random_numbers_that_are_shown(database):
    for value in ["RAND()", "SQRT(RAND() - 0.1)"]:
        rows = database.query(f"SELECT {value} AS r FROM a, b ORDER BY r")
        numbers = [r for (r,) in rows if r is not None]
        assert [r for (r,) in rows[: len(numbers)]] == sorted(set(numbers))


def test_a_join_with_no_rows_has_no_extremes(engine):
    engine.create_table("t", "n integer, mag double", [(5, 1.0), (7, 2.0)])
    engine.sql("CREATE INDEX t_n ON t (n)")
    empty = "SELECT n INTO #w FROM t WHERE n < 0; "
    assert engine.query(empty + "SELECT MAX(3) FROM #w a RIGHT JOIN #w b ON a.n = b.n") == [(None,)]
    tested = "SELECT SUM(a.n) FROM t a, t b WHERE b.mag < 0 HAVING MAX(a.n) - COUNT(a.mag) > 2"
    assert engine.query(tested) == []
    assert engine.query("SELECT MAX(a.n), MIN(3) FROM t a, t b") == [(7, 3)]
