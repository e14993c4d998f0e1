"""Tables that blanks separate or line up are read whole, or refused."""

import bz2
import gzip

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table

from support.tables import read, read_with_astropy, rows_of

ALL = "SELECT * FROM t"
STARS = Table({"id": [1, 2, 3], "ra": np.ma.array([10.5, 0, 200.25], mask=[0, 1, 0])})
STARS["name"] = ["a b", "c", "M 31, x"]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="t"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "kind", ["basic", "commented_header", "no_header", "fixed_width_two_line", "rst", "rdb", "mrt"]
)
def test_what_astropy_writes_is_read(tmp_path, kind):
    STARS.write(tmp_path / "t", format=f"ascii.{kind}")
    answer = read(tmp_path / "t")
    assert answer.names == (["col1", "col2", "col3"] if kind == "no_header" else STARS.colnames)
    assert answer.rows == rows_of(STARS)


@pytest.mark.parametrize("kind", ["latex", "aastex", "html", "qdp", "fixed_width_no_header"])
def test_or_else_refused(adqlc, tmp_path, kind):
    STARS.write(tmp_path / "t", format=f"ascii.{kind}")
    run = adqlc("run", "-t", f"t={tmp_path / 't'}", ALL, status=1)
    assert run.codes == ["no-header" if "no_header" in kind else "unknown-table-format"]


@pytest.mark.parametrize(
    "content, names, rows",
    [
        ("name n\nKelm 1\nOrsa 2\n", ["name", "n"], [("Kelm", 1), ("Orsa", 2)]),
        ("# name kind\nKelm star\n", ["name", "kind"], [("Kelm", "star")]),
        ("1.5\n2.5\n", ["col1"], [(1.5,), (2.5,)]),
        ("nan nan\n1 2\n", ["col1", "col2"], [(None, None), (1, 2)]),
        ('a 1.5 "x, y"\nb 2.5 "z, w"\n', None, [("a", 1.5, "x, y"), ("b", 2.5, "z, w")]),
        (
            "n x note\n1 1.5 a,b\n2 2.5 c,d\n",
            ["n", "x", "note"],
            [(1, 1.5, "a,b"), (2, 2.5, "c,d")],
        ),
        ("Stars\nn x\n1 1.5\n", ["n", "x"], [(1, 1.5)]),
        ("name\nAlpha Cen\nGJ 551.1\n", ["name"], [("Alpha Cen",), ("GJ 551.1",)]),
        ("RA (hms)\n10 30 00.0\n", ["RA (hms)"], [(157.5,)]),
        ("name     x\nKelm 12  1.5\nOrsa\n", ["name", "x"], [("Kelm 12", 1.5), ("Orsa", None)]),
        ("#  x    y\n 1.5  2.5\n      3.5\n", ["x", "y"], [(1.5, 2.5), (None, 3.5)]),
        ("     x  y\n0  1.5  a\n1  2.5  b\n", ["col1", "x", "y"], [(0, 1.5, "a"), (1, 2.5, "b")]),
        (" x   y\ndeg\n--- ---\n1.5 a b\n", ["x", "y"], [(1.5, "a b")]),
        ("My stars\n\n x   y\n--- ---\n1.5 a b\n", ["x", "y"], [(1.5, "a b")]),
        ("name\n----\nVega\n", ["name"], [("Vega",)]),
        ("My list\n=======\nn,x\n1,2\n", ["n", "x"], [(1, 2)]),
        ("n\tx\n---\t---\n1\t2\n[EOD]\n", ["n", "x"], [(1, 2)]),
    ],
)
def test_layouts(saved, content, names, rows):
    answer = read(saved(content))
    assert answer.rows == rows and names in (None, answer.names)


@pytest.mark.parametrize(
    "content, code",
    [
        ("Kelm star\nOrsa galaxy\n", "unknown-table-format"),
        ("a b\n1 2.5 3\n2 3.5 4\n", "unknown-table-format"),
        ("id 3.6 4.5\n1 2.5 3.5\n", "unknown-table-format"),
        ("a b c\n1 2.5 3\n4 5.5\n6 7.5 8\n", "bad-row"),
        ("My stars\n\nname\nVega\n", "unknown-table-format"),
        (" x   y  more\n--- ---\n1.5 2.5\n", "unknown-table-format"),
        ("a b c\nx y\nz\n", "unknown-table-format"),
        ("x   y\n--- ---\n1.5 2.5\n1.567 2\n", "bad-row"),
        ("a,b\n1,2\n\nx,y,z\n1,2,3\n4,5,6\n", "bad-table"),
        ("Stars, bright\n\nname,kind\nVega,star\n", "bad-table"),
        ("x,y\nfurlongs,weeks\n1,2\n3,4\n", "bad-row"),
        ("#K IRAF = V2 %-23s\n#N ID X \\\n1 2.5 \\\n", "unknown-table-format"),
    ],
)
def test_a_doubtful_layout_is_refused(adqlc, saved, content, code):
    assert adqlc("run", "-t", f"t={saved(content)}", ALL, status=1).codes == [code]


SEXTRACTOR = """\
#   1 NUMBER          Running number
#   2 MAG_APER        Magnitudes, by aperture    [mag]
#   4 ALPHAWIN_J2000  Right ascension            [deg]
#   5 DELTAWIN_J2000  Declination                [deg]
#   6 FLUX_RADIUS
    1  18.5  18.25  41.25 -12.5  1.5 2.5
    2  19.5  19.25  41.75 +12.5  3.5 4.5
"""


def test_sextractor(batch, saved):
    path = saved(SEXTRACTOR)
    answer, theirs = read(path), read_with_astropy(path, format="ascii.sextractor")
    assert (answer.names, answer.rows) == (theirs.colnames, rows_of(theirs))
    assert answer.columns[2]["unit"] == "mag"
    query = "SELECT COUNT(*) FROM t a, t b WHERE XMATCH(a, b) < 3"
    assert batch("run", [query], f"-tt={path}", "--sigma=t=1")[0].rows == [(2,)]


RULE = "-" * 80 + "\n"
DESCRIPTION = f"""\
Byte-by-byte Description of file: other.dat, stars*.dat
{RULE}   Bytes Format Units   Label    Explanations
{RULE}   1-  6  A6    ---     Name     Name, which may
                                   have blanks
   8-  9  I2    h       RAh      Right ascension (B1950)
  10- 11  I2    min     RAm      Right ascension (B1950)
      13  A1    ---     DE-      Sign
  14- 15  I2    deg     DEd      Declination (B1950)
  16- 17  I2    arcmin  DEm      Declination (B1950)
  19- 23  F5.2  mag     V       *[0/30]?=-9.9 Magnitude
{RULE}Note on V: from plates.
{RULE}"""
DATA = "Kelm 1  1 6 - 030 -9.90\n#2     1230 +10 0 12.25\nOrsa\n"
CDS_ROWS = [
    ("Kelm 1", 1, 6, "-", 0, 30, None, 16.5, -0.5),
    ("#2", 12, 30, "+", 10, 0, 12.25, 187.5, 10),
    ("Orsa",) + (None,) * 8,
]


def test_a_table_below_its_description(adqlc, saved):
    path = saved("Title: Stars\n" + "=" * 80 + "\n" + DESCRIPTION + DATA)
    answer = read(path)
    assert answer.rows == CDS_ROWS and answer.names[-2:] == ["RAdeg", "DEdeg"]
    assert adqlc("run", f"-tt={path}", "SELECT MIN(DEdeg) FROM t").csv[1] == ["-0.5"]
    assert "FK4" in adqlc("schema", f"-tt={path}").stdout


def test_a_table_beside_its_readme(adqlc, new_database, saved):
    readme = saved(DESCRIPTION + "=" * 80 + "\n(End)\n", "ReadMe")
    path = saved(gzip.compress(DATA.encode()), "stars1.dat.gz")
    assert read(path).rows == CDS_ROWS
    archive = f"--archive=A={new_database('sqlite').url}"
    assert adqlc("run", f"-tt={path}", archive, "SELECT MAX(V) FROM t").csv[1] == ["12.25"]
    assert read(saved("n\n1\n", "mine.csv")).rows == [(1,)]
    assert adqlc("run", f"-tt={readme}", ALL, status=1).codes == ["unknown-table-format"]
    shifted = saved(" " + DATA, "stars2.dat")
    assert adqlc("run", f"-tt={shifted}", ALL, status=1).codes == ["bad-row"]


def test_astropys_coordinates_in_parts(tmp_path):
    place = SkyCoord([10.684, 359.5], [-1.269, 41.25], unit="deg")
    Table({"n": [1, 2], "place": place}).write(tmp_path / "t", format="ascii.mrt")
    found = [row[-2:] for row in read(tmp_path / "t").rows]
    assert np.allclose(found, np.transpose([place.ra.deg, place.dec.deg]), rtol=0, atol=1e-9)


def test_unsigned_identifiers_in_a_described_table(tmp_path):
    Table({"id": np.array([2**64 - 1, 1], "u8")}).write(tmp_path / "t", format="ascii.mrt")
    assert read(tmp_path / "t").rows == [(2**64 - 1,), (1,)]


def test_bzip2(adqlc, saved):
    rows = "".join(f"{n},{n * n}\n" for n in range(30_000)).encode()
    streams = bz2.compress(b"n,square\n", 1) + bz2.compress(rows)
    assert read(saved(streams)).rows == [(n, n * n) for n in range(30_000)]
    for damaged in (streams[:-4], streams[:-400] + bytes(400)):
        assert adqlc("run", f"-tt={saved(damaged)}", ALL, status=1).codes == ["bad-table"]


@pytest.mark.parametrize("cell", [">20", "12.3:", "---", "INDEF"])
def test_a_first_row_with_no_plain_number_is_not_the_header(adqlc, saved, cell):
    rows = f"HD1 {cell}\nHD2 11.5\nHD3 12.5\n"
    assert [row[0] for row in read(saved(rows)).rows] == ["HD1", "HD2", "HD3"]
    commas = saved(rows.replace(" ", ","))
    assert adqlc("run", f"-tt={commas}", ALL, status=1).codes == ["no-header"]
    assert read(saved(f'star,"{cell}"\nHD2,11.5\n')).names == ["star", cell]


def test_sodium_is_a_name(saved):
    assert read(saved("star,Na\nHD2,11.5\n")).names == ["star", "Na"]
