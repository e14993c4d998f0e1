"""Two small surveys with sources in all the awkward places, and the commands that join them."""

import healpy
import numpy as np

from support.program import adqlc

COLUMNS = "id bigint, ra double, dec double, err double, mag double, name text"
RADIUS = 20 / 3600


def vectors(rows):
    lon, lat = (np.array([np.nan if row[i] is None else row[i] for row in rows]) for i in (1, 2))
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def places(rng, count):
    """On the corners and edges of cells, at the poles, along RA 0, in a knot, and anywhere."""
    edges = [
        healpy.boundaries(2**n, rng.integers(12 * 4**n), 2, nest=True).T
        for n in range(6)
        for _ in range(2)
    ]
    lon, lat = healpy.vec2ang(np.concatenate(edges), lonlat=True)
    exact = [(0, 90), (135, 90), (0, -90), (0, 0), (360, 0), (90, 0), (45, 0), (0, 30), (90, 60)]
    knot = rng.normal((45, 0), 0.05, (count // 4, 2))
    anywhere = zip(rng.uniform(0, 360, count), np.degrees(np.arcsin(rng.uniform(-1, 1, count))))
    return np.array([*zip(lon, lat), *exact, *knot, *anywhere])


def make_surveys(count=200):
    rng = np.random.default_rng(7)
    first = places(rng, count)
    chosen = first[rng.integers(0, len(first), len(first))]
    moved = healpy.ang2vec(*chosen.T, lonlat=True) + rng.normal(
        0, np.radians(RADIUS) / 2, (len(chosen), 3)
    )
    second = np.transpose(healpy.vec2ang(moved, lonlat=True))

    def rows(positions, start):
        return [
            (start + i, lon, lat, rng.uniform(2, 6), round(rng.uniform(10, 20), 3), f"s'{i}")
            for i, (lon, lat) in enumerate(positions.tolist() + [[None, 5.0], [5.0, None]])
        ]

    return rows(first, 2**53 + 1), rows(second, 1)


A, B = make_surveys()
APART = np.degrees(
    2 * np.arcsin(np.minimum(np.linalg.norm(vectors(A)[:, None] - vectors(B), axis=-1) / 2, 1))
)
NEAR = "DISTANCE(a.ra, a.dec, b.ra, b.dec) < 20.0 / 3600"


def pairs(close):
    return [(A[i][0], B[j][0]) for i, j in zip(*np.nonzero(close))]


def in_order(rows):
    return sorted(map(tuple, rows), key=repr)


class Workflow:
    def __init__(self, folder, store, *sources, name="ab"):
        self.folder, self.store, self.name = folder / name, store, name
        self.options = [*sources, "--store", store.url]

    def plan(self, query, *options, status=0):
        arguments = [*self.options, "--into", self.name, "-o", self.folder, *options]
        return adqlc("crossmatch", "plan", *arguments, query, status=status)

    def arguments(self, step, *options):
        return ["crossmatch", "run", *self.options, self.folder / f"{step}.xml", *options]

    def run(self, step, *options, status=0):
        return adqlc(*self.arguments(step, *options), status=status)

    def rows(self, columns="*", table=None):
        return in_order(self.store.sql(f"SELECT {columns} FROM {table or self.name}"))

    def tables(self):
        listing = {
            "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table'",
            "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
            "mysql": "SHOW TABLES",
        }[self.store.dialect]
        ours = (self.name, "adqlc_new_")
        return {name for name, in self.store.sql(listing) if name.startswith(ours)}
