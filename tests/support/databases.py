"""A fresh database on any engine, with one way to fill it and to ask it."""

import copy
import datetime
import decimal
import re
import sqlite3
import subprocess
import uuid

import psycopg2.extras

from support.program import adqlc, batch

# The portable types that an engine spells otherwise. Any other type is passed as it is.
SPELLINGS = {
    "sqlite": {"real": "double"},  # It has no single precision.
    "postgres": {"double": "double precision"},
    "mysql": {"real": "float", "text": "varchar(255)", "timestamp": "datetime(6)"},
}


class Database:
    """`name` is the engine's, `dialect` what `translate -d` takes, `url` what `--db` takes."""

    def __init__(self, name, url, connection):
        self.name = name
        self.dialect = "mysql" if name == "mariadb" else name
        self.url = url
        self.connection = connection

    def quote(self, name):
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def create_table(self, table, columns, rows=()):
        """`columns` is "id bigint primary key, ra double" or {"id": "bigint", ...}.

        The portable types are smallint, integer, bigint, real, double, text, timestamp, boolean.
        """
        if isinstance(columns, str):
            columns = dict(c.split(None, 1) for c in re.split(r",(?![^(]*\))", columns))
        definitions = ", ".join(f"{self.quote(n)} {self._spell(t)}" for n, t in columns.items())
        self.sql(f"CREATE TABLE {self.quote(table)} ({definitions})")
        self.insert(table, rows)

    def insert(self, table, rows):
        """Adds rows of Python or NumPy values, and brings the statistics up to date."""
        rows = [tuple(v.item() if hasattr(v, "item") else v for v in row) for row in rows]
        if not rows:
            return
        table = self.quote(table)
        cursor = self.connection.cursor()
        marks = ", ".join(["?" if self.dialect == "sqlite" else "%s"] * len(rows[0]))
        cursor.execute("BEGIN")
        if self.dialect == "postgres":
            psycopg2.extras.execute_values(
                cursor, f"INSERT INTO {table} VALUES %s", rows, None, 5000
            )
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
        cursor.execute("COMMIT")
        self.sql(f"ANALYZE TABLE {table}" if self.dialect == "mysql" else f"ANALYZE {table}")

    def sql(self, script):
        """Runs statements in the engine's own SQL; gives the rows of the last that has any."""
        cursor = self.connection.cursor()
        rows = []
        for statement in sqlite_statements(script) if self.dialect == "sqlite" else [script]:
            cursor.execute(statement)
            while True:
                if cursor.description:
                    rows = [tuple(row) for row in cursor.fetchall()]
                if self.dialect != "mysql" or not cursor.nextset():
                    break
        return rows

    def client(self, script):
        """Feeds a script to the engine's own client; gives the printed rows, split at tabs."""
        process = subprocess.run(self.client_command, input=script, capture_output=True, text=True)
        assert process.returncode == 0, f"{process.stderr}\n{script}"
        return [line.split("\t") for line in process.stdout.splitlines()]

    def query(self, adql, *options):
        """Runs ADQL here; gives tuples of int, float, str and None."""
        return self.answers([adql], *options)[0].rows

    def answers(self, queries, *options):
        """Runs many queries in one process; gives an Answer for each, failed or not."""
        return batch("run", queries, "--db", self.url, *options)

    def translate(self, adql, *options):
        """The SQL that `run` would send here."""
        return adqlc("translate", "-d", self.dialect, "--db", self.url, *options, stdin=adql).stdout

    def drop(self):
        self.connection.close()

    def _spell(self, declaration):
        if declaration.lower().startswith("double precision"):
            return declaration
        first, _, rest = declaration.strip().partition(" ")
        return f"{SPELLINGS[self.dialect].get(first.lower(), first)} {rest}"


class SqliteDatabase(Database):
    def __init__(self, directory):
        self.path = directory / f"{unique_name()}.db"
        connection = sqlite3.connect(self.path, isolation_level=None)
        connection.execute("PRAGMA synchronous = OFF")
        super().__init__("sqlite", f"sqlite:{self.path}", connection)
        self.client_command = ["sqlite3", "-bail", "-tabs", self.path]


class ServerDatabase(Database):
    def __init__(self, name, server):
        self.server = server
        self.database = unique_name()
        self._administer(f"CREATE DATABASE {self.database}")
        super().__init__(name, server.url(self.database), server.connect(self.database))
        if name == "postgres":
            self.client_command = ["psql", "-XAqt", "-F\t", "-vON_ERROR_STOP=1", self.url]
        else:
            options = "--no-defaults --default-character-set=utf8mb4 -uroot -NBr".split()
            self.client_command = ["mariadb", *options, "-S", server.socket, self.database]

    def drop(self):
        super().drop()
        force = " WITH (FORCE)" if self.name == "postgres" else ""
        self._administer(f"DROP DATABASE {self.database}{force}")

    def _administer(self, statement):
        connection = self.server.connect()
        connection.cursor().execute(statement)
        connection.close()


def by_odbc(database):
    """The same database, which adqlc is to reach by ODBC."""
    server, other = database.server, copy.copy(database)
    if database.name == "postgres":
        place = f"Driver={{PostgreSQL Unicode}};Server={server.directory};Port=5432;UID=postgres"
    else:
        place = f"Driver={{MariaDB Unicode}};Socket={server.socket};UID=root"
    other.url = f"odbc:{place};Database={database.database}"
    return other


def plain(value):
    if isinstance(value, decimal.Decimal):
        return int(value) if value == int(value) else float(value)
    return value.isoformat() if isinstance(value, datetime.datetime) else value


def unique_name():
    return f"t{uuid.uuid4().hex[:12]}"


def sqlite_statements(script):
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    if statement:
        yield statement
