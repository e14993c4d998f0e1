"""What an astronomer would write with pyarrow, SciPy and NumPy. It runs in conda-forge's Python."""

import json
import sys
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def unit_vectors(ra: Any, dec: Any) -> Any:
    ra, dec = np.radians(ra), np.radians(dec)
    ring = np.cos(dec)
    return np.column_stack([ring * np.cos(ra), ring * np.sin(ra), np.sin(dec)])


def tree_of(table: Any) -> Any:
    from scipy.spatial import cKDTree

    # These are its fast settings.
    vectors = unit_vectors(table["ra"].to_numpy(), table["dec"].to_numpy())
    return cKDTree(vectors, balanced_tree=False, compact_nodes=False)


def chord(arcseconds: float) -> float:
    return float(2 * np.sin(np.radians(arcseconds / 7200)))


def match(first: str, second: str, output: str) -> None:
    a, b = pq.read_table(first), pq.read_table(second)
    pairs = tree_of(a).sparse_distance_matrix(tree_of(b), chord(1), output_type="ndarray")
    columns = a.take(pairs["i"]).columns + b.take(pairs["j"]).columns
    names = a.column_names + [f"{name}_2" for name in b.column_names]
    pq.write_table(pa.table(columns, names), output)


def friends(path: str, arcseconds: str, output: str) -> None:
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    table = pq.read_table(path, columns=["id", "ra", "dec"])
    pairs = tree_of(table).query_pairs(chord(float(arcseconds)), output_type="ndarray")
    links = coo_matrix((np.ones(len(pairs), bool), tuple(pairs.T)), (len(table),) * 2)
    labelled = table.append_column("group", [connected_components(links, directed=False)[1]])
    groups = labelled.group_by("group").aggregate([("id", "min"), ("id", "count")])
    pq.write_table(groups.select(["id_min", "id_count"]).rename_columns(["id", "n"]), output)


def polygon(path: str, vertices: str, output: str) -> None:
    """Counts crossings in the gnomonic projection, where edges are straight, for the rows in the
    polygon's bounding circle."""
    table = pq.read_table(path)
    points = unit_vectors(table["ra"].to_numpy(), table["dec"].to_numpy())
    corners = unit_vectors(*np.array(json.loads(vertices)).T)
    centre = corners.mean(0) / np.linalg.norm(corners.mean(0))
    plane = np.linalg.svd(centre[None])[2][1:].T
    near = np.flatnonzero(points @ centre >= (corners @ centre).min())
    x, y = (points[near] @ plane).T / (points[near] @ centre)
    flat = corners @ plane / (corners @ centre)[:, None]
    inside = np.zeros(len(near), bool)
    for (x0, y0), (x1, y1) in zip(flat, np.roll(flat, 1, 0)):
        inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * ((x1 - x0) / (y1 - y0)))
    pq.write_table(table.take(near[inside]), output)


def make(names: str, rows: str, output: str) -> None:
    """The catalogues with these one-letter names, one after another, with errors in arcseconds."""
    from common import sources

    table = pa.concat_tables([pa.table(sources(name, int(rows))) for name in names])
    errors = np.random.default_rng(1).uniform(0.1, 0.3, len(table)).round(3)
    columns = [np.arange(len(table)), table["ra"], table["dec"], errors, np.round(table["mag"], 3)]
    pq.write_table(pa.table(columns, ["id", "ra", "dec", "err", "mag"]), output)


def in_memory(rows: str, repeats: str) -> None:
    from astropy.coordinates import SkyCoord, search_around_sky
    from astropy.table import Table, hstack
    from astropy.units import arcsec

    import adqlc
    from common import WITHIN_AN_ARCSECOND, check_same, print_row, race, sources

    a, b = (Table(sources(name, int(rows))) for name in "ab")
    arrow = {"a": pa.table(dict(a.columns)), "b": pa.table(dict(b.columns))}
    query = f"SELECT * FROM a JOIN b ON {WITHIN_AN_ARCSECOND}"

    def with_astropy() -> int:
        first, second = (SkyCoord(t["ra"], t["dec"], unit="deg") for t in (a, b))
        i, j, *_ = search_around_sky(first, second, 1 * arcsec)
        return len(hstack([a[i], b[j]]))

    contenders = {
        "adqlc, astropy tables": lambda: len(adqlc.run(query, {"a": a, "b": b})),
        "adqlc, Arrow tables": lambda: len(pa.table(adqlc.run(query, arrow, result="arrow"))),
        "search_around_sky": with_astropy,
    }
    timings = race(contenders, int(repeats))
    check_same({name: timing.result for name, timing in timings.items()})
    ours = next(iter(timings.values())).best
    for name, timing in timings.items():
        print_row(
            f"In memory, 2 x {int(rows):,}", name, timing, f"{timing.best / ours:.2f}", "", ""
        )


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
