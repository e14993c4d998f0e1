"""Every format, read and written, and each interface, on tables from 100 rows to 150 columns."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import (
    WITHIN_AN_ARCSECOND,
    catalogue,
    options,
    print_heading,
    print_row,
    race,
    work_folder,
)
from support.program import ADQLC
from support.service import serving

sys.path.insert(0, str(Path(ADQLC).parent / "python"))

import adqlc  # noqa: E402

FORMATS = ["parquet", "fits", "csv", "ecsv", "b2vot", "vot", "csv.gz"]
WIDE = ", ".join(f"mag * {i} AS c{i}" for i in range(1, 146))
QUERIES = {
    "A cone": "SELECT * FROM a WHERE DISTANCE(ra, dec, 10, 20) < 1",
    "A match": f"SELECT a.id, b.id AS other FROM a JOIN b ON {WITHIN_AN_ARCSECOND}",
    "The best partner": f"SELECT a.id, b.id AS other FROM a LEFT JOIN b ON {WITHIN_AN_ARCSECOND} "
    "BEST BY DISTANCE(a.ra, a.dec, b.ra, b.dec)",
    "Friends of friends": "SELECT COUNT(*) FROM a GROUP BY XMATCH(XPOS(ra, dec, 0.3)) < 3",
}


def run(query: str, output: Path, **tables: Path) -> None:
    files = [f"-t{name}={path}" for name, path in tables.items()]
    subprocess.run([ADQLC, "run", *files, "-o", output, query], check=True)


def seconds(repeats: int, *jobs: Callable[[], object]) -> list[str]:
    timings = race({str(i): job for i, job in enumerate(jobs)}, repeats)
    return [f"{timing.best:.2g} s" for timing in timings.values()]


def formats(folder: Path, rows: int, repeats: int) -> None:
    narrow, wide, scratch = (folder / f"{name}.parquet" for name in ("narrow", "wide", "scratch"))
    source = catalogue(folder, "a", rows)
    run("SELECT *, 'J' || id AS name FROM a", narrow, a=source)
    run(f"SELECT *, {WIDE} FROM a WHERE id < {rows // 10}", wide, a=narrow)
    print_heading(["Format", "Write", "Read", "Write, wide", "Read, wide", "Read 3 of 150"])
    for kind in FORMATS:
        thin, thick = folder / f"thin.{kind}", folder / f"thick.{kind}"
        jobs = [
            partial(run, "SELECT * FROM a", thin, a=narrow),
            partial(run, "SELECT * FROM a", scratch, a=thin),
            partial(run, "SELECT * FROM a", thick, a=wide),
            partial(run, "SELECT * FROM a", scratch, a=thick),
            partial(run, "SELECT id, ra, c99 FROM a", scratch, a=thick),
        ]
        print_row(kind, *seconds(repeats, *jobs))


def interfaces(folder: Path, rows: int, repeats: int) -> None:
    print_heading(["Query", "Tables", "Command", "Python", "serve"])
    # The crowded field has a source for every 13 square arcseconds if there are 1,000,000.
    crowded = "id, ra / 360 + 9.5 AS ra, SIN(RADIANS(dec)) / 2 + 20 AS dec, mag"
    for size, columns, label in (100, "*", ""), (rows, "*", ""), (rows, crowded, ", crowded"):
        tables = {name: folder / f"{name}.parquet" for name in "ab"}
        for name, path in tables.items():
            run(f"SELECT {columns} FROM a", path, a=catalogue(folder, name, size))
        files = [f"-t{name}={path}" for name, path in tables.items()]
        with serving(*files, "--max-rows", rows) as service:

            def served(query: str) -> None:
                if service.sync(query, FORMAT="parquet", MAXREC=rows).status != 200:
                    raise SystemExit(f"the service refused {query}")

            for job, query in QUERIES.items():
                command = partial(run, query, folder / "scratch.parquet", **tables)
                jobs = command, partial(adqlc.run, query, tables), partial(served, query)
                print_row(job, f"{size:,}{label}", *seconds(repeats, *jobs))


def main() -> None:
    jobs = {"formats": formats, "interfaces": interfaces}
    parser = options(__doc__)
    parser.add_argument("--job", choices=jobs, action="append")
    arguments = parser.parse_args()
    with work_folder(arguments.keep) as folder:
        for name in arguments.job or jobs:
            jobs[name](folder, arguments.rows, arguments.repeats)


if __name__ == "__main__":
    main()
