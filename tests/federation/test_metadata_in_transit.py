"""Types, frames, units and epochs mean the same after rows have moved to another engine."""

import erfa
import numpy as np
import pytest

from support.federations import archive, table, write_federation
from support.program import adqlc, batch
from support.random_queries import same_rows

RA, DEC = np.arange(20) * 18.0, np.linspace(-80, 80, 20)
MOTION = np.arange(20) * 300.0  # mas/yr to the north, which in 16 years is up to 91 arcseconds.
LON, LAT = np.degrees(erfa.icrs2g(np.radians(RA), np.radians(DEC)))

TABLES = {
    "old": (
        "postgres",
        "id bigint, ra double, dec double, ok boolean, x real",
        [(i, RA[i], DEC[i], [True, False, None][i % 3], i / 10) for i in range(20)],
        {"frame": "ICRS", "sigma": 0.2, "epoch": 2000, "density": 50},
    ),
    "new": (
        "mariadb",
        "id bigint, ra double, dec double, east double, north double",
        [(i, RA[i], DEC[i] + MOTION[i] * 16 / 3.6e6, 0.0, MOTION[i]) for i in range(20)],
        {"frame": "ICRS", "sigma": 0.1, "epoch": 2016, "motion": "east,north", "density": 900},
    ),
    "gal": (
        "postgres",
        "id bigint, l double, b double, e double",
        [(i, LON[i], LAT[i], 150.0) for i in range(20)],
        {"position": "l,b", "frame": "GALACTIC", "unit": "e:mas", "sigma": "e", "epoch": 2000},
    ),
}
QUERIES = [
    "SELECT old.id, new.id, gal.id FROM Old:old, New:new, Gal:gal WHERE XMATCH(old, new, gal) < 4",
    "SELECT old.id, ROUND(m.log_odds, 4) FROM Old:old, New:new WHERE XMATCH(old, new INTO m) < 4",
    "SELECT old.id, gal.id FROM Old:old JOIN Gal:gal"
    " ON DISTANCE(POINT(old.ra, old.dec), POINT(gal.l, gal.b)) < 0.001",
    "SELECT old.id, old.ok, old.x, old.x * 10 - new.id, old.x = 0.1 FROM Old:old JOIN New:new"
    " ON old.id = new.id AND (old.ok OR new.id >= 0)",
]


@pytest.fixture(scope="module")
def expected(new_database):
    database = new_database("postgres")
    options = []
    for name, (_, columns, rows, settings) in TABLES.items():
        database.create_table(name, columns, rows)
        options += [f"--match={name}.{key}={value}" for key, value in settings.items()]
    local = [q.replace("Old:", "").replace("New:", "").replace("Gal:", "") for q in QUERIES]
    return database.answers(local, *options)


@pytest.fixture(scope="module")
def federation(new_database, tmp_path_factory):
    archives = []
    for name, (engine, columns, rows, settings) in TABLES.items():
        database = new_database(engine)
        database.create_table(name, columns, rows)
        archives.append(archive(name.title(), database.url, table(name, **settings)))
    return write_federation(tmp_path_factory.mktemp("transit") / "federation.xml", *archives)


@pytest.mark.parametrize(
    "strategy, order", [("chain", "Old,Gal"), ("chain", "New,Gal"), ("fan", "Gal,New")]
)
def test_same_rows_as_one_database(strategy, order, federation, expected):
    options = ["--federation", federation, "--strategy", strategy, "--order", order]
    for wanted, answer in zip(expected, batch("run", QUERIES, *options)):
        assert len(wanted.rows) == 20 and same_rows(wanted.rows, answer.rows), answer.query


def test_a_fault_of_the_query_keeps_its_place(federation):
    query = "SELECT AREA(POLYGON(1, 2, 3, 4, 5, 100)) FROM Old:old, New:new"
    assert "^" in adqlc("plan", "--federation", federation, query, status=1).stderr
