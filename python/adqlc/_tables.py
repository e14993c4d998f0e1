"""Between astropy tables and the library's columns of plain values."""

from __future__ import annotations

import datetime
import numbers
from decimal import Decimal
from typing import Any

import numpy as np
from astropy.table import Column, MaskedColumn, Table
from astropy.time import Time
from astropy.units import Unit
from astropy.utils import iers

from . import _core
from ._errors import AdqlError, as_utf8

# By the library's type. Any other is text.
_DTYPES = {
    "BOOLEAN": "bool",
    "SMALLINT": "int16",
    "INTEGER": "int32",
    "BIGINT": "int64",
    "REAL": "float32",
    "DOUBLE": "float64",
}
_SHAPES = ("POINT", "CIRCLE", "POLYGON")
_ARRAY_DTYPES = {
    "boolean": "bool",
    "bit": "bool",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "float": "float32",
    "double": "float64",
}
_masked: Any = np.ma.masked_array  # numpy gives it no types.
_OBJECT_DTYPES: list[tuple[Any, str]] = [
    ((bool, np.bool_), "bool"),
    (numbers.Integral, "int64"),
    ((numbers.Real, Decimal), "float64"),
    (datetime.date, "M8[us]"),
]


def _type_of(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "iu" and dtype.itemsize == 8:
        return "BIGINT"  # Cells come as Python's integers, so an unsigned one that fits is exact.
    if dtype.kind in "biuf":
        return next(name for name, own in _DTYPES.items() if np.can_cast(dtype, own))
    return "TIMESTAMP" if dtype.kind == "M" else "VARCHAR"


def _is_huge(data: Any) -> bool:
    return data.dtype.str.endswith("u8") and bool(np.any(data >= 2**63))


def _is_ragged(data: Any) -> bool:
    return data.dtype == object and any(isinstance(x, (np.ndarray, list)) for x in data.tolist())


def _array_cell(row: Any) -> str | None:
    if row is None:
        return None
    return " ".join("NaN" if x is None else repr(+x) for x in np.ma.ravel(row).tolist())


def _cells(name: str, data: Any) -> list[Any]:
    if data.ndim > 1 and _is_huge(data):
        raise OverflowError(f"the arrays of column {name} have integers past 2**63 - 1")
    if data.ndim > 1:
        return [_array_cell(row) for row in data]
    if _is_ragged(data):
        return [_array_cell(row) for row in data.tolist()]
    if data.dtype.kind == "M":
        return [None if t is None else t.isoformat() for t in data.astype("M8[us]").tolist()]
    if data.dtype.kind in "biuf":
        return list(data.tolist())
    what = f"a value of column {name}"
    return [
        None if x is None else as_utf8(x if isinstance(x, bytes) else str(x), what)
        for x in data.tolist()
    ]


def _without_objects(data: Any) -> Any:
    """Numbers or times with None among them are objects to numpy, and must not sort as text."""
    cells = data.tolist()
    present = [cell for cell in cells if cell is not None]
    for kind, dtype in _OBJECT_DTYPES:
        if present and all(isinstance(cell, kind) for cell in present):
            filled = [present[0] if cell is None else cell for cell in cells]
            if dtype == "int64" and min(present) >= 0 and max(present) >= 2**63:
                dtype = "uint64"
            return _masked(np.array(filled, dtype), [cell is None for cell in cells])
    return data


def _timestamps(name: str, times: Time) -> Any:
    try:
        with iers.conf.set_temp("auto_download", False):  # astropy's own leap seconds serve.
            return _masked((times if times.scale == "local" else times.utc).datetime64)
    except ValueError as error:
        raise AdqlError(
            f"column {name} has a time that no TIMESTAMP can hold, such as a leap second; "
            "give it as MJD"
        ) from error


def _plain_data(name: str, column: Any) -> Any:
    if isinstance(column, Time):
        return _timestamps(name, column)
    if not isinstance(column, np.ndarray):
        raise TypeError(f"column {name} is a {type(column).__name__}; give its parts as columns")
    data: Any = _masked(np.asarray(column), mask=getattr(column, "mask", False))
    kind = data.dtype.kind
    if kind in "cmV" or (data.ndim > 1 and kind not in "biuf"):
        raise TypeError(f"ADQL has no type for column {name}; give it as plain numbers or text")
    if kind == "f" and data.dtype.itemsize > 8:
        return data.astype("float64")
    return _without_objects(data) if kind == "O" else data


def from_astropy(table: Table) -> tuple[list[_core.Column], list[list[Any]]]:
    if not isinstance(table, Table):
        raise TypeError(f"a table is an astropy Table or a file, not a {type(table).__name__}")
    columns, values = [], []
    for name, source in table.columns.items():
        data = _plain_data(name, source)
        column = _core.Column()
        column.name = name
        column.type = _core.Type.__members__["ARRAY" if data.ndim > 1 else _type_of(data.dtype)]
        if data.ndim > 1:
            column.array_type = {"f": "double", "b": "boolean"}.get(data.dtype.kind, "long")
            column.array_size = "x".join(map(str, reversed(data.shape[1:])))
        elif _is_huge(data):
            column.type = _core.Type.__members__["HUGEINT"]
        elif _is_ragged(data):
            column.type = _core.Type.__members__["ARRAY"]
            rows = [np.asarray(row) for row in data.tolist() if row is not None]
            whole = all(row.dtype.kind in "biu" for row in rows if row.size)
            column.array_type, column.array_size = "long" if whole else "double", "*"
        column.unit = str(getattr(source, "unit", None) or "").replace(" / ", "/").replace(" ", ".")
        column.ucd = (source.info.meta or {}).get("ucd", "")
        column.description = source.info.description or ""
        columns.append(column)
        values.append(_cells(name, data))
    return columns, values


def _elements(column: _core.Column, words: list[str]) -> Any:
    """One cell, in its shape. Only a float can be NaN, so other missing elements are masked."""
    dtype = np.dtype(_ARRAY_DTYPES.get(column.array_type, "float64"))
    array = np.array(words, dtype) if dtype.kind == "f" else _integers(words).astype(dtype)
    faster_axes = [int(size) for size in reversed(column.array_size.split("x")[:-1])]
    fits = words and faster_axes and all(faster_axes) and len(words) % np.prod(faster_axes) == 0
    return array.reshape(-1, *faster_axes) if fits else array


def _integers(words: list[str]) -> Any:
    missing = [word in ("NaN", "?") for word in words]
    array = np.array([0 if gone else int(word) for word, gone in zip(words, missing)], "int64")
    return _masked(array, missing) if any(missing) else array


def _array_of(column: _core.Column, cells: list[Any]) -> Any:
    kind = column.type.name
    if kind in ("HUGEINT", "DECIMAL"):
        return np.array([cell or 0 for cell in cells], "uint64" if kind == "HUGEINT" else object)
    if kind in _DTYPES:
        return np.array([cell or 0 for cell in cells], _DTYPES[kind])
    if kind not in _SHAPES and column.array_type not in _ARRAY_DTYPES:
        return np.array([cell or "" for cell in cells], str)
    arrays = np.empty(len(cells), object)
    for i, cell in enumerate(cells):
        arrays[i] = _elements(column, (cell or "").split())
    return arrays


def to_astropy(reply: _core.Reply) -> Table:
    table = Table()
    for index, column in enumerate(reply.columns):
        try:
            cells = reply.values(index)
        except UnicodeDecodeError as error:
            raise AdqlError(f"a value of column {column.name} is not UTF-8: {error}") from None
        mask = [cell is None for cell in cells]
        data = _array_of(column, cells)
        result = MaskedColumn(data, mask=mask) if any(mask) else Column(data)
        if column.unit:
            result.unit = Unit(column.unit, parse_strict="silent")
        if column.ucd:
            result.meta["ucd"] = column.ucd
        result.description = column.description or None
        table[column.name] = result
    return table
