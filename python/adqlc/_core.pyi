from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

Value = int | float | str | None
version: str

class Node:
    @property
    def kind(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def children(self) -> list[Node]: ...
    @property
    def flags(self) -> list[str]: ...
    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...

class Diagnostic:
    @property
    def severity(self) -> str: ...
    @property
    def code(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def hint(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...
    def render(self, query: str) -> str: ...

class Type:
    __members__: ClassVar[dict[str, Type]]
    @property
    def name(self) -> str: ...

class Column:
    name: str
    type: Type
    unit: str
    ucd: str
    description: str
    array_type: str
    array_size: str

class Request:
    query: str
    tree: Node | None
    argument: str
    strict: bool
    schemas: list[bytes]
    udfs: list[str]
    mocs: list[tuple[str, bytes]]
    db: str
    files: list[tuple[str, bytes]]
    archives: list[tuple[str, str]]
    federation: bytes
    match: list[tuple[str, str, str]]
    threads: int
    memory: str
    max_fetch: int

class Reply:
    diagnostics: list[Diagnostic]
    text: str
    picture: str
    found: list[Node | str]
    columns: list[Column]
    rows: int

class Purpose:
    PLAN: ClassVar[Purpose]
    DESCRIBE: ClassVar[Purpose]
    ONE_QUERY: ClassVar[Purpose]
    MANY_QUERIES: ClassVar[Purpose]

class Connection:
    def __init__(self, request: Request, purpose: Purpose) -> None: ...
    def open(self) -> Reply: ...
    def translate(self) -> Reply: ...
    def plan(self) -> Reply: ...

class Cursor:
    def __init__(self, connection: Connection, query: str) -> None: ...
    def fetch(self, rows: int | None) -> Reply: ...
    def close(self) -> None: ...

def find(request: Request) -> Reply: ...
def match_query(first: str, second: str, within: str, find: str, join: str) -> Reply: ...
def add_columns(
    request: Request,
    name: str,
    columns: list[Column],
    rows: int,
    fetch: Callable[[int, int, int], Any],
) -> None: ...
def add_arrow(request: Request, name: str, stream: object) -> Reply: ...
def fill_numbers(reply: Reply, column: int, numbers: Any, mask: Any) -> None: ...
def values_of(reply: Reply, column: int) -> list[Value]: ...
def stream_of(reply: Reply) -> object: ...
