"""Runs the rewrites for an engine that we lack on PostgreSQL; see dialects/limited_postgres.cpp."""

import subprocess
from pathlib import Path

from support.databases import plain
from support.program import ADQLC
from support.tablesets import tableset


def run_limited(database, tmp_path, dialect, tables, queries):
    """Each query's rows on PostgreSQL, rewritten as for `dialect`; None if it is refused."""
    schema = tmp_path / "tables.xml"
    schema.write_text(tableset(tables))
    command = [Path(ADQLC).with_name("limited_postgres"), dialect, schema]
    output = subprocess.check_output(command, input="\0".join(queries), text=True)
    database.sql("SET statement_timeout = '5s'")
    for script in output.split("\0")[:-1]:
        if script == "error: cannot-express":
            yield None
        else:
            yield [tuple(map(plain, row)) for row in database.sql("DISCARD TEMP; " + script)]
