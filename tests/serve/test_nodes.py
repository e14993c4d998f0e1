"""Nodes run their sub-plans and pass rows to one another."""

import json
import math
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from support import ROOT
from support.program import adqlc, batch
from support.service import example_tables, serving
from support.sessions import sessions, wait_for
from support.tables import read
from support.web import free_port, web_server

MATCH = (
    "SELECT o.id, i.id, x.id, x.band, i.mag FROM {}optical o, {}infrared i, {}xray x"
    " WHERE XMATCH(o, i, x) < 3.5"
)
FEDERATED = MATCH.format("O:", "I:", "X:")
FILES = example_tables("optical", "infrared", "xray")
COLUMNS = "id integer, ra double, dec double, pos_err double, mag double"


def example_database(new_database, engine, name):
    database = new_database(engine)
    rows = [row[:5] for row in read(ROOT / "examples" / f"{name}.csv").rows]
    database.create_table(name, COLUMNS, rows)
    return database


@pytest.fixture(scope="module")
def nodes(new_database):
    """Three nodes that may contact one another, over PostgreSQL, MariaDB and a file."""
    postgres = example_database(new_database, "postgres", "optical")
    mariadb = example_database(new_database, "mariadb", "infrared")
    data = {
        "O": ["--db", postgres.url, "--sigma=optical=pos_err"],
        "I": ["--db", mariadb.url, "--sigma=infrared=pos_err"],
        "X": example_tables("xray"),
    }
    ports = {name: free_port() for name in data}
    peers = [f"--allow=node+http://127.0.0.1:{port}" for port in ports.values()]
    with ExitStack() as stack:
        services = {n: stack.enter_context(serving(*data[n], *peers, port=ports[n])) for n in data}
        archives = [f"--archive={name}={service.node}" for name, service in services.items()]
        yield SimpleNamespace(**services, archives=archives, postgres=postgres)


@pytest.fixture(scope="module")
def expected():
    rows = adqlc("run", *FILES, MATCH.format("", "", "")).csv[1:]
    assert len(rows) > 40
    return sorted(rows)


@pytest.mark.parametrize("order", ["X,O,I", "O,I,X", "I,X,O"])
def test_a_chain_passes_no_intermediate_row_through_the_client(nodes, expected, tmp_path, order):
    options = ["--strategy=chain", "--order", order, "--no-probe", "--report", tmp_path / "report"]
    assert sorted(adqlc("run", *nodes.archives, *options, FEDERATED).csv[1:]) == expected
    report = json.loads((tmp_path / "report").read_text())
    assert report["rows_received"] == len(expected) < report["rows_shipped"] / 2


def test_a_fan_meets_at_a_node(nodes, expected, tmp_path):
    options = [
        "--db",
        nodes.X.node,
        "--strategy=fan",
        "--no-probe",
        "--report",
        tmp_path / "report",
    ]
    run = adqlc("run", *nodes.archives[:2], *options, MATCH.format("O:", "I:", ""))
    assert sorted(run.csv[1:]) == expected
    report = json.loads((tmp_path / "report").read_text())
    assert report["rows_received"] == len(expected) < report["rows_shipped"] / 2


@pytest.mark.parametrize("strategy", ["auto", "fan", "fetch"])
def test_the_users_own_file_travels_with_the_plan(nodes, expected, strategy):
    options = [*nodes.archives[:2], *example_tables("xray"), "--strategy", strategy]
    assert sorted(adqlc("run", *options, MATCH.format("O:", "I:", "")).csv[1:]) == expected


def test_a_file_beside_a_node(nodes):
    query = "SELECT o.id, x.name FROM optical o, xray x, infrared i WHERE XMATCH(o, x, !i) < 3"
    run = adqlc("run", "--db", nodes.O.node, *example_tables("xray", "infrared"), query)
    assert sorted(run.csv) == sorted(adqlc("run", *FILES, query).csv) and len(run.csv) > 5


def test_the_client_relays_for_a_node_with_no_peers(nodes, expected):
    with serving(*example_tables("xray")) as lonely:
        options = [*nodes.archives[:2], f"--archive=X={lonely.node}", "--order=O,X,I"]
        assert sorted(adqlc("run", *options, "--strategy=chain", FEDERATED).csv[1:]) == expected


def test_joins_aggregates_and_sets(nodes):
    queries = [
        "SELECT x.band, COUNT(*), MIN(i.mag) FROM {2}xray x LEFT JOIN {1}infrared i"
        " ON i.id = x.id - 1000 GROUP BY x.band",
        "SELECT id FROM {0}optical WHERE mag < 14 UNION SELECT id FROM {2}xray WHERE flux > 1e-14",
        "SELECT id FROM {0}optical WHERE id + 3000 IN (SELECT id FROM {2}xray WHERE band = 'hard')",
        "SELECT id FROM {1}infrared WHERE REGION(CIRCLE('J2000', 150, 2, 4))",
    ]
    ours = batch("run", [q.format("O:", "I:", "X:") for q in queries], *nodes.archives)
    for answer, single in zip(ours, batch("run", [q.format("", "", "") for q in queries], *FILES)):
        assert sorted(answer.rows, key=repr) == sorted(single.rows, key=repr) and single.rows


@pytest.mark.parametrize("name", ["votable", "csv", "fits"])
def test_each_edge_names_its_format(nodes, expected, tmp_path, name):
    options = [*nodes.archives[:2], *example_tables("xray"), "--strategy=chain", "--order=local"]
    plan = adqlc("plan", *options, MATCH.format("O:", "I:", "")).stdout
    assert plan.count('format="binary-votable"') >= 3
    (tmp_path / "plan").write_text(plan.replace("binary-votable", name))
    assert sorted(adqlc("run", "--plan", tmp_path / "plan").csv[1:]) == expected


def test_meta_lists_what_can_be_matched():
    footprint = "fov(ra, dec) = CIRCLE(ra, dec, 0.05)"
    with serving("-t", "x=examples/xray.csv", "--sigma=x=2", "--footprint", footprint) as node:
        meta = ElementTree.fromstring(node.ask("/meta").body)
        query = "SELECT COUNT(*) FROM X:x WHERE REGION(fov(150, 2))"
        assert int(adqlc("run", f"--archive=X={node.node}", query).csv[1][0]) in range(1, 20)
    match = meta.find("match")
    assert [match.get(key) for key in ("table", "position", "rows")] == ["x", "ra,dec", "117"]
    assert float(match.get("weight")) == pytest.approx(math.radians(2 / 3600) ** -2)
    assert meta.find("limits").get("rows") and "fov" in meta.find("footprint").text


def test_logs_and_a_destination():
    posts = []

    def answer(request):
        posts.append((request.path, request.body))
        request.reply()

    with web_server(answer) as url:
        allowed = [f"--allow={url}/{path}" for path in ("log", "errors", "result")]
        with serving(*example_tables("xray"), *allowed) as node:
            options = [
                f"--archive=X={node.node}",
                f"--log={url}/log,debug",
                f"--log={url}/errors,error",
            ]
            plan = adqlc("plan", *options, f"--destination={url}/result", "SELECT id FROM X:xray")
            reply = node.ask("/plan", files={"plan": plan.stdout})
            wait_for(lambda: any(b"gave 117 rows" in body for _, body in posts))
    assert reply.status == 200 and "/errors" not in dict(posts)
    assert any(b"debug" in body and b"SELECT" in body for _, body in posts)
    count = ["run", "-t", "t=-", "SELECT COUNT(*) FROM t"]
    assert adqlc(*count, stdin=dict(posts)["/result"]).csv[1] == ["117"]
    assert adqlc(*count, stdin=reply.body).csv[1] == ["0"]


def test_a_result_for_a_destination_does_not_reach_the_client(tmp_path):
    destination = f"file:{tmp_path}/out.csv"
    with serving(*example_tables("xray"), "--allow", destination) as node:
        options = [f"--archive=X={node.node}", "--destination", destination, "--no-probe"]
        adqlc("run", *options, "--report", tmp_path / "report", "SELECT id FROM X:xray")
    assert len(read(tmp_path / "out.csv").rows) == 117
    assert json.loads((tmp_path / "report").read_text())["rows_received"] == 0


def test_a_log_that_only_a_child_allows(tmp_path):
    log = f"file:{tmp_path}/log"
    with serving(*example_tables("xray"), "--allow", log) as child:
        with serving(*example_tables("optical"), "--allow", child.node) as parent:
            options = [f"--archive=X={child.node}", f"--archive=O={parent.node}", f"--log={log}"]
            query = "SELECT o.id FROM X:xray x, O:optical o WHERE XMATCH(x, o) < 3"
            run = adqlc("run", *options, "--strategy=chain", "--order=X,O", query)
    assert f"gave {len(run.csv) - 1} rows" in (tmp_path / "log").read_text()


def test_a_log_that_never_answers_holds_nothing_up():
    over = threading.Event()
    with web_server(lambda request: over.wait()) as url:
        with serving(*example_tables("xray"), "--allow", url) as node:
            options = [f"--archive=X={node.node}", "--log", url, "--timeout=4"]
            assert len(adqlc("run", *options, "SELECT id FROM X:xray").csv) == 118
        over.set()


def assert_nothing_is_left(nodes):
    wait_for(lambda: nodes.O.running_jobs() == nodes.X.running_jobs() == 0)
    wait_for(lambda: not sessions(nodes.postgres))
    assert not nodes.postgres.sql("SELECT 1 FROM pg_class WHERE relpersistence = 't'")


ENDLESS = (
    "SELECT x.id, SUM(a.ra * b.ra * c.ra * d.ra) AS s"
    " FROM X:xray x, O:optical a, O:optical b, O:optical c, O:optical d"
    " WHERE a.id + b.id + c.id + d.id < x.id GROUP BY x.id"
)


def test_a_client_that_hangs_up_leaves_nothing(nodes):
    plan = adqlc("plan", *nodes.archives, "--strategy=chain", "--order=X,O", ENDLESS).stdout
    connection = nodes.O.send("/plan", files={"plan": plan})
    wait_for(lambda: sessions(nodes.postgres, "SUM"))
    assert nodes.postgres.sql("SELECT 1 FROM pg_class WHERE relpersistence = 't'")
    connection.close()
    assert_nothing_is_left(nodes)


@pytest.mark.parametrize("has_replica", [False, True])
def test_a_child_that_dies(nodes, expected, has_replica):
    def die_mid_transfer(request):
        if request.command == "GET":
            return request.reply(nodes.X.ask(request.path).body)
        reply = nodes.X.ask(
            "/plan", body=request.body, headers={"Content-Type": request.headers["Content-Type"]}
        )
        request.reply(reply.body[:-300], Content_Length=len(reply.body))

    with web_server(die_mid_transfer) as url:
        replicas = [f"node+{url}", nodes.X.node][: 1 + has_replica]
        data = ["--db", nodes.postgres.url, "--sigma=optical=pos_err"]
        with serving(*data, *(f"--allow={replica}" for replica in replicas)) as parent:
            archives = [f"--archive=O={parent.node}", nodes.archives[1]]
            archives += [f"--archive=X={replica}" for replica in replicas]
            options = ["--strategy=chain", "--order=X,O,I", "--no-probe"]
            run = adqlc("run", *archives, *options, FEDERATED, status=0 if has_replica else 3)
            assert parent.running_jobs() == 0
    assert sorted(run.csv[1:]) == (expected if has_replica else [])
    assert run.codes == ["node-warning" if has_replica else "http-failed"]
    assert_nothing_is_left(nodes)


def test_a_server_that_is_no_node():
    with web_server(lambda request: request.reply("<html/>")) as url:
        failed = adqlc("run", f"--archive=A=node+{url}", "SELECT * FROM A:t", status=3)
    assert failed.codes == ["node-failed"]


def test_a_failing_node_is_named_once(nodes):
    failed = adqlc("run", *nodes.archives, "SELECT id * 9223372036854775807 FROM X:xray", status=1)
    assert failed.stderr.count("at X: ") == 1
