"""Each folder includes only those before it."""

import graphlib
import json
import re
import shlex
import subprocess
from pathlib import Path

from support.program import ADQLC
from support.project import project_files, text_of

LAYERS = ["base", "grammar", "schema", "compiler", "dialects", "plan", "runtime", "cli"]
# The targets of runtime/, from the bottom up, each with one of its headers.
RUNTIME_LAYERS = {
    "adql_io": "io/io.h",
    "adql_rows": "rows/rows.h",
    "adql_tables": "tables/tables.h",
    "adql_engines": "engines/engine.h",
    "adql_executor": "run.h",
    "adql_applications": "watch/watch.h",
}
CLIENTS = re.compile(r"#include <(sqlite3|libpq|mysql|curl/|httplib|fitsio|duckdb|sql\.h|sqlext)")


def sources():
    return [path for path in project_files(".h", ".cpp") if layer_of(path) in LAYERS]


def layer_of(path):
    """A public header is in the layer whose folder has its name."""
    return re.sub("^(include/)?adql/", "", str(path)).split("/")[0]


def included(path):
    return re.findall(r'#include "(.+/.+)"', text_of(path))


def test_includes_follow_the_layers():
    pairs = [(p, layer_of(name)) for p in sources() for name in included(p)]
    pairs = [(path, layer) for path, layer in pairs if layer in LAYERS]
    assert pairs
    assert [(p, f) for p, f in pairs if LAYERS.index(f) > LAYERS.index(layer_of(p))] == []


def test_public_headers_are_few_and_include_only_each_other():
    headers = [path for path in project_files(".h") if path.parts[0] == "include"]
    assert 3 <= len(headers) <= 24
    assert {name for path in headers for name in included(path) if name[:5] != "adql/"} == set()


def test_only_the_runtime_uses_clients():
    users = {layer_of(path) for path in sources() if CLIENTS.search(text_of(path))}
    assert users == {"runtime"}


def test_no_folders_include_each_other():
    """A folder and its parent count as two, and a longer circle counts too."""
    uses = {}
    for path in project_files(".h", ".cpp"):
        folders = {Path(re.sub("^adql/", "include/adql/", name)).parent for name in included(path)}
        uses.setdefault(path.parent, set()).update(folders - {path.parent})
    assert Path("include/adql/runtime/io") in uses[Path("runtime/io")]
    graphlib.TopologicalSorter(uses).prepare()  # It raises an error that names a circle.


def test_a_layer_of_the_runtime_cannot_include_one_above_it():
    commands = json.loads((Path(ADQLC).parent / "compile_commands.json").read_text())
    for level, target in enumerate(RUNTIME_LAYERS):
        entry = next(one for one in commands if f"/{target}.dir/" in one["command"])
        folders = [word for word in shlex.split(entry["command"]) if word.startswith("-I")]
        source = "".join(f'#include "adql/runtime/{name}"\n' for name in RUNTIME_LAYERS.values())
        errors = subprocess.run(
            ["g++", "-std=c++20", "-xc++", "-M", *folders, "-"],
            input=source,
            cwd=entry["directory"],
            capture_output=True,
            text=True,
        ).stderr
        refused = set(re.findall(r"may not include adql/runtime/([\w/.]+)", errors))
        assert refused == set(list(RUNTIME_LAYERS.values())[level + 1 :]), errors


def test_only_endpoints_and_dialects_test_schemes_and_dialect_names():
    names = "postgres|mysql|mariadb|sqlite|sqlserver|sybase|duckdb|spark"
    tests = re.compile(rf'[!=]= "({names})"|starts_with\("({names}|tap\+|node\+|https?:|file:)')
    testers = {str(path) for path in sources() if tests.search(text_of(path))}
    assert {path for path in testers if not path.startswith("dialects/")} == set()
