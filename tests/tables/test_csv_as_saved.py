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
    "row of dashes for no units": f"{HEADER}\n,-,\n{BODY}",
    "VizieR": f"#Column\n\n{HEADER}\n ,deg, \n--,----,--\n{BODY}".replace(",", "\t"),
    "semicolons, decimal commas and a title with commas": "Stars, bright, near\r\n"
    + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "quoted decimal commas": CLEAN.replace("10.5", '"10,5"').replace("-0.25", '"-0,25"'),
    "title as wide as the table": "Stars, bright, 2020\n" + CLEAN,
    "title longer than the table": "A note\n" * 150 + CLEAN,
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "tabs after commas": CLEAN.replace(",", ",\t"),
    "indented comment": CLEAN.replace("\n2", "\n  # why\n2"),
    "header, units and rule in comments": f"# Stars\n#{HEADER}\n#,deg,\n#-----\n#\n{BODY}",
    "files joined end to end": CLEAN.replace("\n3", f"\n\ufeff{HEADER}\n3"),
    "TOPCAT's ASCII": '# id ra    name\n  1  10.5  "a b"\n  2  ""    ""\n  3  -0.25 é\n',
    "ruled": "+--+\n|id|ra|name|\n+--+\n|1|10.5|a b|\n|2|||\n|3|-0.25|é|\n+--+\n",
    "typographic minus and no-break space": CLEAN.replace("-", "−").replace("10", "\u00a010"),
    "Fortran's exponent": CLEAN.replace("10.5", "1.05D+01"),
    "signs and exponents": CLEAN.replace("10.5", "+1.05E1"),
    **{word: CLEAN.replace("2,,", f"2,{word},") for word in ("NaN", "NULL", "n/a", "--", "...")},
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


def test_gzip_in_several_members_and_padded(saved):
    members = gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode())
    assert read(saved(members + bytes(100))).rows == ROWS


@pytest.mark.parametrize(
    "content, names, rows",
    [
        ("#name,mag\nM31,3.4\n", ["name", "mag"], [("M31", 3.4)]),
        ("#name,kind\nM31,galaxy\n", ["name", "kind"], [("M31", "galaxy")]),
        ("#my list, v2\nname,kind\nM31,galaxy\n", ["name", "kind"], [("M31", "galaxy")]),
        ("# x;y\n1,5;2,5\n", ["x", "y"], [(1.5, 2.5)]),
        ("x (a, b);y (c, d)\n1,5;2,5\n", ["x (a, b)", "y (c, d)"], [(1.5, 2.5)]),
        ("ra;x\n10,500;1,250\n", ["ra", "x"], [(10.5, 1.25)]),
        ("ra,dec\n005,-05\n", ["ra", "dec"], [(5, -5)]),
        ('a,b,c\n"1,234.5","1,234,567","2,500"\n', ["a", "b", "c"], [(1234.5, 1234567, 2500)]),
        ("a;b;c\n1.234,5;1.234.567;2.500\n", ["a", "b", "c"], [(1234.5, 1234567, 2500)]),
        ("a;b\n1\u00a0234,5;2\u202f500\n", ["a", "b"], [(1234.5, 2500)]),
        ("My stars\n\nmag\n1.5\n", ["mag"], [(1.5,)]),
        ("object name\nM 31\n", ["object name"], [("M 31",)]),
        ("a,b\nx,y\n-,-\na,b\n", ["a", "b"], [("x", "y"), ("-", "-"), ("a", "b")]),
        ('a\tb\n"x" y\t5"\n', ["a", "b"], [('"x" y', '5"')]),
    ],
)
def test_layouts_that_are_easily_mistaken(saved, content, names, rows):
    answer = read(saved(content))
    assert (answer.names, answer.rows) == (names, rows)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT '1.5 2.5' AS \"my point\" FROM t",
        "SELECT 'a' AS a, 'b' AS b FROM t",
        "SELECT '\tx\t' AS \"1,5\", ' #' AS \"10 30\" FROM t",
    ],
)
def test_what_we_write_is_not_mistaken(adqlc, batch, saved, tmp_path, query):
    table = f"t={saved(CLEAN)}"
    adqlc("run", "-t", table, "-o", tmp_path / "out.csv", query)
    answer, (expected,) = read(tmp_path / "out.csv"), batch("run", [query], "-t", table)
    assert (answer.names, answer.rows) == (expected.names, expected.rows)


def test_an_untidy_file_loads_into_any_engine(engine, saved):
    content = (
        "\ufeffTargets, 2020;;;;;\r\n;;;;;\r\nID;Gaia;Hash;RA;Dec;Note\r\n"
        f'007;{2**53 + 1};{2**63};01 30 00,0;-00 30 00;"two\r\nlines"\r\n'
        ";;;;;\r\n# later\r\n012;NaN;1;;+00:45;\r\n"
    )
    path = saved(gzip.compress(content.encode()))
    assert engine.query(
        "SELECT id, gaia, hash, ra, dec, note FROM t ORDER BY id", f"-tt={path}"
    ) == [
        ("007", 2**53 + 1, 2**63, 22.5, -0.5, "two\r\nlines"),
        ("012", None, 1, None, 0.75, None),
    ]


@pytest.mark.parametrize(
    "cells, kind, values",
    [
        (["2147483647", "-2147483648"], "INTEGER", [2**31 - 1, -(2**31)]),
        (["1", "2147483648"], "BIGINT", [1, 2**31]),
        (["9223372036854775807", ""], "BIGINT", [2**63 - 1, None]),
        (["9223372036854775808", "1"], "HUGEINT", [2**63, 1]),
        ([str(2**64), "1"], "VARCHAR", [str(2**64), "1"]),
        (["9007199254740993", "1.5"], "VARCHAR", ["9007199254740993", "1.5"]),
        (["007", "12"], "VARCHAR", ["007", "12"]),
        (["007.5", "012"], "DOUBLE PRECISION", [7.5, 12]),
        (["-inf", "1"], "DOUBLE PRECISION", [float("-inf"), 1]),
        (["1e-400", "1"], "DOUBLE PRECISION", [0, 1]),
        (['"100,200,300"', "4"], "VARCHAR", ["100,200,300", "4"]),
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
    run = adqlc("run", "-t", f"t={path}", "SELECT SUM(a) AS a, MAX(CAST(b AS VARCHAR)) AS b FROM t")
    assert run.csv[1] == ["50001.5", "2b"]
    assert run.codes == ["numbers-as-text"] and "t.csv:50002" in run.stderr


@pytest.mark.parametrize(
    "content, words",
    [
        ("n,x\n1,(2.5)\n2,(3.5)\n3,4\n", "'(2.5)'"),
        ('n,x\n1,"1,234,567"\n', "'1,234,567'"),
        ("ra,n\n10:30:00,1\n150:30:00,2\n", "over 24 hours"),
        ("ra,n\n10:30:00,1\n10.5,2\n", "'10:30:00'"),
        ("dec,n\n10:75:00,1\n", "'10:75:00'"),
    ],
)
def test_numbers_that_stay_text_are_named(adqlc, saved, content, words):
    run = adqlc("run", "-t", f"t={saved(content)}", "SELECT * FROM t")
    assert run.codes == ["numbers-as-text"] and words in run.stderr


def test_a_column_of_nulls_serves_as_numbers(batch, saved):
    (answer,) = batch("run", ["SELECT x + 1 FROM t"], "-t", "t=" + str(saved("n,x\n1,null\n")))
    assert answer.rows == [(None,)]


def test_quotes_and_line_ends_across_buffers(saved):
    texts = [f'{"x" * (n % 37)}"\r\n{n}' for n in range(12_000)] + ["y" * 400_000]
    lines = [f'{n},"{text.replace(chr(34), chr(34) * 2)}"\r\n' for n, text in enumerate(texts)]
    assert read(saved("n,s\r\n" + "".join(lines))).rows == list(enumerate(texts))


def test_a_row_may_start_with_a_quoted_hash(saved):
    assert read(saved('c,n\nred,1\n"#fff",2\n# note, here\n')).rows == [("red", 1), ("#fff", 2)]


def test_a_row_that_may_be_commented_out_is_refused(adqlc, saved):
    path = saved("name,ra\nM31,10.6\n#M32,10.7\n#M33,23.4\n")
    run = adqlc("run", "-t", f"t={path}", "SELECT * FROM t", status=1)
    assert run.codes == ["hash-row"] and "t.csv:3" in run.stderr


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
        ("00H42M44.34S", "-00D16M08.5S"),
        ("00ʰ42ᵐ44.ˢ34", "–00º16’08”.5"),
        ("00 42.739", "- 00 16 08.5"),
        ("10d41m05.1s", "00 16 08.5 S"),
        ("004244.34", "-001608.5"),
    ],
)
def test_sexagesimal_positions(saved, ra, dec):
    answer = read(saved(f"RAJ2000,DEJ2000\n{ra},{dec}\n"))
    expected = Angle("0h42m44.34s").degree, Angle("-0d16m08.5s").degree
    assert answer.rows == [pytest.approx(expected, rel=1e-14)]
    assert [column["unit"] for column in answer.columns] == ["deg", "deg"]


@pytest.mark.parametrize(
    "heading, cell, degrees",
    [
        ("R.A. (hh:mm:ss)", "10:30:00", 157.5),
        ("target_ra", "10:30:00", 157.5),
        ("RA1", "10:30:00", 157.5),
        ("ra", "10.5h", 157.5),
        ("ra", "10.5°", 10.5),
        ("ra", "150:30:00", 150.5),
        ("RA [deg]", "10:30:00", 10.5),
        ("RA (d:m:s)", "10:30:00", 10.5),
        ("ra\ndeg", "10:30:00", 10.5),
    ],
)
def test_hours_or_degrees(saved, heading, cell, degrees):
    content = "n," + heading.replace("\n", "\n,") + f"\n1,{cell}\n"
    assert read(saved(content)).rows == [(1, degrees)]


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
        ("mag\n10,5\n11,25\n", "no-header", "decimals with points"),
        ('[{"a": 1}]', "unknown-table-format", "JSON"),
        (gzip.compress(gzip.compress(b"a", mtime=0), mtime=0), "unknown-table-format", "twice"),
        (b"PK\x03\x04....", "unknown-table-format", "spreadsheet"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-6], "bad-table", "cut short"),
    ],
)
def test_what_cannot_be_read_is_named(adqlc, saved, content, code, words):
    refused = adqlc("run", "-t", f"t={saved(content)}", "SELECT * FROM t", status=1)
    assert refused.codes == [code] and words in refused.stderr and not refused.stdout
