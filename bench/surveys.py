"""Whole surveys as HATS catalogues: beside LSDB, at scale, and through `adqlc crossmatch`."""

import shutil
import subprocess
import sys
from pathlib import Path

from common import (
    COMPARISON,
    WITHIN_AN_ARCSECOND,
    Command,
    catalogue,
    check_same,
    compare,
    options,
    print_heading,
    print_row,
    race,
    usage_of,
    work_folder,
)
from support.peers import LSDB_PYTHON
from support.program import ADQLC, adqlc

PEERS = [str(LSDB_PYTHON), str(Path(__file__).with_name("survey_peers.py"))]
APART = "DISTANCE(a.ra, a.dec, b.ra, b.dec)"
NEAREST = f"{APART} * 3600 AS separation FROM a JOIN b ON {WITHIN_AN_ARCSECOND} BEST BY {APART}"
ALL_COLUMNS = f"SELECT a.*, b.id AS b_id, b.ra, b.dec, b.mag, {NEAREST}"
KEYS = f"SELECT a.id, b.id AS b_id, {NEAREST}"


def made(data: Path, kind: str, rows: int) -> Path:
    folder = data / f"{kind}{rows}"
    if not folder.exists():
        subprocess.run([*PEERS, kind, folder, str(rows)], check=True, stdout=sys.stderr)
    return folder


def tables_in(folder: Path) -> Command:
    return [f"--table={name}={folder / name}" for name in "ab"]


def value_of(query: str, table: Path) -> str:
    return str(adqlc("run", "-t", f"t={table}", query, timeout=None).csv[1][0])


def run_to(output: Path, tables: Command, query: str) -> tuple[float, float]:
    output.unlink(missing_ok=True)
    return usage_of([ADQLC, "run", *tables, "-o", str(output), query])


def beside_lsdb(data: Path, work: Path, rows: int, repeats: int) -> None:
    """LSDB stays running, and its first match is not timed. Each of ours is a whole command."""
    folder, ours, theirs = made(data, "imported", rows), work / "ours.pq", work / "theirs.pq"
    pipe = subprocess.PIPE
    with subprocess.Popen([*PEERS, "match", folder], stdin=pipe, stdout=pipe, text=True) as lsdb:

        def ask_lsdb() -> str:
            assert lsdb.stdin and lsdb.stdout
            theirs.unlink(missing_ok=True)
            print(theirs, file=lsdb.stdin, flush=True)
            return lsdb.stdout.readline()

        ask_lsdb()
        timings = race(
            {"adqlc": lambda: run_to(ours, tables_in(folder), ALL_COLUMNS), "LSDB": ask_lsdb},
            repeats,
        )
        status = Path(f"/proc/{lsdb.pid}/status").read_text()
    assert isinstance(timings["adqlc"].result, tuple)
    peaks = timings["adqlc"].result[0], int(status.split("VmHWM:")[1].split()[0]) / 1024
    sums = "SELECT SUM({} + 3 * {}) FROM t"
    check_same(
        {
            "adqlc": value_of(sums.format("id", "b_id"), ours),
            "LSDB": value_of(sums.format("id_a", "id_b"), theirs),
        }
    )
    print_heading(["Rows a side", "Program", "Time", "Ratio", "Peak memory"])
    for (name, timing), peak in zip(timings.items(), peaks):
        ratio = timing.best / timings["adqlc"].best
        print_row(f"{rows:,}", name, timing, f"{ratio:.2f}", f"{peak:,.0f} MB")


def at_scale(data: Path, work: Path, rows: int, repeats: int) -> None:
    folder, pairs = made(data, "galaxy", rows), work / "pairs.pq"
    join = race({"": lambda: run_to(pairs, tables_in(folder), KEYS)}, repeats)[""]
    assert isinstance(join.result, tuple)
    planted = value_of("SELECT COUNT(*) FROM t WHERE MOD(id, 2) = 0", pairs)
    check_same({"found": int(planted), "planted": rows // 2})
    cone = "SELECT * FROM a WHERE DISTANCE(ra, dec, 266.4, -29) < 1.0 / 60"
    cones = race({"": lambda: adqlc("run", tables_in(folder)[0], cone)}, 5)[""]
    print_heading(["Rows a side", "Pairs", "Time", "Peak memory", "A cone"])
    found = int(value_of("SELECT COUNT(*) FROM t", pairs))
    print_row(f"{rows:,}", f"{found:,}", join, f"{join.result[0]:,.0f} MB", cones)


def writing(data: Path, work: Path, rows: int, repeats: int) -> None:
    table = tables_in(made(data, "galaxy", rows))[0]
    write = [ADQLC, "run", table, "--format=hats", "-o", str(work / "copy"), "SELECT * FROM a"]
    print_heading(COMPARISON)
    compare(f"Writing {rows:,} rows", {"adqlc": write}, repeats)


def crossmatch(data: Path, work: Path, rows: int, repeats: int) -> None:
    """Planning and joining into a folder, beside `run` into one Parquet file."""
    text = [f"--table={name}={catalogue(data, name, rows)}" for name in "ab"]
    print_heading(["Inputs", "`crossmatch plan` and `run`", "`run`", "Ratio"])
    for kind, tables in ("HATS", tables_in(made(data, "imported", rows))), ("CSV", text):
        query = ALL_COLUMNS.replace("a.*", "a.id, a.ra, a.dec, a.mag")

        def tiled() -> None:
            stored = [*tables, "--store", work / "store"]
            shutil.rmtree(work / "store", ignore_errors=True)
            adqlc("crossmatch", "plan", *stored, "--into=ab", "-o", work, query)
            adqlc("crossmatch", "run", *stored, work / "join.xml")

        both = race(
            {"tiled": tiled, "run": lambda: run_to(work / "run.pq", tables, query)}, repeats
        )
        sums = "SELECT SUM(id + 3 * b_id) FROM t"
        check_same({name: value_of(sums, work / name) for name in ("store/ab", "run.pq")})
        print_row(kind, *both.values(), f"{both['tiled'].best / both['run'].best:.2f}")


JOBS = {"lsdb": beside_lsdb, "scale": at_scale, "write": writing, "crossmatch": crossmatch}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("job", choices=JOBS)
    settings = parser.parse_args()
    with work_folder(settings.keep) as data, work_folder(None) as work:
        JOBS[settings.job](data, work, settings.rows, settings.repeats)


if __name__ == "__main__":
    main()
