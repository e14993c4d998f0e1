"""Private database servers, each in its own directory and reached only by a socket there.

    python3 -m support.servers start|stop DIRECTORY
"""

import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg2
import pymysql

from support import CACHE


class Server:
    """Subclasses give `program`, `pid_file`, `initialise`, `command` and `connect`."""

    account = None  # Whom to run as when we are root.
    stop_signal = signal.SIGKILL  # The data is thrown away, so there is nothing to flush.

    def __init__(self, directory):
        self.directory = Path(directory)
        self.data = self.directory / "data"
        self.log = self.directory / "log"
        self.process = None

    def is_installed(self):
        return self.program.exists()

    def is_running(self):
        try:
            self.connect().close()
        except (psycopg2.OperationalError, pymysql.OperationalError):
            return False
        return True

    def start(self):
        if self.is_running():
            return self
        if not self.data.exists():
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self._identity():
                shutil.chown(self.directory, self.account)
            if self._spawn(self.initialise()).wait() != 0:
                raise RuntimeError(self.log.read_text())
        self.process = self._spawn(self.command())
        deadline = time.monotonic() + 120
        while not self.is_running():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"{self.program} did not start:\n{self.log.read_text()}")
            time.sleep(0.05)
        return self

    def stop(self):
        """Stops the server at once, cutting off its clients."""
        if self.is_running():
            os.kill(int(self.pid_file.read_text().split()[0]), self.stop_signal)
        if self.process:
            self.process.wait()
        while self.is_running():
            time.sleep(0.05)

    def _identity(self):
        if os.geteuid() != 0 or not self.account:
            return {}
        entry = pwd.getpwnam(self.account)
        return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}

    def _spawn(self, command):
        with self.log.open("a") as log:
            return subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.directory,
                start_new_session=True,
                **self._identity(),
            )


class Postgres(Server):
    """Sorts text by ICU's English rules, so that SQL which relies on the C locale fails."""

    account = "postgres"
    stop_signal = signal.SIGQUIT
    program = max(Path("/usr/lib/postgresql").glob("*/bin/postgres"), default=Path("postgres"))

    @property
    def pid_file(self):
        return self.data / "postmaster.pid"

    def mend_pgsphere(self):
        """Debian 12's pgSphere gives two operators one commutator, which its PostgreSQL now
        refuses. This server reads a copy of the script in which the older spelling has none."""
        for script in Path("/usr/share/postgresql").glob("*/extension/pg_sphere--*.sql"):
            copy = self.directory / script.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            links = r"(OPERATOR @ \([^;]*_subset_smoc,)\s*COMMUTATOR[^,]*,\s*NEGATOR[^,]*,"
            copy.write_text(re.sub(links, r"\1", script.read_text()))

    def initialise(self):
        self.mend_pgsphere()
        options = "-U postgres -A trust -E UTF8 --locale=C.UTF-8 --no-sync"
        options += " --locale-provider=icu --icu-locale=en"
        return [self.program.with_name("initdb"), "-D", self.data, *options.split()]

    def command(self):
        settings = "listen_addresses= fsync=off synchronous_commit=off full_page_writes=off"
        settings += " log_min_messages=log log_min_error_statement=panic max_connections=200"
        options = [f"--{setting}" for setting in settings.split()]
        options.append(f"--extension_destdir={self.directory}")
        return [self.program, "-D", self.data, "-k", self.directory, "-p", "5432", *options]

    def url(self, database):
        return f"postgresql://postgres@/{database}?host={self.directory}&port=5432"

    def connect(self, database="postgres"):
        connection = psycopg2.connect(self.url(database))
        connection.autocommit = True
        return connection


class MysqlFamily(Server):
    @property
    def socket(self):
        return self.directory / "socket"

    @property
    def pid_file(self):
        return self.directory / "pid"

    def common_options(self):
        as_root = ["--user=root"] if os.geteuid() == 0 else []
        return ["--no-defaults", f"--datadir={self.data}", *as_root]

    def command(self):
        return [
            self.program,
            *self.common_options(),
            f"--socket={self.socket}",
            f"--pid-file={self.pid_file}",
            f"--tmpdir={self.directory}",
            "--skip-networking",
            "--skip-log-bin",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-flush-method=nosync",
            "--innodb-doublewrite=0",
            "--character-set-server=utf8mb4",
            *self.own_options,
        ]

    def url(self, database):
        return f"mysql://root@localhost/{database}?socket={self.socket}"

    def connect(self, database=None):
        return pymysql.connect(
            unix_socket=str(self.socket),
            user="root",
            database=database,
            charset="utf8mb4",
            autocommit=True,
            client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS,
        )


class Mariadb(MysqlFamily):
    program = Path("/usr/sbin/mariadbd")
    own_options = ["--collation-server=utf8mb4_general_ci", "--debug-no-sync"]

    def initialise(self):
        options = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        return ["mariadb-install-db", *self.common_options(), *options]


class Mysql(MysqlFamily):
    program = CACHE / "mysql" / "bin" / "mysqld"
    own_options = ["--collation-server=utf8mb4_0900_ai_ci", "--mysqlx=OFF"]

    def initialise(self):
        options = ["--initialize-insecure", "--innodb-flush-method=nosync"]
        return [self.program, *self.common_options(), *options]


def servers_in(directory):
    """The three servers that live in `directory`, by engine name; none is started."""
    kinds = {"postgres": Postgres, "mariadb": Mariadb, "mysql": Mysql}
    return {name: kind(Path(directory) / name) for name, kind in kinds.items()}


def main(action, directory):
    servers = [server for server in servers_in(directory).values() if server.is_installed()]
    if action == "start":
        Path(directory).mkdir(exist_ok=True)
        Path(directory).chmod(0o711)  # PostgreSQL may run under another account.
        with ThreadPoolExecutor() as pool:
            list(pool.map(Server.start, servers))
        return
    for server in servers:
        server.stop()
        shutil.rmtree(server.directory, ignore_errors=True)
    if Path(directory).exists():
        Path(directory).rmdir()


if __name__ == "__main__":
    main(*sys.argv[1:])
