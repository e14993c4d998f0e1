import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support.dachs import dachs_server
from support.servers import Postgres


@pytest.fixture(scope="session")
def dachs():
    """The URL of a real TAP service."""
    if not shutil.which("dachs"):
        pytest.skip("python3-gavo is not installed")
    with tempfile.TemporaryDirectory(prefix="adqlc-") as folder:
        os.chmod(folder, 0o711)
        postgres = Postgres(Path(folder) / "postgres").start()
        try:
            with dachs_server(postgres, Path(folder)) as url:
                yield url
        finally:
            postgres.stop()
