"""Runs in the Python that has LSDB, for surveys.py: makes HATS catalogues, and matches them.

survey_peers.py imported FOLDER ROWS   LSDB imports the sources of common.py as FOLDER/a and /b.
survey_peers.py galaxy FOLDER ROWS     The same with a dense galactic plane, of any size.
survey_peers.py match FOLDER           LSDB matches them for each line read, and prints its time.
"""

import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import astropy.units as u
import cdshealpix.nested as healpix
import lsdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from astropy.coordinates import Latitude, Longitude, SkyCoord
from common import ARCSECOND, sources

FINEST = 7
PARTITION_ROWS = 1_000_000
SCHEMA = pa.schema({"_healpix_29": pa.int64(), "id": pa.int64(), "ra": "f8", "dec": "f8"})
Cell = tuple[int, int, int]  # Its order, its number and its rows.


def imported(folder: Path, rows: int) -> None:
    """The two are partitioned differently, and have margins of 5 arcseconds."""
    for name, most_rows in ("a", PARTITION_ROWS), ("b", PARTITION_ROWS // 2):
        frame = pd.DataFrame(sources(name, rows))
        made = lsdb.from_dataframe(frame, partition_rows=most_rows, margin_threshold=5)
        made.write_catalog(folder / name, catalog_name=name, progress_bar=False)


def galaxy_cells(rows: int) -> list[Cell]:
    """The plane is 21 times as dense as the poles."""
    centres = SkyCoord(*healpix.healpix_to_lonlat(np.arange(12 * 4**FINEST), FINEST))
    weights = 1 + 20 * np.exp(-np.abs(centres.galactic.b.deg) / 3)
    before = np.rint(np.append(0, np.cumsum(weights)) * (rows / 2 / weights.sum())).astype(int) * 2

    def split(order: int, number: int) -> list[Cell]:
        size = 4 ** (FINEST - order)
        own = int(before[(number + 1) * size] - before[number * size])
        if own <= PARTITION_ROWS:
            return [(order, number, own)]
        return [part for i in range(4) for part in split(order + 1, 4 * number + i)]

    return [cell for face in range(12) for cell in split(0, face)]


def first_index(cell: Cell) -> int:
    return cell[1] << 2 * (29 - cell[0])


def scattered(cell: Cell, rows: int, random: Any) -> list[Any]:
    """The index, ra and dec of so many sources, anywhere in the cell."""
    steps = np.cumsum(random.exponential(size=rows + 1))
    index = first_index(cell) + (steps[:-1] / steps[-1] * 4 ** (29 - cell[0])).astype(np.int64)
    lon, lat = healpix.healpix_to_lonlat(index, 29, num_threads=1)
    return [index, lon.deg, lat.deg]


def moved(ra: Any, dec: Any, random: Any) -> list[Any]:
    """By less than 0.6 arcsecond, so perhaps into the next partition."""
    east, north = random.uniform(-0.4 * ARCSECOND, 0.4 * ARCSECOND, (2, len(ra)))
    ra, dec = (ra + east / np.cos(np.radians(dec))) % 360, np.clip(dec + north, -90, 90)
    index = healpix.lonlat_to_healpix(Longitude(ra, u.deg), Latitude(dec, u.deg), 29, num_threads=1)
    return [index.astype(np.int64), ra, dec]


def open_partition(folder: Path, cell: Cell) -> Any:
    path = folder / f"dataset/Norder={cell[0]}/Dir={cell[1] // 10_000 * 10_000}"
    path.mkdir(parents=True, exist_ok=True)
    return pq.ParquetWriter(
        path / f"Npix={cell[1]}.parquet",
        SCHEMA,
        use_dictionary=False,
        column_encoding=dict.fromkeys(["_healpix_29", "id"], "DELTA_BINARY_PACKED"),
    )


def write_rows(file: Any, first_id: int, index: Any, ra: Any, dec: Any) -> None:
    ids = np.arange(first_id, first_id + len(index))
    file.write_table(pa.table([index, ids, ra, dec], schema=SCHEMA), row_group_size=131_072)


def describe(folder: Path, cells: list[Cell], rows: int) -> None:
    pq.write_metadata(SCHEMA, folder / "dataset/_common_metadata")
    listed = "".join(f"{order},{number}\n" for order, number, _ in cells)
    (folder / "partition_info.csv").write_text("Norder,Npix\n" + listed)
    (folder / "hats.properties").write_text(
        f"obs_collection={folder.name}\ndataproduct_type=object\nhats_nrows={rows}\n"
        "hats_col_ra=ra\nhats_col_dec=dec\n"
    )


def galaxy(folder: Path, rows: int) -> None:
    """Each source of a with an even id has a partner planted in b. Neither has a margin."""
    cells = galaxy_cells(rows)
    starts = np.array([first_index(cell) for cell in cells])
    first_ids = np.append(0, np.cumsum([cell[2] for cell in cells])).tolist()
    files = [open_partition(folder / "b", cell) for cell in cells]
    strays = defaultdict(list)

    def fill(i: int) -> None:
        cell, random = cells[i], np.random.default_rng(i)
        a = scattered(cell, cell[2], random)
        with open_partition(folder / "a", cell) as file:
            write_rows(file, first_ids[i], *a)
        planted = moved(a[1][::2], a[2][::2], random)
        b = [np.append(*pair) for pair in zip(planted, scattered(cell, cell[2] // 2, random))]
        homes = np.searchsorted(starts, b[0], side="right") - 1
        for row in np.flatnonzero(homes != i):
            strays[homes[row]].append([column[row] for column in b])
        order = np.argsort(b[0], kind="stable")
        order = order[homes[order] == i]
        write_rows(files[i], first_ids[i], *(column[order] for column in b))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(fill, range(len(cells))))
    next_id = rows
    for i, file in enumerate(files):
        if strays[i]:
            write_rows(file, next_id, *map(np.array, zip(*strays[i])))
        next_id += len(strays[i])
        file.close()
    for name in "ab":
        describe(folder / name, cells, rows)
    print(f"{len(cells)} partitions; {next_id - rows} planted pairs cross an edge")


def match(folder: Path) -> None:
    for line in sys.stdin:
        start = time.perf_counter()
        a, b = (lsdb.open_catalog(folder / name) for name in "ab")
        pairs = a.crossmatch(b, radius_arcsec=1, suffixes=("_a", "_b"), suffix_method="all_columns")
        pairs.compute(progress_bar=False).to_parquet(line.strip())
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    tasks: dict[str, Any] = {task.__name__: task for task in (imported, galaxy, match)}
    tasks[sys.argv[1]](Path(sys.argv[2]), *map(int, sys.argv[3:]))
