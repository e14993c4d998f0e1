"""A proper motion is applied, refused, or reported as unused. It is never dropped in silence."""

import pytest
from support.program import adqlc, batch
from support.service import serving
from support.tables import write_ecsv

# A star that goes north by an arcsecond a year, in 2016; where it was in 2000; and a stranger.
STAR = "id integer, ra double, dec double, pmra double, pmdec double, ref_epoch double"
STARS = [(1, 10.0, 10.0, 0.0, 1000.0, 2016.0)]
THEN = 10 - 16 / 3600
OLD = [(1, 10.0, THEN), (2, 10.0, 10.0)]
SIGMAS = ["--sigma=g=0.1", "--sigma=o=0.1"]
DATED = [*SIGMAS, "--match=o.epoch=2000"]
MATCH = "SELECT DISTINCT o.id FROM {} g, o WHERE XMATCH(g, o) < 3.5"
ALL = "ra, dec, pmra, pmdec, ref_epoch"

MOVED = [
    "g",
    "(SELECT ra, dec FROM g)",
    f"(SELECT DISTINCT {ALL} FROM g)",
    f"(SELECT {ALL} FROM g GROUP BY {ALL})",
    f"(SELECT {ALL} FROM g UNION SELECT {ALL} FROM g)",
    "(SELECT ra, dec, MAX(pmra) AS pmra, MAX(pmdec) AS pmdec, 2016 AS ref_epoch"
    " FROM g GROUP BY 1, 2)",
    f"(SELECT ra, -dec AS dec, 0 AS pmra, 0 AS pmdec, 2000 AS ref_epoch FROM o"
    f" UNION ALL SELECT {ALL} FROM g)",
]
REFUSED = [
    "(SELECT DISTINCT ra, dec FROM g)",
    "(SELECT DISTINCT ra, dec, pmra, pmdec FROM g)",
    "(SELECT ra, dec FROM g GROUP BY ra, dec)",
    "(SELECT AVG(ra) AS ra, AVG(dec) AS dec, 0.1 AS sigma FROM g GROUP BY id)",
    "(SELECT ROUND(ra, 7) AS ra, ROUND(dec, 7) AS dec, 0.1 AS sigma FROM g)",
    "(SELECT ra, dec FROM g UNION ALL SELECT ra, dec FROM g)",
    "(SELECT ra, dec FROM o UNION ALL SELECT ra, dec FROM g)",
    "(SELECT * FROM (SELECT DISTINCT ra, dec FROM g) d)",
]


@pytest.fixture(scope="module")
def db(any_engine):
    any_engine.create_table("g", STAR, STARS)
    any_engine.create_table("o", "id integer, ra double, dec double", OLD)
    return any_engine


@pytest.fixture
def old(tmp_path):
    return write_ecsv(tmp_path / "o.ecsv", "id, ra, dec", OLD)


def test_a_motion_with_no_unit_is_in_milliarcseconds_a_year(db):
    for answer in db.answers([MATCH.format(source) for source in MOVED], *DATED):
        assert (answer.rows, answer.codes) == ([(1,)], []), answer.query


def test_a_subquery_that_cannot_bring_the_motion_is_refused(db):
    for answer in db.answers([MATCH.format(source) for source in REFUSED], *DATED):
        assert not answer.ok and answer.codes == ["motion-not-applied"], answer.query
    still = db.answers([MATCH.format(REFUSED[0])], *DATED, "--match=g.motion=none")[0]
    assert (still.rows, still.codes) == ([(2,)], [])


def test_a_motion_in_a_unit_that_is_no_rate_is_refused(tmp_path, old):
    star = write_ecsv(tmp_path / "g.ecsv", "id, ra, dec, pmra mas, pmdec mas, ref_epoch", STARS)
    refused = adqlc("run", star, old, *DATED, MATCH.format("g"), status=1)
    assert refused.codes == ["motion-not-applied"] and "pmra" in refused.stderr


def test_stacked_motions_in_two_units_are_refused(tmp_path, old):
    columns = "id, ra, dec, pmra {0}, pmdec {0}, ref_epoch".format
    tables = [
        write_ecsv(tmp_path / "g.ecsv", columns("mas/yr"), STARS),
        write_ecsv(tmp_path / "h.ecsv", columns("arcsec/yr"), STARS),
    ]
    query = MATCH.format("(SELECT * FROM g UNION ALL SELECT * FROM h)")
    (answer,) = batch("run", [query], *tables, old, *DATED, "--sigma=h=0.1")
    assert answer.codes == ["bad-member"] and "pmra" in answer.diagnostics[0]["message"]


def test_a_missing_epoch_is_reported(db):
    (answer,) = db.answers([MATCH.format("g")], *SIGMAS)
    assert (answer.rows, answer.codes) == ([(2,)], ["no-epoch"])
    assert "--match o.epoch=" in answer.diagnostics[0]["hint"]


@pytest.mark.parametrize("command", ["run", "translate", "plan"])
def test_explain_shows_what_moved(tmp_path, old, command):
    star = write_ecsv(tmp_path / "g.ecsv", "id, " + ALL, STARS)
    dialect = ["-d", "postgres"] if command == "translate" else []
    explained = adqlc(command, *dialect, star, old, *DATED, "--explain", MATCH.format("g"))
    assert "proper-motion: g moves from epoch ref_epoch to 2000" in explained.stderr


def test_rows_of_several_epochs_are_grouped_where_they_move_to(engine):
    earlier = [(2, 10.0, THEN, 0.0, 1000.0, 2000.0), (3, 10.0, 10.0, 0.0, 1000.0, 2000.0)]
    engine.create_table("g", STAR, STARS + earlier)
    query = "SELECT MIN(id), m.n, m.dec FROM g GROUP BY XMATCH(g INTO m) < 3.5 ORDER BY 1"
    first, second = engine.query(query, "--sigma=g=0.1")
    assert first == (1, 2, pytest.approx(10, abs=1e-8)) and second[:2] == (3, 1)


def test_a_service_passes_on_what_it_was_told_of_motions(tmp_path, old):
    star = write_ecsv(tmp_path / "g.ecsv", "id, ra, dec, east, north", [STARS[0][:5]])
    with serving(star, old, *DATED, "--match=g.motion=east,north", "--match=g.epoch=2016") as node:
        here = adqlc("run", f"--archive=S=tap+{node.url}/tap", old, *DATED[1:], MATCH.format("S:g"))
        there = adqlc("run", f"--db=tap+{node.url}/tap", MATCH.format("g"))
    assert here.csv == there.csv == [["id"], ["1"]]


def test_a_stored_result_keeps_its_motion_or_is_refused(engine, tmp_path, old):
    def store(columns, status):
        star = write_ecsv(tmp_path / f"g{status}.ecsv", columns, STARS)
        where = ["--destination", engine.url, "--destination-table=g"]
        return adqlc("run", star, *where, f"SELECT * FROM g{status}", status=status)

    refused = store("id, ra, dec, pmra arcsec/yr, pmdec arcsec/yr, ref_epoch yr", 1)
    assert refused.codes == ["unit-not-stored"] and "IN_UNIT(pmra, 'mas/yr')" in refused.stderr
    store("id, ra deg, dec deg, pmra mas/yr, pmdec mas/yr, ref_epoch yr", 0)
    assert engine.query(MATCH.format("g"), old, *DATED) == [(1,)]


@pytest.mark.parametrize("members", ["XPOS(g.ra, g.dec, 0.1), o", "g, XPOS(o.ra, o.dec, 0.1)"])
def test_an_xpos_with_its_own_error_reports_the_unused_motion(db, members):
    (answer,) = db.answers([f"SELECT o.id FROM g, o WHERE XMATCH({members}) < 3.5"], *DATED)
    assert (answer.rows, answer.codes) == ([(2,)], ["no-epoch"])
    assert "--sigma" in answer.diagnostics[0]["hint"]


@pytest.mark.parametrize("frame, status", [("FK4", 1), ("GALACTIC", 1), ("FK5", 0), ("ICRS", 0)])
def test_a_position_is_not_stored_without_a_frame_that_matters(tmp_path, old, frame, status):
    where = f"--destination=sqlite:{tmp_path / 'o.db'}"
    run = adqlc("run", old, f"--match=o.frame={frame}", where, "SELECT * FROM o", status=status)
    assert run.codes == ["unit-not-stored"] * status


def test_a_distance_finds_its_pairs_when_each_row_has_its_own_epoch(db):
    db.create_table(
        "seen",
        "id integer, ra double, dec double, year double",
        [
            (1, 10.0, THEN + 0.99 / 3600, 2000),
            (2, 10.0, THEN + 1.01 / 3600, 2000),
            (3, 10, 10, 2016),
        ],
    )
    queries = [
        f"SELECT s.id FROM g JOIN seen s ON {test} ORDER BY s.id"
        for test in ("DISTANCE(g, s) < 1.0 / 3600", "1.0 / 3600 >= DISTANCE(s, g)")
    ]
    *near, far = db.answers(
        [*queries, queries[0].replace(" ON ", " ON NOT ")], "--match=seen.epoch=year"
    )
    assert [(answer.rows, answer.codes) for answer in near] == [([(1,), (3,)], [])] * 2
    assert far.rows == [(2,)]


def test_the_position_angle_between_two_tables(db):
    db.create_table(
        "around",
        "id integer, ra double, dec double",
        [(1, 10, 11), (2, 10.0001, THEN), (3, 10, 9), (4, 9.9999, THEN), (5, 10, -999)],
    )
    query = "SELECT POSITION_ANGLE(g, a) FROM g, around a ORDER BY a.id"
    *angles, nowhere = (angle for angle, in db.query(query, "--match=around.epoch=2000"))
    assert [angles[0] % 359.999, *angles[1:]] == pytest.approx([0, 90, 180, 270], abs=0.01)
    assert nowhere is None
    for tables in "g, around a", "around a, g":
        query = f"SELECT POSITION_ANGLE(g, a), POSITION_ANGLE(a, g) FROM {tables} WHERE a.id = 2"
        (both,) = db.query(query, "--match=around.epoch=2000")
        assert both == pytest.approx((90, 270), abs=0.01)
