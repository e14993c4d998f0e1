"""Queries on Parquet and CSV files, beside SciPy, NumPy, DuckDB's client and astropy."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from common import (
    COMPARISON,
    WITHIN_AN_ARCSECOND,
    Command,
    check_same,
    compare,
    options,
    print_heading,
    work_folder,
)
from support.embedded import DUCKDB, duckdb
from support.peers import PEER_ENVIRONMENT, PEER_PYTHON
from support.program import ADQLC

HERE = Path(__file__).parent
# ADQL that DuckDB takes as it is.
PLAIN_QUERIES = {
    "Grouping": "SELECT FLOOR(dec) AS band, COUNT(*) AS n, MAX(mag) AS m FROM a GROUP BY 1",
    "Sorting": "SELECT * FROM a ORDER BY mag, id",
    "A lookup": "SELECT * FROM a WHERE id = 12345",
    "A lookup for each row": "SELECT id, (SELECT b.mag FROM b WHERE b.id = a.id) AS m FROM a",
    "An equi-join": "SELECT a.id, a.ra, b.dec, b.mag FROM a JOIN b ON a.id = b.id",
}


def peer(*arguments: object) -> Command:
    return [str(PEER_PYTHON), str(HERE / "columnar_peers.py"), *map(str, arguments)]


def ours(query: str, output: Path, *more: str, **tables: Path) -> Command:
    files = [f"-t{name}={path}" for name, path in tables.items()]
    return [ADQLC, "run", *files, *more, "-o", str(output), query]


@dataclass
class Jobs:
    folder: Path
    rows: int
    repeats: int

    def catalogue(self, names: str, kind: str = "parquet") -> Path:
        path = self.folder / f"{names}{self.rows}_with_errors.{kind}"
        if not path.exists() and kind == "parquet":
            subprocess.run(peer("make", names, self.rows, path), check=True)
        elif not path.exists():
            duckdb(f"COPY (FROM '{self.catalogue(names)}') TO '{path}'")
        return path

    def outputs(self, kind: str = "parquet") -> tuple[Path, Path]:
        return self.folder / f"ours.{kind}", self.folder / f"theirs.{kind}"

    def check(self, kind: str = "parquet") -> None:
        """Both wrote the same rows, in any order."""
        digest = (
            "SELECT count(*), sum(hash(*COLUMNS(*))) FROM (SELECT COLUMNS(*)::DOUBLE FROM '{}')"
        )
        check_same({path.name: duckdb(digest.format(path)) for path in self.outputs(kind)})

    def match(self) -> None:
        a, b, (mine, theirs) = self.catalogue("a"), self.catalogue("b"), self.outputs()
        join, by_errors = "SELECT * FROM a JOIN b ON ", self.folder / "xmatch.parquet"
        errors = ["--sigma", "a=err", "--sigma", "b=err"]
        one_to_one = ["--within=1arcsec", "-o", str(self.folder / "best.parquet")]
        commands = {
            "adqlc, DISTANCE": ours(join + WITHIN_AN_ARCSECOND, mine, a=a, b=b),
            "adqlc, XMATCH": ours(join + "XMATCH(a, b) < 3.5", by_errors, *errors, a=a, b=b),
            "adqlc match": [ADQLC, "match", str(a), str(b), *one_to_one],
            "pyarrow with SciPy": peer("match", a, b, theirs),
        }
        compare(f"A match, 2 x {self.rows:,}", commands, self.repeats)
        self.check()

    def friends(self) -> None:
        both, (mine, theirs) = self.catalogue("ab"), self.outputs()
        query = "SELECT MIN(id) AS id, COUNT(*) AS n FROM a GROUP BY XMATCH(a) < 3"
        commands = {
            "adqlc": ours(query, mine, "--sigma", "a=0.25", a=both),
            "pyarrow with SciPy": peer("friends", both, 3 * 0.25 * 2**0.5, theirs),
        }
        compare(f"Friends of friends, {2 * self.rows:,}", commands, self.repeats)
        self.check()

    def polygon(self) -> None:
        a, (mine, theirs) = self.catalogue("a"), self.outputs()
        turns, reach = np.arange(200) * np.pi / 100, 25 + 4 * (np.arange(200) % 2)
        corners = np.column_stack([40 + reach * np.cos(turns), reach * np.sin(turns)]).round(5)
        shape = f"POLYGON({', '.join(map(str, corners.ravel()))})"
        commands = {
            "adqlc": ours(
                f"SELECT * FROM a WHERE CONTAINS(POINT(ra, dec), {shape}) = 1", mine, a=a
            ),
            "pyarrow with NumPy": peer("polygon", a, json.dumps(corners.tolist()), theirs),
        }
        compare(f"200 vertices, {self.rows:,}", commands, self.repeats)
        self.check()

    def plain(self) -> None:
        for kind in "parquet", "csv":
            a, b = self.catalogue("a", kind), self.catalogue("b", kind)
            mine, theirs = self.outputs(kind)
            for job, query in PLAIN_QUERIES.items():
                on_files = query.replace("FROM a", f"FROM '{a}' a").replace(" b ", f" '{b}' b ")
                tables = {"a": a, "b": b} if " b " in query else {"a": a}
                commands = {
                    "adqlc": ours(query, mine, **tables),
                    "duckdb": [str(DUCKDB), "-no-init", "-c", f"COPY ({on_files}) TO '{theirs}'"],
                }
                compare(f"{job}, {self.rows:,}, {kind}", commands, self.repeats)
                self.check(kind)

    def python(self) -> None:
        subprocess.run(peer("in_memory", self.rows, self.repeats), check=True)

    def analysis(self) -> None:
        script = HERE / "analysis_peers.py"
        subprocess.run([PEER_PYTHON, script, str(self.rows), str(self.repeats)], check=True)


def main() -> None:
    names = ["match", "friends", "polygon", "plain", "python", "analysis"]
    parser = options(__doc__)
    parser.add_argument("--job", choices=names, action="append")
    arguments = parser.parse_args()
    os.environ["PYTHONPATH"] = f"{PEER_ENVIRONMENT['PYTHONPATH']}:{HERE}"
    print_heading(COMPARISON)
    with work_folder(arguments.keep) as folder:
        for name in arguments.job or names:
            getattr(Jobs(folder, arguments.rows, arguments.repeats), name)()


if __name__ == "__main__":
    main()
