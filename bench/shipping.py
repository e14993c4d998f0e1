"""Ships ever more rows from one PostgreSQL database to another through the executor.

It shows time and peak memory, beside a pipe between two psql processes that does the same.
"""

import argparse
import os
import re
import subprocess
import time
from pathlib import Path

from support.databases import Database, ServerDatabase
from support.program import ADQLC
from support.servers import servers_in

QUERY = "SELECT COUNT(*), MAX(a.ra + b.k), MAX(a.name || b.name) FROM A:t a, B:t b WHERE a.id > b.k"
PIPE = """psql -Xq "$1" -c 'COPY t TO STDOUT' | psql -XAtq "$2" \
    -c 'CREATE TEMP TABLE a (id bigint, ra float8, name text)' -c 'COPY a FROM STDIN' \
    -c 'ANALYZE a' -c 'SELECT COUNT(*), MAX(a.ra + k), MAX(a.name || t.name) FROM a, t WHERE id > k'
"""


def run_executor(source: Database, target: Database, rows: int) -> tuple[float, float]:
    """Seconds, and peak megabytes. The kernel's own total would count this script's memory too."""
    archives = ["--archive", f"A={source.url}", "--archive", f"B={target.url}"]
    command = [ADQLC, "run", *archives, "--strategy=chain", "--order=A,B", "--no-probe", QUERY]
    start, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.02)
        assert f"\n{rows}," in process.communicate()[0]
    return time.monotonic() - start, peak / 1024


def run_pipe(source: Database, target: Database, rows: int) -> float:
    start = time.monotonic()
    output = subprocess.check_output(["sh", "-c", PIPE, "sh", source.url, target.url], text=True)
    assert output.startswith(f"{rows}|")
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[100_000, 1_000_000, 10_000_000])
    sizes = parser.parse_args().rows
    server = servers_in(os.environ["ADQLC_SERVERS"])["postgres"].start()
    source, target = ServerDatabase("postgres", server), ServerDatabase("postgres", server)
    try:
        target.create_table("t", "k integer, name text", [(0, "!")])
        print("| Rows | adqlc, s | adqlc, peak MB | psql pipe, s |\n|---|---|---|---|")
        for rows in sizes:
            source.sql(
                f"""DROP TABLE IF EXISTS t; CREATE UNLOGGED TABLE t AS
                SELECT id::bigint, random() * 360 AS ra, 'source ' || id AS name
                FROM generate_series(1, {rows}) AS id; ANALYZE t"""
            )
            seconds, megabytes = run_executor(source, target, rows)
            pipe = run_pipe(source, target, rows)
            print(f"| {rows:,} | {seconds:.1f} | {megabytes:.0f} | {pipe:.1f} |", flush=True)
    finally:
        source.drop()
        target.drop()


if __name__ == "__main__":
    main()
