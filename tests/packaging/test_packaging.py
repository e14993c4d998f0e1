"""Outside the checkout, a portal can use the installed package, the .deb, or FetchContent."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from installed import check_installed

from support import ROOT
from support.program import ADQLC
from support.project import project_files

BUILD = Path(ADQLC).parent
QUERY = "SELECT o.id, x.id FROM Survey:optical o, XRay:xray x WHERE XMATCH(o, x) < 3.5"
CLIENTS = re.compile(r"libpq|libmariadb|libsqlite|libcfitsio|httplib")


def run(*command, cwd=None, env=None):
    process = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, f"{command}\n{process.stdout}{process.stderr}"
    return process.stdout


def build_portal(directory, *options):
    source = shutil.copytree(ROOT / "examples/portal", directory / "portal")
    run("cmake", "-GNinja", "-S", source, "-B", directory / "build", *options)
    run("cmake", "--build", directory / "build", "--parallel", len(os.sched_getaffinity(0)))
    return directory / "build/portal"


def check_portal(*portal):
    printed = run(*portal, ROOT / "examples/portal/archives.xml", QUERY)
    assert printed.startswith("A match on line 1: XMATCH(o, x)\n")
    assert "TOP 1000" in printed and "XRay" in printed
    assert not CLIENTS.search(run("ldd", portal[-1]))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


def test_the_installed_package(prefix, tmp_path):
    check_portal(build_portal(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}"))


def test_the_installed_program_needs_no_file_from_the_checkout(prefix, tmp_path):
    program = prefix / "bin/adqlc"
    for part in (program, prefix / "libexec/adqlc/adqlc"):
        assert str(ROOT).encode() not in part.read_bytes()
    version = run(program, "--version").split()[1]
    assert version in (ROOT / "CHANGELOG.md").read_text()
    assert f"version: {version}\n" in (ROOT / "packaging/conda/recipe.yaml").read_text()
    assert "SELECT" in run(program, "bnf", cwd=tmp_path)
    assert ".TH" in (prefix / "share/man/man1/adqlc.1").read_text()
    completion = prefix / "share/bash-completion/completions/adqlc"
    assert "adqlc" in run("bash", "-c", f"source {completion} && complete -p adqlc")


def test_the_installed_python_module(prefix, tmp_path):
    code = "import adqlc; print(adqlc.parse('select a from t').kind)"
    path = {"PYTHONPATH": prefix / "lib/python3/dist-packages"}
    assert run("/usr/bin/python3", "-c", code, cwd=tmp_path, env=path) == "script\n"


def test_public_headers_show_no_other_library(prefix):
    text = "".join(header.read_text() for header in (prefix / "include").rglob("*.h"))
    assert re.findall(r"#include <(\w*[./].*)>", text) == []


def test_the_manuals_examples_build_with_pkg_config_and_print_what_it_says(prefix, tmp_path):
    manual = (ROOT / "docs/library.md").read_text()
    examples = re.findall(r"```cpp\n(.*?)```\n\n```text\n(.*?)```", manual, re.S)
    assert len(examples) == manual.count("```cpp") > 0
    blocks = "".join(f"{{\n{code}}}\n" for code, _ in examples)
    source = tmp_path / "manual.cpp"
    source.write_text(f"#include <adql/runtime.h>\n#include <iostream>\nint main() {{\n{blocks}}}")
    (folder,) = prefix.glob("lib*/**/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", "adql-runtime", env={"PKG_CONFIG_PATH": folder})
    run("g++", "-std=c++20", source, "-o", tmp_path / "manual", *flags.split())
    printed = run(tmp_path / "manual", cwd=ROOT, env={"LD_LIBRARY_PATH": folder.parent})
    assert printed == "".join(output for _, output in examples)


def test_the_deb(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("adqlc_*.deb")
    assert "libantlr4-runtime" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = f"{tmp_path}/root/usr"
    paths = {"PATH": f"{usr}/bin", "PYTHONPATH": f"{usr}/lib/python3/dist-packages"}
    check_installed(tmp_path, "/usr/bin/python3", **paths)
    check_portal(build_portal(tmp_path, f"-DCMAKE_PREFIX_PATH={usr}"))


@pytest.fixture(scope="module")
def fetched(tmp_path_factory):
    """The portal, with the library fetched and built from source under ThreadSanitizer."""
    directory = tmp_path_factory.mktemp("fetched")
    origin = directory / "origin"
    for path in project_files(""):
        (origin / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, origin / path)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=All")
    build_portal(directory, f"-DADQL_GIT=file://{origin}", "-DCMAKE_CXX_FLAGS=-fsanitize=thread")
    return directory / "build"


# GCC 12's ThreadSanitizer cannot place its memory under the address randomisation of new kernels.
FIXED_ADDRESSES = ["setarch", "--addr-no-randomize"]


def test_fetch_content(fetched):
    check_portal(*FIXED_ADDRESSES, fetched / "portal")


def test_eight_threads_are_clean_under_thread_sanitizer(fetched):
    libraries = fetched / "_deps/adql-build/packaging"
    flags = ["-std=c++20", "-fsanitize=thread", f"-I{ROOT}", f"-I{ROOT}/include"]
    flags += [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-ladql-plan", "-ladql-compiler"]
    run("g++", ROOT / "tests/packaging/threads.cpp", "-o", fetched / "threads", *flags)
    printed = run(*FIXED_ADDRESSES, fetched / "threads", ROOT / "examples/tables.xml")
    assert printed == "8 threads agree\n"
