"""The cookbook's p_any and p_i, against the formulas of Salvato et al. (2018) in NumPy."""

import re

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table

from support import ROOT

COMPLETENESS = 0.9
SHARE_OF_SKY = 0.196 / 41252.96
ARCSECOND = np.radians(1 / 3600)


def test_the_recipe(adqlc):
    recipe = re.search(r'"(WITH prior .*?)"', (ROOT / "docs/cookbook.md").read_text(), re.DOTALL)[1]
    files = ["-toptical=examples/optical.csv", "-txray=examples/xray.csv"]
    of_all_sources = recipe.replace("WHERE id IN (3007, 3035)", "")
    finished = adqlc("run", "--schema=examples/tables.xml", *files, of_all_sources)
    found = {(int(x), int(o)): (float(any_), float(p)) for x, o, any_, p in finished.csv[1:]}

    xray, optical = (Table.read(ROOT / f"examples/{name}.csv") for name in ("xray", "optical"))
    places = [SkyCoord(table["ra"], table["dec"], unit="deg") for table in (xray, optical)]
    angles = places[0][:, None].separation(places[1]).rad
    errors = [np.ma.filled(table["pos_err"], np.nan) * ARCSECOND for table in (xray, optical)]
    variance = np.add.outer(errors[0] ** 2, errors[1] ** 2)
    bayes = 2 / variance * np.exp(-(angles**2) / variance / 2)
    odds = bayes * COMPLETENESS * SHARE_OF_SKY / (len(optical) + 1)
    totals = np.nansum(odds, axis=1)
    pairs = np.argwhere(angles**2 < 49 * variance)
    assert len(found) == len(pairs) > 50
    for i, j in pairs:
        right = (totals[i] / (1 + totals[i]), odds[i, j] / totals[i])
        assert found[xray["id"][i], optical["id"][j]] == pytest.approx(right, abs=1e-4)
