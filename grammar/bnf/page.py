"""Prints rules as one HTML page that needs no other file."""

import re
from html import escape
from itertools import groupby
from pathlib import Path

from model import Rule
from railroad import diagram
from text import EXTENSIONS, NOTATION, SCOPE, description, production

BADGE = "<mark>extension</mark>"


def link(name: str) -> str:
    return f'<a href="#{name}">{name}</a>'


def rule_section(rule: Rule, rules: list[Rule]) -> str:
    bnf = re.sub(
        r"&lt;(\w+)&gt;", lambda name: f"&lt;{link(name[1])}&gt;", escape(production(rule))
    )
    users = ", ".join(link(other.name) for other in rules if other.uses(rule.name))
    return (
        f'<section id="{rule.name}">\n<h3>{rule.name} {BADGE if rule.extension else ""}</h3>\n'
        f"<p>{escape(description(rule))}</p>\n{diagram(rule.body)}\n<pre>{bnf}</pre>\n"
        f'<pre class="example">{escape(rule.example)}</pre>\n'
        + (f'<p class="uses">Used in {users}</p>\n' if users else "")
        + "</section>\n"
    )


def bnf_page(rules: list[Rule], title: str) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    key = f"Follow a track from left to right; a square box links to its rule. {NOTATION}"
    if any(rule.extension for rule in rules):
        key += f" {EXTENSIONS} In a diagram that is a dashed box in the colour of {BADGE}."
    contents = body = ""
    for section, group in groupby(rules, lambda rule: rule.section):
        members = list(group)
        contents += f"<p><b>{section}</b><br>{' '.join(link(rule.name) for rule in members)}</p>\n"
        body += f"<h2>{section}</h2>\n" + "".join(rule_section(rule, rules) for rule in members)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{title}</h1>\n"
        f"<p>{key}</p>\n<p>{SCOPE}</p>\n<nav>\n{contents}</nav>\n{body}</body>\n</html>\n"
    )
