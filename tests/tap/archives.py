"""A survey that every double serves, a list to match against it, and ways to query both."""

import csv
from collections import Counter

import numpy as np

from support.federations import archive, write_federation
from support.tap_doubles import FAMILIES
from support.tap_doubles.families import COLUMNS

LIST_COLUMNS = ("n", "ra", "dec", "B-V", "name")


def survey_rows(count=60_000):
    """All over the sky, with crowds at a pole and across RA 0, two equal rows, and bad values."""
    random = np.random.default_rng(16)
    ra, dec = random.uniform(0, 360, count), np.degrees(np.arcsin(random.uniform(-1, 1, count)))
    dec[:200] = 90 - random.uniform(0, 0.3, 200)
    ra[200:400], dec[200:400] = random.uniform(-0.002, 0.002, 200) % 360, random.uniform(-1, 1, 200)
    mag, err = random.uniform(10, 22, count).round(3), random.uniform(0.1, 0.5, count).round(3)
    bands = random.choice(list("griz"), count)
    rows = list(zip(range(count), *(column.tolist() for column in (ra, dec, mag, err, bands))))
    rows[500] = rows[499]
    rows[501] = (501, None, None, None, None, None)
    rows[502] = (*rows[502][:4], -999.0, "g")
    return rows


def list_rows(survey, count=3000):
    """Two in three lie beside a source of the survey, and some of those beside one another."""
    random = np.random.default_rng(17)
    rows = []
    for n in range(count):
        _, ra, dec, *_ = survey[n // 2 if n < 1200 else n * 7]
        if ra is None or n % 3 == 2:
            ra, dec = random.uniform(0, 360), random.uniform(-80, 80)
        north, east = random.normal(0, 0.5 / 3600, 2).tolist()
        rows.append((n, (ra + east) % 360, min(dec + north, 90), n / 1000, f"star {n}"))
    return rows + [(count, None, None, 0.5, "no place"), (count + 1, -999.0, -999.0, 0.5, "marked")]


def write_csv(path, names, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([names, *rows])
    return path


def listing(folder, doubles):
    """The environment in which the well-known names lead to these doubles."""
    archives = [
        archive(name, double.url, **({} if name == "SIMBAD" else {"request_rate": 1000}))
        for name, double in doubles.items()
    ]
    return {"ADQLC_ARCHIVES": str(write_federation(folder / "archives.xml", *archives))}


def names_at(family):
    """For str.format(): `t` is the survey's table, and each of COLUMNS is its name there."""
    table = f"{family}:{FAMILIES[family].table}"
    return {"t": table, **dict(zip(COLUMNS, FAMILIES[family].columns))}


LOCAL_NAMES = {"t": "survey", **dict(zip(COLUMNS, COLUMNS))}


def rounded(cell):
    return f"{float(cell):.9g}" if "." in cell else cell


def rows_of(finished, is_sorted=False):
    rows = [tuple(map(rounded, row)) for row in finished.csv[1:]]
    return rows if is_sorted else Counter(rows)
