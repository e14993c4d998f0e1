"""CSV as people save it gives the clean file's rows, or a message that names the cause."""

import gzip

import pytest
from astropy.coordinates import Angle

from support.tables import read

CLEAN = "id,ra,name\n1,10.5,a b\n2,,\n3,-0.25,é\n"
ROWS = [(1, 10.5, "a b"), (2, None, None), (3, -0.25, "é")]
HEADER, BODY = CLEAN.split("\n", 1)

SAME = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blanks around fields": CLEAN.replace(",", " , "),
    "all quoted": '"id","ra","name"\n"1","10.5","a b"\n"2","",""\n"3","-0.25","é"\n',
    "title": "My stars, 2020\n\n" + CLEAN,
    "padded title": "My stars,,\n,,\n" + CLEAN,
    "export details": "Exported,today,\nRows,3,\n\n" + CLEAN,
    "groups of columns": "Source,Position,\n" + CLEAN,
    "comments": '# a "quote, open\n' + CLEAN.replace("\n2", "\n# why\n#9,1.5,out\n2"),
    "header in a comment": "# " + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n2", "\n\n  \n,,\n2") + ",,\n\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "row of units": f"{HEADER}\n,deg,\n{BODY}",
    "VizieR": f"#Column\n\n{HEADER}\n ,deg, \n--,----,--\n{BODY}".replace(",", "\t"),
    "signs and exponents": CLEAN.replace("10.5", "+1.05E1"),
    **{word: CLEAN.replace("2,,", f"2,{word},") for word in ("NaN", "NULL", "n/a", "--")},
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def types_of(answer):
    return [column["type"] for column in answer.columns]


@pytest.mark.parametrize("kind", SAME)
def test_the_clean_files_rows(saved, kind):
    answer = read(saved(SAME[kind]))
    assert (answer.names, answer.rows) == (["id", "ra", "name"], ROWS)
    assert types_of(answer) == ["INTEGER", "DOUBLE PRECISION", "VARCHAR"]


def test_gzip_in_several_members(saved):
    assert (
        read(saved(gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode()))).rows
        == ROWS
    )


@pytest.mark.parametrize(
    "cells, kind, values",
    [
        (["2147483647", "-2147483648"], "INTEGER", [2**31 - 1, -(2**31)]),
        (["1", "2147483648"], "BIGINT", [1, 2**31]),
        (["9223372036854775807", ""], "BIGINT", [2**63 - 1, None]),
        (["9223372036854775808", "1"], "VARCHAR", [str(2**63), "1"]),
        (["9007199254740993", "1.5"], "VARCHAR", ["9007199254740993", "1.5"]),
        (["007", "12"], "VARCHAR", ["007", "12"]),
        (["007.5", "012"], "DOUBLE PRECISION", [7.5, 12]),
        (["-inf", "1"], "DOUBLE PRECISION", [float("-inf"), 1]),
        (["NA", "Na"], "VARCHAR", ["NA", "Na"]),
        (['"1,2"', "3"], "VARCHAR", ["1,2", "3"]),
        (["12:30:00", "01:00:00"], "VARCHAR", ["12:30:00", "01:00:00"]),
        (['""', "", "x"], "VARCHAR", ["", None, "x"]),
        (['"a\r\n""b"", c"', '" d "', '5"'], "VARCHAR", ['a\r\n"b", c', " d ", '5"']),
    ],
)
def test_a_columns_type_holds_all_its_values(saved, cells, kind, values):
    answer = read(saved("n,x\n" + "".join(f"1,{cell}\n" for cell in cells)))
    assert (types_of(answer)[1], [x for _, x in answer.rows]) == (kind, values)


def test_a_type_that_changes_far_down(adqlc, saved):
    path = saved("a,b\n" + "1,2\n" * 50_000 + "1.5,2b\n")
    run = adqlc("run", "-t", f"t={path}", "SELECT SUM(a) AS a, MAX(b) AS b FROM t")
    assert run.csv[1] == ["50001.5", "2b"]
    assert run.codes == ["numbers-as-text"] and "t.csv:50002" in run.stderr


def test_quotes_and_line_ends_across_buffers(saved):
    texts = [f'{"x" * (n % 37)}"\r\n{n}' for n in range(12_000)] + ["y" * 400_000]
    lines = [f'{n},"{text.replace(chr(34), chr(34) * 2)}"\r\n' for n, text in enumerate(texts)]
    assert read(saved("n,s\r\n" + "".join(lines))).rows == list(enumerate(texts))


def test_a_row_may_start_with_a_hash(saved):
    assert read(saved("c,n\nred,1\n#fff,2\n# note, here\n")).rows == [("red", 1), ("#fff", 2)]


def test_columns_with_no_name_or_the_same(saved):
    assert read(saved(",a,a\n0,1,2\n")).names == ["col1", "a", "a_2"]


def test_a_title_is_skipped_with_a_warning(adqlc, saved):
    run = adqlc("run", "-t", f"t={saved(SAME['title'])}", "SELECT ID FROM t")
    assert run.codes == ["skipped-title"] and "t.csv:3" in run.stderr


def test_a_file_with_no_rows_serves_any_query(adqlc, saved):
    query = "SELECT a.id FROM t a, t b WHERE XMATCH(a, b) < 3 AND a.name LIKE 'x%'"
    run = adqlc("run", "-t", f"t={saved('id,ra,dec,name')}", "--sigma", "t=1", query)
    assert run.stdout == "id\n"


@pytest.mark.parametrize(
    "ra, dec",
    [
        ("00:42:44.34", "-00:16:08.5"),
        ("00 42 44.34", "-00 16 08.5"),
        ("00h42m44.34s", "-0d16m08.5s"),
        ("0h 42m 44.34s", "−0°16′08.5″"),
    ],
)
def test_sexagesimal_positions(saved, ra, dec):
    answer = read(saved(f"RAJ2000,DEJ2000\n{ra},{dec}\n"))
    expected = Angle("0h42m44.34s").degree, Angle("-0d16m08.5s").degree
    assert answer.rows == [pytest.approx(expected, rel=1e-14)]
    assert [column["unit"] for column in answer.columns] == ["deg", "deg"]


@pytest.mark.parametrize(
    "content, code, words",
    [
        ("", "bad-table", "empty"),
        ("1,2.5\n3,4.5\n", "no-header", "t.csv:1"),
        ("a,b\n1,2\n3\n4,5\n", "bad-row", "t.csv:3"),
        ('a,b\n1,"x\ny"\n3,4,5\n6,7\n', "bad-row", "t.csv:4"),
        ('a,b\n1,2\n3,"x\n4,5\n', "bad-row", "never closed"),
        ('a,b\n1,2\n3,"x"y\n', "bad-row", "closing quote"),
        ("a,b\n1,2\n3,4\nTotal,6\n", "bad-row", "totals"),
        ("a;b\nx;1,500\ny;2,250\n", "ambiguous-number", "'1,500' in column b"),
        ("a;b\n0,5;1.500\n", "ambiguous-number", "'1.500' in column b"),
        ("a,b\n1,é\n".encode("latin-1"), "bad-cell", "UTF-8"),
        ("a,b\n1,x\0\n", "bad-cell", "NUL"),
        (CLEAN.encode("utf-16"), "unknown-table-format", "UTF-16"),
        (b"PK\x03\x04....", "unknown-table-format", "spreadsheet"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-6], "bad-table", "cut short"),
    ],
)
def test_what_cannot_be_read_is_named(adqlc, saved, content, code, words):
    refused = adqlc("run", "-t", f"t={saved(content)}", "SELECT * FROM t", status=1)
    assert refused.codes == [code] and words in refused.stderr and not refused.stdout
