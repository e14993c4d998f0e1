"""Fixtures for the end-to-end tests. docs/testing.md describes them."""

import os
import shutil
import signal
import tempfile
from contextlib import ExitStack, contextmanager

import pytest

pytest.register_assert_rewrite("support")

from support import ENGINES, SANITIZED, SHARED, program  # noqa: E402
from support.databases import ServerDatabase, SqliteDatabase  # noqa: E402
from support.embedded import EMBEDDED, EmbeddedDatabase  # noqa: E402
from support.servers import servers_in  # noqa: E402
from support.tsql import Checker, is_available  # noqa: E402

# Every program that a test starts then checks the bound tree after each pass.
os.environ["ADQLC_VALIDATE"] = "1"
# No test may reach a real archive, or what an earlier server on the same port has left in a cache.
os.environ["ADQLC_ARCHIVES"] = os.path.join(os.path.dirname(__file__), "support", "no_archives.xml")
os.environ["ADQLC_CACHE_SECONDS"] = "0"


def pytest_addoption(parser):
    parser.addoption("--lint", action="store_true", help="also check format, types and style")


def pytest_ignore_collect(collection_path, config):
    return collection_path.parent.name == "lint" and not config.getoption("lint") or None


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and os.environ.get("CI") == "true" and not hasattr(config, "workerinput"):
        passed, *failed = (len(reporter.stats.get(k, [])) for k in ("passed", "failed", "error"))
        reporter.write_line(f"{passed} passed, {sum(failed)} failed")


# A shell's background job ignores Ctrl-C, and the programs that the tests interrupt would too.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def fail_if_skipped(report):
    """CI has everything that a test may need, so there a skip hides a fault."""
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_if_skipped((yield).get_result())


@pytest.fixture(scope="session")
def adqlc():
    return program.adqlc


@pytest.fixture(scope="session")
def batch():
    return program.batch


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"the outside test data is not at {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def sanitized():
    if not (SANITIZED / "unit_tests").exists():
        pytest.skip("the sanitize preset is not built")
    return SANITIZED


@pytest.fixture(scope="session")
def tsql(tmp_path_factory):
    """Checks SQL for SQL Server and Sybase; see support/tsql.py."""
    if not is_available():
        pytest.skip("Microsoft's T-SQL parser is not installed")
    checker = Checker(tmp_path_factory.mktemp("tsql"))
    yield checker
    checker.finish()


@contextmanager
def own_servers():
    # pytest's own directories are closed to other accounts, and too long for a socket's name.
    directory = tempfile.mkdtemp(prefix="adqlc-")
    os.chmod(directory, 0o711)
    servers = servers_in(directory)
    try:
        yield servers
    finally:
        for server in servers.values():
            server.stop()
        shutil.rmtree(directory, ignore_errors=True)


def started(server):
    if not server.is_installed():
        pytest.skip(f"{server.program} is not installed")
    return server.start()


@pytest.fixture(scope="session")
def server():
    """server("postgres") is that engine's running server, which all the tests share."""
    with ExitStack() as stack:
        kept = os.environ.get("ADQLC_SERVERS")
        servers = servers_in(kept) if kept else stack.enter_context(own_servers())
        yield lambda name: started(servers[name])


@pytest.fixture
def private_server():
    """private_server("postgres") is a server for this test alone, which it may stop."""
    with ExitStack() as stack:
        yield lambda name: started(stack.enter_context(own_servers())[name])


@contextmanager
def database_maker(server, tmp_path_factory):
    with ExitStack() as stack:

        def make(name):
            if name == "sqlite":
                database = SqliteDatabase(tmp_path_factory.mktemp("sqlite"))
            elif name in EMBEDDED:
                database = EmbeddedDatabase(name, tmp_path_factory.mktemp(name))
            else:
                database = ServerDatabase(name, server(name))
            stack.callback(database.drop)
            return database

        yield make


@pytest.fixture(scope="module")
def new_database(server, tmp_path_factory):
    """new_database("mysql") is an empty database that lasts to the end of the module."""
    with database_maker(server, tmp_path_factory) as make:
        yield make


@pytest.fixture(params=ENGINES)
def engine(request, server, tmp_path_factory):
    """An empty database on each engine in turn."""
    with database_maker(server, tmp_path_factory) as make:
        yield make(request.param)


@pytest.fixture(scope="module", params=ENGINES)
def module_engine(request, new_database):
    """Like `engine`, but shared by a module's tests, so that its tables are loaded once."""
    return new_database(request.param)


@pytest.fixture(scope="module", params=[*ENGINES, "files"])
def any_engine(request, new_database):
    """Like `module_engine`, for tests that send no SQL of their own and so suit files too."""
    return new_database(request.param)
