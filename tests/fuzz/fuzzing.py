"""Seeds and dictionaries for the fuzz targets. As a program, it runs the fuzzers."""

import argparse
import bz2
import gzip
import io
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy
from astropy.io import fits

from support import ROOT, SANITIZED
from support.program import adqlc, batch
from support.random_queries import generate
from support.sentences import Bnf

SEEDS = ROOT / "tests/fuzz/seeds"
FINDINGS = ROOT / "tests/fuzz/findings"


def lines_of(name):
    return (SEEDS / name).read_text().splitlines()


def query_seeds():
    sentences = [" ".join(tokens) for tokens in Bnf(adqlc("bnf").stdout).sentences(40, seed=1)]
    typed = [query.text for query in generate(1, 200) if len(query.text) < 400]
    # The length of a query chooses its dialect.
    return [q + " " * n for q in lines_of("queries.txt") for n in range(8)] + typed + sentences


def region_seeds():
    # The length chooses how a query uses it. With a tab at its end, it is a table's cell.
    endings = [" " * n for n in range(7)] + ["\t"]
    return [region + ending for region in lines_of("regions.txt") for ending in endings]


def tree_seeds():
    queries = [query for query in dict.fromkeys(map(str.strip, query_seeds())) if len(query) < 160]
    answers = [a for f in ("xml", "json", "adqlx") for a in batch("parse", queries, "--format", f)]
    return [answer.reply["text"] for answer in answers if answer.ok]


def plan_seeds():
    federation = ["--federation", "examples/federation.xml"]
    pairs = "SELECT o.id FROM Optical:sources o, XRay:sources x WHERE XMATCH(o, x) < 3"
    seeds = [(SEEDS / name).read_text() for name in ("tables.xml", "federation.xml")]
    seeds.append(adqlc("plan", *federation, "--format", "xml", pairs).stdout)
    seeds.append((SEEDS / "plan.xml").read_text())
    with tempfile.TemporaryDirectory() as folder:
        store = ["--store", f"sqlite:{folder}/joins.db", "--into", "pairs"]
        adqlc("crossmatch", "plan", *federation, *store, "-o", folder, pairs)
        return seeds + [path.read_text() for path in sorted(Path(folder).glob("*.xml"))]


def fits_seeds():
    """Kinds of column that we read but never write."""
    scaled = fits.Column("s", "J", null=-1, bscale=1, bzero=2**31, array=numpy.uint32([1]))
    cells = {"2L": [[1, 0]], "3X": [[1, 0, 1]], "C": [1j], "PE()": [[1.0, 2.0]], "2K": [[1, 2]]}
    binary = [fits.Column("c" + form[:2], form, array=v) for form, v in cells.items()]
    text = [fits.Column(form[0], form, array=[1]) for form in ("I5", "E12.4")]
    for kind, columns in ((fits.BinTableHDU, [scaled, *binary]), (fits.TableHDU, text)):
        written = io.BytesIO()
        kind.from_columns(columns).writeto(written)
        yield written.getvalue()


def table_seeds():
    seeds = [path.read_bytes() for path in sorted(SEEDS.glob("tables/*"))]
    query = "SELECT TOP 3 *, CAST('2001-02-03' AS TIMESTAMP) AS t, POINT(ra, dec) AS p FROM o"
    with tempfile.TemporaryDirectory() as folder:
        for extension in ("csv", "tsv", "ecsv", "vot", "b2vot", "fits", "parquet"):
            path = Path(folder, f"table.{extension}")
            adqlc("run", "-t", "o=examples/optical.csv", "-o", path, query)
            seeds.append(path.read_bytes())
    return seeds + [gzip.compress(seeds[0], mtime=0), bz2.compress(seeds[0]), *fits_seeds()]


def moc_seeds():
    yield from (
        "#MOCORDER 4\n3/1-5 4/99",
        '{"3": [1, 2], "4": [99]}',
        gzip.compress(b"0/0-11", mtime=0),
    )
    for ordering, form in ("NUNIQ", "J"), ("RANGE", "K"):
        table = fits.BinTableHDU.from_columns([fits.Column("cells", form, array=[64, 300])])
        table.header["ORDERING"] = ordering
        table.writeto(written := io.BytesIO())
        yield written.getvalue()


def catalogue_seeds():
    with tempfile.TemporaryDirectory() as folder:
        options = ["--format=hats", "--partition-rows=50", "-o", f"{folder}/x"]
        adqlc("run", "-t", "examples/xray.csv", *options, "SELECT * FROM xray")
        names = "hats.properties", "partition_info.csv"
        yield "\f".join(Path(folder, "x", name).read_text() for name in names)
    yield "! a\\\n  b\nhats_nrows : \\u0031\\\n  2\rhats_npix_suffix /\fNpix,Norder\n4,0\n"


# Each target's seeds, its longest input, and the sources whose quoted words are its dictionary.
TARGETS = {
    "adql": (query_seeds, 1000, ["grammar/*.g4", "compiler/bind/functions.cpp"]),
    "region": (region_seeds, 400, ["compiler/geometry/[sf]*.cpp", "compiler/bind/regions/*.cpp"]),
    "tree": (tree_seeds, 8000, ["compiler/syntax/documents/*", "compiler/syntax/node.cpp"]),
    "plan": (plan_seeds, 16000, ["schema/xsd/*", "schema/*.cpp"]),
    "table": (table_seeds, 12000, ["runtime/tables/**/*.cpp"]),
    "moc": (moc_seeds, 9000, ["runtime/tables/moc_file.cpp"]),
    "hats": (catalogue_seeds, 2000, ["runtime/tables/hats/*.cpp"]),
}
EXTREMES = "0 -1 90 180 360 1e308 1e-320 NaN 2147483648 9223372036854775807 -9223372036854775808"


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target][0]()):
        (folder / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)


def dictionary(target):
    text = "".join(
        path.read_text() for pattern in TARGETS[target][2] for path in ROOT.glob(pattern)
    )
    words = re.findall(r"""["']([\w:.+/<>=|-]{2,24})["']""", text) + EXTREMES.split()
    return "".join(f'"{word}"\n' for word in sorted(set(words)))


def command(target, *arguments):
    """It runs from the project's root."""
    limits = ["-timeout=60", "-rss_limit_mb=3000", "-malloc_limit_mb=256"]
    return [SANITIZED / "fuzz", f"--target={target}", *limits, *arguments]


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def fuzz(target, seconds):
    """Whether nothing was found. The time is the processor's, so a busy machine takes longer."""
    work = SANITIZED / "fuzzing" / target
    write_seeds(target, work / "corpus")
    (work / "dictionary").write_text(dictionary(target))
    (FINDINGS / target).mkdir(parents=True, exist_ok=True)
    options = [f"-dict={work}/dictionary", f"-artifact_prefix={FINDINGS / target}/"]
    options += [f"-max_len={TARGETS[target][1]}", "-mutate_depth=3", "-report_slow_units=60"]
    spent = 0
    with subprocess.Popen(command(target, *options, work / "corpus"), cwd=ROOT) as process:
        while process.poll() is None:
            spent = processor_seconds(process)
            if spent >= seconds:
                process.send_signal(signal.SIGUSR1)  # It ends after the input in hand.
            time.sleep(1)
    outcome = "a finding" if process.returncode else "nothing found"
    print(f"{target}: {outcome} in {spent:.0f} s of processor time", flush=True)
    return process.returncode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev fuzz")
    parser.add_argument("name", nargs="?", choices=TARGETS, help="all in turn, unless given")
    parser.add_argument("seconds", nargs="?", type=int, default=600)
    given = parser.parse_args()
    results = [fuzz(target, given.seconds) for target in ([given.name] if given.name else TARGETS)]
    sys.exit(not all(results))
