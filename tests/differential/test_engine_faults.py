"""Short queries for faults of the engines that the SQL must avoid. Random queries found them."""

import pytest

from support import ENGINES
from support.embedded import EMBEDDED
from support.random_queries import create_tables, same_rows

FRACTION = "'2021-01-14T11:25:00.250000'"
FIXED_KEY = f"COALESCE(NULL, CAST({FRACTION} AS TIMESTAMP), p.seen)"
QUERIES = [
    # INTERSECT and EXCEPT with NULLs.
    "SELECT 1, 1 FROM b EXCEPT ALL SELECT 1, CAST('a' AS BIGINT) FROM a",
    "SELECT flux FROM c INTERSECT ALL SELECT DISTINCT 0.0 FROM a",
    "SELECT id FROM a WHERE id NOT IN (SELECT 1 FROM c EXCEPT ALL SELECT NULL FROM c)",
    "SELECT 1, 1 FROM b EXCEPT SELECT 0.0, 0.0 FROM a INTERSECT SELECT 2, 2 FROM b",
    "SELECT 1, 2 FROM c UNION (SELECT a.n, b.n FROM a, b UNION ALL SELECT 3, 4 FROM c)",
    # What a temporary table makes of NULL and of a text literal.
    "SELECT NULLIF(1, 1) AS x INTO #w FROM c; SELECT x FROM #w UNION SELECT id FROM b",
    "SELECT '12' AS x INTO #w FROM c; SELECT name FROM a UNION ALL SELECT x FROM #w",
    # A group's key from the outer query, and one that is repeated.
    "SELECT id FROM a WHERE (SELECT MAX(b.id) FROM b GROUP BY a.n) > 1",
    "SELECT name, ivo_string_agg(name, ',') FROM b GROUP BY name, name",
    # A deep value in the join of a subquery in the join of a subquery, for SQLite's parser.
    """WITH w AS (SELECT DISTINCT c.n FROM c WHERE EXISTS (SELECT * FROM b LEFT JOIN a
         ON a.n > 1 AND NOT EXISTS (SELECT 1 FROM b p LEFT JOIN b q ON p.id = 6 AND
           CAST(MOD(q.mag, 50) AS INTEGER) IN (ivo_healpix_index(1, q.ra, q.dec), q.n)
           WHERE a.name = q.name)
         WHERE XMATCH(XPOS(c.ra, c.dec, 211), XPOS(a.ra, a.dec, 41)) < 3 OR b.n = 1))
       SELECT n FROM w""",
    # What an engine makes of a constant while it plans.
    "SELECT COUNT(*) FROM a FULL JOIN b ON a.n = COALESCE(NULL, 1, b.n)",
    "SELECT FLOOR(-0.0), n FROM a UNION SELECT mag - mag, n FROM a",
    """SELECT t1.id FROM b t1 JOIN (SELECT DISTINCT t6.c1 c0 FROM
         (SELECT NULLIF(CASE WHEN CAST(CAST(t2.seen AS VARCHAR) AS TIMESTAMP) <> t2.seen
                        THEN t2.seen WHEN t2.band BETWEEN t2.band AND -2 THEN NULL END,
                        CASE t2.name WHEN 'vega' THEN t2.seen END) c1
          FROM b t2 ORDER BY c1 NULLS LAST)
       JOIN (SELECT NULLIF(CASE 3 WHEN 3 THEN t4.seen END, CASE WHEN t4.good THEN NULL END) c0,
                    COALESCE(NULL, t4.n) c1, t4.ra FROM a t4 CROSS JOIN a t5
             WHERE (0 <> t5.flux OR t4.seen BETWEEN t4.seen
                    AND CAST('2021-01-14T11:25:00.250000' AS TIMESTAMP))) t6
       ON (CAST('2000-01-01T00:00:00' AS TIMESTAMP) = t6.c0) ORDER BY 1 NULLS FIRST LIMIT 8) t7
       ON t1.n = t7.c0""",
    "SELECT DISTINCT TOP 3 a.n FROM (SELECT n, id FROM b GROUP BY n, id) t, a ORDER BY 1",
    # The decimals of a whole double.
    "SELECT ROUND(a.mag) / CEILING(a.mag), b.id FROM a, b ORDER BY 2, 1",
    # Join buffers, with a join on the optional side of another.
    """SELECT COUNT(*), COUNT(p.id), COUNT(c.id) FROM a p LEFT JOIN a q ON p.n = 2
       FULL JOIN (a JOIN c ON a.name = c.name) ON p.id = c.id AND LOG(a.mag) >= SQRT(3)""",
    # Constants on the optional side of a join.
    """SELECT a.n, t.x FROM a LEFT JOIN (SELECT (SELECT MAX(name) FROM c) AS x, n FROM b) t
       ON t.n = a.n + 2""",
    """WITH w AS (SELECT (SELECT MAX(name) FROM c) AS x, n FROM b)
       SELECT a.n, w.x FROM w FULL JOIN a ON w.n = a.n + 2""",
    "SELECT 1 FROM (SELECT 1 AS x, 0.0 AS y FROM b) t FULL JOIN c ON y = 1 WHERE x IS NOT NULL",
    "SELECT 1 FROM (SELECT CAST(0.29 AS INTEGER) AS x FROM c) t FULL JOIN c ON x = 1",
    """SELECT 1 FROM c FULL JOIN (SELECT LEAST(seen, '1999-12-31T23:59:59') AS x FROM b) t ON n = 1
       WHERE x >= seen""",
    # Subqueries that an engine turns into joins.
    """SELECT a.id FROM a LEFT JOIN c
       ON EXISTS (SELECT 1 FROM b WHERE XMATCH(XPOS(1, a.dec, 41), XPOS(1, b.dec, 0.1)) < 2)""",
    """SELECT n NOT IN (SELECT c.n FROM b LEFT JOIN c USING (n) WHERE c.name <> '2') FROM a""",
    """WITH w AS (SELECT TOP 3 1 AS x FROM a)
       SELECT 1 NOT IN (SELECT x FROM w WHERE c.n < 2) FROM c""",
    """SELECT 2 AS x INTO #t FROM c; WITH w AS (SELECT DISTINCT x FROM #t)
       SELECT TOP 3 (SELECT x FROM w) AS y FROM c ORDER BY y""",
    "SELECT id FROM c WHERE id NOT IN (SELECT n FROM b)",
    "SELECT id FROM c WHERE id NOT IN (SELECT n > 1 FROM b)",
    "SELECT id FROM c WHERE mag * 1e300 NOT IN (SELECT flux FROM b)",
    """SELECT 1 FROM (SELECT DISTINCT REPLACE('', name, 'a') AS x, EXISTS (SELECT 1 FROM c) AS y
       FROM b) t WHERE CASE x WHEN '' THEN y END""",
    """SELECT id INTO #t FROM b WHERE 'a' IN (SELECT MAX('e') FROM c WHERE 'e' ILIKE 'a%b');
       SELECT COUNT(*) FROM #t""",
    """SELECT id FROM c WHERE EXISTS (SELECT 1 FROM a
         WHERE XMATCH(XPOS(1, c.dec, c.flux), XPOS(1, a.dec, 0.1)) < 3.5 AND a.n IN (
           SELECT p.n FROM b p
           FULL JOIN b q ON XMATCH(XPOS(p.ra, 1, 400, 90, 30), XPOS(1, q.dec, 503)) < 2
           WHERE a.ra < 200))""",
    f"""SELECT id FROM b WHERE name IN (SELECT name FROM b INTERSECT
          SELECT ivo_string_agg('a', ',') FROM b p LEFT JOIN b q
          ON q.n IS NOT NULL AND CAST(p.seen AS VARCHAR) <> CAST({FRACTION} AS TIMESTAMP)
        UNION ALL SELECT name FROM c)""",
    # Values.
    "SELECT id FROM a WHERE CAST(flux AS DOUBLE PRECISION) IN "
    f"({', '.join(str(i / 4 + 1e-9) for i in range(1, 40))})",
    "SELECT DISTINCT x, 'a' FROM (SELECT 2 AS x FROM a) t ORDER BY 1, 2 OFFSET 1",
    "SELECT id FROM c WHERE 'a_b' BETWEEN 'Vega' AND name",
    """SELECT ROUND(2) || '' FROM (SELECT DISTINCT 5 FROM a WHERE seen <= CAST(CAST(
         (SELECT GREATEST(b.seen, c.seen) FROM b, c WHERE b.id = 3 AND c.id = 3)
       AS VARCHAR) AS TIMESTAMP))""",
    "SELECT id FROM b WHERE flux NOT IN (SELECT TRUNCATE(-1.25, -1) FROM c)",
    f"SELECT CAST(NULLIF(seen, {FRACTION}) AS VARCHAR), NULLIF({FRACTION}, seen) || '' FROM c",
    # Keys that turn out to be constant.
    "SELECT id, mag = ARRAY(mag, band)[0] FROM c ORDER BY 2, 1",
    "SELECT mag = ARRAY(mag, band)[0], COUNT(*) FROM c GROUP BY 1",
    "SELECT COUNT(*) FROM c GROUP BY LEAST(CAST(mag = ARRAY(mag, band)[0] AS INTEGER), 3), band",
    # HAVING under DISTINCT.
    f"""SELECT DISTINCT p.seen, COALESCE({FIXED_KEY}, MAX(p.seen)) FROM a p JOIN a q ON p.id = q.id
       GROUP BY p.seen, {FIXED_KEY}, p.good HAVING COUNT(*) > 1""",
    # Groups that are sorted or made distinct, as an operand.
    """WITH v AS (SELECT 1e-2 AS x FROM b) SELECT 1 FROM b UNION ALL SELECT DISTINCT w.x
       FROM v LEFT JOIN v w ON v.x = w.x GROUP BY 1 HAVING COUNT(DISTINCT 1) <> 2""",
    "SELECT 1, 'a' FROM c UNION ALL (SELECT id, MAX('b') FROM c GROUP BY 1 ORDER BY 1, 2 OFFSET 2)",
    """SELECT seen, 'a' FROM c UNION ALL
       (SELECT TOP 8 seen, ivo_string_agg('a', ',') AS x FROM b GROUP BY 1 ORDER BY 1, x)""",
]


@pytest.fixture(scope="module")
def expected(new_database):
    postgres = new_database("postgres")
    create_tables(postgres)
    return [answer.rows for answer in postgres.answers(QUERIES, "--no-optimise")]


@pytest.mark.parametrize("name", ENGINES + EMBEDDED)
def test_every_engine_agrees_with_postgres(new_database, expected, name):
    engine = new_database(name)
    create_tables(engine)
    answers = zip(engine.answers(QUERIES), expected)
    assert [answer.query for answer, rows in answers if not same_rows(answer.rows, rows)] == []


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_computed_text_mixes_with_an_uploads_collation(new_database, name):
    query = (
        "WITH w AS (SELECT ivo_string_agg(kind, ',') AS x FROM o WHERE id = 0)"
        " SELECT x FROM w UNION SELECT name FROM o WHERE id = 1"
    )
    rows = new_database(name).query(query, "-t", "o=examples/optical.csv")
    assert set(rows) == {("",), ("Synthetic 1",)}


def test_a_value_that_two_calls_share_keeps_their_guard(new_database):
    """Both calls compute the HEALPix face, which PostgreSQL cannot do for a NaN."""
    query = """SELECT id, CASE WHEN CONTAINS(POINT(ra, dec), MOC('0/4 1/3')) = 1 THEN 1
                 WHEN CONTAINS(POINT(ra, dec), MOC('3/304 7/70000-80000')) = 1 THEN 2 END FROM a"""
    plain, with_nans = new_database("postgres"), new_database("postgres")
    create_tables(plain)
    create_tables(with_nans, with_nans=True)
    assert same_rows(with_nans.query(query), plain.query(query))
