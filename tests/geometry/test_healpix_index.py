import itertools

import healpy
import numpy as np

from sky_scenes import SCENES, scatter


def test_nested_indexes_agree_with_healpy(engine):
    rng = np.random.default_rng(6)
    scenes = (
        SCENES[:1] + SCENES[2:] + [(0, 0, 180), (0, 0, 180), (90, 41.81, 0.1), (180, -41.81, 1)]
    )
    lon, lat = np.concatenate([scatter(rng, scene, 100, reach=1) for scene in scenes], axis=1)
    lon, lat = np.append(lon, [10, 100, -12.3, 360, 0]), np.append(lat, [90, -90, 5, 60.1, -70.3])
    orders = rng.integers(0, 30, len(lon))
    rows = list(zip(itertools.count(), lon, lat, orders))
    missing = [(9001, None, 1.0, 3), (9002, 1.0, None, 3), (9003, 1.0, 91.0, 3)]
    engine.create_table("a", "id integer, ra double, dec double, n integer", rows + missing)

    fixed = [0, 1, 6, 7, 12, 19, 29]
    items = [f"ivo_healpix_index({order}, ra, dec)" for order in fixed]
    items.append("ivo_healpix_index(n, POINT(ra, dec))")
    found = engine.query(f"SELECT {', '.join(items)} FROM a ORDER BY id")
    right = [
        healpy.ang2pix(2**order, lon, lat, nest=True, lonlat=True) for order in fixed + [orders]
    ]
    assert found == list(zip(*(column.tolist() for column in right))) + [(None,) * len(items)] * 3

    counts = engine.query(
        "SELECT ivo_healpix_index(1, ra, dec) AS cell, COUNT(*) FROM a WHERE id < 9000 "
        "GROUP BY cell ORDER BY cell"
    )
    assert counts == list(zip(*np.unique(right[1], return_counts=True)))


def test_the_order_must_exist(adqlc):
    finished = adqlc("check", "SELECT ivo_healpix_index(30, ra, dec) FROM a", status=1)
    assert finished.codes == ["shape-out-of-range"]
