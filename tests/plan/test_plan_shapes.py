"""Where the planner sends what. tests/federation checks the rows."""

import math

import pytest

from support.federations import archive, nodes, plan_of, route, tableset, write_federation
from support.program import adqlc

THREE = "SELECT l.id FROM Large:t l, Small:t s, Medium:t m WHERE XMATCH(l, s, m) < 4"


@pytest.mark.parametrize(
    "query, expected",
    [
        ("SELECT COUNT(*) FROM Large:t a, Large:u b WHERE a.id = b.id", "Large"),
        ("SELECT l.mag FROM Large:t l JOIN Small:t s ON l.id = s.id", "Large(Small)"),
        ("SELECT l.mag FROM Small:t s LEFT JOIN Large:t l ON l.id = s.id", "Large(Small)"),
        ("SELECT mag FROM Large:t WHERE id IN (SELECT id FROM Small:t)", "Large(Small)"),
        (
            "SELECT id FROM Small:t s WHERE NOT EXISTS (SELECT 1 FROM Large:t WHERE id = s.id)",
            "Large(Small)",
        ),
        ("SELECT a.id, b.id FROM Small:t a, Medium:t b", "local(Small, Medium)"),
        ("SELECT id FROM Large:t EXCEPT SELECT id FROM Huge:t", "local(Large, Huge)"),
        (
            "SELECT s.id FROM Small:t s, (SELECT * FROM Large:t UNION ALL SELECT * FROM Huge:t) x"
            " WHERE XMATCH(s, x) < 4",
            "local(Large(Small), Huge(Small))",
        ),
        (THREE, "Large(Medium(Small))"),
        (THREE + " AND DISTANCE(l.ra, l.dec, 1, 2) < 0.01", "local(Large, Small, Medium)"),
        (
            "SELECT a.id FROM Large:t a, Small:t s, Large:u b WHERE XMATCH(a, s, b) < 4",
            "Large(Small)",
        ),
        (
            "SELECT c.id FROM Closed:t c, Small:t s WHERE XMATCH(c, s) < 4",
            "local(Small, Closed(Small))",
        ),
        ("SELECT c.id FROM Tight:t c, Small:t s WHERE c.id = s.id", "local(Small, Tight(Small))"),
        (
            "SELECT c.id FROM Service:t c, Small:t s WHERE XMATCH(c, s) < 4",
            "local(Small, Service(Small))",
        ),
    ],
)
def test_routes(offline, query, expected):
    assert route(plan_of(query, *offline)) == expected


def test_a_fan_sends_the_first_table_to_all_the_others(offline):
    plan = plan_of(THREE, *offline, "--strategy", "fan")
    assert route(plan) == "local(Small, Medium(Small), Large(Small))"
    assert plan["child_order"] == "parallel"


def test_the_order_can_be_given(offline):
    plan = plan_of(THREE, *offline, "--strategy", "chain", "--order", "Medium,Large")
    assert route(plan) == "Small(Large(Medium))"


def test_each_node_has_its_own_dialect_and_no_archive_name(offline):
    chain = nodes(plan_of(THREE.replace("Large", "Huge"), *offline))
    assert [node["node"]["dialect"] for node in chain] == ["sybase", "mysql", "sqlserver"]
    assert all(node["sql"]["query"] and ":" not in node["adql"] for node in chain)


def test_roles_in_a_match(offline):
    query = "SELECT s.id FROM Small:t s, Large:t l, Medium:t m WHERE XMATCH(s, l, !m) < 3.5"
    roles = [role for node in nodes(plan_of(query, *offline)) for role in node.get("match", [])]
    assert [(role["table"], role["role"], role["limit"]) for role in roles] == [
        ("s", "first", "3.5"),
        ("l", "next", "3.5"),
        ("m", "dropout", "3.5"),
    ]
    assert roles[0]["weight"] == pytest.approx(math.radians(0.5 / 3600) ** -2)


def shipped(plan):
    return [[column["name"] for column in node["columns"]] for node in nodes(plan)[:-1]]


def test_only_the_columns_that_are_needed_travel(offline):
    query = "SELECT s.name FROM Large:t l JOIN Small:t s ON l.id = s.id WHERE s.mag < 9"
    plan = plan_of(query, *offline)
    assert [sorted(names) for names in shipped(plan)] == [["s_id", "s_name"]]
    assert all("match" not in node for node in nodes(plan))


def test_a_long_match_ships_its_sums(offline):
    tables = "Small:u s, Medium:u m, Large:u l, Huge:u h"
    plan = plan_of(f"SELECT s.id FROM {tables} WHERE XMATCH(s, m, l, h) < 4.5", *offline)
    assert shipped(plan)[-1] == ["s_id", "m_x", "m_y", "m_z", "m_weight", "m_chi2", "m_n"]


@pytest.mark.parametrize(
    "outer, step, most_rows",
    [
        ("SELECT AVG(mag) FROM {}", "partial-aggregates", 1),
        ("SELECT TOP 5 id FROM {} ORDER BY mag OFFSET 2", "push-top", 7),
    ],
)
def test_work_is_split_over_a_union(offline, outer, step, most_rows):
    query = outer.format("(SELECT * FROM Large:t UNION ALL SELECT * FROM Huge:t) x")
    children = plan_of(query, *offline)["children"]
    assert [child["estimate"]["rows"] for child in children] == [most_rows] * 2
    assert step in adqlc("plan", *offline, "--explain", query).stderr


def test_a_service_gets_only_what_adql_can_say(offline):
    query = "SELECT TOP 3 REPLACE(name, 'a', 'b') FROM Service:t WHERE mag < 9"
    plan = plan_of(query, *offline)
    assert route(plan) == "local(Service)"
    sent = plan["children"][0]["sql"]["query"]
    assert "TOP 3" in sent and "< 9" in sent and "REPLACE" not in sent


def test_a_service_tests_all_the_conditions_that_it_can(offline):
    tests = (f"mag <> {i} AND REPLACE(name, 'a', 'b') <> '{i}'" for i in range(40))
    plan = plan_of("SELECT id FROM Service:t WHERE " + " AND ".join(tests), *offline)
    assert route(plan) == "local(Service)"
    assert plan["children"][0]["adql"].count("<>") == plan["adql"].count("REPLACE") == 40


def test_a_fault_is_not_taken_for_what_a_node_cannot_do(tmp_path):
    tables = tableset(t="id long, ra double, dec double")
    wrong = archive("A", "mysql://a.invalid/sky", tables, spatial="q3c")
    path = write_federation(tmp_path / "federation.xml", wrong, archive("B", "sqlite:b.db", tables))
    for joined in ("A:t a", "A:t a JOIN B:t b ON a.id = b.id"):
        query = f"SELECT a.id FROM {joined} WHERE DISTANCE(a.ra, a.dec, 1, 2) < 3"
        refused = adqlc("plan", "--federation", path, query, status=1)
        assert refused.codes == ["no-spatial-extension"]


def test_a_random_table_is_drawn_once(offline):
    query = (
        "WITH some AS (SELECT id FROM Small:t WHERE RAND() < 0.1) SELECT COUNT(*)"
        " FROM some a, Large:t l, some b WHERE a.id = l.id AND l.extra = b.id"
    )
    assert sum(node["adql"].count("RAND") for node in nodes(plan_of(query, *offline))) == 1


def test_what_a_plan_cannot_hold_is_refused(offline):
    query = "SELECT id FROM Small:t WHERE name = 'a\x01'"
    assert adqlc("plan", *offline, query, status=1).codes == ["cannot-plan"]


@pytest.mark.parametrize("top, may_be_cut", [(50000, False), (50001, True)])
def test_a_top_within_the_row_limit_cannot_be_cut(offline, top, may_be_cut):
    node = plan_of(f"SELECT TOP {top} id FROM Service:t", *offline)["node"]
    assert ("row_limit" in node) == may_be_cut
