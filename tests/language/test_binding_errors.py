"""Wrong names and types are reported at their place, with a way out."""

import pytest

SCHEMA = ["--schema", "examples/tables.xml"]

# The code, and a query in which » marks the place.
ERRORS = [
    ("unknown-table", "SELECT id FROM »opticl"),
    ("unknown-table", 'SELECT id FROM »"Optical"'),
    ("unknown-column", "SELECT »paralax FROM optical"),
    ("unknown-column", "SELECT o.»flux FROM optical o, xray x"),
    ("unknown-column", 'SELECT »"RA" FROM optical'),
    ("unknown-column", "SELECT mag * 2 AS twice FROM optical WHERE »twice > 3"),
    ("unknown-column", "SELECT 1 FROM optical JOIN xray USING (»mag)"),
    ("unknown-qualifier", "SELECT »optical.id FROM optical o"),
    ("unknown-qualifier", "SELECT »p.* FROM optical o"),
    ("unknown-qualifier", "SELECT 1 FROM optical o, xray x JOIN infrared i ON »o.id = i.id"),
    ("unknown-qualifier", "SELECT 1 FROM optical o, (SELECT »o.id FROM xray) x"),
    ("unknown-function", "SELECT »sqr(mag) FROM optical"),
    ("ambiguous-column", "SELECT »ra FROM optical, xray"),
    ("ambiguous-column", "SELECT »ra FROM (SELECT o.ra, x.ra FROM optical o, xray x) t"),
    ("ambiguous-column", "SELECT o.ra, x.ra FROM optical o, xray x ORDER BY »ra"),
    ("ambiguous-table", "SELECT »t.ra FROM optical t, xray T"),
    ("duplicate-name", "SELECT 1 FROM optical, »optical"),
    ("duplicate-name", "WITH w AS (SELECT id FROM xray), »w AS (SELECT 1 FROM w) SELECT 1 FROM w"),
    ("wrong-type", "SELECT »'a' + 1 FROM optical"),
    ("wrong-type", "SELECT id FROM optical WHERE mag = »'bright'"),
    ("wrong-type", "SELECT LOWER(»mag) FROM optical"),
    ("wrong-type", "SELECT COALESCE(mag, »'none') FROM optical"),
    ("wrong-type", "SELECT »mag & 1 FROM optical"),
    ("wrong-type", "SELECT DISTANCE(»LOWER('x'), dec, 1, 2) FROM optical"),
    ("wrong-type", "SELECT AREA(»mag) FROM optical"),
    ("wrong-type", "SELECT COORD1(»CIRCLE(1, 2, 3)) FROM optical"),
    ("wrong-type", "SELECT id FROM optical ORDER BY »POINT(ra, dec)"),
    ("wrong-type", "SELECT mag FROM optical UNION SELECT »'x' FROM xray"),
    ("wrong-type", "SELECT SUM(»*) FROM optical"),
    ("not-a-condition", "SELECT id FROM optical WHERE »mag"),
    ("not-a-condition", "SELECT id FROM optical WHERE mag > 1 AND »3"),
    ("argument-count", "SELECT »ATAN2(ra) FROM optical"),
    ("argument-count", "SELECT »CIRCLE(ra, dec, 1, 2) FROM optical"),
    ("argument-count", "SELECT »POLYGON(1, 2, 3, 4, 5, 6, 7) FROM optical"),
    ("needs-constant", "SELECT ROUND(mag, »id) FROM optical"),
    ("number-out-of-range", "SELECT »1e999 FROM optical"),
    ("truncated-angle", "SELECT 1 FROM optical WHERE DISTANCE(ra, dec, 1, 2) < »1/3600"),
    ("truncated-angle", "SELECT 1 FROM optical WHERE 2.5 * »(1/60) > DISTANCE(ra, dec, 1, 2)"),
    ("truncated-angle", "SELECT CIRCLE(ra, dec, »90/60) FROM optical"),
    ("bad-cast", "SELECT »CAST(mag AS TIMESTAMP) FROM optical"),
    ("bad-cast", "SELECT CAST(mag AS VARCHAR(»0)) FROM optical"),
    ("bad-timestamp", "SELECT CAST(»'2021-02-29' AS TIMESTAMP) FROM optical"),
    ("bad-unit", "SELECT »IN_UNIT(ra, 'km') FROM optical"),
    ("bad-unit", "SELECT IN_UNIT(»3.5, 'rad') FROM optical"),
    ("bad-unit", "SELECT IN_UNIT(ra, »'cubits') FROM optical"),
    ("bad-position", "SELECT id FROM optical ORDER BY »2"),
    ("column-count", "SELECT id FROM optical UNION »SELECT id, ra FROM xray"),
    ("misplaced-aggregate", "SELECT id FROM optical WHERE »COUNT(*) > 1"),
    ("misplaced-aggregate", "SELECT »MAX(COUNT(*)) FROM optical"),
    ("misplaced-aggregate", "SELECT COUNT(*) AS c FROM optical GROUP BY »c"),
    ("misplaced-aggregate", "SELECT (SELECT »MAX(o.mag) FROM xray) FROM optical o"),
    ("misplaced-aggregate", "SELECT »ABS(DISTINCT mag) FROM optical"),
    ("ungrouped-column", "SELECT »mag, COUNT(*) FROM optical"),
    ("ungrouped-column", "SELECT FLOOR(mag) FROM optical GROUP BY FLOOR(mag) ORDER BY »mag"),
    (
        "ungrouped-column",
        "SELECT »(SELECT 1 FROM xray WHERE id = o.mag) FROM optical o GROUP BY id",
    ),
    ("unselected-sort-key", "SELECT DISTINCT mag FROM optical ORDER BY »id"),
    (
        "correlated-with",
        "SELECT 1 FROM optical o WHERE EXISTS (WITH »w AS (SELECT o.id FROM xray) SELECT 1 FROM w)",
    ),
    ("misplaced-best-by", "SELECT 1 FROM optical o FULL JOIN xray x ON o.id = x.id »BEST BY flux"),
    ("misplaced-into", "SELECT id »INTO #t FROM optical"),
    ("misplaced-into", "SELECT 1 FROM (SELECT id »INTO #t FROM optical) t"),
    ("unused-statement", "»SELECT id FROM optical; SELECT id FROM xray"),
]


def errors_of(answer):
    return [(d["code"], d["column"]) for d in answer.diagnostics if d["severity"] == "error"]


def test_each_fault_is_one_error_at_its_place(batch):
    answers = batch("check", [marked.replace("»", "") for _, marked in ERRORS], *SCHEMA)
    found = {answer.query: errors_of(answer) for answer in answers}
    assert found == {q.replace("»", ""): [(code, q.index("»") + 1)] for code, q in ERRORS}


@pytest.mark.parametrize(
    "query, hint",
    [
        ("SELECT paralax FROM optical", "did you mean parallax?"),
        ("SELECT id FROM opticla", "did you mean optical?"),
        ("SELECT sqr(mag) FROM optical", "did you mean SQRT?"),
        ("SELECT ra FROM optical o, xray x", "write o.ra or x.ra"),
        ("SELECT optical.id FROM optical o", "write o"),
        ('SELECT id FROM optical WHERE id = "Vega"', "single quotes"),
        ("SELECT CIRCLE(ra, dec, 1/3600) FROM optical", "write 1.0/3600"),
    ],
)
def test_hints(adqlc, query, hint):
    assert hint in adqlc("check", *SCHEMA, query, status=1).stderr


def test_several_faults_are_found_in_one_run_in_the_order_of_the_text(adqlc):
    query = "SELECT paralax, sqr(mag) FROM optical WHERE 'a' * 2 > nothing"
    codes = adqlc("check", *SCHEMA, query, status=1).codes
    assert codes == ["unknown-column", "unknown-function", "wrong-type", "unknown-column"]


@pytest.mark.parametrize(
    "query, code",
    [
        ("SELECT * FROM a ORDER BY 2", "needs-schema"),
        ("SELECT 1 FROM a JOIN b ON a.k = b.k JOIN c USING (id)", "needs-schema"),
        ("SELECT IN_UNIT(ra, 'rad') FROM a", "bad-unit"),
        ("SELECT b.id FROM a", "unknown-qualifier"),
    ],
)
def test_what_only_a_schema_can_settle_is_checked_but_not_translated(adqlc, query, code):
    assert code in adqlc("check", query).codes
    assert code in adqlc("translate", "-d", "postgres", query, status=1).codes


def test_an_undeclared_function_is_a_warning_only_with_no_schema_and_not_strict(adqlc):
    query = "SELECT own_function(mag) FROM optical"
    assert adqlc("check", query).codes == ["unknown-function"]
    assert adqlc("check", "--strict", query, status=1).codes == ["unknown-function"]
    declared = ["--udf", "own_function(x REAL) -> REAL"]
    assert adqlc("check", "--strict", *SCHEMA, *declared, query).codes == []
