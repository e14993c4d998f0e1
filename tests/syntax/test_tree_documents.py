"""Trees as XML and JSON, and XPath over them."""

import json

import pytest

from support.trees import texts, trees

QUERY = """SELECT a.id FROM a, b
WHERE XMATCH(a, !b) < 3 AND a.id IN (SELECT id FROM c, d WHERE xmatch(c,
d INTO m) < 2 AND 1 = CONTAINS(POINT(ra, dec), CIRCLE(10, -20, 1)))"""


@pytest.mark.parametrize("form", ["xml", "json"])
def test_a_tree_is_read_back_unchanged(sentences, form):
    queries = [" ".join(tokens) for tokens in sentences[:250]] + [
        QUERY,
        "SELECT ' ', '\r\n', '' FROM t",
    ]
    assert trees(texts("parse", queries, "--format", form)) == trees(queries)


@pytest.mark.parametrize("form", ["xml", "json", "adqlx"])
def test_every_command_reads_a_document(adqlc, batch, form):
    query = "SELECT TOP 3 id FROM optical WHERE mag < 20 ORDER BY id"
    document = "\ufeff" + adqlc("parse", "--format", form, query).stdout
    for command in (["translate", "-d", "sqlite"], ["run", "-t", "optical=examples/optical.csv"]):
        assert adqlc(*command, stdin=document).stdout == adqlc(*command, query).stdout
    assert batch("check", [document], "--strict")[0].ok


def test_a_tree_that_is_no_query_is_refused(batch):
    query = "SELECT -a, 1 FROM t WHERE a = 2"
    xml, tree = (texts("parse", [query], "--format", form)[0] for form in ("xml", "json"))
    damaged = [
        xml.replace(">2<", ">2 OR 1 = 1<"),
        xml.replace(">t<", ">t, secrets<"),
        xml.replace("<where ", "<filter ").replace("</where", "</filter"),
        xml.replace("<unary ", "<binary ").replace("</unary", "</binary"),
        xml.replace("<select ", '<select distnct="true" '),
        xml.replace('version="1"', 'version="2"'),
        tree.replace('"version": 1', '"version": 2'),
        tree.replace('"text": "1"', '"text": 1'),
        tree.replace('"kind": "where"', '"kind": "top"'),
        tree[:-9],
        "<script/>",
        "<html/>",
        "{}",
        json.dumps({"kind": "script", "children": [3]}),
    ]
    assert [answer.codes for answer in batch("check", damaged)] == [["bad-tree"]] * len(damaged)


def test_a_control_character_needs_json(adqlc):
    query = "SELECT 'a\x01' FROM t"
    assert adqlc("parse", query, status=1).codes == ["not-in-xml"]
    assert trees([adqlc("parse", "--format", "json", query).stdout]) == trees([query])


@pytest.mark.parametrize(
    "xpath, output",
    [
        ("//xmatch", "2:7: XMATCH(a, !b)\n2:64: xmatch(c,\n  d INTO m)\n"),
        ("//member[@dropout]", "2:17: !b\n"),
        ("//function[@name='circle']/*[position() < 3]", "3:55: 10\n3:59: -20\n"),
        ("//in//table[name='d']", "2:56: d\n"),
        ("//function/@name", "3:23: contains\n3:32: point\n3:48: circle\n"),
        ("count(//table)", "4\n"),
        ("//having", ""),
    ],
)
def test_find(adqlc, xpath, output):
    assert adqlc("find", xpath, QUERY).stdout == output


@pytest.mark.parametrize("xpath", ["//table[", "nosuch(1)", "$x"])
def test_a_bad_xpath(adqlc, xpath):
    assert adqlc("find", xpath, QUERY, status=1).stderr.startswith("error[bad-xpath]")
