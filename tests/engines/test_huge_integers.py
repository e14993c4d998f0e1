"""Integers up to 2^64 - 1 stay exact, wherever they are stored and whatever they pass through."""

import json

import pytest
from astropy.table import Table
from support.program import adqlc, batch
from support.service import serving

MOST = 2**64 - 1
IDS = [7, 1237648720693755918, 1237648720693755919, 2**63 - 1, 2**63, 10**19, MOST - 1, MOST]
ROWS = [*((key, n) for n, key in reversed(list(enumerate(IDS)))), (None, 8)]
STORES = [
    ("postgres", "numeric"),
    ("postgres", "numeric(20, 0)"),
    ("mariadb", "bigint unsigned"),
    ("mysql", "bigint unsigned"),
    ("mysql", "decimal(20, 0)"),
]
WANTED = {
    "SELECT id FROM t ORDER BY id": [*IDS, None],
    **{f"SELECT n FROM t WHERE id = {key}": [n] for n, key in enumerate(IDS)},
    f"SELECT n FROM t WHERE id = '{MOST}'": [7],
    f"SELECT n FROM t WHERE id > {2**63} ORDER BY n": [5, 6, 7],
    f"SELECT n FROM t WHERE id BETWEEN -1 AND {2**63 - 1} ORDER BY n": [0, 1, 2, 3],
    f"SELECT n FROM t WHERE id IN (7, {MOST - 1}) ORDER BY n": [0, 6],
    f"SELECT n FROM t WHERE id IN (1.5, {MOST - 1}, {IDS[1]}) ORDER BY n": [1, 6],
    f"SELECT n FROM t WHERE id BETWEEN 7.5 AND {IDS[1]}": [1],
    "SELECT n FROM t WHERE id > 1.5e19 ORDER BY n": [6, 7],
    "SELECT n FROM t WHERE id IN (SELECT MAX(id) FROM t)": [7],
    "SELECT COUNT(*) FROM t AS a JOIN t AS b ON a.id = b.id": [8],
    "SELECT COUNT(*) FROM (SELECT id FROM t GROUP BY id) AS q": [9],
    "SELECT COUNT(*) FROM (SELECT id FROM t UNION SELECT -n FROM t) AS q": [18],
    "SELECT COALESCE(id, -1) FROM t WHERE n > 6 ORDER BY n": [MOST, -1],
    f"SELECT NULLIF(id, {MOST}) FROM t WHERE n IN (6, 7) ORDER BY n": [MOST - 1, None],
    "SELECT CAST(id AS VARCHAR) FROM t WHERE n < 8 ORDER BY n": [str(key) for key in IDS],
    "SELECT CAST(id AS DOUBLE PRECISION) FROM t WHERE n = 5": [1e19],
    "SELECT id - 1 FROM t WHERE n IN (0, 2) ORDER BY n": [6, IDS[1]],
    "SELECT MOD(id, 1000) FROM t WHERE n = 2": [919],
    f"SELECT TOP 1 {MOST} FROM t": [MOST],
}


def first_column(answers):
    return {a.query: [row[0] for row in a.rows] if a.ok else a.diagnostics for a in answers}


def stored(new_database, name, declared):
    database = new_database(name)
    database.create_table("t", {"id": declared, "n": "integer"}, ROWS)
    return database


@pytest.fixture
def csv(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id,n\n" + "".join(f"{key or ''},{n}\n" for key, n in ROWS))
    return path


@pytest.mark.parametrize("name, declared", STORES)
def test_in_a_database(new_database, name, declared):
    assert first_column(stored(new_database, name, declared).answers(list(WANTED))) == WANTED


def test_in_a_file_beside_a_database(engine, csv):
    assert first_column(engine.answers(list(WANTED), "-t", f"t={csv}")) == WANTED


@pytest.mark.parametrize("extension", ["csv", "ecsv", "fits", "vot", "b2vot"])
def test_through_each_format(tmp_path, csv, extension):
    path = tmp_path / f"copy.{extension}"
    adqlc("run", "-t", f"t={csv}", "-o", path, "SELECT * FROM t")
    assert first_column(batch("run", list(WANTED), "-t", f"t={path}")) == WANTED
    if extension in ("ecsv", "fits"):
        adqlc("run", "-t", f"t={csv}", "-o", path, "SELECT id FROM t WHERE n < 8 ORDER BY n")
        assert Table.read(path)["id"].tolist() == IDS


@pytest.mark.parametrize("value", ["id + 1", "id * 2", "-id", "SUM(id)", "CAST(id AS BIGINT)"])
def test_arithmetic_past_63_bits_is_an_error(engine, csv, value):
    (answer,) = engine.answers([f"SELECT {value} FROM t"], "-t", f"t={csv}")
    assert answer.codes == ["overflow"]


@pytest.mark.parametrize("name, declared", STORES)
def test_across_archives(new_database, csv, name, declared):
    options = ["--archive", f"A={stored(new_database, 'postgres', 'numeric').url}"]
    options += ["--archive", f"B={stored(new_database, name, declared).url}", "-t", f"f={csv}"]
    query = (
        "SELECT a.id, b.id, f.n FROM A:t AS a JOIN B:t AS b ON a.id = b.id JOIN f ON f.id = b.id"
        f" WHERE b.id <> {MOST} ORDER BY a.id"
    )
    (answer,) = batch("run", [query], *options)
    assert answer.rows == [(key, key, n) for n, key in enumerate(IDS[:-1])]


@pytest.mark.parametrize("name", ["postgres", "sqlite"])
def test_a_numeric_may_hold_fractions_too(new_database, tmp_path, name):
    database = new_database(name)
    database.create_table("t", {"x": "numeric"}, [(IDS[2],), ("1.50",), (7,), (IDS[1],)])
    wanted = {
        "SELECT x FROM t ORDER BY x": [1.5, 7, IDS[1], IDS[2]],
        f"SELECT x FROM t WHERE x = {IDS[1]}": [IDS[1]],
        "SELECT x / 2 FROM t WHERE x < 9 ORDER BY x": [0.75, 3.5],
        "SELECT SUM(x) FROM t WHERE x < 9": [8.5],
        "SELECT CAST(x AS VARCHAR) FROM t ORDER BY t.x": ["1.5", "7", str(IDS[1]), str(IDS[2])],
    }
    assert first_column(database.answers(list(wanted))) == wanted
    for test, kind in [("x < 9", "f"), ("x > 2", "i"), ("x > 0", "O")]:
        path = tmp_path / f"{kind}.vot"
        query = f"SELECT x FROM t WHERE {test} ORDER BY x"
        adqlc("run", "--db", database.url, "-o", path, query)
        assert Table.read(path)["x"].dtype.kind == kind
        assert batch("run", [query], "-t", f"t={path}")[0].rows == database.query(query)


def test_a_destination_keeps_them(engine, csv):
    destination = ["--destination", engine.url, "--destination-table", "t"]
    adqlc("run", "-t", f"t={csv}", *destination, "SELECT * FROM t")
    assert first_column(engine.answers(list(WANTED))) == WANTED


@pytest.mark.parametrize("address", ["tap+{}/tap", "node+{}"])
def test_through_a_service(new_database, csv, address):
    with serving("--db", stored(new_database, "postgres", "numeric(20, 0)").url) as service:
        options = ["--archive", f"A={address.format(service.url)}", "-t", f"f={csv}"]
        queries = [
            "SELECT a.id FROM A:t AS a JOIN f ON f.id = a.id ORDER BY a.id",
            f"SELECT id FROM A:t WHERE id = {MOST - 1}",
        ]
        assert list(first_column(batch("run", queries, *options)).values()) == [IDS, [MOST - 1]]


@pytest.mark.parametrize("name, declared", STORES[:3])
def test_as_the_cursor_of_a_watch(new_database, tmp_path, name, declared):
    database = new_database(name)
    database.create_table("t", {"id": f"{declared} primary key"})
    options = ["--state", tmp_path, "--db", database.url]
    query = f"SELECT id FROM t WHERE id <> {MOST}"
    adqlc("watch", "add", *options, "--cursor", "t=id", "all", query)
    for key in IDS:
        database.insert("t", [(key,)])
        lines = adqlc("watch", "poll", *options).stdout.splitlines()
        assert [json.loads(line)["row"]["id"] for line in lines] == [key] * (key != MOST)


def test_as_the_keys_of_a_crossmatch(new_database, engine, tmp_path):
    source = new_database("postgres")
    for table in "ab":
        columns = {"id": "numeric(20, 0) primary key", "ra": "double", "dec": "double"}
        source.create_table(table, columns, [(key, 10 * n, n) for n, key in enumerate(IDS)])
    store = ["--store", engine.url]
    options = ["--db", source.url, *store]
    query = "SELECT * FROM a JOIN b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 0.01"
    adqlc("crossmatch", "plan", *options, "--into", "ab", "-o", tmp_path / "work", query)
    adqlc("crossmatch", "run", *options, tmp_path / "work" / "join.xml")
    adqlc("crossmatch", "run", *store, tmp_path / "work" / "reduce.xml")
    adqlc("crossmatch", "run", *options, tmp_path / "work" / "expand.xml")
    assert engine.query("SELECT id, id_2 FROM ab ORDER BY id") == [(key, key) for key in IDS]
