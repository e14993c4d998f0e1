"""Parquet files go to and from pyarrow and astropy whole."""

import gzip
import subprocess

import pytest

from support.peers import with_pyarrow
from support.program import ADQLC
from support.tables import read

ALL = "SELECT * FROM t"
# A column as pyarrow is given it, its type in ADQL, and its values there.
KINDS = {
    "flag": ("[True, False, None]", "BOOLEAN", [1, 0, None]),
    "i8": ("[-128, 127, None], pa.int8()", "SMALLINT", [-128, 127, None]),
    "u8": ("[0, 255, None], pa.uint8()", "SMALLINT", [0, 255, None]),
    "u16": ("[0, 65535, None], pa.uint16()", "INTEGER", [0, 65535, None]),
    "u32": ("[0, 2**32 - 1, None], pa.uint32()", "BIGINT", [0, 2**32 - 1, None]),
    "i64": ("[-2**63, 2**63 - 1, None]", "BIGINT", [-(2**63), 2**63 - 1, None]),
    "small_u64": ("[0, 2**63 - 1, None], pa.uint64()", "BIGINT", [0, 2**63 - 1, None]),
    "u64": ("[1, 2**64 - 1, None], pa.uint64()", "HUGEINT", [1, 2**64 - 1, None]),
    "f32": ("[0.5, np.nan, None], pa.float32()", "REAL", [0.5, None, None]),
    "f64": ("[0.1, -np.inf, np.nan]", "DOUBLE PRECISION", [0.1, float("-inf"), None]),
    "whole": ("[Decimal(2**62 + 1), 0, None], pa.decimal128(19)", "BIGINT", [2**62 + 1, 0, None]),
    "fraction": (
        "[Decimal('0.1'), Decimal('-359.123456789012345678'), None], pa.decimal128(30, 18)",
        "DOUBLE PRECISION",
        [0.1, -359.123456789012345678, None],
    ),
    "text": ("['α \"b\"\\n', '', None]", "VARCHAR", ['α "b"\n', "", None]),
    "category": (
        "['g', 'r', None], pa.dictionary(pa.int8(), pa.utf8())",
        "VARCHAR",
        ["g", "r", None],
    ),
    "bytes": ("[b'M 31', b'', None]", "VARCHAR", ["M 31", "", None]),
    "time": (
        "[1, -1000, None], pa.timestamp('ms')",
        "TIMESTAMP",
        ["1970-01-01T00:00:00.001000", "1969-12-31T23:59:59", None],
    ),
    "zoned": (
        "[3600 * 10**9, 1000, None], pa.timestamp('ns', 'Asia/Tokyo')",
        "TIMESTAMP",
        ["1970-01-01T01:00:00", "1970-01-01T00:00:00.000001", None],
    ),
    "day": (
        "[0, 1, None], pa.date32()",
        "TIMESTAMP",
        ["1970-01-01T00:00:00", "1970-01-02T00:00:00", None],
    ),
    "floats": ("[[1.5, None], [2], None]", None, ["1.5 NaN", "2", None]),
    "longs": ("[[2**62 + 1, -1], [], None]", None, [f"{2**62 + 1} -1", None, None]),
}


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    columns = ", ".join(f"{name}=pa.array({kind[0]})" for name, kind in KINDS.items())
    script = f"""
        from decimal import Decimal
        table = pa.table(dict({columns}))
        for codec in "none", "snappy", "gzip", "zstd", "brotli", "lz4":
            pq.write_table(table, codec + ".parquet", compression=codec, row_group_size=2)
    """
    with_pyarrow(script, folder)
    return folder


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd", "brotli", "lz4"])
def test_every_kind_of_column_is_read(kinds, codec):
    answer = read(kinds / f"{codec}.parquet")
    assert dict(zip(answer.names, map(list, zip(*answer.rows)))) == {
        name: kind[2] for name, kind in KINDS.items()
    }
    types = {column["name"]: column["type"] for column in answer.columns}
    assert {name: types[name] for name, kind in KINDS.items() if kind[1]} == {
        name: kind[1] for name, kind in KINDS.items() if kind[1]
    }


def test_the_rows_are_the_same_beside_a_database(kinds, new_database):
    options = ["--db", new_database("postgres").url]
    assert read(kinds / "none.parquet", *options).rows == read(kinds / "none.parquet").rows


def test_every_kind_of_column_is_written(adqlc, kinds, tmp_path):
    adqlc("run", f"-tt={kinds}/none.parquet", "-o", tmp_path / "out.parquet", ALL)
    ours, theirs = read(tmp_path / "out.parquet"), read(kinds / "none.parquet")
    assert (ours.columns, ours.rows) == (theirs.columns, theirs.rows)
    script = """
        from datetime import datetime
        table = pq.read_table("out.parquet")
        cells, types = table.to_pydict(), {f.name: str(f.type) for f in table.schema}
        assert (types["u64"], cells["u64"]) == ("uint64", [1, 2**64 - 1, None])
        assert (types["f32"], cells["f32"]) == ("float", [0.5, None, None])
        assert cells["flag"] == [True, False, None] and types["flag"] == "bool"
        assert cells["text"] == ['α "b"\\n', "", None]
        assert cells["time"][0] == datetime(1970, 1, 1, 0, 0, 0, 1000)
        assert cells["longs"] == [[2**62 + 1, -1], None, None]
    """
    with_pyarrow(script, tmp_path)


def test_astropys_metadata_is_read(adqlc, tmp_path):
    script = """
        from astropy.coordinates import SkyCoord
        from astropy.table import MaskedColumn, Table
        table = Table({"at": SkyCoord([10, 20], [1, 2], unit="deg", frame="galactic")})
        table["flux"] = MaskedColumn([5, 6], mask=[True, False], unit="mJy")
        table.write("plain.parquet")
    """
    with_pyarrow(script, tmp_path)
    answer = read(tmp_path / "plain.parquet")
    assert answer.rows == [(10, 1, None), (20, 2, 6)]
    assert [column["unit"] for column in answer.columns] == ["deg", "deg", "mJy"]
    described = adqlc("schema", f"-tt={tmp_path}/plain.parquet").stdout
    assert "GALACTIC" in described


def test_voparquet_is_read(tmp_path):
    script = """
        from astropy.table import Table
        table = Table({"alpha": [10.0], "delta": [20.0]}, units=["rad", "deg"])
        metadata = {"alpha": {"unit": "rad", "ucd": "pos.eq.ra", "utype": ""},
                    "delta": {"unit": "deg", "ucd": "pos.eq.dec", "utype": ""}}
        table.write("vo.parquet", format="parquet.votable", metadata=metadata)
    """
    with_pyarrow(script, tmp_path)
    columns = read(tmp_path / "vo.parquet").columns
    assert [(c["unit"], c["ucd"]) for c in columns] == [("rad", "pos.eq.ra"), ("deg", "pos.eq.dec")]


def test_astropy_reads_our_metadata(adqlc, tmp_path):
    (tmp_path / "t.vot").write_text(
        """<VOTABLE><RESOURCE><COOSYS ID="s" system="eq_FK5" equinox="J1975"/><TABLE>
        <FIELD name="a" datatype="double" unit="deg" ucd="pos.eq.ra;meta.main" ref="s"/>
        <FIELD name="d" datatype="double" unit="deg" ucd="pos.eq.dec;meta.main" ref="s"/>
        <FIELD name="pm" datatype="float" unit="mas/yr">
          <DESCRIPTION>It's "fast"</DESCRIPTION></FIELD>
        <FIELD name="name" datatype="char" arraysize="*"/>
        <DATA><TABLEDATA><TR><TD>1</TD><TD>2</TD><TD>3</TD><TD>Barnard's star</TD></TR>
        <TR><TD>4</TD><TD>5</TD><TD/><TD/></TR></TABLEDATA>
        </DATA></TABLE></RESOURCE></VOTABLE>"""
    )
    adqlc("run", "-tt=t.vot", "-o", "t.parquet", ALL, cwd=tmp_path)
    script = """
        from astropy.table import Table
        for format in "parquet", "parquet.votable":
            table = Table.read("t.parquet", format=format)
            assert tuple(table[0]) == (1, 2, 3, "Barnard's star"), table
            assert table["pm"].unit == "mas/yr" and table["pm"].description == 'It\\'s "fast"'
            assert table["a"].meta["ucd"] == "pos.eq.ra;meta.main"
    """
    with_pyarrow(script, tmp_path)
    before, after = (
        adqlc("schema", f"-tt=t.{kind}", cwd=tmp_path).stdout for kind in ("vot", "parquet")
    )
    assert "1975" in after and before.count("FK5") == after.count("FK5")


@pytest.fixture(scope="module")
def optical(adqlc, tmp_path_factory):
    path = tmp_path_factory.mktemp("optical") / "t.parquet"
    adqlc("run", "-tt=examples/optical.csv", "-o", path, ALL)
    return path


def test_pipes_compression_and_odd_names(adqlc, optical, tmp_path):
    expected = adqlc("run", "-tt=examples/optical.csv", ALL).stdout
    command = [ADQLC, "run", f"-tt={optical}", "--format", "parquet", ALL]
    piped = subprocess.run(command, capture_output=True, check=True).stdout
    assert adqlc("run", "-tt=-", ALL, stdin=piped).stdout == expected
    for name in "it's [1]*?.parquet", "t.parquet.gz", "band=g":
        adqlc("run", f"-tt={optical}", "--format", "parquet", "-o", tmp_path / name, ALL)
        assert adqlc("run", f"-tt={tmp_path / name}", ALL).stdout == expected
    assert gzip.decompress((tmp_path / "t.parquet.gz").read_bytes()).startswith(b"PAR1")


def test_a_table_with_no_rows_keeps_its_columns(adqlc, optical, tmp_path):
    adqlc("run", f"-tt={optical}", "-o", tmp_path / "none.parquet", ALL + " WHERE id < 0")
    answer = read(tmp_path / "none.parquet")
    assert (answer.rows, answer.columns) == ([], read(optical).columns)


@pytest.mark.parametrize("row", ["1,2", "x,y"])
def test_names_that_differ_only_in_case(adqlc, tmp_path, row):
    adqlc("run", "-tt=-", "-o", tmp_path / "t.parquet", ALL, stdin=f"b,B\n{row}\n")
    run = adqlc("run", f"-tt={tmp_path}/t.parquet", 'SELECT "B", "b" FROM t')
    assert run.stdout == f"B,b\n{row[::-1]}\n"


@pytest.mark.parametrize("size", [4, 11, 2000, -1, -9])
def test_a_truncated_file(adqlc, optical, tmp_path, size):
    (tmp_path / "cut.parquet").write_bytes(optical.read_bytes()[:size])
    failed = adqlc("run", f"-tt={tmp_path}/cut.parquet", ALL, status=1)
    assert failed.codes == ["bad-table"] and "cut.parquet" in failed.stderr and not failed.stdout
    assert "cut short" in failed.stderr


def test_only_the_columns_and_row_groups_in_use_are_decoded(adqlc, tmp_path):
    """A part that is overwritten is an error that names the file, and only if it is needed."""
    script = """
        table = pa.table({"id": np.arange(20_000), "x": np.arange(20_000) / 2})
        pq.write_table(table, "t.parquet", row_group_size=10_000, use_dictionary=False)
        with open("t.parquet", "r+b") as file:
            file.seek(pq.read_metadata("t.parquet").row_group(1).column(1).data_page_offset)
            file.write(bytes([255]) * 200)
    """
    with_pyarrow(script, tmp_path)

    def run(query, **settings):
        return adqlc("run", "-tt=t.parquet", query, cwd=tmp_path, **settings)

    assert run("SELECT SUM(id) FROM t").csv[1] == ["199990000"]
    assert run("SELECT SUM(x) FROM t WHERE id < 5").csv[1] == ["5"]
    failed = run("SELECT SUM(x) FROM t", status=1)
    assert failed.codes == ["bad-table"] and "t.parquet" in failed.stderr


def test_nan_fails_a_test_that_the_files_statistics_pass(batch, tmp_path):
    """pyarrow gives the least and the greatest of the other values."""
    script = """
        columns = {"id": [1, 2, 3], "ra": [1, np.nan, 1], "dec": np.float32([1, 1, np.nan])}
        pq.write_table(pa.table(columns), "t.parquet")
    """
    with_pyarrow(script, tmp_path)
    expected = {
        "SELECT id FROM t WHERE ra < 80": [1, 3],
        "SELECT id FROM t WHERE dec BETWEEN 0 AND 2": [1, 2],
        "SELECT id FROM t WHERE ra > 0 AND dec <> 5": [1],
        "SELECT id FROM t WHERE ra IS NULL OR dec IS NULL": [2, 3],
        "SELECT COUNT(*) FROM t a JOIN t b ON DISTANCE(a.ra, a.dec, b.ra, b.dec) < 1": [1],
    }
    for spatial in "auto", "portable":
        answers = batch("run", expected, f"-tt={tmp_path}/t.parquet", "--spatial", spatial)
        assert {answer.query: [n for (n,) in answer.rows] for answer in answers} == expected


@pytest.mark.parametrize("name", ["t.parquet", "t.ecsv"])
def test_masks_of_quantities_and_arrays(tmp_path, name):
    script = """
        from astropy.table import MaskedColumn, QTable
        table = QTable({"flux": MaskedColumn([1.5, -999], mask=[0, 1], unit="Jy"),
                        "bands": MaskedColumn([[1.5, 9], [9, 2.5]], mask=[[0, 1], [1, 0]])})
        table.write("t.parquet")
        table.write("t.ecsv", serialize_method="data_mask")
    """
    with_pyarrow(script, tmp_path)
    assert read(tmp_path / name).rows == [(1.5, "1.5 NaN"), (None, "NaN 2.5")]


def test_what_pandas_saves(tmp_path):
    script = """
        import os, pandas
        frame = pandas.DataFrame({"id": [10, 12, 14, 16], "s": [None, "a", "b", "c"]}, dtype=object)
        frame.set_index(pandas.RangeIndex(10, 18, 2, name="key"))[["s"]].to_parquet("t.parquet")
        os.mkdir("parts")
        frame[:1].to_parquet("parts/1.parquet")
        frame.iloc[[3, 1, 2]].to_parquet("parts/2.parquet")
    """
    with_pyarrow(script, tmp_path)
    assert read(tmp_path / "t.parquet").rows == [(None, 10), ("a", 12), ("b", 14), ("c", 16)]
    assert read(tmp_path / "parts").rows == [(10, None), (16, "c"), (12, "a"), (14, "b")]


@pytest.mark.parametrize(
    "values, code",
    [
        ("[1], pa.decimal256(40)", "bad-table"),
        ("[b'text'] * 1500 + [bytes([255])]", "bad-table"),
        ("['a' + chr(0) + 'b']", "bad-stored-value"),
        ("[[2**64 - 1]], pa.list_(pa.uint64())", "bad-stored-value"),
    ],
)
def test_a_value_that_would_be_changed_is_an_error(adqlc, tmp_path, values, code):
    script = f"""
        odd = pa.array({values})
        pq.write_table(pa.table({{"n": [1] * len(odd), "odd": odd}}), "t.parquet")
    """
    with_pyarrow(script, tmp_path)
    options = ["run", "-tt=t.parquet", "-o", "out.parquet"]
    assert adqlc(*options, ALL, cwd=tmp_path, status=1).codes == [code]
    adqlc(*options, "SELECT n FROM t", cwd=tmp_path)
