"""Where tables come from, and that an output is whole or absent."""

import gzip
import os
import resource
import signal
import subprocess

import pytest

from support import ROOT
from support.program import ADQLC
from support.sessions import wait_for
from support.web import web_server

CSV = "n\n1\n2\n"
ALL = "SELECT * FROM t"
ENDLESS = ["-t", f"t={ROOT}/examples/optical.csv", "SELECT * FROM t a, t b, t c, t d"]


def test_a_url_with_a_redirect(adqlc):
    def answer(request):
        if request.path == "/old":
            return request.reply(status=302, Location="/new")
        request.reply(gzip.compress(CSV.encode()))

    with web_server(answer) as url:
        assert adqlc("run", "-t", f"t={url}/old", ALL).stdout == CSV


@pytest.mark.parametrize(
    "reply, code, status",
    [({"status": 404}, "unreadable-table", 1), ({"Content_Length": 99}, "http-failed", 3)],
)
def test_a_failed_download_hides_the_password(adqlc, reply, code, status):
    with web_server(lambda request: request.reply(CSV, **reply)) as url:
        location = url.replace("//", "//me:secret@") + "/t?key=secret"
        failed = adqlc("run", "-t", f"t={location}", ALL, status=status)
    assert failed.codes == [code] and "secret" not in failed.stderr and not failed.stdout


@pytest.mark.parametrize("path", ["missing.csv", "*.csv", "."])
def test_a_path_that_names_no_file(adqlc, tmp_path, path):
    assert adqlc("run", "-t", f"t={tmp_path / path}", ALL, status=1).codes == ["unreadable-table"]


def test_standard_output_by_name_is_appended_to(tmp_path):
    (tmp_path / "log").write_text("before\n")
    with open(tmp_path / "log", "a") as log:
        command = [ADQLC, "run", "-t", "t=/dev/stdin", "-o", "/dev/stdout", ALL]
        subprocess.run(command, input=CSV.encode(), stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "before\n" + CSV


def test_a_named_pipe_stays_one(adqlc, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["cat", tmp_path / "pipe"], stdout=subprocess.PIPE) as reader:
        adqlc("run", "-t", "t=-", "-o", tmp_path / "pipe", ALL, stdin=CSV)
        assert reader.stdout.read().decode() == CSV and (tmp_path / "pipe").is_fifo()


def test_an_input_may_be_replaced_through_a_link(adqlc, tmp_path):
    file, link = tmp_path / "t.csv", tmp_path / "link.csv"
    file.write_text(CSV)
    file.chmod(0o640)
    link.symlink_to(file)
    adqlc("run", "-t", f"t={file}", "-o", link, ALL + " WHERE n = 2")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("n\n2\n", 0o640)
    assert link.is_symlink() and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    "path, code",
    [
        ("/dev/full", "write-failed"),
        ("no/folder.csv", "write-failed"),
        ("t.xlsx", "unknown-table-format"),
    ],
)
def test_an_output_that_cannot_be_written(adqlc, path, code):
    assert adqlc("run", "-t", "t=-", "-o", path, ALL, stdin=CSV, status=1).codes == [code]


def assert_untouched(file):
    assert list(file.parent.iterdir()) == [file] and file.read_text() == "old"


@pytest.mark.parametrize("name", ["t.csv", "t.fits", "t.parquet"])
def test_a_full_disk_leaves_the_old_file(tmp_path, name):
    def shrink_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    (tmp_path / name).write_text("old")
    command = [ADQLC, "run", "-o", tmp_path / name, *ENDLESS]
    failed = subprocess.run(command, preexec_fn=shrink_disk, capture_output=True, text=True)
    assert failed.returncode == 1 and "write-failed" in failed.stderr
    assert_untouched(tmp_path / name)


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_old_file(tmp_path, how, name):
    def is_writing(pid):
        files = [entry.path for entry in os.scandir(f"/proc/{pid}/fd")]
        ours = [file for file in files if os.path.realpath(file).startswith(str(tmp_path))]
        return any(os.path.getsize(file) > 0 for file in ours)

    (tmp_path / name).write_text("old")
    with subprocess.Popen([ADQLC, "run", "-o", tmp_path / name, *ENDLESS]) as process:
        try:
            wait_for(lambda: is_writing(process.pid))
        finally:
            process.send_signal(how)
    assert process.returncode == -how
    assert_untouched(tmp_path / name)
