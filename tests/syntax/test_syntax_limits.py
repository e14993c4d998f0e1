"""Long queries parse, and those past a limit are refused."""

import pytest

SELECT = "SELECT a FROM t"


def test_long_lists_are_flat(adqlc):
    for query, xpath, count in [
        (f"{SELECT} WHERE a IN ({', '.join(['4295806720'] * 100_000)})", "in/number", 100_000),
        (f"{SELECT} WHERE {' OR '.join(['a = 1'] * 5000)}", "where/or/comparison", 5000),
        (" UNION ALL ".join([SELECT] * 2000), "query/set_operation/select", 2000),
        (f"SELECT {'(' * 100}a{')' * 100} FROM t", "item/column", 1),
        (SELECT + ", u" * 199, "from/table", 200),
        (SELECT + " JOIN u ON a = b" * 199, "join", 199),
    ]:
        assert adqlc("find", f"count(//{xpath})", stdin=query).stdout == f"{count}\n"


DEEP = {
    "brackets": f"SELECT {'(' * 101}a{')' * 101} FROM t",
    "signs": f"SELECT {'- ' * 5000}a FROM t",
    "nots": f"{SELECT} WHERE {'NOT ' * 5000}a",
    "cases": f"SELECT {'CASE WHEN a THEN ' * 5000}1{' END' * 5000} FROM t",
    "sum": f"SELECT a{' + a' * 5000} FROM t",
    "joins": SELECT + " JOIN u ON a" * 5000,
    "commas": SELECT + ", u" * 5000,
    "nested joins": SELECT + " JOIN u" * 5000 + " ON a" * 5000,
    "sets": SELECT + f" UNION {SELECT} EXCEPT {SELECT}" * 500,
    "json": '{"kind": "not", "children": [' * 5000 + "]}" * 5000,
    "xml": "<script>" + "<not>" * 240 + "</not>" * 240 + "</script>",
}
LARGE = {
    "bytes": SELECT + " " * 2**24,
    "tokens": "SELECT 1" + ",1" * 250_000,
    "document": "<script>" + "<a/>" * 600_000,
}


@pytest.mark.parametrize("name", [*DEEP, *LARGE])
def test_past_a_limit(adqlc, name):
    finished = adqlc("parse", stdin=(DEEP | LARGE)[name], status=1)
    assert finished.codes == ["query-too-deep" if name in DEEP else "query-too-large"]
    assert len(finished.stderr) < 1000
