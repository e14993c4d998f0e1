"""Runs the SQL of `adqlc translate` in DuckDB's own client, and on Spark."""

import csv
import datetime
import json
import re
import subprocess

import query_cases
import value_cases
from support import random_queries
from support.embedded import DUCKDB
from support.program import batch
from support.random_queries import same_rows
from support.tablesets import column_types, tableset
from test_meanings import is_expected

CASE_TABLES = {name: (query_cases.TABLE_COLUMNS, rows) for name, rows in query_cases.TABLES.items()}
CASE_TABLES["v"] = (value_cases.COLUMNS, value_cases.rows())
RANDOM_TABLES = {
    name: (random_queries.COLUMNS, rows) for name, rows in random_queries.TABLES.items()
}
SIGMAS = ["--sigma", "a=400", "--sigma", "b=300", "--sigma", "c=300"]
MATCHES = [
    "SELECT a.id, b.id, m.ra, m.dec, m.worst FROM a, b WHERE XMATCH(a, b INTO m) < 3",
    "SELECT a.id, b.id, c.id, XMATCH(a, b, c) FROM a, b, c WHERE XMATCH(a, b, c) < 4.5",
    "SELECT a.id FROM a, c WHERE XMATCH(a, !c) < 2",
    "SELECT a.id, b.id FROM a LEFT JOIN b ON XMATCH(a, XPOS(b.ra, b.dec, b.flux * 90)) < 3",
    "SELECT a.id, b.id FROM a JOIN b ON XMATCH(a, b) < 9 BEST BY XMATCH(a, b)",
    "SELECT COUNT(*), MIN(id) FROM a GROUP BY XMATCH(a) < 2",
    "SELECT id FROM a WHERE REGION(ELLIPSE(120, 45, 30, 10, 40), a)",
    "SELECT id, ivo_healpix_index(12, ra, dec) FROM a",
]


def typed(value, column):
    if value is None:
        return None
    if column["type"] in ("REAL", "DOUBLE PRECISION"):
        return float(value)
    if column["type"] == "TIMESTAMP":
        return datetime.datetime.fromisoformat(value).isoformat()
    return int(value) if re.fullmatch("SMALLINT|INTEGER|BIGINT|BOOLEAN", column["type"]) else value


class Engine:
    """A subclass has `dialect`, and `execute(scripts)`, which gives rows or a message for each."""

    def __init__(self, directory, tables):
        self.directory, self.tables = directory, tables
        self.schema = directory / "tables.xml"
        self.schema.write_text(tableset({name: table[0] for name, table in tables.items()}))
        for name, (columns, rows) in tables.items():
            lines = (json.dumps(dict(zip(column_types(columns), row))) + "\n" for row in rows)
            (directory / f"{name}.json").write_text("".join(lines))

    def answers(self, queries, *options):
        """For each query its rows, the engine's message, or None if the dialect refuses it."""
        answers = batch("translate", queries, "-d", self.dialect, "--schema", self.schema, *options)
        assert all(a.ok or a.codes[-1] == "cannot-express" for a in answers)
        results = iter(self.execute([answer.sql for answer in answers if answer.ok]))
        for answer in answers:
            rows = next(results) if answer.ok else None
            is_table = isinstance(rows, list)
            yield [tuple(map(typed, r, answer.columns)) for r in rows] if is_table else rows


class DuckDb(Engine):
    dialect = "duckdb"

    def execute(self, scripts):
        lines = [".bail off", ".mode csv", ".headers off", ".nullvalue <null>", "SET threads = 1;"]
        for name, (columns, _) in self.tables.items():
            types = ", ".join(f"'{n}': '{kind}'" for n, kind in column_types(columns).items())
            source = f"read_json('{self.directory / name}.json', columns = {{{types}}})"
            lines.append(f"CREATE TABLE {name} AS FROM {source};")
        for script in scripts:
            lines += [".print <next>", script]
        output = subprocess.run(
            ["stdbuf", "-o0", DUCKDB, "-no-init"],
            input="\n".join(lines).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=240,
        ).stdout.decode()
        start, *printed = output.split("<next>\n")
        assert not start and len(printed) == len(scripts), output[-500:]
        return [
            text if re.search(r"(?m)^[\w ]*Error: ", text) else self.rows(text) for text in printed
        ]

    @staticmethod
    def rows(text):
        rows = csv.reader(text.splitlines(keepends=True))
        return [[None if cell == "<null>" else cell for cell in row or [""]] for row in rows]


def wrong_values(engine, numbers):
    wrong = []
    for number, rows in zip(numbers, engine.answers(list(map(value_cases.query, numbers)))):
        case = value_cases.CASES[number]
        if isinstance(rows, str) and re.search("overflow|out of range", rows, re.IGNORECASE):
            value = value_cases.ERROR
        else:
            value = rows[0][0] if isinstance(rows, list) else f"no answer: {rows}"
        if not is_expected(value, case):
            wrong.append(f"{case.expression} of {case.inputs}: {value!r}, not {case.expected!r}")
    return wrong


def wrong_rows(engine, queries, expected):
    """`queries` have `ordered`, and `expected` is (text, rows) for each."""
    answers = engine.answers([text for text, _ in expected])
    return sorted(
        (
            f"{text[:900]}\n  {str(rows)[:400]}\n  is not {str(wanted)[:400]}"
            for query, (text, wanted), rows in zip(queries, expected, answers)
            if not (isinstance(rows, list) and same_rows(rows, wanted, query.ordered))
        ),
        key=len,
    )


def wrong_cases(engine, cases):
    return wrong_rows(engine, cases, [(case.query, case.expected) for case in cases])


def wrong_random_queries(engine, reference, queries):
    random_queries.create_tables(reference)
    answers = reference.answers([query.text for query in queries])
    wrong = wrong_rows(engine, queries, [(answer.query, answer.rows) for answer in answers])
    refused = [report for report in wrong if "\n  None\n" in report]
    if len(refused) > len(queries) / 50:  # A few are refused with a code.
        return wrong
    return [report for report in wrong if report not in refused]
