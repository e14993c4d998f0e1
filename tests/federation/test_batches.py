"""A node that takes no upload is asked for its partners a few keys or cones at a time."""

import math

import pytest

from support.federations import archive, nodes, plan_of, write_federation
from support.program import adqlc

KEYS = [(1, math.inf), (2, -math.inf), (3, 1.5), (4, None), (5, 2e38), (6, 1e300)]


def closed_archive(database, tmp_path):
    """The options under which B is asked in batches about the rows of A."""
    federation = write_federation(
        tmp_path / "federation.xml",
        archive("A", database.url),
        archive("B", database.url, upload_limit=0),
    )
    return ["--federation", federation, "--strategy", "fan", "--order", "A"]


def planned_and_saved(query, options, tmp_path):
    """The rows of the query, which must be the same from its saved plan."""
    assert any("batching" in node for node in nodes(plan_of(query, *options)))
    adqlc("plan", *options, "-o", tmp_path / "plan.xml", query)
    found = adqlc("run", *options, query).csv
    assert adqlc("run", *options[:2], "--plan", tmp_path / "plan.xml").csv == found
    return [tuple(map(int, row)) for row in found[1:]]


@pytest.mark.parametrize("engine", ["postgres", "sqlite"])
def test_an_infinite_key_finds_its_partner(engine, new_database, tmp_path):
    database = new_database(engine)
    database.create_table("few", "id bigint, k double", KEYS[:5])
    database.create_table("many", "id bigint, k double", KEYS)
    query = "SELECT a.id, b.id FROM A:few a JOIN B:many b ON a.k = b.k ORDER BY 1"
    found = planned_and_saved(query, closed_archive(database, tmp_path), tmp_path)
    assert found == [(1, 1), (2, 2), (3, 3), (5, 5)]


def test_an_infinite_radius_reaches_the_whole_sky(new_database, tmp_path):
    database = new_database("sqlite")
    columns = "id bigint, ra double, dec double, r double"
    database.create_table("few", columns, [(1, 10, 0, math.inf), (2, 200, 0, 1), (3, None, 0, 1)])
    database.create_table("many", columns, [(1, 10, 0, 0), (2, 200, 0.5, 0)])
    query = (
        "SELECT a.id, b.id FROM A:few a JOIN B:many b"
        " ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < a.r ORDER BY 1, 2"
    )
    found = planned_and_saved(query, closed_archive(database, tmp_path), tmp_path)
    assert found == [(1, 1), (1, 2), (2, 2)]
