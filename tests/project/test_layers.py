"""Each folder includes only those before it."""

import re

from support.project import project_files, text_of

LAYERS = ["base", "grammar", "schema", "compiler", "dialects", "plan", "runtime", "cli"]
CLIENTS = re.compile(r"#include <(sqlite3|libpq|mysql|curl/|httplib|fitsio)")


def sources():
    return [path for path in project_files(".h", ".cpp") if path.parts[0] in LAYERS]


def test_includes_follow_the_layers():
    includes = [
        (path, folder)
        for path in sources()
        for folder in re.findall(r'#include "(\w+)/', text_of(path))
        if folder in LAYERS
    ]
    assert includes
    assert [(p, f) for p, f in includes if LAYERS.index(f) > LAYERS.index(p.parts[0])] == []


def test_only_the_runtime_uses_clients():
    users = {path.parts[0] for path in sources() if CLIENTS.search(text_of(path))}
    assert users == {"runtime"}
