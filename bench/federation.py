"""A few local sources against two large archives: planned, fetched whole, and in one database."""

import json
import os
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from common import (
    COLUMNS,
    catalogue,
    check_same,
    options,
    print_heading,
    print_row,
    race,
    work_folder,
)
from support.databases import ServerDatabase
from support.program import ADQLC, adqlc
from support.servers import servers_in

MATCH = (
    "SELECT m.id, b.id, b.mag, c.id, c.mag FROM mine m, {b} b, {c} c"
    " WHERE XMATCH(XPOS(m.ra, m.dec, 0.1), XPOS(b.ra, b.dec, 0.4), XPOS(c.ra, c.dec, 0.4)) < 4"
)


def load(database: Any, name: str, path: Path) -> None:
    database.create_table(name, COLUMNS)
    with path.open() as file:
        database.connection.cursor().copy_expert(f"COPY {name} FROM STDIN CSV HEADER", file)
    database.sql(adqlc("schema", "--db", database.url, "--sky-index", name).stdout)
    database.sql("VACUUM ANALYZE")


def run(report: Path, *arguments: str) -> list[list[str]]:
    return sorted(adqlc("run", "--report", report, *arguments).csv)


def rows_shipped(report: Path) -> int:
    return int(json.loads(report.read_text())["rows_shipped"])


def compare(folder: Path, archives: list[str], one_url: str, rows: int, repeats: int) -> None:
    mine = folder / "mine.csv"
    with catalogue(folder, "a", rows).open() as file:
        mine.write_text("".join(file.readline() for _ in range(rows // 100 + 1)))
    federated = [*archives, "-t", f"mine={mine}", MATCH.format(b="B:b", c="C:c")]
    ways = {
        "As planned": federated,
        "Both archives fetched": ["--strategy", "fetch", *federated],
        "One database": ["--db", one_url, "-t", f"mine={mine}", MATCH.format(b="b", c="c")],
    }
    reports = {name: folder / f"report{i}.json" for i, name in enumerate(ways)}
    timings = race({name: partial(run, reports[name], *ways[name]) for name in ways}, repeats)
    check_same({name: timing.result for name, timing in timings.items()})
    print_heading(["Method", "Rows shipped", "Time", "Beside the plan"])
    for name, timing in timings.items():
        ratio = timing.best / timings["As planned"].best
        print_row(name, f"{rows_shipped(reports[name]):,}", timing, f"{ratio:.2f}")


def measure_memory(folder: Path, archives: list[str], rows: int) -> None:
    """Rows go from one archive into the other, and from there to a file."""
    print_heading(["Rows shipped", "Peak memory"])
    report = folder / "report.json"
    for count in (rows // 10, rows):
        query = f"SELECT b.*, c.mag FROM B:b b JOIN C:c c ON b.id = c.id WHERE b.id < {count}"
        command = [ADQLC, "run", *archives, "--strategy=chain", "--order=B", f"--report={report}"]
        # A child of this process would start with this process's peak.
        timed = ["/usr/bin/time", "-f%M", *command, "-o", str(folder / "rows.csv"), query]
        kilobytes = subprocess.run(timed, check=True, capture_output=True).stderr.split()[-1]
        print_row(f"{rows_shipped(report):,}", f"{int(kilobytes) / 1024:.0f} MB")


def main() -> None:
    arguments = options(__doc__).parse_args()
    server = servers_in(os.environ["ADQLC_SERVERS"])["postgres"].start()
    with work_folder(arguments.keep) as folder, ExitStack() as stack:
        # The second holds both tables, so that it can also be the one database.
        first, second = ServerDatabase("postgres", server), ServerDatabase("postgres", server)
        stack.callback(first.drop)
        stack.callback(second.drop)
        for database, name in ((first, "b"), (second, "b"), (second, "c")):
            load(database, name, catalogue(folder, name, arguments.rows))
        archives = [f"--archive=B={first.url}", f"--archive=C={second.url}"]
        compare(folder, archives, second.url, arguments.rows, arguments.repeats)
        print()
        measure_memory(folder, archives, arguments.rows)


if __name__ == "__main__":
    main()
