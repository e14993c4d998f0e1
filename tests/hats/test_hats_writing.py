"""Catalogues that we write: LSDB takes them, and they appear whole or not at all."""

import shutil
import subprocess
import time

import numpy as np
import pytest
from support.catalogues import SURVEYS, partitions_of, separations, write_hats
from support.peers import with_lsdb
from support.program import ADQLC, adqlc

MANY = "SELECT a.id, a.ra, a.dec, b.name FROM t AS a, t AS b WHERE b.id < 10400"


def test_lsdb_and_the_validator_accept_them(surveys):
    script = """
        import numpy as np
        from hats.io.validation import is_valid_catalog, is_valid_collection
        from hats.pixel_math import compute_spatial_index

        for name in "ab":
            assert is_valid_catalog(name, strict=True) and is_valid_collection(name, strict=True)
            assert is_valid_catalog(f"{name}/margin", strict=True)
        a, b = lsdb.open_catalog("a"), lsdb.open_catalog("b", margin_cache="b/margin")
        rows = a.compute()
        index = compute_spatial_index(rows["ra"].to_numpy(), rows["dec"].to_numpy())
        assert rows.index.is_monotonic_increasing and np.mean(rows.index == index) > 0.99
        pairs = a.crossmatch(b, radius_arcsec=8, n_neighbors=50, require_right_margin=True)
        print(len(rows), len(a.cone_search(45, 0, 60).compute()), len(pairs.compute()))
    """
    a = SURVEYS["a"]
    in_cone = (np.hypot(a["ra"] - 45, a["dec"]) < 1 / 60).sum()
    wanted = [len(a["id"]), in_cone, (separations("a", "b") < 8).sum()]
    assert with_lsdb(script, surveys).split()[-3:] == list(map(str, wanted))


def test_a_join_is_placed_by_its_first_position_and_keeps_its_units(surveys, tmp_path):
    apart = "DISTANCE(a.ra, a.dec, b.ra, b.dec)"
    query = f"SELECT *, IN_UNIT({apart}, 'arcsec') AS d FROM a, b WHERE {apart} < 0.001"
    tables = ["-t", f"a={surveys}/a", "-t", f"b={surveys}/b"]
    adqlc("run", *tables, "--format=hats", "-o", tmp_path / "ab", query)
    assert "hats_col_ra=ra\n" in (tmp_path / "ab" / "hats.properties").read_text()
    again = adqlc("run", "-t", f"t={tmp_path}/ab", "SELECT IN_UNIT(d, 'deg') FROM t")
    assert len(again.csv) == len(adqlc("run", *tables, query).csv) > 100


def test_a_result_larger_than_memory(surveys, tmp_path):
    options = ["--memory=64MB", "--format=hats", "-o", tmp_path / "t"]
    adqlc("run", "-t", f"t={surveys}/a.csv", *options, MANY)
    found = adqlc("run", "-t", f"t={tmp_path}/t", "SELECT COUNT(*), SUM(id) FROM t").csv[1]
    assert found == [str(400 * len(SURVEYS["a"]["id"])), str(400 * SURVEYS["a"]["id"].sum())]
    assert len(partitions_of(tmp_path / "t")) > 12


def test_no_rows(surveys, tmp_path):
    write_hats(surveys / "a.csv", tmp_path / "t", 100, "SELECT * FROM t WHERE mag < 0")
    assert adqlc("run", "-t", f"t={tmp_path}/t", "SELECT COUNT(*) FROM t").csv[1] == ["0"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "query, cause",
    [
        ("SELECT id, mag FROM t", "no equatorial position"),
        ("SELECT ra, CASE WHEN id < 11000 THEN dec END AS dec FROM t", "row 1001 has no position"),
    ],
)
def test_a_failure_leaves_the_old_catalogue(surveys, tmp_path, query, cause):
    shutil.copytree(surveys / "c", tmp_path / "t")
    before = contents(tmp_path)
    options = ["--format=hats", "-o", tmp_path / "t"]
    refused = adqlc("run", "-t", f"t={surveys}/a.csv", *options, query, status=1)
    assert refused.codes == ["cannot-write-hats"] and cause in refused.stderr
    assert contents(tmp_path) == before


def test_only_a_catalogue_of_ours_is_replaced(surveys, tmp_path):
    target = shutil.copytree(surveys / "c", tmp_path / "t")
    write_hats(target, target, 10**6, "SELECT * FROM t WHERE id = 30001")
    assert len(partitions_of(target)) == 1
    (target / "notes.txt").write_text("mine")
    arguments = ["run", "-t", f"t={surveys}/a.csv", "--format=hats", "SELECT * FROM t"]
    for output in ["-o", target], ["-o", target / "notes.txt"], []:
        assert adqlc(*arguments, *output, status=1).codes == ["cannot-write-hats"]
    assert (target / "notes.txt").read_text() == "mine"


def test_a_killed_run_leaves_nothing(surveys, tmp_path):
    options = ["--format=hats", "--partition-rows=2000", "-o", tmp_path / "t"]
    with subprocess.Popen([ADQLC, "run", "-t", f"t={surveys}/a.csv", *options, MANY]) as process:
        while not list(tmp_path.glob(".*/draft/dataset/Norder=*")):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    for _ in range(200):
        time.sleep(0.05 if any(tmp_path.iterdir()) else 0)
    assert list(tmp_path.iterdir()) == []


def test_the_position_that_a_table_states_is_kept(tmp_path):
    (tmp_path / "t.csv").write_text("ra,dec,alpha,delta\n1,2,30,40\n")
    options = ["--format=hats", "SELECT * FROM t"]
    adqlc("run", "-t", "t.csv", "--position=t=alpha,delta", "-o", "first", *options, cwd=tmp_path)
    adqlc("run", "-t", "t=first", "-o", "second", *options, cwd=tmp_path)
    assert "hats_col_ra=alpha\n" in (tmp_path / "second/hats.properties").read_text()


def test_a_file_deep_inside_a_catalogue_keeps_it_from_being_replaced(surveys, tmp_path):
    write_hats(surveys / "c.csv", tmp_path / "c", 700)
    (tmp_path / "c/dataset/mine.txt").write_text("keep")
    options = ["-t", surveys / "c.csv", "--format=hats", "-o", tmp_path / "c", "SELECT * FROM c"]
    assert adqlc("run", *options, status=1).codes == ["cannot-write-hats"]
