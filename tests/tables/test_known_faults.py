"""Small files of kinds that are easily misread, each with a query and its model-labelled rows."""

import json

import pytest

from support import SHARED

FOLDER = SHARED / "faults" / "files"
NOT_YET = {"subscript"}
LINES = (FOLDER / "cases.jsonl").read_text().splitlines() if FOLDER.exists() else []
CASES = {case["name"]: case for case in map(json.loads, LINES) if case["name"] not in NOT_YET}


@pytest.mark.parametrize("name", CASES)
def test_the_rows_are_right(adqlc, batch, shared, name):
    case = CASES[name]
    tables = [f"-t{table}={FOLDER / file}" for table, file in case["files"].items()]
    run = adqlc("run", *tables, case["query"], status=None)
    if run.status == 1 and case.get("or_error"):
        assert run.codes == ["unknown-table-format"]
    else:
        (answer,) = batch("run", [case["query"]], *tables)
        assert [list(row) for row in answer.rows] == case["expect_rows"]
