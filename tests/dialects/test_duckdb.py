"""The duckdb dialect, in DuckDB's own client."""

import os

import pytest
import query_cases
import value_cases
from foreign_engines import CASE_TABLES, MATCHES, RANDOM_TABLES, SIGMAS, DuckDb
from foreign_engines import wrong_cases, wrong_random_queries, wrong_values
from support import random_queries
from support.embedded import DUCKDB
from support.random_queries import same_rows

pytestmark = pytest.mark.skipif(not DUCKDB.exists(), reason="DuckDB is not installed")


def test_values(tmp_path):
    wrong = wrong_values(DuckDb(tmp_path, CASE_TABLES), range(len(value_cases.CASES)))
    assert not wrong, "\n".join(wrong)


def test_queries(tmp_path):
    wrong = wrong_cases(DuckDb(tmp_path, CASE_TABLES), query_cases.CASES)
    assert not wrong, "\n".join(wrong)


def test_matches_agree_with_postgres(tmp_path, new_database):
    reference = new_database("postgres")
    random_queries.create_tables(reference)
    found = DuckDb(tmp_path, RANDOM_TABLES).answers(MATCHES, *SIGMAS)
    for wanted, rows in zip(reference.answers(MATCHES, *SIGMAS), found):
        assert wanted.rows and isinstance(rows, list) and same_rows(rows, wanted.rows), (
            wanted.query,
            rows,
        )


def test_random_queries_agree_with_postgres(tmp_path, new_database):
    count = int(os.environ.get("ADQLC_RANDOM_QUERIES", 2000))
    queries = random_queries.generate(int(os.environ.get("ADQLC_RANDOM_SEED", 1)), count)
    wrong = wrong_random_queries(DuckDb(tmp_path, RANDOM_TABLES), new_database("postgres"), queries)
    assert not wrong, f"{len(wrong)} disagree:\n" + "\n".join(wrong[:8])
