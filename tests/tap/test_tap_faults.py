"""Faults that a real TAP service will not show on demand."""

import threading
from contextlib import contextmanager
from urllib.parse import parse_qs

import pytest

from support import ROOT
from support.web import web_server

TABLES = (ROOT / "examples" / "tables.xml").read_text()
TABLES = TABLES.replace("</table>", "<nrows>9000</nrows></table>")
QUERY = "SELECT id FROM xray"
CAPABILITIES = """<capabilities><capability standardID="ivo://ivoa.net/std/TAP">
  <outputLimit><hard unit="row">4</hard></outputLimit></capability></capabilities>"""


def votable(ids, after=""):
    rows = "".join(f"<TR><TD>{n}</TD></TR>" for n in ids)
    table = f'<TABLE><FIELD name="id" datatype="int"/><DATA><TABLEDATA>{rows}</TABLEDATA></DATA>'
    return f"<VOTABLE><RESOURCE>{table}</TABLE>{after}</RESOURCE></VOTABLE>"


ERROR = '<INFO name="QUERY_STATUS" value="ERROR">disk on fire</INFO>'


@contextmanager
def service(answer, capabilities=CAPABILITIES):
    def route(request):
        documents = {"/capabilities": capabilities, "/tables": TABLES}
        document = documents.get(request.path.split("?")[0])
        request.reply(document) if document else answer(request)

    with web_server(route) as url:
        yield "tap+" + url.replace("//", "//me:secret@")


FAULTS = {
    "error inside 200": ({"body": votable([1], ERROR)}, "tap-failed", "disk on fire"),
    "error inside 400": ({"body": votable([], ERROR), "status": 400}, "tap-failed", "disk on fire"),
    "500": ({"body": "<html>oops</html>", "status": 500}, "tap-failed", "status 500"),
    "no VOTable": ({"body": "id\n1\n"}, "tap-failed", "not a VOTable"),
    "half a VOTable": ({"body": votable([1, 2])[:-40]}, "tap-failed", "cut short"),
    "cut connection": ({"body": votable([1]), "Content_Length": 9999}, "http-failed", "closed"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_no_rows(adqlc, fault):
    reply, code, words = FAULTS[fault]
    with service(lambda request: request.reply(**reply)) as url:
        failed = adqlc("run", "--db", url, QUERY, status=3)
    assert failed.codes == [code] and words in failed.stderr
    assert not failed.stdout and "secret" not in failed.stderr


def test_a_stall_times_out(adqlc):
    over = threading.Event()
    with service(lambda request: over.wait()) as url:
        failed = adqlc("run", "--db", url, "--timeout", "1", QUERY, status=3)
        over.set()
    assert failed.codes == ["timeout"]


def test_a_replica_takes_over(adqlc):
    with service(lambda request: request.reply(votable([1], ERROR))) as bad:
        with service(lambda request: request.reply(votable([1, 2]))) as good:
            archives = [f"--archive=A={bad}", f"--archive=A={good}"]
            run = adqlc("run", *archives, "--no-probe", "SELECT id FROM A:xray")
    assert run.stdout == "id\n1\n2\n" and run.codes == ["failover"]


def test_a_result_cut_with_no_mark_is_not_trusted(adqlc):
    def answer(request):
        query = parse_qs(request.body.decode())["QUERY"][0]
        parts = {"< 3": [1, 2], ">= 3": [3, 4, 5], "IS NULL": [""]}
        request.reply(votable(next((v for k, v in parts.items() if k in query), [1, 2, 3, 4])))

    with service(answer) as url:
        assert adqlc("run", "--db", url, QUERY).stdout == 'id\n1\n2\n3\n4\n5\n""\n'


def test_a_top_that_equals_the_limit_is_whole(adqlc):
    with service(lambda request: request.reply(votable([1, 2, 3, 4]))) as url:
        assert len(adqlc("run", "--db", url, "SELECT TOP 4 id FROM xray").csv) == 5
        cut = adqlc("run", "--db", url, "SELECT TOP 5 id FROM xray WHERE RAND() < 2", status=1)
    assert cut.codes == ["tap-overflow"]


@pytest.mark.parametrize("phase", ["COMPLETED", "ERROR", "ABORTED"])
def test_a_query_that_times_out_is_sent_as_a_job(adqlc, phase):
    seen = []
    summary = "<errorSummary><message>disk on fire</message></errorSummary>"
    polls = [{"body": f"<job><phase>{phase}</phase>{summary}</job>"}, {"status": 503}]

    def answer(request):
        seen.append((request.command, request.path))
        if request.path == "/sync":
            request.reply(status=504)
        elif request.command != "GET":
            request.reply(status=303, Location="/async/7")
        else:
            request.reply(**({"body": votable([5])} if "result" in request.path else polls.pop()))

    with service(answer) as url:
        run = adqlc("run", "--db", url, QUERY, status=0 if phase == "COMPLETED" else 3)
    expected = {"COMPLETED": "id\n5\n", "ERROR": "disk on fire", "ABORTED": "ABORTED"}
    assert expected[phase] in run.stdout + run.stderr and seen[-1] == ("DELETE", "/async/7")


@pytest.mark.parametrize("name, rows", [("gaia", "10000000"), ("gavo", "16000000")])
def test_real_capabilities_set_the_limit(adqlc, shared, name, rows):
    forms = []

    def answer(request):
        forms.append(parse_qs(request.body.decode()))
        request.reply(votable([1]))

    with service(answer, (shared / "tablesets" / f"{name}_capabilities.xml").read_text()) as url:
        adqlc("run", "--db", url, QUERY)
    assert forms[0]["MAXREC"] == [rows] and "BINARY2" in forms[0]["FORMAT"][0]
    assert forms[0]["LANG"] == ["ADQL-2.1" if name == "gavo" else "ADQL"]


def test_a_service_with_no_uploads_is_asked_by_keys(adqlc):
    queries = []

    def answer(request):
        queries.append(parse_qs(request.body.decode())["QUERY"][0])
        request.reply(votable([3002]))

    query = "SELECT x.id FROM A:xray x JOIN t ON t.n = x.id"
    with service(answer) as url:
        options = [f"--archive=A={url}", "-t", "t=-", "--no-probe", "--order=local,A"]
        assert adqlc("run", *options, query, stdin="n\n3002\n").stdout == "id\n3002\n"
    assert "3002" in queries[0]


def test_a_busy_service_is_asked_again_when_it_says(adqlc):
    replies = [{"body": votable([1])}, {"status": 429, "Retry_After": 1}]
    with service(lambda request: request.reply(**replies.pop())) as url:
        assert adqlc("run", "--db", url, QUERY).stdout == "id\n1\n"
    with service(lambda request: request.reply(status=503, Retry_After=3600)) as url:
        assert "status 503" in adqlc("run", "--db", url, QUERY, status=3).stderr


@pytest.mark.parametrize("status", [301, 302, 307])
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_service_that_has_moved_still_gets_the_query(adqlc, status, mode):
    seen = []

    def moved(request):
        seen.append((request.path, b"QUERY" in request.body, request.headers["Authorization"]))
        if request.command != "GET" and request.path != "/sync":
            request.reply(status=303, Location="/async/7")
        else:
            is_job = "WAIT" in request.path
            request.reply("<job><phase>COMPLETED</phase></job>" if is_job else votable([5]))

    with web_server(moved) as new:
        with service(lambda old: old.reply(status=status, Location=new + old.path)) as url:
            assert adqlc("run", "--db", f"{url}?mode={mode}", QUERY).stdout == "id\n5\n"
    assert seen[0] == (f"/{mode}", True, None)  # The password stays with its own server.


def test_a_result_elsewhere_on_the_same_server_is_fetched_with_the_password(adqlc):
    def answer(request):
        if request.path == "/sync":
            request.reply(status=302, Location=f"http://{request.headers['Host']}/a result")
        elif (request.command, request.path) == ("GET", "/a%20result"):
            request.reply(votable([5]), status=200 if request.headers["Authorization"] else 401)

    with service(answer) as url:
        assert adqlc("run", "--db", url, QUERY).stdout == "id\n5\n"


@pytest.mark.parametrize("source, table", [("--db=", "cat.t150"), ("--archive=A=", "A:cat.t150")])
def test_a_service_that_lists_only_names_is_asked_for_the_tables_in_use(adqlc, source, table):
    names = "".join(f"<table><name>cat.t{n}</name></table>" for n in range(100, 300))
    column = "<column><name>id</name><dataType>int</dataType></column>"
    documents = {
        "/capabilities": CAPABILITIES,
        "/tables": f"<tableset><schema><name>cat</name>{names}</schema></tableset>",
        "/tables/cat.t150": f"<table><name>cat.t150</name>{column * 2}</table>",
        "/sync": votable([5]),
    }
    seen = set()

    def answer(request):
        seen.add(request.path)
        request.reply(documents.get(request.path, ""), 200 if request.path in documents else 403)

    with web_server(answer) as url:
        assert adqlc("run", f"{source}tap+{url}", f"SELECT * FROM {table}").stdout == "id\n5\n"
    assert seen == {*documents, "/tables?detail=max"}
