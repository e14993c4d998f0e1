"""Watching a server's sessions, to catch adqlc in the middle of its work."""

import subprocess
import threading
import time
from contextlib import contextmanager

from support import ROOT
from support.program import ADQLC

# Over a table `n` of a thousand numbers `i`, this would take days.
ENDLESS = "SELECT MAX(a.i + b.i + c.i + d.i) AS m FROM {0} a, {0} b, {0} c, {0} d"


def create_numbers(database, count=1000):
    database.create_table("n", "i integer", [(i,) for i in range(count)])
    return database


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def sessions(database, running=""):
    """The ids of the others' sessions in a database whose statement holds the text `running`."""
    if database.name == "postgres":
        listing = """SELECT pid, CASE state WHEN 'active' THEN query END FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid()
              AND backend_type = 'client backend'"""
    else:
        listing = """SELECT id, info FROM information_schema.processlist
            WHERE db = DATABASE() AND id <> CONNECTION_ID()"""
    return [session for session, statement in database.sql(listing) if running in (statement or "")]


def end_session(database, session):
    postgres = database.name == "postgres"
    database.sql(f"SELECT pg_terminate_backend({session})" if postgres else f"KILL {session}")


@contextmanager
def running(*arguments):
    """adqlc in the background; communicate() gives its output."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with subprocess.Popen([ADQLC, *map(str, arguments)], cwd=ROOT, text=True, **pipes) as process:
        guard = threading.Timer(120, process.kill)  # So that a hang fails the test.
        guard.start()
        try:
            yield process
        finally:
            guard.cancel()
            process.kill()
