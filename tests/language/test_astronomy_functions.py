"""The IVOA's functions and the arithmetic of times, against astropy, healpy and Python."""

import datetime

import healpy
import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.time import Time

TIMES = [
    "2000-01-02T12:00:00",
    "1910-12-31T06:00:00",
    "1969-12-31T23:59:59.999999",
    "2024-02-29T00:00:00.250000",
    "9999-12-31T00:00:00",
]
TIME_QUERY = """SELECT ivo_to_mjd(t), ivo_to_jd(t), t - '2000-01-01T00:00:00.5',
    t + 1.5, -0.00001 + t, t - id FROM t ORDER BY id"""
CELL_QUERY = "SELECT COORD1(p), COORD2(p) FROM (SELECT ivo_healpix_center({}) AS p, id FROM c) AS q"
ANGLES = {
    "ivo_hms_to_degrees": {
        "3:34:45.4": 53.68916666666667,
        " 3H34M45.4S": 53.68916666666667,
        "033445.4": 53.68916666666667,
        "3:60:00": None,
        "3:34": None,
        "noon": None,
    },
    "ivo_dms_to_degrees": {
        "42d9m6.768s": 42.15188,
        "-00:15:00": -0.25,
        "+0 15  00": 0.25,
        "-001500": -0.25,
        "1:2:3:4": None,
    },
}


def separations(found, lon, lat):
    """In degrees."""
    ours = SkyCoord(*np.transpose(found), unit="deg")
    return ours.separation(SkyCoord(lon, lat, unit="deg")).deg


def test_times(any_engine):
    any_engine.create_table("t", "id integer, t timestamp", [*enumerate(TIMES), (9, None)])
    *found, nulls = any_engine.query(TIME_QUERY)
    assert nulls == (None,) * 6

    def later(time, days):
        try:
            return (time + datetime.timedelta(days)).isoformat()
        except OverflowError:
            return None

    for number, (text, row) in enumerate(zip(TIMES, found, strict=True)):
        time, instant = datetime.datetime.fromisoformat(text), Time(text, scale="tai")
        days = (time - datetime.datetime(2000, 1, 1, microsecond=500000)) / datetime.timedelta(1)
        assert row[:3] == pytest.approx((instant.mjd, instant.jd, days), rel=1e-15)
        assert row[3:] == (later(time, 1.5), later(time, -0.00001), later(time, -number))


def test_healpix_centres(any_engine):
    random = np.random.default_rng(2)
    orders = np.concatenate([np.full(12, 0), np.full(48, 1), random.integers(2, 30, 200), [29, 29]])
    cells = np.concatenate([range(12), range(48), random.integers(0, 12 * 4 ** orders[60:-2])])
    cells = np.append(cells, [4**29 - 1, 8 * 4**29])  # These touch the poles.
    rows = list(zip(range(len(cells)), orders.tolist(), cells.tolist()))
    no_cells = [(901, 1, 48), (902, 1, -1), (903, 30, 0), (904, None, 0), (905, 1, None)]
    any_engine.create_table("c", "id integer, n integer, cell bigint", rows + no_cells)

    found = any_engine.query(CELL_QUERY.format("n, cell") + " ORDER BY id")
    assert found[len(rows) :] == [(None, None)] * len(no_cells)
    right = healpy.pix2ang(2**orders, cells, nest=True, lonlat=True)
    assert separations(found[: len(rows)], *right).max() < 1e-11
    assert all(0 <= lon < 360 for lon, _ in found[: len(rows)])
    fixed = any_engine.query(
        CELL_QUERY.format("1, cell") + " WHERE id BETWEEN 12 AND 59 ORDER BY id"
    )
    assert separations(fixed, *np.transpose(found[12:60])).max() < 1e-11


def test_frames(any_engine):
    places = [(120, -23), (0, 0), (359.9999, 5), (10, 90), (10, -90), (192.85948, 27.12825)]
    rows = [(i, *place) for i, place in enumerate(places)]
    any_engine.create_table("s", "id integer, ra double, dec double", [*rows, (9, -999, 0)])
    query = """SELECT COORD1(p), COORD2(p) FROM (
        SELECT ivo_geom_transform('ICRS', 'GALACTIC', POINT(ra, dec)) AS p, id FROM s) AS q"""
    *found, nowhere = any_engine.query(query + " ORDER BY id")
    right = SkyCoord(places, unit="deg").galactic
    assert nowhere == (None, None)
    assert separations(found, right.l.deg, right.b.deg).max() < 1e-5
    circle = "ivo_geom_transform('GALACTIC', 'ICRS', CIRCLE(0, 90, 1))"
    assert any_engine.query(f"SELECT id FROM s WHERE 1 = CONTAINS(POINT(ra, dec), {circle})") == [
        (5,)
    ]


@pytest.mark.parametrize("function", ANGLES)
def test_sexagesimal_text(any_engine, function):
    any_engine.create_table(function, "id integer, s text", list(enumerate(ANGLES[function])))
    found = any_engine.query(f"SELECT {function}(s) FROM {function} ORDER BY id")
    assert [angle for (angle,) in found] == pytest.approx(list(ANGLES[function].values()))


def test_draws_and_samples(any_engine):
    any_engine.create_table("numbers", "id integer", [(i,) for i in range(4000)])
    draws = np.ravel(any_engine.query("SELECT ivo_normal_random(10, 5) FROM numbers"))
    # Each bound is six standard errors.
    assert abs(draws.mean() - 10) < 0.48 and abs(draws.std() - 5) < 0.34
    assert abs(np.mean(abs(draws - 10) < 5) - 0.6827) < 0.045
    counts = [
        any_engine.query(f"SELECT COUNT(n.id) FROM numbers n TABLESAMPLE ({percent})")[0][0]
        for percent in (0, 12.5, 100)
    ]
    assert counts[0] == 0 and abs(counts[1] - 500) < 126 and counts[2] == 4000


def test_the_gaia_archives_spellings(adqlc):
    move = "(10, 20, 125, 300, -428.8, 52.51, 2016, 1992.25)"
    names = ["ivo_epoch_prop_pos", "EPOCH_PROP_POS", "ESDC_EPOCH_PROP_POS"]
    items = [f"COORD2({name}{move})" for name in names]
    items.append("GAIA_HEALPIX_INDEX(5, 5853498713190525696)")  # Proxima Centauri.
    query = f"SELECT TOP 1 {', '.join(items)} FROM o"
    *latitudes, cell = adqlc("run", "-t", "o=examples/optical.csv", query).csv[1]
    assert len(set(latitudes)) == 1
    assert int(cell) == healpy.ang2pix(32, 217.392, -62.676, nest=True, lonlat=True)


def test_the_transact_sql_passes_the_checks(tsql):
    queries = [
        TIME_QUERY,
        CELL_QUERY.format("id, cell"),
        "SELECT ivo_dms_to_degrees(s), ivo_normal_random(0, 1) FROM t TABLESAMPLE (3)",
    ]
    tsql.check(queries, {"t": "id integer, t timestamp, s text", "c": "id integer, cell bigint"})


@pytest.mark.parametrize(
    "query, code",
    [
        ("SELECT ivo_healpix_center(30, n) FROM t", "shape-out-of-range"),
        ("SELECT ivo_healpix_center(17, 23.2) FROM t", "wrong-type"),
        ("SELECT ivo_geom_transform('ICRS', 'MARS', POINT(x, y)) FROM t", "unknown-frame"),
        ("SELECT ivo_geom_transform(s, 'ICRS', POINT(x, y)) FROM t", "needs-constant"),
        ("SELECT GAIA_HEALPIX_INDEX(13, n) FROM t", "needs-constant"),
        ("SELECT 1 - CAST(s AS TIMESTAMP) FROM t", "wrong-type"),
        ("SELECT CAST(s AS TIMESTAMP) + CAST(s AS TIMESTAMP) FROM t", "wrong-type"),
        ("SELECT * FROM t TABLESAMPLE (101)", "number-out-of-range"),
    ],
)
def test_bad_arguments(batch, query, code):
    assert batch("check", [query])[0].codes == [code]
