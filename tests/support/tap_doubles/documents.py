"""The XML that a double sends and reads."""

import io
import xml.etree.ElementTree as ET
from xml.sax.saxutils import escape

from astropy.io.votable import parse_single_table

TYPES = ("long", "double", "double", "double", "double", "char")
UCDS = ("meta.id;meta.main", "pos.eq.ra;meta.main", "pos.eq.dec;meta.main", "", "", "")
TAP = "ivo://ivoa.net/std/TAPRegExt#"


def limit(name, rows, size):
    unit, value = ("row", rows) if rows else ("byte", size)
    return f'<{name}><hard unit="{unit}">{value}</hard></{name}>' if value else ""


def capabilities(family):
    forms = "".join(f"<feature><form>{form}</form></feature>" for form in family.geometry.split())
    parts = [
        f"<interface><accessURL>{family.address}</accessURL></interface>",
        f"<language><name>ADQL</name><version>{family.version}</version>",
        f'<languageFeatures type="{TAP}features-adqlgeo">{forms}</languageFeatures></language>',
        limit("outputLimit", family.most_rows, family.most_bytes),
    ]
    if family.binary:
        mime = "application/x-votable+xml;serialization=BINARY2"
        parts.append(f"<outputFormat><mime>{mime}</mime></outputFormat>")
    if family.upload_rows or family.upload_bytes:
        parts.append(f'<uploadMethod ivo-id="{TAP}upload-inline"/>')
    if family.declares_upload_limit:
        parts.append(limit("uploadLimit", family.upload_rows, family.upload_bytes))
    tap = f'<capability standardID="ivo://ivoa.net/std/TAP">{"".join(parts)}</capability>'
    return f'<capabilities><capability standardID="{family.standard}"/>{tap}</capabilities>'


def tableset(family, rows, with_columns):
    columns = [
        f"<column><name>{name}</name><ucd>{ucd}</ucd>"
        + ('<dataType arraysize="*">' if kind == "char" else "<dataType>")
        + f"{kind}</dataType></column>"
        for name, kind, ucd in zip(family.columns, TYPES, UCDS)
    ]
    content = (f"<nrows>{rows}</nrows>" if rows else "") + "".join(columns) * with_columns
    table = f"<table><name>{family.table}</name>{content}</table>"
    return f"<tableset><schema><name>default</name>{table}</schema></tableset>"


def votable(names, rows, overflowed=False):
    fields = []
    for place, name in enumerate(names):
        kind = next((type(row[place]) for row in rows if row[place] is not None), float)
        datatype = {int: '"long"', float: '"double"', str: '"char" arraysize="*"'}[kind]
        fields.append(f'<FIELD name="{name}" datatype={datatype}/>')
    table = f"<TABLE>{''.join(fields)}<DATA><TABLEDATA>{''.join(map(row_xml, rows))}"
    mark = '<INFO name="QUERY_STATUS" value="OVERFLOW"/>' * overflowed
    return f"<VOTABLE><RESOURCE>{table}</TABLEDATA></DATA></TABLE>{mark}</RESOURCE></VOTABLE>"


def row_xml(row):
    cells = ("" if cell is None else escape(cell) if type(cell) is str else cell for cell in row)
    return f"<TR>{''.join(f'<TD>{cell}</TD>' for cell in cells)}</TR>"


def error_votable(message):
    info = f'<INFO name="QUERY_STATUS" value="ERROR">{escape(message)}</INFO>'
    return f"<VOTABLE><RESOURCE>{info}</RESOURCE></VOTABLE>"


def read_upload(document):
    """Its names and rows."""
    if b"<TABLEDATA" not in document:
        table = parse_single_table(io.BytesIO(document)).to_table()
        return table.colnames, list(zip(*(column.tolist() for column in table.itercols())))
    root = ET.fromstring(document)
    fields = root.findall(".//{*}FIELD")
    kinds = {"double": float, "float": float, "char": str, "unicodeChar": str}
    readers = [kinds.get(field.get("datatype"), int) for field in fields]
    rows = [
        [cell.text and read(cell.text) for cell, read in zip(row, readers)]
        for row in root.iterfind(".//{*}TR")
    ]
    return [field.get("name") for field in fields], rows
