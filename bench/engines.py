"""The same join at 1 arcsecond on MySQL, MariaDB and SQLite, with no index, at two sizes."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from common import (
    ARCSECOND,
    COLUMNS,
    PAIRS,
    WITHIN_AN_ARCSECOND,
    Timing,
    catalogue,
    check_same,
    options,
    print_heading,
    print_row,
    race,
    work_folder,
)
from support.databases import ServerDatabase, SqliteDatabase
from support.servers import servers_in

ENGINES = ["mysql", "mariadb", "sqlite"]


def read(path: Path) -> Any:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def pairs_by_tree(tables: list[Any]) -> list[int]:
    """The count and checksum of PAIRS, from SciPy's k-d tree."""
    trees = []
    for table in tables:
        ra, dec = np.radians(table[:, 1:3]).T
        points = [np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)]
        trees.append(cKDTree(np.column_stack(points), balanced_tree=False))
    chord = 2 * np.sin(np.radians(ARCSECOND) / 2)
    pairs = trees[0].sparse_distance_matrix(trees[1], chord, output_type="ndarray")
    return [len(pairs), int((pairs["i"] + 3 * pairs["j"]).sum())]


def pairs_by_sql(database: Any, sql: str) -> list[int]:
    return [int(value) for value in database.sql(sql)[0]]


def measure(engine: str, folder: Path, tables: list[Any], repeats: int) -> Timing:
    if engine == "sqlite":
        database = SqliteDatabase(folder)
    else:
        database = ServerDatabase(engine, servers_in(os.environ["ADQLC_SERVERS"])[engine].start())
    try:
        for name, table in zip("ab", tables):
            database.create_table(name, COLUMNS, table.tolist())
        sql = database.translate(PAIRS.format("a", "b", WITHIN_AN_ARCSECOND))
        join = partial(pairs_by_sql, database, sql)
        return race({engine: join}, repeats)[engine]
    finally:
        database.drop()


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--engine", choices=ENGINES, action="append")
    arguments = parser.parse_args()
    sizes = [arguments.rows // 10, arguments.rows]
    print_heading(["Engine", *(f"{n:,} x {n:,}" for n in sizes), "Ratio", "Sources a second"])
    with work_folder(arguments.keep) as folder:
        data = [[read(catalogue(folder, name, rows)) for name in "ab"] for rows in sizes]
        expected = [pairs_by_tree(tables) for tables in data]
        for engine in arguments.engine or ENGINES:
            runs = [measure(engine, folder, tables, arguments.repeats) for tables in data]
            check_same({engine: [run.result for run in runs], "SciPy": expected})
            small, large = (run.best for run in runs)
            rate = f"{round(arguments.rows / large, -3):,.0f}"
            print_row(engine, f"{small:.3g} s", f"{large:.3g} s", f"{large / small:.1f}", rate)


if __name__ == "__main__":
    main()
