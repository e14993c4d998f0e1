"""Windows, percentiles and frames on a table in memory, beside pandas, NumPy and astropy."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from astropy.coordinates import SkyCoord
from astropy.time import Time

import adqlc
from common import print_row, race, sources

BY_STAR = "OVER (PARTITION BY star ORDER BY mag"
GALACTIC = "ivo_geom_transform('ICRS', 'GALACTIC', POINT(ra, dec))"
Peer = Callable[[Any], Any]

# Each job's query, its peer's name, and the peer's code for a DataFrame.
JOBS: dict[str, tuple[str, str, Peer]] = {
    "`RANK`": (
        f"SELECT RANK() {BY_STAR}) FROM t",
        "pandas",
        lambda t: t.groupby("star").mag.rank(method="min"),
    ),
    "`LAG`": (
        f"SELECT LAG(ra) {BY_STAR}) FROM t",
        "pandas",
        lambda t: t.sort_values("mag").groupby("star").ra.shift(),
    ),
    "A sliding `AVG`": (
        f"SELECT AVG(ra) {BY_STAR} ROWS 4 PRECEDING) FROM t",
        "pandas",
        lambda t: t.sort_values("mag").groupby("star").ra.rolling(5, 1).mean(),
    ),
    "`MEDIAN` of each star": (
        "SELECT MEDIAN(mag) FROM t GROUP BY star",
        "pandas",
        lambda t: t.groupby("star").mag.median(),
    ),
    "`PERCENTILE` of all rows": (
        "SELECT PERCENTILE(mag, 0.84) FROM t",
        "NumPy",
        lambda t: np.quantile(t.mag, [0.84]),
    ),
    "ICRS to galactic": (
        f"SELECT COORD2({GALACTIC}), COORD1({GALACTIC}) FROM t",
        "astropy",
        lambda t: SkyCoord(t.ra.to_numpy(), t.dec.to_numpy(), unit="deg").galactic.b.deg,
    ),
    "`ivo_to_mjd`": (
        "SELECT ivo_to_mjd(seen) FROM t",
        "astropy",
        lambda t: Time(t.seen.to_numpy(), scale="tai").mjd,
    ),
}


def first_column(query: str, table: Any) -> Any:
    return pa.table(adqlc.run(query, {"t": table}, result="arrow"))[0]


def main(rows: int, repeats: int) -> None:
    columns = sources("a", rows)
    columns["star"] = np.random.default_rng(1).integers(0, rows // 20, rows)
    columns["seen"] = np.datetime64("2020-01-01", "us") + columns["id"] * 9_000_001
    table = pa.table(columns)
    frame = table.to_pandas()
    for job, (query, name, peer) in JOBS.items():
        contenders = {"adqlc": partial(first_column, query, table), name: partial(peer, frame)}
        timings = race(contenders, repeats)
        ours, theirs = (np.sort(np.asarray(timing.result, float)) for timing in timings.values())
        # astropy's galactic frame differs from ERFA's by up to 0.03 arcsecond.
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-5)
        for program, timing in timings.items():
            ratio = f"{timing.best / timings['adqlc'].best:.2f}"
            print_row(f"{job}, {rows:,}", program, timing, ratio, "", "")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
