"""A column in another unit is converted where a function needs degrees, or the query is refused."""

import math

import healpy
import pytest
from support.program import adqlc, batch
from support.tables import write_ecsv

# Row 1 lies 36 arcseconds north of (10, 20), and row 2 lies 72 north.
PLACES = [(1, 10, 20.01), (2, 10, 20.02), (3, 200, -40)]
COLUMNS = "id integer, ra double, dec double, r double, pa double, hours double"
ROWS = [(i, *map(math.radians, place), 50.0, math.pi / 2, place[0] / 15) for i, *place in PLACES]
UNITS = [
    f"--match=t.unit={unit}" for unit in ("ra:rad", "dec:rad", "r:arcsec", "pa:rad", "hours:h")
]
APART = "DISTANCE(ra, dec, 10, 20)"

FIRST_ROW_ONLY = [
    "t WHERE CONTAINS(POINT(ra, dec), CIRCLE(10, 20, 0.015)) = 1",
    "t WHERE CONTAINS(POINT(hours, dec), CIRCLE(10, 20, 0.015)) = 1",
    "t WHERE CONTAINS(POINT(10, 20), CIRCLE(ra, dec, r)) = 1",
    "t WHERE CONTAINS(POINT(10, 20.005), BOX(ra, dec, r, r)) = 1",
    "t WHERE CONTAINS(POINT(10, 20.015), POLYGON(ra, dec, 9, 21, 11, 21)) = 1 AND id < 3",
    f"t WHERE {APART} < r",
    f"t WHERE r >= {APART}",
    f"t WHERE {APART} BETWEEN 0 AND COALESCE(r, 0)",
    f"t WHERE {APART} < SQRT(r * r + POWER(r, 2))",
    f"t WHERE {APART} < (SELECT MAX(r) FROM t)",
    f"t WHERE {APART} < IN_UNIT(r, 'arcmin')",
    f"(SELECT id, r, {APART} AS sep FROM t) s WHERE sep < r",
    f"(SELECT DISTINCT id, ra, dec, r AS reach FROM t) s WHERE {APART} < reach",
    f"(SELECT id, ra, RADIANS(DEGREES(dec)) AS dec FROM t) s WHERE {APART} < 0.015",
    "t WHERE REGION(CIRCLE(10, 20, 0.9, 'arcmin'), ra, dec)",
    "t WHERE REGION(CIRCLE(ra, dec, r, 'arcsec'), XPOS(10, 20))",
    "t WHERE REGION(ELLIPSE(ra, dec, r, 5, pa, 'arcsec'), XPOS(10.01, 20.01))",
    "t WHERE XMATCH(XPOS(ra, dec, 10), XPOS(10, 20, 10)) < 3.5",
    "t WHERE XMATCH(XPOS(ra, dec, r, 1, pa), XPOS(10.01, 20.01, 1)) < 3.5",
    # The user has converted these already.
    "t WHERE DISTANCE(DEGREES(ra), dec * 180 / PI(), 10, 20) < r / 3600",
    "t WHERE DISTANCE(hours * 15, dec * 57.29578, 10, 20) < 0.000278 * r",
    f"t WHERE {APART} * 3600 < r",
    f"t WHERE {APART} < 100 * r / 3600 / 100",
    f"t WHERE {APART} < 1.1 * IN_UNIT(r, 'deg')",
    f"(SELECT id, ra, dec, 1.1 * r AS wide FROM t) s WHERE {APART} < wide / 3600",
    "t WHERE REGION(CIRCLE(ra, dec, r / 60, 'arcmin'), XPOS(10, 20))",
]
AMBIGUOUS = [
    f"t WHERE {APART} < 3 * r",
    f"t WHERE {APART} < id * r",
    f"t WHERE {APART} < r + 0.1",
    f"t WHERE {APART} < GREATEST(r, 1.0 / 3600)",
    "t WHERE DISTANCE(ra, dec + r, 10, 20) < 1",
    f"(SELECT id, ra, dec, 3 * r AS wide FROM t) s WHERE {APART} < wide",
    f"(SELECT id, ra, dec FROM t UNION SELECT id, hours, dec FROM t) s WHERE {APART} < 1",
]


@pytest.fixture(scope="module")
def db(module_engine):
    module_engine.create_table("t", COLUMNS, ROWS)
    return module_engine


def test_each_function_converts(db):
    for answer in db.answers([f"SELECT id FROM {rest}" for rest in FIRST_ROW_ONLY], *UNITS):
        assert (answer.rows, answer.codes) == ([(1,)], []), answer.query
    cells = db.query("SELECT ivo_healpix_index(9, ra, dec) FROM t ORDER BY id", *UNITS)
    assert cells == [(healpy.ang2pix(512, *p, nest=True, lonlat=True),) for _, *p in PLACES]


def test_what_could_be_in_either_unit_is_refused(db):
    for answer in db.answers([f"SELECT id FROM {rest}" for rest in AMBIGUOUS], *UNITS):
        assert not answer.ok and answer.codes == ["unconverted-unit"], answer.query
        assert "IN_UNIT" in answer.diagnostics[0]["hint"]


def test_a_sky_index_on_radians_is_not_searched_in_degrees(engine):
    engine.create_table("t", COLUMNS, ROWS)
    engine.sql(adqlc("schema", "--sky-index", "--db", engine.url).stdout)
    assert engine.query(f"SELECT id FROM t WHERE {APART} < 0.015", *UNITS) == [(1,)]


@pytest.mark.parametrize("strategy", ["auto", "fetch", "fan"])
def test_a_plan_converts_once(db, tmp_path, strategy):
    centre = write_ecsv(tmp_path / "c.ecsv", "x arcmin, y arcmin, e mas", [(600.0, 1200.0, 5e4)])
    options = [f"--archive=A={db.url}", centre, *UNITS, f"--strategy={strategy}"]
    for radius in ("r", "e", "r / 3600"):
        query = f"SELECT id FROM A:t, c WHERE DISTANCE(ra, dec, x, y) < {radius}"
        assert adqlc("run", *options, query).csv[1:] == [["1"]]


def test_each_argument_of_a_propagation_has_its_own_unit(tmp_path):
    row = (269.45, 4.69, 546.98, -801.55, 10362.39, -110.47)
    usual = "ra deg, dec deg, plx mas, pmra mas/yr, pmdec mas/yr, rv km/s"
    other = "ra rad, dec rad, plx arcsec, pmra arcsec/yr, pmdec arcsec/yr, rv m/s, mjd d"
    scaled = (*map(math.radians, row[:2]), *(x / 1000 for x in row[2:5]), row[5] * 1000, 57388.0)
    tables = [
        write_ecsv(tmp_path / "a.ecsv", usual, [row]),
        write_ecsv(tmp_path / "b.ecsv", other, [scaled]),
    ]
    call = "SELECT ivo_epoch_prop_pos({}, 3016) FROM {}".format
    names = "ra, dec, plx, pmra, pmdec, rv, 2016"
    queries = [call(", ".join(map(str, row)) + ", 2016", "a"), call(names, "a"), call(names, "b")]
    queries += [call("ra, dec, pmra, pmdec, mjd", "b"), call("ra, dec, plx, pmdec, 2016", "a")]
    *answers, in_days, not_a_rate = batch("run", queries, *tables)
    places = [[float(x) for x in answer.rows[0][0].split()] for answer in answers]
    assert places[1] == pytest.approx(places[0], abs=1e-10) == places[2]
    assert [answer.codes for answer in answers] == [[]] * 3
    assert in_days.codes == not_a_rate.codes == ["unconverted-unit"]
