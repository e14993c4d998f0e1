"""`adqlc serve` on loopback, and plain HTTP to talk to it."""

import http.client
import os
import re
import subprocess
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode
from xml.etree import ElementTree

from support import ROOT
from support.program import ADQLC


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def refusal(self):
        return self.status, self.headers["Adqlc-Error"]


def multipart(form, files):
    mark = uuid.uuid4().hex
    parts = [(f'name="{name}"', value) for name, value in form.items()]
    parts += [(f'name="{name}"; filename="{name}"', value) for name, value in files.items()]
    body = b"".join(
        f"--{mark}\r\nContent-Disposition: form-data; {naming}\r\n\r\n".encode()
        + (value.encode() if isinstance(value, str) else value)
        + b"\r\n"
        for naming, value in parts
    )
    return body + f"--{mark}--\r\n".encode(), f"multipart/form-data; boundary={mark}"


class Service:
    def __init__(self, process):
        self.process = process
        self.port = int(re.search(r":(\d+)/", process.stdout.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.node = f"node+{self.url}"

    def send(self, path, form=None, files=None, headers=None, method=None, body=None):
        """Starts a request, and gives the connection. It is a POST if it has a body."""
        headers = dict(headers or {})
        if files:
            body, headers["Content-Type"] = multipart(form or {}, files)
        elif form is not None:
            body, headers["Content-Type"] = urlencode(form), "application/x-www-form-urlencoded"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
        return connection

    def ask(self, *arguments, **settings):
        reply = self.send(*arguments, **settings).getresponse()
        return Reply(reply.status, reply.headers, reply.read())

    def sync(self, query, files=None, headers=None, **form):
        return self.ask("/tap/sync", {"LANG": "ADQL", "QUERY": query, **form}, files, headers)

    def running_jobs(self):
        return int(ElementTree.fromstring(self.ask("/meta?tables=none").body).get("running_jobs"))


@contextmanager
def serving(*options, port=0, env=None):
    command = [ADQLC, "serve", "--port", str(port), *map(str, options)]
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield Service(process)
        finally:
            process.kill()


def example_tables(*names):
    """The options that give these example catalogues, with their errors."""
    return [word for n in names for word in (f"-t{n}=examples/{n}.csv", f"--sigma={n}=pos_err")]


def taplint(service, stages, kinds):
    """What STILTS reports of these kinds: E for errors, W for warnings, F for its own failures."""
    command = [
        "stilts",
        "taplint",
        f"tapurl={service.url}/tap",
        f"stages={stages}",
        f"report={kinds}",
    ]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
