"""Naming partitions, schemas and archives."""

import pytest


@pytest.fixture
def ids(tmp_path):
    (tmp_path / "ids.csv").write_text("id,name\n1,a\n2,b\n")
    return tmp_path / "ids.csv"


def test_postgres_partitions(new_database, adqlc):
    database = new_database("postgres")
    database.sql(
        """CREATE TABLE t (n integer, ra float8, dec float8) PARTITION BY RANGE (n);
        CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (10) PARTITION BY LIST (n);
        CREATE TABLE a_one PARTITION OF t_low FOR VALUES IN (1);
        CREATE TABLE t_high PARTITION OF t DEFAULT; INSERT INTO t VALUES (1), (20), (30)"""
    )
    answers = database.answers([f"SELECT SUM(n) FROM {t}" for t in ("t", "t_high", "a_one")])
    assert [answer.rows for answer in answers] == [[(51,)], [(50,)], [(1,)]]
    database.client(adqlc("schema", "--sky-index", "--db", database.url).stdout)
    assert database.sql("SELECT COUNT(*) FROM pg_indexes WHERE schemaname = 'public'") == [(4,)]


@pytest.mark.parametrize("planned", [[], ["--archive", "A=sqlite::memory:"]])
def test_a_dotted_file_name_is_schema_and_table(engine, adqlc, ids, tmp_path, planned):
    engine.create_table("t", "id integer", [(100,)])
    (tmp_path / "more.csv").write_text("id,name\n10,c\n")
    files = ["-t", f"dr2.t={ids}", "-t", f"dr3.t={tmp_path}/more.csv", "-t", f'"a.b"={ids}']
    query = 'SELECT SUM(dr2.t.id + n.id + o.id), MAX(q.id) FROM dr2.t, dr3.t n, t o, "a.b" q'
    run = adqlc("run", "--db", engine.url, *files, *planned, query + " WHERE q.id = 2")
    assert run.csv[1] == ["223", "2"]


def test_a_dotted_file_name_without_a_database(adqlc, ids):
    for name in ["gaia.source", "source", '"gaia.source"']:
        run = adqlc("run", "-t", f"gaia.source={ids}", f"SELECT SUM(id) FROM {name}")
        assert run.csv[1] == ["3"]
    run = adqlc("translate", "-d", "postgres", "-t", f"gaia.source={ids}", "SELECT id FROM source")
    assert 'FROM "gaia"."source"' in run.stdout
    assert adqlc("run", "-t", f"gaia.={ids}", "SELECT 1", status=1).codes == ["bad-table-name"]


def test_a_dotted_destination_is_schema_and_table(engine, new_database, adqlc, ids):
    def send(table, status=0):
        options = ["--destination", engine.url, "--destination-table", table]
        return adqlc("run", "-t", f"t={ids}", *options, "SELECT id FROM t", status=status)

    if engine.dialect == "mysql":
        schema = new_database(engine.name).database
    elif engine.dialect == "postgres":
        schema = "mine"
        engine.sql("CREATE SCHEMA mine")
    else:
        schema = "main"
        assert send("mine.found", status=1).codes == ["bad-table-name"]
    send(f"{schema}.found")
    assert engine.sql(f"SELECT id FROM {schema}.found ORDER BY id") == [(1,), (2,)]
    send('"a.b"')
    assert engine.sql(f"SELECT COUNT(*) FROM {engine.quote('a.b')}") == [(2,)]


@pytest.mark.parametrize("command", ["run", "plan", "check"])
def test_an_unknown_archive(new_database, adqlc, ids, command):
    database = new_database("sqlite")
    database.create_table("stars", "id integer")
    options = [command, "--archive", f"Gaia={database.url}", "-t", f"stars={ids}"]
    for name, hint in {"Gaya": "did you mean Gaia?", "Hubble": "the archives are Gaia"}.items():
        run = adqlc(*options, f"SELECT id FROM {name}:stars", status=1)
        assert run.codes == ["unknown-table"]
        assert f"there is no archive {name}" in run.stderr and hint in run.stderr


def test_an_archive_never_stands_in_for_a_database_that_is_down(new_database, adqlc, tmp_path):
    database = new_database("sqlite")
    database.create_table("stars", "id integer", [(1,)])
    options = ["--db", f"sqlite:{tmp_path}/gone.db", "--archive", f"A={database.url}"]
    run = adqlc("run", *options, "SELECT s.id FROM stars s, A:stars a", status=3)
    assert run.codes == ["cannot-connect"]
