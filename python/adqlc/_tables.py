"""Between astropy tables and the library's columns of plain values."""

from __future__ import annotations

from typing import Any

import numpy as np
from astropy.table import Column, MaskedColumn, Table
from astropy.time import Time
from astropy.units import Unit

from . import _core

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
_ARRAY_DTYPES = {"short": "int16", "int": "int32", "long": "int64", "float": "float32"}


def _type_of(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "biuf":
        # Cells come as Python's integers, so an unsigned one that fits is exact too.
        fitting = [name for name, own in _DTYPES.items() if np.can_cast(dtype, own)]
        return "BIGINT" if dtype == np.uint64 else fitting[0]
    return "TIMESTAMP" if dtype.kind == "M" else "VARCHAR"


def _cells(name: str, data: Any) -> list[Any]:
    if data.dtype == np.uint64 and np.any(data >= 2**63):
        raise OverflowError(f"column {name} has integers past 2**63 - 1; make it text")
    if data.ndim > 1:
        rows = data.reshape(len(data), int(np.prod(data.shape[1:]))).tolist()
        return [" ".join("NaN" if x is None else repr(+x) for x in row) for row in rows]
    if data.dtype.kind == "M":
        return [None if t is None else t.isoformat() for t in data.astype("M8[us]").tolist()]
    if data.dtype.kind in "biuf":
        return list(data.tolist())
    return [
        x.decode() if isinstance(x, bytes) else x if x is None else str(x) for x in data.tolist()
    ]


def _plain_data(name: str, column: Any) -> Any:
    if isinstance(column, Time):
        return np.ma.masked_array(column.datetime64)
    if not isinstance(column, np.ndarray):
        raise TypeError(f"column {name} is a {type(column).__name__}; give its parts as columns")
    mask = getattr(column, "mask", False)
    return np.ma.masked_array(np.asarray(column), mask=mask)


def from_astropy(table: Table) -> tuple[list[_core.Column], list[list[Any]]]:
    columns, values = [], []
    for name, source in table.columns.items():
        data = _plain_data(name, source)
        column = _core.Column()
        column.name = name
        column.type = _core.Type.__members__["ARRAY" if data.ndim > 1 else _type_of(data.dtype)]
        if data.ndim > 1:
            column.array_type = "double" if data.dtype.kind == "f" else "long"
            column.array_size = "x".join(map(str, reversed(data.shape[1:])))
        column.unit = str(getattr(source, "unit", None) or "").replace(" / ", "/").replace(" ", ".")
        column.ucd = (source.info.meta or {}).get("ucd", "")
        column.description = source.info.description or ""
        columns.append(column)
        values.append(_cells(name, data))
    return columns, values


def _array_of(column: _core.Column, cells: list[Any]) -> Any:
    kind = column.type.name
    if kind in _DTYPES:
        return np.array([cell or 0 for cell in cells], _DTYPES[kind])
    if kind not in _SHAPES and column.array_type not in (*_ARRAY_DTYPES, "double"):
        return np.array([cell or "" for cell in cells], str)
    arrays = np.empty(len(cells), object)
    for i, cell in enumerate(cells):
        arrays[i] = np.array((cell or "").split(), _ARRAY_DTYPES.get(column.array_type, "float64"))
    return arrays


def to_astropy(reply: _core.Reply) -> Table:
    table = Table()
    for index, column in enumerate(reply.columns):
        cells = reply.values(index)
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
