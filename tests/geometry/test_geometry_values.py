"""Shapes as values: boundaries, NULLs, text, subqueries, grouping, and what is refused."""

import pytest

ROWS = [
    (1, 10.0, 20.0, 1.0, "12.5 45"),
    (2, 10.0, 21.0, 0.0, " 1   2  3 "),
    (3, 10.0, 20.0, 2.0, "one two"),
    (4, None, 20.0, 1.0, None),
    (5, 10.0, None, None, "7"),
    (6, 359.5, 0.0, None, "1e1 -2.5"),
]
TRIANGLE = "POLYGON(9, 19, 12, 19, 10, 23)"


@pytest.fixture(scope="module")
def db(module_engine):
    module_engine.create_table("a", "id integer, ra double, dec double, r double, name text", ROWS)
    return module_engine


def numbers_in(value):
    if not isinstance(value, str) or not value or value[0].isalpha():
        return value
    return tuple(round(float(word), 9) for word in value.split())


def check(database, cases):
    """Shapes are compared as tuples of numbers, and a lone column as a list of values."""
    for options in ([], ["--no-optimise"]):
        for answer in database.answers(list(cases), *options):
            rows = [tuple(map(numbers_in, row)) for row in answer.rows]
            found = [row[0] if len(row) == 1 else row for row in rows]
            if "ORDER BY" in answer.query:
                assert found == cases[answer.query], answer.query
            else:
                assert sorted(found, key=repr) == sorted(
                    cases[answer.query], key=repr
                ), answer.query


def test_the_boundary_is_inside(db):
    z = "0 * r"  # Makes a shape differ from row to row, as far as the compiler knows.
    square = "POLYGON(0 + {0}, 0, 10, 0, 10, 10, 0, 10)"
    arrow = "POLYGON(0 + {0}, 0, 10, 0, 5, 2, 5, 5, 0, 10)"
    tests = {
        "CONTAINS(POINT(10 + {0}, 21), CIRCLE(10, 20, 1))": 1,
        "CONTAINS(POINT(10 + {0}, 20), CIRCLE(10, 20, 0))": 1,
        "CONTAINS(POINT(190 + {0}, -20), CIRCLE(10, 20, 180))": 1,
        "CONTAINS(POINT(33 + {0}, 90), CIRCLE(200, 89, 1))": 1,
        "CONTAINS(POINT(10 + {0}, 21.00000001), CIRCLE(10, 20, 1))": 0,
        "CONTAINS(POINT(10 + {0}, 21), BOX(10, 20, 4, 2))": 1,
        "CONTAINS(POINT(358, 0), BOX(0 + {0}, 0, 4, 2))": 1,
        "CONTAINS(POINT(190, -20), BOX(10 + {0}, 20, 0, 0))": 0,
        "CONTAINS(POINT(10, 20), BOX(10 + {0}, 20, 0, 0))": 1,
        f"CONTAINS(POINT(10, 10), {square})": 1,
        f"CONTAINS(POINT(4, 0), {square})": 1,
        f"CONTAINS(POINT(360, 5), {square})": 1,
        f"CONTAINS(POINT(4, -0.00000001), {square})": 0,
        f"CONTAINS(POINT(11, 0), {square})": 0,
        f"CONTAINS(POINT(180, 0), {square})": 0,
        f"CONTAINS(POINT(5, 3), {arrow})": 1,
        f"CONTAINS(POINT(5.00000001, 3), {arrow})": 0,
        "CONTAINS(POINT(50, 90), POLYGON(0 + {0}, 0, 90, 0, 0, 90, 0, 90, 0, 0))": 1,
        f"CONTAINS(CIRCLE(5, 2, 2), {square})": 1,
        f"CONTAINS(CIRCLE(5, 2, 2.00000001), {square})": 0,
        f"INTERSECTS(CIRCLE(5, -2, 2), {square})": 1,
        f"INTERSECTS(CIRCLE(5, -2, 1.99999999), {square})": 0,
        f"INTERSECTS(POLYGON(10, 0, 20, 0, 20, -5), {square})": 1,
        f"CONTAINS({square}, {square.format(0)})": 1,
        f"CONTAINS({arrow.format(0)}, {arrow})": 1,
        f"CONTAINS(POLYGON(10, 0, 5, 2, 5, 5), {arrow})": 0,
        "INTERSECTS(CIRCLE(10 + {0}, 20, 1), CIRCLE(10, 23, 2))": 1,
        "CONTAINS(CIRCLE(10 + {0}, 20, 1), CIRCLE(10, 21, 2))": 1,
        "CONTAINS(CIRCLE(10 + {0}, 20, 170), CIRCLE(100, 0, 180))": 1,
        "CONTAINS(CIRCLE(10 + {0}, 20, 0), POINT(10, 20))": 1,
        "CONTAINS(BOX(180 + {0}, 0, 40, 40), CIRCLE(0, 0, 175))": 0,
        "CONTAINS(POINT(10 + {0}, 21), REGION('Not (Circle 10 20 1)'))": 1,
        "CONTAINS(CIRCLE(0 + {0}, 0, 1), REGION('Union (Box 359 0 2 4 Box 1 0 2 4)'))": 1,
    }
    check(
        db,
        {
            f"SELECT {t.format(zero)} FROM a WHERE id = 1": [v]
            for t, v in tests.items()
            for zero in (0, z)
        },
    )


def test_null_in_gives_null_out(db):
    cases = {}
    for shape in (
        "CIRCLE(10, 20, 3)",
        "BOX(10, 20, 5, 5)",
        TRIANGLE,
        "REGION('Not (Box 0 0 5 5)')",
    ):
        test = f"CONTAINS(POINT(ra, dec), {shape})"
        cases[f"SELECT {test} FROM a ORDER BY id"] = [1, 1, 1, None, None, 0]
        for inside in ("? = 1", "1 = ?", "?", "? > 0", "NOT 0 = ?", "? IN (1, 2)", "0 != ?"):
            cases[f"SELECT id FROM a WHERE {inside.replace('?', test)}"] = [1, 2, 3]
        for outside in ("0 = ?", "NOT ? = 1", "? < 1", "NOT (? = 1 OR id = 9)"):
            cases[f"SELECT id FROM a WHERE {outside.replace('?', test)}"] = [6]
        cases[f"SELECT id FROM a WHERE {test} >= 0"] = [1, 2, 3, 6]
        cases[f"SELECT id FROM a WHERE {test} IS NULL"] = [4, 5]
        cases[f"SELECT id FROM a WHERE COALESCE({test}, 0) = 0"] = [4, 5, 6]
    cases |= {
        "SELECT id FROM a WHERE 0 = CONTAINS(POINT(99, 0), POLYGON(0, 0, 1, 0, ra, r + 5))": [
            1,
            2,
            3,
        ],
        "SELECT id FROM a WHERE CIRCLE(ra, dec, r) IS NULL": [4, 5, 6],
        "SELECT id FROM a WHERE COORD1(POINT(ra, dec)) IS NULL": [4, 5],
        "SELECT id FROM a WHERE COORD2(CENTROID(CIRCLE(ra, dec, r))) IS NULL": [4, 5, 6],
        "SELECT id FROM a WHERE AREA(CIRCLE(ra, dec, 1)) IS NULL": [4, 5],
        "SELECT id FROM a WHERE AREA(BOX(1, 2, r - 1, 1)) IS NULL": [2, 5, 6],
        "SELECT id FROM a WHERE DISTANCE(CIRCLE(ra, dec, r), POINT(0, 0)) IS NULL": [4, 5, 6],
        "SELECT COUNT(POINT(ra, dec)), COUNT(DISTINCT POINT(ra, dec)) FROM a": [(4, 3)],
        "SELECT POINT(NULL, 1), CONTAINS(NULL, CIRCLE(1, 2, 3)), AREA(CIRCLE(1, 2, NULL)) "
        "FROM a WHERE id = 1": [(None, None, None)],
    }
    check(db, cases)


def test_shapes_as_text(db):
    first = "FROM a WHERE id = 1"
    check(
        db,
        {
            "SELECT POINT(ra, dec) FROM a WHERE id > 3 ORDER BY id": [None, None, (359.5, 0)],
            f"SELECT CIRCLE(POINT(ra, 5), r) {first}": [(10, 5, 1)],
            f"SELECT POLYGON(POINT(ra, dec), POINT(1, 2), POINT(3, r)) {first}": [
                (10, 20, 1, 2, 3, 1)
            ],
            f"SELECT REGION('Circle FK4 10 10 1') {first}": ["Circle FK4 10 10 1"],
            f"SELECT CAST('1 0.1 2 0.2 3 1.3' AS POLYGON) {first}": [(1, 0.1, 2, 0.2, 3, 1.3)],
            f"SELECT CAST(POINT(ra, dec) AS VARCHAR) {first}": [(10, 20)],
            "SELECT CAST(name AS POINT) FROM a ORDER BY id": [(12.5, 45)]
            + [None] * 4
            + [(10, -2.5)],
            "SELECT CAST(name AS CIRCLE) FROM a ORDER BY id": [None, (1, 2, 3)] + [None] * 4,
            f"SELECT COORDSYS(POINT('fk5', ra, dec)), COORDSYS(POINT(1, 2)) {first}": [("FK5", "")],
            f"SELECT AREA(POINT(ra, dec)) {first}": [0],
        },
    )
    ((box,),) = db.query(f"SELECT BOX(0, 0, 20, 2 * r) {first}")
    assert numbers_in(box)[::2] == (350, 350, 10, 10)
    assert numbers_in(box)[1::2] == pytest.approx((-0.98481, 0.98481, 0.98481, -0.98481), abs=1e-5)


def test_shapes_are_carried(db):
    mixed = (
        f"CASE WHEN id = 1 THEN CIRCLE(ra, dec, r) WHEN id = 2 THEN {TRIANGLE} "
        "WHEN id > 3 THEN POINT(ra, dec) END"
    )
    shapes = [(10, 20, 1), (9, 19, 12, 19, 10, 23), None, None, None, (359.5, 0)]
    points = [(10, 20), (10, 21), (359.5, 0), None]
    check(
        db,
        {
            f"SELECT {mixed} FROM a ORDER BY id": shapes,
            f"SELECT s FROM (SELECT TOP 9 {mixed} AS s, id FROM a) t ORDER BY id": shapes,
            f"SELECT CONTAINS(POINT(10, 22), {mixed}) FROM a ORDER BY id": [
                0,
                1,
                None,
                None,
                None,
                0,
            ],
            f"SELECT id FROM a WHERE INTERSECTS(CIRCLE(0, 0, 1), {mixed}) = 0": [1, 2],
            f"SELECT COUNT(*) FROM a GROUP BY {mixed}": [1, 1, 1, 3],
            "SELECT COALESCE(POINT(ra, dec), POINT(0, 1)) FROM a WHERE id > 3 ORDER BY id": [
                (0, 1),
                (0, 1),
                (359.5, 0),
            ],
            "SELECT NULLIF(POINT(ra, dec), POINT(10, 20)) FROM a WHERE id < 3 ORDER BY id": [
                None,
                (10, 21),
            ],
            "SELECT DISTINCT POINT(ra, dec) FROM a": points,
            "SELECT p FROM (SELECT DISTINCT POINT(ra, dec) AS p FROM a) t": points,
            "SELECT POINT(ra, dec) AS p, COORD2(POINT(ra, dec)), COUNT(*) FROM a GROUP BY p": [
                ((10, 20), 20.0, 2),
                ((10, 21), 21.0, 1),
                ((359.5, 0), 0.0, 1),
                (None, None, 2),
            ],
            "SELECT p FROM (SELECT POINT(ra, dec) AS p FROM a UNION SELECT POINT(10, 21) FROM a "
            "UNION SELECT CIRCLE(1, 2, 3) FROM a UNION SELECT NULL FROM a) t": points + [(1, 2, 3)],
            "SELECT POINT(ra, dec) FROM a EXCEPT SELECT POINT(10, 20) FROM a": points[1:],
            "WITH w AS (SELECT id, CIRCLE(ra, dec, r) AS c, POINT(ra, dec) AS p FROM a) "
            "SELECT x.id, y.id FROM w x JOIN w y ON CONTAINS(x.p, y.c) = 1 WHERE y.id < 3": [
                (1, 1),
                (2, 1),
                (3, 1),
                (2, 2),
            ],
            "SELECT id, BOX(ra, dec, 3, 3) AS b INTO #t FROM a; "
            "SELECT id FROM #t WHERE CONTAINS(POINT(10, 22), b) = 1": [2],
            f"SELECT AREA(t.s) * 0 FROM a "
            f"LEFT JOIN (SELECT id, {TRIANGLE} AS s FROM a WHERE id = 2) t "
            "ON t.id = a.id WHERE a.id < 3 ORDER BY a.id": [None, 0],
            "SELECT id FROM a WHERE CONTAINS(POINT(ra, dec), "
            "(SELECT CIRCLE(ra, dec, r) FROM a WHERE id = 2)) = 1": [2],
            "SELECT (SELECT POINT(b.ra, b.dec) FROM a b WHERE b.id = a.id + 5) FROM a WHERE id < 3 "
            "ORDER BY id": [(359.5, 0), None],
            "SELECT id FROM (SELECT TOP 9 id, CIRCLE(ra, dec, r) AS c FROM a) t WHERE EXISTS "
            "(SELECT 1 FROM a WHERE a.id <> t.id AND CONTAINS(POINT(ra, dec), t.c) = 1)": [1, 3],
            "SELECT id FROM a WHERE POINT(ra, dec) = POINT(10, 20)": [1, 3],
            "SELECT id FROM a WHERE POINT(ra, dec) <> POINT(10, 20)": [2, 6],
            "SELECT id FROM a WHERE CIRCLE(ra, dec, 0) = POINT(ra, dec)": [],
        },
    )


REFUSED = {
    "POINT(10, 90.5)": "shape-out-of-range",
    "POINT(361, dec)": "shape-out-of-range",
    "DISTANCE(ra, dec, 10, 100)": "shape-out-of-range",
    "CIRCLE(ra, dec, -1)": "shape-out-of-range",
    "CIRCLE(1, 2, 90 + 91)": "shape-out-of-range",
    "BOX(1, 2, 180, 1)": "shape-out-of-range",
    "POLYGON(5, 10, 5, 11, 5, 12)": "bad-polygon",
    "POLYGON(0, 0, 120, 0, 240, 0)": "bad-polygon",
    "POLYGON(1, 1, 1, 1, 1, 1)": "bad-polygon",
    "POLYGON(0, 90, 50, 90, 3, 4)": "bad-polygon",
    "POLYGON(0, 0, 180, 0, 90, 45)": "bad-polygon",
    "POLYGON(0, 0, 1, 1, 1, 0, 0, 1)": "bad-polygon",
    "POLYGON(0, 0, 2, 0, 1, 0, 1, 1)": "bad-polygon",
    "POLYGON(0, 9, 60, -9, 120, 9, 180, -9, 240, 9, 300, -9)": "bad-polygon",
    f"POLYGON({', '.join(['ra, dec'] * 1001)})": "shape-too-complex",
    f"REGION('{'Not (' * 99}')": "shape-too-complex",
    "REGION('')": "bad-shape-text",
    "REGION('Circle ICRS 1 2')": "bad-shape-text",
    "REGION('Circle ICRS 1 2 3 4')": "bad-shape-text",
    "REGION('Circle ICRS 1 2 nan')": "bad-shape-text",
    "REGION('Union (Circle 1 2 3')": "bad-shape-text",
    "REGION('Not (Circle 1 2 3 Circle 4 5 6)')": "bad-shape-text",
    "CAST('1 2 3' AS POINT)": "bad-shape-text",
    "CAST(name AS POLYGON)": "needs-constant",
    "COORD1(REGION('Circle 1 2 3'))": "wrong-type",
    "POINT('MARS', 1, 2)": "unknown-frame",
    "DISTANCE(POINT(ra, dec), POINT('GALACTIC', 1, 2))": "frame-needed",
}


def test_bad_shapes_are_errors_with_a_place(batch):
    answers = batch("check", [f"SELECT {shape} FROM a" for shape in REFUSED])
    for answer, code in zip(answers, REFUSED.values()):
        assert answer.codes == [code], answer.query[:80]
        assert answer.diagnostics[0]["column"] >= 8, answer.query[:80]


def test_a_shape_beside_columns_that_are_not_known(db, adqlc):
    rows = "FROM (SELECT TOP 9 *, POINT(ra, dec) AS p FROM a) AS t"
    query = f"SELECT t.id {rows} WHERE CONTAINS(p, CIRCLE(10, 21, 0.5)) = 1"
    assert db.sql(adqlc("translate", "-d", db.dialect, query).stdout) == [(2,)]
    refused = adqlc("translate", "-d", db.dialect, f"SELECT * {rows}", status=1)
    assert "needs-schema" in refused.codes
