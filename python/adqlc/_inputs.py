"""Gives the columns of a table that is not Arrow data to the library, as it asks for them."""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
from astropy.table import Column, Table
from astropy.time import Time
from astropy.utils import iers

from . import _core
from ._errors import AdqlError, as_utf8
from ._results import DTYPES, masked

_OBJECT_DTYPES: list[tuple[Any, str]] = [
    ((bool, np.bool_), "bool"),
    (numbers.Integral, "int64"),
    ((numbers.Real, Decimal), "float64"),
    (datetime.date, "M8[us]"),
]


def _type_of(data: Any) -> str:
    dtype = data.dtype
    if dtype.kind in "iu" and dtype.itemsize == 8:
        return "HUGEINT" if _is_huge(data) else "BIGINT"
    if dtype.kind in "biuf":
        return next((name for name, own in DTYPES.items() if np.can_cast(dtype, own)), "DOUBLE")
    return "TIMESTAMP" if dtype.kind == "M" else "VARCHAR"


def _is_huge(data: Any) -> bool:
    return data.dtype.str.endswith("u8") and bool(np.any(data >= 2**63))


def _is_ragged(data: Any) -> bool:
    return data.dtype == object and any(isinstance(x, (np.ndarray, list)) for x in data.tolist())


def _array_cell(row: Any) -> str | None:
    if row is None:
        return None
    return " ".join("NaN" if x is None else repr(+x) for x in np.ma.ravel(row).tolist())


def _without_objects(data: Any) -> Any:
    """Numbers or times with None among them are objects to numpy, and must not sort as text."""
    cells = data.tolist()
    present = [cell for cell in cells if cell is not None]
    for kind, dtype in _OBJECT_DTYPES:
        if present and all(isinstance(cell, kind) for cell in present):
            filled = [present[0] if cell is None else cell for cell in cells]
            if dtype == "int64" and min(present) >= 0 and max(present) >= 2**63:
                dtype = "uint64"
            return masked(np.array(filled, dtype), [cell is None for cell in cells])
    return data


def _timestamps(name: str, times: Time) -> Any:
    try:
        with iers.conf.set_temp("auto_download", False):  # astropy's own leap seconds serve.
            return masked((times if times.scale == "local" else times.utc).datetime64)
    except ValueError as error:
        raise AdqlError(
            f"column {name} has a time that no TIMESTAMP can hold, such as a leap second; "
            "give it as MJD"
        ) from error


def _timestamp_text(moment: datetime.datetime | None) -> str | None:
    return None if moment is None else moment.isoformat()


def _plain_data(name: str, column: Any) -> Any:
    """A masked array over the column's own memory."""
    if not isinstance(column, np.ndarray):
        raise TypeError(f"column {name} is a {type(column).__name__}; give its parts as columns")
    data = masked(np.asarray(column), mask=getattr(column, "mask", np.ma.nomask))
    kind = data.dtype.kind
    if kind in "cmV" or (data.ndim > 1 and kind not in "biuf"):
        raise TypeError(f"ADQL has no type for column {name}; give it as plain numbers or text")
    return _without_objects(data) if kind == "O" else data


def _describe(name: str, data: Any) -> _core.Column:
    column = _core.Column()
    column.name = name
    if isinstance(data, Time):
        kind = "TIMESTAMP"
    elif data.ndim > 1:
        if _is_huge(data):
            raise OverflowError(f"the arrays of column {name} have integers past 2**63 - 1")
        kind = "ARRAY"
        column.array_type = {"f": "double", "b": "boolean"}.get(data.dtype.kind, "long")
        column.array_size = "x".join(map(str, reversed(data.shape[1:])))
    elif _is_ragged(data):
        kind = "ARRAY"
        rows = [np.asarray(row) for row in data.tolist() if row is not None]
        whole = all(row.dtype.kind in "biu" for row in rows if row.size)
        column.array_type, column.array_size = "long" if whole else "double", "*"
    else:
        kind = _type_of(data)
    column.type = _core.Type.__members__[kind]
    return column


def _is_sky_coord(value: Any) -> bool:
    return hasattr(value, "transform_to")  # astropy.coordinates is slow to import.


def _coordinate_columns(coordinates: Any, prefix: str = "") -> list[Column]:
    """In ICRS, with the proper motion and the epoch if there are any."""
    from astropy.coordinates import RadialDifferential

    icrs = coordinates.icrs.reshape(-1)
    icrs.representation_type = "spherical"
    parts = [("ra", icrs.ra, "deg", "pos.eq.ra"), ("dec", icrs.dec, "deg", "pos.eq.dec")]
    velocity = coordinates.data.differentials.get("s")
    if velocity is not None and not isinstance(velocity, RadialDifferential):
        icrs.differential_type = "sphericalcoslat"
        parts.append(("pmra", icrs.pm_ra_cosdec, "mas/yr", "pos.pm;pos.eq.ra"))
        parts.append(("pmdec", icrs.pm_dec, "mas/yr", "pos.pm;pos.eq.dec"))
    columns = [
        Column(values.to_value(unit), prefix + name, unit=unit, meta={"ucd": ucd})
        for name, values, unit, ucd in parts
    ]
    # FK4 has a time of its own, which is not that of the observation unless the user says so.
    if getattr(coordinates, "obstime", None) is not None and coordinates.frame.name != "fk4":
        years = np.broadcast_to(coordinates.obstime.jyear, coordinates.shape).reshape(-1)
        columns.append(Column(years, prefix + "epoch", unit="yr", meta={"ucd": "time.epoch"}))
    return columns


def _as_table(table: Any) -> Table:
    if isinstance(table, Table):
        return table
    if _is_sky_coord(table):
        return Table([Column(np.arange(table.size), "index"), *_coordinate_columns(table)])
    if hasattr(table, "reset_index"):
        return Table.from_pandas(table)
    if isinstance(table, Mapping) or (isinstance(table, np.ndarray) and table.dtype.names):
        return Table(table, copy=False)
    raise TypeError(
        "a table is an astropy Table, a DataFrame, Arrow data, a dict, a structured array, a "
        f"SkyCoord or a file, not a {type(table).__name__}"
    )


def _plain_columns(table: Table) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, source in table.columns.items():
        if _is_sky_coord(source):
            columns.update((part.name, part) for part in _coordinate_columns(source, name + "_"))
        else:
            columns[name] = source
    return columns


class AstropyInput:
    """It must live until the call that reads it ends, since the library borrows its arrays."""

    def __init__(self, given: Any) -> None:
        table = _as_table(given)
        self.rows = len(table)
        self.columns: list[_core.Column] = []
        self._data: list[Any] = []
        self._lent: list[Any] = []
        for name, source in _plain_columns(table).items():
            data = source if isinstance(source, Time) else _plain_data(name, source)
            column = _describe(name, data)
            unit = str(getattr(source, "unit", None) or "")
            column.unit = unit.replace(" / ", "/").replace(" ", ".")
            column.ucd = (source.info.meta or {}).get("ucd", "")
            column.description = source.info.description or ""
            self.columns.append(column)
            self._data.append(data)

    def __call__(self, index: int, first: int, last: int) -> Any:
        """These cells of a column, as python/tables.cpp takes them."""
        column, data = self.columns[index], self._data[index][first:last]
        kind = column.type.name
        if kind in DTYPES:
            mask = data.mask
            validity = np.packbits(~mask, bitorder="little") if mask.any() else None
            self._lent.append((np.require(data.data, DTYPES[kind], ["C", "A"]), validity))
            return self._lent[-1]
        if kind == "ARRAY":
            return [_array_cell(row) for row in (data if data.ndim > 1 else data.tolist())]
        if kind == "TIMESTAMP":
            times = _timestamps(column.name, data) if isinstance(data, Time) else data
            return [_timestamp_text(moment) for moment in times.astype("M8[us]").tolist()]
        if kind == "HUGEINT":
            return data.tolist()
        what = f"a value of column {column.name}"
        return [
            None if x is None else as_utf8(x if isinstance(x, bytes) else str(x), what)
            for x in data.tolist()
        ]
