"""Faults that other tools have had, each with the answer that is right."""

import pytest

from sky_oracle import separation, vectors

STARS = [
    (30, 41.9),
    (30, 42.1),
    (200, -31.9),
    (203, -30),
    (50, 6.9),
    (52.1, 5),
    (15, 80),
    (17, 80),
    (359.985, 70),
    (0.04, 70),
    (11, 11),
    (13, 13),
    (45, 35.26),
    (44.5, 35.9),
    (120, 15.5),
    (168, 1),
]


def cone(lon, lat, radius):
    return {star for star in STARS if separation(vectors(*star), vectors(lon, lat)) < radius}


CONDITIONS = {
    "CONTAINS(POINT(ra, dec), CIRCLE(POINT(30, 40), 2)) = 1": {(30, 41.9)},
    "CONTAINS(POINT(ra, dec), CIRCLE(200, -30, 2)) = 1": {(200, -31.9)},
    "1 = CONTAINS(POINT(ra, dec), CIRCLE(200, -30, 2))": {(200, -31.9)},
    "INTERSECTS(CIRCLE(200, -30, 2), POINT(ra, dec)) = 1": {(200, -31.9)},
    "INTERSECTS(CIRCLE(50, 5, 1), c) = 1": {(50, 6.9)},
    "CONTAINS(POINT(ra, dec), BOX(10, 80, 2, 2)) = 1": {(15, 80)},
    "DISTANCE(ra, dec, 0.005, 70) < 0.01": {(359.985, 70)},
    "CONTAINS(POINT(ra, dec), POLYGON(10, 10, 14, 10, 10, 14)) = 1": {(11, 11)},
    "CONTAINS(POINT(ra, dec), POLYGON(10, 14, 14, 10, 10, 10)) = 1": {(11, 11)},
    "CONTAINS(POINT(ra, dec), POLYGON(38, 28, 38, 42, 52, 42, 52, 28)) = 1": cone(45, 35, 1),
    "DISTANCE(ra, dec, 120, 15) < 1": {(120, 15.5)},
    "DISTANCE(135, 1, ra, dec) < 34": cone(135, 1, 34),
    "DISTANCE(CENTROID(CIRCLE(ra, dec, 1)), POINT(ra, dec)) = 0": set(STARS),
}


@pytest.mark.parametrize("options", [[], ["--no-optimise"]])
def test_reported_faults(engine, options):
    engine.create_table("a", "ra double, dec double", STARS + [(None, 15), (120, None)])
    rows = "SELECT ra, dec FROM (SELECT ra, dec, CIRCLE(ra, dec, 1) AS c FROM a) AS t WHERE "
    answers = engine.answers([rows + condition for condition in CONDITIONS], *options)
    for answer, right in zip(answers, CONDITIONS.values()):
        assert set(answer.rows) == right, answer.query
