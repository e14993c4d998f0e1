"""A long text file is read and written in parts, by several threads, as if by one."""

import csv
import io

import pytest

ROWS = 150_000
ALL = "SELECT * FROM t"


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("n", "note", "x"), *rows])
    return text.getvalue()


@pytest.mark.parametrize("threads", [1, 3])
def test_a_part_may_start_inside_quotes(adqlc, tmp_path, threads):
    notes = ["plain", '1,"two",3\n4,five,6\n7,', "\n" * 30, 'a "b"']
    text = as_csv((n, notes[n % 4], n + 0.5) for n in range(ROWS))
    (tmp_path / "t.csv").write_text(text)
    assert adqlc("run", f"-tt={tmp_path}/t.csv", "--threads", threads, ALL).stdout == text


def test_a_late_cell_decides_the_type(batch, tmp_path):
    (tmp_path / "t.csv").write_text(
        as_csv([*((n, n, n) for n in range(4 * ROWS)), (0.5, "x", 2**40)])
    )
    (answer,) = batch("run", ["SELECT TOP 1 * FROM t"], f"-tt={tmp_path}/t.csv", "--threads", 3)
    assert [column["type"] for column in answer.columns] == [
        "DOUBLE PRECISION",
        "VARCHAR",
        "BIGINT",
    ]


def test_the_first_bad_line_is_named(adqlc, tmp_path):
    good = as_csv((n, "two\nlines", n) for n in range(ROWS))
    (tmp_path / "t.csv").write_text(good + "1,2\n" + good.partition("\n")[2] + "3,4\n")
    failed = adqlc("run", f"-tt={tmp_path}/t.csv", "--threads", 3, ALL, status=1)
    assert f"t.csv:{2 * ROWS + 2}" in failed.stderr and not failed.stdout
