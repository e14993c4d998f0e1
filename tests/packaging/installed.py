"""What any installed adqlc must do, with nothing from the checkout."""

import re
import shutil
import subprocess

from support import ROOT

FROM_PYTHON = """import adqlc
print(adqlc.__version__, len(adqlc.match("examples/optical.csv", "examples/xray.csv", "5arcsec")))
"""


def check_installed(folder, python, **environment):
    """Runs the README's match in an empty folder, by the `adqlc` in PATH and by the module."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    readme = (ROOT / "README.md").read_text()
    command, summary = re.search(r"^\$ \./dev (adqlc match .*)\n(.*)", readme, re.M).groups()

    def run(*arguments):
        done = subprocess.run(
            arguments, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).split()

    assert run(*command.split()) == summary.split()
    assert run(python, "-c", FROM_PYTHON) == [run("adqlc", "--version")[1], summary.split()[0]]
