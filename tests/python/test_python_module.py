import doctest
import json
import os
import pickle
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import MaskedColumn, QTable, Table
from astropy.time import Time

from support import ROOT
from support.federations import archive, write_federation
from support.program import ADQLC
from support.sessions import sessions, wait_for
from support.tap_doubles import FAMILIES, tap_double

sys.path.insert(0, str(Path(ADQLC).parent / "python"))

import adqlc as module  # noqa: E402

FEDERATED = "SELECT o.id, x.id FROM Optical:sources o, XRay:sources x WHERE XMATCH(o, x) < 3.5"


def test_the_manuals_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert result.attempted > 0 and result.failed == 0


def test_the_tree():
    tree = module.parse("select distinct a\nfrom t")
    (select,) = module.find("//select", tree)
    assert (tree.kind, select.flags, select.children[-1].line) == ("script", ["distinct"], 2)
    assert module.parse(str(tree)) == tree != module.parse("SELECT a FROM t")
    assert module.find("count(//column)", tree) == ["1"]


def test_any_node_can_be_searched():
    (where,) = module.find("//where", "SELECT a FROM t\nWHERE b < 1")
    (column,) = module.find("//column", where)
    assert (str(column), column.line) == ("b", 2)
    assert module.find("/where", where) == [where]


def test_a_leap_second_is_refused_by_name():
    leap = Time(["2016-12-31T23:59:60"])
    with pytest.raises(module.AdqlError, match="column seen .* leap second"):
        module.run("SELECT * FROM t", {"t": Table({"seen": leap})})
    atomic = Table({"seen": Time(["2017-01-01T00:00:40"], scale="tai")})
    assert module.run("SELECT * FROM t", {"t": atomic})["seen"][0] == "2017-01-01T00:00:03"


def test_text_that_is_not_utf8_is_refused_by_name(tmp_path):
    with closing(sqlite3.connect(tmp_path / "t.db")) as database:
        database.executescript("CREATE TABLE t (name TEXT); INSERT INTO t VALUES (x'e9' || '')")
    latin1 = os.fsdecode(b"\xe9")
    for options in (
        {"tables": {"t": Table({"name": [b"\xe9"]})}},
        {"tables": {"t": Table({"name": [latin1]})}},
        {"db": f"sqlite:{tmp_path}/t.db"},
    ):
        with pytest.raises(module.AdqlError, match="name.* UTF-8"):
            module.run("SELECT name FROM t", **options)
    with pytest.raises(module.AdqlError, match="the query is not UTF-8"):
        module.parse(f"SELECT '{latin1}' FROM t")


def test_a_file_may_have_any_name(tmp_path):
    path = tmp_path / os.fsdecode(b"\xe9.csv")
    with pytest.raises(module.AdqlError, match=r"xe9\.csv"):
        module.run("SELECT n FROM t", {"t": path})
    path.write_text("n\n7\n")
    assert module.run("SELECT n FROM t", {"t": path})["n"].tolist() == [7]


def test_a_plan_has_only_the_known_formats():
    with pytest.raises(ValueError, match="xml, text, json, svg"):
        module.plan(FEDERATED, format="pdf", federation=ROOT / "examples/federation.xml")


def test_faults_are_exceptions_and_warnings():
    with pytest.raises(module.AdqlError, match="did you mean parallax") as caught:
        module.run("SELECT paralax FROM o", {"o": ROOT / "examples/optical.csv"})
    assert [(d.code, d.line, d.column) for d in caught.value.diagnostics] == [
        ("unknown-column", 1, 8)
    ]
    with pytest.raises(module.AdqlError, match="missing.csv"):
        module.run("SELECT 1 FROM o", {"o": "missing.csv"})
    with pytest.raises(module.AdqlError):
        module.parse("SELECT a FROM t LIMIT 1", strict=True)
    with pytest.warns(module.AdqlWarning, match="own_function"):
        module.translate("SELECT own_function(a) FROM t", "postgres")


def test_a_table_comes_back_as_it_went():
    table = Table()
    table["id"] = [2**62 + 1, -(2**63), 3]
    table["small"] = MaskedColumn(np.array([1, 2, 3], "int16"), mask=[0, 1, 0])
    table["pm"] = np.array([0.1, 1e-300, -2.5]) * u.mas / u.yr
    table["mag"] = MaskedColumn(np.array([12.3, 0, 1], "float32"), mask=[0, 0, 1])
    table["name"] = MaskedColumn(["Éta 星", "it's <b>", "x"], mask=[0, 0, 1])
    table["good"] = [True, False, True]
    table["id"].meta["ucd"] = "meta.id"
    result = module.run("SELECT * FROM t", {"t": table})
    for name in table.colnames:
        assert result[name].tolist() == table[name].tolist()
        assert (result[name].unit, result[name].meta) == (table[name].unit, table[name].meta)
    assert [c.dtype for c in result.itercols()] == [c.dtype for c in table.itercols()]
    assert len(module.run("SELECT * FROM t", {"t": table[:0]})) == 0


def test_other_kinds_of_column():
    table = QTable({"ra": [1.0] * u.rad, "bytes": [b"ab"], "flags": np.array([200], "uint8")})
    table["seen"] = np.array(["2021-01-14T11:25"], "datetime64[s]")
    table["spectrum"] = [[0.5, 2.0]]
    query = "SELECT IN_UNIT(ra, 'deg'), bytes, flags, seen, spectrum, POINT(1, 2) FROM t"
    degrees, text, flags, seen, spectrum, point = module.run(query, {"t": table})[0]
    assert degrees == pytest.approx(np.degrees(1))
    assert (text, flags, seen) == ("ab", 200, "2021-01-14T11:25:00")
    assert (list(spectrum), list(point)) == ([0.5, 2.0], [1.0, 2.0])
    ids = Table({"id": np.array([2**64 - 1, 5, 2**63], "uint64")})
    ordered = module.run("SELECT id FROM t ORDER BY id", {"t": ids})["id"]
    assert ordered.dtype == "uint64" and ordered.tolist() == [5, 2**63, 2**64 - 1]


def test_arrays_keep_their_shape_and_masks():
    grid = np.ma.masked_equal(np.arange(12).reshape(2, 2, 3), 4)
    table = Table({"grid": grid, "flags": [[True, False], [False, True]]})
    result = module.run("SELECT * FROM t", {"t": table})
    assert [cell.tolist() for cell in result["grid"]] == grid.tolist()
    assert result["flags"][0].dtype == bool and result["flags"][0].tolist() == [True, False]


def test_numbers_beside_a_word_are_not_sorted_by_spelling():
    table = Table({"mag": np.array([9.5, ">20", 10.1], object)})
    with pytest.raises(module.AdqlError, match="by spelling"):
        module.run("SELECT MIN(mag) FROM t", {"t": table})


def test_numbers_stay_numbers_however_numpy_holds_them():
    table = Table({"n": [10, None, 9], "x": [10.5, None, 9]})
    table["from_fits"] = np.array([2**63 - 1, 1, 2], ">u8")
    table["wide"] = np.array([1.5, 1, 0], np.longdouble)
    query = "SELECT MAX(n), MAX(x), MAX(from_fits), MAX(wide), COUNT(n) FROM t"
    result = module.run(query, {"t": table})
    assert [c.tolist() for c in result.itercols()] == [[10], [10.5], [2**63 - 1], [1.5], [2]]
    ragged = Table({"v": np.array([np.arange(2000.0), np.ones(1)], object)})
    rows = module.run("SELECT v FROM t", {"t": ragged})["v"]
    assert [row.tolist() for row in rows] == [list(range(2000)), [1]]
    for refused in (Table({"v": [1j]}), Table({"v": np.array([1], "m8[s]")}), [1]):
        with pytest.raises(TypeError, match="column v|astropy Table"):
            module.run("SELECT v FROM t", {"t": refused})


def test_an_error_passes_between_processes():
    with pytest.raises(module.AdqlError) as caught:
        module.parse("SELECT")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_table_in_memory_joins_a_database(new_database):
    database = new_database("postgres")
    database.create_table("stars", "id bigint, ra double, dec double", [(1, 10, 20), (2, 30, 40)])
    mine = Table({"ra": [30.0001], "dec": [40.0]})
    query = "SELECT s.id FROM mine m, {}stars s WHERE XMATCH(m, s) < 3"
    options = {"tables": {"mine": mine}, "sigma": {"mine": 1, "stars": 1}}
    assert module.run(query.format(""), db=database.url, **options)["id"].tolist() == [2]
    archives = {"A": database.url}
    assert module.run(query.format("A:"), archives=archives, **options)["id"].tolist() == [2]


def test_a_federation_gives_what_the_program_does(adqlc):
    federation = ROOT / "examples/federation.xml"
    printed = adqlc("run", "--federation", federation, FEDERATED).csv[1:]
    rows = module.run(FEDERATED, federation=federation).iterrows()
    assert sorted([str(o), str(x)] for o, x in rows) == sorted(printed) != []
    planned = adqlc("plan", "--format", "json", "--federation", federation, FEDERATED).stdout
    assert json.loads(module.plan(FEDERATED, format="json", federation=federation)) == json.loads(
        planned
    )


def test_a_well_known_archive_is_matched_but_not_fetched_whole(tmp_path, monkeypatch):
    rows = [(n, n / 100, 5.0, 12.0, 0.1, "g") for n in range(3000)]
    mine = Table({"ra": [0.07, 300.0], "dec": [5.0, 5.0]})
    match = "SELECT s.id FROM m JOIN IRSA:fp_psc s ON DISTANCE(m.ra, m.dec, s.ra, s.dec) < 0.001"
    with tap_double(FAMILIES["IRSA"], rows) as double:
        known = write_federation(tmp_path / "known.xml", archive("IRSA", double.url))
        monkeypatch.setenv("ADQLC_ARCHIVES", str(known))
        assert list(module.run(match, {"m": mine}, max_fetch=100)["id"]) == [7]
        with pytest.raises(module.AdqlError, match="large-fetch"):
            module.run("SELECT id FROM IRSA:fp_psc", max_fetch=100)
        assert len(module.run("SELECT id FROM IRSA:fp_psc", max_fetch="all")) == 3000


def test_dicts_and_structured_arrays():
    columns = {"n": [2, 1], "x": np.array([0.5, 1.5]), "name": ["b", "a"]}
    for table in columns, Table(columns).as_array():
        assert [*module.run("SELECT * FROM t ORDER BY n", {"t": table})[0]] == [1, 1.5, "a"]


def test_sky_coordinates_in_any_frame():
    stars = SkyCoord([10, 200], [20, -40], unit="deg")
    pairs = module.match(stars.galactic, stars[::-1].fk4, 1 * u.mas)
    assert sorted(pairs["index", "index_2"].iterrows()) == [(0, 1), (1, 0)]
    named = module.match(Table({"name": ["x", "y"], "place": stars}), stars[1], "1mas")
    assert [*named["name", "place_ra", "index"][0]] == ["y", 200, 0]


def test_sky_coordinates_move_by_their_proper_motion():
    motion = {"pm_ra_cosdec": [1] * u.arcsec / u.yr, "pm_dec": [0] * u.mas / u.yr}
    now = SkyCoord([10] * u.deg, [60] * u.deg, obstime=Time("J2016"), **motion)
    then = SkyCoord(10 - 32 / 3600, 60, unit="deg", obstime=Time("J2000"))
    assert module.match(now, then, 60)["separation"].tolist() == pytest.approx([0], abs=0.01)


def test_a_radial_velocity_is_no_proper_motion():
    stars = SkyCoord([1] * u.deg, [2] * u.deg, radial_velocity=[3] * u.km / u.s)
    assert module.run("SELECT * FROM t", {"t": stars}).colnames == ["index", "ra", "dec"]


def test_a_setting_is_text_or_a_tuple():
    table = {"x": [1.0], "y": [2.0]}
    position = {"a": "x,y", "b": ("x", "y")}
    assert list(module.match(table, table, 1, position=position)["separation"]) == [0]
    with pytest.raises(TypeError, match="sigma is a dict"):
        module.match(table, table, "3sigma", sigma=1)


def test_match_gives_what_the_program_does(adqlc):
    xray, federation = ROOT / "examples/xray.csv", ROOT / "examples/federation.xml"
    options = ["--within=3sigma", "--find=best", "--join=all1", "--sigma=a=2", "--sigma=b=0.5"]
    run = adqlc("match", xray, "Optical:sources", "--federation", federation, *options)
    keywords = {"find": "best", "join": "all1", "sigma": {"a": 2, "b": 0.5}}
    table = module.match(xray, "Optical:sources", "3sigma", federation=federation, **keywords)
    assert table.colnames == run.csv[0] and table["separation"].unit == "arcsec"
    partners = [
        [str(a), "" if b is None else str(b)] for a, b in table["id", "id_2"].as_array().tolist()
    ]
    assert sorted(partners) == sorted([row[0], row[7]] for row in run.csv[1:])
    with pytest.raises(module.AdqlError, match="choose from all, best"):
        module.match(xray, xray, 1, find="nearest")


def test_a_connection_loads_a_file_once_and_streams(tmp_path):
    (tmp_path / "t.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(100_000)))
    with module.connect({"t": tmp_path / "t.csv", "mine": {"k": [2, 3]}}) as connection:
        assert connection.run("SELECT COUNT(*) FROM t")[0][0] == 100_000
        (tmp_path / "t.csv").write_text("")
        with pytest.raises(module.AdqlError, match="unknown-column"):
            connection.run("SELECT m FROM t")
        parts = list(connection.stream("SELECT n * k AS p FROM t, mine", rows=30_000))
        assert len(parts) > 4 and sum(part["p"].sum() for part in parts) == 5 * sum(range(100_000))
        endless = connection.stream("SELECT a.n FROM t a, t b, t c", rows=10)
        assert len(next(endless)) >= 10
        endless.close()
        assert connection.run("SELECT MAX(n) FROM t")[0][0] == 99_999
    with pytest.raises(module.AdqlError, match="closed"):
        connection.run("SELECT n FROM t")


def test_a_connection_keeps_its_session(new_database):
    database = new_database("postgres")
    database.create_table("t", "n integer", [(1,)])
    with module.connect(db=database.url, udfs=["pg_backend_pid() -> INTEGER"]) as connection:
        first, second = (connection.run("SELECT pg_backend_pid() FROM t")[0][0] for _ in "12")
        assert [first] == [second] == sessions(database)
    wait_for(lambda: not sessions(database))


def test_a_plan_is_a_picture_in_a_notebook():
    options = {"federation": ROOT / "examples/federation.xml"}
    assert module.plan(FEDERATED, **options)._repr_svg_() == module.plan(
        FEDERATED, format="svg", **options
    )


def test_the_version_is_the_programs(adqlc):
    assert adqlc("--version").stdout == f"adqlc {module.__version__}\n"


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(module.AdqlWarning) as caught:
        module.run("SELECT MIN(DISTANCE(a, b)) FROM t a, t b", {"t": {"ra": [1.0], "dec": [2.0]}})
    assert caught[0].filename == __file__
