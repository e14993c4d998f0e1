"""What is past a limit is refused with a short message, and what is just within it is not."""

import pytest

from support.large_inputs import REFUSED_QUERIES, REFUSED_XML, SELECT, nested_plans, repeated


@pytest.mark.parametrize("name", REFUSED_QUERIES)
def test_a_query_past_a_limit(adqlc, schema, name):
    code, query = REFUSED_QUERIES[name]
    finished = adqlc("check", "--schema", schema, stdin=query(), status=1)
    assert finished.codes == [code]
    assert len(finished.stderr) < 1000


def test_queries_within_the_limits_parse(adqlc):
    for query, xpath, count in [
        (" UNION ALL ".join([SELECT] * 2000), "query/set_operation/select", 2000),
        (f"SELECT {'(' * 100}a{')' * 100} FROM t", "item/column", 1),
        (f"SELECT a{' - a + a' * 590} FROM t", "binary", 1180),
        (SELECT + ", u" * 199, "from/table", 200),
        (SELECT + " JOIN u ON a = b" * 199, "join", 199),
    ]:
        assert adqlc("find", f"count(//{xpath})", stdin=query).stdout == f"{count}\n"


def test_a_rewrite_that_nests_too_deeply_is_refused(adqlc, schema):
    query = f"{SELECT} WHERE GREATEST({repeated('n + {i}', ', ', 5000)}) > 1"
    finished = adqlc("translate", "-d", "adql", "--schema", schema, stdin=query, status=1)
    assert finished.codes == ["query-too-deep"]


READERS = {
    "tableset": ["check", SELECT, "--schema"],
    "federation": ["plan", SELECT, "--federation"],
    "plan": ["run", "--plan"],
}


@pytest.mark.parametrize("name", REFUSED_XML)
def test_a_document_past_a_limit(adqlc, tmp_path, name):
    path = tmp_path / "large.xml"
    for root, command in READERS.items():
        path.write_text(f"<{root}>{REFUSED_XML[name]()}</{root}>")
        code = "unreadable-file" if name == "bytes" else "xml-too-large"
        assert adqlc(*command, path, status=1).codes == [code]
    path.unlink()


def test_default_attributes_cannot_swell_a_document(adqlc, tmp_path):
    path = tmp_path / "tables.xml"
    path.write_text('<!DOCTYPE tableset [<!ATTLIST a b (x|y) "x">]><tableset><a/></tableset>')
    assert adqlc(*READERS["tableset"], path, status=1).codes == ["xml-syntax"]


def test_a_plan_may_hold_more_text_than_libxml2_takes_by_itself(adqlc, tmp_path):
    path = tmp_path / "plan.xml"
    path.write_text(nested_plans(1).replace("</adql>", "&#32;" + " " * 11_000_000 + "</adql>"))
    assert adqlc("run", "--plan", path).csv == [["n"], ["473"]]


def test_the_deepest_plan_runs_and_a_deeper_one_is_refused(adqlc, tmp_path):
    path = tmp_path / "plan.xml"
    path.write_text(nested_plans(250))
    assert adqlc("run", "--plan", path, stack_kilobytes=512).csv == [["n"], [str(473 + 249)]]
    path.write_text(nested_plans(251))
    assert adqlc("run", "--plan", path, status=1).codes == ["plan-too-large"]


def test_a_plan_of_too_many_steps_is_refused(adqlc, federation):
    query = repeated("SELECT id FROM P:a UNION ALL SELECT id FROM Q:a", " UNION ALL ", 2501)
    finished = adqlc("plan", "--federation", federation, stdin=query, status=1)
    assert finished.codes == ["plan-too-large"]
