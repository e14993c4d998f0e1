"""--db spark:// on a master and two workers. Each command takes Spark some seconds to start."""

import json
import shutil
import signal
import subprocess
import time

import pytest
from support.catalogues import in_order, write_hats, write_surveys
from support.peers import with_pyarrow
from support.program import ADQLC, adqlc, batch
from support.spark import SPARK, running_cluster
from support.web import free_port

APART = "DISTANCE(a.ra, a.dec, b.ra, b.dec)"
PAIRS = f"SELECT a.id, b.name, {APART} AS d FROM a JOIN b ON {APART} < 5.0 / 3600"
QUERIES = [
    PAIRS,
    f"SELECT a.id, b.id FROM a LEFT JOIN b ON {APART} < 0.002 BEST BY {APART}",
    "SELECT a.id, c.id FROM a, c WHERE XMATCH(XPOS(a.ra, a.dec, 1), XPOS(c.ra, c.dec, 1)) < 3",
    "SELECT id, name FROM a WHERE DISTANCE(ra, dec, 45, 0) < 0.01",
    "SELECT COUNT(*), MIN(name), AVG(mag) FROM b WHERE name <> '${x} \\ ''; é'",
    "SELECT * FROM kinds",
    "SELECT big, small, f, t FROM kinds WHERE f < 2 OR f IS NULL",
    "SELECT id FROM a WHERE id < 0",
]
KINDS = """
    from datetime import datetime
    pq.write_table(pa.table({
        "big": pa.array([2**64 - 1, 1, None], pa.uint64()),
        "small": pa.array([-1, None, 3], pa.int8()),
        "f": pa.array([1.1, np.nan, 3], pa.float32()),
        "t": [datetime(2020, 1, 2, 3, 4, 5, 6), None, None],
        "yes": [True, False, None], "list": [[1.5, 2], None, [3]],
    }), "kinds.parquet")
"""


@pytest.fixture(scope="module")
def cluster():
    if not SPARK.exists():
        pytest.skip("Spark is not installed")
    with running_cluster() as running:
        yield running


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """A catalogue and Parquet, which the workers read, and what must be sent to them."""
    folder = tmp_path_factory.mktemp("odd [name]")
    write_surveys(folder)
    write_hats(folder / "a.csv", folder / "a", 1000)
    adqlc("run", "-t", f"t={folder}/b.csv", "-o", folder / "b.parquet", "SELECT * FROM t")
    with_pyarrow(KINDS, folder)
    files = {"a": "a", "b": "b.parquet", "c": "c.csv", "kinds": "kinds.parquet"}
    return [f"--table={name}={folder / file}" for name, file in files.items()]


def start(cluster, *arguments):
    variables = [f"{name}={value}" for name, value in cluster.environment.items()]
    command = ["env", *variables, ADQLC, "run", "--db", cluster.url, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for_tasks(cluster, worker):
    """Until an executor of the latest application is at work on that worker."""
    name = cluster.wait_for(lambda status: status["activeapps"])["activeapps"][0]["id"]
    for _ in range(1200):
        logs = cluster.folder.glob(f"{worker}/{name}/*/stderr")
        if any(" FileScanRDD: " in log.read_text() for log in logs):
            return
        time.sleep(0.05)
    raise TimeoutError


def test_rows_and_errors_equal_the_embedded_engine_s(cluster, tables):
    overflow = "SELECT id * 9000000000000000000 FROM a"
    queries = [overflow, *QUERIES]
    failed, *found = batch("run", queries, *tables, "--db", cluster.url, env=cluster.environment)
    assert failed.codes == ["overflow"]
    for answer, wanted in zip(found, batch("run", QUERIES, *tables)):
        assert in_order(answer.rows) == in_order(wanted.rows), answer.query


def test_ctrl_c_ends_the_application(cluster, tables, tmp_path):
    endless = "SELECT SUM(SIN(a.ra * b.ra + y.ra * z.ra)) FROM a, b, b AS y, b AS z"
    cluster.wait_for(lambda status: not status["activeapps"])
    with start(cluster, *tables, "--destination", f"{tmp_path}/sum/", endless) as process:
        wait_for_tasks(cluster, "worker*")
        process.send_signal(signal.SIGINT)
        assert "error[cancelled]" in process.communicate(timeout=30)[1]
    cluster.wait_for(lambda status: not status["activeapps"])
    assert list(tmp_path.iterdir()) == []


def test_parquet_is_left_in_place_although_a_worker_is_killed(cluster, tables, tmp_path):
    options = ["--destination", f"{tmp_path}/pairs/", "--report", tmp_path / "report.json"]
    with start(cluster, *tables, *options, PAIRS) as process:
        wait_for_tasks(cluster, "worker1")
        assert process.poll() is None
        cluster.kill_last()
        assert process.communicate(timeout=200) == ("", "")
    adqlc("run", *tables, "--destination", f"{tmp_path}/here/", PAIRS)
    found, wanted = (
        batch("run", ["SELECT * FROM t"], "-t", f"t={tmp_path / name}")[0]
        for name in ("pairs", "here")
    )
    assert found.names == wanted.names and in_order(found.rows) == in_order(wanted.rows)
    steps = json.loads((tmp_path / "report.json").read_text())["steps"]
    assert any(step.get("unit") == "tasks" for step in steps)
    again = adqlc("run", *tables, "--destination", f"{tmp_path}/pairs/", PAIRS, status=1)
    assert again.codes == ["write-failed"]


def test_a_damaged_partition_is_named(cluster, tmp_path):
    write_hats("examples/xray.csv", tmp_path / "x", 50)
    partition = next(tmp_path.glob("x/dataset/*/*/*.parquet"))
    partition.write_bytes(partition.read_bytes()[:100])
    arguments = ["-t", tmp_path / "x", "--db", cluster.url, "SELECT SUM(ra) FROM x"]
    assert partition.name in adqlc("run", *arguments, env=cluster.environment, status=1).stderr


def test_what_keeps_spark_from_starting_is_named(cluster, tables, tmp_path):
    def refusal(url, home=tmp_path):
        arguments = ["run", *tables, "--db", url, "SELECT id FROM a"]
        return adqlc(*arguments, env={"SPARK_HOME": str(home)}, status=None).stderr

    assert "error[cannot-connect]" in refusal(f"spark://127.0.0.1:{free_port()}")
    assert "error[bad-url]" in refusal("spark://127.0.0.1")
    assert "cannot start spark-submit" in refusal(cluster.url)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "spark-submit").write_text("#!/bin/sh\necho JAVA_HOME is not set\nexit 1\n")
    shutil.copymode("/bin/sh", tmp_path / "bin" / "spark-submit")
    assert "spark-submit has ended: JAVA_HOME is not set" in refusal(cluster.url)
