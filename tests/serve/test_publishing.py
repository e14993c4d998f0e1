"""What `serve` does for someone who publishes data."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import pyvo
from astropy.coordinates import SkyCoord
from astropy.table import Table

from support.program import adqlc, batch
from support.service import example_tables, serving, taplint
from support.tables import assert_valid

ROWS = 30_000
CONES = [(0, 0, 3), (359.5, -20, 2.5), (120, 90, 4), (200, -89, 3), (77, 33, 40), (10, 10, 1e-4)]


@pytest.fixture(scope="module")
def stars():
    random = np.random.default_rng(5)
    dec = np.degrees(np.arcsin(random.uniform(-1, 1, ROWS)))
    return SkyCoord(random.uniform(0, 360, ROWS), dec, unit="deg")


@pytest.fixture(scope="module")
def files(stars, tmp_path_factory):
    """The same stars: plainly, with longitudes from -180; in radians; and in another frame."""
    folder, ids = tmp_path_factory.mktemp("published"), np.arange(ROWS)
    plain = Table({"id": ids, "ra": stars.ra.wrap_at("180d").deg, "dec": stars.dec.deg})
    plain.add_row([-1, -999, -999])
    plain.write(folder / "plain.csv")
    radians = {"ra": stars.ra.to("rad"), "dec": stars.dec.to("rad"), "source_id": ids}
    Table(radians).write(folder / "radians.ecsv")
    galactic = {"name": ids, "glon": stars.galactic.l.deg, "glat": stars.galactic.b.deg}
    Table(galactic).write(folder / "galactic.fits")
    (folder / "nowhere.csv").write_text("n\n1\n")
    adqlc("run", "-t", folder / "plain.csv", "-o", folder / "packed.parquet", "SELECT * FROM plain")
    return [f"--table={path}" for path in sorted(folder.iterdir())]


@pytest.fixture(scope="module")
def service(files):
    with serving(*files) as running:
        yield running


def test_it_lists_its_tables_and_addresses(service):
    lines = [service.process.stdout.readline().strip() for _ in range(5)]
    assert lines[1] == "nowhere: 1 column, 1 row"
    assert lines[3] == f"plain: 3 columns, {ROWS + 1} rows, cone search at {service.url}/scs/plain?"


@pytest.mark.parametrize("table", ["plain", "packed", "radians", "galactic"])
def test_a_cone_search_finds_what_astropy_does(service, stars, table):
    client = pyvo.dal.SCSService(f"{service.url}/scs/{table}?")
    for ra, dec, radius in CONES:
        inside = np.flatnonzero(stars.separation(SkyCoord(ra, dec, unit="deg")).deg <= radius)
        found = client.search((ra, dec), radius)
        ids = found.getcolumn(found.fieldname_with_ucd("ID_MAIN"))
        assert sorted(ids) == sorted(map(str, inside))
        if len(found):
            assert found[0].pos.separation(stars[int(found[0].id)]).arcsec < 0.1


def test_the_documents_of_a_cone_search(service, shared):
    columns = service.ask("/scs/radians?ra=1&dec=2&sr=0")
    assert_valid(columns.body, "VOTable-1.4.xsd")
    assert "<TR>" not in columns.text and columns.headers["Content-Type"].startswith("text/xml")
    assert re.findall(r'ucd="(\w+_MAIN)"', columns.text) == [
        "POS_EQ_RA_MAIN",
        "POS_EQ_DEC_MAIN",
        "ID_MAIN",
    ]
    assert_valid(service.ask("/scs/plain?RA=<").body, "VOTable-1.4.xsd")


@pytest.mark.parametrize(
    "cone", ["RA=1&DEC=91&SR=1", "RA=1&DEC=1", "RA=1&DEC=1&SR=nan", "RA=1)&DEC=1&SR=1"]
)
def test_a_wrong_cone(service, cone):
    assert re.search(
        r'name="Error" value="\w+ must be a number', service.ask(f"/scs/plain?{cone}").text
    )


def test_a_table_with_no_position_has_no_cone_search(service):
    assert service.ask("/scs/nowhere?RA=1&DEC=1&SR=1").status == 404


def test_the_index_of_a_file_loses_no_row(service, files):
    cone = "DISTANCE(ra, dec, 10, 10) < 2"
    queries = [
        f"SELECT id FROM plain WHERE {condition}"
        for condition in (
            f"{cone} OR id < 0",
            f"{cone} OR DISTANCE(ra, dec, 190, -10) < 2",
            f"NOT {cone} AND dec BETWEEN 9 AND 11",
            "DISTANCE(dec, ra / 2, 10, 10) < 2",
            f"{cone} AND id > (SELECT AVG(id) FROM plain)",
            "1 = CONTAINS(POINT(ra, dec), POLYGON(355, 1, 5, 1, 5, 9))",
            "REGION(MOC('3/1-2 4/99'))",
        )
    ]
    queries += [
        "SELECT a.id FROM plain a LEFT JOIN plain b ON a.id = b.id + 1"
        " AND DISTANCE(b.ra, b.dec, 10, 10) < 2 WHERE b.id IS NOT NULL",
        "SELECT source_id FROM radians WHERE DISTANCE(ra, dec, 3, 1) < 2",
    ]
    for expected in batch("run", queries, *files):
        rows = service.sync(expected.query, FORMAT="csv").text.split()[1:]
        assert sorted(map(int, rows)) == sorted(n for n, in expected.rows) != [], expected.query


@pytest.mark.parametrize("memory", ["1GB", "64MB"])
def test_a_file_is_read_only_once(tmp_path, memory):
    path = tmp_path / "t.csv"
    path.write_text("n,pad\n" + f"7,{'x' * 1000}\n" * 40_000)
    with serving("-t", path, "--memory", memory) as service, ThreadPoolExecutor(4) as pool:
        path.write_text("")

        def total(number):
            query = "SELECT SUM(n) + (SELECT m FROM TAP_UPLOAD.u) FROM t"
            return service.sync(query, {"u": f"m\n{number}\n"}, UPLOAD="u,param:u", FORMAT="csv")

        assert [int(r.text.split()[1]) - 280_000 for r in pool.map(total, range(8))] == [*range(8)]
        assert service.sync("SELECT SUM(n) FROM t", FORMAT="csv").text.split()[1] == "280000"
        assert service.sync("SELECT * FROM TAP_UPLOAD.u").refusal == (400, "unknown-table")


def test_a_databases_own_tap_schema(new_database):
    database = new_database("postgres")
    database.sql(
        """CREATE SCHEMA survey; CREATE SCHEMA tap_schema;
        CREATE TABLE survey.stars (id int, alpha float8, delta float8, private int);
        CREATE TABLE survey.private (id int);
        INSERT INTO survey.stars VALUES (1, 0.1, 0.2, 3);
        CREATE TABLE tap_schema.tables AS
          SELECT 'survey' AS schema_name, 'survey.stars' AS table_name, 'Our stars' AS description;
        CREATE TABLE tap_schema.columns (table_name, column_name, datatype, unit, ucd, utype)
        AS VALUES
          ('survey.stars', 'id', 'adql:INTEGER', NULL, 'meta.id;meta.main', 'our:id'),
          ('survey.stars', 'alpha', 'double', 'rad', 'pos.eq.ra;meta.main', NULL),
          ('survey.stars', 'delta', 'double', 'rad', 'pos.eq.dec;meta.main', NULL)"""
    )
    with serving("--db", database.url) as service:
        tables = service.ask("/tap/tables").text
        assert "Our stars" in tables and "our:id" in tables and "private" not in tables
        assert service.sync("SELECT private FROM survey.stars").refusal == (400, "unknown-column")
        query = "SELECT unit FROM TAP_SCHEMA.columns WHERE column_name = 'alpha'"
        assert service.sync(query, FORMAT="csv").text == "unit\nrad\n"
        assert service.ask("/scs/survey.stars?RA=5.73&DEC=11.46&SR=0.01").text.count("<TR>") == 1


def test_obscore_is_declared_and_clean(service, new_database):
    assert "ObsCore" not in service.ask("/tap/capabilities").text
    kinds = {
        "text DEFAULT 'image'": "dataproduct_type obs_collection obs_id obs_publisher_did"
        " access_url access_format target_name o_ucd facility_name instrument_name",
        "text": "s_region pol_states",
        "int DEFAULT 2": "calib_level",
        "bigint": "access_estsize s_xel1 s_xel2 t_xel em_xel pol_xel",
        "float8 DEFAULT 1": "s_ra s_dec s_fov s_resolution t_min t_max t_exptime t_resolution"
        " em_min em_max em_res_power",
    }
    columns = ", ".join(f"{n} {kind}" for kind, names in kinds.items() for n in names.split())
    database = new_database("postgres")
    database.sql(f"CREATE SCHEMA ivoa; CREATE TABLE ivoa.obscore ({columns})")
    database.sql("INSERT INTO ivoa.obscore DEFAULT VALUES")
    with serving("--db", database.url) as archive:
        assert "ivo://ivoa.net/std/ObsCore#core-1.1" in archive.ask("/tap/capabilities").text
        report = taplint(archive, "TMS CAP CPV OBS EXA", "EWFS")
    assert "Errors: 0; Warnings: 1; " in report and "Failures: 0" in report, report
    assert "W-CAP-CULF" in report, "TAPRegExt has no feature type for our own keywords"
    assert "30/30" in report, report


def test_the_examples_that_it_makes_give_rows():
    with serving(*example_tables("optical", "xray")) as service:
        examples = pyvo.dal.TAPService(service.url + "/tap").examples
        assert len(examples) == 6 and all(len(example.execute()) for example in examples)


def test_the_publishers_own_examples(tmp_path):
    query = "SELECT id FROM xray WHERE name <> '<b>'"
    (tmp_path / "good.adql").write_text(f"-- Soft & hard\n{query}\n")
    (tmp_path / "bad.adql").write_text("SELECT flox FROM xray")
    options = [*example_tables("xray"), "--example"]
    with serving(*options, tmp_path / "good.adql") as service:
        assert [e["QUERY"] for e in pyvo.dal.TAPService(service.url + "/tap").examples] == [query]
        assert "Soft &amp; hard" in service.ask("/tap/examples").text
    assert adqlc("serve", *options, tmp_path / "bad.adql", status=1, timeout=60).codes == [
        "unknown-column"
    ]


def test_the_query_log(tmp_path):
    log, query = tmp_path / "queries", "SELECT TOP 2 id\nFROM xray"
    token = {"Authorization": "Bearer sesame"}
    with serving(
        *example_tables("xray"), "--query-log", log, env={"ADQLC_TOKEN": "sesame"}
    ) as service:
        service.sync(query, headers=token)
        service.sync("SELECT flox FROM xray", headers=token)
        service.ask("/scs/xray?RA=150&DEC=2&SR=9", headers=token)
        for path in "/api/check", "/api/run":
            service.ask(path, {"QUERY": query}, headers=token)
        archive = "--archive=X=" + service.node.replace("//", "//me:sesame@")
        adqlc("run", archive, "SELECT MIN(id) FROM X:xray")
        signed_in = service.url.replace("//", "//me:sesame@")
        adqlc("run", "--db", f"tap+{signed_in}/tap?mode=async", "SELECT TOP 3 id FROM xray")
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(line["interface"], line.get("rows", line.get("error"))) for line in lines] == [
        ("sync", 2),
        ("sync", "unknown-column"),
        ("cone", 117),
        ("page", 2),
        ("plan", 1),
        ("async", 3),
    ]
    assert (lines[0]["query"], lines[0]["version"]) == (query, 1)
    assert {line["client"] for line in lines} == {"127.0.0.1"} and "sesame" not in log.read_text()
    missing = ["--query-log", tmp_path / "no/such"]
    assert adqlc("serve", *example_tables("xray"), *missing, status=1, timeout=60).codes == [
        "write-failed"
    ]
