"""ADQL text to an ExecPlan with each node's SQL, warm; and how that grows with the query."""

import argparse
import tempfile
from pathlib import Path

from common import print_heading, print_row
from compile import PRELOAD, output, run_rounds
from support.federations import archive, table, tableset, write_federation
from support.program import ADQLC

COLUMNS = "id long, ra double, dec double, pos_err float, mag float"
ROWS = {"Optical": 4e8, "Infrared": 2e7, "XRay": 5e5}
THREE = "Optical:sources o, Infrared:sources i, XRay:sources x"
CONE = "o.mag < 15 AND DISTANCE(x.ra, x.dec, 150, 2) < 0.1"
QUERIES = {
    "A match of three archives in a cone": f"SELECT o.id, i.id, m.p_value FROM {THREE}"
    f" WHERE XMATCH(o, i, x INTO m) < 4.5 AND {CONE}",
    "A join of three archives on a key": f"SELECT o.id, i.mag, x.mag FROM {THREE}"
    f" WHERE o.id = i.id AND i.id = x.id AND {CONE}",
    "A cone at one archive": "SELECT id FROM XRay:sources WHERE DISTANCE(ra, dec, 150, 2) < 0.1",
}


def with_subqueries(count: int) -> str:
    tests = (f"EXISTS (SELECT 1 FROM Optical:sources WHERE id = x.id + {i})" for i in range(count))
    return "SELECT x.id FROM XRay:sources x WHERE " + " AND ".join(tests)


def write_archives(path: Path) -> None:
    archives = [
        archive(
            name,
            f"postgresql://{name}.invalid/sky",
            tableset(sources=COLUMNS),
            table("sources", rows=rows, sigma="pos_err"),
        )
        for name, rows in ROWS.items()
    ]
    write_federation(path, *archives)


def print_timing(job: str, loop: list[str], query: str, rounds: int) -> None:
    seconds, steps = min(run_rounds(loop, [query], rounds))
    if not steps:
        raise SystemExit(f"not planned: {job}")
    print_row(job, f"{steps:.0f}", f"{seconds * 1e3:.3g} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000, help="plans of each small query")
    arguments = parser.parse_args()
    build = Path(ADQLC).parent
    output(["cmake", "--build", str(build), "--target", "plan_loop"], "")
    with tempfile.TemporaryDirectory() as folder:
        federation = Path(folder) / "federation.xml"
        write_archives(federation)
        loop = ["env", PRELOAD, str(build / "plan_loop"), str(federation)]
        print_heading(["Query", "Steps", "Time to plan"])
        for job, query in QUERIES.items():
            print_timing(job, loop, query, arguments.rounds)
        for count in (250, 1000, 4000):
            print_timing(
                f"{count:,} subqueries at another archive", loop, with_subqueries(count), 3
            )


if __name__ == "__main__":
    main()
