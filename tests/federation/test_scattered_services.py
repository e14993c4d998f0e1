"""Queries give the same rows when their tables are on TAP services, whatever traits those have.

Each service is `adqlc serve`, which runs anything, so a wrong row is the planner's fault.
"""

from contextlib import ExitStack

import pytest
from test_scattered_matches import COLUMNS, OTHERS, SETTINGS, THREE_WAY, observe
from test_scattered_queries import COUNT, NAMES, SEED

from support.federations import archive, table, write_federation
from support.program import batch
from support.random_queries import create_tables, generate, same_rows
from support.service import serving

# Each archive's attributes. All but the first say that they are huge, and so are looked up.
WAYS = {
    "standard": {},
    "qserv": {"family": "qserv", "upload_limit": 7},
    "opencadc": {"family": "opencadc", "upload_limit": 500},
    "esa": {"family": "esa", "traits": "no-subquery"},
    "no geometry": {"traits": "no-geometry", "upload_limit": 40},
    "no uploads": {"traits": "no-geometry no-subquery", "upload_limit": 0},
}


def answers_of_services(way, database, names, queries, folder, settings=None):
    with ExitStack() as stack:
        archives = []
        for place, name in enumerate(names):
            url = f"tap+{stack.enter_context(serving('--db', database.url)).url}/tap"
            rows = {"rows": 10**9} if place > 0 else {}
            described = table(name, **rows, **(settings or {}).get(name, {}))
            archives.append(archive(name.upper(), url, described, request_rate=9999, **WAYS[way]))
        federation = write_federation(folder / "federation.xml", *archives)
        return batch("run", queries, "--federation", federation, "--no-probe", "--max-fetch=all")


@pytest.mark.parametrize("way", WAYS)
def test_random_queries(way, new_database, tmp_path):
    database = new_database("sqlite")
    create_tables(database)
    seed = SEED * 100 + 70 + list(WAYS).index(way)
    queries = generate(seed, COUNT)
    scattered = [query.text for query in generate(seed, COUNT, NAMES)]
    expected = database.answers([query.text for query in queries])
    found = answers_of_services(way, database, NAMES, scattered, tmp_path)
    reports = [
        f"{answer.query}\n  {answer.diagnostics if not answer.ok else 'other rows'}"
        for query, wanted, answer in zip(queries, expected, found)
        if not answer.ok or not same_rows(wanted.rows, answer.rows, query.ordered)
    ]
    assert not reports, f"{len(reports)} disagree:\n" + "\n".join(sorted(reports, key=len)[:4])


@pytest.mark.parametrize("way", WAYS)
def test_matches(way, new_database, tmp_path):
    database = new_database("sqlite")
    for seed, name in enumerate(SETTINGS):
        database.create_table(name, COLUMNS, observe(seed))
    queries = THREE_WAY + OTHERS
    together = queries
    for name in SETTINGS:
        together = [query.replace(f"{name.upper()}:", "") for query in together]
    sigmas = [f"--sigma={name}={setting['sigma']}" for name, setting in SETTINGS.items()]
    found = answers_of_services(way, database, SETTINGS, queries, tmp_path, SETTINGS)
    for answer, wanted in zip(found, database.answers(together, *sigmas)):
        assert wanted.rows and same_rows(answer.rows, wanted.rows), answer.query
