"""Keeps a portal and a node busy with many clients, and checks their answers and their memory."""

import argparse
import itertools
import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.program import adqlc
from support.service import Service, example_tables, serving

# {0} stands before a table of the node, and {1} before the uploaded one.
QUERIES = [
    "SELECT kind, COUNT(*) FROM optical GROUP BY kind",
    "SELECT * FROM optical WHERE REGION(CIRCLE('J2000', 150, 2, 8))",
    "SELECT o.id, x.id, x.band FROM optical o, {0}xray x WHERE XMATCH(o, x) < 3",
    "SELECT x.id FROM {0}xray x, optical o WHERE XMATCH(x, !o) < 3",
    "SELECT o.id, i.quality FROM optical o JOIN {1}infrared i"
    " ON DISTANCE(o.ra, o.dec, i.ra, i.dec) < 0.0003",
]
UPLOAD = Path(__file__).parents[1] / "examples" / "infrared.csv"


def right_answers() -> dict[str, list[str]]:
    tables = example_tables("optical", "xray", "infrared")
    return {q: sorted(adqlc("run", *tables, q.format("", "")).stdout.splitlines()) for q in QUERIES}


def keep_asking(
    portal: Service, answers: dict[str, list[str]], seed: int, end: float
) -> list[tuple[float, bool]]:
    """Gives the time of each query, and whether its answer was right."""
    draw, upload, results = random.Random(seed), UPLOAD.read_bytes(), []
    while (start := time.monotonic()) < end:
        query = draw.choice(QUERIES)
        files, form = (
            ({"t": upload}, {"UPLOAD": "infrared,param:t"}) if "{1}" in query else ({}, {})
        )
        reply = portal.sync(query.format("X:", "TAP_UPLOAD."), files, FORMAT="csv", **form)
        results.append(
            (time.monotonic() - start, sorted(reply.text.splitlines()) == answers[query])
        )
    return results


def footprint(service: Service) -> str:
    process = Path("/proc") / str(service.process.pid)
    pages = int((process / "statm").read_text().split()[1])
    megabytes = pages * os.sysconf("SC_PAGE_SIZE") / 1e6
    return f"{megabytes:5.0f} MB, {len(os.listdir(process / 'fd')):3} open files"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    answers = right_answers()

    with (
        serving(*example_tables("xray")) as node,
        serving(*example_tables("optical"), f"--archive=X={node.node}") as portal,
        ThreadPoolExecutor(options.clients) as pool,
    ):
        end = time.monotonic() + options.seconds
        clients = [
            pool.submit(keep_asking, portal, answers, n, end) for n in range(options.clients)
        ]
        for sixth in range(1, 7):
            time.sleep(options.seconds / 6)
            elapsed = sixth * options.seconds / 6
            print(f"{elapsed:4.0f} s   portal {footprint(portal)}   node {footprint(node)}")
        times, verdicts = zip(*itertools.chain.from_iterable(c.result() for c in clients))
        print(f"  idle   portal {footprint(portal)}   node {footprint(node)}")

    print(f"{len(times)} queries, {verdicts.count(False)} wrong or refused")
    print(f"median {statistics.median(times):.2f} s, longest {max(times):.2f} s")
    raise SystemExit(not all(verdicts))


if __name__ == "__main__":
    main()
