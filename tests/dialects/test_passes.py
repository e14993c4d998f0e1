"""translate --dump-after shows the bound tree after each named pass."""

import pytest

MATCH = "SELECT o.id FROM optical o, xray x WHERE XMATCH(o, x) < 3.5 AND o.mag < 2 * 10"
SCHEMA = ["--schema", "examples/tables.xml"]


def passes_of(adqlc, dialect):
    return adqlc("translate", "-d", dialect, "--dump-after", "list").stdout.split()


def tree_after(adqlc, name, query=MATCH, dialect="postgres"):
    return adqlc("translate", "-d", dialect, *SCHEMA, "--dump-after", name, query).stdout


@pytest.mark.parametrize("dialect", ["postgres", "sybase", "adql"])
def test_every_pass_that_is_listed_has_a_tree(adqlc, dialect):
    names = passes_of(adqlc, dialect)
    assert names[0] == "bind" and len(set(names)) == len(names) > 10
    assert [
        name for name in names if "optical" not in tree_after(adqlc, name, MATCH, dialect)
    ] == []


def test_the_tree_shows_what_a_pass_did(adqlc):
    assert "20" not in tree_after(adqlc, "bind")
    assert "20" in tree_after(adqlc, "fold-constants")
    assert "member(" in tree_after(adqlc, "prune-columns")
    assert "member(" not in tree_after(adqlc, "lower-matches")


def test_a_query_that_a_later_pass_refuses_still_has_a_tree(adqlc):
    query = "SELECT id & 1 FROM optical"
    assert adqlc("translate", "-d", "adql", *SCHEMA, query, status=1).codes == ["cannot-express"]
    assert "bit_and" in tree_after(adqlc, "bind", query, "adql")


def test_an_unknown_pass_gets_the_nearest_name(adqlc):
    refusal = adqlc("translate", "-d", "mysql", "--dump-after", "fold-constant", MATCH, status=2)
    assert "fold-constants" in refusal.stderr
