"""Options, exit statuses, --batch, and where output goes."""

import json
import os
import pty
import re
import subprocess

import pytest

from support import ROOT
from support.program import ADQLC

STARS = ["-t", "stars=examples/optical.csv"]
MANY_ROWS = "SELECT a.id, b.id AS other FROM stars a, stars b"


def commands(adqlc):
    return re.findall(r"^  ([a-z]+)  ", adqlc("--help").stdout, re.M)


def on_terminal(*arguments, **environment):
    """What the program shows when standard error is a terminal."""
    screen, terminal = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    subprocess.run([ADQLC, *arguments], stderr=terminal, stdout=subprocess.PIPE, env=env, cwd=ROOT)
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    return shown.decode().removesuffix("end")


def test_version(adqlc):
    assert re.fullmatch(r"adqlc \d+\.\d+\.\d+\n", adqlc("--version").stdout)


def test_each_command_has_help_that_the_manual_repeats(adqlc):
    assert {"check", "translate", "run", "schema"} <= set(commands(adqlc))
    man_page = adqlc("manual").stdout.replace("\\-", "-")
    for command in commands(adqlc):
        options, examples = adqlc(command, "--help").stdout.split("Examples:")
        assert f"adqlc {command}" in examples
        for option in re.findall(r"^  (?:-\w, )?(--[a-z-]+)", options, re.M):
            assert option in man_page


@pytest.mark.parametrize(
    "line, expected",
    [("tra", "translate"), ("run --tab", "--table"), ("translate -d po", "postgres")],
)
def test_completion(adqlc, line, expected):
    words = ["adqlc", *line.split()]
    script = adqlc("manual", "--format", "bash").stdout
    script += f"COMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1}\n"
    script += f'_adqlc adqlc {words[-1]} {words[-2]}; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", script], text=True) == expected + "\n"


@pytest.mark.parametrize(
    "arguments, says",
    [
        ("chekc", "did you mean check?"),
        ("check --stirct q", "did you mean --strict?"),
        ("check SELECT x FROM t", "quotes"),
        ("check -f q.adql q", "both"),
        ("check --schema", "--schema"),
        ("check --batch q", "--batch"),
        ("check --sigma a q", "TABLE=VALUE"),
        ("check --match a=1 q", "TABLE.KEY=VALUE"),
        ("translate q", "postgres"),
        ("translate -d oracle q", "choose from"),
        ("translate -d mysql -d sqlite q", "more than once"),
        ('run SELECT*FROM"t"', "-t NAME=FILE"),
        ("run -t examples/*.csv q", "NAME=FILE"),
        ("run -t a=examples/optical.csv --timeout soon q", "number"),
        ("run --plan plan.xml -t a=other.csv", "cannot go with --table"),
        ("schema", "--db"),
    ],
)
def test_wrong_usage(adqlc, arguments, says):
    result = adqlc(*arguments.split(), status=2)
    assert (result.codes, result.stdout) == (["usage"], "")
    assert says in result.stderr


def test_a_query_comes_from_an_argument_a_file_or_standard_input(adqlc, tmp_path):
    query = "-- How many?\nSELECT COUNT(*) AS n FROM stars WHERE id <= 3"
    (tmp_path / "q.adql").write_text(query)
    assert adqlc("run", *STARS, query).stdout == "n\n3\n"
    assert adqlc("run", query, *STARS).stdout == "n\n3\n"
    assert adqlc("run", *STARS, "-f", tmp_path / "q.adql").stdout == "n\n3\n"
    assert adqlc("run", *STARS, stdin=query).stdout == "n\n3\n"


def test_a_diagnostic_names_the_query_file(adqlc, tmp_path):
    (tmp_path / "q.adql").write_text("SELECT id,\n  paralax FROM stars")
    result = adqlc("check", *STARS, "-f", tmp_path / "q.adql", status=1)
    assert result.stderr.startswith(f"{tmp_path}/q.adql:2:3: error")


def test_colour_only_on_a_terminal(adqlc):
    assert "\x1b[" in on_terminal("check", "SELECT FROM")
    assert "\x1b[" not in on_terminal("check", "SELECT FROM", NO_COLOR="1")
    assert "\x1b[" not in adqlc("check", "SELECT FROM", status=1).stderr


def test_progress_only_on_a_terminal(adqlc):
    endless = "SELECT SUM(a.id + b.id + c.id + d.id) FROM stars a, stars b, stars c, stars d"
    arguments = ["run", *STARS, "--timeout", "1.2", endless]
    assert re.search(r"query: 0 rows.*\r\x1b\[K.*timeout", on_terminal(*arguments), re.S)
    assert "\r" not in adqlc(*arguments, status=3).stderr


def test_batch_goes_on_after_bad_lines(adqlc):
    lines = [
        json.dumps({"query": "SELECT f(x) FROM t", "udfs": ["f(x REAL) -> REAL"], "other": 1}),
        json.dumps({"query": "SELECT f(x) FROM t"}),
        "not JSON",
        json.dumps({"query": 1}),
        json.dumps({"query": "SELECT x FROM t", "udfs": [1]}),
        "",
        json.dumps({"query": "SELECT x\nFROM"}),
        json.dumps({"query": "SELECT x FROM t"}),
    ]
    output = adqlc("translate", "-d", "sqlite", "--strict", "--batch", stdin="\r\n".join(lines))
    replies = [json.loads(line) for line in output.stdout.splitlines()]
    assert [reply["ok"] for reply in replies] == [True] + [False] * 5 + [True]
    assert {reply["diagnostics"][0]["code"] for reply in replies[2:5]} == {"bad-request"}
    assert {"severity": "error", "line": 2}.items() <= replies[5]["diagnostics"][0].items()
    assert "SELECT" in replies[6]["sql"]


def test_batch_answers_each_line_before_reading_the_next():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([ADQLC, "check", "--batch"], **pipes) as process:
        print(json.dumps({"query": "SELECT x FROM t"}), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline()) == {"ok": True, "diagnostics": []}


def test_a_batch_in_a_file_gets_the_answers_that_a_pipe_gets(adqlc, tmp_path):
    queries = [f"SELECT x + {i} FROM t" + " WHERE" * (i % 7 == 0) for i in range(2500)]
    requests = "".join(json.dumps({"query": query}) + "\n" for query in queries)
    (tmp_path / "requests").write_text(requests)
    command = ["translate", "-d", "postgres", "--batch"]
    replies = adqlc(*command, "-f", tmp_path / "requests").stdout
    assert replies == adqlc(*command, stdin=requests).stdout and replies.count("\n") == 2500


def test_closed_pipe_says_so():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen([ADQLC, "run", *STARS, MANY_ROWS], **pipes) as process:
        assert process.stdout.readline() == "id,other\n"
        process.stdout.close()
        assert "pipe" in process.stderr.read()
    assert process.returncode == 1


@pytest.mark.parametrize("command", [["run"], ["translate", "-d", "mysql"]], ids=lambda c: c[0])
def test_full_disk_says_so(command):
    with open("/dev/full", "w") as full:
        arguments = [ADQLC, *command, *STARS, "SELECT id FROM stars"]
        process = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, cwd=ROOT)
    assert process.returncode == 1 and b"space" in process.stderr


def test_a_failed_run_keeps_the_old_output_and_reports(adqlc, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    options = ["-o", tmp_path / "out.csv", "--report", tmp_path / "report.json"]
    adqlc("run", *STARS, *options, "SELECT id * 92233720368547758 FROM stars", status=1)
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["out.csv", "report.json"]
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["ok"], report["error"]["code"]) == (False, "overflow")


def test_only_what_the_query_uses_is_loaded(adqlc, tmp_path):
    options = ["-t", "unused=examples/xray.csv", "--report", tmp_path / "report.json"]
    adqlc("run", *STARS, *options, "SELECT TOP 2 id FROM stars")
    report = json.loads((tmp_path / "report.json").read_text())
    assert [step["name"] for step in report["steps"]] == ["load stars", "query"]
    assert report["rows_shipped"] == 2


def test_two_files_cannot_share_a_name(adqlc):
    result = adqlc("run", *STARS, "-t", "STARS=examples/xray.csv", "SELECT 1 FROM stars", status=1)
    assert result.codes == ["table-given-twice"]


def test_a_truncated_input_marks_the_output(adqlc, tmp_path):
    whole = adqlc("run", *STARS, "--format", "votable", "SELECT TOP 2 id FROM stars").stdout
    mark = '<INFO name="QUERY_STATUS" value="OVERFLOW"/>'
    (tmp_path / "cut.vot").write_text(whole.replace("</TABLE>", "</TABLE>" + mark))
    arguments = ["run", "-t", f"t={tmp_path}/cut.vot", "--format", "votable", "SELECT id FROM t"]
    adqlc(*arguments, status=1)
    result = adqlc(*arguments, "--allow-truncated")
    assert result.codes == ["truncated-input"] and "OVERFLOW" in result.stdout


def test_schema_shows_where_values_came_from(adqlc):
    shown = adqlc("schema", *STARS, "--sigma", "stars=0.25", "--match", "stars.epoch=2016").stdout
    assert re.search(r"sigma +0.25 +\(--sigma\)", shown)
    assert re.search(r"epoch +2016 +\(--match\)", shown)
    assert "did you mean stars?" in adqlc("schema", *STARS, "--sigma", "star=1", status=1).stderr


def test_a_sky_index_needs_a_position(adqlc, tmp_path):
    (tmp_path / "t.csv").write_text("p,q\n1.5,2.5\n")
    arguments = ["schema", "--sky-index", "-d", "postgres", "-t", f"t={tmp_path}/t.csv"]
    assert adqlc(*arguments, status=1).codes == ["nothing-to-index"]
    assert "CREATE INDEX" in adqlc(*arguments, "--position", "t=p,q").stdout


def test_running_out_of_memory_is_a_message(tmp_path):
    script = 'ulimit -v 150000; exec "$0" check -f "$1"'
    with open(tmp_path / "huge.adql", "wb") as huge:
        huge.truncate(90_000_000)
    process = subprocess.run(["sh", "-c", script, ADQLC, huge.name], capture_output=True, text=True)
    assert process.returncode == 3 and "[internal-error]" in process.stderr
