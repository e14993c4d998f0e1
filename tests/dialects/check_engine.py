"""Checks the engine at a URL against the language's definition and the embedded engine.

Its tables are loaded as temporary ones, so nothing is left in the database.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import query_cases
import value_cases
from foreign_engines import CASE_TABLES, MATCHES, RANDOM_TABLES, SIGMAS
from support import random_queries
from support.embedded import EmbeddedDatabase
from support.program import adqlc, batch
from support.random_queries import same_rows
from test_meanings import is_expected, value_of


def as_files(tables, directory):
    files = EmbeddedDatabase("files", Path(tempfile.mkdtemp(dir=directory)))
    for name, (columns, rows) in tables.items():
        files.create_table(name, columns, rows)
    return files


def judge(answer, is_right, expected):
    """Gives the outcome, and a report if it is a fault."""
    if is_right:
        return "right", None
    if "cannot-express" in answer.codes:
        return "refused", None
    found = answer.rows if answer.ok else [each["message"] for each in answer.diagnostics]
    report = f"{answer.query[:900]}\n  {str(found)[:400]}\n  is not {str(expected)[:400]}"
    return "wrong" if answer.ok else "failed", report


def judge_rows(answer, expected, ordered=False):
    return judge(answer, answer.ok and same_rows(answer.rows, expected, ordered), expected)


def check(url, random_count, seconds, directory):
    """Yields the name of each suite, and what `judge` says of its queries."""
    cases, random = as_files(CASE_TABLES, directory), as_files(RANDOM_TABLES, directory)

    def ask(files, queries, *options):
        options = ["--db", url, "--timeout", seconds, *files.options, *options]
        return batch("run", queries, *options, timeout=None)

    answers = ask(cases, map(value_cases.query, range(len(value_cases.CASES))))
    yield "values", [
        judge(
            answer,
            is_expected(value_of(answer), case),
            f"{case.expected!r} for {case.inputs}",
        )
        for answer, case in zip(answers, value_cases.CASES)
    ]
    answers = ask(cases, [case.query for case in query_cases.CASES])
    yield "queries", [
        judge_rows(answer, case.expected, case.ordered)
        for answer, case in zip(answers, query_cases.CASES)
    ]
    pairs = zip(ask(random, MATCHES, *SIGMAS), random.answers(MATCHES, *SIGMAS))
    yield "matches", [judge_rows(answer, wanted.rows) for answer, wanted in pairs]
    queries = random_queries.generate(1, random_count)
    texts = [query.text for query in queries]
    yield "random queries", [
        judge_rows(answer, wanted.rows, query.ordered)
        for answer, wanted, query in zip(ask(random, texts), random.answers(texts), queries)
    ]


def main():
    parser = argparse.ArgumentParser(prog="./dev check-engine", description=__doc__)
    parser.add_argument("url", help="as for `adqlc run --db`")
    parser.add_argument("--random", type=int, default=300, help="how many random queries")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for each query")
    arguments = parser.parse_args()
    connection = adqlc("run", "--batch", "--db", arguments.url, status=None)
    if connection.status != 0:
        return connection.stderr
    has_faults = False
    with tempfile.TemporaryDirectory() as directory:
        for suite, results in check(arguments.url, arguments.random, arguments.timeout, directory):
            outcomes = [outcome for outcome, _ in results]
            kinds = ("right", "refused", "wrong", "failed")
            print(f"{suite}:", ", ".join(f"{outcomes.count(kind)} {kind}" for kind in kinds))
            for report in filter(None, (report for _, report in results)):
                print(report, file=sys.stderr)
                has_faults = True
    return int(has_faults)


if __name__ == "__main__":
    sys.exit(main())
