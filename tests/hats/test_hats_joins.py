"""Joins by tile give the rows that NumPy finds, and that the same join in one piece gives."""

import json
import shutil

import numpy as np
import pytest
from support.catalogues import SURVEYS, in_order, separations, write_hats
from support.program import adqlc, batch

SIGMAS = [f"--sigma={name}=err" for name in "abc"]


def near(arcseconds, one="a", other="b"):
    return f"DISTANCE({one}.ra, {one}.dec, {other}.ra, {other}.dec) < {arcseconds} / 3600.0"


APART = "DISTANCE(a.ra, a.dec, b.ra, b.dec)"
QUERIES = [
    f"SELECT a.id, b.name, {APART} FROM a JOIN b ON {near(3)}",
    f"SELECT a.id, b.id FROM a JOIN b ON {near(40)}",
    f"SELECT a.id, b.id FROM a LEFT JOIN b ON {near(3)} AND b.mag < 15 WHERE a.mag > 12",
    f"SELECT a.id, b.id FROM a RIGHT JOIN b ON {near(3)}",
    f"SELECT a.id, b.id FROM a FULL JOIN b ON {near(3)}",
    f"SELECT a.id, b.id FROM a JOIN b ON {near(20)} BEST BY {APART}",
    f"SELECT a.id, b.id FROM a LEFT JOIN b ON {near(3)} BEST BY b.mag",
    f"SELECT id FROM a WHERE EXISTS (SELECT * FROM b WHERE {near(3)})",
    f"SELECT id FROM a WHERE NOT EXISTS (SELECT * FROM b WHERE {near(3)})",
    f"SELECT id, (SELECT COUNT(*) FROM b WHERE {near(30)}) FROM a",
    f"SELECT a.id, COUNT(*), MIN(b.mag) FROM a JOIN b ON {near(30)} GROUP BY a.id",
    f"SELECT TOP 20 a.id, b.id FROM a JOIN b ON {near(3)} ORDER BY a.mag, 1, 2",
    f"SELECT COUNT(*) FROM a, b, c WHERE {near(9)} AND {near(9, 'b', 'c')}",
    f"SELECT a.id, z.id FROM a JOIN a AS z ON {near(5, 'a', 'z')} AND a.id < z.id",
    f"SELECT a.id, b.id FROM a JOIN b ON {APART} < (a.err + 2 * b.err) / 3600",
    f"SELECT a.id, b.id FROM a, b WHERE {near(5)} AND DISTANCE(a.ra, a.dec, 45, 0) < 0.02",
    f"WITH m AS (SELECT a.id AS x FROM a, b WHERE {near(2)})"
    " SELECT x FROM m EXCEPT SELECT 10001 FROM a",
    "SELECT a.id, b.id FROM a JOIN b ON DISTANCE(a.ra + 0.001, a.dec, b.ra, b.dec) < 0.001",
    "SELECT a.id, b.id, XMATCH(a, b) FROM a, b WHERE XMATCH(a, b) < 3",
    "SELECT a.id, b.id FROM a LEFT JOIN b ON XMATCH(a, b) < 4 BEST BY XMATCH(a, b)",
    "SELECT a.id FROM a, b WHERE XMATCH(a, !b) < 3",
    "SELECT a.id, b.id, c.id FROM a, b, c WHERE XMATCH(a, b, c) < 3.5",
    "SELECT a.id, b.id FROM a, b, c WHERE XMATCH(a, b, !c) < 3.5",
    f"SELECT a.id, b.id FROM a JOIN b ON {near(5)} BEST BY {APART} ONE TO ONE",
    f"SELECT a.id, b.id FROM a LEFT JOIN b ON {near(5)} BEST BY {APART} ONE TO ONE",
]


def sources(folder, *files):
    return [f"--table={name}={folder / file}" for name, file in zip("abc", files)]


@pytest.fixture(scope="module")
def in_one_piece(surveys):
    answers = batch("run", QUERIES, *sources(surveys, "a.csv", "b.csv", "c.csv"), *SIGMAS)
    assert all(answer.rows for answer in answers)
    return [in_order(answer.rows) for answer in answers]


@pytest.mark.parametrize(
    "files, tile_rows",
    [
        (("a", "b", "c"), 2000),
        (("a", "b_bare", "c.csv"), 700),
        (("a.csv", "b", "c"), 5000),
        (("a_lsdb", "b_lsdb", "c"), 1000),
    ],
)
def test_every_kind_of_join(lsdb_surveys, in_one_piece, files, tile_rows):
    options = [*sources(lsdb_surveys, *files), *SIGMAS, "--partition-rows", tile_rows]
    answers = batch("run", QUERIES, *options)
    assert [a.query for a, rows in zip(answers, in_one_piece) if in_order(a.rows) != rows] == []


def steps_of(folder, *arguments):
    found = adqlc("run", "--report", folder / "report.json", *arguments)
    steps = json.loads((folder / "report.json").read_text())["steps"]
    return found.csv[1:], {step["name"]: step["rows"] for step in steps}


@pytest.mark.parametrize("second", ["b", "b_bare", "b_lsdb"])
@pytest.mark.parametrize("radius", [2, 10, 25, 7200])
def test_no_pair_is_lost_at_an_edge(lsdb_surveys, tmp_path, second, radius):
    query = f"SELECT a.id, b.id FROM a JOIN b ON {near(radius)} WHERE a.mag < 13"
    options = [*sources(lsdb_surveys, "a", second), "--partition-rows=400"]
    rows, steps = steps_of(tmp_path, *options, query)
    i, j = np.nonzero((separations("a", "b") < radius) & (SURVEYS["a"]["mag"] < 13)[:, None])
    wanted = zip(SURVEYS["a"]["id"][i], SURVEYS["b"]["id"][j])
    assert sorted(tuple(map(int, row)) for row in rows) == sorted(wanted)
    assert steps["join by tile"] > 10


def test_all_but_one_to_one_are_run_by_tile(surveys, tmp_path):
    options = [*sources(surveys, "a", "b", "c"), *SIGMAS, "--partition-rows=16000"]
    whole = [q for q in QUERIES if "join by tile" not in steps_of(tmp_path, *options, q)[1]]
    assert whole == [query for query in QUERIES if "ONE TO ONE" in query]


def test_a_margin_serves_only_if_it_is_wide_enough(surveys, tmp_path):
    """With a damaged margin, a join fails if it reads it."""
    shutil.copytree(surveys / "b", tmp_path / "b")
    for file in (tmp_path / "b").glob("margin/dataset/*/*/*.parquet"):
        file.write_bytes(b"lost")
    options = [f"--table=a={surveys}/a", f"--table=b={tmp_path}/b", "--partition-rows=1000"]
    count = "SELECT COUNT(*) FROM a JOIN b ON "
    refused = adqlc("run", *options, count + near(9), status=1)
    assert refused.codes == ["bad-catalogue"] and "b/margin/dataset/Norder=" in refused.stderr
    wide = adqlc("run", *options, count + near(11))
    assert int(wide.csv[1][0]) == (separations("a", "b") < 11).sum()


def test_positions_in_another_frame(surveys, tmp_path):
    galactic = "ivo_geom_transform('ICRS', 'GALACTIC', POINT(ra, dec))"
    query = f"SELECT id, COORD1({galactic}) AS l, COORD2({galactic}) AS b FROM t"
    adqlc("run", "-t", f"t={surveys}/b.csv", "-o", tmp_path / "b.csv", query)
    join = """SELECT COUNT(*) FROM b JOIN a
              ON DISTANCE(POINT('ICRS', a.ra, a.dec), POINT('GALACTIC', b.l, b.b)) < 3.0 / 3600"""
    options = [f"--table=a={surveys}/a", f"--table=b={tmp_path}/b.csv", "--partition-rows=1000"]
    rows, steps = steps_of(tmp_path, *options, join)
    assert int(rows[0][0]) == (separations("a", "b") < 3).sum() and steps["join by tile"] > 5


def test_catalogues_of_different_parts_of_the_sky(surveys, tmp_path):
    write_hats(surveys / "a.csv", tmp_path / "a", 200, "SELECT * FROM t WHERE ra < 45")
    write_hats(surveys / "b.csv", tmp_path / "b", 200, "SELECT * FROM t WHERE ra >= 45 AND ra < 90")
    query = f"SELECT COUNT(DISTINCT a.id), COUNT(b.id) FROM a LEFT JOIN b ON {near(10)}"
    found = adqlc("run", *sources(tmp_path, "a", "b"), "--partition-rows=300", query)
    west, east = SURVEYS["a"]["ra"] < 45, (SURVEYS["b"]["ra"] >= 45) & (SURVEYS["b"]["ra"] < 90)
    pairs = (separations("a", "b")[west][:, east] < 10).sum()
    assert pairs >= 5 and found.csv[1] == [str(west.sum()), str(pairs)]
