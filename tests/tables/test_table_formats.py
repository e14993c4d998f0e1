"""What VOTable, FITS and ECSV can hold, in both directions, with astropy at the other end."""

import base64
import io
import math
import random
import struct

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits, votable
from astropy.table import Table

from support.tables import assert_valid, read, read_with_astropy, rows_of

FIELDS = """
<COOSYS ID="old" system="eq_FK4" equinox="B1900" epoch="J1991.25"/><TABLE>
<FIELD name="id" datatype="long" ucd="meta.id;meta.main"><VALUES null="-1"/></FIELD>
<FIELD name="ra" datatype="double" unit="deg" ucd="pos.eq.ra;meta.main" ref="old"/>
<FIELD name="dec" datatype="float" unit="deg" ucd="pos.eq.dec;meta.main" ref="old"/>
<FIELD name="a &amp; 'b'" datatype="unicodeChar" arraysize="*"/>
<FIELD name="ok" datatype="boolean"/>
<FIELD name="n" datatype="short"><VALUES null="7"/></FIELD>
<FIELD name="pair" datatype="float" arraysize="2"/>
<FIELD name="list" datatype="int" arraysize="*"/>
<FIELD name="seen" datatype="char" arraysize="*" xtype="timestamp"/>
"""
CELLS = [
    f'{2**63 - 1}|0.1|0.1|é &lt;&amp;&gt; "x",y|T|-32768|1.5 NaN|1 2 3|2020-01-02T03:04:05',
    "-1|NaN|||?|7|||",
    f"{-(2**63)}|1e-300|-3.4e38|z|false|0x7f|0 -1|4|2020-01-02",
]
TENTH, HUGE = float(np.float32(0.1)), float(np.float32(-3.4e38))
ROWS = [
    (2**63 - 1, 0.1, TENTH, 'é <&> "x",y', 1, -32768, "1.5 NaN", "1 2 3", "2020-01-02T03:04:05"),
    (None,) * 9,
    (-(2**63), 1e-300, HUGE, "z", 0, 127, "0 -1", "4", "2020-01-02T00:00:00"),
]


def tabledata(fields, rows, after=""):
    body = "".join(f"<TR><TD>{row.replace('|', '</TD><TD>')}</TD></TR>\n" for row in rows)
    data = f"<DATA><TABLEDATA>{body}</TABLEDATA></DATA>"
    return f"<VOTABLE><RESOURCE>{fields}{data}</TABLE>{after}</RESOURCE></VOTABLE>"


def binary(fields, data):
    stream = f'<STREAM encoding="base64">{base64.b64encode(data).decode()}</STREAM>'
    return f"<VOTABLE><TABLE>{fields}<DATA><BINARY>{stream}</BINARY></DATA></TABLE></VOTABLE>"


def exactly(answer):
    single = [column["type"] == "REAL" for column in answer.columns]
    return [
        tuple(float(np.float32(v)) if s and v else v for v, s in zip(row, single))
        for row in answer.rows
    ]


@pytest.fixture
def convert(adqlc, tmp_path):
    def to(name, text=tabledata(FIELDS, CELLS), status=0):
        (tmp_path / "source").write_text(text)
        table = f"t={tmp_path / 'source'}"
        run = adqlc("run", "-t", table, "-o", tmp_path / name, "SELECT * FROM t", status=status)
        return run if status else tmp_path / name

    return to


@pytest.mark.parametrize(
    "name", [f"t.{kind}{gz}" for kind in ("vot", "b2vot", "fits", "ecsv") for gz in ("", ".gz")]
)
def test_every_type_comes_back(convert, name):
    answer = read(convert(name))
    assert exactly(answer) == ROWS and answer.names[3] == "a & 'b'"
    assert (answer.columns[1]["unit"], answer.columns[1]["ucd"]) == ("deg", "pos.eq.ra;meta.main")


@pytest.mark.parametrize(
    "name, kind",
    [("t.vot", "votable"), ("t.b2vot", "votable"), ("t.fits", "fits"), ("t.ecsv", "ascii.ecsv")],
)
def test_astropy_reads_what_we_write(convert, name, kind):
    table = read_with_astropy(convert(name), format=kind)
    assert rows_of(table[table.colnames[:4] + ["n"]]) == [row[:4] + row[5:6] for row in ROWS]
    assert table["ra"].unit == "deg" and list(table["ok"][::2]) == [True, False]
    assert list(table["list"][0]) == [1, 2, 3] and list(table["pair"][2]) == [0, -1]


@pytest.mark.parametrize("name", ["t.vot", "t.b2vot"])
def test_votables_are_valid_and_keep_the_frame(convert, shared, name):
    document = convert(name).read_bytes()
    assert_valid(document, "VOTable-1.4.xsd")
    assert b'system="eq_FK4" equinox="B1900"' in document


def test_fits_is_valid_and_keeps_the_frame(adqlc, convert):
    long = "it's long " * 20
    described = FIELDS.replace("<VALUES", f"<DESCRIPTION>{long}</DESCRIPTION><VALUES", 1)
    path = convert("t.fits", tabledata(described, CELLS))
    with fits.open(path) as file:
        file.verify("exception")
        assert file[1].header["TCOMM1"] == long.strip()
    assert "FK4 B1900" in adqlc("schema", "-t", f"t={path}").stdout


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz", "t.b2vot", "t.fits"])
def test_text_and_doubles_are_exact(convert, name):
    texts = ["", None, " a ", "#b", "c\td", "e\r\nf", '"', "\x1b", "\U0001f52d", "NULL", "g;h"]
    draw = random.Random(1)
    numbers = [draw.random() * 10.0 ** draw.randint(-310, 300) for _ in range(10_000)]
    rows = list(zip(texts * 1000, [*numbers, math.inf, 5e-324, 1e15, 2.0**53 + 2]))
    quoted = {text: '"' + text.replace('"', '""') + '"' for text in texts if text is not None}
    source = "s,x\n" + "".join(f"{quoted.get(text, '')},{x!r}\n" for text, x in rows)
    assert read(convert(name, source)).rows == rows


def test_csv_prints_the_shortest_numbers(convert):
    fields = '<TABLE><FIELD name="r" datatype="float"/><FIELD name="d" datatype="double"/>'
    path = convert("t.csv", tabledata(fields, ["0.1|100000", "|1e-7"]))
    assert path.read_text() == "r,d\n0.1,100000\n,1e-07\n"


def test_what_a_format_cannot_hold_is_refused(convert, tmp_path):
    assert convert("t.vot", "s\n\x1b\n", status=1).codes == ["unwritable-value"]
    assert not (tmp_path / "t.vot").exists()


@pytest.mark.parametrize("serialisation", ["tabledata", "binary", "binary2"])
def test_astropys_votables(tmp_path, serialisation):
    table = Table(
        {
            "byte": np.array([255, 0], "u1"),
            "grid": np.arange(8, dtype="f4").reshape(2, 2, 2),
            "word": ["Ωmega", "b"],
            "code": np.array([b"ab", b"cdef"]),
            "wave": np.array([1 + 2j, 3j]),
            "bit": [True, False],
            "bits": [[True, False, True], [False, False, True]],
        }
    )
    votable.from_table(table).to_xml(str(tmp_path / "t"), tabledata_format=serialisation)
    assert read(tmp_path / "t").rows == [
        (255, "0 1 2 3", "Ωmega", "ab", "1 2", 1, "1 0 1"),
        (0, "4 5 6 7", "b", "cdef", "0 3", 0, "0 0 1"),
    ]


def test_a_sexagesimal_field(convert):
    fields = """<TABLE><FIELD name="RA" datatype="char" arraysize="*" unit='"h:m:s"'/>
        <FIELD name="DE" datatype="char" arraysize="*" unit='"d:m:s"'/>"""
    assert read(convert("t.vot", tabledata(fields, ["01 30 00|-00 30"]))).rows == [(22.5, -0.5)]


GRID = '<FIELD name="g" datatype="short" arraysize="2x*"/>'


def test_the_length_of_a_binary_array_of_several_axes(convert, tmp_path):
    """The standard counts its numbers, and astropy its rows."""
    assert read(convert("t.csv", binary(GRID, struct.pack(">I4h", 4, 1, 2, 3, 4)))).rows == [
        ("1 2 3 4",)
    ]
    text = tabledata("<TABLE>" + GRID, ["1 2 3 4"])
    document = votable.parse(io.BytesIO(text.encode()), verify="ignore")
    document.to_xml(str(tmp_path / "astropy"), tabledata_format="binary")
    assert read(tmp_path / "astropy").rows == [("1 2 3 4",)]
    ours = convert("t.b2vot", text)
    assert list(read_with_astropy(ours, format="votable")["g"][0]) == [1, 2, 3, 4]


@pytest.mark.parametrize("name", ["t.vot", "t.b2vot", "t.fits"])
def test_null_in_an_array_of_integers(convert, name):
    fields = """<TABLE><FIELD name="n" datatype="int"><VALUES ID="v" null="-9"/></FIELD>
        <FIELD name="a" datatype="int" arraysize="2"><VALUES ref="v"/></FIELD>"""
    path = convert(name, tabledata(fields, ["-9|1 -9", "2|"]))
    assert read(path).rows == [(None, "1 NaN"), (2, None)]
    theirs = read_with_astropy(path, format="fits" if name == "t.fits" else "votable")
    assert theirs["a"][0].tolist() == [1, None]


@pytest.mark.parametrize(
    "tables",
    [
        '<TABLE ID="a"><FIELD name="n" datatype="int"/></TABLE><TABLE ref="a">',
        '<TABLE><PARAM name="p" datatype="int" value="2"/></TABLE>'
        '<TABLE><FIELD name="n" datatype="int"/>',
    ],
)
def test_a_table_that_only_describes_is_passed_over(convert, tables):
    assert convert("t.csv", tabledata(tables, ["1"])).read_text() == "n\n1\n"


def test_dalis_angles_in_a_system_that_names_its_fields(adqlc):
    fields = """<COOSYS ID="new" system="ICRS"/>
        <COOSYS ID="old" system="FK4"><FIELDref ref="a"/><FIELDref ref="d"/></COOSYS><TABLE>
        <FIELD ID="a" name="ra" datatype="char" arraysize="*" xtype="hms"/>
        <FIELD ID="d" name="dec" datatype="char" arraysize="*" xtype="dms"/>"""
    text = tabledata(fields, ["01:30:00|-00:30:00"])
    assert adqlc("run", "-t", "t=-", "SELECT * FROM t", stdin=text).csv[1] == ["22.5", "-0.5"]
    assert "FK4" in adqlc("schema", "-t", "t=-", stdin=text).stdout


@pytest.mark.parametrize("name", ["t.ecsv", "t.fits"])
def test_astropys_masks_and_coordinates(adqlc, tmp_path, name):
    table = Table({"m": np.ma.array([1, 2], mask=[False, True])})
    table["c"] = SkyCoord([10, 20], [30, 40], unit="deg", frame="fk5", equinox="J1975")
    table.write(tmp_path / name, serialize_method="data_mask")
    assert read(tmp_path / name).rows == [(1, 10, 30), (None, 20, 40)]
    source = f"t={tmp_path / name}"
    assert adqlc("run", "-t", source, 'SELECT COUNT(m), SUM("c.dec") FROM t').csv[1] == ["1", "70"]
    described = adqlc("schema", "-t", source).stdout
    assert "c.ra,c.dec" in described and "FK5 J1975" in described


def test_astropys_ecsv(tmp_path):
    table = Table({"s": ["a b", "c"], "v": [[1.5, 2], [3, 4]], "u": np.array([2**40, 1], "u8")})
    table["m"] = np.ma.array([True, False], mask=[False, True])
    table.write(tmp_path / "t.ecsv")
    (tmp_path / "t.ecsv").write_bytes((tmp_path / "t.ecsv").read_bytes().replace(b"\n", b"\r"))
    assert read(tmp_path / "t.ecsv").rows == [
        ("a b", "1.5 2.0", 2**40, 1),
        ("c", "3.0 4.0", 1, None),
    ]


def fits_bytes(*tables):
    file = io.BytesIO()
    fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU(np.zeros((2, 2))), *tables]).writeto(file)
    return file.getvalue()


def fits_table(*columns, kind=fits.BinTableHDU):
    return kind.from_columns(
        [
            fits.Column(f"c{n}", form, array=values, **more)
            for n, (form, values, more) in enumerate(columns)
        ]
    )


def test_fits_scaling_nulls_and_unsigned_integers(tmp_path):
    table = fits_table(
        ("I", [3, -1], {"null": -1}),
        ("I", np.array([65535, 0], "u2"), {"bzero": 2**15}),
        ("J", np.array([2**32 - 1, 0], "u4"), {"bzero": 2**31}),
        ("K", np.array([2**63 - 1, 0], "u8"), {"bzero": 2**63}),
        ("E", [np.inf, np.nan], {}),
        ("PJ()", [[1, 2], []], {}),
        ("3X", [[1, 0, 1], [0, 0, 1]], {}),
        ("4A", ["abcd", ""], {}),
        ("L", [True, False], {}),
    )
    table.header.update(TSCAL1=0.001, TZERO1=1000.0, TUCD1="phot.mag")
    path = tmp_path / "a[1]+2 (b).fits"  # CFITSIO would take this name for instructions.
    path.write_bytes(fits_bytes(table))
    answer = read(path)
    assert answer.columns[0]["ucd"] == "phot.mag"
    assert answer.rows == [
        (1000.003, 65535, 2**32 - 1, 2**63 - 1, math.inf, "1 2", "1 0 1", "abcd", 1),
        (None, 0, 0, 0, None, None, "0 0 1", None, 0),
    ]


@pytest.mark.parametrize("name", ["t.fits", "t.ecsv"])
def test_identifiers_above_any_bigint_are_text(tmp_path, name):
    Table({"id": np.array([1] * 20_000 + [2**64 - 1], "u8")}).write(tmp_path / name)
    assert read(tmp_path / name).rows[-2:] == [(1,), (2**64 - 1,)]


def test_fits_scaled_reals_and_arrays_of_strings(tmp_path):
    table = fits_table(("E", [0.125], {}), ("6A", [["ab", "cde"]], {"dim": "(3,2)"}))
    table.header.update(TZERO1=2450000.0)
    (tmp_path / "t").write_bytes(fits_bytes(table))
    assert read(tmp_path / "t").rows == [(2450000.125, '["ab","cde"]')]


def test_the_numbers_of_a_fits_ascii_table_are_exact(tmp_path):
    table = fits_table(
        ("I20", [2**62 + 1, -99, 777], {"null": "-99"}),
        ("F6.2", [654.32, 777, 123.45], {}),
        ("D12.4", [1.5e100, 1, 2], {}),
        kind=fits.TableHDU,
    )
    content = fits_bytes(table).replace(b"777.00", b" " * 6).replace(b"777", b" " * 3)
    (tmp_path / "t").write_bytes(content.replace(b"123.45", b"  -345"))
    assert read(tmp_path / "t").rows == [
        (2**62 + 1, 654.32, 1.5e100),
        (None, None, 1),
        (None, -3.45, 2),
    ]


@pytest.mark.parametrize("ra, dec, is_old", [("RA", "DEC", True), ("RAJ2000", "DEJ2000", False)])
def test_a_fits_equinox_implies_its_frame(adqlc, ra, dec, is_old):
    table = fits.BinTableHDU(Table({ra: [1.0], dec: [2.0]}))
    table.header["EQUINOX"] = 1950.0
    assert ("FK4" in adqlc("schema", "-t", "t=-", stdin=fits_bytes(table)).stdout) == is_old


def test_a_fits_ascii_table_before_another(adqlc):
    columns = ("I12", [2**35], {}), ("F12.7", [150.1234567], {}), ("A5", ["ab"], {})
    content = fits_bytes(fits_table(*columns, kind=fits.TableHDU), fits_table(("J", [1], {})))
    run = adqlc("run", "-t", "t=-", "SELECT * FROM t", stdin=content)
    assert run.csv[1] == [str(2**35), "150.1234567", "ab"] and run.codes == ["several-tables"]


INT = '<TABLE><FIELD name="n" datatype="int"/>'
TEXT = '<FIELD name="s" datatype="char" arraysize="*"/>'
ECSV = "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: n, datatype: int32}\nn\n1\n"
DAMAGED = {
    "cell": (tabledata(INT, ["1", "x"]), "bad-cell", "row 2, column n holds 'x'"),
    "row": (tabledata(INT, ["1|2"]), "bad-row", "row 1 has 2 cells"),
    "cut": (tabledata(INT, ["1"])[:-22], "bad-table", "cut short"),
    "late error": (
        tabledata(INT, ["1"] * 9000, '<INFO name="QUERY_STATUS" value="ERROR">why</INFO>'),
        "error-votable",
        "why",
    ),
    "late overflow": (
        tabledata(INT, ["1"] * 9000, '<INFO name="QUERY_STATUS" value="OVERFLOW"/>'),
        "truncated-table",
        "--allow-truncated",
    ),
    "half a binary row": (binary(TEXT, struct.pack(">I", 9) + b"abc"), "bad-row", "inside row 1"),
    "huge binary row": (binary(TEXT, b"\xff" * 8), "bad-row", "claims"),
    "entity": (
        '<!DOCTYPE VOTABLE [<!ENTITY e "1">]>' + tabledata(INT, ["&e;"]),
        "bad-table",
        "entities",
    ),
    "stream elsewhere": (
        binary(TEXT, b"").replace("encoding=", 'href="other" encoding='),
        "unknown-table-format",
        "inline",
    ),
    "data as CSV": (
        tabledata(INT, []).replace("TABLEDATA", "CSV"),
        "unknown-table-format",
        "TABLEDATA",
    ),
    "encoded cell": (
        tabledata("<TABLE>" + TEXT, ["YWJj"]).replace("<TD>", '<TD encoding="base64">'),
        "unknown-table-format",
        "plain",
    ),
    "long hexadecimal": (tabledata(INT, ["0x1ffffffff"]), "bad-cell", "0x1ffffffff"),
    "cone search's INFO": (
        '<VOTABLE><INFO ID="Error" value="why"/></VOTABLE>',
        "error-votable",
        "why",
    ),
    "cone search's PARAM": (
        '<VOTABLE><PARAM name="Error" value="why"/></VOTABLE>',
        "error-votable",
        "why",
    ),
    "ECSV names": (ECSV.replace("\nn\n", "\nm\n"), "bad-table", "'m' here, but 'n'"),
    "FITS packed": (
        fits_bytes(fits.BinTableHDU(Table({"n": [1]}), fits.Header({"ZTABLE": True}))),
        "unknown-table-format",
        "funpack",
    ),
    "web page": ("<!DOCTYPE html><html></html>", "unknown-table-format", "<html>"),
    "ECSV cell": (ECSV + "1.5\n", "bad-cell", ":7:"),
    "ECSV header": (ECSV.replace("}", ""), "bad-table", "ECSV header"),
    "FITS image": (fits_bytes(), "bad-table", "no table"),
    "FITS cut": (fits_bytes(fits_table(("K", range(9000), {})))[:-9000], "bad-table", "cut short"),
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_damage_is_named(adqlc, kind):
    content, code, words = DAMAGED[kind]
    refused = adqlc("run", "-t", "t=-", "SELECT * FROM t", stdin=content, status=1)
    assert refused.codes == [code] and words in refused.stderr and not refused.stdout
