"""Each way to install with pip or conda. Each is a whole build, left to `./dev check-install`."""

import subprocess
from functools import partial

from installed import check_installed

from support import CACHE, ROOT

TOOLS = CACHE / "installers/bin"
PIP = ["-m", "pip", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-build-isolation"]

run = partial(subprocess.run, check=True)


def check_environment(prefix, folder):
    python = prefix / "bin/python"
    check_installed(folder, python, PATH=str(prefix / "bin"))
    for order in "adqlc, pyarrow.parquet", "pyarrow.parquet, adqlc":
        run([python, "-c", f"import {order}, astropy.table, ssl, sqlite3"], cwd=folder, env={})


def check_pip_install(source, folder):
    """The environment sees astropy, pyarrow and the build's tools, but has no adqlc."""
    run([TOOLS / "python", "-m", "venv", "--system-site-packages", folder / "env"])
    run([folder / "env/bin/python", *PIP, "install", *OFFLINE, source])
    check_environment(folder / "env", folder)


def test_a_wheel(tmp_path):
    run([TOOLS / "python", *PIP, "wheel", *OFFLINE, "--no-deps", "--wheel-dir", tmp_path, ROOT])
    check_pip_install(*tmp_path.glob("adqlc-*.whl"), tmp_path)


def test_a_git_url(tmp_path):
    check_pip_install(f"git+file://{ROOT}", tmp_path)


def test_the_conda_recipe(tmp_path):
    channel, prefix = tmp_path / "channel", tmp_path / "env"
    build = ["build", "--recipe", ROOT / "packaging/conda", "--variant", "python=3.11"]
    run([TOOLS / "rattler-build", *build, "--output-dir", channel])
    channels = ["-c", channel, "-c", "conda-forge"]
    run(["micromamba", "create", "-qy", "-p", prefix, *channels, "adqlc", "pyarrow"])
    check_environment(prefix, tmp_path)
