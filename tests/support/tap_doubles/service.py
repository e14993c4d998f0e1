"""The HTTP side of a double."""

import re
import sqlite3
import threading
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote

from support.tap_doubles import documents
from support.tap_doubles.sql import in_sqlite, separation
from support.web import web_server


class Refusal(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def form_of(request):
    """Fields are text, and uploads are bytes."""
    boundary = request.headers.get_param("boundary")
    if not boundary:
        return dict(parse_qsl(request.body.decode()))
    form = {}
    for part in request.body.split(b"--" + boundary.encode())[1:-1]:
        head, body = part[:-2].split(b"\r\n\r\n", 1)
        name = re.search(rb'name="(\w+)"', head)[1].decode()
        form[name] = body if b"filename" in head else body.decode()
    return form


class Double:
    """`queries` and `paths` list what it was asked, and `rows_sent` counts its answers' rows.

    `hook` sees each request first. If it gives True, it has dealt with the request itself.
    """

    def __init__(self, family, rows):
        self.family, self.stated_rows = family, len(rows)
        self.lock = threading.Lock()
        self.results = []
        self.reset()
        self.database = sqlite3.connect(":memory:", check_same_thread=False)
        self.database.create_function("separation", 4, separation, deterministic=True)
        schema, _, name = family.table.rpartition(".")
        for attached in {"TAP_UPLOAD", schema} - {""}:
            self.database.execute(f"ATTACH ':memory:' AS {attached}")
        self.create(family.table, family.columns, rows)
        for column in (0, 2):
            index = f"{schema or 'main'}.by_{column}"
            self.database.execute(f"CREATE INDEX {index} ON {name} ({family.columns[column]})")

    def reset(self):
        self.queries, self.paths, self.uploads, self.refused, self.times = [], [], [], [], []
        self.rows_sent = 0
        self.hook = lambda request: False

    def create(self, table, columns, rows):
        self.database.execute(f"DROP TABLE IF EXISTS {table}")
        self.database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        slots = ", ".join("?" * len(columns))
        self.database.executemany(f"INSERT INTO {table} VALUES ({slots})", rows)

    def answer(self, request):
        self.paths.append(request.path)
        if self.hook(request):
            return
        try:
            self.route(request, unquote(request.path.split("?")[0]))
        except Refusal as refusal:
            self.refused.append(str(refusal))
            request.reply(documents.error_votable(str(refusal)), refusal.status)

    def route(self, request, path):
        family = self.family
        job = re.fullmatch(r"/async/(\d+)(.*)", path)
        if path == "/capabilities":
            request.reply(documents.capabilities(family))
        elif path in ("/tables", "/tables/" + family.table.strip('"')):
            with_columns = family.lists_columns or path != "/tables"
            request.reply(documents.tableset(family, self.stated_rows, with_columns))
        elif path == "/sync" and not family.redirects_results:
            request.reply(self.run(form_of(request)))
        elif path in ("/sync", "/async"):
            self.results.append(self.run(form_of(request)))
            after = "/results/result" if path == "/sync" else ""
            request.reply(status=303, Location=f"/async/{len(self.results) - 1}{after}")
        elif job and request.command != "GET":
            request.reply(status=303, Location="/async")
        elif job:
            is_result = job[2] == "/results/result"
            request.reply(
                self.results[int(job[1])] if is_result else "<job><phase>COMPLETED</phase></job>"
            )
        else:
            request.reply(status=404)

    def take_upload(self, name, document):
        family = self.family
        columns, rows = documents.read_upload(document)
        if not family.binary and b"<TABLEDATA" not in document:
            raise Refusal("the upload is not TABLEDATA")
        if not all(re.fullmatch("[a-z][a-z0-9_]*", word) for word in [name, *columns]):
            raise Refusal(f"{name} {columns} are not regular names")
        size, most = (
            (len(rows), family.upload_rows)
            if family.upload_rows
            else (len(document), family.upload_bytes)
        )
        if size > most:
            raise Refusal("the upload is too large", 413)
        self.uploads.append((columns, rows))
        self.create(f"TAP_UPLOAD.{name}", columns, rows)

    def check_rate(self):
        most = self.family.queries_a_second
        self.times.append(time.monotonic())
        if most and len(self.times) > most and self.times[-1] - self.times[-most - 1] < 0.7:
            raise Refusal("you are blocked", 403)

    def run(self, form):
        query = " ".join(form["QUERY"].split())
        with self.lock:
            self.queries.append(query)
            self.check_rate()
            for reason in filter(None, (refusal(query) for refusal in self.family.refusals)):
                raise Refusal(f"{reason}: {query}")
            for entry in filter(None, form.get("UPLOAD", "").split(";")):
                name, part = entry.split(",param:")
                self.take_upload(name, form[part])
            try:
                cursor = self.database.execute(in_sqlite(query))
            except (sqlite3.Error, ValueError) as error:
                raise Refusal(f"{error}: {query}") from error
            rows, overflowed = self.within_limits(cursor, int(form["MAXREC"]))
            self.rows_sent += len(rows)
            return documents.votable([c[0] for c in cursor.description], rows, overflowed)

    def within_limits(self, cursor, asked):
        """Only a limit in rows that it declares is marked as an overflow."""
        family = self.family
        most = min(asked, family.most_rows or asked)
        rows = cursor.fetchmany(most + 1)
        cursor.fetchall()
        overflowed = len(rows) > most
        rows = rows[: min(most, family.undeclared_limit or most)]
        size = 0
        for count, row in enumerate(rows if family.most_bytes else []):
            size += len(documents.row_xml(row))
            if size > family.most_bytes:
                return rows[:count], False
        return rows, overflowed


@contextmanager
def tap_double(family, rows, **server_options):
    """Gives a Double with its `url`. Each row has the values of families.COLUMNS."""
    double = Double(family, rows)
    with web_server(double.answer, **server_options) as url:
        double.url = "tap+" + url
        yield double
