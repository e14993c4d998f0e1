"""Distances, real catalogues, and the faults that other tools' users have reported."""

import json
from collections import Counter

import numpy as np
import pytest

from sky_data import AWKWARD_PLACES, Source, as_files, awkward_catalogue, distances, load, scatter
from sky_phrasings import D, PAIRS, Oracle

MILLIARCSECOND = 1 / 3.6e6
INDEXES = [None, "zones", "q3c", "pgsphere"]


@pytest.fixture(scope="module")
def postgres_with(new_database):
    database = new_database("postgres")

    def refill(tables, index):
        database.sql("DROP TABLE IF EXISTS a, b, c")
        return load(database, tables, index)

    return refill


def test_distance_is_accurate_and_symmetric(engine):
    random = np.random.default_rng(1)
    pairs = []
    for size in np.geomspace(0.1 * MILLIARCSECOND, 100, 40):
        for place in AWKWARD_PLACES:
            ra, dec = scatter(random, *place, size)
            pairs += [(*place, ra, dec), (*place, ra + 180, -dec)]
    engine.create_table("t", "a double, b double, c double, d double", pairs)
    query = "SELECT *, DISTANCE(a, b, c, d), DISTANCE(c, d, a, b), DISTANCE(c, d, c, d) FROM t"
    rows = engine.query(query)
    assert len(rows) == len(pairs)
    for a, b, c, d, there, back, none in rows:
        assert there == back == pytest.approx(distances([(a, b)], [(c, d)])[0, 0], abs=2e-13)
        assert none == 0


def test_the_boundary_is_inside(engine):
    on_it = [(10, 11, 10, 10, 1), (10, -20, 10, 10, 30), (359, 0, 0, 0, 1), (123, 60, 0, 90, 30)]
    on_it += [(0, 5, 360, 5, 0), (7, -90, 200, -90, 0), (180, 0, 0, 0, 180)]
    engine.create_table("t", "a double, b double, c double, d double, r double", on_it)
    inside = "SELECT COUNT(*) FROM t WHERE CONTAINS(POINT(a, b), CIRCLE({})) = 1"
    queries = [inside.format("c, d, r"), "SELECT COUNT(*) FROM t WHERE DISTANCE(a, b, c, d) >= r"]
    assert [answer.rows for answer in engine.answers(queries)] == [[(len(on_it),)]] * 2
    cones = [
        f"{inside.format(f'{c}, {d}, {r}')} AND a = {a} AND b = {b}" for a, b, c, d, r in on_it
    ]
    assert [answer.rows for answer in engine.answers(cones)] == [[(1,)]] * len(on_it)


@pytest.mark.parametrize(
    "a, b, pairs",
    [
        ("field1_2mass_psc.vot", "field1_sdss_dr9.vot", 1724),
        ("field2_2mass.ecsv", "field2_gaia.fits", 4164),
    ],
)
@pytest.mark.parametrize("name", ["files", "postgres", "mariadb", "mysql", "sqlite"])
def test_real_catalogues(adqlc, shared, new_database, name, a, b, pairs):
    place = "b.RA_ICRS, b.DE_ICRS" if "sdss" in b else "b.ra, b.dec"
    query = f"SELECT COUNT(*) FROM a, b WHERE DISTANCE(a.RAJ2000, a.DEJ2000, {place}) < 1.0 / 3600"
    options = ["-t", f"a={shared / 'catalogues' / a}", "-t", f"b={shared / 'catalogues' / b}"]
    if name != "files":
        options += ["--db", new_database(name).url]
    assert adqlc("run", *options, query).csv[1] == [str(pairs)]


@pytest.mark.parametrize("index", INDEXES)
def test_reported_faults(shared, postgres_with, index):
    random = np.random.default_rng(2)
    places = [(0.005, 70, 0.01), (120, 15, 1), (45, 35, 6), (135, 1, 25)]
    wide = [Source(1000 + i, *scatter(random, *places[i % 4]), 0, 0) for i in range(2000)]
    tables = {"a": awkward_catalogue(1) + wide, "b": awkward_catalogue(2), "c": wide[:1]}
    database = postgres_with(tables, index)
    database.sql("ALTER TABLE a ADD mag float8 DEFAULT 9")
    o = Oracle(tables)
    times_joined = (o.b[:, 4:5] == o.b[:, 0]).sum(1)
    expected = {
        "RA window lacks cos(dec) and wrap": o.of_a(o.from_place(0.005, 70) < 0.01),
        "NULL position breaks index": o.of_a(o.from_place(120, 15) < 1),
        "large cone drops rows": o.of_a(o.from_place(135, 1) < 34),
        "speed depends on argument order": o.inner(o.d <= 0.001),
        "empty left partition": [],
        "empty right partition": [],
        "join type varies by partition": o.left(o.d < 0.001),
        "radius exceeds partition margin": o.inner(o.d < 0.05),
        "margin lost after a join": sum(
            (o.inner((o.d < 0.001) & (times_joined > n)) for n in range(2)), []
        ),
    }
    cases = map(json.loads, (shared / "reports" / "cases.jsonl").read_text().splitlines())
    queries = {case["kind"].partition(": ")[2]: case["query"] for case in cases}
    for kind, answer in zip(expected, database.answers([queries[kind] for kind in expected])):
        assert Counter(answer.rows) == Counter(expected[kind]), kind

    polygon = queries["polygon cover drops rows"]
    unsearched = polygon.replace("POINT(ra,", "POINT(ra + 0,")
    found, scanned = (set(answer.rows) for answer in database.answers([polygon, unsearched]))
    assert found == scanned > set(o.of_a(o.from_place(45, 35) < 1)) != set()


def test_random_offsets_are_drawn_once(engine):
    load(engine, {name: awkward_catalogue(seed, 80) for seed, name in enumerate("ab")})
    moved = "(SELECT id, ra + RAND() / 1000 AS ra, dec, r FROM a WHERE id BETWEEN 5 AND 79) AS a"
    query = (
        f"SELECT a.id, a.ra, a.dec, a.r, b.id FROM {moved} LEFT JOIN b ON {D} < a.r AND b.id > 4"
    )
    rows = engine.query(query)
    drawn = sorted({row[:4] for row in rows})
    others = awkward_catalogue(1, 80)[5:-5]
    close = distances([row[1:3] for row in drawn], [row[1:3] for row in others])
    pairs = zip(*np.nonzero(close < np.array(drawn)[:, 3:4]))
    assert len(drawn) == 75
    assert {(r[0], r[4]) for r in rows if r[4]} == {(drawn[i][0], others[j].id) for i, j in pairs}


def test_a_file_may_have_a_column_called_rowid(adqlc, tmp_path):
    tables = {name: awkward_catalogue(seed, 50) for seed, name in enumerate("abc")}
    options = as_files(tmp_path, tables)
    for name in "ab":
        path = tmp_path / f"{name}.csv"
        path.write_text(path.read_text().replace("r,n", "ROWID,_rowid_", 1))
    oracle = Oracle(tables)
    rows = adqlc("run", *options, f"{PAIRS} a JOIN b ON {D} < 0.01").csv[1:]
    assert Counter((int(a), int(b)) for a, b in rows) == Counter(oracle.inner(oracle.d < 0.01))


@pytest.mark.parametrize("radius", [3e-4, 0.4, 4.4, 17.9, 35.9])
def test_pairs_just_inside_the_radius_in_every_direction(postgres_with, batch, tmp_path, radius):
    """These are the pairs that a cell or a window that is too narrow would lose."""
    random = np.random.default_rng(3)
    count = 2000
    lat = np.radians(90 - np.minimum(random.uniform(0, 6 * radius, count), 180))
    lat[::3] = random.uniform(-1.57, 1.57, len(lat[::3]))
    ra, bearing = random.uniform(0, 360, count), random.uniform(0, 2 * np.pi, count)
    step = np.radians(radius * 0.9999)
    out = np.cos(lat) * np.cos(step) - np.sin(lat) * np.sin(step) * np.cos(bearing)
    up = np.sin(lat) * np.cos(step) + np.cos(lat) * np.sin(step) * np.cos(bearing)
    east = np.sin(step) * np.sin(bearing)
    moved = ra + np.degrees(np.arctan2(east, out)), np.degrees(np.arctan2(up, np.hypot(east, out)))
    places = {"a": (ra, np.degrees(lat)), "b": moved}
    kept = count if radius < 1 else count // 10
    tables = {
        name: [Source(i, lon[i], dec[i], radius, 0) for i in range(kept)]
        for name, (lon, dec) in places.items()
    }
    test = "ABS(a.id - b.id) < 1"
    queries = [f"SELECT COUNT(*) FROM a, b WHERE {test} AND {D} < {r}" for r in (radius, "a.r")]
    answers = batch("run", queries, *as_files(tmp_path, tables))
    for index in INDEXES:
        answers += postgres_with(tables, index).answers(queries)
    assert [answer.rows for answer in answers] == [[(kept,)]] * len(answers)
