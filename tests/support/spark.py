"""A standalone Spark cluster on loopback. Run as a program, it keeps one until Ctrl-C."""

import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from support import CACHE
from support.web import free_port

SPARK = CACHE / "spark"
SETTINGS = {
    "spark.master.rest.enabled": "false",  # It would take jobs with no check, on a fixed port.
    "spark.driver.host": "127.0.0.1",
    "spark.executor.memory": "1g",
    "spark.sql.shuffle.partitions": "8",
}


class Cluster:
    def __init__(self, folder):
        self.folder, self.port, self.page_port = Path(folder), free_port(), free_port()
        self.url = f"spark://127.0.0.1:{self.port}"
        self.processes = []
        lines = [f"{name} {value}\n" for name, value in SETTINGS.items()]
        (self.folder / "spark-defaults.conf").write_text("".join(lines))
        # What a client needs too.
        self.environment = {
            "SPARK_HOME": str(next(SPARK.glob("lib/python3.*/site-packages/pyspark")).resolve()),
            "SPARK_CONF_DIR": str(self.folder),
            "SPARK_LOCAL_DIRS": str(self.folder),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.13",
            "PYSPARK_PYTHON": str(SPARK / "bin" / "python"),
        }

    def launch(self, name, *arguments):
        command = [f"{self.environment['SPARK_HOME']}/bin/spark-class"]
        command += [f"org.apache.spark.deploy.{name.lower()}.{name}", "--host", "127.0.0.1"]
        with open(self.folder / f"{name}{len(self.processes)}.log", "w") as log:
            process = subprocess.Popen(
                [*command, *map(str, arguments)],
                env={**os.environ, **self.environment},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)

    def start(self):
        self.launch("Master", "--port", self.port, "--webui-port", self.page_port)
        for i in range(2):
            options = ["--cores", 1, "--memory", "2g", "--work-dir", self.folder / f"worker{i}"]
            self.launch("Worker", *options, "--webui-port", free_port(), self.url)
        self.wait_for(lambda status: status["aliveworkers"] == 2)

    def wait_for(self, test):
        """Gives the master's report, once that passes the test."""
        for _ in range(1200):
            with suppress(OSError, ValueError):
                url = f"http://127.0.0.1:{self.page_port}/json/"
                if test(status := json.load(build_opener(ProxyHandler({})).open(url))):
                    return status
            time.sleep(0.1)
        raise TimeoutError(f"Spark's logs are in {self.folder}")

    def kill_last(self):
        """A worker goes with its executors, as when its machine fails."""
        process = self.processes.pop()
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory(prefix="adqlc-spark-") as folder:
        cluster = Cluster(folder)
        try:
            cluster.start()
            yield cluster
        finally:
            while cluster.processes:
                cluster.kill_last()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_cluster() as running:
        print("# A master and two workers run until Ctrl-C. To use them from another shell:")
        for variable, setting in running.environment.items():
            print(f"export {variable}={shlex.quote(setting)}")
        print(f"# adqlc run --db {running.url} -t NAME=PATH QUERY", flush=True)
        signal.pause()
