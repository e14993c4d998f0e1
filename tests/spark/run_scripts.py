"""Runs under Spark's own Python: run_scripts.py JOB.json RESULTS.json

The job has "tables" (a source for each name) and "scripts". Each result is rows or a message.
"""

import json
import sys

from pyspark.sql import SparkSession


def run(spark, script):
    rows = None
    try:
        # Our literals never hold a line break.
        for statement in script.rstrip(";").split(";\n"):
            frame = spark.sql(statement)
            if frame.columns:
                rows = [[None if v is None else str(v) for v in row] for row in frame.collect()]
    except Exception as error:
        return str(error)[:600]
    return rows


def main(job_path, results_path):
    with open(job_path) as file:
        job = json.load(file)
    spark = SparkSession.builder.getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for name, source in job["tables"].items():
        spark.sql(f"CREATE TEMPORARY VIEW {name} {source}")
    with open(results_path, "w") as file:
        json.dump([run(spark, script) for script in job["scripts"]], file)


if __name__ == "__main__":
    main(*sys.argv[1:])
