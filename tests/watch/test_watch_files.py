"""A file may be polled at any moment of being written."""

import gzip
import os
import signal
import time

import pytest
from support.program import adqlc
from watching import Watcher

ECSV = """# %ECSV 1.0
# ---
# datatype:
# - {name: id, datatype: int64}
# - {name: note, datatype: string}
# - {name: mag, datatype: float64}
id note mag
"""
IPAC = '\\about = "a quote\n|id |note  |mag   |\n|int|char  |double|\n'
# The start of a file, then a row whose every prefix is polled, and that row's note.
FILES = {
    "csv": ('id,note,mag\n1,a 5" disc,12.5\n', '2,"a,\n""b",19.75\n', 'a,\n"b'),
    "crlf": ("id,note,mag\r\n1,x,12.5\r\n", '2,"a\r\nb",19.75\r\n', "a\r\nb"),
    "tsv": ('# a "comment\nid\tnote\tmag\n1\tx\t12.5\n', "2\tab\t19.75\n", "ab"),
    "blanks": ("id note mag\n1 x 12.5\n", '2 "a b" 19.75\n', "a b"),
    "ecsv": (ECSV + "1 x 12.5\n", '2 "a\nb" 19.75\n', "a\nb"),
    "ipac": (IPAC + " 1   x      12.5\n", " 2   ab     19.75\n", "ab"),
}


def watch_file(path, *sources):
    watcher = Watcher(path.parent, "-t", f"alerts={path}", *sources)
    watcher.add({"all": "SELECT id, note, mag FROM alerts"}, "--cursor", "alerts=id")
    return watcher


def leave_for_an_hour(path):
    os.utime(path, (time.time() - 3600,) * 2)


@pytest.mark.parametrize("kind", [*FILES, "gzip"])
def test_a_row_is_reported_only_when_it_is_whole(tmp_path, kind):
    start, row, note = FILES.get(kind, FILES["csv"])
    path = tmp_path / "alerts"

    def write(text):
        path.write_bytes((gzip.compress if kind == "gzip" else bytes)(text.encode()))

    write(start + row[:2])
    watcher = watch_file(path)
    assert watcher.ids() == [1] and watcher.codes == ["unfinished-line"]
    for size in range(len(row.rstrip()) + 1):
        write(start + row[:size])
        assert watcher.poll() == [], row[:size]
    write(start + row)
    assert [event["row"] for event in watcher.poll()] == [{"id": 2, "note": note, "mag": 19.75}]
    assert watcher.codes == []


def test_a_last_row_with_no_line_end_comes_once_its_writer_has_gone(tmp_path):
    path = tmp_path / "alerts.csv"
    with path.open("w") as writer:
        writer.write("id,note,mag\n1,x,12.5\n2,y,13.5")
        writer.flush()
        watcher = watch_file(path)
        assert watcher.ids() == [1]
        leave_for_an_hour(path)
        assert watcher.ids() == [] and watcher.codes == ["unfinished-line"]
    assert watcher.ids() == [2] and watcher.codes == []
    assert watcher.ids() == []
    with path.open("a") as writer:
        writer.write("\n3,z,14.5\n")
    assert watcher.ids() == [3]


def test_a_row_that_was_taken_as_finished_is_corrected_if_it_grows(tmp_path):
    path = tmp_path / "alerts.csv"
    path.write_text("id,note,mag\n1,x,1")
    leave_for_an_hour(path)
    watcher = watch_file(path)
    assert watcher.ids() == [1]
    path.write_text("id,note,mag\n1,x,19.75\n")
    assert [event["row"]["mag"] for event in watcher.poll()] == [19.75]


def test_a_file_with_no_cursor_is_read_to_its_end(tmp_path):
    (tmp_path / "labels.csv").write_text("id,label\n1,one\n2,two")
    (tmp_path / "alerts.csv").write_text("id\n1\n2\n")
    sources = [f"-t{name}={tmp_path / name}.csv" for name in ("alerts", "labels")]
    watcher = Watcher(tmp_path, *sources)
    watcher.add({"q": "SELECT id FROM alerts JOIN labels USING (id)"}, "--cursor", "alerts=id")
    assert watcher.ids() == [1, 2] and watcher.codes == []


@pytest.mark.parametrize("extension", ["vot", "b2vot", "fits", "csv.gz"])
def test_run_waits_for_a_file_that_is_cut_short(tmp_path, extension):
    source, path = tmp_path / "source.csv", tmp_path / f"alerts.{extension}"
    source.write_text("id,note,mag\n1,x,19.75\n")
    adqlc("run", "-t", f"t={source}", "-o", path, "SELECT * FROM t")
    watcher = watch_file(path)
    whole = path.read_bytes()
    sizes = {"vot": whole.find(b"9.75"), "b2vot": whole.find(b"</STREAM") - 4}
    path.write_bytes(whole[: sizes.get(extension, len(whole.rstrip(b"\0")) - 8)])
    with watcher.start("run", "--interval", "0.02") as process:
        try:
            assert "error" in process.stderr.readline()
            path.write_bytes(whole)
            assert watcher.record(process.stdout.readline())[0]["row"]["mag"] == 19.75
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
