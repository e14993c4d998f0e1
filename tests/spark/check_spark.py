"""The spark dialect, on Spark. It is slow to start, so only `./dev check-spark` runs these."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree
from support import CACHE, ROOT, random_queries
from support.program import adqlc
from support.tablesets import column_types, tableset

sys.path.insert(0, str(ROOT / "tests" / "dialects"))
import foreign_engines  # noqa: E402
import query_cases  # noqa: E402
import value_cases  # noqa: E402

SPARK = CACHE / "spark"
TYPES = {"text": "string", "timestamp": "timestamp_ntz", "real": "float"}


def submit(directory, master, tables, scripts):
    job, results = directory / "job.json", directory / "results.json"
    job.write_text(json.dumps({"tables": tables, "scripts": scripts}))
    settings = ["ui.enabled=false", "driver.host=127.0.0.1", "sql.shuffle.partitions=2"]
    command = [SPARK / "bin" / "spark-submit", "--master", master]
    command += [word for setting in settings for word in ("--conf", f"spark.{setting}")]
    environment = {
        **os.environ,
        "PATH": f"{SPARK / 'bin'}:{os.environ['PATH']}",
        "SPARK_HOME": str(next(SPARK.glob("lib/python3.*/site-packages/pyspark")).resolve()),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_WORKER_DIR": str(directory),
    }
    command += [Path(__file__).with_name("run_scripts.py"), job, results]
    process = subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, timeout=900
    )
    assert process.returncode == 0, process.stderr[-3000:] + process.stdout[-3000:]
    return json.loads(results.read_text())


class Spark(foreign_engines.Engine):
    dialect = "spark"

    def execute(self, scripts):
        tables = {}
        for name, (columns, _) in self.tables.items():
            listed = ", ".join(f"{n} {TYPES.get(t, t)}" for n, t in column_types(columns).items())
            tables[name] = f"({listed}) USING json OPTIONS (path '{self.directory / name}.json')"
        return submit(self.directory, "local[1]", tables, scripts)


def test_a_sample_of_the_values(tmp_path):
    numbers = range(0, len(value_cases.CASES), 2)
    wrong = foreign_engines.wrong_values(Spark(tmp_path, foreign_engines.CASE_TABLES), numbers)
    assert not wrong, "\n".join(wrong)


def test_a_sample_of_the_queries(tmp_path):
    cases = [case for case in query_cases.CASES if case.topic != "depth"][::3]
    wrong = foreign_engines.wrong_cases(Spark(tmp_path, foreign_engines.CASE_TABLES), cases)
    assert not wrong, "\n".join(wrong)


def test_a_sample_of_the_random_queries(tmp_path, new_database):
    spark = Spark(tmp_path, foreign_engines.RANDOM_TABLES)
    queries = random_queries.generate(seed=1, count=40)
    wrong = foreign_engines.wrong_random_queries(spark, new_database("postgres"), queries)
    # Spark 4.1's own optimiser fails on one correlated subquery.
    assert len(wrong) == 1 and "NoSuchElementException: key not found" in wrong[0], "\n".join(wrong)


def unit_vectors(ra, dec):
    ra, dec = np.radians(ra), np.radians(dec)
    return np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])


def test_a_million_by_a_million_on_two_executors(tmp_path):
    rng, count = np.random.default_rng(1), 1_000_000
    ra, dec = rng.uniform(0, 360, count), np.degrees(np.arcsin(rng.uniform(-1, 1, count)))
    shift = rng.normal(0, 1 / 3600, (2, count))
    skies = {"a": (ra, dec), "b": ((ra + shift[0]) % 360, np.clip(dec + shift[1], -90, 90))}
    tables = {}
    for name, sky in skies.items():
        path = tmp_path / f"{name}.csv"
        np.savetxt(path, np.column_stack([np.arange(count), *sky]), "%d,%.17g,%.17g")
        tables[name] = f"(id bigint, ra double, dec double) USING csv OPTIONS (path '{path}')"
    schema = tmp_path / "tables.xml"
    schema.write_text(tableset(dict.fromkeys(skies, "id bigint, ra double, dec double")))
    query = """SELECT COUNT(*), SUM(MOD(a.id * 1000003 + b.id, 999983))
               FROM a JOIN b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 1.0 / 3600"""
    sql = adqlc("translate", "-d", "spark", "--schema", schema, query).stdout.strip()

    found, plan = submit(tmp_path, "local-cluster[2,1,1024]", tables, [sql, "EXPLAIN " + sql])
    first, second = (cKDTree(unit_vectors(*sky)) for sky in skies.values())
    chord = 2 * np.sin(np.radians(1 / 3600) / 2)
    pairs = first.sparse_distance_matrix(second, chord, output_type="ndarray")
    digest = int(((pairs["i"].astype(np.int64) * 1000003 + pairs["j"]) % 999983).sum())
    assert found == [[str(len(pairs)), str(digest)]]
    print(len(pairs), "pairs", plan[0][0])
    assert "Join" in plan[0][0]
    assert "Cartesian" not in plan[0][0] and "NestedLoop" not in plan[0][0]
