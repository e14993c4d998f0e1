"""The manual's links lead somewhere, and it names the commands and options that there are."""

import os
import re
from pathlib import Path

import pytest

from support import ROOT
from support.project import project_files, text_of

PAGES = project_files(".md")
OPTION = r"(?<![\w-])--[a-z][a-z0-9-]*(?:\.\d)?"


def prose_of(page):
    return re.sub(r"^```.*?^```", "", text_of(page), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each link within the project, as a path from the root and an anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        path, _, anchor = link.partition("#")
        if "://" not in path:
            yield Path(os.path.normpath(page.parent / path)) if path else page, anchor


def test_links_lead_somewhere():
    links = [(page, *link) for page in PAGES for link in links_of(page)]
    assert any(anchor for _, _, anchor in links)
    assert [
        f"{page}: {target}#{anchor}"
        for page, target, anchor in links
        if not (ROOT / target).exists() or (anchor and anchor not in anchors_of(target))
    ] == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links_of(Path("README.md"))}
    assert [page for page in PAGES if page.parts[0] == "docs" and page not in listed] == []


def test_the_pages_that_code_names_exist():
    files = project_files(".h", ".cpp", ".py", ".xsd")
    named = {page for path in files for page in re.findall(r"docs/[\w-]+\.md", text_of(path))}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_paths_that_the_manual_names_exist():
    folders = "|".join(path.name for path in ROOT.iterdir() if (path / "CMakeLists.txt").exists())
    pattern = rf"`((?:{folders}|tests|bench|examples|docs)/[\w./-]*)`"
    named = {path for page in PAGES for path in re.findall(pattern, prose_of(page))}
    assert named and [path for path in named if not (ROOT / path).exists()] == []


def test_the_table_of_functions_is_the_registrys(adqlc):
    table = adqlc("manual", "--format", "functions").stdout
    assert "SQRT(" in table and text_of(Path("docs/functions.md")).endswith(table)


@pytest.fixture(scope="module")
def options(adqlc):
    """By command."""
    commands = re.findall(r"^  ([a-z]+)  ", adqlc("--help").stdout, re.M)
    assert "run" in commands
    return {
        name: set(re.findall(rf"^  (?:-\w, )?({OPTION})", adqlc(name, "--help").stdout, re.M))
        for name in commands
    }


def test_every_command_is_listed(options):
    table = text_of(Path("docs/commands.md")).split("\n## ")[0]
    assert [name for name in options if not re.search(rf"`{name}\b", table)] == []


def test_every_option_is_in_the_manual(options):
    manual = "".join(text_of(page) for page in PAGES if page.parts[0] == "docs")
    assert sorted(set().union(*options.values()) - set(re.findall(OPTION, manual))) == []


def test_the_manuals_command_lines_have_only_real_options(options):
    lines = [
        (page, command, re.split(r"""[|;`"'#]""", rest)[0])
        for page in PAGES
        for command, rest in re.findall(r"adqlc (\w+) (.*)", text_of(page).replace("\\\n", ""))
        if command in options
    ]
    assert lines
    assert [
        f"{page}: {command} {option}"
        for page, command, rest in lines
        for option in re.findall(OPTION, rest)
        if option not in options[command] | {"--help"}
    ] == []
