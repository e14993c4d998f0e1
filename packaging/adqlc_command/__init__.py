"""The `adqlc` command of a wheel. It stands apart from the package, which is slower to import."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(os.path.dirname(__file__)), "adqlc", "bin", "adqlc")
    os.execv(program, [program, *sys.argv[1:]])
