"""A result that is written to a file comes back whole, here and in astropy."""

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

from support.tables import read, read_with_astropy

ALL = "SELECT * FROM t"


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.ecsv"])
@pytest.mark.parametrize("columns", ["x", "s", "s, x", "s, s AS again"])
def test_rows_that_are_all_null(adqlc, batch, tmp_path, name, columns):
    (tmp_path / "t").write_text("n,x,s\n1,,\n2,1.5,a\n3,,\n4,2.5,b\n5,,\n")
    query, table = f"SELECT {columns} FROM t ORDER BY n", f"-tt={tmp_path / 't'}"
    adqlc("run", table, "-o", tmp_path / name, query)
    assert read(tmp_path / name).rows == batch("run", [query], table)[0].rows
    if name == "o.ecsv" or name == "o.csv" and columns != "s":
        assert len(read_with_astropy(tmp_path / name)) == 5


@pytest.mark.parametrize(
    "content, count",
    [("x\n1\n\n2\n\n", 3), ("x,y\n1,\n,\n,2\n", 3), ("id,y\n1,\n,\n2,2\n,\n", 2)],
)
def test_other_programs_rows_with_no_value(adqlc, content, count):
    assert adqlc("run", "-tt=-", "SELECT COUNT(*) FROM t", stdin=content).csv[1] == [str(count)]


@pytest.mark.parametrize("name", ["o.ecsv", "o.fits", "o.vot"])
def test_arrays_keep_their_shape(adqlc, tmp_path, name):
    table = Table({"grid": np.arange(24, dtype="f4").reshape(2, 2, 2, 3) / 4})
    table["ids"] = [[2**62 + 1, -1], [3, 4]]
    table["flags"] = [[True, False], [False, True]]
    table["odd"] = [[np.inf, np.nan], [-np.inf, 1e-300]]
    table.write(tmp_path / "t.fits")
    adqlc("run", f"-tt={tmp_path / 't.fits'}", "-o", tmp_path / name, ALL)
    theirs = read_with_astropy(tmp_path / name)
    for column in table.colnames:
        np.testing.assert_array_equal(np.asarray(theirs[column]), table[column], strict=False)
    adqlc("run", f"-tt={tmp_path / name}", "-o", tmp_path / "back.fits", ALL)
    assert fits.getheader(tmp_path / "back.fits", 1)["TDIM1"] == "(3,2,2)"
    assert read(tmp_path / "back.fits").rows == read(tmp_path / "t.fits").rows


def test_shapes_and_empty_text_in_ecsv(adqlc, tmp_path):
    query = "SELECT POINT(x, 2) AS p, s FROM t"
    source = 'x,s\n1.5,""\n,null\n3,\n4,a\n'
    adqlc("run", "-tt=-", "-o", tmp_path / "o.ecsv", query, stdin=source)
    answer = read(tmp_path / "o.ecsv")
    assert answer.rows == [("1.5 2", ""), (None, "null"), ("3 2", None), ("4 2", "a")]
    assert answer.columns[0]["type"] == "POINT"
    assert read_with_astropy(tmp_path / "o.ecsv")["p"][0].tolist() == [1.5, 2]


def test_gaias_ecsv(tmp_path):
    fields = ["name: s\n#   datatype: string", "name: a\n#   datatype: string"]
    header = "# %ECSV 1.0\n# ---\n# delimiter: ','\n# datatype:\n"
    header += "".join(f"# -\n#   {field}\n" for field in fields) + "#   subtype: 'bool[null]'\n"
    (tmp_path / "t").write_text(header + 's,a\nnull,null\n"null","[""True"",null]"\n')
    assert read(tmp_path / "t").rows == [(None, None), ("null", "1 ?")]
    Table({"s": ["null"]}).write(tmp_path / "t.ecsv")
    assert read(tmp_path / "t.ecsv").rows == [("null",)]


@pytest.mark.parametrize("kind", ["fits", "votable", "ascii.ecsv", "ascii.ipac"])
def test_sexagesimal_text_with_no_unit(adqlc, tmp_path, kind):
    table = Table({"RA": ["02h30m00s", "03:00:00"], "DEC": ["+15d30m00s", "-00 30 00"]})
    table["ra_note"], table["time"] = ["good", "10:30:00"], ["10:30:00", "11:30:00"]
    table.write(tmp_path / "t", format=kind)
    assert read(tmp_path / "t").rows == [
        (37.5, 15.5, "good", "10:30:00"),
        (45, -0.5, "10:30:00", "11:30:00"),
    ]
    assert "RA,DEC" in adqlc("schema", f"-tt={tmp_path / 't'}").stdout


@pytest.mark.parametrize("name", ["o.ecsv", "o.fits"])
def test_text_positions_keep_their_frame(adqlc, tmp_path, name):
    table = fits.BinTableHDU(Table({"RA": ["02:30:00"], "DEC": ["15:30:00"]}))
    table.header["EQUINOX"] = 1900.0
    table.writeto(tmp_path / "t")
    adqlc("run", f"-tt={tmp_path / 't'}", "-o", tmp_path / name, ALL)
    assert "FK4 B1900" in adqlc("schema", f"-tt={tmp_path / name}").stdout


@pytest.mark.parametrize("header", ["n,α", ",".join(f"c{n}" for n in range(1000))])
def test_what_fits_cannot_hold_is_refused(adqlc, tmp_path, header):
    run = adqlc("run", "-tt=-", "-o", tmp_path / "o.fits", ALL, stdin=header + "\n", status=1)
    assert run.codes == ["unwritable-value"] and not (tmp_path / "o.fits").exists()


def test_fits_escapes_units_and_descriptions(adqlc, tmp_path):
    field = '<FIELD name="w" datatype="int" unit="µm"><DESCRIPTION>Hα</DESCRIPTION></FIELD>'
    source = f"<VOTABLE><TABLE>{field}</TABLE></VOTABLE>"
    adqlc("run", "-tt=-", "-o", tmp_path / "o.fits", ALL, stdin=source)
    described = adqlc("run", f"-tt={tmp_path / 'o.fits'}", "--format=votable", ALL).stdout
    assert "µm" in described and "Hα" in described


def test_a_table_in_several_parts_is_not_cut_to_the_first(adqlc, tmp_path):
    parts = [fits.BinTableHDU(Table({name: [1]})) for name in "nxn"]
    fits.HDUList([fits.PrimaryHDU(), *parts]).writeto(tmp_path / "t")
    part = '<TABLE><FIELD name="n" datatype="int"/><DATA><TABLEDATA/></DATA></TABLE>'
    vizier = "#Table\tstars\nn\tx\n1\t2\n"
    for source in ((tmp_path / "t").read_bytes(), f"<VOTABLE>{part * 2}</VOTABLE>", vizier * 2):
        assert adqlc("run", "-tt=-", ALL, stdin=source, status=1).codes[-1] == "several-tables"


@pytest.mark.parametrize("source", ["t.fits", "t.ecsv"])
def test_an_array_of_strings_keeps_its_elements(adqlc, tmp_path, source):
    bands = [[["g", "r"], ["ab", 'c"']], [["", "x"], ["y z", "w"]]]
    Table({"id": [1, 2], "bands": np.array(bands)}).write(tmp_path / source)
    query = "SELECT b.bands FROM t AS a LEFT JOIN t AS b ON b.id = a.id + 1 ORDER BY a.id"
    adqlc("run", f"-tt={tmp_path / source}", "-o", tmp_path / "o.ecsv", query)
    found = Table.read(tmp_path / "o.ecsv")["bands"]
    assert found[0] == bands[1] and found.mask[1]


@pytest.mark.parametrize("name", ["o.fits", "o.ecsv"])
def test_an_array_of_one_number(adqlc, tmp_path, name):
    Table({"x": [[1.5], [2.5]], "n": [[1], [2]]}).write(tmp_path / "t.ecsv")
    adqlc("run", f"-tt={tmp_path / 't.ecsv'}", "-o", tmp_path / name, ALL)
    found = Table.read(tmp_path / name)
    assert (found["x"].tolist(), found["n"].tolist()) == ([[1.5], [2.5]], [[1], [2]])


def test_an_array_of_huge_integers_is_refused(adqlc, tmp_path):
    Table({"ids": np.array([[1, 2**64 - 1]], "u8")}).write(tmp_path / "t.ecsv")
    run = adqlc("run", f"-tt={tmp_path / 't.ecsv'}", "-o", tmp_path / "o.ecsv", ALL, status=1)
    assert run.codes == ["unwritable-value"]
