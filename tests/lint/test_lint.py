"""Format, types and style. These run with --lint."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import ROOT
from support.program import ADQLC
from support.project import project_files

BUILD = Path(ADQLC).parent
PYTHON = project_files(".py", ".pyi")


def complaints(*command, env=None):
    """What a tool prints if it fails; else nothing."""
    environment = {**os.environ, **(env or {})}
    process = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    return f"{command[0]} failed:\n{process.stdout}{process.stderr}" if process.returncode else ""


def check(*command, **settings):
    found = complaints(*command, **settings)
    assert not found, found


def test_clang_format():
    check("clang-format", "--dry-run", "--Werror", *project_files(".h", ".cpp"))


def test_clang_tidy():
    """It runs over the unity units, so that each library header is parsed once for a folder."""
    units = {entry["file"] for entry in json.loads((BUILD / "compile_commands.json").read_text())}
    generated = {unit for unit in units if Path(unit).is_relative_to(BUILD / "grammar")}
    assert units - generated
    options = [f"--config-file={ROOT}/.clang-tidy", "--extra-arg=-Wno-everything", "--quiet"]

    def tidy(unit):
        return complaints("clang-tidy", "-p", BUILD, *options, unit)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = "".join(pool.map(tidy, sorted(units - generated)))
    assert not found, found


def test_black():
    check("/usr/bin/black", "--check", "--diff", "--quiet", "--line-length=100", *PYTHON)


def test_flake8():
    check("/usr/bin/flake8", *PYTHON)


def test_mypy():
    typed = [path for path in PYTHON if path.parts[0] != "tests"]
    check("/usr/bin/mypy", f"--cache-dir={BUILD}/mypy", *typed)


def test_eslint():
    # Only Debian's own Node.js looks there by itself.
    modules = {"NODE_PATH": "/usr/share/nodejs"}
    check("/usr/bin/eslint", "--format=unix", *project_files(".js"), env=modules)


def test_typescript():
    options = ["--noEmit", "--allowJs", "--checkJs", "--strict", "--target", "es2020"]
    check("/usr/bin/tsc", *options, *project_files(".js", ".d.ts"))


def test_shellcheck():
    check("shellcheck", "dev", ".ci/run", *project_files(".sh", "prerm"))
