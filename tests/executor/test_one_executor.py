"""--db and -t run through the same planner and executor as --archive."""

EXCEPT_INSIDE = """SELECT id FROM t a WHERE EXISTS
    (SELECT id FROM t WHERE id >= a.id EXCEPT SELECT id FROM t WHERE id > 1) ORDER BY id"""


def test_a_query_that_the_database_cannot_express_is_split(new_database, adqlc):
    database = new_database("mariadb")
    database.create_table("t", "id integer", [(1,), (2,)])
    refusal = adqlc("translate", "--db", database.url, EXCEPT_INSIDE, status=1)
    assert refusal.codes == ["cannot-express"]
    assert database.query(EXCEPT_INSIDE) == [(1,)]


def test_a_batch_keeps_its_session_and_its_files(new_database, tmp_path):
    database = new_database("postgres")
    (tmp_path / "f.csv").write_text("id,n\n1,10\n2,20\n")
    options = ["-t", f"f={tmp_path}/f.csv", "--udf", "pg_backend_pid() -> INTEGER"]
    queries = [
        "SELECT pg_backend_pid(), SUM(id) FROM f",
        "SELECT CAST(n * 9999 AS SMALLINT) FROM f",
    ]
    first, failed, last = database.answers(
        [*queries, "SELECT pg_backend_pid(), SUM(n) FROM f"], *options
    )
    assert failed.codes == ["overflow"]
    assert (first.rows[0][1], last.rows) == (3, [(first.rows[0][0], 30)])


def test_a_batch_connects_again_after_its_session_is_lost(new_database, tmp_path):
    database = new_database("postgres")
    (tmp_path / "f.csv").write_text("id\n1\n2\n")
    options = ["-t", f"f={tmp_path}/f.csv", "--udf", "pg_backend_pid() -> INTEGER"]
    options += ["--udf", "pg_terminate_backend(pid INTEGER) -> BOOLEAN"]
    ending = "SELECT pg_terminate_backend(pg_backend_pid()) FROM f"
    lost, again = database.answers([ending, "SELECT SUM(id) FROM f"], *options)
    assert lost.codes == ["engine-failed"] and again.rows == [(3,)]


def test_a_kept_file_hides_no_table_of_an_archive_in_the_same_database(engine, tmp_path):
    engine.create_table("t", "id integer", [(100,)])
    (tmp_path / "t.csv").write_text("id\n1\n")
    options = ["-t", f"t={tmp_path}/t.csv", "--archive", f"A={engine.url}"]
    answers = engine.answers(["SELECT id FROM t", "SELECT id FROM A:t"], *options)
    assert [answer.rows for answer in answers] == [[(1,)], [(100,)]]
