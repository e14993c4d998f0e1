"""Parse, search, translate, plan and run ADQL. See docs/python.md."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from . import _core
from ._connection import ArrowResult, Connection
from ._core import Diagnostic, Node, Purpose
from ._errors import AdqlError, AdqlWarning, as_utf8, checked
from ._options import SETTINGS, Options, is_file

__all__ = ["AdqlError", "AdqlWarning", "ArrowResult", "Connection", "Diagnostic", "Node", "Plan"]
__all__ += ["connect", "find", "match", "parse", "plan", "run", "translate"]
__version__ = _core.version


class Plan(str):
    """A plan's text, which a notebook shows as a picture."""

    svg = ""

    def _repr_svg_(self) -> str:
        return self.svg


def _search(xpath: str, query: str | Node, strict: bool = False) -> list[Node | str]:
    request = _core.Request()
    request.query, request.argument = as_utf8(str(query), "the query"), xpath
    request.tree, request.strict = query if isinstance(query, Node) else None, strict
    return checked(_core.find(request), request.query).found


def parse(query: str, *, strict: bool = False) -> Node:
    """The syntax tree. str() of any node is its ADQL."""
    (tree,) = _search("", query, strict)
    assert isinstance(tree, Node)
    return tree


def find(xpath: str, query: str | Node) -> list[Node | str]:
    """The nodes, attributes or value that an XPath such as "//xmatch" selects."""
    return _search(xpath or "/", query)


def translate(query: str | Node, dialect: str, **options: Any) -> str:
    """SQL that runs as it is in the engine's own client."""
    connection = Connection(Options(**options), Purpose.DESCRIBE, str(query), dialect)
    return checked(connection._opened().translate(), str(query)).text


def plan(
    query: str | Node,
    tables: Mapping[str, Any] | None = None,
    *,
    format: str = "xml",
    **options: Any,
) -> Plan:
    """The ExecPlan, as "xml", "text", "json" or "svg"."""
    given = Options(tables or {}, **options)
    if not all(map(is_file, given.tables.values())):
        raise TypeError("a plan outlives this call, so its tables must be files")
    connection = Connection(given, Purpose.PLAN, str(query), format)
    reply = checked(connection._opened().plan(), str(query))
    text = Plan(reply.text)
    text.svg = reply.picture
    return text


def run(
    query: str | Node,
    tables: Mapping[str, Any] | None = None,
    *,
    result: str = "astropy",
    **options: Any,
) -> Any:
    """The query's rows, as "astropy", "pandas", "polars" or "arrow"."""
    with Connection(Options(tables or {}, **options), Purpose.ONE_QUERY, str(query)) as connection:
        return connection.run(query, result=result)


def connect(tables: Mapping[str, Any] | None = None, **options: Any) -> Connection:
    """Opens tables, a database or archives for many queries."""
    return Connection(Options(tables or {}, **options), Purpose.MANY_QUERIES)


def _names_a_table(table: Any, options: Mapping[str, Any]) -> bool:
    if not isinstance(table, str) or os.path.exists(table):
        return False
    return bool(re.match(r"\w+:(?!//)", table) or ("db" in options and "/" not in table))


def match(
    a: Any, b: Any, within: Any, *, find: str = "all", join: str = "1and2", **options: Any
) -> Any:
    """Cross-matches two tables, as `adqlc match` does. The options call them "a" and "b".

    `within` is arcseconds, an astropy Quantity, or text such as "5arcsec" or "3.5sigma".
    """
    tables = {"a": a, "b": b}
    names = {
        key: tables.pop(key) if _names_a_table(t, options) else key for key, t in [*tables.items()]
    }
    given = Options(**{option: options[option] for option in options.keys() & SETTINGS})
    for option in SETTINGS:
        settings = getattr(given, option)
        if names["a"] == names["b"] and settings.keys() & names:
            raise ValueError(f"a and b are one table, so give its own name in {option}")
        options[option] = {names.get(key, key): value for key, value in settings.items()}
    radius = within.to_value("arcsec") if hasattr(within, "to_value") else within
    query = checked(_core.match_query(names["a"], names["b"], str(radius), find, join)).text
    return run(query, tables, **options)
