"""REGION in each of its forms."""

import itertools

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from sky_oracle import Box, Circle, Plane, Polygon, angles, separation, vectors
from sky_scenes import scatter

_rng = np.random.default_rng(9)
HERE = Plane(0.1, 60)
A_LON, A_LAT = scatter(_rng, (0.1, 60, 1), 400, reach=1)
A = vectors(A_LON, A_LAT)
B_LON, B_LAT = (A_LON + _rng.normal(0, 0.02, 400)) % 360, A_LAT + _rng.normal(0, 0.01, 400)
B = vectors(B_LON, B_LAT)
ANGLES = _rng.uniform(0, 360, 400)
CHIP = [(-0.2, -0.1), (0.3, -0.1), (0.3, 0.1), (0.0, 0.0), (-0.1, 0.4)]
OFFSETS = ", ".join(f"{x * 3600:g}, {y * 3600:g}" for x, y in CHIP)
SCHEMA = f"""<tableset xmlns:adqlc="urn:adqlc:tableset:1" adqlc:complete="false" adqlc:footprints="
    camera(lon, lat, pa) = FIELD(lon, lat, pa, {OFFSETS}, 'arcsec');
    ring(lon, lat, r) = CIRCLE(lon, lat, 2 * r) AND NOT CIRCLE(lon, lat, r);
    broken(x) = CIRCLE(x, , 1)"/>"""


@pytest.fixture(scope="module")
def db(module_engine):
    columns = "id integer, ra double, dec double, pa double"
    module_engine.create_table("a", columns, zip(itertools.count(), A_LON, A_LAT, ANGLES))
    module_engine.create_table("b", columns, zip(itertools.count(), B_LON, B_LAT, ANGLES))
    module_engine.insert("a", [(999, None, 60.0, 0.0)])
    module_engine.create_table("notes", "id integer", [(1,)])
    return module_engine


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    path = tmp_path_factory.mktemp("region") / "footprints.xml"
    path.write_text(SCHEMA)
    return path


def turned(plane, angle, offsets):
    """A polygon from offsets in degrees, with north turned `angle` degrees to the east."""
    z = np.array([complex(x, y) for x, y in offsets]) * np.exp(-1j * np.radians(angle))
    return Polygon(plane, plane.to_sky(np.radians(z.real), np.radians(z.imag)))


def in_ellipse(v, plane, major, minor, angle):
    """The distances to the two foci add up to no more than the major axis."""
    focus = np.degrees(np.arccos(np.cos(np.radians(major)) / np.cos(np.radians(minor))))
    return sum(separation(v, plane.towards(angle + side, focus)) for side in (0, 180)) <= 2 * major


def shapes():
    cone = Circle(0.1, 60, 0.5).covers(A)
    corners = [(359.5, 59.5), (1, 59.6), (0.2, 60), (0.5, 60.8), (359, 60.2)]
    listed = " ".join(f"{lon} {lat}" for lon, lat in corners)
    corner_vectors = vectors(*np.transpose(corners))
    polygon = Polygon(HERE, corner_vectors).covers(A)
    hull = corner_vectors[ConvexHull(np.transpose(HERE.from_sky(corner_vectors))).vertices]
    x, y = np.degrees(np.tan(np.radians([0.25, 0.5])))
    rectangle = ((A_LON > 359) | (A_LON < 0.5)) & (A_LAT > 59.5) & (A_LAT < 60.2)
    return {
        "CIRCLE(0.1, 60, 30)": cone,
        "CIRCLE('J2000', 0.1, 60, 30, 'arcminutes')": cone,
        "CIRCLE(POINT(0.1, 60), 1800, 'arcsec')": cone,
        "CIRCLE(0.1, 60, 0.25 * 2, 'Degrees')": cone,
        "'CIRCLE J2000 0.1 60 30'": cone,
        "'Circle ICRS 0.1 60 0.5'": cone,
        f"'CIRCLE CARTESIAN {' '.join(map(repr, 2 * HERE.centre))} 30'": cone,
        "BOX(0.1, 60, 30, 60)": Box(0.1, 60, 0.5, 1).covers(A),
        "'Box ICRS 0.1 60 0.5 1'": Box(0.1, 60, 0.5, 1).covers(A),
        "BOX(0.1, 60, 30, 60, 25)": turned(HERE, 25, [(x, y), (x, -y), (-x, -y), (-x, y)]).covers(
            A
        ),
        "ELLIPSE('ICRS', 0.1, 60, 50, 15, 30)": in_ellipse(A, HERE, 50 / 60, 0.25, 30),
        "ELLIPSE(POINT(0.1, 60), 0.25, 0.8, 120, 'deg')": in_ellipse(A, HERE, 0.8, 0.25, 30),
        "'Ellipse ICRS 0.1 60 0.8 0.25 30'": in_ellipse(A, HERE, 0.8, 0.25, 30),
        f"POLYGON('J2000', {listed.replace(' ', ', ')})": polygon,
        f"'POLY J2000 {listed}'": polygon,
        f"'Polygon ICRS {listed}'": polygon,
        f"'POLY CARTESIAN {' '.join(map(repr, corner_vectors.ravel()))}'": polygon,
        f"'CHULL J2000 0 60 {listed} 0 60'": Polygon(HERE, hull).covers(A),
        "'RECT J2000 359 59.5 0.5 60.2'": rectangle,
        "'RECT J2000 0.5 60.2 -1 59.5'": rectangle,
        "'RECT J2000 0 60 360 90'": A_LAT > 60,
        f"'Union ICRS (Circle 0.1 60 0.5 Polygon {listed})'": cone | polygon,
        "camera(0.1, 60, 70)": turned(HERE, 70, CHIP).covers(A),
        "ring(0.1, 60, 0.25)": cone & ~Circle(0.1, 60, 0.25).covers(A),
    }


def test_shapes(db, schema):
    cases = shapes()
    queries = [
        f"SELECT id FROM a WHERE {negation} REGION({shape}) ORDER BY id"
        for shape in cases
        for negation in ("", "NOT")
    ]
    answers = iter(db.answers(queries, "--schema", schema))
    for shape, inside in cases.items():
        assert 5 < inside.sum() < 395
        assert [i for i, in next(answers).rows] == list(np.flatnonzero(inside)), shape
        assert [i for i, in next(answers).rows] == list(np.flatnonzero(~inside)), shape


def test_shapes_that_differ_in_each_row(db, schema):
    cases = {
        "CIRCLE(b.ra, b.dec, 10), a": lambda p, _: separation(A, p.centre) <= 1 / 6,
        "camera(b.ra, b.dec, b.pa), a": lambda p, angle: turned(p, angle, CHIP).covers(A),
        "ELLIPSE(b.ra, b.dec, 18, 6, b.pa), a.ra, a.dec": lambda p, t: in_ellipse(
            A, p, 0.3, 0.1, t
        ),
    }
    queries = [f"SELECT b.id, a.id FROM a, b WHERE b.id < 20 AND REGION({c})" for c in cases]
    for answer, covers in zip(db.answers(queries, "--schema", schema), cases.values()):
        inside = [covers(Plane(*angles(B[j])), ANGLES[j]) for j in range(20)]
        assert sorted(answer.rows) == list(zip(*np.nonzero(inside))), answer.query
        assert "all-pairs" not in answer.codes


def test_members(db):
    shape = "CIRCLE(0.1, 60, 0.5, 'deg')"
    in_a, in_b = (Circle(0.1, 60, 0.5).covers(v) for v in (A, B))
    alone = (separation(A[:, None], B[None]) > 30 / 3600).all(axis=1)
    pairs = "SELECT a.id FROM a JOIN b ON a.id = b.id"
    cases = {
        f"{pairs} WHERE REGION({shape})": in_a & in_b,
        f"{pairs}, notes WHERE REGION({shape}) < 1": in_a & in_b,
        f"{pairs} WHERE REGION({shape}, b)": in_b,
        f"{pairs} AND 1 > REGION({shape}, XPOS(a.ra, a.dec), b.ra, b.dec)": in_a & in_b,
        f"{pairs} WHERE REGION({shape}, a, b) >= 1": ~(in_a & in_b),
        f"{pairs} WHERE REGION({shape}, a) + REGION({shape}, b) < 1": in_a & in_b,
        f"SELECT id FROM (SELECT TOP 999 id, REGION({shape}) AS r FROM a) t WHERE r < 1": in_a,
        f"SELECT a.id FROM a LEFT JOIN b ON a.id = b.id + 9 WHERE REGION({shape})": in_a,
        f"SELECT a.id FROM a, b WHERE REGION({shape}) AND XMATCH(a, !b) < 3": in_a & alone,
    }
    answers = db.answers(list(cases), "--sigma", "a=6", "--sigma", "b=8")
    for answer, right in zip(answers, cases.values()):
        assert sorted(i for i, in answer.rows) == list(np.flatnonzero(right)), answer.query


CARRIED = [
    "FROM a, b WHERE XMATCH(a, b) < 9 AND REGION(CIRCLE(0.1, 60, 20), a)",
    "FROM a, b WHERE XMATCH(a, XPOS(b.ra, b.dec, b.pa / 9)) < 3 AND REGION('Box 0 60 1 0.2', a)",
    "FROM a, b WHERE XMATCH(a, !b) < 9 AND REGION(CIRCLE(0.1, 60, 20))",
    "FROM a JOIN b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.1 "
    "WHERE 0.3 > DISTANCE(0, 60, b.ra, b.dec)",
    "FROM a LEFT JOIN b ON CONTAINS(POINT(b.ra, b.dec), CIRCLE(a.ra, a.dec, 0.1)) = 1 "
    "WHERE REGION('POLY J2000 0 60 1 60 0 60.5')",
    "FROM a, b, a AS c WHERE DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.1 "
    "AND DISTANCE(c.ra, c.dec, b.ra, b.dec) < 0.1 AND REGION(CIRCLE(0.1, 60, 9), c)",
]


def test_a_carried_region_loses_nothing(db):
    queries = [f"SELECT a.id, COUNT(*) {rest} GROUP BY a.id ORDER BY a.id" for rest in CARRIED]
    sigmas = ["--sigma", "a=6", "--sigma", "b=8"]
    plain = db.answers(queries, *sigmas, "--no-optimise")
    for answer, right in zip(db.answers(queries, *sigmas), plain):
        assert answer.rows == right.rows != [], answer.query


@pytest.mark.parametrize("rest", CARRIED)
def test_regions_are_carried(adqlc, rest):
    options = ["-d", "postgres", "--explain", "--sigma", "a=6", "--sigma", "b=8"]
    assert "carry-regions" in adqlc("translate", *options, f"SELECT a.id {rest}").stderr


DIAGNOSED = {
    "REGION(CIRCLE(1, 2, 3))": ["arcminutes"],
    "REGION('CIRCLE J2000 1 2 3')": ["arcminutes"],
    "REGION(CIRCLE(1, 2, 3, 'arcmin'))": [],
    "REGION('Circle ICRS 1 2 3')": [],
    "REGION(CIRCLE(1, 2, 3)) = 1": ["region-equality"],
    "REGION(CIRCLE(1, 2, 3)) IN (1)": ["region-equality"],
    "0 = REGION('Circle ICRS 1 2 3')": ["region-equality"],
    "x > 3 OR x < 2 AND REGION('Circle ICRS 1 2 3')": ["region-or-trap"],
    "x > 3 OR (x < 2 AND REGION('Circle ICRS 1 2 3'))": [],
    "(x > 3 OR x < 2) AND REGION('Circle ICRS 1 2 3')": [],
    "REGION(CIRCLE(1, 2, 3, 'furlongs'))": ["bad-region"],
    "REGION(broken(1))": ["bad-region"],
    "REGION(camera(1, 2))": ["argument-count"],
    "REGION(ELLIPSE(1, 2, 3, 4))": ["argument-count"],
    "REGION(ELLIPSE(1, 2, 95, 4, 0, 'deg'))": ["shape-out-of-range"],
    "REGION()": ["argument-count"],
    "REGION(3)": ["wrong-type"],
    "REGION('CIRCLE J2000 1 2')": ["bad-shape-text"],
    "REGION('CIRCLE CARTESIAN 0 0 0 1')": ["bad-shape-text"],
    "REGION('BLOB J2000 1 2')": ["bad-shape-text"],
    "REGION('CHULL J2000 1 2 1 3 1 4')": ["bad-polygon"],
    "REGION(ELLIPSE('GALACTIC', 1, 2, 3, 2, 0, 'deg'))": ["frame-needed"],
}


def test_a_size_column_keeps_its_unit(batch):
    """pos_err is in arcseconds, so as arcminutes it would reach 60 times too far."""
    shapes = {
        "CIRCLE(x.ra, x.dec, x.pos_err)": ["bad-region"],
        "BOX(x.ra, x.dec, 1, x.pos_err, 'deg')": ["bad-region"],
        "ELLIPSE(x.ra, x.dec, x.pos_err, 1, 0, 'mas')": ["bad-region"],
        "FIELD(x.ra, x.dec, 0, 0, 0, 1, 0, 0, x.pos_err)": ["bad-region"],
        "CIRCLE(x.ra, x.dec, x.pos_err, 'arcseconds')": [],
        "CIRCLE(x.ra, x.dec, IN_UNIT(x.pos_err, 'deg'), 'deg')": [],
        "CIRCLE(x.ra, x.dec, x.pos_err / 60)": ["arcminutes"],
        "ELLIPSE(x.ra, x.dec, x.pos_err, 1, x.ra, 'arcsec')": [],
    }
    queries = [f"SELECT o.id FROM optical o, xray x WHERE REGION({s}, o)" for s in shapes]
    answers = batch("check", queries, "--schema", "examples/tables.xml")
    assert [answer.codes for answer in answers] == list(shapes.values())


def test_diagnostics(batch, schema):
    answers = batch("check", [f"SELECT x FROM a WHERE {c}" for c in DIAGNOSED], "--schema", schema)
    assert {a.query[22:]: a.codes for a in answers} == DIAGNOSED
    assert not batch("check", ["SELECT x FROM a WHERE REGION('Circle ICRS 1 2 3')"], "--strict")[
        0
    ].ok
