"""Runs each Catch2 test case as a test of its own."""

import re
import subprocess
from pathlib import Path

import pytest

from support import ROOT
from support.program import ADQLC

PROGRAM = Path(ADQLC).with_name("unit_tests")


def case_names():
    listing = subprocess.run([PROGRAM, "--list-test-names-only"], capture_output=True, text=True)
    return listing.stdout.splitlines()


@pytest.mark.parametrize("name", case_names() if PROGRAM.exists() else [])
def test_case(name):
    exactly = re.sub(r"([\\,\[\]*~])", r"\\\1", name)
    command = [PROGRAM, "--warn", "NoTests", exactly]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, process.stdout + process.stderr
