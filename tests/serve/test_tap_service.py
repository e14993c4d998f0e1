"""The TAP service, as astronomers' own clients use it."""

import io

import pytest
import pyvo
from astropy.table import Table

from support.program import adqlc
from support.service import example_tables, serving, taplint
from support.sessions import wait_for
from support.tables import assert_valid, read_with_astropy, rows_of

ENDLESS = "SELECT SUM(a.ra * b.ra * c.ra * d.ra) FROM optical a, optical b, optical c, optical d"
MATCH = "SELECT o.id AS o, x.id AS x FROM optical o, {} x WHERE XMATCH(o, x) < 3 ORDER BY o, x"


@pytest.fixture(scope="module")
def portal():
    """It has the optical catalogue itself, and the X-ray one as an archive."""
    with serving(*example_tables("xray")) as node:
        options = ["--schema=examples/tables.xml", f"--archive=HIGH={node.node}"]
        with serving(*example_tables("optical"), *options) as service:
            yield service


@pytest.fixture(scope="module")
def client(portal):
    return pyvo.dal.TAPService(portal.url + "/tap")


@pytest.fixture(scope="module")
def pairs():
    run = adqlc("run", *example_tables("optical", "xray"), MATCH.format("xray"))
    return [tuple(map(int, row)) for row in run.csv[1:]]


@pytest.mark.parametrize("name", ["HIGH:xray", "high.xray"])
def test_a_federated_match(client, pairs, name):
    assert rows_of(client.run_sync(MATCH.format(name)).to_table()) == pairs and pairs
    assert rows_of(client.run_async(MATCH.format(name)).to_table()) == pairs


@pytest.mark.parametrize("how", ["run_sync", "run_async"])
def test_an_upload(client, how):
    mine = Table({"label": ["é <b>", "none"], "ra": [149.752757, 10.0], "dec": [2.034463, 0.0]})
    query = (
        "SELECT m.label, o.id, o.ra FROM TAP_UPLOAD.mine m JOIN optical o"
        " ON DISTANCE(m.ra, m.dec, o.ra, o.dec) < 0.0001"
    )
    result = getattr(client, how)(query, uploads={"mine": mine}).to_table()
    assert rows_of(result) == [("é <b>", 1, 149.752757)] and result["ra"].unit == "deg"


def test_tables_are_listed_alike_in_both_ways(client):
    listed = {table.name: [column.name for column in table.columns] for table in client.tables}
    assert listed["HIGH.xray"][:2] == ["id", "ra"] and '"size"' in listed["TAP_SCHEMA.columns"]
    query = "SELECT table_name, column_name FROM TAP_SCHEMA.columns"
    rows = rows_of(client.run_sync(query).to_table())
    assert sorted(rows) == sorted((t, c) for t, columns in listed.items() for c in columns)


def test_an_error_has_its_place(client):
    for run in (client.run_sync, client.run_async):
        with pytest.raises(pyvo.dal.DALQueryError):
            run("SELECT paralax FROM optical")
    with pytest.raises(pyvo.dal.DALQueryError, match="column 8.*did you mean parallax"):
        client.run_sync("SELECT paralax FROM optical")


@pytest.mark.parametrize("most, overflows", [(0, True), (116, True), (117, False)])
def test_maxrec(portal, most, overflows):
    reply = portal.sync("SELECT * FROM HIGH.xray", maxrec=most)
    assert (reply.text.count("<TR>"), "OVERFLOW" in reply.text) == (most, overflows)


@pytest.mark.parametrize(
    "name, kind", [("csv", "ascii.csv"), ("fits", "fits"), ("votable/b2", "votable")]
)
def test_formats(portal, name, kind):
    reply = portal.sync("SELECT TOP 2 id FROM optical ORDER BY id", RESPONSEFORMAT=name)
    assert rows_of(read_with_astropy(io.BytesIO(reply.body), format=kind)) == [(1,), (2,)]


def test_a_long_query_and_a_bare_equals_sign(portal):
    query = f"SELECT COUNT(*) FROM optical WHERE id=id AND id IN ({'0,' * 9000}1)"
    reply = portal.ask("/tap/sync", body=f"lang=ADQL&format=csv&query={query}")
    assert reply.text.split()[1] == "1"


@pytest.mark.parametrize(
    "form",
    [{"LANG": "SQL"}, {"QUERY": ""}, {"FORMAT": "pdf"}, {"MAXREC": "-1"}, {"UPLOAD": "t,param:t"}],
)
def test_a_wrong_parameter(portal, form):
    reply = portal.sync("SELECT * FROM optical", **form)
    assert reply.refusal == (400, "bad-request") and 'value="ERROR"' in reply.text


def test_a_job_can_be_aborted_and_deleted(portal, client):
    job = client.submit_job(ENDLESS)
    job.execution_duration = 10**6
    assert (job.phase, job.execution_duration.sec) == ("PENDING", 600)
    assert job.run().phase == "EXECUTING" and portal.running_jobs() == 1
    assert job.abort().phase == "ABORTED"
    wait_for(lambda: portal.running_jobs() == 0)
    path = job.url.removeprefix(portal.url)
    job.delete()
    assert portal.ask(path).status == 404


def test_documents_are_valid(portal, shared):
    job = portal.ask("/tap/async", {"LANG": "ADQL", "QUERY": "<&>", "PHASE": "RUN"})
    path = job.headers["Location"].removeprefix(portal.url)
    assert_valid(portal.ask(path + "?WAIT=30").body, "UWS-1.1.xsd")
    assert_valid(portal.ask(path + "/error").body, "VOTable-1.4.xsd")
    assert_valid(portal.ask("/tap/async").body, "UWS-1.1.xsd")
    assert_valid(portal.ask("/tap/availability").body, "VOSIAvailability-1.0.xsd")
    assert "<form>XMATCH</form>" in portal.ask("/tap/capabilities").text


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_our_own_client_fetches_all_past_the_limit(mode):
    query = "SELECT x.id, o.kind FROM xray x JOIN optical o ON o.id < 4"
    tables = example_tables("xray", "optical")
    with serving(*tables[:2], "--max-rows=100") as service:
        run = adqlc("run", "--db", f"tap+{service.url}/tap?mode={mode}", *tables[2:], query)
    assert sorted(run.csv) == sorted(adqlc("run", *tables, query).csv)


def test_taplint_finds_no_error(portal):
    report = taplint(portal, "TMV TME TMS TMC CPV CAP AVV QGE QPO QAS UWS MDQ UPL EXA", "EF")
    assert "Errors: 0; Failures: 0" in report, report
