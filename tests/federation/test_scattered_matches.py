"""Matches give the same rows in every order of nodes, as a chain, a fan or batches of cones."""

import itertools
import json
import math
import random
import re

import pytest

from support.federations import archive, nodes, plan_of, table, write_federation
from support.program import adqlc, batch

ENGINES = {"a": "postgres", "b": "mariadb", "c": "sqlite", "d": "postgres"}
SETTINGS = {"a": {"sigma": 0.3}, "b": {"sigma": "err"}, "c": {"sigma": 0.5}, "d": {"sigma": "err"}}
COLUMNS = "id bigint primary key, ra double, dec double, err double, mag double"

THREE_WAY = [
    "SELECT a.id, b.id, c.id, XMATCH(a, b, c) FROM A:a, B:b, C:c WHERE XMATCH(a, b, c) < 4",
    "SELECT a.id, b.id FROM A:a, B:b, C:c WHERE XMATCH(a, b, !c) < 3.5 AND c.mag < 15",
]
OTHERS = [
    "SELECT a.id, b.id, c.id, d.id, m.dec, m.sigma, m.chi2, m.n, m.log_bayes"
    " FROM A:a, B:b, C:c, D:d WHERE XMATCH(a, b, c, d INTO m) < 4.5",
    "SELECT a.id, d.id, m.worst FROM A:a, B:b, C:c, D:d WHERE XMATCH(a, b, c, d INTO m) < 4.5",
    "SELECT a.id, b.id, c.id FROM A:a, B:b, C:c, D:d WHERE XMATCH(a, b, c, !d) < 4",
    "SELECT a.id FROM A:a, B:b, C:c WHERE XMATCH(a, !b, !c) < 3",
    "SELECT a.id, b.id FROM A:a LEFT JOIN B:b ON XMATCH(a, b) < a.mag / 4",
    "SELECT c.id, d.id FROM C:c LEFT JOIN D:d ON XMATCH(c, d) < 9 BEST BY XMATCH(c, d)",
    "SELECT a.id, c.id FROM A:a JOIN C:c ON DISTANCE(a.ra, a.dec, c.ra, c.dec) < 0.002",
    "SELECT COUNT(*), MIN(b.mag) FROM A:a, B:b WHERE XMATCH(a, b) < 3.5"
    " AND CONTAINS(POINT(a.ra, a.dec), CIRCLE(0, 90, 1)) = 1",
    "SELECT a.id, c.id FROM A:a, C:c WHERE XMATCH(XPOS(a.ra, a.dec, 1, 0.2, 30), c) < 3",
    "SELECT a.id, b.mag, m.* INTO #ab FROM A:a, B:b WHERE XMATCH(a, b INTO m) < 4;"
    " SELECT t.id, t.mag, c.id FROM #ab t, C:c WHERE XMATCH(t, c) < 4",
    "SELECT COUNT(*), m.dec FROM (SELECT ra, dec FROM A:a UNION ALL SELECT ra, dec FROM C:c) t"
    " GROUP BY XMATCH(XPOS(t.ra, t.dec, 0.5) INTO m) < 3",
    "SELECT t.id, c.id FROM (SELECT id, POINT(ra, dec) AS p FROM A:a GROUP BY id, ra, dec) t"
    " JOIN C:c ON DISTANCE(t.p, POINT(c.ra, c.dec)) < 0.0005",
]


def observe(seed):
    """Crowded fields on both poles and on RA 0, with some rows that can match nothing."""
    sky, rng = random.Random(0), random.Random(seed)
    rows = []
    for number in range(120):
        ra, dec = sky.choice([(0, 0), (0, 89.995), (0, -89.995)])
        ra, dec = sky.uniform(-0.005, 0.005) * (36000 if dec else 1), dec + sky.uniform(-4, 4) / 1e3
        dec += rng.gauss(0, 0.3) / 3600
        ra += rng.gauss(0, 0.3) / 3600 / math.cos(math.radians(dec))
        error = rng.choice([0.2, 0.3, 0.4, 0.6, 0.6, 2.0, None])
        if rng.random() < 0.8:
            rows.append(
                (number, ra % 360, dec if number % 40 else None, error, rng.uniform(10, 18))
            )
    return rows


@pytest.fixture(scope="module")
def apart(new_database):
    databases = {name: new_database(engine) for name, engine in ENGINES.items()}
    for name, database in databases.items():
        database.create_table(name, COLUMNS, observe(name))
    return databases


@pytest.fixture(scope="module")
def expected(new_database):
    database = new_database("postgres")
    for name in ENGINES:
        database.create_table(name, COLUMNS, observe(name))
    queries = THREE_WAY + OTHERS
    sigmas = [f"--sigma={name}={settings['sigma']}" for name, settings in SETTINGS.items()]
    answers = database.answers([re.sub(r"[A-D]:", "", query) for query in queries], *sigmas)
    return dict(zip(queries, answers))


def federation_of(apart, path, **attributes):
    archives = [
        archive(name.upper(), database.url, table(name, **SETTINGS[name]), **attributes)
        for name, database in apart.items()
    ]
    return write_federation(path / "federation.xml", *archives)


def assert_same(expected, queries, *options):
    def in_order(rows):
        return sorted(rows, key=lambda row: [round(v, 8) if v is not None else -1e9 for v in row])

    for answer in batch("run", queries, *options):
        wanted = in_order(expected[answer.query].rows)
        assert wanted, answer.query
        close = [pytest.approx(row, rel=1e-6, abs=1e-6) for row in wanted]
        assert in_order(answer.rows) == close, answer.query


@pytest.mark.parametrize("order", map(",".join, itertools.permutations("ABC")))
@pytest.mark.parametrize("strategy", ["chain", "fan"])
def test_every_order_of_nodes(strategy, order, apart, expected, tmp_path):
    options = ["--federation", federation_of(apart, tmp_path), "--strategy", strategy]
    assert_same(expected, THREE_WAY, *options, "--order", order)


@pytest.mark.parametrize(
    "strategy, order", [("auto", "A"), ("chain", "A,B,C"), ("chain", "D,C,B"), ("fan", "B")]
)
def test_every_kind_of_match(strategy, order, apart, expected, tmp_path):
    options = ["--federation", federation_of(apart, tmp_path), "--strategy", strategy]
    assert_same(expected, OTHERS, *options, "--order", order)


def test_nodes_that_take_no_upload(apart, expected, tmp_path):
    federation = federation_of(apart, tmp_path, upload_limit=0)
    options = ["--federation", federation, "--strategy", "fan"]
    assert any("batching" in node for node in nodes(plan_of(THREE_WAY[0], *options)))
    assert_same(expected, THREE_WAY + OTHERS[2:7], *options)


def test_a_saved_plan_and_its_sub_plans_run_alone(apart, expected, tmp_path):
    federation = federation_of(apart, tmp_path)
    saved = tmp_path / "plan.xml"
    adqlc("plan", "--federation", federation, "--strategy", "chain", "-o", saved, THREE_WAY[0])
    report = tmp_path / "report.json"
    rows = adqlc("run", "--plan", saved, "--report", report).csv[1:]
    assert len(rows) == len(expected[THREE_WAY[0]].rows)

    inner = re.search(r"(?s)\n  (<plan .*</plan>)\n</plan>", saved.read_text())[1]
    saved.write_text(inner)
    name = re.search(r'name="(\w+)"', inner)[1]
    steps = json.loads(report.read_text())["steps"]
    shipped = [step["rows"] for step in steps if step["name"].startswith(name)]
    assert [len(adqlc("run", "--plan", saved).csv) - 1] == shipped
