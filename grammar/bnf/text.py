"""Prints rules as BNF, in the notation of the ADQL standard."""

import textwrap
from itertools import groupby

from model import Form, Rule, Term
from reader import quote

WIDTH = 100
MARK = "†"
NOTATION = "[ x ] is optional, x... is one or more, { x } groups, and | separates choices."
LEXICAL = "It is written with no blanks between its parts."
EXTENSIONS = f"{MARK} marks what adqlc adds to ADQL 2.1."
SCOPE = (
    "This is the syntax alone. Which functions exist, what they take, and where a condition or a "
    "value is needed are checked afterwards."
)
GLUE = "\0"  # A blank that no line ends at.


def notation(term: Term, nested: bool = False) -> str:
    if term.form is Form.LITERAL:
        text = term.text if term.text.isalpha() and len(term.text) > 1 else quote(term.text)
    elif term.form is Form.CHARACTERS:
        text = term.text.replace(" ", GLUE)
    elif term.form is Form.RULE:
        text = f"<{term.text}>"
    elif term.form is Form.OPTIONAL:
        text = f"[{GLUE}{notation(term.parts[0])}{GLUE}]"
    elif term.form is Form.REPEAT:
        text = notation(term.parts[0], nested=True) + "..."
    else:
        is_choice = term.form is Form.CHOICE
        parts = (notation(part, nested=not is_choice) for part in term.parts)
        text = (f" |{GLUE}" if is_choice else " ").join(parts)
        text = f"{{{GLUE}{text}{GLUE}}}" if nested else text
    return text + MARK if term.extension else text


def wrap(text: str, first: str, rest: str) -> str:
    filled = textwrap.fill(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    return filled.replace(GLUE, " ")


def production(rule: Rule) -> str:
    head = f"<{rule.name}>{MARK if rule.extension else ''} ::= "
    return wrap(notation(rule.body), head, "    ")


def description(rule: Rule) -> str:
    has_parts = rule.lexical and rule.body.form is not Form.CHOICE and rule.body.parts
    return f"{rule.sentence} {LEXICAL}" if has_parts else rule.sentence


def bnf_text(rules: list[Rule], title: str) -> str:
    key = [title + ".", NOTATION, SCOPE] + [EXTENSIONS] * any(rule.extension for rule in rules)
    blocks = ["\n".join(wrap(line, "-- ", "-- ") for line in key)]
    for section, members in groupby(rules, lambda rule: rule.section):
        blocks.append(f"---- {section} ".ljust(WIDTH, "-"))
        for rule in members:
            comment = wrap(description(rule), "-- ", "-- ")
            blocks.append(f"{comment}\n-- Example: {rule.example}\n{production(rule)}")
    return "\n\n".join(blocks) + "\n"
