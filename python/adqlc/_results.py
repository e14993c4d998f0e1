"""The rows of a result, as an astropy table or a pandas frame."""

from __future__ import annotations

from typing import Any

import numpy as np
from astropy.table import Column, MaskedColumn, Table
from astropy.units import Unit

from . import _core
from ._errors import AdqlError

# By the library's type. Any other is text.
DTYPES = {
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
masked: Any = np.ma.masked_array  # numpy gives it no types.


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
    return masked(array, missing) if any(missing) else array


def _array_of(column: _core.Column, cells: list[Any]) -> Any:
    kind = column.type.name
    if kind in ("HUGEINT", "DECIMAL"):
        return np.array([cell or 0 for cell in cells], "uint64" if kind == "HUGEINT" else object)
    if kind not in _SHAPES and column.array_type not in _ARRAY_DTYPES:
        return np.array([cell or "" for cell in cells], str)
    arrays = np.empty(len(cells), object)
    for i, cell in enumerate(cells):
        arrays[i] = _elements(column, (cell or "").split())
    return arrays


def _data_and_mask(reply: _core.Reply, index: int, column: _core.Column) -> tuple[Any, Any]:
    if column.type.name in DTYPES:
        data, mask = np.zeros(reply.rows, DTYPES[column.type.name]), np.zeros(reply.rows, bool)
        _core.fill_numbers(reply, index, data, mask)
        return data, mask
    try:
        cells = _core.values_of(reply, index)
    except UnicodeDecodeError as error:
        raise AdqlError(f"a value of column {column.name} is not UTF-8: {error}") from None
    return _array_of(column, cells), np.array([cell is None for cell in cells], bool)


def to_astropy(reply: _core.Reply) -> Table:
    columns = []
    for index, column in enumerate(reply.columns):
        data, mask = _data_and_mask(reply, index, column)
        if mask.any():
            result = MaskedColumn(data, column.name, mask=mask, copy=False)
        else:
            result = Column(data, column.name, copy=False)
        if column.unit:
            result.unit = Unit(column.unit, parse_strict="silent")
        if column.ucd:
            result.meta["ucd"] = column.ucd
        result.description = column.description or None
        columns.append(result)
    return Table(columns, copy=False)


def to_pandas(reply: _core.Reply) -> Any:
    """By way of Arrow or astropy, a column of long ids that has a NULL would be rounded."""
    import pandas

    columns = {}
    for index, column in enumerate(reply.columns):
        data, mask = _data_and_mask(reply, index, column)
        if mask.any():
            data = pandas.Series(pandas.array(data) if data.dtype.kind in "iub" else data).mask(
                mask
            )
        columns[column.name] = data
    return pandas.DataFrame(columns, copy=False)
