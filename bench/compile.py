"""ADQL text to PostgreSQL's SQL, beside Debian's VOLLT: warm, and from a cold process."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from common import print_heading, print_row, race
from support import ROOT, SHARED
from support.conformance import validation_queries
from support.program import ADQLC

VOLLT = "/usr/share/java/adql.jar"
PRELOAD = "LD_PRELOAD=libstdc++.so.6:libmimalloc.so"  # In the order that the program links them.
CORPUS = SHARED / "conformance"


def output(command: Sequence[str], text: str) -> str:
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def build_loops(classes: str) -> dict[str, list[str]]:
    build = Path(ADQLC).parent
    output(["cmake", "--build", str(build), "--target", "translate_loop"], "")
    source = str(ROOT / "bench/compile/TranslateLoop.java")
    output(["javac", "-Xlint:all", "-Werror", "-cp", VOLLT, "-d", classes, source], "")
    return {
        "adqlc": ["env", PRELOAD, str(build / "translate_loop")],
        "library": [str(build / "translate_loop")],
        "VOLLT": ["java", "-cp", f"{VOLLT}:{classes}", "TranslateLoop"],
    }


def run_rounds(loop: list[str], queries: list[str], rounds: int) -> list[list[float]]:
    """For each round, its seconds and then the length of each query's SQL."""
    lines = output([*loop, str(rounds)], "".join(query + "\0" for query in queries))
    return [[float(word) for word in line.split()] for line in lines.splitlines()]


def taken_by_both(loops: dict[str, list[str]], queries: list[str]) -> list[str]:
    lengths = [run_rounds(loop, queries, 1)[0][1:] for loop in loops.values()]
    return [query for query, *each in zip(queries, *lengths) if all(each)]


def warm_seconds(loop: list[str], queries: list[str], rounds: int) -> float:
    """A query's share of the best round. By then the JVM has compiled all that it will."""
    return min(seconds for seconds, *_ in run_rounds(loop, queries, rounds)) / len(queries)


def batch_seconds(queries: list[str], rounds: int, repeats: int) -> dict[str, float]:
    """A query's share of a whole `translate --batch` that writes a file, by its kind of input."""
    requests = "".join(json.dumps({"query": query}) + "\n" for query in queries).encode() * rounds
    command = [ADQLC, "translate", "-d", "postgres", "--batch"]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "requests")
        source.write_bytes(requests)

        def translate(name: str, options: list[str], piped: bytes) -> None:
            with Path(folder, name).open("w") as replies:
                subprocess.run([*command, *options], input=piped, stdout=replies, check=True)

        inputs = {"file": (["-f", str(source)], b""), "pipe": ([], requests)}
        timings = race({name: partial(translate, name, *inputs[name]) for name in inputs}, repeats)
        answered = [Path(folder, name).read_text().count('{"ok":true,') for name in inputs]
    count = len(queries) * rounds
    if answered != [count, count]:
        raise SystemExit("--batch refused a query that the library takes")
    return {name: timing.best / count for name, timing in timings.items()}


def cold_seconds(queries: list[str], repeats: int) -> dict[str, float]:
    """The median over the queries, each in new processes of the two programs that users call."""
    commands = {
        "adqlc": [ADQLC, "translate", "-d", "postgres"],
        "VOLLT": ["java", "-jar", VOLLT, "-s"],
    }
    races = [
        race({name: partial(output, command, query) for name, command in commands.items()}, repeats)
        for query in queries
    ]
    return {name: statistics.median(r[name].best for r in races) for name in commands}


def print_result(job: str, seconds: dict[str, float], unit: str, scale: float) -> None:
    times = [f"{seconds[name] * scale:.3g} {unit}" for name in ("adqlc", "VOLLT")]
    print_row(job, *times, f"{seconds['VOLLT'] / seconds['adqlc']:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="has ivoa/*.xml and roe/*.xml")
    parser.add_argument("--rounds", type=int, default=1000, help="passes in each warm process")
    parser.add_argument("--repeats", type=int, default=2, help="processes of each contender")
    arguments = parser.parse_args()
    requests = [r for name in ("ivoa", "roe") for r in validation_queries(arguments.corpus / name)]
    if not requests:
        raise SystemExit(f"the IVOA's validation queries are not in {arguments.corpus}")
    with tempfile.TemporaryDirectory() as classes:
        loops = build_loops(classes)
        queries = taken_by_both(loops, [r["query"] for r in requests if r["valid"]])
        turns = [
            {name: warm_seconds(loop, queries, arguments.rounds) for name, loop in loops.items()}
            for _ in range(arguments.repeats)
        ]
    print_heading([f"One of {len(queries)} queries", "adqlc", "VOLLT", "Speed beside VOLLT"])
    warm = {name: min(turn[name] for turn in turns) for name in loops}
    print_result("Warm, with mimalloc as in the program", warm, "µs", 1e6)
    print_result("Warm, with glibc's malloc", warm | {"adqlc": warm["library"]}, "µs", 1e6)
    batch = batch_seconds(queries, arguments.rounds // 10, 5 * arguments.repeats)
    for name, seconds in batch.items():
        print_result(f"`translate --batch` from a {name}", warm | {"adqlc": seconds}, "µs", 1e6)
    sample = queries[::10]
    cold = cold_seconds(sample, arguments.repeats)
    print_result(f"Cold, the median of {len(sample)}", cold, "ms", 1e3)


if __name__ == "__main__":
    main()
