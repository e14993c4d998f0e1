"""Whatever a command writes, a full disk or a closed pipe is an error and spoils no older file."""

import os
import resource
import select
import sqlite3
import subprocess

import pytest

from support import ROOT
from support.program import ADQLC
from support.sessions import wait_for

TABLE = ["-t", "t=examples/optical.csv"]
QUERY = "SELECT * FROM t"
COMMANDS = {
    "translate": ["translate", "-d", "sqlite", QUERY],
    "plan": ["plan", *TABLE, QUERY],
    "parse": ["parse", QUERY],
    "fmt": ["fmt", QUERY],
    "find": ["find", "//table", QUERY],
    "schema": ["schema", *TABLE],
    "bnf": ["bnf"],
    "manual": ["manual"],
    **{
        f"run {kind}": ["run", *TABLE, "--format", kind, QUERY]
        for kind in ("csv", "tsv", "ecsv", "votable", "votable-binary", "fits", "parquet")
    },
}
ONLY_PRINT = {
    "help": ["--help"],
    "version": ["--version"],
    "batch": ["check", "--batch"],
    "serve": ["serve", "--port", "0", *TABLE],
}


def run(arguments, most_bytes=None, before=lambda: None, stdin=b'{"query": "SELECT 1"}', **more):
    def prepare():
        if most_bytes is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
        before()

    more.setdefault("stdout", subprocess.PIPE)
    command = [ADQLC, *arguments]
    return subprocess.run(
        command,
        input=stdin,
        stderr=subprocess.PIPE,
        cwd=ROOT,
        preexec_fn=prepare,
        timeout=60,
        **more,
    )


def assert_failed(process, cause, code="write-failed"):
    assert process.returncode == 1 and f"[{code}]" in process.stderr.decode(), process.stderr
    assert cause in process.stderr.decode()


def assert_untouched(*files):
    assert set(files[0].parent.iterdir()) == set(files)
    assert {file.read_text() for file in files} == {"old"}


@pytest.fixture
def old(tmp_path):
    def make(name):
        (tmp_path / name).write_text("old")
        return tmp_path / name

    return make


@pytest.mark.parametrize("name", [*COMMANDS, *ONLY_PRINT])
def test_standard_output_is_full_or_unread(name):
    arguments = {**COMMANDS, **ONLY_PRINT}[name]
    with open("/dev/full", "wb") as full:
        assert_failed(run(arguments, stdout=full), "No space left")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as unread:
        assert_failed(run(arguments, stdout=unread), "Broken pipe")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_file_that_cannot_grow(old, name):
    file = old("out")
    assert_failed(run([*COMMANDS[name], "-o", file], most_bytes=5), "File too large")
    assert_untouched(file)


def test_a_compressed_file_that_cannot_grow(old):
    file = old("out.csv.gz")
    assert_failed(run(["run", *TABLE, "-o", file, QUERY], most_bytes=100), "File too large")
    assert_untouched(file)


def test_a_report_that_cannot_be_written(old):
    report = old("report.json")
    failed = run(["run", *TABLE, "--report", report, QUERY], most_bytes=5)
    assert_failed(failed, "report.json")
    assert failed.stdout.count(b"\n") > 100
    assert_untouched(report)


def test_a_failed_report_does_not_hide_why_the_run_failed():
    failed = run(["run", *TABLE, "--report", "/dev/full", "SELECT id * 9e307 FROM t"])
    assert b"[write-failed]" in failed.stderr and b"[overflow]" in failed.stderr


def test_the_report_does_not_replace_the_result(old):
    file = old("out")
    assert run(["run", *TABLE, "-o", file, "--report", file, QUERY]).returncode == 2
    assert_untouched(file)


def test_no_plan_of_a_crossmatch_replaces_an_old_one_unless_all_do(old, tmp_path):
    files = [old("join.xml"), old("reduce.xml")]
    (tmp_path / "expand.xml").symlink_to("/dev/full")
    query = "SELECT * FROM t, u WHERE DISTANCE(t.ra, t.dec, u.ra, u.dec) < 0.001"
    options = ["-t", "u=examples/xray.csv", "--store", "sqlite:unused.db", "--into", "tu"]
    assert_failed(run(["crossmatch", "plan", *TABLE, *options, "-o", tmp_path, query]), "No space")
    (tmp_path / "expand.xml").unlink()
    assert_untouched(*files)


def test_no_room_for_the_copy_of_a_pipe():
    failed = run(["run", "-t", "t=-", QUERY], most_bytes=100, stdin=b"n\n" + b"1\n" * 1000)
    assert_failed(failed, "a temporary file")


def test_no_room_to_spill(old):
    file = old("out.csv")
    query = "SELECT a.ra, b.ra, c.dec FROM t a, t b, t c ORDER BY a.ra + b.dec"
    failed = run(["run", *TABLE, "--memory", "200MB", "-o", file, query], most_bytes=10_000)
    assert_failed(failed, "File too large", "cannot-spool")
    assert_untouched(file)


def test_a_closed_standard_output_is_no_other_file(tmp_path):
    with sqlite3.connect(tmp_path / "t.db") as database:
        database.execute("CREATE TABLE t AS SELECT 1 AS n")
    arguments = ["run", "--db", f"sqlite:{tmp_path}/t.db", "--report", tmp_path / "report", QUERY]
    assert_failed(run(arguments, before=lambda: os.close(1)), "standard output")


def test_a_pipe_that_does_not_block_is_waited_for():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    command = [ADQLC, "run", *TABLE, "SELECT TOP 5000 * FROM t a, t b"]
    with subprocess.Popen(command, stdout=writer, cwd=ROOT) as process, open(reader, "rb") as pipe:
        wait_for(lambda: not select.select([], [writer], [], 0)[1])
        os.close(writer)
        lines = pipe.readlines()
    assert process.returncode == 0 and len(lines) == 5001
