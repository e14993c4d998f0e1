"""Large queries give SQL that grows in step with them, and that the real engines run."""

import pytest

from support.federations import plan_of, route
from support.large_inputs import (
    DIALECTS,
    LARGE,
    NESTED_CALLS,
    TABLE_COLUMNS,
    TABLE_ROWS,
    chained,
    nested,
    repeated,
)
from support.random_queries import same_rows

CASES = LARGE | NESTED_CALLS


@pytest.fixture(scope="module")
def database(module_engine):
    module_engine.create_table("a", TABLE_COLUMNS, TABLE_ROWS)
    return module_engine


@pytest.mark.parametrize("name", LARGE)
def test_a_large_query_runs(database, name):
    case = LARGE[name]
    (answer,) = database.answers([case.query(case.size)], "--timeout", 200)
    assert answer.ok, answer.diagnostics
    assert sorted(answer.rows) == case.rows


def test_nested_calls_run(database):
    answers = database.answers(
        [case.query(case.size) for case in NESTED_CALLS.values()], "--timeout", 200
    )
    wrong = {
        form: answer.rows if answer.ok else answer.diagnostics
        for (form, case), answer in zip(NESTED_CALLS.items(), answers)
        if not answer.ok or not same_rows(case.rows, answer.rows)
    }
    assert not wrong


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sql_grows_in_step_with_the_query(batch, schema, dialect):
    sizes = {name: min(case.size, 400) for name, case in CASES.items()}
    halves, wholes = (
        batch(
            "translate",
            [case.query(sizes[name] // divisor) for name, case in CASES.items()],
            *("-d", dialect, "--schema", schema),
        )
        for divisor in (2, 1)
    )
    faults = {}
    for name, half, whole in zip(CASES, halves, wholes):
        if not whole.ok:
            if dialect not in CASES[name].beyond or "cannot-express" not in whole.codes:
                faults[name] = whole.diagnostics
        elif (size := len("".join(whole.sql.split()))) > 3 * len("".join(half.sql.split())) + 2000:
            faults[name] = size
    assert not faults


def test_nullifs_are_never_nested_deeply_for_mariadb(adqlc, schema):
    """It would take 2**40 steps, and could not be stopped."""
    value = nested("x.n / (y.n + {})", "1", 40)
    query = f"SELECT 1 FROM a AS x LEFT JOIN a AS y ON x.mag < {value}"
    finished = adqlc("translate", "-d", "mysql", "--schema", schema, query, status=1)
    assert finished.codes == ["cannot-express"]


@pytest.mark.parametrize(
    "step",
    [
        "SELECT * FROM w{i} UNION SELECT * FROM w{i}",
        "SELECT x.id, x.ra, x.dec FROM w{i} AS x JOIN w{i} AS y ON x.id = y.id",
        "SELECT id + id AS id, ra, dec FROM w{i}",
    ],
)
def test_a_plan_grows_in_step_with_a_chain_of_with_queries(adqlc, federation, step):
    match = "SELECT w.id FROM w, Q:a AS q WHERE XMATCH(w, q) < 3 AND w.id > 1"
    queries = [chained("SELECT id, ra, dec FROM P:a", step, n) + match for n in (30, 60)]
    half, whole = (
        len(adqlc("plan", "--federation", federation, "--format", "json", query).stdout)
        for query in queries
    )
    assert whole < 3 * half


def test_many_subqueries_at_another_archive_take_one_journey(federation):
    tests = repeated("EXISTS (SELECT 1 FROM Q:a AS y WHERE y.n < x.n + {i})", " AND ", 1000)
    plan = plan_of(f"SELECT id FROM P:a AS x WHERE {tests}", "--federation", federation)
    assert route(plan) == "Q(P)" and plan["adql"].count("EXISTS") == 1000


def test_many_subqueries_across_archives_run(batch, new_database):
    options = []
    for name in "PQR":
        database = new_database("sqlite")
        database.create_table("a", TABLE_COLUMNS, TABLE_ROWS)
        options += ["--archive", f"{name}={database.url}"]
    tests = repeated(
        "NOT EXISTS (SELECT 1 FROM Q:a AS y WHERE y.id = x.id + 4 + {i})"
        " AND NOT EXISTS (SELECT 1 FROM R:a AS y WHERE y.id = x.id - 5 - {i})",
        " AND ",
        150,
    )
    (answer,) = batch("run", [f"SELECT id FROM P:a AS x WHERE {tests} ORDER BY id"], *options)
    assert answer.rows == [(2,), (3,), (4,)]


def test_with_queries_that_read_the_last_many_times(adqlc, schema):
    tables = ", ".join(f"w{{i}} AS t{n}" for n in range(100))
    steps = chained("SELECT ra, dec FROM a", f"SELECT t0.ra, t0.dec FROM {tables}", 6)
    query = steps + "SELECT 1 FROM w AS x, w AS y, a WHERE XMATCH(x, y, a) < 3"
    finished = adqlc("translate", "-d", "postgres", "--schema", schema, "--sigma", "a=1", query)
    assert len(finished.stdout) < 10 * len(query)
