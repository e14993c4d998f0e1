"""The adql dialect writes standard ADQL that has the same rows as the query it was given."""

import re

import pytest
import query_cases
from support import random_queries
from support.program import batch
from support.random_queries import same_rows
from support.tablesets import tableset

SIGMAS = ["--sigma", "a=400", "--sigma", "b=flux", "--sigma", "c=300"]
PAIR = "XMATCH(XPOS(a.ra, a.dec, 400), XPOS(b.ra, b.dec, b.flux * 90)"
EXTENSIONS = [
    "SELECT a.id, c.id FROM a, c WHERE XMATCH(a, c) < 3.5",
    "SELECT a.id, b.id, XMATCH(a, b) FROM a, b WHERE XMATCH(a, b) < 3.5",
    f"SELECT a.id, b.id, {PAIR}) FROM a LEFT JOIN b ON {PAIR}) < 3",
    f"SELECT m.x, m.y, m.z, m.weight, m.chi2, m.n, m.sigma FROM a, b WHERE {PAIR} INTO m) < 3",
    f"SELECT m.ra, m.dec FROM a, b WHERE {PAIR} INTO m) < 3",
    "SELECT m.x, m.weight, m.chi2, m.n FROM b WHERE XMATCH(b INTO m) < 3",
    "SELECT a.id, b.id, c.id FROM a, b, c WHERE XMATCH(a, b, c) < 4.5",
    "SELECT a.id FROM a, c WHERE XMATCH(a, !c) < 2",
    "SELECT a.id, b.id FROM a, b, c WHERE XMATCH(a, b, !c) < 3.5 AND c.n > 5",
    "SELECT id FROM a WHERE REGION(CIRCLE('J2000', 120, 45, 20), a)",
    "SELECT id FROM a WHERE REGION('RECT J2000 119 44 121 46')",
    "SELECT id FROM a WHERE REGION(ELLIPSE(120, 45, 30, 10, 40), a)",
    "SELECT id FROM a WHERE CONTAINS(POINT('ICRS', ra, dec), CIRCLE('GALACTIC', 175, 31, 2)) = 1",
    "SELECT id FROM a WHERE CONTAINS(POINT(ra, dec), BOX(120, 45, 0.5, 0.5))",
    "SELECT a.id, b.id FROM a JOIN b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) * 60 < 20",
    "SELECT id FROM a WHERE CASE WHEN n > 2 THEN mag ELSE flux END < 5",
    "SELECT id FROM a WHERE GREATEST(n, mag) > 4 OR NULLIF(n, 1) IS NULL",
    "SELECT id FROM a WHERE NOT (COALESCE(n, 0) + id % 2 > 1) AND (mag + n) IS NOT NULL",
    "SELECT id, SIGN(mag), POW(n, 2), CAST(n AS DOUBLE PRECISION) / 2 FROM a ORDER BY id LIMIT 9",
    "SELECT FLOOR(mag) AS bin, COUNT(*) FROM a GROUP BY bin ORDER BY SUM(n) + 1, 1",
    "SELECT id, n INTO #t FROM a WHERE n > 0; SELECT p.id FROM #t AS p, #t AS q WHERE p.n = q.n",
    'SELECT mag AS "size", n AS "a ""b""" FROM a',
]
TABLES = dict.fromkeys(random_queries.TABLES, random_queries.COLUMNS)


@pytest.fixture(scope="module")
def database(new_database):
    made = new_database("sqlite")
    random_queries.create_tables(made)
    return made


def translated(database, queries, *options):
    return batch("translate", queries, "-d", "adql", "--db", database.url, *options)


def assert_standard_and_same(database, answers, *options):
    texts = [answer.sql for answer in answers]
    checks = batch("check", texts, "--strict", "--udf", "ivo_hasword(a CHAR, b CHAR) -> INTEGER")
    wanted = database.answers([answer.query for answer in answers], *options)
    for text, check, original, found in zip(texts, checks, wanted, database.answers(texts)):
        assert check.ok, (text, check.diagnostics)
        assert same_rows(found.rows, original.rows), (original.query, text)
    return wanted


@pytest.mark.parametrize("version", [[], ["--adql-2.0"]], ids=["2.1", "2.0"])
def test_our_extensions_become_standard(database, version):
    answers = translated(database, EXTENSIONS, *SIGMAS, *version)
    originals = assert_standard_and_same(database, answers, *SIGMAS)
    assert not [answer.query for answer in originals if not answer.rows]
    if version:
        for answer in answers:
            assert not re.search(r"\b(WITH|CAST|COALESCE)\b|(GROUP|ORDER) BY .*\(", answer.sql)


def test_random_queries_keep_their_rows_or_are_refused(database):
    answers = translated(database, [query.text for query in random_queries.generate(7, 1200)])
    assert {code for a in answers if not a.ok for code in a.codes[-1:]} == {"cannot-express"}
    accepted = [answer for answer in answers if answer.ok]
    assert len(accepted) > 50
    assert_standard_and_same(database, accepted)


def test_standard_queries_pass_as_they_are(new_database):
    made = new_database("sqlite")
    for name, rows in query_cases.TABLES.items():
        made.create_table(name, query_cases.TABLE_COLUMNS, rows)
    queries = [c.query for c in query_cases.CASES if c.topic not in ("depth", "random numbers")]
    standard = [check.query for check in batch("check", queries, "--strict") if check.ok]
    assert len(standard) > 60
    assert_standard_and_same(made, translated(made, standard))


@pytest.mark.parametrize(
    "condition",
    [
        "XMATCH(a, XPOS(u.ra, u.dec, 1)) < 3",
        "XMATCH(XPOS(u.ra, u.dec, 1), a) < 3",
        "DISTANCE(u.ra, u.dec, a.ra, a.dec) < 0.001",
    ],
)
def test_the_archive_gives_the_point_of_a_cone_around_the_upload(condition):
    query = f"SELECT a.id FROM a, TAP_UPLOAD.u AS u WHERE {condition}"
    (answer,) = batch("translate", [query], "-d", "adql", "--sigma", "a=1")
    text = " ".join(answer.sql.split())
    assert "TAP_UPLOAD.u AS u" in text
    assert "1 = CONTAINS(POINT('', a.ra, a.dec), CIRCLE('', u.ra, u.dec, 0.001" in text


@pytest.mark.parametrize(
    "query, cause, options",
    [
        ("SELECT CASE WHEN n > 0 THEN 1 END FROM a", "CASE", []),
        ("SELECT (SELECT MAX(n) FROM b) FROM a", "subquery", []),
        ("SELECT LENGTH(name) FROM a", "LENGTH", []),
        ("SELECT n FROM a ORDER BY n NULLS FIRST", "NULLS", []),
        ("SELECT a.id FROM a JOIN b ON a.n = b.n BEST BY b.mag", "BEST BY", []),
        ("SELECT COUNT(*) FROM a GROUP BY XMATCH(a) < 3", "XMATCH", SIGMAS),
        ("SELECT n FROM a UNION SELECT n FROM b", "UNION", ["--adql-2.0"]),
        ("SELECT n FROM a OFFSET 1", "OFFSET", ["--adql-2.0"]),
    ],
)
def test_what_it_cannot_hold_is_named(tmp_path, query, cause, options):
    schema = tmp_path / "tables.xml"
    schema.write_text(tableset(TABLES))
    (answer,) = batch("translate", [query], "-d", "adql", "--schema", schema, *options)
    assert answer.codes == ["cannot-express"] and cause in answer.diagnostics[0]["message"]
