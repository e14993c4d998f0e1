"""Cone searches a second, from `adqlc serve` and from DaCHS, on one table."""

import io
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from astropy.table import Table

from common import catalogue, check_same, options, print_heading, print_row
from support.dachs import dachs_server
from support.program import adqlc
from support.servers import Postgres
from support.service import serving

RADIUS = 0.5
SAME_COLUMNS = "SELECT id, ra, dec, 0.1 AS pos_err, mag, 'A' AS quality FROM t"


def cones(seed: int) -> Iterator[str]:
    random = np.random.default_rng(seed)
    while True:
        dec = np.degrees(np.arcsin(random.uniform(-1, 1)))
        yield f"RA={random.uniform(0, 360):.5f}&DEC={dec:.5f}&SR={RADIUS}"


def fetch(url: str) -> bytes:
    """By a bare socket: urllib would take as much of the two cores as the service does."""
    address, _, path = url.removeprefix("http://").partition("/")
    host, port = address.split(":")
    with socket.socket() as connection:
        connection.connect((host, int(port)))
        connection.sendall(f"GET /{path} HTTP/1.0\r\nHost: {address}\r\n\r\n".encode())
        reply = b"".join(iter(lambda: connection.recv(1 << 16), b""))
    head, _, body = reply.partition(b"\r\n\r\n")
    assert head.split()[1] == b"200", head
    return body


def first_answers(url: str) -> list[list[int]]:
    replies = (fetch(url + cone) for _, cone in zip(range(20), cones(0)))
    return [sorted(map(int, Table.read(io.BytesIO(r), format="votable")["id"])) for r in replies]


def rate(url: str, clients: int, seconds: float) -> float:
    start = time.perf_counter()

    def keep_asking(seed: int) -> int:
        for count, cone in enumerate(cones(seed + 1), 1):
            assert b'"ERROR"' not in fetch(url + cone)
            if time.perf_counter() > start + seconds:
                break
        return count

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(keep_asking, range(clients))) / (time.perf_counter() - start)


@contextmanager
def services(folder: Path, rows: int) -> Iterator[dict[str, str]]:
    """DaCHS makes the table and its Q3C index, and the rows are then copied in."""
    file = folder / "sources.csv"
    adqlc("run", "-t", f"t={catalogue(folder, 'a', rows)}", "-o", file, SAME_COLUMNS)
    with ExitStack() as stack:
        postgres = Postgres(folder / "postgres").start()
        stack.callback(postgres.stop)
        dachs = stack.enter_context(dachs_server(postgres, folder))
        cursor = postgres.connect("gavo").cursor()
        cursor.execute("TRUNCATE ir.sources")
        cursor.copy_expert(
            "COPY ir.sources FROM STDIN CSV HEADER", stack.enter_context(file.open())
        )
        cursor.execute("CLUSTER ir.sources; ANALYZE ir.sources")
        of_database = stack.enter_context(serving("--db", postgres.url("gavo")))
        of_file = stack.enter_context(serving("-t", file))
        yield {
            "DaCHS": dachs.replace("/tap", "/ir/q/cone/scs.xml?VERB=3&"),
            "adqlc, on the same database": f"{of_database.url}/scs/ir.sources?",
            "adqlc, on a CSV file": f"{of_file.url}/scs/sources?",
        }


def main() -> None:
    settings = options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o711)  # PostgreSQL runs as another user.
        with services(Path(folder), settings.rows) as urls:
            check_same({name: first_answers(url) for name, url in urls.items()})
            print_heading(["Clients", "Service", "Cones a second", "Ratio"])
            for clients in 1, 8:
                turns = [
                    [rate(url, clients, 3) for url in urls.values()]
                    for _ in range(settings.repeats)
                ]
                best = np.max(turns, axis=0)
                for name, own in zip(urls, best):
                    print_row(clients, name, f"{own:.0f}", f"{own / best[0]:.1f}")


if __name__ == "__main__":
    main()
