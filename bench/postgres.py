"""Our SQL beside Q3C on one PostgreSQL, in one session: joins, matches and cones."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from common import (
    COLUMNS,
    PAIRS,
    WITHIN_AN_ARCSECOND,
    catalogue,
    check_same,
    options,
    print_heading,
    print_row,
    race,
    work_folder,
)
from plot import plot_growth
from support.databases import ServerDatabase
from support.program import adqlc, batch
from support.servers import servers_in

Q3C_JOIN = "q3c_join(a.ra, a.dec, b.ra, b.dec, 1.0 / 3600)"
# Errors run from 0.1 to 0.5 arcsecond. Q3C searches as far as the greatest could need.
ERROR = "0.1 + (mag - 10) / 25"
XMATCH = "XMATCH(XPOS(a.ra, a.dec, a.err), XPOS(b.ra, b.dec, b.err)) < 3.5"
Q3C_XMATCH = (
    "q3c_join(a.ra, a.dec, b.ra, b.dec, 2.475 / 3600) AND "
    "q3c_dist(a.ra, a.dec, b.ra, b.dec) * 3600 < 3.5 * SQRT(a.err * a.err + b.err * b.err)"
)
CONE = "SELECT COUNT(*), SUM(id) FROM {} WHERE {}"
CENTRES = [(i * 3.6 + 0.01, (i * 37) % 170 - 85) for i in range(100)]


def load_bare_and_for_q3c(database: Any, name: str, path: Path) -> None:
    database.create_table(name, COLUMNS)
    with path.open() as file:
        database.connection.cursor().copy_expert(f"COPY {name} FROM STDIN CSV HEADER", file)
    database.sql(
        f"ALTER TABLE {name} ADD err FLOAT8 GENERATED ALWAYS AS ({ERROR}) STORED;"
        f"CREATE TABLE {name}_q3c AS TABLE {name};"
        f"CREATE INDEX {name}_ipix ON {name}_q3c (q3c_ang2ipix(ra, dec));"
        f"CLUSTER {name}_q3c USING {name}_ipix"
    )


def load(database: Any, folder: Path, rows: int) -> None:
    """Each catalogue bare, and clustered on each kind of index."""
    database.sql("CREATE EXTENSION q3c; SET maintenance_work_mem = '256MB'")
    for name in "ab":
        load_bare_and_for_q3c(database, name, catalogue(folder, name, rows))
        load_bare_and_for_q3c(database, f"{name}_crowded", catalogue(folder, name, rows, "crowded"))
        database.sql(f"CREATE TABLE {name}_zoned AS TABLE {name}")
        database.sql(adqlc("schema", "--db", database.url, "--sky-index", f"{name}_zoned").stdout)
    database.sql("CREATE TABLE few AS SELECT * FROM a WHERE id % 100 = 1")
    database.sql("VACUUM ANALYZE")


def run_all(database: Any, statements: list[str]) -> list[object]:
    return [database.sql(statement) for statement in statements]


def compare(
    database: Any, job: str, q3c: list[str], ours: dict[str, list[str]], runs: int
) -> dict[str, float]:
    """`q3c` is SQL, and `ours` is ADQL. Prints the timings, and gives the best of each."""
    statements = {"Q3C": q3c}
    for name, queries in ours.items():
        statements[name] = [a.sql for a in batch("translate", queries, "--db", database.url)]
    timings = race({n: partial(run_all, database, s) for n, s in statements.items()}, runs)
    check_same({name: timing.result for name, timing in timings.items()})
    for name, timing in timings.items():
        print_row(job, name, timing, f"{timings['Q3C'].best / timing.best:.2f}")
    return {name: timing.best for name, timing in timings.items()}


def our_join(first: str, second: str) -> list[str]:
    return [PAIRS.format(first, second, WITHIN_AN_ARCSECOND)]


def compare_whole_joins(database: Any, rows: int, repeats: int) -> dict[str, float]:
    q3c = [PAIRS.format("a_q3c", "b_q3c", Q3C_JOIN)]
    ours = {
        "adqlc, no index": our_join("a", "b"),
        "adqlc, zone index": our_join("a_zoned", "b_zoned"),
    }
    return compare(database, f"{rows:,} x {rows:,}", q3c, ours, repeats)


def compare_harder_joins(database: Any, repeats: int) -> None:
    q3c = [PAIRS.format("a_crowded_q3c", "b_crowded_q3c", Q3C_JOIN)]
    ours = our_join("a_crowded", "b_crowded")
    compare(database, "The same in a crowded field", q3c, {"adqlc, no index": ours}, repeats)
    q3c = [PAIRS.format("a_q3c", "b_q3c", Q3C_XMATCH)]
    ours = [PAIRS.format("a", "b", XMATCH)]
    compare(database, "XMATCH, an error for each row", q3c, {"adqlc, no index": ours}, repeats)


def compare_searches(database: Any, rows: int, repeats: int) -> None:
    q3c = [PAIRS.format("few", "b_q3c", Q3C_JOIN)]
    job = f"{rows // 100:,} x {rows:,}"
    compare(database, job, q3c, {"adqlc, zone index": our_join("few", "b_zoned")}, 3 * repeats)
    for radius in (0.01, 1):
        circles = [f"ra, dec, {ra}, {dec}" for ra, dec in CENTRES]
        q3c = [CONE.format("b_q3c", f"q3c_radial_query({c}, {radius})") for c in circles]
        cones = [CONE.format("b_zoned", f"DISTANCE({c}) < {radius}") for c in circles]
        compare(database, f"100 cones of {radius}°", q3c, {"adqlc, zone index": cones}, repeats)


@contextmanager
def loaded_database(folder: Path, rows: int) -> Iterator[Any]:
    server = servers_in(os.environ["ADQLC_SERVERS"])["postgres"].start()
    database = ServerDatabase("postgres", server)
    try:
        load(database, folder, rows)
        yield database
    finally:
        database.drop()


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--plot", type=Path, help="join smaller tables too, and draw the times")
    arguments = parser.parse_args()
    percentages = [3, 10, 30, 100] if arguments.plot else [100]
    seconds: dict[str, dict[int, float]] = {}
    print_heading(["Job", "Method", "Time", "Speed beside Q3C"])
    with work_folder(arguments.keep) as folder:
        for rows in (arguments.rows * percentage // 100 for percentage in percentages):
            with loaded_database(folder, rows) as database:
                for name, best in compare_whole_joins(database, rows, arguments.repeats).items():
                    seconds.setdefault(name, {})[rows] = best
                if rows == arguments.rows:
                    compare_harder_joins(database, arguments.repeats)
                    compare_searches(database, rows, arguments.repeats)
    if arguments.plot:
        plot_growth(
            arguments.plot, "Two catalogues joined within 1 arcsecond on PostgreSQL", seconds
        )


if __name__ == "__main__":
    main()
