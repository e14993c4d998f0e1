"""A column of numbers that one cell makes text is never sorted or compared by its spelling."""

import pytest
from astropy.table import Table

STARS = "id,mag,name,tag\n1,9.5,b,10\n2,12.0,a,9\n3,>20,7,9x\n4,10.1,c,9\n5,NaN,d,\n6,12,e,\n"
NUMBERS = "CAST(NULLIF(mag, '>20') AS DOUBLE PRECISION)"
REFUSED = [
    "SELECT MIN(mag) FROM t",
    "SELECT id FROM t ORDER BY mag",
    "SELECT mag AS m FROM t ORDER BY 1",
    "SELECT id FROM t WHERE mag < '11'",
    "SELECT id FROM t WHERE mag BETWEEN '1' AND '2'",
    "SELECT id FROM t WHERE mag = '12'",
    "SELECT id FROM t WHERE mag IN ('>20', '12')",
    "SELECT id FROM t WHERE name IN (SELECT mag FROM t)",
    "SELECT a.id FROM t a JOIN t b USING (mag)",
    "SELECT COUNT(*) FROM t GROUP BY mag",
    "SELECT COUNT(DISTINCT mag) FROM t",
    "SELECT DISTINCT mag FROM t",
    "SELECT name FROM t UNION SELECT mag FROM t",
    "SELECT MAX(NULLIF(mag, '>20')) FROM t",
    "SELECT GREATEST(mag, name) FROM t",
    "SELECT MIN(TRIM(REPLACE(mag, '>', ''))) FROM t",
    "SELECT a.id, b.id FROM t a JOIN t b ON a.id <> b.id BEST BY b.mag",
    "SELECT MAX(m) FROM (SELECT CASE WHEN id > 1 THEN mag END AS m FROM t) AS s",
    "WITH s AS (SELECT name FROM t UNION ALL SELECT mag FROM t) SELECT MAX(name) FROM s",
    "SELECT id FROM t WHERE name > (SELECT mag FROM t WHERE id = 1)",
]
ANSWERED = {
    "SELECT MIN(name), COUNT(*), COUNT(mag) FROM t": [("7", 6, 5)],
    "SELECT mag FROM t WHERE id = 3": [(">20",)],
    "SELECT id FROM t WHERE mag = '>20' OR mag LIKE '>%'": [(3,)],
    f"SELECT MIN({NUMBERS}) FROM t": [(9.5,)],
    "SELECT MIN(CAST(mag AS VARCHAR)) FROM t": [("10.1",)],
    "SELECT COUNT(DISTINCT tag) FROM t": [(3,)],
    "SELECT COUNT(*) FROM t a JOIN t b ON a.tag = b.tag": [(6,)],
}


@pytest.fixture
def stars(tmp_path):
    (tmp_path / "t.csv").write_text(STARS)
    return f"-tt={tmp_path / 't.csv'}"


def test_what_goes_by_spelling_is_refused(batch, stars):
    for answer in batch("run", REFUSED, stars):
        assert not answer.ok and answer.codes[-1] == "compared-as-text", answer.query
        assert "t.csv:4" in answer.diagnostics[-1]["hint"]
        assert NUMBERS in answer.diagnostics[-1]["hint"]


def test_where_a_number_is_needed_the_cell_is_named(batch, stars):
    for answer in batch("run", ["SELECT AVG(mag) FROM t", "SELECT 1 FROM t WHERE mag < 9"], stars):
        assert answer.codes[-1] == "wrong-type" and "t.csv:4" in answer.diagnostics[-1]["hint"]


def test_other_queries_are_answered(engine, stars):
    assert {query: engine.query(query, stars) for query in ANSWERED} == ANSWERED


def test_across_archives(adqlc, new_database, stars):
    database = new_database("sqlite")
    database.create_table("u", "id integer", [(1,), (4,)])
    options = ["run", stars, "--archive", f"A={database.url}"]
    query = "SELECT MIN({}) FROM t JOIN A:u ON t.id = u.id"
    assert adqlc(*options, query.format("mag"), status=1).codes[-1] == "compared-as-text"
    assert adqlc(*options, query.format(NUMBERS)).csv[1] == ["9.5"]
    assert adqlc(*options, query.format("CAST(mag AS VARCHAR)")).csv[1] == ["10.1"]


def test_identifiers_with_a_stray_letter_serve_as_keys(adqlc, tmp_path):
    (tmp_path / "t.csv").write_text("id,ra,dec\n1,10,10\n20,10.0001,10\n3b,11,11\n")
    options = [f"-t{name}={tmp_path / 't.csv'}" for name in "ab"]
    options += ["--store", f"sqlite:{tmp_path / 'joins.db'}"]
    query = "SELECT a.id, b.id FROM a, b WHERE DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.01"
    adqlc("crossmatch", "plan", *options, "--into", "pairs", "-o", tmp_path, query)
    for step in ("join", "reduce", "expand"):
        adqlc("crossmatch", "run", *options, tmp_path / f"{step}.xml")
    count = adqlc("run", "--db", options[-1], "SELECT COUNT(*) FROM pairs")
    assert count.csv[1] == ["5"]


@pytest.mark.parametrize("kind", ["fits", "votable", "ascii.ecsv", "ascii.ipac", "ascii.mrt"])
def test_in_formats_that_declare_the_column_text(batch, tmp_path, kind):
    Table({"mag": ["9.5", ">20", "10.1"]}).write(tmp_path / "t", format=kind)
    queries = ["SELECT MIN(mag) FROM t", f"SELECT MIN({NUMBERS}) FROM t"]
    refused, answered = batch("run", queries, f"-tt={tmp_path / 't'}")
    assert refused.codes == ["compared-as-text"] and "row 2" in refused.diagnostics[0]["hint"]
    assert answered.rows == [(9.5,)]


def test_padded_identifiers_sort_only_if_they_have_one_length(adqlc):
    query = ["run", "-t", "t=-", "SELECT MAX(id) FROM t"]
    assert adqlc(*query, stdin="id\n007\n120\n").csv[1] == ["120"]
    assert adqlc(*query, stdin="id\n007\n120\n99\n", status=1).codes == ["compared-as-text"]


def test_a_database_is_not_given_numbers_as_text_unasked(adqlc, stars, tmp_path):
    where = f"--destination=sqlite:{tmp_path / 'o.db'}"
    refused = adqlc("run", stars, where, "SELECT * FROM (SELECT id, mag FROM t) AS q", status=1)
    assert refused.codes[-1] == "compared-as-text" and not (tmp_path / "o.db").exists()
    adqlc("run", stars, where, "SELECT id, CAST(mag AS VARCHAR) AS mag FROM t")


def test_a_limit_among_whole_numbers_that_are_declared_as_text(adqlc, tmp_path):
    Table({"n": ["9", "10", ">20"], "name": ["9", "10", "9b"]}).write(tmp_path / "t.fits")
    table = f"-tt={tmp_path / 't.fits'}"
    assert adqlc("run", table, "SELECT MIN(n) FROM t", status=1).codes == ["compared-as-text"]
    assert adqlc("run", table, "SELECT MIN(name) FROM t").csv[1] == ["10"]
