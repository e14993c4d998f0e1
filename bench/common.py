"""What the benchmarks share: synthetic catalogues, timing, and tables of results."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

ARCSECOND = 1 / 3600
COLUMNS = "id bigint, ra double, dec double, mag double"
# West, east, south and north. The crowded field has four square degrees.
FIELDS = {"sky": (0, 360, -90, 90), "crowded": (270, 272.3, -31, -29)}
CHUNK = 500_000
# A count and a checksum, so that no time goes in sending rows.
PAIRS = "SELECT COUNT(*), SUM(a.id + 3 * b.id) FROM {} AS a JOIN {} AS b ON {}"
WITHIN_AN_ARCSECOND = "DISTANCE(a.ra, a.dec, b.ra, b.dec) < 1.0 / 3600"
COMPARISON = ["Job", "Program", "Time", "Ratio", "CPU", "Peak memory"]
Command = list[str]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rows", type=int, default=1_000_000, help="rows in each table")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each contender")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the catalogues")
    return parser


@contextmanager
def work_folder(kept: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield kept or Path(scratch)


def sources(name: str, rows: int, field: str = "sky") -> dict[str, Any]:
    """Columns of sources all over a field, in random order. Half of those in "b" and "c" are
    sources of "a", moved by 0.4 arcsecond along each axis."""
    west, east, south, north = FIELDS[field]
    low, high = np.sin(np.radians([south, north]))
    ra, sine = np.random.default_rng(0).uniform([west, low], [east, high], (rows, 2)).T
    dec = np.degrees(np.arcsin(sine))
    random = np.random.default_rng(ord(name))
    if name != "a":
        ra += random.normal(0, 0.4 * ARCSECOND, rows) / np.cos(np.radians(dec))
        dec = np.clip(dec + random.normal(0, 0.4 * ARCSECOND, rows), -90, 90)
        ra[::2] = random.uniform(west, east, len(ra[::2]))
        order = random.permutation(rows)
        ra, dec = ra[order] % 360, dec[order]
    return {"id": np.arange(rows), "ra": ra, "dec": dec, "mag": random.uniform(10, 20, rows)}


def catalogue(folder: Path, name: str, rows: int, field: str = "sky") -> Path:
    """Those sources as a CSV file."""
    path = folder / f"{field}_{name}{rows}.csv"
    if path.exists():
        return path
    table = np.column_stack(list(sources(name, rows, field).values()))
    with path.open("w") as file:
        file.write("id,ra,dec,mag\n")
        for start in range(0, rows, CHUNK):
            part = table[start : start + CHUNK]
            file.write("%d,%.9f,%.9f,%.3f\n" * len(part) % tuple(part.ravel().tolist()))
    return path


@dataclass
class Timing:
    best: float
    worst: float
    result: object

    def __str__(self) -> str:
        return f"{self.best:.3g} s (slowest {self.worst:.3g})"


def race(contenders: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, Timing]:
    """The contenders take turns, so that a busy spell slows them all."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    results = {}
    for _ in range(repeats):
        for name, run in contenders.items():
            start = time.perf_counter()
            results[name] = run()
            seconds[name].append(time.perf_counter() - start)
    return {name: Timing(min(s), max(s), results[name]) for name, s in seconds.items()}


def check_same(results: Mapping[str, object]) -> None:
    first, *others = results.values()
    if any(result != first for result in others):
        raise SystemExit(f"the results differ: {results}")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(names: Sequence[str]) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def usage_of(command: Command) -> tuple[float, float]:
    """Runs it, and gives its peak megabytes and its seconds of CPU."""
    timed = ["/usr/bin/time", "-f", "%M %U %S", *command]
    report = subprocess.run(timed, check=True, stderr=subprocess.PIPE, text=True).stderr
    kilobytes, user, system = map(float, report.split()[-3:])
    return kilobytes / 1024, user + system


def compare(job: str, commands: dict[str, Command], repeats: int) -> None:
    """Races whole commands, and prints a row of COMPARISON for each."""
    timings = race({name: partial(usage_of, c) for name, c in commands.items()}, repeats)
    first = next(iter(timings.values()))
    for name, timing in timings.items():
        assert isinstance(timing.result, tuple)
        memory, cpu = timing.result
        ratio = f"{timing.best / first.best:.2f}"
        print_row(job, name, timing, ratio, f"{cpu:.3g} s", f"{memory:,.0f} MB")
