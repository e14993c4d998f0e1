"""The project's own files."""

import os
from pathlib import Path

from support import ROOT


def project_files(*suffixes):
    """Paths from the root, leaving out build trees and hidden folders."""
    found = []
    for folder, subfolders, names in os.walk(ROOT):
        if "CMakeCache.txt" in names:
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [Path(folder, n).relative_to(ROOT) for n in names if n.endswith(suffixes)]
    return sorted(found)


def text_of(path):
    return (ROOT / path).read_text()
