"""The ODBC driver gives what each engine's own driver gives, by Debian's drivers for them."""

import os
import signal
import subprocess
import sys

import pytest

from engines.test_engine_values import COLUMNS, ROWS
from support import ROOT
from support.databases import by_odbc
from support.service import serving
from support.sessions import ENDLESS, create_numbers, running, sessions, wait_for


@pytest.fixture(scope="module", params=["postgres", "mariadb"])
def native(request, new_database):
    database = create_numbers(new_database(request.param))
    database.create_table("t", COLUMNS, ROWS)
    return database


@pytest.fixture(scope="module")
def odbc(native):
    return by_odbc(native)


def test_the_catalogue_is_the_native_one(native, odbc, adqlc):
    ours, theirs = (adqlc("schema", "--db", each.url).stdout for each in (odbc, native))
    assert ours == theirs and "BIGINT NOT NULL" in ours


def test_computed_values_are_the_native_ones(native, odbc):
    queries = [
        "SELECT COUNT(*), SUM(i), AVG(i), STDDEV(i) FROM n",
        "SELECT s || s || s || s || s, UPPER(s), r * d FROM t WHERE id > 0 ORDER BY id",
        "SELECT i, i / 7.0, SQRT(i) FROM n ORDER BY i",
        "SELECT id FROM t WHERE s LIKE '%?' OR s = '{fn x}' OR s = 'Ångström 星 🔭 ' ORDER BY id",
        "SELECT id, s FROM t WHERE id = 5",
    ]
    assert [a.rows for a in odbc.answers(queries)] == [a.rows for a in native.answers(queries)]


def test_serve_publishes_an_odbc_database(odbc):
    with serving("--db", odbc.url) as service:
        assert "<name>s</name>" in service.ask("/tap/tables").text
        reply = service.sync("SELECT id, s FROM t WHERE id > 0 AND d > 0", FORMAT="csv")
        assert reply.text.splitlines() == ["id,s", f'{2**53 + 1},"Ångström 星 🔭 "']
        upload = {"UPLOAD": "up,param:rows", "FORMAT": "csv"}
        query = "SELECT COUNT(*) AS n FROM t JOIN TAP_UPLOAD.up AS u ON t.id = u.id"
        rows = service.sync("SELECT id FROM t WHERE id <= 0").body
        assert service.sync(query, {"rows": rows}, **upload).text.split() == ["n", "3"]


def check_engine(url):
    """What `./dev check-engine` runs."""
    command = [sys.executable, ROOT / "tests/dialects/check_engine.py", url, "--random=100"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "tests")}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_the_engine_suite_passes(odbc):
    finished = check_engine(odbc.url)
    assert finished.returncode == 0, finished.stderr
    assert finished.stdout.count("0 refused, 0 wrong, 0 failed") == 4


def test_the_engine_suite_says_when_it_cannot_connect(tmp_path):
    finished = check_engine(f"sqlite:{tmp_path}/missing.db")
    assert finished.returncode == 1 and finished.stderr.startswith("error[cannot-connect]")


def test_a_saved_plan_runs_on_an_odbc_archive(odbc, adqlc, tmp_path):
    (tmp_path / "mine.csv").write_text("i,word\n3,three\n5,five\n-1,none\n")
    options = ["--archive", f"A={odbc.url}", "-t", f"mine={tmp_path}/mine.csv"]
    query = "SELECT n.i, word FROM A:n n JOIN mine ON n.i = mine.i ORDER BY 1"
    adqlc("plan", *options, "-o", tmp_path / "plan.xml", query)
    assert adqlc("run", "--plan", tmp_path / "plan.xml").stdout == "i,word\n3,three\n5,five\n"


def test_a_failed_query_spares_the_next(odbc):
    queries = ["SELECT d * d FROM t", ENDLESS.format("n"), "SELECT COUNT(*) FROM t"]
    overflow, slow, quick = odbc.answers(queries, "--timeout", "1.5")
    assert not overflow.ok and slow.codes == ["timeout"] and quick.rows == [(len(ROWS),)]


def test_a_signal_stops_the_remote_query(odbc, tmp_path):
    query = ENDLESS.format("n")
    with running("run", "--db", odbc.url, "-o", tmp_path / "out.csv", query) as process:
        wait_for(lambda: sessions(odbc, "MAX("))
        process.send_signal(signal.SIGINT)
        assert "[cancelled]" in process.communicate()[1]
    wait_for(lambda: not sessions(odbc, "MAX("))
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    "url, code",
    [
        ("odbc:Driver={MariaDB Unicode};Socket=PLACE/socket;UID=me;PWD=SECRET", "cannot-connect"),
        ("odbc:Driver={PostgreSQL Unicode};Server=PLACE;pwd={a;SECRET};UID=me", "cannot-connect"),
        ("odbc:Driver={No such driver};Password=SECRET", "no-odbc-driver"),
        ("sqlserver://me:SECRET@localhost/db?colour=red", "bad-url"),
        ("sqlserver://me:SECRET%7D%3BPort=1@localhost/db", "bad-url"),
        ("sybase://me:SECRET@localhost/db?ssl-mode=REQUIRED", "bad-url"),
    ],
)
def test_bad_urls_never_show_the_password(adqlc, tmp_path, url, code):
    url = url.replace("PLACE", str(tmp_path))
    status = 3 if code == "cannot-connect" else 1
    result = adqlc("run", "--db", url, "SELECT 1 FROM t", status=status)
    assert result.codes == [code] and "SECRET" not in result.stderr


@pytest.mark.parametrize("scheme", ["sqlserver", "sybase"])
def test_a_missing_driver_is_named_by_its_package(adqlc, tmp_path, scheme):
    no_drivers = {"ODBCSYSINI": str(tmp_path)}
    url = f"{scheme}://me@localhost/db"
    result = adqlc("run", "--db", url, "SELECT 1 FROM t", status=1, env=no_drivers)
    assert result.codes == ["no-odbc-driver"] and "tdsodbc" in result.stderr
