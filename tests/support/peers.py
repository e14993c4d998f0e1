"""Runs scripts in conda-forge's Python, which has pyarrow, pandas and a current astropy."""

import os
import subprocess
import textwrap
from pathlib import Path

import pytest

from support import CACHE
from support.program import ADQLC

PEER_PYTHON = CACHE / "pyarrow" / "bin" / "python"
LSDB_PYTHON = CACHE / "lsdb" / "bin" / "python"
PEER_ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(ADQLC).parent / "python")}
PREAMBLE = "import numpy as np, pyarrow as pa, pyarrow.parquet as pq\n"


def with_pyarrow(script, folder, preamble=PREAMBLE):
    """Runs it in the folder, and fails if it does."""
    if not PEER_PYTHON.exists():
        pytest.skip("pyarrow is not installed")
    command = [PEER_PYTHON, "-W", "error::UserWarning", "-c", preamble + textwrap.dedent(script)]
    process = subprocess.run(
        command, cwd=folder, env=PEER_ENVIRONMENT, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr


def with_lsdb(script, folder):
    """The same in the Python that has LSDB and its `hats` package. Gives what it prints."""
    if not LSDB_PYTHON.exists():
        pytest.skip("LSDB is not installed")
    command = [LSDB_PYTHON, "-c", "import lsdb, hats, pandas as pd\n" + textwrap.dedent(script)]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout
