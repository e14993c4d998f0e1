"""The embedded DuckDB: its limits, its files, what it may reach, and how its time grows."""

import os
import signal
import subprocess

import pytest

from support.embedded import duckdb
from support.program import ADQLC
from support.service import serving
from support.sessions import wait_for

ROWS = 3_000_000
ALL = "SELECT * FROM t"
SORTED = "SELECT id, ra, dec FROM t ORDER BY ra, id"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Sources an arcminute or more apart, whose columns need more than 64 MB."""
    path = tmp_path_factory.mktemp("large") / "t.parquet"
    columns = "i AS id, (i * 7 % 3000) / 10 AS ra, (i // 3000) / 10 - 50 AS dec"
    duckdb(f"COPY (SELECT {columns} FROM range({ROWS}) r(i)) TO '{path}'")
    return path


def test_a_sort_past_the_memory_limit_spills(adqlc, large, tmp_path):
    (tmp_path / "scratch").mkdir()
    options = ["--memory", "64MB", "--threads", 1, "-o", tmp_path / "sorted.csv"]
    adqlc("run", f"-tt={large}", *options, SORTED, env={"TMPDIR": str(tmp_path / "scratch")})
    check = f"""SELECT count(*), count(*) FILTER (before > (ra, id)) FROM
        (SELECT *, lag((ra, id)) OVER () AS before FROM '{tmp_path}/sorted.csv')"""
    assert duckdb(check) == f"{ROWS},0\n"
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_spilled_rows(large, tmp_path, how):
    query = "SELECT a.id, b.ra FROM t a, t b ORDER BY a.ra + b.dec"
    command = [ADQLC, "run", f"-tt={large}", "--memory", "200MB", query]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        try:
            wait_for(lambda: list(tmp_path.glob("*/*")))
        finally:
            process.send_signal(how)
    wait_for(lambda: not list(tmp_path.iterdir()))


def test_a_match_whose_index_does_not_fit_is_still_answered(adqlc, large):
    query = """SELECT COUNT(*), SUM(a.id - b.id) FROM t a
        JOIN t b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.001"""
    answer = adqlc("run", f"-tt={large}", "--memory", "150MB", "--threads", 1, query)
    assert answer.csv[1] == [str(ROWS), "0"]


def test_a_value_that_cannot_fit_is_an_error(adqlc, large):
    query = "SELECT ivo_string_agg(CAST(a.id AS VARCHAR), ',') FROM t a, t b WHERE b.id < 10"
    failed = adqlc("run", f"-tt={large}", "--memory", "64MB", query, status=1)
    assert failed.codes == ["out-of-memory"] and "--memory" in failed.stderr


@pytest.mark.parametrize("size", ["lots", "1", "10MB", "-1GB", "5 parsecs"])
def test_a_bad_memory_size(adqlc, size):
    failed = adqlc("run", "-tt=examples/xray.csv", f"--memory={size}", ALL, status=None)
    assert failed.status != 0 and failed.codes == ["bad-memory-size"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT SUM((SELECT b.id - 1 FROM t b WHERE b.id = a.id + 1)) FROM t a",
        "SELECT SUM(a.id) FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.id - 1 = a.id)",
        """SELECT SUM(b.id - 1) FROM t a
           LEFT JOIN t b ON b.id - 2 = a.id - 1 AND a.ra + b.ra >= 0""",
        "SELECT SUM(a.id) FROM t a JOIN t b ON a.id * 0.5 = (b.id - 1) / 2.0",
        "SELECT SUM(b.id - 1) FROM t a LEFT JOIN t b ON 'x' || (a.id + 1) = LOWER('X' || b.id)",
        "SELECT SUM(a.id + 0 * b.id) FROM t a FULL JOIN t b ON a.id + 1 = b.id",
        f"""SELECT SUM(a.id) FROM t a JOIN t b ON a.id < {ROWS - 1}
            AND ivo_healpix_index(14, a.ra, a.dec) = ivo_healpix_index(14, b.ra, b.dec)""",
    ],
)
def test_a_join_that_could_never_try_all_pairs(adqlc, large, query):
    assert adqlc("run", f"-tt={large}", query, timeout=100).csv[1] == [str(sum(range(ROWS - 1)))]


@pytest.mark.parametrize(
    "rest", ["t a LEFT JOIN t b ON XMATCH(a, b) < 3", "t a, t b WHERE XMATCH(a, !b) < 3"]
)
def test_cells_with_errors_for_each_row_do_not_try_all_pairs(adqlc, large, tmp_path, rest):
    duckdb(f"COPY (SELECT *, 0.1 + id % 3 AS err FROM '{large}' LIMIT 50000) TO '{tmp_path}/t.csv'")
    options = [f"-tt={tmp_path}/t.csv", "--sigma", "t=err", "--spatial", "portable"]
    answer = adqlc("run", *options, f"SELECT COUNT(*) FROM {rest}", timeout=60)
    assert answer.csv[1] == ["0" if "!" in rest else "50000"]


@pytest.mark.parametrize("name", ["mariadb", "mysql", "postgres"])
def test_a_file_is_left_joined_to_a_table_with_no_index(adqlc, new_database, name, tmp_path):
    """All the pairs would be too many to try."""
    count, engine = 100_000, new_database(name)
    engine.create_table("b", "n integer, name text", [(n, f"s{n}") for n in range(count)])
    (tmp_path / "a.csv").write_text(
        "n,name\n" + "".join(f"{2 * n},s{2 * n}\n" for n in range(count))
    )
    for test in "a.n = b.n", "a.name = b.name", "a.n + 1 = b.n + 1", "a.name = LOWER(b.name)":
        query = f"SELECT COUNT(*), COUNT(b.n) FROM a LEFT JOIN b ON {test}"
        answer = adqlc("run", "--db", engine.url, f"-ta={tmp_path}/a.csv", query, timeout=60)
        assert answer.csv[1] == [str(count), str(count // 2)]


def test_a_database_file_is_read_and_not_changed(adqlc, tmp_path):
    database = tmp_path / "sky.duckdb"
    script = """CREATE SCHEMA dr1; CREATE TABLE dr1.t (id INTEGER PRIMARY KEY, flux DECIMAL(5, 2));
        INSERT INTO dr1.t VALUES (3001, 1.25); CREATE VIEW v AS SELECT id + 1 AS id FROM dr1.t"""
    duckdb(script, database)
    before = database.read_bytes()
    query = "SELECT t.flux, x.band, v.id FROM dr1.t AS t JOIN x USING (id), v"
    answer = adqlc("run", "--db", f"duckdb:{database}", "-tx=examples/xray.csv", query)
    assert answer.csv[1:] == [["1.25", "soft", "3002"]]
    assert list(tmp_path.iterdir()) == [database] and database.read_bytes() == before


def test_case_blind_text_compares_exactly(batch, tmp_path):
    script = "CREATE TABLE t (s VARCHAR COLLATE NOCASE); INSERT INTO t VALUES ('a'), ('A'), ('B')"
    duckdb(script, tmp_path / "t.duckdb")
    queries = ["SELECT s FROM t WHERE s = 'A'", "SELECT DISTINCT s FROM t ORDER BY s"]
    answers = batch("run", queries, "--db", f"duckdb:{tmp_path}/t.duckdb")
    assert [answer.rows for answer in answers] == [[("A",)], [("A",), ("B",), ("a",)]]


@pytest.mark.parametrize("name", ["missing.duckdb", "t.csv"])
def test_a_file_that_is_no_database(adqlc, tmp_path, name):
    (tmp_path / "t.csv").write_text("n\n1\n")
    failed = adqlc("run", "--db", f"duckdb:{name}", ALL, cwd=tmp_path, status=3)
    assert failed.codes == ["cannot-connect"] and len(list(tmp_path.iterdir())) == 1


def test_a_served_query_reaches_no_other_file_and_no_extension(large, tmp_path):
    """Not even through a function of the publisher's that would let it."""
    secret = large.with_name("secret.csv")
    secret.write_text("word\nhidden\n")
    (tmp_path / "functions").write_text(
        "version 1\n"
        f"peek() -> VARCHAR\n  duckdb: (SELECT word FROM read_csv('{secret}'))\n"
        "extend() -> VARCHAR\n  duckdb: html_escape('a')\n"
        "harmless() -> VARCHAR\n  duckdb: reverse('olleh')\n"
    )
    options = [f"-tt={large}", "--udf-file", tmp_path / "functions"]
    with serving(*options, env={"HOME": str(tmp_path)}) as service:
        assert "hello" in service.sync("SELECT TOP 1 harmless() FROM t").text
        for query in (
            f'SELECT * FROM "{secret}"',
            "SELECT TOP 1 peek() FROM t",
            "SELECT TOP 1 extend() FROM t",
        ):
            reply = service.sync(query)
            assert reply.status != 200 and "hidden" not in reply.text
    assert not (tmp_path / ".duckdb").exists()
