"""generate.py GRAMMAR OUTPUT: writes the C++ source that grammar/bnf.h declares."""

import sys
from pathlib import Path

from model import standard_rules
from page import bnf_page
from reader import Reader
from text import bnf_text


def main(grammar: str, output: str) -> None:
    extended = Reader(Path(grammar).read_text(encoding="utf-8")).rules()
    source = '#include "grammar/bnf.h"\n'
    for name, rules, title in (
        ("extended_bnf", extended, "The grammar of ADQL in adqlc"),
        ("standard_bnf", standard_rules(extended), "The grammar of ADQL 2.1"),
    ):
        forms = (f'R"bnf({form(rules, title)})bnf"' for form in (bnf_text, bnf_page))
        source += f"\nconst adql::Bnf adql::{name}{{{', '.join(forms)}}};\n"
    Path(output).write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
