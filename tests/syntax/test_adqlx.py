"""ADQL/x, against the samples and schemas of its day."""

import re
import subprocess

import pytest

from support.conformance import validation_queries
from support.trees import texts, trees

WRITABLE = [
    'SELECT DISTINCT TOP 5 -a.x * (2 + y) AS "B-V", a.*, *, \'<&"\'\'\n\' FROM s.t AS a, Sky:"u.v"',
    "SELECT COUNT(*), COUNT(DISTINCT x), POWER(x, 2.5e3), PI(), SIN(x), my_f(x) INTO #t FROM t",
    "SELECT x FROM t WHERE x NOT BETWEEN 1 AND 2 AND (NOT y LIKE 'a%' OR y NOT LIKE 'b') AND x<>1",
    "SELECT x FROM t WHERE x IN (1, -2.5, 'a') OR x NOT IN (SELECT y FROM u ORDER BY y DESC)",
    "SELECT x FROM t LEFT JOIN u ON t.x = u.x JOIN v ON x < y GROUP BY x, t.y HAVING MAX(y) > 1",
    "SELECT a.id FROM a, b, c WHERE XMATCH(a, b, !c) < 3.5 AND REGION('Circle ICRS 10 -20 0.5')",
    "SELECT id FROM a WHERE REGION('Polygon ICRS 1 1 2 1 2 2')",
    "SELECT id FROM a WHERE " + " OR ".join(f"id = {i}" for i in range(300)),
]


def select(condition, version="v1.0"):
    return (
        f'<Select xmlns="http://www.ivoa.net/xml/ADQL/{version}" '
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
        '<SelectionList><Item xsi:type="allSelectionItemType"/></SelectionList>'
        '<From><Table xsi:type="tableType" Name="t" Alias="t"/></From>'
        f"<Where>{condition}</Where></Select>"
    )


def region(attributes, content, version="v1.0"):
    shape = f"<Region {attributes}>{content}</Region>"
    return select(f'<Condition xsi:type="regionSearchType">{shape}</Condition>', version)


def test_samples_equal_their_text_twins(shared):
    twins = sorted(shared.glob("adqlx/samples-*/*/*.adqls"))
    assert len(twins) == 22
    # The XML is in degrees, which a region's text shows by the frame word.
    written = [path.read_text().replace("Circle J2000", "Circle ICRS") for path in twins]
    assert trees([path.with_suffix(".xml").read_text() for path in twins]) == trees(written)


def test_good_samples_are_read_and_bad_ones_refused(batch, shared):
    paths = sorted(shared.glob("adqlx/samples-*/*/*.xml"))
    answers = batch("parse", [path.read_text() for path in paths])
    refused = {path.name: answer.codes for path, answer in zip(paths, answers) if not answer.ok}
    assert refused == {path.name: ["bad-adqlx"] for path in paths if path.name.startswith("BAD")}
    assert refused


def test_what_is_written_validates_and_reads_back(adqlc, shared, tmp_path):
    samples = [p.read_text() for p in shared.glob("adqlx/samples-*/*/*.xml") if "BAD" not in p.name]
    documents = texts("parse", WRITABLE + samples, "--format", "adqlx")
    assert trees(documents) == trees(WRITABLE + samples)
    for number, document in enumerate(documents):
        (tmp_path / f"{number}.xml").write_text(document)
    schemas = shared / "adqlx" / "adql-1.0"
    xmllint = ["xmllint", "--nonet", "--noout", "--schema", schemas / "driver.xsd"]
    subprocess.run([*xmllint, *tmp_path.iterdir()], check=True)
    for schema in ("driver.xsd", "ADQL-v1.0.xsd"):
        adqlc("fmt", "--xsd", schemas / schema, stdin=documents[5])


def test_xsd_refuses_what_the_schema_does(adqlc, shared):
    schema = shared / "adqlx" / "adql-0.7.4" / "ADQL-0.7.4.xsd"
    text = (shared / "adqlx" / "samples-0.7.4" / "nvo" / "adql-circle.xml").read_text()
    adqlc("fmt", "--xsd", schema, stdin=text)
    no_alias = text.replace(' Alias="t"', "")
    adqlc("fmt", stdin=no_alias)
    assert adqlc("fmt", "--xsd", schema, stdin=no_alias, status=1).codes == ["xml-invalid"]
    adqlc("fmt", "--xsd", schema, "SELECT a FROM t", status=2)


def test_regions_keep_their_units():
    circle = "<Center>3600 -7200</Center><Radius>90</Radius>"
    vector = "<Pos2Vector><CoordValue pos1_unit='h'><Value><double>2</double><double>5</double>"
    old = f"<Center>{vector}</Value></CoordValue></Pos2Vector></Center><Radius>30</Radius>"
    small = "<Circle unit='deg'><Center>1 -2</Center><Radius>0.01</Radius></Circle>"
    hole = f"<Negation>{small}</Negation>"
    sky_query = [
        "SELECT * FROM t WHERE REGION('CIRCLE J2000 10 20 30')",
        "SELECT * FROM t WHERE REGION(CIRCLE(10, 20, 30))",
        "SELECT * FROM t WHERE REGION(CIRCLE('J2000', 10, 20, 1800, 'arcseconds'))",
    ]
    documents = [
        region('xsi:type="circleType" unit="arcsec"', circle),
        region('xsi:type="circleType" radius_unit="arcmin"', old, "v0.7.4"),
        region('xsi:type="intersectionType"', f"<Circle unit='arcsec'>{circle}</Circle>{hole}"),
        *texts("parse", sky_query, "--format", "adqlx"),
    ]
    assert [text.split("'")[1] for text in texts("fmt", documents)] == [
        "Circle ICRS 1 -2 0.025",
        "Circle ICRS 30 5 0.5",
        "Intersection ICRS (Circle ICRS 1 -2 0.025 Not (Circle ICRS 1 -2 0.01))",
        *["Circle ICRS 10 20 0.5"] * 3,
    ]


def test_a_region_selects_the_rows_that_its_text_does(adqlc):
    table = ["-t", "t=examples/optical.csv"]
    [ra, dec] = adqlc("run", *table, "SELECT TOP 1 ra, dec FROM t ORDER BY id").csv[1]
    centre = f"<Center>{ra} {dec}</Center><Radius>0.05</Radius>"
    for kind, more, shape in [
        ("circle", "", f"CIRCLE({ra}, {dec}, 3)"),
        (
            "ellipse",
            "<MinorRadius>0.02</MinorRadius><PosAngle>30</PosAngle>",
            f"ELLIPSE({ra}, {dec}, 3, 1.2, 30)",
        ),
    ]:
        rows = adqlc(
            "run", *table, stdin=region(f'xsi:type="{kind}Type" unit="deg"', centre + more)
        ).csv
        assert len(rows) > 2
        assert rows == adqlc("run", *table, f"SELECT * FROM t WHERE REGION({shape})").csv


def test_nothing_in_a_document_is_ignored(batch):
    [good] = texts("parse", ["SELECT x FROM t WHERE x = 1"], "--format", "adqlx")
    centre = "<Center>1 2</Center><Radius>3</Radius>"
    cases = [
        (good.replace("Where>", "where>"), "bad-adqlx"),
        (good.replace('Value="1"', 'Value="1 OR 1 = 1"'), "bad-adqlx"),
        (good.replace('Comparison="="', 'Comparison="= 1 OR 1 ="'), "bad-adqlx"),
        (good.replace("v1.0", "v0.8"), "bad-adqlx"),
        (good.replace("<Literal", "<Unit>mag</Unit><Literal"), "unsupported-adqlx"),
        (region('xsi:type="sectorType" unit="deg"', ""), "unsupported-adqlx"),
        (region('xsi:type="circleType" unit="pc"', centre), "unsupported-adqlx"),
        (region('xsi:type="circleType" coord_system_id="mine"', centre), "unsupported-adqlx"),
    ]
    assert [a.codes for a in batch("parse", [text for text, _ in cases])] == [[c] for _, c in cases]


def test_a_name_stays_a_name():
    [document] = texts("parse", ["SELECT x FROM t"], "--format", "adqlx")
    [tidy] = texts("fmt", [document.replace('Name="t"', 'Name="t; SELECT * FROM u --"')])
    assert tidy == 'SELECT x\nFROM "t; SELECT * FROM u --"\n'


@pytest.mark.parametrize("root", ["Select", "script"])
def test_no_entity_is_loaded(adqlc, tmp_path, root):
    private = tmp_path / "private.txt"
    private.write_text("hidden")
    document = f'<!DOCTYPE {root} [<!ENTITY e SYSTEM "{private.as_uri()}">]><{root}>&e;</{root}>'
    finished = adqlc("fmt", stdin=document, status=1)
    assert finished.codes == ["xml-syntax"] and "hidden" not in finished.stderr


def test_what_cannot_be_written_is_named(batch):
    cases = {
        "SELECT a FROM t UNION SELECT a FROM u": "UNION",
        "WITH w AS (SELECT a FROM t) SELECT a FROM w": "WITH",
        "SELECT a FROM t OFFSET 1": "OFFSET",
        "SELECT a || b FROM t": "||",
        "SELECT a FROM t WHERE a IS NULL": "IS NULL",
        "SELECT a FROM (SELECT a FROM t) AS u": "subquery in FROM",
        "SELECT a FROM t JOIN u USING (a)": "join",
        "SELECT a FROM t, u WHERE XMATCH(t, u INTO m) < 3": "INTO",
        "SELECT a FROM t, u WHERE REGION(CIRCLE(1, 2, 3), t)": "members",
        "SELECT a FROM t WHERE REGION('Circle GALACTIC 1 2 3')": "region",
        "SELECT a FROM t; SELECT b FROM t": "second statement",
    }
    for answer in batch("parse", list(cases), "--format", "adqlx"):
        assert answer.codes == ["not-in-adqlx"]
        assert cases[answer.query] in answer.diagnostics[0]["message"]


def test_any_query_is_written_faithfully_or_refused(batch, sentences, shared):
    queries = [" ".join(tokens) for tokens in sentences]
    queries += [r["query"] for r in validation_queries(shared / "conformance/ivoa") if r["valid"]]
    answers = batch("parse", queries, "--format", "adqlx")
    assert {code for answer in answers for code in answer.codes} == {"not-in-adqlx"}
    # LIMIT comes back as TOP, and a table or an ON without its brackets.
    respelt = re.compile(r"LIMIT|(FROM|JOIN|ON|,)\s*\(", re.I)
    written = [answer for answer in answers if answer.ok and not respelt.search(answer.query)]
    assert len(written) > 100
    for answer, read, tree in zip(
        written, trees([a.reply["text"] for a in written]), trees([a.query for a in written])
    ):
        assert read == tree, answer.query
