"""What a match means, by brute force from the pair formula, and skies to try it on."""

from collections import namedtuple
from itertools import combinations

import numpy as np
from scipy.stats import chi2 as chi_square

ARCSECOND = np.pi / 648000
COLUMNS = "id integer, ra double, dec double, err double, mag double"
# Both poles, and RA 0 on the equator and far from it.
HARD_PLACES = [(0.0, 90.0), (0.0, -90.0), (0.0, 0.0), (0.0, 61.0)]

Source = namedtuple("Source", "id ra dec err mag")


def unit(ra, dec):
    ra, dec = np.radians(np.longdouble(ra)), np.radians(np.longdouble(dec))
    return np.stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)], axis=-1)


def angles(vector):
    x, y, z = vector
    return float(np.degrees(np.arctan2(y, x)) % 360), float(
        np.degrees(np.arctan2(z, np.hypot(x, y)))
    )


def axes(ra, dec):
    """The unit vectors east and north."""
    east = unit(ra + 90, 0)
    return east, np.cross(unit(ra, dec), east)


def shifted(place, east, north):
    """The place so many arcseconds away."""
    to_east, to_north = axes(*place)
    return angles(unit(*place) + (east * to_east + north * to_north) * ARCSECOND)


def arcseconds_between(a, b):
    return float(np.linalg.norm(unit(*a) - unit(*b)) / ARCSECOND)


def crowded_table(random, sigmas, each, places=HARD_PLACES):
    """At each place, `each` sources with errors near each of `sigmas`, a few errors apart."""
    rows = []
    for place in places:
        for sigma in sigmas:
            for _ in range(each):
                ra, dec = shifted(place, *random.normal(0, 1.8 * sigma, 2))
                error = sigma * random.uniform(1, 1.5)
                rows.append(Source(len(rows), ra, dec, error, random.uniform(10, 20)))
    return rows


def with_bad_rows(rows):
    """Adds copies of the first row that can match nothing."""
    faults = [{"ra": None}, {"dec": None}, {"err": None}, {"err": 0.0}, {"err": -rows[0].err}]
    return rows + [rows[0]._replace(id=len(rows) + i, **fault) for i, fault in enumerate(faults)]


def is_valid(source):
    return None not in (source.ra, source.dec, source.err) and source.err > 0


def weight(source):
    return 1 / (np.longdouble(source.err) * ARCSECOND) ** 2


def all_matches(tables, limit):
    """XMATCH by the members' ids, for each combination of rows in which it is below the limit."""
    tables = [[row for row in table if is_valid(row)] for table in tables]
    vectors = [unit([r.ra for r in table], [r.dec for r in table]) for table in tables]
    weights = [np.array([weight(row) for row in table]) for table in tables]
    # Every combination is tried, but for those with two members over 30 degrees apart.
    picks = np.arange(len(tables[0]))[:, None]
    for vector in vectors[1:]:
        earlier, rows = np.nonzero(vectors[0][picks[:, 0]] @ vector.T > np.cos(np.pi / 6))
        picks = np.column_stack([picks[earlier], rows])

    total = sum(w[picks[:, i]] for i, w in enumerate(weights))
    chi2 = 0
    for i, j in combinations(range(len(tables)), 2):
        gaps = ((vectors[i][:, None] - vectors[j][None]) ** 2).sum(axis=-1)
        terms = gaps * weights[i][:, None] * weights[j][None]
        chi2 = chi2 + terms[picks[:, i], picks[:, j]] / total
    value = np.sqrt(chi2)
    assert np.abs(value - limit).min() > 2e-6, "a combination is too near the limit to judge"
    return {
        tuple(table[row].id for table, row in zip(tables, pick)): float(v)
        for pick, v in zip(picks[value < limit], value[value < limit])
    }


def mean_of(members):
    return sum(weight(m) * unit(m.ra, m.dec) for m in members) / sum(map(weight, members))


def sigmas_from_mean(source, members):
    gap = np.linalg.norm(unit(source.ra, source.dec) - mean_of(members))
    return float(gap / np.sqrt(1 / weight(source) + 1 / sum(map(weight, members))))


def match_columns(members, densities=None):
    """The columns of INTO, by name."""
    n, total, mean = len(members), sum(map(weight, members)), mean_of(members)
    vectors = unit([m.ra for m in members], [m.dec for m in members])
    weights = np.array([weight(m) for m in members])
    gaps = ((vectors[:, None] - vectors[None]) ** 2).sum(axis=-1)
    chi2 = float(weights @ gaps @ weights / 2 / total)
    log_bayes = (
        (n - 1) * np.log10(2) + np.log10(weights).sum() - np.log10(total) - chi2 / np.log(100)
    )
    others = [np.delete(np.arange(n), i) for i in range(n)] if n > 1 else []
    offsets = [
        weights[o] @ (vectors[o] - vectors[i]) / weights[o].sum() for i, o in enumerate(others)
    ]
    variances = [1 / weights[i] + 1 / weights[o].sum() for i, o in enumerate(others)]
    columns = {
        **dict(zip(["ra", "dec"], angles(mean))),
        "sigma": 1 / np.sqrt(total) / ARCSECOND,
        "chi2": chi2,
        "n": n,
        "p_value": chi_square.sf(chi2, 2 * (n - 1)) if n > 1 else 1,
        "weight": total,
        **dict(zip("xyz", mean)),
        "worst": max((np.sqrt(d @ d / v) for d, v in zip(offsets, variances)), default=0),
        "log_bayes": log_bayes,
    }
    if densities:
        counts = np.log10(np.array(densities) * 4 * np.pi * (180 / np.pi) ** 2)
        columns["log_odds"] = log_bayes + counts.min() - counts.sum()
    return {name: float(value) for name, value in columns.items()}


def assert_columns(found, expected):
    """`found` has some of the columns of INTO, by name."""
    if "ra" in found:
        assert 0 <= found["ra"] <= 360
        gap = arcseconds_between((found["ra"], found["dec"]), (expected["ra"], expected["dec"]))
        assert gap < 1e-8, (found, expected)
    for name in found.keys() - {"ra", "dec"}:
        slack = {"x": 1e-13, "y": 1e-13, "z": 1e-13, "sigma": 0, "weight": 0}.get(name, 5e-5)
        assert abs(found[name] - expected[name]) <= slack + 1e-13 * abs(expected[name]), (
            name,
            found,
            expected,
        )


def sigma_options(names, value="err"):
    return [option for name in names for option in ("--sigma", f"{name}={value}")]
