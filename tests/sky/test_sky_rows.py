"""Every phrasing gives the rows that brute force does, however the candidates are found."""

from collections import Counter

import numpy as np
import pytest

from sky_data import as_files, awkward_catalogue, load, statements_of
from sky_phrasings import D, Oracle, cones, narrow_joins, varied, wide_joins
from support import ENGINES
from support.program import batch

TABLES = {name: awkward_catalogue(seed, 105) for seed, name in enumerate("abc")}
CASES = dict([*narrow_joins(), *wide_joins(), *cones()])
SETUPS = [(engine, index) for engine in ENGINES for index in (None, "zones")]
SETUPS += [("postgres", index) for index in ("raw zones", "q3c", "pgsphere")]


@pytest.fixture(scope="module")
def expected():
    oracle = Oracle(TABLES)
    with np.errstate(all="ignore"):
        return {query: Counter(rows(oracle)) for query, rows in CASES.items()}


def check(answers, expected, rows_of=lambda answer: answer.rows):
    faults = []
    for answer in answers:
        if not answer.ok or "all-pairs" in answer.codes:
            faults.append(f"{answer.query}\n  {answer.diagnostics}")
        elif (got := Counter(rows_of(answer))) != (wanted := expected[answer.query]):
            lost, extra = list(wanted - got)[:4], list(got - wanted)[:4]
            faults.append(f"{answer.query}\n  lost {lost}, extra {extra}")
    assert not faults, "\n".join(faults)


def rows_from(database, script):
    return [row for statement in statements_of(script) for row in database.sql(statement)]


def test_the_data_give_the_cases_something_to_find(expected):
    assert sum(not rows for rows in expected.values()) < 8


@pytest.mark.parametrize("name, index", SETUPS)
def test_in_a_database(new_database, expected, name, index):
    # The PostgreSQL runs show every search; the others need only each kind of SQL.
    queries = varied(CASES)[:: 3 if index == "raw zones" or (index and name != "postgres") else 1]
    check(load(new_database(name), TABLES, index).answers(queries), expected)


@pytest.mark.parametrize("options", [[], ["--no-optimise"], ["--spatial", "portable"]])
def test_in_files(tmp_path, expected, options):
    check(batch("run", CASES, *as_files(tmp_path, TABLES), *options), expected)


@pytest.mark.parametrize("spatial", ["q3c", "pgsphere"])
def test_an_extension_that_is_asked_for_needs_no_index(new_database, expected, spatial):
    database = load(new_database("postgres"), TABLES, spatial)
    database.sql("DROP INDEX a_sky, b_sky, c_sky")
    queries = [query for query in CASES if query.endswith(f"JOIN b ON {D} < 0.002")]
    answers = database.answers(queries, "--spatial", spatial)
    check(answers, expected)
    assert ("q3c_join" if spatial == "q3c" else "scircle") in database.translate(
        queries[0], "--spatial", spatial
    )


def test_with_no_schema(engine, expected):
    load(engine, TABLES)
    queries = [query for query in varied(dict(narrow_joins()))[::3] if "DISTINCT *" not in query]
    check(
        batch("translate", queries, "-d", engine.dialect),
        expected,
        lambda a: rows_from(engine, a.sql),
    )


@pytest.mark.parametrize("condition", [f"{D} < 0.002", f"{D} <= a.r", f"{D} <= b.r"])
def test_a_star_with_no_schema_gains_no_column(engine, expected, condition):
    load(engine, TABLES)
    joins = [f"a {kind} b ON {condition}" for kind in ("JOIN", "LEFT JOIN", "RIGHT JOIN")]
    answers = batch("translate", [f"SELECT * FROM {j}" for j in joins], "-d", engine.dialect)
    for join, answer in zip(joins, answers):
        rows = rows_from(engine, answer.sql)
        assert "all-pairs" not in answer.codes and len(rows[0]) == 10
        assert Counter((r[0], r[5]) for r in rows) == expected[f"SELECT a.id, b.id FROM {join}"]
