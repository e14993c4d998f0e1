"""An archive is left alone when its coverage misses the region, and only then."""

import healpy
import numpy as np
import pytest

from support.federations import archive, table, tableset, write_federation
from support.program import adqlc, batch

COLUMNS = "id long, ra double, dec double"


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    path = tmp_path_factory.mktemp("coverage") / "mine.csv"
    path.write_text("id,ra,dec\n1,10.0,-40.0\n2,10.1,-40.0\n")
    return path


def absent_archive(tmp_path, coverage):
    """Its database does not exist, so a query succeeds only if it is skipped."""
    settings = table("t", coverage=coverage, sigma=1)
    only = archive("A", f"sqlite:{tmp_path}/absent.db", tableset(t=COLUMNS), settings)
    return ["--federation", write_federation(tmp_path / "federation.xml", only), "--no-probe"]


@pytest.mark.parametrize("order", [0, 2, 7, 15])
def test_skips_agree_with_healpy(order, tmp_path):
    rng = np.random.default_rng(order)
    side = 2**order
    polar = [side * side - 1, 8 * side * side]
    cells = np.append(rng.integers(0, 12 * side * side, 2 if order == 0 else 12), polar)
    options = absent_archive(tmp_path, f"{order}/" + " ".join(map(str, cells)))

    # A step past each corner, which is as far from a cell's centre as anything in it.
    centres = np.transpose(healpy.pix2vec(side, cells, nest=True))[:, np.newaxis]
    corners = healpy.boundaries(side, cells, nest=True).transpose(0, 2, 1)
    points = [(centres + (corners - centres) * reach).reshape(-1, 3) for reach in (0.999, 1.2)]
    lons, lats = healpy.vec2ang(np.concatenate(points), lonlat=True)
    covered = np.isin(healpy.ang2pix(side, lons, lats, nest=True, lonlat=True), cells)
    queries = [
        f"SELECT id FROM A:t WHERE DISTANCE(ra, dec, {lon!r}, {lat!r}) < 1e-7"
        for lon, lat in zip(lons.tolist(), lats.tolist())
    ]
    skipped = np.array([answer.ok for answer in batch("run", queries, *options)])
    assert not (skipped & covered).any()
    assert skipped[~covered].mean() > 0.7


@pytest.mark.parametrize(
    "query, rows",
    [
        ("SELECT COUNT(*) FROM A:t WHERE {near}", [(0,)]),
        ("SELECT m.id FROM mine m, A:t WHERE m.id = t.id AND {near}", []),
        (
            "SELECT m.id, t.id FROM mine m LEFT JOIN A:t ON m.id = t.id AND {near}",
            [(1, None), (2, None)],
        ),
        ("SELECT m.id FROM mine m, A:t WHERE XMATCH(m, !t) < 3 AND {near}", [(1,), (2,)]),
        (
            "SELECT m.id FROM mine m, A:t WHERE XMATCH(m, !t) < 3"
            " AND REGION(CIRCLE(10, -40, 1, 'arcminutes'))",
            [(1,)],
        ),
    ],
)
def test_the_rest_of_the_query_keeps_its_rows(query, rows, mine, tmp_path):
    near = "CONTAINS(POINT(t.ra, t.dec), BOX(10, -40, 2, 2)) = 1"
    options = [*absent_archive(tmp_path, "0/0-3"), "-t", f"mine={mine}", "--sigma", "mine=1"]
    assert sorted(batch("run", [query.format(near=near)], *options)[0].rows) == rows


def test_a_region_in_another_frame_skips_nothing(tmp_path):
    options = absent_archive(tmp_path, "0/0-3")[:2]
    query = (
        "SELECT id FROM A:t WHERE CONTAINS(POINT('{0}', ra, dec), CIRCLE('{0}', 10, -40, 1)) = 1"
    )
    assert "skip-archive" in adqlc("plan", *options, "--explain", query.format("ICRS")).stderr
    assert (
        "skip-archive" not in adqlc("plan", *options, "--explain", query.format("GALACTIC")).stderr
    )


@pytest.mark.parametrize("coverage", ["0/12", "30/1", "1/5-2", "4 1/2"])
def test_a_bad_moc_is_refused(coverage, tmp_path):
    options = absent_archive(tmp_path, coverage)
    assert adqlc("run", *options, "SELECT id FROM A:t", status=1).codes == ["bad-coverage"]
