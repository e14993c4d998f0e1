"""The sources of a call's tables, and its settings."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from . import _core
from ._errors import checked

Path = str | os.PathLike[str]
Setting = float | str | Sequence[float | str]
SETTINGS = ("sigma", "position", "match")


@dataclass
class Options:
    """The keyword arguments that all calls on tables share."""

    tables: Mapping[str, Any] = field(default_factory=dict)
    db: str = ""
    archives: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    federation: Path = ""
    schema: Path = ""
    udfs: Sequence[str] = ()
    mocs: Mapping[str, Path] = field(default_factory=dict)
    sigma: Mapping[str, Setting] = field(default_factory=dict)
    position: Mapping[str, Setting] = field(default_factory=dict)
    match: Mapping[str, Mapping[str, Setting]] = field(default_factory=dict)
    strict: bool = False
    threads: int = 0
    memory: int | str = ""
    max_fetch: int | str | None = None

    def __post_init__(self) -> None:
        for option in SETTINGS:
            if not isinstance(getattr(self, option), Mapping):
                raise TypeError(f"{option} is a dict, whose keys are the names of tables")

    def request(self) -> _core.Request:
        """With the tables that are files, but not those in memory."""
        request = _core.Request()
        request.files = [(name, os.fsencode(t)) for name, t in self.tables.items() if is_file(t)]
        request.db = self.db
        request.archives = [
            (name, url)
            for name, urls in self.archives.items()
            for url in ([urls] if isinstance(urls, str) else urls)
        ]
        request.federation = os.fsencode(self.federation)
        request.schemas = [os.fsencode(self.schema)] if self.schema else []
        request.udfs = list(self.udfs)
        request.mocs = [(name, os.fsencode(file)) for name, file in self.mocs.items()]
        request.match = [
            (table, key, _setting(value))
            for key, tables in (("position", self.position), ("sigma", self.sigma))
            for table, value in tables.items()
        ] + [(t, key, _setting(v)) for t, keys in self.match.items() for key, v in keys.items()]
        request.strict = self.strict
        if self.threads < 0:
            raise ValueError("threads may not be negative")
        request.threads, request.memory = self.threads, str(self.memory)
        if self.max_fetch is not None:
            request.max_fetch = 10**15 if self.max_fetch == "all" else int(self.max_fetch)
        return request


def _setting(value: Setting) -> str:
    return ",".join(map(str, value)) if isinstance(value, (tuple, list)) else str(value)


def is_file(table: Any) -> bool:
    return isinstance(table, (str, os.PathLike))


def add_table(request: _core.Request, name: str, table: Any) -> object:
    """Gives what must live for as long as the request is in use."""
    is_pandas = hasattr(table, "reset_index")
    if is_pandas:
        # An index is a column if it has a name of its own.
        levels = [level for level in table.index.names if level and level not in table.columns]
        table = table.reset_index(levels) if levels else table.copy(deep=False)
        table.index = range(len(table))
    if hasattr(table, "__arrow_c_stream__") and (not is_pandas or find_spec("pyarrow")):
        return checked(_core.add_arrow(request, name, table.__arrow_c_stream__()))
    from ._inputs import AstropyInput

    source = AstropyInput(table)
    _core.add_columns(request, name, source.columns, source.rows, source)
    return source
