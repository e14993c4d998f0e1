"""Each kernel of the embedded engine gives the rows that the portable SQL gives."""

import numpy as np
import pytest

from sky_data import AWKWARD_PLACES, Source, as_files, awkward_catalogue, scatter
from support.program import adqlc, batch
from support.random_queries import same_rows

D = "DISTANCE(a.ra, a.dec, b.ra, b.dec)"
ERRORS = ["--sigma", "a=n", "--sigma", "b=n", "--sigma", "c=2"]


def star(ra, dec, size, vertices):
    """A polygon with a jagged edge."""
    turns = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    reach = np.radians(size) * (1 + 0.5 * (np.arange(vertices) % 2))
    start = np.radians(dec)
    lat = np.arcsin(np.sin(start) * np.cos(reach) + np.cos(start) * np.sin(reach) * np.cos(turns))
    east = np.cos(reach) * np.cos(start) - np.sin(reach) * np.cos(turns) * np.sin(start)
    lon = ra + np.degrees(np.arctan2(np.sin(reach) * np.sin(turns), east))
    return f"POLYGON({', '.join(f'{x % 360!r}, {y!r}' for x, y in zip(lon, np.degrees(lat)))})"


# Each query, and the function by which its SQL calls the kernel.
QUERIES = {
    **dict.fromkeys(
        [
            f"SELECT a.id, b.id, {D} FROM a JOIN b ON {D} < 0.0005",
            f"SELECT a.id, b.id FROM a JOIN b ON {D} <= 0",
            f"SELECT COUNT(*), SUM(a.id * b.id) FROM a JOIN b ON {D} < 4",
            f"SELECT a.id, b.id FROM a JOIN b ON {D} < b.r / 100",
            f"SELECT a.id, b.id FROM a JOIN b ON {D} < (a.r + b.r) / 100",
            f"SELECT a.id, b.id FROM a LEFT JOIN b ON {D} < 0.0005 AND a.n <> b.n",
            f"SELECT a.id, b.id FROM a FULL JOIN b ON {D} < 0.0002",
            f"SELECT a.id, b.id FROM a JOIN b ON {D} < 0.01 BEST BY {D}",
            f"SELECT a.id, b.id FROM a LEFT JOIN b ON {D} < 0.01 BEST BY -b.n",
            f"SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE {D} < 0.0002)",
            f"SELECT id, (SELECT COUNT(*) FROM b WHERE {D} < 0.001) FROM a",
            "SELECT a.id, b.id, XMATCH(a, b) FROM a, b WHERE XMATCH(a, b) < 2",
            "SELECT a.id, b.id, c.id FROM a, b, c WHERE XMATCH(a, b, c) < 2",
            "SELECT a.id, b.id FROM a, b, c WHERE XMATCH(a, b, !c) < 2",
        ],
        "sky_near",
    ),
    "SELECT MIN(id), COUNT(*) FROM a GROUP BY XMATCH(a) < 2": "sky_link",
    "SELECT MIN(id), COUNT(*) FROM a GROUP BY XMATCH(a) < 3, MOD(id, 2)": "sky_link",
    **{
        f"SELECT id, CONTAINS(POINT(ra, dec), {star(*place, size, 24)}) FROM a": "sky_covers"
        for place in AWKWARD_PLACES
        for size in (0.005, 50)
    },
}


def crowded_catalogue(seed):
    """More rows than a batch holds, most of them within arcminutes of an awkward place."""
    random = np.random.default_rng(seed)
    places = [scatter(random, *AWKWARD_PLACES[i % 7], 0.01) for i in range(2100)]
    more = [Source(1000 + i, *place, 0.01, 1 + i % 3) for i, place in enumerate(places)]
    return awkward_catalogue(seed) + more


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    tables = {name: crowded_catalogue(seed) for seed, name in enumerate("abc")}
    return as_files(tmp_path_factory.mktemp("kernels"), tables) + ERRORS


@pytest.fixture(scope="module")
def expected(files):
    answers = batch("run", QUERIES, *files, "--spatial", "portable")
    assert all(answer.rows for answer in answers)
    return [answer.rows for answer in answers]


@pytest.mark.parametrize("threads", [1, 4])
def test_the_rows_are_those_of_the_portable_sql(files, expected, threads):
    answers = zip(batch("run", QUERIES, *files, "--threads", threads), expected)
    assert [answer.query for answer, rows in answers if not same_rows(answer.rows, rows)] == []


def test_the_kernels_are_used_unless_portable_sql_is_asked_for(files):
    for query, function in QUERIES.items():
        assert function in adqlc("plan", *files, query).stdout, query
        assert function not in adqlc("plan", *files, "--spatial", "portable", query).stdout
