"""Bad URLs, lost connections, time limits and Ctrl-C."""

import os
import signal

import pytest

from support.sessions import ENDLESS, create_numbers, end_session, running, sessions, wait_for

SERVERS = ["postgres", "mariadb", "mysql"]
SLOW = ENDLESS.format("n")


@pytest.fixture(scope="module", params=SERVERS)
def numbers(request, new_database):
    return create_numbers(new_database(request.param))


@pytest.mark.parametrize(
    "url, code",
    [
        ("postgresql://me:SECRET@/db?host={}", "cannot-connect"),
        ("postgresql://me@/db?password=SECRET&host={}", "cannot-connect"),
        ("postgresql://me:SECRET%zz@/db?host={}", "bad-url"),
        ("postgresql://me:SECRET@/db?host={}&colour=red", "bad-url"),
        ("postgresql://me:SECRET@SECRET@/db?host={}", "bad-url"),
        ("postgresql://me:SECRET/SECRET@/db?host={}", "bad-url"),
        ("mysql://me:SECRET@localhost/db?socket={}/socket", "cannot-connect"),
        ("mysql://me:SECRET@localhost:port/db?socket={}/socket", "bad-url"),
        ("mysql://me@localhost/db?socket={}/socket&colour=red&password=SECRET", "bad-url"),
        ("oracle://me:SECRET@{}", "bad-url"),
        ("host={} password=SECRET", "bad-url"),
        ("sqlite:{}/missing.db", "cannot-connect"),
        ("sqlite:README.md", "cannot-connect"),
    ],
)
def test_bad_urls_never_show_the_password(adqlc, tmp_path, url, code):
    status = 1 if code == "bad-url" else 3
    result = adqlc("run", "--db", url.format(tmp_path), "SELECT 1 FROM t", status=status)
    assert result.codes == [code]
    assert "SECRET" not in result.stderr
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_a_password_is_percent_decoded(new_database, adqlc, name):
    database = create_numbers(new_database(name), 3)
    user = f"{database.database}@localhost"
    database.sql(f"CREATE USER {user} IDENTIFIED BY 'p@s/s'; GRANT SELECT ON n TO {user}")
    url = database.url.replace("root@", database.database + ":{}@")
    query = "SELECT MAX(i) AS m FROM n"
    assert adqlc("run", "--db", url.format("p%40s%2Fs"), query).stdout == "m\n2\n"
    assert "denied" in adqlc("run", "--db", url.format("wrong"), query, status=3).stderr
    database.sql(f"DROP USER {user}")


def test_a_timeout_stops_the_query_and_spares_the_next(engine):
    script = f"SELECT i INTO #kept FROM n; {ENDLESS.format('#kept')}"
    after = "SELECT i INTO #kept FROM n WHERE i < 3; SELECT COUNT(*) FROM #kept"
    slow, quick = create_numbers(engine).answers([script, after], "--timeout", "1.5")
    assert slow.codes == ["timeout"]
    assert quick.rows == [(3,)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_signal_stops_the_remote_query(numbers, tmp_path, stop):
    with running("run", "--db", numbers.url, "-o", tmp_path / "out.csv", SLOW) as process:
        wait_for(lambda: sessions(numbers, "MAX("))
        process.send_signal(stop)
        assert "[cancelled]" in process.communicate()[1]
    assert process.returncode == -stop
    wait_for(lambda: not sessions(numbers, "MAX("))
    assert os.listdir(tmp_path) == []


def test_a_closed_pipe_stops_the_remote_query(numbers):
    query = "SELECT a.i AS endless FROM n a, n b"
    with running("run", "--db", numbers.url, query) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(60) == 1
    wait_for(lambda: not sessions(numbers))


def test_a_lost_connection_leaves_no_output(numbers, tmp_path):
    with running("run", "--db", numbers.url, "-o", tmp_path / "out.csv", SLOW) as process:
        end_session(numbers, *wait_for(lambda: sessions(numbers, "MAX(")))
        assert "[engine-failed]" in process.communicate()[1]
    assert process.returncode == 3
    assert os.listdir(tmp_path) == []


def test_a_server_that_does_not_answer_is_cut_off(new_database):
    database = create_numbers(new_database("postgres"))
    with running("run", "--db", database.url, SLOW) as process:
        (backend,) = wait_for(lambda: sessions(database, "MAX("))
        os.kill(backend, signal.SIGSTOP)
        try:
            process.send_signal(signal.SIGINT)
            assert "[cancelled]" in process.communicate()[1]
        finally:
            os.kill(backend, signal.SIGCONT)
    assert process.returncode == -signal.SIGINT
