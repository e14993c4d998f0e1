"""Table files as adqlc reads them, and as astropy does."""

import os
import subprocess
import warnings

import numpy as np
from astropy.table import Table

from support import SHARED
from support.program import batch


def read(path, *options):
    """The Answer to SELECT * from a file."""
    return batch("run", ["SELECT * FROM t"], "-t", f"t={path}", *options)[0]


def read_with_astropy(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Real services bend the standards in harmless ways.
        return Table.read(path, **options)


def plain(cell):
    """A cell of astropy's as Python has it. Empty text and NaN count as None."""
    if np.ma.is_masked(cell):
        return None
    value = cell.item() if isinstance(cell, np.generic) else cell
    value = value.decode() if isinstance(value, bytes) else value
    return None if value == "" or value != value else value


def rows_of(table):
    return list(zip(*([plain(cell) for cell in column] for column in table.itercols())))


def assert_valid(document, schema):
    """Checks XML against a schema: the name of one of the IVOA's, or a whole path."""
    check = subprocess.run(
        ["xmllint", "--noout", "--nonet", "--schema", SHARED / "xsd" / "ivoa" / schema, "-"],
        input=document,
        capture_output=True,
        env={**os.environ, "XML_CATALOG_FILES": str(SHARED / "xsd" / "catalog.xml")},
    )
    assert check.returncode == 0, check.stderr.decode()


def write_ecsv(path, columns, rows):
    """`columns` is like "id, ra rad, pmra mas/yr". Gives the `-t` option, named after the file."""
    names, units = zip(*((part.split() + [None])[:2] for part in columns.split(",")))
    Table(rows=rows, names=names, units=units).write(path, format="ascii.ecsv")
    return f"-t{path.stem}={path}"
