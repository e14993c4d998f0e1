"""Runs the ```console blocks of the README and docs/.

A command follows `$ `, and goes on while it ends in a backslash or a quote is open. The lines after
it are its output and diagnostics, in which a line `...` stands for any lines. A page's commands run
in one scratch folder that mirrors the project's root, so they may make files.
"""

import os
import re
import subprocess

import pytest

from support import ROOT
from support.program import ADQLC
from support.project import project_files, text_of


def is_unfinished(command):
    checked = subprocess.run(["bash", "-n"], input=command + "\n", capture_output=True, text=True)
    return command.endswith("\\") or checked.stderr != ""


def examples_in(page):
    for block in re.findall(r"^```console\n(.*?)^```", text_of(page), re.M | re.S):
        lines = block.splitlines()
        assert lines[0].startswith("$ "), f"{page}: a console block starts with a command"
        while lines:
            command, expected = lines.pop(0)[2:], []
            while is_unfinished(command):
                command += "\n" + lines.pop(0)
            while lines and not lines[0].startswith("$ "):
                expected.append(lines.pop(0))
            yield command, "\n".join(expected).rstrip().splitlines()


def matches(expected, output):
    lines = ["(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + "\n" for line in expected]
    printed = "".join(line.rstrip() + "\n" for line in output.rstrip().splitlines())
    return re.fullmatch("".join(lines), printed) is not None


def test_ellipsis_matches_only_whole_lines():
    assert matches(["a", "...", "d"], "a\nb\nc\nd\n") and matches(["a", "..."], "a\n")
    assert not matches(["a", "...", "d"], "a\nb\n") and not matches(["a"], "a\nb\n")


@pytest.mark.parametrize(
    "page", [page for page in project_files(".md") if "```console" in text_of(page)], ids=str
)
def test_examples(page, tmp_path):
    for folder in ROOT.iterdir():
        if folder.is_dir():
            (tmp_path / folder.name).symlink_to(folder)
    faults = []
    for command, expected in examples_in(page):
        output = subprocess.run(
            ["bash", "-c", command.replace("./dev adqlc", "adqlc")],
            cwd=tmp_path,
            env={**os.environ, "PATH": f"{os.path.dirname(ADQLC)}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        ).stdout
        if not matches([line.rstrip() for line in expected], output):
            faults.append(f"$ {command}\n{output}")
    assert not faults, "These printed something else:\n" + "\n".join(faults)
