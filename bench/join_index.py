"""Two tables of 250 columns: the join index beside the joined table, and expanding 50 columns
beside matching again."""

import sqlite3
from functools import partial
from pathlib import Path

import numpy as np

from common import (
    WITHIN_AN_ARCSECOND,
    catalogue,
    check_same,
    options,
    print_heading,
    print_row,
    race,
    work_folder,
)
from support.program import adqlc

MEASURES = [f"m{i}" for i in range(246)]
CHOSEN = ", ".join(name + suffix for suffix in ("", "_2") for name in MEASURES[:25])


def make_archive(folder: Path, name: str, rows: int) -> Path:
    narrow = np.loadtxt(catalogue(folder, name, rows), delimiter=",", skiprows=1)
    random = np.random.default_rng(ord(name))
    columns = ", ".join(f"{column} REAL" for column in ["ra", "dec", "mag", *MEASURES])
    path = folder / f"{name}.db"
    with sqlite3.connect(path) as connection:
        connection.execute(f"CREATE TABLE stars (id INTEGER PRIMARY KEY, {columns})")
        connection.executemany(
            f"INSERT INTO stars VALUES ({', '.join('?' * 250)})",
            (row.tolist() + random.random(len(MEASURES)).tolist() for row in narrow),
        )
    return path


def main() -> None:
    parser = options(__doc__)
    parser.set_defaults(rows=100_000)
    settings = parser.parse_args()
    with work_folder(None) as work:
        store = work / "store.db"
        sources = [f"--store=sqlite:{store}"]
        for name in "ab":
            sources.append(f"--archive={name}=sqlite:{make_archive(work, name, settings.rows)}")
        query = f"SELECT * FROM a:stars AS a JOIN b:stars AS b ON {WITHIN_AN_ARCSECOND}"

        def run(plan: str, *more: str) -> None:
            adqlc("crossmatch", "run", *sources, work / plan, *more, timeout=None)

        def chosen_columns(table: str) -> object:
            with sqlite3.connect(store) as connection:
                rows = connection.execute(f"SELECT {CHOSEN} FROM {table} ORDER BY match_id")
                return hash(tuple(rows))

        for name in ("ab", "again"):
            adqlc("crossmatch", "plan", *sources, "--into", name, "-o", work / name, query)
        run("ab/join.xml")
        joined = store.stat().st_size
        run("ab/reduce.xml")
        index = store.stat().st_size
        timings = race(
            {
                "Expand 50 columns": partial(
                    run, "ab/expand.xml", "--replace", "--columns", CHOSEN
                ),
                "Match again": partial(run, "again/join.xml", "--replace", "--jobs=2"),
            },
            settings.repeats,
        )
        check_same({table: chosen_columns(table) for table in ("ab", "again")})

    print(f"Joined: {joined / 1e6:.1f} MB. Index: {index / 1e6:.2f} MB, {index / joined:.2%}.\n")
    print_heading([f"{settings.rows:,} x {settings.rows:,} rows", "Time", "Ratio"])
    fastest = timings["Expand 50 columns"].best
    for name, timing in timings.items():
        print_row(name, timing, f"{timing.best / fastest:.1f}")


if __name__ == "__main__":
    main()
