"""Catalogues for the tests of positional joins, and distances by brute force."""

import csv
from typing import NamedTuple

import numpy as np

from support.program import adqlc

COLUMNS = "id bigint, ra double, dec double, r double, n integer"
# The poles, RA 0, the equator, and a corner of Q3C's cube.
AWKWARD_PLACES = [(0, 90), (0, -90), (0, 0), (360, 70), (180, -30), (45, 35.264), (123, 89.995)]


class Source(NamedTuple):
    id: int
    ra: float
    dec: float
    r: float
    n: int


def vector(ra, dec):
    ra, dec = np.radians(ra), np.radians(dec)
    return np.stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)], -1)


def scatter(random, ra, dec, size):
    x, y, z = vector(ra, dec) + np.radians(size) * random.normal(size=3)
    return np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arctan2(z, np.hypot(x, y)))


def awkward_catalogue(seed, count=260):
    """Clumps at every scale, with repeated rows and positions that are missing or odd."""
    random = np.random.default_rng(seed)
    rows = []
    for i in range(count):
        size = 10 ** random.uniform(-5, -1.5 if i % 4 else 2)
        ra, dec = scatter(random, *AWKWARD_PLACES[i % len(AWKWARD_PLACES)], size)
        ra += 360 * random.choice([0, 0, 0, 0, -1, 1, 2])
        rows.append((ra, dec, 10 ** random.uniform(-5, -1.5), i % 3))
    rows += [(*rows[i][:2], r, 1) for i, r in enumerate([None, 0.0, -1.0, 3.0, 25.0, 100.0, 1e3])]
    places = [(None, 0.0), (0.0, None), (None, None), (-999.0, -999.0), (77.0, 90.0), (5.0, -90.0)]
    rows += [(*place, 0.002, None) for place in places + [(-1e-20, 0.0), (360.0, 70.0)]]
    sources = [Source(i, *row) for i, row in enumerate(rows)]
    return sources + sources[:5]


def sparse_catalogue(seed, count):
    """All over the sky. Each has a partner for any other seed, and one has a huge radius."""
    places = np.random.default_rng(0).uniform([0, -1], [360, 1], (count, 2))
    random = np.random.default_rng(seed)
    ra = places[:, 0] + random.normal(0, 1e-4, count)
    dec = np.degrees(np.arcsin(places[:, 1]))
    r = [40.0, *10 ** random.uniform(-4, -2.5, count - 1)]
    return [Source(i, ra[i], dec[i], r[i], i % 3) for i in range(count)]


def distances(first, second):
    """A matrix of degrees between lists of (ra, dec); NaN where either is not a position."""
    u, v = (np.array(places, dtype=float) for places in (first, second))
    for places in (u, v):
        places[np.abs(places[:, 1]) > 90] = np.nan
    u, v = vector(*u.T)[:, None], vector(*v.T)[None]
    angle = np.degrees(np.arctan2(np.linalg.norm(np.cross(u, v), axis=-1), (u * v).sum(-1)))
    return np.where(angle < 1e-12, 0, angle)


def load(database, tables, index=None):
    """`index` is "zones", "raw zones", "q3c" or "pgsphere"."""
    if index in ("q3c", "pgsphere"):
        database.sql(f"CREATE EXTENSION IF NOT EXISTS {'q3c' if index == 'q3c' else 'pg_sphere'}")
    for name, rows in tables.items():
        database.create_table(name, COLUMNS, rows)
        if index == "zones":
            database.sql(adqlc("schema", "--db", database.url, "--sky-index", name).stdout)
        elif index:
            keys = {
                "raw zones": "(floor(dec * 120), ra)",
                "q3c": "(q3c_ang2ipix(ra, dec))",
                "pgsphere": "USING gist (spoint(radians(ra), radians(dec)))",
            }
            database.sql(f"CREATE INDEX {name}_sky ON {name} {keys[index]}; ANALYZE {name}")
    return database


def as_files(directory, tables):
    """Writes CSV files, and gives the options that name them."""
    options = []
    for name, rows in tables.items():
        with open(directory / f"{name}.csv", "w", newline="") as file:
            csv.writer(file).writerows([Source._fields, *rows])
        options += ["-t", f"{name}={file.name}"]
    return options


def statements_of(script):
    return [statement.strip() for statement in script.split(";") if statement.strip()]
