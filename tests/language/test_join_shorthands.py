"""JOIN with no ON, and DISTANCE between two tables."""

import numpy as np
import pytest
from astropy import units
from astropy.coordinates import SkyCoord


def test_a_join_with_no_condition_pairs_all_rows(any_engine):
    any_engine.create_table("t", "id integer", [(1,), (2,), (3,)])
    counts = {
        "t a JOIN t b": 9,
        "t a INNER JOIN t b WHERE a.id < b.id": 3,
        "t a JOIN t b JOIN t c ON c.id = a.id + b.id": 3,
        "t a JOIN t b LEFT JOIN t c ON c.id = a.id + b.id": 9,
        "t a JOIN t b JOIN t c ON b.id = c.id ON a.id = b.id": 3,
        "t a JOIN (t b JOIN t c) ON a.id = b.id": 9,
        "t a JOIN t b, t c NATURAL JOIN t d": 27,
    }
    answers = any_engine.answers([f"SELECT COUNT(*) FROM {tables}" for tables in counts])
    assert [answer.rows[0][0] for answer in answers] == list(counts.values())


@pytest.mark.parametrize(
    "rest, options, codes",
    [
        ("JOIN b WHERE a.x > 1", [], ["all-pairs"]),
        ("JOIN b WHERE a.x > b.x", [], []),
        ("JOIN b WHERE x = y", [], []),
        ("CROSS JOIN b", [], []),
        ("JOIN b WHERE a.x > b.x", ["--strict"], ["not-standard"]),
        ("LEFT JOIN b", [], ["join-without-condition"]),
    ],
)
def test_it_warns_unless_where_links_the_tables(batch, rest, options, codes):
    assert batch("check", [f"SELECT a.x FROM a {rest}"], *options)[0].codes == codes


def test_the_distance_of_two_tables_aligns_frames_and_epochs(adqlc, tmp_path):
    ra, dec = np.array([0.0, 120.0, 33.0]), np.array([0.0, -23.0, 89.9999])
    # In ten years each star of a moves 5 arcseconds north.
    moved = SkyCoord(ra, dec, unit="deg").directional_offset_by(0, 5 * units.arcsec)
    seen = moved.directional_offset_by(1 * units.rad, 2 * units.arcsec).galactic
    tables = {
        "a": ("id,ra,dec,pmra,pmdec", [range(3), ra, dec, [0] * 3, [500] * 3]),
        "b": ("id,glon,glat", [range(3), seen.l.deg, seen.b.deg]),
    }
    options = ["--match=a.epoch=2000", "--match=a.frame=ICRS", "--match=b.epoch=2010"]
    for name, (header, columns) in tables.items():
        path = tmp_path / f"{name}.csv"
        np.savetxt(path, np.transpose(columns), "%.15g", ",", header=header, comments="")
        options.append(f"-t{name}={path}")
    query = "SELECT a.id - b.id, DISTANCE(a, b) * 3600 FROM a JOIN b ON DISTANCE(b, a) < 3.0 / 3600"
    finished = adqlc("run", *options, query)
    assert np.array(finished.csv[1:], float) == pytest.approx(np.array([[0, 2]] * 3), abs=0.03)
    assert "all-pairs" not in finished.codes


def test_a_column_wins_over_a_table_of_its_name(batch):
    points = "(SELECT POINT(1, 2) AS a, POINT(1, 5) AS b FROM o) AS a, o AS b"
    query = f"SELECT TOP 1 DISTANCE(a, b) FROM {points}"
    assert batch("run", [query], "-t", "o=examples/optical.csv")[0].rows == [(3,)]
