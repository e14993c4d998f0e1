"""The Spark application that adqlc starts with spark-submit: application.py FOLDER

FOLDER has the pipes `requests` and `replies`, which carry a line of JSON each. A request names a
function below and its arguments. Its reply follows any reports of progress. When adqlc ends, so
does `requests`, and with it this application.
"""

import json
import os
import queue
import shutil
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from functools import reduce
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

Message = dict[str, Any]


def execute(spark: SparkSession, statement: str) -> None:
    spark.sql(statement)


def scan(spark: SparkSession, view: str, parts: list[Message]) -> None:
    # This option keeps folders such as Norder=3 from becoming columns.
    reader = spark.read.option("recursiveFileLookup", True)
    frames = [reader.parquet(*part["paths"]).selectExpr(*part["items"]) for part in parts]
    reduce(DataFrame.union, frames).createOrReplaceTempView(view)


def load(spark: SparkSession, view: str, path: str, items: list[str]) -> None:
    rows = pq.read_table(path)
    # Spark has no unsigned integers.
    fields = [f.with_type(pa.decimal128(20)) if f.type == pa.uint64() else f for f in rows.schema]
    frame = spark.createDataFrame(rows.cast(pa.schema(fields)))
    frame.selectExpr(*items).createOrReplaceTempView(view)


def numbered(frame: DataFrame) -> DataFrame:
    return frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))


def collect(spark: SparkSession, statement: str, path: str) -> None:
    pq.write_table(numbered(spark.sql(statement)).toArrow(), path, store_schema=False)


def write(spark: SparkSession, statement: str, items: list[str], folder: str) -> None:
    # The workers may run as another user, so Spark makes the draft itself.
    draft = os.path.join(os.path.dirname(folder), f".adqlc-{uuid.uuid4().hex}")
    try:
        numbered(spark.sql(statement)).selectExpr(*items).write.parquet("file:" + draft)
        os.rename(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


ACTIONS: dict[str, Any] = {f.__name__: f for f in (execute, scan, load, collect, write)}


def progress(spark: SparkSession) -> Message:
    tracker = spark.sparkContext.statusTracker()
    stages = (tracker.getStageInfo(stage) for stage in tracker.getActiveStageIds())
    return {"stages": [[s.stageId, s.numCompletedTasks, s.numTasks] for s in stages if s]}


def failure(error: BaseException) -> Message:
    state = error.getSqlState() if hasattr(error, "getSqlState") else None
    cause: Any = getattr(error, "java_exception", None)
    # Java's outer exceptions often say only that there is an inner one.
    while cause and not state and cause.getCause():
        cause = cause.getCause()
    text = str(cause or error).strip()
    return {"error": text.split("\n")[0][:1000] or repr(error), "sqlstate": state or ""}


def send(replies: TextIO, message: Message) -> None:
    try:
        replies.write(json.dumps(message) + "\n")
        replies.flush()
    except BrokenPipeError:
        pass  # adqlc has gone, and the end of `requests` says so too.


def listen(requests: TextIO, waiting: "queue.Queue[Message]", cancelled: threading.Event) -> None:
    for line in requests:
        request = json.loads(line)
        if request["action"] == "cancel":
            cancelled.set()
        else:
            cancelled.clear()
            waiting.put(request)
    cancelled.set()
    waiting.put({})


def main(folder: str) -> None:
    # Opened without waiting, since adqlc may have ended while Java was starting.
    requests = open(os.open(f"{folder}/requests", os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8")
    replies = open(os.open(f"{folder}/replies", os.O_WRONLY | os.O_NONBLOCK), "w")
    for pipe in requests, replies:
        os.set_blocking(pipe.fileno(), True)
    waiting: "queue.Queue[Message]" = queue.Queue()
    cancelled = threading.Event()
    threading.Thread(target=listen, args=(requests, waiting, cancelled), daemon=True).start()
    with SparkSession.builder.getOrCreate() as spark, ThreadPoolExecutor(1) as worker:
        while request := waiting.get():
            work = worker.submit(ACTIONS[request.pop("action")], spark, **request)
            while not wait([work], timeout=0.25).done:
                if cancelled.is_set():
                    spark.sparkContext.cancelAllJobs()
                send(replies, progress(spark))
            error = work.exception()
            send(replies, failure(error) if error else {})


if __name__ == "__main__":
    main(sys.argv[1])
