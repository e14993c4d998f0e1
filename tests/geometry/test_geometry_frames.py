"""Conversions between frames, against astropy."""

import itertools

import numpy as np
import pytest
from astropy import coordinates
from astropy.coordinates import SkyCoord

from sky_oracle import Box, separation, vectors
from sky_scenes import MAS, scatter

# With each, how far apart in milliarcseconds astropy's and ERFA's definitions of it lie.
FRAMES = {
    "ICRS": (coordinates.ICRS(), 0.001),
    "FK5": (coordinates.FK5(), 0.01),
    "FK5 J1975": (coordinates.FK5(equinox="J1975"), 0.01),
    "ECLIPTIC": (coordinates.BarycentricMeanEcliptic(), 0.01),
    "GALACTIC": (coordinates.Galactic(), 30),
    "FK4": (coordinates.FK4(), 3),
    "FK4 B1900": (coordinates.FK4(equinox="B1900", obstime="B1950"), 10),
}
LON, LAT = scatter(np.random.default_rng(2), (0, 0, 180), 300, reach=1)
LON, LAT = np.append(LON, [0, 0, 0]), np.append(LAT, [0, 90, -90])


def positions_in(name):
    place = SkyCoord(LON, LAT, unit="deg").transform_to(FRAMES[name][0]).spherical
    return place.lon.deg, place.lat.deg


POSITIONS = [positions_in(name) for name in FRAMES]


@pytest.fixture(scope="module")
def db(module_engine):
    names = [f"{axis}{i}" for i in range(len(FRAMES)) for axis in ("lon", "lat")]
    module_engine.create_table(
        "stars",
        {"id": "integer", **dict.fromkeys(names, "double")},
        zip(itertools.count(), *[axis for position in POSITIONS for axis in position]),
    )
    return module_engine


def test_one_star_in_two_frames_is_no_distance_apart(db):
    pairs = list(itertools.combinations(enumerate(FRAMES), 2))
    queries = []
    for (i, one), (j, other) in pairs:
        lon, lat = (axis[7] for axis in POSITIONS[j])
        point = f"POINT('{one}', lon{i}, lat{i})"
        queries.append(
            f"SELECT MAX(DISTANCE({point}, POINT('{other}', lon{j}, lat{j}))), "
            f"MIN(DISTANCE(POINT('{other}', {lon!r}, {lat!r}), {point})) FROM stars"
        )
    for answer, ((_, one), (_, other)) in zip(db.answers(queries), pairs):
        assert max(answer.rows[0]) < (FRAMES[one][1] + FRAMES[other][1]) * MAS, answer.query


def test_shapes_are_converted(db):
    galactic = vectors(*POSITIONS[4])
    box = list(np.flatnonzero(Box(10, 5, 120, 50).covers(galactic)))
    cone = list(np.flatnonzero(separation(galactic, vectors(0, 90)) < 40))
    cases = {
        "POINT('J2000', lon0, lat0), BOX('GALACTIC', 10, 5, 120, 50)": box,
        "POINT('FK4', lon5, lat5), BOX('GALACTIC', 10 + 0 * lon0, 5, 120, 50)": box,
        "POINT('GALACTIC', lon4, lat4), BOX(10, 5, 120, 50)": box,
        "POINT('GALACTIC', lon4, lat4), CIRCLE(0, 90, 40 + 0 * id)": cone,
        "POINT('ECLIPTIC', lon3, lat3), REGION('Circle GALACTIC GEOCENTER 0 90 40')": cone,
        "POINT('FK5', lon1, lat1), REGION('Union ICRS (Box GALACTIC 10 5 120 50)')": box,
    }
    queries = [f"SELECT id FROM stars WHERE CONTAINS({pair}) = 1 ORDER BY id" for pair in cases]
    for answer, right in zip(db.answers(queries), cases.values()):
        assert [i for i, in answer.rows] == right, answer.query


def test_metadata_gives_columns_their_frame(db):
    right = list(np.flatnonzero(separation(vectors(LON, LAT), vectors(30, 10)) < 40))
    galactic = ["--position", "stars=lon4,lat4", "--match", "stars.frame=GALACTIC"]
    queries = [
        "SELECT id FROM stars WHERE CONTAINS(POINT(lon4, lat4), CIRCLE('ICRS', 30, 10, 40)) = 1",
        "SELECT id FROM (SELECT TOP 999 id, lon4 AS l, lat4 AS b FROM stars) t "
        "WHERE DISTANCE(POINT(l, b), POINT('ICRS', 30, 10)) < 40",
        "SELECT id FROM stars WHERE REGION('CIRCLE J2000 30 10 2400')",
    ]
    for answer in db.answers(queries, *galactic):
        assert sorted(i for i, in answer.rows) == right, answer.query
