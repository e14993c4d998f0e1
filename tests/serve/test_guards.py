"""What a service refuses. Every address here is a server that the test itself started."""

import gzip
import select
import signal
import socket
from contextlib import ExitStack
from itertools import cycle
from xml.sax.saxutils import escape

import pytest

from support.program import adqlc
from support.service import example_tables, serving
from support.sessions import wait_for
from support.web import web_server

XRAY = example_tables("xray")
ENDLESS = "SELECT SUM(a.ra * b.ra * c.ra * d.ra * e.ra) FROM xray a, xray b, xray c, xray d, xray e"
ONE = "SELECT MIN(id) FROM xray"


def plan(adql=ONE, node="", remarks="", rest="", name="p"):
    return (
        f'<plan version="1" name="{name}" format="csv"><node dialect="sqlite">{node}</node>'
        f'{remarks}<column name="n" type="BIGINT"/><adql>{escape(adql)}</adql>{rest}</plan>'
    )


def run_plan(service, text, headers=None, **parts):
    return service.ask("/plan", files={"plan": text, **parts}, headers=headers)


def submit(service, query):
    """Gives the path of the new job."""
    reply = service.ask("/tap/async", {"LANG": "ADQL", "QUERY": query, "PHASE": "RUN"})
    return reply.headers["Location"].removeprefix(service.url)


@pytest.fixture(scope="module")
def service():
    limits = ["--max-body=50000", "--max-rows=100", "--max-depth=3", "--max-jobs=1"]
    with serving(*XRAY, *limits) as running:
        yield running


@pytest.fixture
def bystander():
    """A server that must hear nothing."""
    heard = []
    with web_server(lambda request: heard.append(request.path) or request.reply()) as url:
        yield url
    assert heard == []


def test_a_plan_with_several_inputs(service):
    inputs = [plan(node=f'<file table="t" location="param:{n}"/>', name=n) for n in "ab"]
    text = plan("SELECT a.n + b.n FROM #a a, #b b", rest="".join(inputs))
    assert run_plan(service, text, a="n\n1\n", b="n\n2\n").text == "n\n3\n"


def test_another_address_needs_a_token_or_public():
    refused = adqlc("serve", *XRAY, "--host=0.0.0.0", "--port=0", status=1, timeout=20)
    assert refused.codes == ["not-allowed"]


def test_it_listens_on_loopback_and_shares_no_port(service):
    with open("/proc/net/tcp") as sockets:
        addresses = {line.split()[1] for line in sockets if line.split()[3] == "0A"}
    assert {a for a in addresses if a.endswith(f":{service.port:04X}")} == {
        f"0100007F:{service.port:04X}"
    }
    assert adqlc("serve", *XRAY, "--port", service.port, status=1, timeout=20).codes == [
        "cannot-listen"
    ]


def test_a_token():
    with serving(*XRAY, env={"ADQLC_TOKEN": "sesame"}) as locked:
        for wrong in ("", "Bearer sesam", "Bearer sesamesesame", "Basic !"):
            for path in ("/", "/meta", "/tap/tables", "/tap/async"):
                assert locked.ask(path, headers={"Authorization": wrong}).refusal == (
                    401,
                    "not-allowed",
                )
        assert locked.sync(ONE, headers={"Authorization": "Bearer sesame"}).status == 200
        archive = "--archive=X=" + locked.node.replace("//", "//me:sesame@")
        assert adqlc("run", archive, "SELECT MIN(id) FROM X:xray").csv[1] == ["3001"]
        assert "sesame" not in adqlc("plan", archive, "SELECT id FROM X:xray").stdout


def test_the_public_may_only_read(bystander):
    with serving(*XRAY, "--public", "--allow", bystander) as public:
        assert run_plan(public, plan()).text == "n\n3001\n"
        for remark in (
            f'<destination url="{bystander}"/>',
            f'<log url="{bystander}" level="info"/>',
        ):
            assert run_plan(public, plan(remarks=remark)).refusal == (403, "not-allowed")
        assert public.ask("/tap/async", {"QUERY": ONE}).status == 303
        assert "jobref" not in public.ask("/tap/async").text


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_pages_are_refused(service, header):
    assert service.sync(ONE, headers=header).refusal == (403, "not-allowed")


def test_it_contacts_nothing_that_is_not_listed(service, bystander, tmp_path):
    (tmp_path / "private.csv").write_text("n\n1\n")
    children = [
        f'<replica url="node+{bystander}"/>',
        f'<replica url="tap+{bystander}"/>',
        f'<replica url="sqlite:{tmp_path}/private.db"/>',
        f'<file table="t" location="{bystander}"/>',
        f'<file table="t" location="{tmp_path}/private.csv"/>',
    ]
    plans = [plan(rest=plan(node=node, name="c")) for node in children]
    plans += [plan(node=node) for node in children[3:]]
    for url in (bystander, f"file:{tmp_path}/new.csv"):
        plans += [
            plan(remarks=f'<log url="{url}" level="info"/>'),
            plan(remarks=f'<destination url="{url}"/>'),
        ]
    assert {run_plan(service, text).refusal for text in plans} == {(403, "not-allowed")}
    assert service.sync(ONE, UPLOAD=f"t,{bystander}").refusal == (403, "not-allowed")
    assert (
        run_plan(service, plan(node=children[0])).text == "n\n3001\n"
    )  # The root is always its own.
    assert [path.name for path in tmp_path.iterdir()] == ["private.csv"]


def test_it_follows_no_redirect(bystander):
    with web_server(lambda request: request.reply(status=307, Location=bystander)) as url:
        with serving(*XRAY, "--allow", f"node+{url}", "--allow", url) as node:
            child = plan(node=f'<replica url="node+{url}"/>', name="c")
            assert run_plan(node, plan(rest=child)).refusal == (502, "node-failed")
            assert run_plan(node, plan(remarks=f'<destination url="{url}"/>')).status == 502
            assert node.sync(ONE, UPLOAD=f"t,{url}").refusal == (400, "bad-request")


def test_an_upload_from_a_listed_url():
    with web_server(lambda request: request.reply("n\n7\n")) as url:
        with serving(*XRAY, "--allow", url) as node:
            reply = node.sync("SELECT * FROM TAP_UPLOAD.t", UPLOAD=f"t,{url}", FORMAT="csv")
    assert reply.text == "n\n7\n"


def test_only_published_tables_and_declared_functions_are_reached(new_database, tmp_path):
    database = new_database("postgres")
    database.create_table("xray", "id integer, private integer", [(1, 2)])
    database.create_table("private", "id integer", [(3,)])
    everything = adqlc("schema", "--db", database.url, "--format=xml").stdout.split("?>", 1)[1]
    (tmp_path / "functions").write_text("twice(x BIGINT) -> BIGINT\n  postgres: 2 * {0}\n")
    options = ["--schema=examples/tables.xml", "--udf-file", tmp_path / "functions"]
    with serving("--db", database.url, *options) as node:
        assert "private" not in node.ask("/meta").text + node.ask("/tap/tables").text
        for adql, code in [
            ("SELECT id FROM private", "unknown-table"),
            ("SELECT private FROM xray", "unknown-column"),
            ("SELECT oid FROM pg_catalog.pg_class", "unknown-table"),
            ("SELECT pg_backend_pid() FROM xray", "unknown-function"),
        ]:
            assert node.sync(adql).refusal == (400, code)
            assert run_plan(node, plan(adql, rest=everything)).refusal == (400, code)
        sql = "<sql><setup>DROP TABLE private</setup><query>SELECT 99</query></sql>"
        assert run_plan(node, plan("SELECT twice(id) FROM xray", rest=sql)).text == "n\n2\n"
    assert database.sql("SELECT * FROM private") == [(3,)]


def test_the_limit_on_a_body(service):
    big = b"QUERY=" + b"x" * 60_000
    assert service.ask("/tap/sync", body=big).refusal == (413, "over-limit")
    assert service.ask("/tap/sync", body=iter([big])).refusal == (413, "over-limit")
    packed = {"body": gzip.compress(big), "headers": {"Content-Encoding": "gzip"}}
    assert service.ask("/tap/sync", **packed).refusal == (413, "over-limit")
    upload = {"t": gzip.compress(b"n\n" + b"1\n" * 300_000)}
    assert service.sync(ONE, upload, UPLOAD="t,param:t").refusal == (400, "table-too-large")


def test_endless_headers_are_cut_off(service):
    with socket.create_connection(("127.0.0.1", service.port), timeout=8) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 20_000)
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_the_limit_on_depth(service):
    text = plan()
    for depth in range(2, 5):
        text = plan(
            rest=text.replace('name="p"', f'name="c{depth}"'),
            node='<replica url="node+http://self"/>',
        )
    assert run_plan(service, text).refusal == (400, "over-limit")


def test_the_limit_on_rows_is_never_silent(service):
    query = "SELECT id FROM xray"
    assert "OVERFLOW" in service.sync(query, MAXREC=5000).text
    assert service.sync(query, FORMAT="csv").refusal == (400, "over-limit")
    assert run_plan(service, plan(query)).refusal == (400, "over-limit")


def test_the_limit_on_jobs(service):
    connection = service.send("/tap/sync", {"LANG": "ADQL", "QUERY": ENDLESS})
    wait_for(lambda: service.running_jobs() == 1)
    assert service.sync(ONE).refusal == (503, "over-limit")
    first, aborted, last = (submit(service, query) for query in (ENDLESS, ONE, ONE))
    assert [service.ask(job + "/phase").text for job in (first, aborted, last)] == ["QUEUED"] * 3
    service.ask(aborted + "/phase", {"PHASE": "ABORT"})
    connection.close()
    wait_for(lambda: service.ask(first + "/phase").text == "EXECUTING")
    assert service.ask(last + "/phase").text == "QUEUED"
    service.ask(first, method="DELETE")
    wait_for(lambda: service.ask(last + "/phase").text == "COMPLETED")
    assert "3001" in service.ask(last + "/results/result").text
    assert service.ask(aborted + "/phase").text == "ABORTED" and service.sync(ONE).status == 200


def test_a_long_queue_leaves_room_for_others():
    with serving(*XRAY, "--max-jobs=4", "--threads=1") as busy:
        phases = [busy.ask(submit(busy, ENDLESS) + "/phase").text for _ in range(5)]
        assert phases == ["EXECUTING"] * 3 + ["QUEUED"] * 2 and busy.sync(ONE).status == 200


def test_slow_and_idle_clients_hold_up_nobody(service):
    beginnings = [b"", b"GET /tap/sy", b"POST /tap/sync HTTP/1.1\r\nHost: localhost\r\n"]
    beginnings.append(beginnings[-1] + b"Content-Length: 100\r\n\r\nQUERY=")
    with ExitStack() as stack:
        clients = [socket.create_connection(("127.0.0.1", service.port)) for _ in range(200)]
        for client, beginning in zip(map(stack.enter_context, clients), cycle(beginnings)):
            client.sendall(beginning)
        assert service.sync(ONE).status == 200
        # None of them has been answered or dropped to make room.
        assert select.select(clients, [], [], 0)[0] == []


def test_the_limit_on_a_url(service):
    path = "/tap/sync?LANG=ADQL&FORMAT=csv&QUERY=SELECT+MIN(id)+FROM+xray+WHERE+name<>'?{}'"
    assert service.ask(path.format("x" * 500_000)).text.split()[1] == "3001"
    assert service.ask(path.format("x" * 2**20)).refusal == (414, "over-limit")


def test_the_limit_on_time():
    with serving(*XRAY, "--max-seconds=1") as hasty:
        assert hasty.sync(ENDLESS).refusal == (504, "timeout")


def test_it_stops_cleanly_on_sigterm():
    with serving(*XRAY) as busy:
        form = {"LANG": "ADQL", "QUERY": ENDLESS, "PHASE": "RUN"}
        busy.ask("/tap/async", form)
        connection = busy.send("/tap/sync", form)
        with socket.create_connection(("127.0.0.1", busy.port)):
            wait_for(lambda: busy.running_jobs() == 2)
            busy.process.send_signal(signal.SIGTERM)
            assert connection.getresponse().status == 503 and busy.process.wait(8) == 0
