"""Rows with no position or no usable error match nothing, and so have no partner."""

import json

import pytest
from support.program import adqlc

COLUMNS = "id integer, ra double, dec double, err double"
# Wrapped round the sky, -999 and -9999 would both be 81 degrees, and 9999 would be 279.
MARKED = [(2, -999, 10, 1), (3, -9999, 10, 1), (4, 9999, 10, 1), (5, 81, -999, 1)]
UNUSABLE = [(6, None, 10, 1), (7, 50, 50, None), (8, 50, 50, 0)]
A = [(1, 81 - 360, 10, 1), *MARKED, *UNUSABLE, (9, 200, 0, 1)]
B = [(1, 81, 10, 1), (2, -999, 10, 1), (4, 279, 10, 1), (7, 50, 50, 1)]
SIGMAS = ["--sigma=a=err", "--sigma=b=err"]
NEAR = "DISTANCE(a.ra, a.dec, b.ra, b.dec)"

ONE_PAIR = [
    f"a, b WHERE {NEAR} < 0.001 AND a.id < 7",
    f"a, b WHERE {NEAR} < a.err / 3600.0",
    f"a, b WHERE {NEAR} < 1 AND a.id = b.id AND a.id < 7",
    "a, b WHERE XMATCH(a, b) < 3.5",
    "a JOIN b ON XMATCH(a, b) < 3.5 BEST BY XMATCH(a, b)",
    "a, b WHERE XMATCH(a, b) < 3.5 AND a.id = b.id",
    "a, b WHERE a.id = b.id AND XMATCH(a, b) IS NOT NULL",
    "a, b, a c, a d, a e, a f WHERE XMATCH(a, b, c, d, e, f) < 6",
]
ON_THE_SKY = [
    "DISTANCE(ra, dec, 81, 10) < 180",
    "CONTAINS(POINT(ra, dec), CIRCLE(81, 10, 1)) IN (0, 1)",
    "CONTAINS(POINT(ra, dec), BOX(81, 10, 1, 1)) IS NOT NULL",
    "CONTAINS(POINT('GALACTIC', ra, dec), CIRCLE('ICRS', id, id, 180)) = 1",
    "NOT REGION(ELLIPSE(0, 0, 2, 1, 0, 'deg'))",
    "NOT REGION('RECT J2000 0 0 1 1')",
    "ivo_healpix_index(3, ra, dec) >= 0",
    "ivo_epoch_prop_pos(ra, dec, 1, 1, 2000, 2016) IS NOT NULL",
    "XMATCH(XPOS(ra, dec, 1), XPOS(ra, dec, 2)) < 3",
]
DROPOUTS = [
    "SELECT a.id FROM a, b WHERE XMATCH(a, !b) < 3.5",
    "SELECT a.id FROM a, b, b c WHERE XMATCH(a, !b, !c INTO m) < 3.5",
    "SELECT a.id FROM a LEFT JOIN b ON XMATCH(a, b) < 3.5 WHERE b.id IS NULL",
    "SELECT s.id FROM (SELECT a.id, m.* FROM a LEFT JOIN a t ON XMATCH(a, t INTO m) < 3.5) s, b"
    " WHERE XMATCH(s, !b) < 3.5",
]
UNMATCHED = [(i,) for i in range(2, 10)]


@pytest.fixture(scope="module", params=["plain", "indexed"])
def db(request, module_engine):
    for name, rows in (("a", A), ("b", B)):
        module_engine.sql(f"DROP TABLE IF EXISTS {name}")
        module_engine.create_table(name, COLUMNS, rows)
    if request.param == "indexed":
        module_engine.sql(adqlc("schema", "--sky-index", "--db", module_engine.url).stdout)
    return module_engine


@pytest.fixture
def files(tmp_path):
    for name, rows in (("a", A), ("b", B)):
        lines = [",".join("" if cell is None else str(cell) for cell in row) for row in rows]
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,ra,dec,err", *lines, ""]))
    return {name: f"-t{name}={tmp_path / name}.csv" for name in "ab"}


def test_a_longitude_of_minus_999_joins_nothing(db):
    for answer in db.answers([f"SELECT a.id, b.id FROM {rest}" for rest in ONE_PAIR], *SIGMAS):
        assert answer.rows == [(1, 1)], answer.query


def test_nor_does_it_in_files(batch, files):
    queries = [f"SELECT a.id, b.id FROM {rest}" for rest in ONE_PAIR]
    for answer in batch("run", queries, *files.values(), *SIGMAS):
        assert answer.rows == [(1, 1)], answer.query


def test_it_is_neither_inside_nor_outside_a_shape(db):
    for answer in db.answers([f"SELECT id FROM a WHERE {test}" for test in ON_THE_SKY]):
        assert sorted(answer.rows) == [(1,), (7,), (8,), (9,)], answer.query
    assert db.query("SELECT id FROM a WHERE DISTANCE(ra, dec, 81, 10) < 0.01") == [(1,)]
    assert db.query(
        "SELECT MAX(n) FROM (SELECT COUNT(*) n FROM a GROUP BY XMATCH(a) < 3) g", *SIGMAS
    ) == [(1,)]


@pytest.mark.parametrize("form", ["not-exists", "anti-join"])
def test_a_row_that_can_match_nothing_has_no_partner(db, form):
    for answer in db.answers(DROPOUTS, *SIGMAS, "--dropouts", form):
        assert sorted(answer.rows) == UNMATCHED, answer.query


@pytest.mark.parametrize("strategy", ["auto", "fetch", "fan"])
@pytest.mark.parametrize("remote", "ab")
def test_so_too_across_archives(batch, new_database, files, strategy, remote):
    archive = new_database("postgres")
    archive.create_table(remote, COLUMNS, A if remote == "a" else B)
    del files[remote]
    tables = "A:a a, b" if remote == "a" else "a, A:b b"
    queries = [f"SELECT a.id FROM {tables} WHERE XMATCH(a, {b}) < 3.5" for b in ("b", "!b")]
    options = [f"--archive=A={archive.url}", *files.values(), *SIGMAS, f"--strategy={strategy}"]
    matched, unmatched = batch("run", queries, *options)
    assert matched.rows == [(1,)] and sorted(unmatched.rows) == UNMATCHED


def test_so_too_in_a_standing_query(tmp_path, files):
    options = ["--state", tmp_path / "state", *files.values()]
    adqlc("watch", "add", *options, *SIGMAS, "--cursor=a=id", "alone", DROPOUTS[0])
    events = adqlc("watch", "poll", *options).stdout.splitlines()
    assert sorted((json.loads(event)["row"]["id"],) for event in events) == UNMATCHED
