"""A join in tiles gives the rows that brute force does."""

import csv
import itertools
import xml.etree.ElementTree as ElementTree

import healpy
import numpy as np
import pytest
from scipy.spatial import KDTree

from surveys import APART, COLUMNS, NEAR, RADIUS, A, B, Workflow, in_order, pairs
from surveys import make_surveys, vectors

CLOSE = APART < RADIUS
SIGMAS = APART * 3600 / np.hypot.outer([a[3] for a in A], [b[3] for b in B])
BRIGHT = np.array([b[4] < 15 for b in B])


def with_unmatched(found):
    matched = {a for a, _ in found}
    return found + [(a[0], None) for a in A if a[0] not in matched]


def nearest():
    return [(A[i][0], B[np.nanargmin(APART[i])][0]) for i in np.flatnonzero(CLOSE.any(axis=1))]


BOTH = "SELECT a.id AS x, b.id AS y FROM"
BEST = "BEST BY DISTANCE(a.ra, a.dec, b.ra, b.dec)"
QUERIES = {
    "inner": (f"{BOTH} a JOIN b ON {NEAR}", pairs(CLOSE)),
    "wide": (
        f"{BOTH} a, b WHERE CONTAINS(POINT(a.ra, a.dec), CIRCLE(b.ra, b.dec, b.err / 2)) = 1 "
        "AND b.mag < 11",
        pairs((APART <= [b[3] / 2 for b in B]) & [b[4] < 11 for b in B]),
    ),
    "xmatch": (f"{BOTH} a, b WHERE XMATCH(a, b) < 3", pairs(SIGMAS < 3)),
    "left": (
        f"{BOTH} a LEFT JOIN b ON {NEAR} AND b.mag < 15",
        with_unmatched(pairs(CLOSE & BRIGHT)),
    ),
    "right": (f"{BOTH} b RIGHT JOIN a ON XMATCH(a, b) < 3", with_unmatched(pairs(SIGMAS < 3))),
    "best": (f"{BOTH} a JOIN b ON {NEAR} {BEST}", nearest()),
    "left_best": (f"{BOTH} a LEFT JOIN b ON {NEAR} {BEST}", with_unmatched(nearest())),
    "dropout": (
        "SELECT a.id AS x, 0 AS y FROM a, b WHERE XMATCH(a, !b) < 3 AND b.mag < 15",
        [(a[0], 0) for a, vetoed in zip(A, ((SIGMAS < 3) & BRIGHT).any(axis=1)) if not vetoed],
    ),
    "not_exists": (
        f"SELECT a.id AS x, 0 AS y FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE {NEAR})",
        [(a[0], 0) for a, found in zip(A, CLOSE.any(axis=1)) if not found],
    ),
}
ERRORS = ["--sigma", "a=err", "--sigma", "b=err"]


@pytest.fixture(scope="module")
def surveys(new_database):
    database = new_database("sqlite")
    database.create_table("a", COLUMNS, A)
    database.create_table("b", COLUMNS, B)
    return ["--db", database.url, *ERRORS]


def tiles_of(workflow):
    return [
        tile.get("cells") for tile in ElementTree.parse(workflow.folder / "join.xml").iter("tile")
    ]


@pytest.mark.parametrize(
    "kind, tiles",
    [
        *itertools.product(QUERIES, [30]),
        ("inner", 1),
        ("left", 1),
        ("left", 5),
    ],
)
def test_tiled_equals_brute_force(tmp_path, new_database, surveys, kind, tiles):
    query, right = QUERIES[kind]
    workflow = Workflow(tmp_path, new_database("sqlite"), *surveys)
    workflow.plan(query, "--tiles", tiles)
    workflow.run("join", "--jobs", 2)
    assert workflow.rows("x, y") == in_order(right) != []
    assert len(set(workflow.rows("match_id"))) == len(right)
    assert tiles * 0.8 <= len([cells for cells in tiles_of(workflow) if cells]) <= tiles


@pytest.mark.parametrize("indexed", [False, True])
def test_a_longitude_of_minus_999_is_kept_unmatched(tmp_path, new_database, adqlc, indexed):
    inputs = new_database("sqlite")
    places = {"a": [(1, 81, 10), (2, -999, 10), (3, -9999, -50)], "b": [(1, 81, 10), (2, -999, 10)]}
    for name, rows in places.items():
        inputs.create_table(name, "id bigint, ra double, dec double", rows)
    if indexed:
        inputs.sql(adqlc("schema", "--sky-index", "--db", inputs.url).stdout)
    workflow = Workflow(tmp_path, new_database("sqlite"), "--db", inputs.url)
    workflow.plan(f"{BOTH} a LEFT JOIN b ON {NEAR}", "--tiles", 2)
    workflow.run("join")
    assert workflow.rows("x, y") == [(1, 1), (2, None), (3, None)]


@pytest.mark.parametrize("kind", QUERIES)
def test_checks_without_fingerprints_pass_unchanged_inputs(tmp_path, new_database, surveys, kind):
    query, right = QUERIES[kind]
    workflow = Workflow(tmp_path, new_database("postgres"), *surveys)
    workflow.plan(query, "--tiles", 200)
    plan = workflow.folder / "join.xml"
    written = plan.read_text()
    plan.write_text(written.replace("SELECT", "SELECT ", 1))
    assert workflow.run("join").codes == []
    plan.write_text(written)
    workflow.run("join", "--replace")
    workflow.run("reduce")
    assert workflow.run("expand", "--allow-changed").codes == ["unverified-inputs"]
    assert workflow.rows("x, y") == in_order(right)


def test_three_thousand_tiles(tmp_path, new_database):
    """The store is a test server, since SQLite would wait for the disk after each tile."""
    first, second = make_surveys(2000)
    inputs = new_database("sqlite")
    inputs.create_table("a", COLUMNS, first)
    inputs.create_table("b", COLUMNS, second)
    chords, partners = KDTree(vectors(second[:-2])).query(vectors(first[:-2]))
    close = chords < 2 * np.sin(np.radians(RADIUS) / 2)
    right = [(a[0], second[j][0] if near else None) for a, j, near in zip(first, partners, close)]
    right += [(a[0], None) for a in first[-2:]]

    workflow = Workflow(tmp_path, new_database("postgres"), "--db", inputs.url)
    workflow.plan(QUERIES["left_best"][0], "--tiles", 3000)
    assert 2900 <= len([cells for cells in tiles_of(workflow) if cells]) <= 3000
    workflow.run("join", "--jobs", 2)
    assert workflow.rows("x, y") == in_order(right)


def test_dense_sky_gets_smaller_tiles(tmp_path, new_database, surveys):
    workflow = Workflow(tmp_path, new_database("sqlite"), *surveys)
    printed = workflow.plan(QUERIES["inner"][0], "--tiles", 250).stdout
    assert f"{len(A)} rows" in printed and "kB" in printed
    cells = [tuple(map(int, cell.split("/"))) for cell in tiles_of(workflow) if " " not in cell]
    order, cell = max(cells)
    assert order >= 8 and min(cells)[0] <= 3
    assert healpy.pix2ang(2**order, cell, nest=True, lonlat=True) == pytest.approx(
        (45, 0), abs=0.3
    )


def test_inputs_in_files_and_indexed_archives(tmp_path, new_database):
    with open(tmp_path / "a.csv", "w", newline="") as file:
        csv.writer(file).writerows([[c.split()[0] for c in COLUMNS.split(",")], *A])
    archive = new_database("postgres")
    archive.create_table("b", COLUMNS, B)
    archive.sql("CREATE EXTENSION q3c; CREATE INDEX ON b (q3c_ang2ipix(ra, dec))")
    sources = ["-t", f"a={tmp_path / 'a.csv'}", "--archive", f"B={archive.url}"]
    cases = {
        "ab": (f"{BOTH} a JOIN B:b AS b ON {NEAR}", pairs(CLOSE)),
        "ba": (
            f"{BOTH} B:b AS b LEFT JOIN a ON {NEAR}",
            pairs(CLOSE) + [(None, b[0]) for b, found in zip(B, CLOSE.any(axis=0)) if not found],
        ),
    }
    for name, (query, right) in cases.items():
        workflow = Workflow(tmp_path, new_database("sqlite"), *sources, name=name)
        workflow.plan(query, "--tiles", 20)
        assert 'fetch="by-tile"' in (workflow.folder / "join.xml").read_text()
        workflow.run("join", "--jobs", 2)
        assert workflow.rows("x, y") == in_order(right)
        workflow.run("reduce")
        workflow.run("expand")
        assert workflow.rows("x, y") == in_order(right)


@pytest.mark.parametrize(
    "join, count", [("JOIN", 0), ("LEFT JOIN", sum((a[2] or 0) > 40 for a in A))]
)
def test_disjoint_coverage(tmp_path, new_database, surveys, join, count):
    workflow = Workflow(tmp_path, new_database("sqlite"), *surveys)
    workflow.plan(f"{BOTH} a {join} b ON {NEAR} AND b.dec < -40 WHERE a.dec > 40", "--tiles", 30)
    workflow.run("join")
    assert len(workflow.rows()) == count
    assert count > 0 or tiles_of(workflow) == []


REFUSED = {
    f"SELECT COUNT(*) FROM a JOIN b ON {NEAR}": "cannot-tile",
    f"SELECT TOP 5 a.id FROM a JOIN b ON {NEAR}": "cannot-tile",
    f"SELECT a.id FROM a FULL JOIN b ON {NEAR}": "cannot-tile",
    f"SELECT a.id, RAND() FROM a JOIN b ON {NEAR}": "cannot-tile",
    f"SELECT a.id FROM a, b, b AS c WHERE {NEAR}": "cannot-tile",
    f"SELECT a.id FROM a, b WHERE {NEAR} OR a.id = b.id": "cannot-tile",
    f"SELECT a.id FROM a WHERE EXISTS (SELECT COUNT(*) FROM b WHERE {NEAR})": "cannot-tile",
    f"SELECT a.idd FROM a JOIN b ON {NEAR}": "unknown-column",
}


def test_what_cannot_be_tiled_is_refused(tmp_path, new_database, surveys):
    workflow = Workflow(tmp_path, new_database("sqlite"), *surveys)
    for query, code in REFUSED.items():
        assert code in workflow.plan(query, status=1).codes, query
    for key in ("b=dec", "b=nothing"):
        assert workflow.plan(QUERIES["inner"][0], "--key", key, status=1).codes == ["no-key"]
    assert workflow.plan(QUERIES["inner"][0], "--key", "c=id", status=1).codes == ["unknown-table"]
    assert not workflow.folder.exists()
