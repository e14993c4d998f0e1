"""Every diagnostic's code is documented and tested."""

import re
from pathlib import Path

from support.project import project_files, text_of

RAISED = {
    code
    for path in project_files(".h", ".cpp")
    if path.parts[0] != "tests"
    for code in re.findall(r'"([a-z0-9-]+)"_code', text_of(path))
}
DOCUMENTED = {
    code
    for first_cell in re.findall(r"^\| (`[^|]*)", text_of(Path("docs/diagnostics.md")), re.M)
    for code in re.findall(r"`([a-z0-9-]+)`", first_cell)
}


def test_every_code_is_documented():
    assert RAISED
    assert " ".join(sorted(RAISED - DOCUMENTED)) == ""


def test_every_documented_code_is_raised():
    assert " ".join(sorted(DOCUMENTED - RAISED)) == ""


def test_every_code_is_named_in_a_test():
    files = project_files(".py", ".cpp", ".txt", ".test", ".jsonl", ".golden")
    tests = "\n".join(text_of(path) for path in files if path.parts[0] == "tests")
    named = set(re.findall(r"""["'\[]([a-z0-9-]+)(?=["'\]])""", tests))
    assert " ".join(sorted(RAISED - named)) == ""
