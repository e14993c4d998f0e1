"""The grammar as a reader sees it, and its ADQL 2.1 subset."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto


class Form(Enum):
    LITERAL = auto()  # text
    CHARACTERS = auto()  # text describes them
    RULE = auto()  # text is its name
    SEQUENCE = auto()
    CHOICE = auto()
    OPTIONAL = auto()
    REPEAT = auto()  # once or more


@dataclass(frozen=True)
class Term:
    form: Form
    text: str = ""
    parts: tuple[Term, ...] = ()
    extension: bool = False
    required_in_standard: bool = False

    def walk(self) -> Iterator[Term]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True)
class Rule:
    name: str
    section: str
    sentence: str
    example: str
    extension: bool
    lexical: bool
    body: Term

    def uses(self, name: str) -> bool:
        return any(term.form is Form.RULE and term.text == name for term in self.body.walk())


EMPTY = Term(Form.SEQUENCE)


def combine(form: Form, parts: list[Term]) -> Term:
    """A sequence or a choice, with no needless level."""
    flat: list[Term] = []
    for part in parts:
        flat += part.parts if part.form is form and not part.extension else [part]
    if form is Form.CHOICE:
        flat = list(dict.fromkeys(flat))
    return flat[0] if len(flat) == 1 else Term(form, parts=tuple(flat))


def mark_extensions(rules: list[Rule]) -> list[Rule]:
    """Marks each use of an extension in a rule that is not one itself."""
    names = {rule.name for rule in rules if rule.extension}

    def mark(term: Term) -> Term:
        if term.form is Form.RULE and term.text in names:
            return replace(term, extension=True)
        return replace(term, parts=tuple(map(mark, term.parts)))

    return [rule if rule.extension else replace(rule, body=mark(rule.body)) for rule in rules]


def standard_part(term: Term) -> Term | None:
    """What is left of a term without extensions, or None if nothing matches it any more."""
    if term.extension:
        return None
    if not term.parts:
        return term
    parts = [part for part in map(standard_part, term.parts) if part is not None]
    if term.form is Form.SEQUENCE:
        return combine(term.form, parts) if len(parts) == len(term.parts) else None
    if not parts:
        return EMPTY if term.form is Form.OPTIONAL else None
    if term.form is Form.CHOICE:
        return combine(term.form, parts)
    return parts[0] if term.required_in_standard else replace(term, parts=tuple(parts))


def standard_rules(rules: list[Rule]) -> list[Rule]:
    return [
        replace(rule, body=standard_part(rule.body) or EMPTY)
        for rule in rules
        if not rule.extension
    ]
