"""Surveys with many sources on the edges of HEALPix cells, as CSV and as HATS catalogues."""

import csv

import healpy
import numpy as np

from support.program import adqlc

NAMES = ["id", "ra", "dec", "err", "pmra", "pmdec", "ref_epoch", "mag", "name"]
ARCSECOND = np.radians(1 / 3600)


def true_places(rng):
    """On corners and edges of cells, at the poles, along RA 0, in a knot, and anywhere."""
    cells = [(n, cell) for n in range(4) for cell in rng.integers(0, 12 * 4**n, 12)]
    edges = [healpy.boundaries(2**n, cell, 4, nest=True).T for n, cell in cells]
    knot = healpy.ang2vec(*rng.normal((45, 0), 0.03, (500, 2)).T, lonlat=True)
    return np.concatenate([*edges, knot, rng.normal(size=(1200, 3))])


def survey(seed, epoch):
    """Columns. Each survey sees most places once, and some twice, where they are at its epoch."""
    common = np.random.default_rng(0)
    places = true_places(common)
    places /= np.linalg.norm(places, axis=1)[:, None]
    lon, lat = np.radians(healpy.vec2ang(places, lonlat=True))
    east = np.column_stack([-np.sin(lon), np.cos(lon), 0 * lon])
    motions = common.normal(0, 20, (2, len(places))) * common.choice([1, 30], len(places))
    moved = motions[0, :, None] * east + motions[1, :, None] * np.cross(places, east)
    places += moved * (epoch - 2016) * ARCSECOND / 1000

    rng = np.random.default_rng(seed)
    seen = rng.integers(0, len(places), len(places))
    errors = rng.choice([0.3, 0.5, 2.0], len(seen))
    scatter = rng.normal(size=(len(seen), 3)) * errors[:, None] * ARCSECOND
    ra, dec = healpy.vec2ang(places[seen] + scatter, lonlat=True)
    ids = np.arange(len(seen)) + seed * 10_000
    columns = [ids, ra, dec, errors, *motions[:, seen], np.full(len(seen), float(epoch))]
    columns += [rng.uniform(10, 20, len(seen)).round(3), [f"s'{i}" for i in ids]]
    return dict(zip(NAMES, columns))


SURVEYS = {"a": survey(1, 2016), "b": survey(2, 2000), "c": survey(3, 2016)}


def write_surveys(folder):
    for name, columns in SURVEYS.items():
        with open(folder / f"{name}.csv", "w", newline="") as file:
            csv.writer(file).writerows([NAMES, *zip(*columns.values())])


def write_hats(source, target, most_rows, query="SELECT * FROM t"):
    options = ["--format=hats", "-o", target, "--partition-rows", most_rows]
    adqlc("run", "-t", f"t={source}", *options, query)
    return target


def separations(first, second):
    """Arcseconds between each row of one survey and each of the other."""
    one, other = (
        healpy.ang2vec(SURVEYS[name]["ra"], SURVEYS[name]["dec"], lonlat=True)
        for name in (first, second)
    )
    return (
        2 * np.arcsin(np.minimum(np.linalg.norm(one[:, None] - other, axis=-1) / 2, 1)) / ARCSECOND
    )


def partitions_of(catalogue):
    return sorted(catalogue.glob("dataset/Norder=*/*/*.parquet"))


def in_order(rows):
    """Doubles may differ in their last digits."""
    rounded = ([float(f"{v:.9g}") if isinstance(v, float) else v for v in row] for row in rows)
    return sorted(map(tuple, rounded), key=repr)
