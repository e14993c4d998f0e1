"""A table that several archives publish, whole or in part."""

import json
import re

import pytest

from support.federations import archive, element, nodes, plan_of, table, write_federation
from support.program import adqlc, batch
from support.random_queries import same_rows

COLUMNS = "id bigint, ra double, dec double, mag double, n integer, name text"
ROWS = [
    (i, i * 7.0, None if i == 5 else i * 3.0 - 60, i % 11 + 0.5, i % 4, "abc"[i % 3])
    for i in range(40)
]
ROWS += ROWS[18:22]

# A view, and the same in Python.
PARTS = {
    "Whole": ("sqlite", None, lambda dec: True),
    "North": ("postgres", "dec > -10", lambda dec: dec is not None and dec > -10),
    "South": ("mariadb", "dec <= 10", lambda dec: dec is not None and dec <= 10),
    "Lost": ("sqlite", "dec IS NULL", lambda dec: dec is None),
}


@pytest.fixture(scope="module")
def parts(new_database):
    databases = {}
    for name, (engine, _, holds) in PARTS.items():
        databases[name] = new_database(engine)
        databases[name].create_table("a", COLUMNS, [row for row in ROWS if holds(row[2])])
    return databases


@pytest.fixture
def sky(parts, tmp_path):
    """sky("North", "Whole") is the options for those publishers of Sky:a, the nearest first."""

    def options(*names, **more):
        archives = []
        for distance, name in enumerate(names):
            view = {"where": PARTS[name][1]} if PARTS[name][1] else {}
            publishes = element("publishes", table="a", as_="Sky:a", **view, **more)
            archives.append(archive(name, parts[name].url, publishes, distance=distance))
        return ["--federation", write_federation(tmp_path / "federation.xml", *archives)]

    return options


def archives_in(plan):
    return {node["node"]["archive"] for node in nodes(plan)} - {""}


@pytest.mark.parametrize(
    "condition, chosen",
    [
        ("mag < 5", "Whole"),
        ("dec > -20", "Whole"),
        ("dec > 0 OR mag < 5", "Whole"),
        ("dec >= -10", "Whole"),
        ("dec > -10", "North"),
        ("NOT (dec <= 0 OR mag > 5)", "North"),
        ("dec IN (3, 30) OR dec BETWEEN 40 AND 50", "North"),
        ("DISTANCE(ra, dec, 200, 30) < 39", "North"),
        ("DISTANCE(ra, dec, 200, 30) < 41", "Whole"),
    ],
)
def test_a_near_view_is_used_only_when_the_query_implies_it(sky, condition, chosen):
    plan = plan_of(f"SELECT id FROM Sky:a WHERE {condition}", *sky("North", "Whole"))
    assert archives_in(plan) == {chosen}


@pytest.mark.parametrize("strategy", ["auto", "chain"])
def test_merged_publishers_give_each_row_once(sky, parts, strategy):
    queries = [
        "SELECT * FROM Sky:a",
        "SELECT COUNT(*), COUNT(dec), AVG(mag), MIN(name), SUM(n) FROM Sky:a",
        "SELECT COUNT(*), AVG(mag), MAX(dec) FROM Sky:a WHERE mag > 99",
        "SELECT n + 1, COUNT(*) FROM Sky:a GROUP BY n + 1 HAVING AVG(mag) > 5",
        "SELECT COUNT(DISTINCT name), STDDEV(mag) FROM Sky:a",
        "SELECT TOP 3 id FROM Sky:a ORDER BY mag DESC, id OFFSET 2",
        "SELECT DISTINCT TOP 2 name FROM Sky:a ORDER BY name",
        "SELECT x.id, y.id FROM Sky:a x LEFT JOIN Sky:a y ON x.id = y.n AND y.dec < -20",
        "SELECT x.name, COUNT(*), MAX(y.mag) FROM Sky:a x, Sky:a y WHERE x.n = y.n GROUP BY x.name",
    ]
    options = [*sky("North", "South", "Lost"), "--strategy", strategy]
    expected = parts["Whole"].answers([query.replace("Sky:", "") for query in queries])
    for wanted, answer in zip(expected, batch("run", queries, *options)):
        assert same_rows(wanted.rows, answer.rows, "ORDER" in answer.query), answer.query


def test_reported_faults_of_distributed_queries(sky, parts, shared, tmp_path):
    lines = (shared / "reports" / "cases.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if case["kind"].startswith("distributed")]
    assert cases
    for query in (case["query"] for case in cases):
        report = tmp_path / "report.json"
        options = [*sky("North", "South", "Lost"), "--no-probe", "--report", report]
        found = adqlc("run", *options, query.replace("FROM a", "FROM Sky:a")).csv
        whole = adqlc("run", "--db", parts["Whole"].url, query).csv
        # Each query is sorted by its last column, in which two rows tie.
        assert sorted(found) == sorted(whole) and [r[-1] for r in found] == [r[-1] for r in whole]
        assert json.loads(report.read_text())["rows_shipped"] <= 12


def test_reported_faults_of_partitioned_matches(sky, parts, shared):
    lines = (shared / "reports" / "cases.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    queries = [c["query"] for c in cases if re.match("xmatch: .*(partition|margin)", c["kind"])]
    assert len(queries) == 5

    def over(table, query):
        aliased = re.sub(r"(FROM|JOIN) ([ab]) (?!AS)", r"\1 \2 AS \2 ", query)
        return re.sub(r"(FROM|JOIN) [ab] AS", rf"\1 {table} AS", aliased)

    whole = parts["Whole"].answers([over("a", query) for query in queries])
    split = batch("run", [over("Sky:a", q) for q in queries], *sky("North", "South", "Lost"))
    assert any(answer.rows for answer in whole)
    for wanted, answer in zip(whole, split):
        assert same_rows(wanted.rows, answer.rows), answer.query


def test_publishers_that_add_nothing_are_left_out(sky):
    plan = plan_of("SELECT id FROM Sky:a WHERE dec > -50", *sky("Lost", "North", "South"))
    assert archives_in(plan) == {"North", "South"}


@pytest.mark.parametrize(
    "query, code",
    [
        ("SELECT id FROM Sky:a", "incomplete-answer"),
        ("SELECT x.id FROM North:a x JOIN Sky:a y ON x.n = y.id", "incomplete-answer"),
        ("SELECT id FROM North:a WHERE n IN (SELECT id FROM Sky:a)", "incomplete-answer"),
        ("SELECT x.id FROM Sky:a x LEFT JOIN North:a y ON x.n = y.id", "incomplete-answer"),
        ("SELECT COUNT(*) FROM Sky:a", "wrong-answer"),
        ("SELECT TOP 1 id FROM Sky:a ORDER BY mag", "wrong-answer"),
        ("SELECT id FROM North:a WHERE n NOT IN (SELECT id FROM Sky:a)", "wrong-answer"),
        ("SELECT x.id FROM North:a x LEFT JOIN Sky:a y ON x.n = y.id", "wrong-answer"),
        ("SELECT id FROM North:a EXCEPT SELECT id FROM Sky:a", "wrong-answer"),
        (
            "SELECT x.id FROM North:a x, Sky:a y"
            " WHERE XMATCH(XPOS(x.ra, x.dec, 1), !XPOS(y.ra, y.dec, 1)) < 3",
            "wrong-answer",
        ),
    ],
)
def test_a_gap_is_refused_with_its_effect(sky, query, code):
    assert adqlc("run", *sky("North"), query, status=1).codes == [code]


def test_a_publisher_that_does_not_answer_is_passed_over(parts, tmp_path):
    publishes = element("publishes", table="a", as_="Sky:a")
    near = archive("Near", f"sqlite:{tmp_path}/absent.db", publishes, distance=0)
    far = archive("Far", parts["Whole"].url, publishes)
    federation = write_federation(tmp_path / "federation.xml", near, far)
    counted = adqlc("run", "--federation", federation, "SELECT COUNT(*) FROM Sky:a")
    assert counted.csv[1] == [str(len(ROWS))]


def test_rows_with_null_lie_in_neither_half(sky):
    refused = adqlc("run", *sky("North", "South"), "SELECT id FROM Sky:a", status=1)
    assert "dec IS NULL" in refused.stderr


def test_a_publisher_that_forgets_covers_nothing(sky):
    refused = adqlc("plan", *sky("Whole", retention="P7D"), "SELECT id FROM Sky:a", status=1)
    assert refused.codes == ["incomplete-answer"]


def test_a_partial_answer_is_marked(sky):
    options = [*sky("North", "South"), "--allow-partial"]
    finished = adqlc("run", *options, "SELECT COUNT(*) FROM Sky:a")
    assert finished.csv[1] == [str(len(ROWS) - 1)]
    assert "wrong-answer" in finished.codes and finished.stderr.count("no publisher is sure") == 1
    assert plan_of("SELECT id FROM Sky:a", *options)["partial"]


@pytest.mark.parametrize("view", ["dek > 0", "dec >", "RAND() < 0.5", "dec > 0 ORDER BY 1"])
def test_a_bad_view_is_named(parts, tmp_path, view):
    only = archive("A", parts["Whole"].url, element("publishes", table="a", where=view))
    federation = write_federation(tmp_path / "federation.xml", only)
    refused = adqlc("plan", "--federation", federation, "SELECT id FROM A:a", status=1)
    assert refused.codes == ["bad-federation"] and view in refused.stderr


def halves(parts, tmp_path, north, south):
    """North and South as publishers of Sky:a, each with these settings."""
    archives = [
        archive(
            name,
            parts[name].url,
            table("a", **settings),
            element("publishes", table="a", as_="Sky:a", where=PARTS[name][1]),
        )
        for name, settings in (("North", north), ("South", south))
    ]
    return ["--federation", write_federation(tmp_path / "federation.xml", *archives)]


@pytest.mark.parametrize(
    "north, south, query",
    [
        ({"unit": "mag:Jy"}, {"unit": "mag:mJy"}, "SELECT mag FROM Sky:a x"),
        ({}, {"unit": "ra:rad"}, "SELECT ra FROM Sky:a x"),
        ({"frame": "ICRS"}, {"frame": "FK4"}, "SELECT ra FROM Sky:a x"),
        ({"sigma": 1}, {"sigma": 2}, "SELECT x.id FROM Sky:a x JOIN North:a y ON XMATCH(x, y) < 3"),
        (
            {"sigma": 1},
            {"epoch": 2016},
            "SELECT x.id FROM Sky:a x JOIN North:a y ON XMATCH(x, y) < 3",
        ),
    ],
)
def test_publishers_that_disagree_are_refused_where_it_matters(
    parts, tmp_path, north, south, query
):
    options = halves(parts, tmp_path, north, south)
    refused = adqlc("run", *options, query + " WHERE x.dec > -99", status=1)
    assert refused.codes == ["bad-federation"] and "South publishes a" in refused.stderr
    adqlc("run", *options, query + " WHERE x.dec > 20")


def test_the_published_table_holds_the_values_of_every_publisher(new_database, tmp_path):
    archives = []
    for name, view, columns, row in [
        ("A", "id = 1", "id bigint, n integer NOT NULL, x real", (1, 2, 0.5)),
        ("B", "id <> 1", "id bigint, n double precision, x double precision", (2, None, 0.1)),
    ]:
        database = new_database("postgres")
        database.sql(f"CREATE TABLE t ({columns})")
        database.insert("t", [row] + [(3, 2.5, 0.123456789012)] * (name == "B"))
        publishes = element("publishes", table="t", as_="Sky:t", where=view)
        archives.append(archive(name, database.url, publishes))
    federation = write_federation(tmp_path / "federation.xml", *archives)
    query = "SELECT n, x FROM Sky:t WHERE id > 0 ORDER BY id"
    (answer,) = batch("run", [query], "--federation", federation)
    assert answer.rows == [(2, 0.5), (None, 0.1), (2.5, 0.123456789012)]
    exact, inexact = batch(
        "run",
        [f"SELECT COUNT(*) FROM Sky:t WHERE id > 0 AND x <= {limit}" for limit in (0.5, 0.1)],
        *("--federation", federation),
    )
    assert exact.rows == [(3,)] and inexact.codes == ["bad-federation"]


def test_the_settings_of_a_publisher_that_does_not_answer_still_hold(parts, tmp_path):
    publishes = element("publishes", table="a", as_="Sky:a")
    query = (
        "SELECT COUNT(*) FROM Sky:a WHERE CONTAINS(POINT(ra, dec), CIRCLE('ICRS', 0, 0, 60)) = 1"
    )
    counts = []
    for url in (parts["Whole"].url, f"sqlite:{tmp_path}/absent.db"):
        first = archive("First", url, table("a", frame="GALACTIC"), publishes, distance=0)
        second = archive("Second", parts["Whole"].url, publishes)
        federation = write_federation(tmp_path / "federation.xml", first, second)
        counts.append(adqlc("run", "--federation", federation, query).csv)
    as_icrs = adqlc("run", "--db", parts["Whole"].url, query.replace("Sky:", "")).csv
    assert counts[0] == counts[1] != as_icrs
