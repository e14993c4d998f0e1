"""What people see: tables named after their files, aligned columns, and progress."""

import os
import pty
import re
import subprocess
from contextlib import contextmanager

import pytest

from support import ROOT
from support.program import ADQLC, adqlc
from support.web import web_server

TIME_LEFT = r"query: \[#* +\] \d+%, about [\d.]+ (s|min|h) left"


@contextmanager
def on_terminal(*arguments):
    """Gives a function that reads on until the terminal shows a pattern."""
    screen, terminal = pty.openpty()
    command, shown = [ADQLC, *map(str, arguments)], b""
    environment = {**os.environ, "TERM": "xterm"}
    process = subprocess.Popen(command, cwd=ROOT, stdout=terminal, stderr=terminal, env=environment)
    os.close(terminal)

    def read_until(pattern):
        nonlocal shown
        while not (found := re.search(pattern, shown.decode(errors="replace"))):
            shown += os.read(screen, 4096)  # It raises an error once the program has ended.
        return found

    try:
        yield read_until
    finally:
        process.kill()
        process.wait()
        os.close(screen)


@pytest.mark.parametrize("path", ["stars.csv", "stars.dr3.csv", "band=g/stars.txt", "stars/"])
def test_a_table_is_named_after_its_file(tmp_path, path):
    file = tmp_path / path / "part.csv" if path.endswith("/") else tmp_path / path
    file.parent.mkdir(exist_ok=True)
    file.write_text("n\n7\n")
    assert adqlc("run", "-t", path, "SELECT n FROM stars", cwd=tmp_path).csv[1] == ["7"]


def test_a_table_is_named_after_its_url():
    with web_server(lambda request: request.reply("n\n7\n")) as url:
        assert adqlc("run", "-t", f"{url}/stars.csv?v=1/2", "SELECT n FROM stars").csv[1] == ["7"]


def test_aligned_columns(tmp_path):
    (tmp_path / "t.csv").write_text('name,n\n星星,15\n"a\x1b[2J\nb",\né,120\n')
    query = "SELECT name, n, DEGREES(0) AS d FROM t"
    assert adqlc("run", "-t", tmp_path / "t.csv", "--format=table", query).stdout.splitlines() == [
        "name             n    d",
        "                    deg",
        "-------------  ---  ---",
        "星星            15    0",
        "a\\x1b[2J\\x0ab         0",
        "é              120    0",
    ]


def test_rows_past_those_that_set_the_widths_are_whole(tmp_path):
    (tmp_path / "t.csv").write_text("n\n" + "1\n" * 1500 + "123456\n")
    lines = adqlc(
        "run", "-t", tmp_path / "t.csv", "--format=table", "SELECT * FROM t"
    ).stdout.split()
    assert lines == ["n", "-", *["1"] * 1500, "123456"]


def test_a_terminal_gets_a_table():
    query = "SELECT TOP 1 id, band FROM xray ORDER BY id"
    with on_terminal("run", "-t", "examples/xray.csv", query) as read_until:
        assert read_until("  id  band\r\n----  ----\r\n3001  soft\r\n")


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_a_long_step_shows_its_time_left(tmp_path, extension):
    (tmp_path / "n.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(1_000_000)))
    for source in tmp_path / "n.csv", ROOT / "examples/optical.csv", ROOT / "examples/xray.csv":
        copy = tmp_path / f"{source.stem}.copy.{extension}"
        adqlc("run", "-t", f"t={source}", "-o", copy, "SELECT * FROM t")
    query = "SELECT SUM(SIN(n.n * o.ra * x.ra)) FROM n, optical o, xray x WHERE x.id < 3010"
    tables = [f"--table={path}" for path in tmp_path.glob("*.copy.*")]
    with on_terminal("run", *tables, "--threads=1", query) as read_until:
        assert read_until(TIME_LEFT)


def test_a_match_of_parquet_with_csv_shows_its_time_left(tmp_path):
    rows = (f"{n % 1000 / 1000},{n // 1000 / 1000}\n" for n in range(1_000_000))
    text, parquet = tmp_path / "a.csv", tmp_path / "b.parquet"
    text.write_text("ra,dec\n" + "".join(rows))
    adqlc("run", "-t", text, "-o", parquet, "SELECT * FROM a")
    options = ["--within=20arcsec", "--threads=1", "-o", tmp_path / "pairs.parquet"]
    with on_terminal("match", text, parquet, *options) as read_until:
        assert read_until(TIME_LEFT)
