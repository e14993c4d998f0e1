"""CSV files to a CSV file of all their columns at 1 arcsecond, beside STILTS."""

from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from common import (
    COMPARISON,
    WITHIN_AN_ARCSECOND,
    Command,
    catalogue,
    check_same,
    compare,
    options,
    print_heading,
    work_folder,
)
from support.program import ADQLC

TWO_WAY = f"SELECT * FROM a JOIN b ON {WITHIN_AN_ARCSECOND}"
THREE_WAY = f"{TWO_WAY} JOIN c ON {WITHIN_AN_ARCSECOND.replace('b.', 'c.')}"
# With these, no two members of a match are as much as an arcsecond apart.
SIGMA, LIMIT = 0.17, 4
XMATCH = f"SELECT * FROM a, b, c WHERE XMATCH(a, b, c) < {LIMIT}"


def ours(query: str, inputs: list[Path], output: Path) -> Command:
    command = [ADQLC, "run", "-o", str(output), query]
    for name, path in zip("abc", inputs):
        command += ["-t", f"{name}={path}", "--sigma", f"{name}={SIGMA}"]
    return command


def stilts(task: str, inputs: list[Path], output: Path) -> Command:
    command = ["stilts", *task.split(), "matcher=sky", "params=1", "progress=none", f"out={output}"]
    for i, path in enumerate(inputs, 1):
        command += [f"in{i}={path}", f"ifmt{i}=csv", f"values{i}=ra dec"]
    return command


def read(path: Path, members: int) -> Any:
    """The members' four columns each, sorted by their ids."""
    table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(4 * members))
    return table[np.lexsort(table[:, ::4].T)]


def ids(table: Any) -> set[tuple[float, ...]]:
    return set(map(tuple, table[:, ::4].tolist()))


def two_way(folder: Path, rows: int, repeats: int) -> None:
    inputs = [catalogue(folder, name, rows) for name in "ab"]
    mine, theirs = folder / "ours.csv", folder / "stilts.csv"
    commands = {
        "adqlc": ours(TWO_WAY, inputs, mine),
        "stilts tmatch2": stilts("tmatch2 find=all", inputs, theirs),
    }
    compare(f"2 x {rows:,}", commands, repeats)
    a, b = read(mine, 2), read(theirs, 2)
    # STILTS keeps the magnitudes in single precision.
    if a.shape != b.shape or ids(a) != ids(b) or not np.allclose(a, b, rtol=1e-6):
        raise SystemExit("the pairs differ")


def within_limit(triples: Any) -> Any:
    ra, dec = np.radians(triples[:, 1::4]).T, np.radians(triples[:, 2::4]).T
    x = np.stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)], -1)
    squares = sum(((x[i] - x[j]) ** 2).sum(1) for i, j in combinations(range(3), 2))
    return triples[squares / 3 / np.radians(SIGMA / 3600) ** 2 < LIMIT**2]


def three_way(folder: Path, rows: int, repeats: int) -> None:
    inputs = [catalogue(folder, name, rows) for name in "abc"]
    outputs = [folder / f"{name}.csv" for name in ("ours", "xmatch", "stilts")]
    task = "tmatchn nin=3 multimode=pairs join1=match join2=match join3=match"
    commands = {
        "adqlc, DISTANCE": ours(THREE_WAY, inputs, outputs[0]),
        "adqlc, XMATCH": ours(XMATCH, inputs, outputs[1]),
        "stilts tmatchn": stilts(task, inputs, outputs[2]),
    }
    compare(f"3 x {rows:,}", commands, repeats)
    triples, matches, theirs = (read(path, 3) for path in outputs)
    check_same({"XMATCH": sorted(ids(matches)), "NumPy": sorted(ids(within_limit(triples)))})
    # STILTS gives each row one partner, so it leaves out a few where rows compete.
    left_out = ids(triples) - ids(theirs)
    uses = Counter(member for triple in ids(triples) for member in enumerate(triple))
    uncontested = [t for t in left_out if all(uses[member] == 1 for member in enumerate(t))]
    if ids(theirs) - ids(triples) or len(uncontested) > rows / 100_000:
        raise SystemExit("the triples differ")


def growth(folder: Path, rows: int, repeats: int) -> None:
    commands = {}
    for size in (rows, 10 * rows):
        inputs = [catalogue(folder, name, size) for name in "ab"]
        commands[f"adqlc, 2 x {size:,}"] = ours(TWO_WAY, inputs, folder / "ours.csv")
    compare("Growth", commands, repeats)
    with (folder / "ours.csv").open() as file:
        found = sum(1 for _ in file) - 1
    # The planted pairs that fall within 2.5 sigma, and those that meet by chance.
    expected = 5 * rows * (1 - np.exp(-(2.5**2) / 2)) + (10 * rows * np.radians(1 / 7200)) ** 2
    if abs(found - expected) > 5 * np.sqrt(expected / 20):
        raise SystemExit(f"{found} pairs, where about {expected:.0f} were planted")


def main() -> None:
    jobs = {"two-way": two_way, "three-way": three_way, "growth": growth}
    parser = options(__doc__)
    parser.add_argument("--job", choices=jobs, action="append")
    arguments = parser.parse_args()
    print_heading(COMPARISON)
    with work_folder(arguments.keep) as folder:
        for name in arguments.job or jobs:
            jobs[name](folder, arguments.rows, arguments.repeats)


if __name__ == "__main__":
    main()
