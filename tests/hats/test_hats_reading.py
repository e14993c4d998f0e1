"""Catalogues on disk and on a web server: what is read, what is left unread, and damage."""

import re
import shutil
from contextlib import contextmanager
from urllib.parse import unquote

import numpy as np
import pytest
from support.catalogues import NAMES, SURVEYS, in_order, partitions_of, write_hats
from support.peers import with_pyarrow
from support.program import adqlc, batch
from support.web import web_server

CONE = "DISTANCE(ra, dec, 45, 0) < 0.02"
CONDITIONS = [
    CONE,
    "CONTAINS(POINT(ra, dec), CIRCLE(0, 90, 3)) = 1",
    "CONTAINS(POINT(ra, dec), POLYGON(350, -20, 20, -20, 5, 30)) = 1",
    "CONTAINS(POINT('ICRS', ra, dec), CIRCLE('GALACTIC', 0, 0, 25)) = 1",
    "CONTAINS(POINT(ra, dec), MOC('1/3 2/100-120')) = 1",
    f"{CONE} OR DISTANCE(ra, dec, 200, -40) < 15",
    f"{CONE} OR mag < 11",
    f"NOT {CONE} AND id BETWEEN 10100 AND 10200",
    "id IN (10005, 11000) OR 19.9 <= mag",
    "1 = 1",
]


@contextmanager
def served(folder, takes_ranges=True):
    """Gives the folder's URL, and a list of the path and the size of each reply."""
    replies = []

    def answer(request):
        path = folder / unquote(request.path)[1:]
        if not path.is_file():
            return request.reply(status=404)
        body, size = path.read_bytes(), path.stat().st_size
        asked = re.fullmatch(r"bytes=(\d*)-(\d*)", request.headers.get("Range", ""))
        if not asked or not takes_ranges:
            replies.append((request.path, size))
            return request.reply(body)
        first = int(asked[1]) if asked[1] else max(size - int(asked[2]), 0)
        body = body[first : int(asked[2]) + 1 if asked[1] else None]
        replies.append((request.path, len(body)))
        request.reply(body, 206, Content_Range=f"bytes {first}-{first + len(body) - 1}/{size}")

    with web_server(answer) as url:
        yield url, replies


def answers_from(location, *options):
    queries = [f"SELECT {', '.join(NAMES)} FROM t WHERE {condition}" for condition in CONDITIONS]
    return [in_order(a.rows) for a in batch("run", queries, "-t", f"t={location}", *options)]


@pytest.fixture(scope="module")
def plain(surveys):
    answers = answers_from(surveys / "a.csv")
    assert all(answers) and len(answers[-1]) == len(SURVEYS["a"]["id"])
    return answers


@pytest.mark.parametrize("name", ["a", "a/", "a_lsdb", "a_lsdb/a"])
def test_a_catalogue_has_the_rows_of_its_source(lsdb_surveys, plain, name):
    assert answers_from(f"{lsdb_surveys}/{name}") == plain


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_on_a_web_server(lsdb_surveys, plain, takes_ranges):
    with served(lsdb_surveys, takes_ranges) as (url, _):
        assert answers_from(f"{url}/a_lsdb") == plain


def test_in_a_database(surveys, plain, new_database):
    assert answers_from(surveys / "a", "--db", new_database("postgres").url) == plain


def test_from_python_and_from_a_saved_plan(surveys, tmp_path, plain):
    query = f"SELECT id FROM t WHERE {CONE}"
    with_pyarrow(
        f"import adqlc; assert len(adqlc.run({query!r}, {{'t': 'a'}})) == {len(plain[0])}", surveys
    )
    (tmp_path / "plan.xml").write_text(adqlc("plan", "-t", "t=a", query, cwd=surveys).stdout)
    assert len(adqlc("run", "--plan", tmp_path / "plan.xml").csv) - 1 == len(plain[0])


def test_planning_reads_no_partition_and_a_cone_only_its_own(surveys):
    with served(surveys) as (url, replies):
        join = "SELECT a.id FROM a, b WHERE DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.001"
        adqlc("plan", "-t", f"a={url}/a", "-t", f"b={url}/b", join)
        assert replies and not any("Npix" in path for path, _ in replies)
        adqlc("run", "-t", f"t={url}/a", "SELECT id FROM t WHERE DISTANCE(ra, dec, 200, 20) < 1")
    assert len({path for path, _ in replies if "Npix" in path}) == 1


def test_only_the_row_groups_and_columns_that_are_needed_are_fetched(tmp_path):
    script = """
        rng = np.random.default_rng(1)
        columns = {"ra": rng.uniform(44, 46, 900_000), "dec": rng.uniform(29, 31, 900_000)}
        columns |= {name: rng.random(900_000) for name in "uvwxyz"}
        pq.write_table(pa.table(columns), "t.parquet")
    """
    with_pyarrow(script, tmp_path)
    write_hats(tmp_path / "t.parquet", tmp_path / "t", 10**6)
    whole = sum(path.stat().st_size for path in partitions_of(tmp_path / "t"))
    cone = "SELECT * FROM t WHERE DISTANCE(ra, dec, 45.5, 30.2) < 0.01"
    with served(tmp_path) as (url, replies):
        for query, share in (cone, 0.3), ("SELECT MAX(w) FROM t", 0.13):
            replies.clear()
            found = adqlc("run", "-t", f"t={url}/t", query).csv[1:]
            plain = adqlc("run", "-t", f"t={tmp_path}/t.parquet", query).csv[1:]
            assert found and sorted(row[:8] for row in found) == sorted(plain)
            assert sum(size for _, size in replies) < share * whole


def cut_short(path, other):
    path.write_bytes(path.read_bytes()[:-20])


def overwritten(path, other):
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + bytes(np.arange(3000, dtype=np.uint8)) + whole[3004:])


DAMAGE = {
    "missing": lambda path, other: path.unlink(),
    "empty": lambda path, other: path.write_bytes(b""),
    "cut short": cut_short,
    "overwritten": overwritten,
    "of another cell": lambda path, other: shutil.copy(other, path),
    "with no rows": lambda path, other: shutil.copy(path.parents[2] / "_common_metadata", path),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_partition_is_named(surveys, tmp_path, damage):
    copy = shutil.copytree(surveys / "a", tmp_path / "a")
    partitions = partitions_of(copy)
    DAMAGE[damage](partitions[0], partitions[-1])
    join = "SELECT * FROM a JOIN b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.001"
    with served(tmp_path) as (url, _):
        for location, query in (copy, "SELECT * FROM a"), (copy, join), (f"{url}/a", join):
            tables = ["-t", f"a={location}", "-t", f"b={surveys}/b", "--partition-rows=2000"]
            refused = adqlc("run", *tables, "-o", tmp_path / "out.csv", query, status=1)
            assert str(partitions[0].relative_to(copy)) in refused.stderr
            assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "file, text, cause",
    [
        ("partition_info.csv", "Norder,Npix\n0,1\n1,5\n", "overlap"),
        ("partition_info.csv", "Norder,Npix\n0,12\n", "row 1 is no HEALPix cell"),
        ("partition_info.csv", "x,y\n0,1\n", "Norder and Npix"),
        ("partition_info.csv", "Norder,Npix\n", "is not in partition_info.csv"),
        ("hats.properties", "hats_col_ra=ra\n", "lacks hats_nrows"),
        ("hats.properties", "hats_nrows=5\rhats_col_ra=ra\rhats_col_dec=dec", "hats_nrows is 5"),
        ("hats.properties", "hats_nrows=5\nhats_col_ra=name\n", "hats_col_ra"),
        ("hats.properties", "hats_nrows=5\ndataproduct_type=margin\n", "the margin of"),
    ],
)
def test_a_bad_description_is_refused(surveys, tmp_path, file, text, cause):
    copy = shutil.copytree(surveys / "a", tmp_path / "a")
    (copy / file).write_text(text)
    refused = adqlc("run", "-t", f"t={copy}", "SELECT id FROM t", status=1)
    assert refused.codes == ["bad-catalogue"] and cause in refused.stderr


def test_a_list_that_is_cut_short_loses_no_rows(surveys, tmp_path):
    join = "SELECT COUNT(*) FROM a JOIN b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.001"
    copy = shutil.copytree(surveys / "b", tmp_path / "b")
    with served(tmp_path) as (url, _):
        for cut, location in (copy / "margin", copy), (copy, f"{url}/b"):
            lines = (cut / "partition_info.csv").read_text().splitlines(keepends=True)
            (cut / "partition_info.csv").write_text("".join(lines[:-3]))
            tables = ["-t", f"a={surveys}/a", "-t", f"b={location}", "--partition-rows=2000"]
            query = join if location == copy else "SELECT COUNT(*) FROM b"
            assert adqlc("run", *tables, query, status=1).codes == ["bad-catalogue"]


def test_stale_statistics_lose_no_pairs(surveys, tmp_path):
    for name, factor in ("small", 1), ("large", 300):
        query = f"SELECT id, ra, dec, err * {factor} AS err FROM t"
        write_hats(surveys / "b.csv", tmp_path / name, 100, query)
    tables = ["-t", f"a={surveys}/a", "-t", f"b={tmp_path}/large", "--sigma=a=1", "--sigma=b=err"]
    query = "SELECT COUNT(*) FROM a, b WHERE XMATCH(a, b) < 3.5"
    whole = adqlc("run", *tables, query).csv
    shutil.copy(tmp_path / "small/dataset/_metadata", tmp_path / "large/dataset")
    assert adqlc("run", *tables, "--partition-rows=1000", query).csv == whole
