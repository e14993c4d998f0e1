"""What names refer to, and what the result's columns are called and measured in."""

import math

import pytest

FILES = ["--schema", "examples/tables.xml"]
FILES += ["-t", "optical=examples/optical.csv", "-t", "xray=examples/xray.csv"]


@pytest.fixture(scope="module")
def tables(module_engine):
    module_engine.create_table(
        "a", "id integer, n integer, mag double", [(1, 1, 1.5), (2, 1, 2.5), (3, 2, None)]
    )
    module_engine.create_table("b", "n integer, id integer, k text", [(1, 2, "x"), (5, 9, "y")])
    return module_engine


ANSWERS = {
    "SELECT * FROM a JOIN b USING (id)": [(2, 1, 2.5, 1, "x")],
    "SELECT * FROM a NATURAL JOIN b": [(2, 1, 2.5, "x")],
    "SELECT b.* FROM a NATURAL JOIN b": [(1, 2, "x")],
    "SELECT id FROM a FULL JOIN b USING (id) ORDER BY id": [(1,), (2,), (3,), (9,)],
    "SELECT id, a.id FROM a RIGHT JOIN b USING (id) ORDER BY 1": [(2, 2), (9, None)],
    "SELECT id FROM a JOIN b USING (id) JOIN a AS c USING (id)": [(2,)],
    # An alias wins in ORDER BY, and a column in GROUP BY.
    "SELECT -id AS id FROM a ORDER BY id": [(-3,), (-2,), (-1,)],
    "SELECT -id AS id FROM a ORDER BY id + 0": [(-1,), (-2,), (-3,)],
    "SELECT n / 9 AS n, COUNT(*) FROM a GROUP BY n ORDER BY 2": [(0, 1), (0, 2)],
    "SELECT n / 9 AS k, COUNT(*) FROM a GROUP BY k": [(0, 3)],
    "SELECT n, COUNT(*) AS c FROM a GROUP BY 1 HAVING c > 1": [(1, 2)],
    "SELECT id FROM a ORDER BY 1 + 1, id DESC": [(3,), (2,), (1,)],
    "SELECT x.id FROM a AS x WHERE x.n IN (SELECT b.n FROM b WHERE b.id = x.id)": [(2,)],
    "SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE id > mag * 4)": [(1,)],
    "WITH a AS (SELECT id + 10 AS id FROM a) SELECT MIN(id) FROM a": [(11,)],
    "WITH w (p, q) AS (SELECT n, id FROM b) SELECT q FROM w WHERE p = 5": [(9,)],
    "SELECT id INTO #t FROM b; SELECT SUM(t.id) FROM #t, #t AS u": [(22,)],
    "SELECT n FROM a UNION SELECT mag FROM a ORDER BY N": [(1,), (1.5,), (2,), (2.5,), (None,)],
    "SELECT NULL FROM b UNION SELECT k FROM b ORDER BY 1": [("x",), ("y",), (None,)],
    "(SELECT TOP 2 id FROM a ORDER BY id) ORDER BY id DESC": [(2,), (1,)],
    "SELECT TOP 2 id FROM a ORDER BY id LIMIT 5 OFFSET 1": [(2,), (3,)],
    "SELECT id FROM a WHERE id = '2'": [(2,)],
    "SELECT mag > 2 FROM a ORDER BY id": [(0,), (1,), (None,)],
    "SELECT -9223372036854775808, 10 - 3 - 2 FROM b WHERE n = 1": [(-(2**63), 5)],
}


def test_names_mean_the_same_on_every_engine(tables):
    assert {answer.query: answer.rows for answer in tables.answers(ANSWERS)} == ANSWERS


def test_result_names_are_unique_and_keep_the_users_own(batch):
    query = """SELECT o.ra, x.ra, 1 AS ra_2, COUNT(*), 1 + 1, o.ID, 2 AS "a.b ""c"" "
               FROM optical o JOIN xray x ON o.id = x.id GROUP BY o.ra, x.ra, o.id"""
    names = batch("run", [query], *FILES)[0].names
    assert names == ["ra", "ra_3", "ra_2", "count", "expr", "id", 'a.b "c" ']


def test_only_the_first_column_of_each_kind_is_main(batch):
    query = "SELECT x.ra, o.ra, o.dec FROM optical o JOIN xray x ON o.id = x.id"
    ucds = [column["ucd"] for column in batch("run", [query], *FILES)[0].columns]
    assert ucds == ["pos.eq.ra;meta.main", "pos.eq.ra", "pos.eq.dec;meta.main"]


def test_a_result_claims_a_unit_only_where_it_is_sure(batch):
    units = {
        "ra": "deg",
        "ABS(ra - dec)": "deg",
        "ra + 1": "deg",
        "ra * 3600": None,
        "ra + pos_err": None,
        "DISTANCE(ra, dec, 1, 2)": "deg",
        "IN_UNIT(pos_err, 'mas')": "mas",
        "(SELECT MAX(pos_err) FROM xray)": "arcsec",
    }
    answers = batch("run", [f"SELECT {item} FROM optical" for item in units], *FILES)
    assert {item: a.columns[0].get("unit") for item, a in zip(units, answers)} == units


def test_in_unit_follows_units_through_expressions_and_subqueries(batch):
    query = """SELECT TOP 1 ra, e, IN_UNIT(ra, 'rad'), IN_UNIT(SQRT(e * e + POWER(e, 2)), 'mas')
               FROM (SELECT ra, pos_err AS e FROM optical) t"""
    ra, error, radians, both = batch("run", [query], *FILES)[0].rows[0]
    assert radians == pytest.approx(math.radians(ra), rel=1e-14)
    assert both == pytest.approx(error * math.sqrt(2) * 1000, rel=1e-14)


def test_match_metadata_alone_leaves_an_upload_an_upload(adqlc):
    query = "SELECT ra FROM TAP_UPLOAD.u"
    assert "TAP_UPLOAD.u" in adqlc("translate", "-d", "adql", "--sigma", "u=1", query).stdout


def test_a_union_of_coordinates_in_two_frames_is_no_position(adqlc):
    options = [*FILES, "--match", "optical.frame=ICRS", "--match", "xray.frame=GALACTIC"]
    union = "(SELECT ra, dec FROM optical UNION ALL SELECT ra, dec FROM xray) u"
    assert adqlc("run", *options, f"SELECT MAX(ra) FROM {union}").codes == []
    query = f"SELECT 1 FROM optical o, {union} WHERE DISTANCE(o.ra, o.dec, u.ra, u.dec) < 0.01"
    refusal = adqlc("run", *options, query, status=1)
    assert refusal.codes == ["mixed-frames"] and "ICRS and GALACTIC" in refusal.stderr
