"""The embedded engine's three kinds of table, with the ways of a Database to fill and ask them."""

import json
import subprocess

import pytest

from support import CACHE
from support.program import batch
from support.tablesets import column_types

DUCKDB = CACHE / "duckdb" / "bin" / "duckdb"
# "files" are held in batches, "parquet" is scanned by DuckDB, and "duckdb" is its own database.
EMBEDDED = ["files", "parquet", "duckdb"]
ECSV_TYPES = {
    "smallint": "int16",
    "integer": "int32",
    "bigint": "int64",
    "real": "float32",
    "double": "float64",
    "boolean": "bool",
    "text": "string",
    "timestamp": "string, meta: {xtype: timestamp}",
}


def duckdb(script, database=":memory:"):
    """Runs SQL in DuckDB's own client, and gives what it prints."""
    if not DUCKDB.exists():
        pytest.skip("DuckDB's client is not installed")
    command = [DUCKDB, "-no-init", "-bail", "-csv", "-noheader", database]
    process = subprocess.run(command, input=script, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def ecsv_cell(value):
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else repr(value)


class EmbeddedDatabase:
    dialect = "duckdb"

    def __init__(self, name, directory):
        self.name, self.directory = name, directory
        self.file = directory / "tables.duckdb"
        self.options = ["--db", f"duckdb:{self.file}"] if name == "duckdb" else []

    def create_table(self, table, columns, rows=()):
        types = column_types(columns)
        if self.name == "files":
            return self._write_ecsv(table, types, rows)
        lines = self.directory / f"{table}.json"
        lines.write_text("".join(json.dumps(dict(zip(types, row))) + "\n" for row in rows))
        listed = ", ".join(f"'{name}': '{kind}'" for name, kind in types.items())
        source = f"FROM read_json('{lines}', columns = {{{listed}}})"
        if self.name == "duckdb":
            duckdb(f'CREATE TABLE "{table}" AS {source}', self.file)
        else:
            duckdb(f"COPY ({source}) TO '{self.directory / table}.parquet'")
            self.options += ["-t", f"{table}={self.directory / table}.parquet"]

    def answers(self, queries, *options):
        return batch("run", queries, *self.options, *options)

    def query(self, adql, *options):
        return self.answers([adql], *options)[0].rows

    def drop(self):
        pass

    def _write_ecsv(self, table, types, rows):
        lines = ["# %ECSV 1.0", "# delimiter: ','", "# schema: astropy-2.0", "# datatype:"]
        lines += [f"# - {{name: '{n}', datatype: {ECSV_TYPES[t]}}}" for n, t in types.items()]
        lines += [",".join(types), *(",".join(map(ecsv_cell, row)) for row in rows)]
        path = self.directory / f"{table}.ecsv"
        path.write_text("\n".join(lines) + "\n")
        self.options += ["-t", f"{table}={path}"]
