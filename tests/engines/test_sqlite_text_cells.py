"""SQLite lets text into columns of numbers: a blank is NULL, and other text is an error."""

import pytest

BLANKS = ["", " ", "NaN", "null"]
ROWS = [(i, i * 7 % 90 + 0.5, i % 50, i / 10, i % 80 - 40.0) for i in range(1, 2001)]
QUERIES = [
    "SELECT COUNT(*), COUNT(mag), AVG(mag), MIN(n), MAX(n), SUM(n) FROM {}",
    "SELECT COUNT(*) FROM {} WHERE mag > 20",
    "SELECT COUNT(*) FROM {} WHERE NOT mag < 20",
    "SELECT COUNT(*) FROM {} WHERE mag <> 7.5 OR n BETWEEN 3 AND 4",
    "SELECT COUNT(*) FROM {} WHERE n NOT IN (1, 2) AND mag < 30",
    "SELECT id FROM {} WHERE n IS NULL ORDER BY id",
    "SELECT MAX(mag) FROM {}",
    "SELECT TOP 3 mag FROM {} ORDER BY mag",
    "SELECT TOP 6 mag FROM {} ORDER BY mag DESC",
    "SELECT TOP 3 mag FROM {} ORDER BY mag DESC NULLS LAST",
    "SELECT n, COUNT(*) FROM {} GROUP BY n ORDER BY n",
    "SELECT COUNT(*) FROM {0} a JOIN {0} b ON a.n = b.n WHERE a.id > 1990",
    "SELECT COUNT(b.n) FROM {0} a LEFT JOIN (SELECT n FROM {0}) b ON a.n = b.n WHERE a.id > 1990",
    "SELECT COUNT(*) FROM {0} WHERE n IN (SELECT n FROM {0} WHERE id > 1999)",
    "SELECT id FROM {} WHERE DISTANCE(ra, dec, 0, 0) < 6 ORDER BY id",
]


@pytest.fixture(scope="module")
def stars(new_database, adqlc):
    """`clean` has NULL wherever `plain` and `indexed` have blank text."""
    database = new_database("sqlite")
    columns = "id integer primary key, mag real {0}, n integer {0}, ra real, dec real"
    for name, cells in {"clean": [None] * 4, "plain": BLANKS, "indexed": BLANKS}.items():
        rows = ROWS + [(3000 + i, *[cell] * 4) for i, cell in enumerate(cells)]
        database.create_table(name, columns.format("" if name == "clean" else "not null"), rows)
    database.client(adqlc("schema", "--sky-index", "--db", database.url, "indexed").stdout)
    database.sql(
        """CREATE INDEX by_mag ON indexed (mag); CREATE INDEX by_n ON indexed (n); ANALYZE;
        CREATE VIEW near AS SELECT * FROM indexed; CREATE VIEW far AS SELECT * FROM near;
        CREATE VIEW computed AS SELECT id, +mag AS mag, ifnull(n, NULL) AS n, ra, dec FROM plain;
        CREATE TABLE untyped AS SELECT * FROM computed"""
    )
    return database


@pytest.mark.parametrize("table", ["plain", "indexed", "far", "computed", "untyped"])
def test_blanks_are_null(stars, new_database, table):
    oracle = new_database("postgres")
    columns = "id bigint, mag double, n bigint, ra double, dec double"
    oracle.create_table("clean", columns, stars.sql("SELECT * FROM clean"))
    expected = oracle.answers([query.format("clean") for query in QUERIES])
    answers = stars.answers([query.format(table) for query in QUERIES])
    assert all(answer.rows for answer in expected)
    assert [answer.rows for answer in answers] == [answer.rows for answer in expected]


@pytest.mark.parametrize(
    "query, index",
    [
        ("SELECT n FROM indexed WHERE id = 5", "PRIMARY KEY"),
        ("SELECT id FROM indexed WHERE mag = 7.5", "by_mag"),
        ("SELECT id FROM indexed WHERE mag BETWEEN 7 AND 8", "by_mag"),
        ("SELECT ra FROM indexed WHERE mag < 1", "by_mag"),
        ("SELECT id FROM far WHERE n IN (1, 2)", "by_n"),
        ("SELECT id FROM far WHERE mag BETWEEN 7 AND 8", "by_mag"),
        ("SELECT MAX(mag) FROM indexed", "by_mag"),
        ("SELECT TOP 3 id FROM indexed ORDER BY mag", "by_mag"),
        ("SELECT b.ra FROM plain a LEFT JOIN (SELECT n, ra FROM far) b ON a.n = b.n", "by_n"),
        ("SELECT a.id FROM plain a JOIN plain b ON a.n = b.n", "AUTOMATIC"),
        ("SELECT id FROM indexed WHERE DISTANCE(ra, dec, 10, 20) < 0.01", "zone"),
    ],
)
def test_indexes_still_serve(stars, query, index):
    steps = [row[3] for row in stars.sql("EXPLAIN QUERY PLAN " + stars.translate(query))]
    verb = "SCAN" if "TOP" in query else "SEARCH"
    assert any(step.startswith(verb) and index in step for step in steps), steps


def test_a_blank_far_down_a_table(new_database):
    database = new_database("sqlite")
    database.sql(
        """CREATE TABLE t (mag real);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600000)
        INSERT INTO t SELECT 15 FROM n; INSERT INTO t VALUES ('')"""
    )
    assert database.query("SELECT AVG(mag), MAX(mag) FROM t") == [(15, 15)]


def test_a_blank_stored_after_the_plan_was_made(new_database, adqlc, tmp_path):
    database = new_database("sqlite")
    database.create_table("t", "mag real", [(25.0,)])
    query = "SELECT COUNT(*) FROM t WHERE mag > 20"
    adqlc("plan", "--db", database.url, "-o", tmp_path / "plan.xml", query)
    database.insert("t", [("",)])
    assert adqlc("run", "--plan", tmp_path / "plan.xml").csv[1] == ["1"]


def test_other_declared_types_and_none(new_database):
    database = new_database("sqlite")
    database.sql(
        """CREATE TABLE t (k bigint not null primary key, u, d numeric(9, 0) unique, f boolean,
                           seen timestamp);
        INSERT INTO t VALUES (1, 30, 30, 1, '2020-01-01'), (2, '5', 5, 0, '2020-01-01'),
                             ('', '', '', '', '');
        CREATE VIEW v AS SELECT COALESCE(d, 0) AS c FROM t"""
    )
    tests = ["k > 1", "k IS NULL", "u > 20", "u = 5", "d > 20", "f > 0", "seen IS NULL"]
    queries = [f"SELECT COUNT(*) FROM t WHERE {test}" for test in tests]
    queries.append("SELECT COUNT(*) FROM v WHERE c > 20")
    assert [answer.rows for answer in database.answers(queries)] == [[(1,)]] * len(queries)
    assert database.query("SELECT AVG(u) FROM t") == [(17.5,)]


@pytest.mark.parametrize("index", ["", "unique"])
def test_other_text_is_an_error(new_database, index):
    database = new_database("sqlite")
    database.create_table("t", f"mag real {index}", [(15.0,), ("<5",)])
    database.sql("CREATE VIEW v AS SELECT * FROM t")
    queries = ["SELECT COUNT(*) FROM t WHERE mag < 10", "SELECT COUNT(*) FROM v WHERE mag > 20"]
    queries += ["SELECT MAX(mag) FROM v", "SELECT AVG(mag) FROM v"]
    assert [answer.codes for answer in database.answers(queries)] == [["bad-stored-value"]] * 4


def test_a_column_with_no_type_keeps_its_words_and_its_long_integers(adqlc, new_database, tmp_path):
    database = new_database("sqlite")
    database.sql(
        """CREATE TABLE t (mixed, id);
        INSERT INTO t VALUES (1, 1237648720693755919), ('a', ''), ('', 2);
        CREATE VIEW broken AS SELECT abs(-9223372036854775807 - id + id - 1) AS x FROM t"""
    )
    wanted = [(1, 1237648720693755919), ("a", None), ("", 2)]
    assert database.answers(["SELECT * FROM t"])[0].rows == wanted
    adqlc("run", "--db", database.url, "-o", tmp_path / "o.vot", "SELECT id FROM t")
    assert "1237648720693755919" in (tmp_path / "o.vot").read_text()
