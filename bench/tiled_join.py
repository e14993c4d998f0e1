"""Two all-sky CSV files joined at 1 arcsecond in tiles, beside the same join in one piece."""

import os
import sqlite3
import subprocess
import time
from pathlib import Path

from common import (
    WITHIN_AN_ARCSECOND,
    catalogue,
    check_same,
    options,
    print_heading,
    print_row,
    work_folder,
)
from support.program import ADQLC

QUERY = f"SELECT * FROM a JOIN b ON {WITHIN_AN_ARCSECOND}"


def measure(job: str, *arguments: object) -> float:
    start = time.perf_counter()
    process = subprocess.Popen([ADQLC, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if status != 0:
        raise SystemExit(f"{job} failed")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print_row(job, f"{seconds:.3g} s", f"{cpu:.3g} s", f"{usage.ru_maxrss / 1024:.0f} MB")
    return seconds


def checksum(store: Path, query: str) -> object:
    with sqlite3.connect(store) as connection:
        return connection.execute(query).fetchall()


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--jobs", type=int, default=2, help="tiles to match at once")
    settings = parser.parse_args()
    with work_folder(settings.keep) as data, work_folder(None) as work:
        # A child's peak memory starts from this process's, so that must not hold the catalogues.
        if os.fork() == 0:
            for name in "ab":
                catalogue(data, name, settings.rows)
            os._exit(0)
        os.wait()
        sources = [f"--table={name}={catalogue(data, name, settings.rows)}" for name in "ab"]
        tiled, whole = work / "tiled.db", work / "whole.db"
        stored = [*sources, "--store", f"sqlite:{tiled}"]

        print_heading([f"{settings.rows:,} x {settings.rows:,} rows", "Time", "CPU", "Peak memory"])
        plan = [*stored, "--into=ab", "-o", work, QUERY]
        seconds = measure("crossmatch plan", "crossmatch", "plan", *plan)
        join = [*stored, work / "join.xml", "--jobs", settings.jobs]
        seconds += measure("crossmatch run join.xml", "crossmatch", "run", *join)
        measure("run, in one piece", "run", *sources, "--destination", f"sqlite:{whole}", QUERY)
        sums = {
            "tiled": checksum(tiled, "SELECT COUNT(*), SUM(a_id + 3 * b_id) FROM ab"),
            "whole": checksum(whole, "SELECT COUNT(*), SUM(id + 3 * id_2) FROM result"),
        }
        check_same(sums)
        tiles = (work / "join.xml").read_text().count("<tile ")
        print(f"\n{tiles} tiles; pairs and checksum: {sums['tiled']}")
        scale = 1e9 / settings.rows
        print(
            f"An estimate for 1e9 x 1e9 rows at this rate: {seconds * scale / 3600:.1f} hours, "
            f"and {tiled.stat().st_size * scale / 1e9:.0f} GB in the store."
        )


if __name__ == "__main__":
    main()
