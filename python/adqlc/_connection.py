"""Open sources, and the rows of queries on them."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from . import _core
from ._errors import AdqlError, as_utf8, checked
from ._options import Options, add_table, is_file


class ArrowResult:
    """Rows for any library that takes Arrow data, as in `pyarrow.table(result)`."""

    def __init__(self, reply: _core.Reply) -> None:
        self._reply = reply

    def __len__(self) -> int:
        return self._reply.rows

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _core.stream_of(self._reply)


def _converter(result: str) -> Callable[[_core.Reply], Any]:
    """A library is imported only if it is asked for."""
    if result == "arrow":
        return ArrowResult
    if result == "polars":
        import polars

        return lambda reply: polars.DataFrame(ArrowResult(reply))
    if result not in ("astropy", "pandas"):
        raise ValueError(f'result is "astropy", "pandas", "polars" or "arrow", not {result!r}')
    from ._results import to_astropy, to_pandas

    return to_astropy if result == "astropy" else to_pandas


class Connection:
    """Sources that stay open, with their files loaded, from one query to the next."""

    def __init__(
        self, options: Options, purpose: _core.Purpose, query: str = "", argument: str = ""
    ) -> None:
        request = options.request()
        request.query, request.argument = as_utf8(query, "the query"), argument
        tables = options.tables.items()
        self._tables = [add_table(request, name, t) for name, t in tables if not is_file(t)]
        self._core: _core.Connection | None = _core.Connection(request, purpose)
        checked(self._core.open())

    def run(self, query: str | _core.Node, *, result: str = "astropy") -> Any:
        """All the rows, as "astropy", "pandas", "polars" or "arrow"."""
        convert, text = _converter(result), as_utf8(str(query), "the query")
        with closing(_core.Cursor(self._opened(), text)) as cursor:
            return convert(checked(cursor.fetch(None), text))

    def stream(
        self, query: str | _core.Node, *, result: str = "astropy", rows: int = 100_000
    ) -> Iterator[Any]:
        """The same in parts of about so many rows. Leaving the loop stops the query."""
        convert, text = _converter(result), as_utf8(str(query), "the query")
        cursor = _core.Cursor(self._opened(), text)
        # The query's threads must end before Python does, even if the loop is never finished.
        close = weakref.finalize(self, cursor.close)
        try:
            while (reply := checked(cursor.fetch(max(rows, 1)), text)).rows:
                yield convert(reply)
        finally:
            close()

    def close(self) -> None:
        """A stream that is under way can still be read to its end."""
        self._core = None

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _opened(self) -> _core.Connection:
        if self._core is None:
            raise AdqlError("the connection is closed")
        return self._core
