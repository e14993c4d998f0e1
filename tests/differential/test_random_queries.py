"""Random queries give the same rows on every engine, optimised or not.

ADQLC_RANDOM_QUERIES and ADQLC_RANDOM_SEED make a longer or a different run.
"""

import os

import pytest

from support.random_queries import create_tables, generate, same_rows

COUNT = int(os.environ.get("ADQLC_RANDOM_QUERIES", 2000))
SEED = int(os.environ.get("ADQLC_RANDOM_SEED", 1))
QUERIES = generate(SEED, COUNT)
TEXTS = [query.text for query in QUERIES]


def disagreements(expected, found):
    reports = []
    for query, wanted, answer in zip(QUERIES, expected, found):
        if not wanted.ok or not answer.ok:
            reports.append(f"{query.text}\n  {(answer if wanted.ok else wanted).diagnostics}")
        elif not same_rows(wanted.rows, answer.rows, query.ordered):
            missing = [row for row in wanted.rows if row not in answer.rows][:3]
            extra = [row for row in answer.rows if row not in wanted.rows][:3]
            counts = f"{len(wanted.rows)} rows against {len(answer.rows)}"
            reports.append(f"{query.text}\n  {counts}; missing {missing}, extra {extra}")
    return sorted(reports, key=len)


@pytest.fixture(scope="module")
def reference(new_database):
    postgres = new_database("postgres")
    create_tables(postgres)
    return postgres.answers(TEXTS, "--no-optimise")


def test_agrees_with_unoptimised_postgres(engine, reference):
    create_tables(engine)
    reports = disagreements(reference, engine.answers(TEXTS))
    assert not reports, f"{len(reports)} disagree:\n" + "\n".join(reports[:8])


def test_most_queries_have_rows_to_compare(reference):
    assert sum(bool(answer.rows) for answer in reference) > COUNT / 2


def test_rows_that_differ_are_told_apart():
    assert same_rows([(1, 0.1 + 0.2), (None, 1.0)], [(None, 1.0), (1, 0.3)])
    assert not same_rows([(1,), (2,)], [(2,), (1,)], ordered=True)
    assert not same_rows([(2**62,)], [(2**62 + 1,)])
    assert not same_rows([("a",), ("a",)], [("a",), ("a ",)])
    assert not same_rows([(1,), (1,)], [(1,)])
