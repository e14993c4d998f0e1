"""Checks SQL for the engines that the tests cannot run, SQL Server and Sybase ASE.

    def test_something(tsql):
        tsql.check(["SELECT ..."], {
  "a" : "id bigint, ra double"}, "--sigma", "a=0.1")

This translates the ADQL for both and applies our own rules at once. Microsoft's parser and binder
take seconds to start, so they get the statements of all the tests together, at the end of the run.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from support import CACHE, SHARED
from support.program import batch
from support.tablesets import TYPES, column_types, tableset
from support.tsql_rules import sqlserver_faults, sybase_faults

DIALECTS = ("sqlserver", "sybase")
POWERSHELL = CACHE / "powershell"
# What ASE alone spells so, and SQL Server's word with the same operands.
SHARED_SPELLINGS = {
    "CHAR_LENGTH": "LEN",
    "STR_REPLACE": "REPLACE",
    "RAND2": "RAND",
    "STDDEV_SAMP": "STDEV",
    "VAR_SAMP": "VAR",
    "ANSINULL": "ANSI_NULLS",
    "BIGDATETIME": "DATETIME2",
}


def definitions(tables):
    def create(table, columns):
        listed = (f"[{name}] {TYPES[kind][0]}" for name, kind in column_types(columns).items())
        return f"CREATE TABLE [{table}] ({', '.join(listed)}); "

    return "".join(create(*entry) for entry in tables.items())


def parser_library():
    return next((CACHE / "tsql-parser").rglob("Microsoft.SqlServer.SqlParser.dll"), None)


def is_available():
    return (SHARED / "tsql-check").is_dir() and POWERSHELL.is_dir() and parser_library()


def on_one_line(script):
    return " ".join(re.sub(r"(?m)^ *-- .*", "", script).splitlines())


def microsoft_verdicts(scripts, schema=""):
    """For each script, "ok", or "parse" or "bind" with a message."""
    with tempfile.TemporaryDirectory() as directory:
        cases, tables = Path(directory, "cases.tsv"), Path(directory, "schema.sql")
        lines = (f"{i}\t{on_one_line(script)}\n" for i, script in enumerate(scripts))
        cases.write_text("".join(lines))
        tables.write_text(schema + "\n")
        environment = {
            **os.environ,
            "DOTNET_ROOT": str(POWERSHELL / "lib" / "dotnet"),
            "LD_LIBRARY_PATH": str(POWERSHELL / "lib"),
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }
        command = [POWERSHELL / "bin" / "pwsh", "-NoProfile", "-File"]
        command += [SHARED / "tsql-check" / "check.ps1", parser_library(), cases, tables]
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
    verdicts = [line.split("\t", 1)[-1] for line in process.stdout.splitlines()]
    assert process.returncode == 0 and len(verdicts) == len(scripts), process.stderr
    return verdicts


def as_sqlserver(script):
    def respell(match):
        return SHARED_SPELLINGS.get(match.group(), match.group())

    return re.sub(r"'[^']*'|\[[^]]*\]|\w+", respell, re.sub(r"\ngo$", ";", script, flags=re.M))


class Checker:
    def __init__(self, directory):
        self.directory = directory
        self.waiting = {}

    def check(self, queries, tables, *options, dialects=DIALECTS, may_refuse=()):
        """Checks ADQL on `tables`, whose tableset is given unless `options` has a --schema.

        An error is allowed only if its code is in `may_refuse`. Gives the Answers by dialect.
        """
        if "--schema" not in options:
            path = self.directory / "tables.xml"
            path.write_text(tableset(tables))
            options = ("--schema", path, *options)
        answers = {d: batch("translate", queries, "-d", d, *options) for d in dialects}
        for dialect in dialects:
            for answer in answers[dialect]:
                if answer.ok or not set(answer.codes) & set(may_refuse):
                    self.check_sql(answer.sql, dialect, tables)
        return answers

    def check_sql(self, script, dialect, tables=None):
        """Checks SQL as `translate` printed it. With no `tables`, names are not looked up."""
        types = [item for c in (tables or {}).values() for item in column_types(c).items()]
        floats = [name for name, kind in types if kind in ("real", "double")]
        faults = (sybase_faults if dialect == "sybase" else sqlserver_faults)(script, floats)
        assert not faults, f"{dialect} refuses {faults} in\n{script}"
        text = as_sqlserver(script) if dialect == "sybase" else script
        used = {name: columns for name, columns in (tables or {}).items() if f"[{name}]" in text}
        self.waiting[definitions(used) + text] = (
            os.environ.get("PYTEST_CURRENT_TEST"),
            bool(tables),
        )

    def finish(self):
        scripts = list(self.waiting)
        refused = [
            f"{test}: {verdict}\n{script}"
            for script, verdict in zip(scripts, microsoft_verdicts(scripts) if scripts else [])
            for test, binds in [self.waiting[script]]
            if verdict != "ok" and (binds or not verdict.startswith("bind"))
        ]
        assert not refused, f"Microsoft's parser refuses {len(refused)}:\n" + "\n\n".join(
            refused[:9]
        )
