"""What each mode accepts, and how it groups it."""

import pytest

from support.trees import texts, trees


def without_brackets(node):
    children = [without_brackets(child) for child in node.get("children", [])]
    if node["kind"] == "query" and len(children) == 1 and children[0][0] == "set_operation":
        return children[0]
    return node["kind"], node.get("text"), node.get("all"), children


def test_precedence():
    values = [
        ("a - b - c * d % e", "(a - b) - ((c * d) % e)"),
        ("-a * b", "(-a) * b"),
        ("a || b + c", "a || (b + c)"),
        ("a | b ^ c & d << e + f", "a | (b ^ (c & (d << (e + f))))"),
        ("a & 4 = 0", "(a & 4) = 0"),
        ("NOT a = 1 OR b AND c", "(NOT (a = 1)) OR (b AND c)"),
        ("a BETWEEN 1 AND 2 AND b", "(a BETWEEN 1 AND 2) AND b"),
    ]
    pairs = [[f"SELECT {value} FROM t" for value in pair] for pair in values]
    s = "SELECT * FROM t"
    pairs += [
        (f"{s} UNION {s} INTERSECT {s}", f"{s} UNION ({s} INTERSECT {s})"),
        (f"{s} INTERSECT {s} UNION {s}", f"({s} INTERSECT {s}) UNION {s}"),
        (f"{s} UNION {s} UNION ALL {s} EXCEPT {s}", f"(({s} UNION {s}) UNION ALL {s}) EXCEPT {s}"),
        (f"{s} JOIN u ON a JOIN v ON b", "SELECT * FROM (t JOIN u ON a) JOIN v ON b"),
        (f"{s} JOIN u JOIN v ON a ON b", f"{s} JOIN (u JOIN v ON a) ON b"),
    ]
    bare, bracketed = (map(without_brackets, trees(side)) for side in zip(*pairs))
    assert list(bare) == list(bracketed)


def test_spellings_of_one_thing():
    pairs = [
        ("SELECT a != b FROM t", "SELECT a <> b FROM t"),
        ("SELECT [a]]b] FROM t", 'SELECT "a]b" FROM t'),
        ("SELECT SUBSTRING(s FROM 2 FOR 3) FROM t", "SELECT substring(s, 2, 3) FROM t"),
        ("SELECT TRIM(TRAILING FROM s) FROM t", "SELECT RTRIM(s) FROM t"),
        ("SELECT a FROM t OFFSET 1 LIMIT 2;", "SELECT ALL a FROM t LIMIT 2 OFFSET 1"),
        ("SELECT * FROM (a NATURAL JOIN b) c", "SELECT * FROM (SELECT * FROM a NATURAL JOIN b) c"),
        ("\ufeffSELECT a -- x\r\nFROM\u00a0t -- y\rWHERE b\r\n", "SELECT a FROM t WHERE b"),
    ]
    left, right = zip(*pairs)
    assert trees(left) == trees(right)


def test_words_are_names_where_they_cannot_be_keywords():
    words = "size date distance public external end desc offset limit left best first top cast int"
    for form in (
        "SELECT {0}, t.{0} FROM t WHERE {0} - 1 > 0 ORDER BY {0} DESC",
        "SELECT a AS {0} FROM {0}",
    ):
        queries = [form.format(word) for word in words.split()]
        for query, tidy in zip(queries, texts("fmt", queries)):
            assert tidy.split() == query.split()


def test_strict_mode_takes_our_own_keywords_as_names():
    query = "SELECT limit, best, nulls, xmatch, text FROM t limit"
    assert texts("fmt", [query], "--strict") == [
        "SELECT limit, best, nulls, xmatch, text\nFROM t AS limit\n"
    ]


EXTENSIONS = {
    "SELECT a FROM t;": "semicolon",
    "SELECT a FROM t; SELECT b FROM u": "scripts",
    "SELECT a FROM t LIMIT 1": "LIMIT",
    "SELECT a /* b */ FROM t": "comments",
    "SELECT CASE WHEN a = 1 THEN 2 END FROM t": "CASE",
    "SELECT a % 2 FROM t": "%",
    "SELECT a << 2 FROM t": "bit operators",
    "SELECT ~a FROM t": "bit operators",
    "SELECT - -a FROM t": "sign",
    "SELECT TRUE FROM t": "TRUE",
    "SELECT (SELECT a FROM u) FROM t": "subqueries as values",
    "SELECT a FROM t WHERE a + 1 IS NULL": "IS NULL",
    "SELECT a FROM t WHERE NOT NOT a = 1": "NOT",
    "SELECT a FROM t ORDER BY a NULLS LAST": "NULLS LAST",
    "SELECT *, a FROM t": "*",
    "SELECT [a] FROM t": "bracketed",
    "SELECT _a FROM t": "underscore",
    "SELECT a > 1 FROM t": "conditions as values",
    "SELECT SIN(ALL a) FROM t": "ALL",
    "SELECT CAST(a AS FLOAT) FROM t": "FLOAT",
    "SELECT CAST(a AS DOUBLE) FROM t": "DOUBLE",
    "SELECT CAST(a AS INT) FROM t": "INT",
    "SELECT POSITION('a' IN b) FROM t": "POSITION",
    "SELECT a FROM (SELECT a FROM t)": "without a name",
    "SELECT a FROM (t)": "brackets",
    "SELECT a FROM t CROSS JOIN u": "CROSS JOIN",
    "SELECT a FROM t JOIN u ON a = b BEST BY c": "BEST BY",
    "SELECT a FROM t, u WHERE XMATCH(t, !u INTO m) < 3": "XMATCH",
    "SELECT a FROM s:t": "archive",
    "SELECT a INTO #u FROM t": "temporary",
    "SELECT a FROM t UNION DISTINCT SELECT a FROM u": "UNION DISTINCT",
    "WITH w (a) AS (SELECT b FROM t) SELECT a FROM w": "column list",
    "SELECT a FROM (WITH w AS (SELECT a FROM t) SELECT a FROM w) AS x": "WITH inside",
}


def test_strict_mode_names_each_extension_once(batch):
    assert all(answer.ok for answer in batch("parse", list(EXTENSIONS)))
    for answer in batch("parse", list(EXTENSIONS), "--strict"):
        assert answer.codes == ["not-standard"], answer.query
        assert EXTENSIONS[answer.query] in answer.diagnostics[0]["message"]


@pytest.mark.parametrize(
    "query", ["SELECT size FROM t", "SELECT a AS size FROM t", "SELECT a FROM size.t"]
)
def test_strict_mode_offers_quotes_for_a_reserved_word(adqlc, query):
    finished = adqlc("parse", "--strict", query, status=1)
    assert finished.codes == ["reserved-word"]
    assert '"size"' in finished.stderr
