"""Runs the recipes of docs/archives.md against doubles that have the archives' names for things."""

import os
import re
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import pytest
from archives import LIST_COLUMNS, list_rows, listing, survey_rows, write_csv

from support import ROOT
from support.certificates import make_certificates
from support.program import ADQLC
from support.tap_doubles import FAMILIES, tap_double

RECIPES = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/archives.md").read_text(), re.M | re.S)
NAMES = {
    "IRSA": {"columns": ("designation", "ra", "dec", "j_m", "err_maj", "ph_qual")},
    "CADC": {
        "table": "ivoa.ObsCore",
        "columns": ("obs_id", "s_ra", "s_dec", "t_min", "s_fov", "obs_collection"),
    },
    "DataLab": {"columns": ("id", "ra", "dec", "gmag", "raerr", "flags")},
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The folder and the environment in which the recipes run."""
    folder, survey = tmp_path_factory.mktemp("home"), survey_rows(30_000)
    write_csv(folder / "targets.csv", LIST_COLUMNS, list_rows(survey, 300))
    (folder / "rubin.token").write_text("a-token")
    make_certificates(folder)
    (folder / "client.pem").rename(folder / "cadcproxy.pem")
    with ExitStack() as stack:
        doubles = {
            name: stack.enter_context(tap_double(replace(family, **NAMES.get(name, {})), survey))
            for name, family in FAMILIES.items()
        }
        path = f"{os.path.dirname(ADQLC)}:{os.environ['PATH']}"
        yield folder, {**os.environ, **listing(folder, doubles), "PATH": path}


def test_each_archive_has_a_recipe():
    named = set(re.findall(r"(\w+):[\w\"]", "".join(RECIPES)))
    assert named == {"Gaia", "VizieR", "SIMBAD", "IRSA", "CADC", "Rubin", "DataLab"}


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda text: re.search(r"(\w+):", text)[1])
def test_a_recipe_gives_rows(home, recipe):
    folder, env = home
    script = recipe + ("cat matched.csv" if "matched.csv" in recipe else "")
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and done.stdout.count(b"\n") > 2
