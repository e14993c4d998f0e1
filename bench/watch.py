"""Times standing cones on PostgreSQL against the same queries one by one, and the plan cache."""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
from common import check_same, print_heading, print_row, race
from matches import empty_database
from support.databases import Database
from support.program import adqlc, batch

CONE = "SELECT id FROM alerts WHERE DISTANCE(ra, dec, {:.6f}, {:.6f}) < 0.02"
FIRST, LAST = "1111111111111", "2222222222222"
MATCH = (
    "SELECT o.id, i.id, m.p_value FROM Optical:sources o, Infrared:sources i, XRay:sources x"
    " WHERE XMATCH(o, i, x INTO m) < 4.5 AND o.mag < {} AND DISTANCE(x.ra, x.dec, {}, 2) < 0.1"
)
Events = list[tuple[int, int]]


class Survey:
    """A table of alerts all over the sky with a zone index, and cones that watch it."""

    def __init__(self, database: Database, folder: Path, cones: int, rows: int) -> None:
        self.database, self.rows = database, 0
        database.create_table("alerts", "id bigint primary key, ra double, dec double")
        database.sql("SET jit = off; SELECT setseed(0)")
        self.grow(rows)
        database.sql(adqlc("schema", "--sky-index", "--db", database.url, "alerts").stdout)
        ra, sine = np.random.default_rng(0).uniform([0, -1], [360, 1], (cones, 2)).T
        queries = [CONE.format(*centre) for centre in zip(ra, np.degrees(np.arcsin(sine)))]
        self.options = ["--state", str(folder), "--db", database.url]
        lines = [json.dumps({"name": str(i), "query": query}) for i, query in enumerate(queries)]
        start = time.perf_counter()
        adqlc(
            "watch",
            "add",
            "--batch",
            "--cursor",
            "alerts=id",
            *self.options,
            stdin="\n".join(lines),
        )
        print(f"\nAdding {cones:,} cones takes {time.perf_counter() - start:.2g} s.\n")
        self.poll()
        self.queries = queries

    @cached_property
    def statements(self) -> list[str]:
        ranged = [f"{query} AND id BETWEEN {FIRST} AND {LAST}" for query in self.queries]
        return [answer.sql for answer in batch("translate", ranged, "--db", self.database.url)]

    def grow(self, count: int) -> None:
        self.newest = (self.rows + 1, self.rows + count)
        self.database.sql(
            "INSERT INTO alerts SELECT id, 360 * random(), degrees(asin(2 * random() - 1))"
            f" FROM generate_series{self.newest} AS id; ANALYZE alerts"
        )
        self.rows += count

    def poll(self) -> tuple[float, Events]:
        """The whole command, from starting the program to its last event."""
        start = time.perf_counter()
        printed = adqlc("watch", "poll", *self.options).stdout
        seconds = time.perf_counter() - start
        events = map(json.loads, printed.splitlines())
        return seconds, sorted((int(event["name"]), event["row"]["id"]) for event in events)

    def one_by_one(self) -> tuple[float, Events]:
        """The statements are translated beforehand, and sent over one open connection."""
        first, last = map(str, self.newest)
        statements = [sql.replace(FIRST, first).replace(LAST, last) for sql in self.statements]
        cursor = self.database.connection.cursor()
        events: Events = []
        start = time.perf_counter()
        for number, statement in enumerate(statements):
            cursor.execute(statement)
            events += [(number, row[0]) for row in cursor.fetchall()]
        return time.perf_counter() - start, sorted(events)


@contextmanager
def new_survey(cones: int, rows: int) -> Iterator[Survey]:
    with empty_database("postgres") as database, tempfile.TemporaryDirectory() as folder:
        yield Survey(database, Path(folder), cones, rows)


def by_batch_size(survey: Survey, rows: int, repeats: int) -> None:
    """Ten batches bring all the rows. The other sizes show the curve. Times are means."""
    print_heading(
        ["New rows in a batch", "Batches", "Events", "Poll", "One by one", "Times as fast"]
    )
    sizes = {rows // 100: repeats, rows // 10: 10, rows: repeats, 3 * rows: repeats}
    for count, batches in sizes.items():
        ours, theirs, found = 0.0, 0.0, 0
        for _ in range(batches):
            survey.grow(count)
            (poll, events), (peer, expected) = survey.poll(), survey.one_by_one()
            check_same({"poll": events, "one by one": expected})
            ours, theirs, found = ours + poll, theirs + peer, found + len(events)
        times = f"{ours / batches:.3f} s", f"{theirs / batches:.2f} s"
        print_row(f"{count:,}", batches, found, *times, f"{theirs / ours:.0f}")


def by_table_size(survey: Survey, rows: int) -> None:
    """For a minute after rows arrive, each poll counts them again to find late ones."""

    def poll_of(count: int) -> str:
        times = []
        for _ in range(5):
            survey.grow(count)
            times.append(survey.poll()[0])
        return f"{statistics.median(times):.3f} s"

    print_heading(["Rows in the table", "Poll just after loading", "A minute later"])
    for size in (rows, 5 * rows, 25 * rows):
        survey.grow(max(size - survey.rows, 1))
        survey.poll()
        at_once = poll_of(rows // 100)
        time.sleep(61)
        print_row(f"{size:,}", at_once, poll_of(rows // 100))


def plan_cache(count: int, repeats: int) -> None:
    queries = [MATCH.format(15 + i / count, 150 + i / count) for i in range(count)]

    def planned(*options: str) -> int:
        options += ("--federation", "examples/federation.xml")
        return sum(answer.ok for answer in batch("plan", queries, *options))

    timings = race({"Afresh": planned, "Cached": lambda: planned("--plan-cache", "10")}, repeats)
    check_same({"all": count} | {name: timing.result for name, timing in timings.items()})
    print_heading(["Planning", "A query", "Times as fast"])
    for name, timing in timings.items():
        ratio = timings["Afresh"].best / timing.best
        print_row(name, f"{1000 * timing.best / count:.2f} ms", f"{ratio:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cones", type=int, default=10_000)
    parser.add_argument("--rows", type=int, default=100_000, help="rows at first, and new rows")
    parser.add_argument("--repeats", type=int, default=2, help="runs of each contender")
    arguments = parser.parse_args()
    cones, rows = arguments.cones, arguments.rows
    plan_cache(max(cones // 20, 10), arguments.repeats)
    with new_survey(cones, rows) as survey:
        by_batch_size(survey, rows, arguments.repeats)
    with new_survey(cones, rows) as survey:
        by_table_size(survey, rows)


if __name__ == "__main__":
    main()
