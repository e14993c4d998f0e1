"""Reads the rules and their comments from Adql.g4."""

import re
from dataclasses import replace

from model import EMPTY, Form, Rule, Term, combine, mark_extensions

LITERAL = r"'(?:\\.|[^'\\])+'"
TOKEN = re.compile(rf"/\*.*?\*/|//[^\n]*|{LITERAL}|\w+|\.\.|\S", re.DOTALL)


def unquote(literal: str) -> str:
    return re.sub(r"\\(.)", r"\1", literal[1:-1])


def quote(text: str) -> str:
    return f"'{text}'" if '"' in text else f'"{text}"'


class Reader:
    def __init__(self, grammar: str) -> None:
        self.tokens: list[str] = TOKEN.findall(grammar[grammar.index("\n// # ") :])[::-1]

    def take(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def rules(self) -> list[Rule]:
        rules = []
        section = ""
        while self.tokens:
            comment = self.tokens.pop()
            if comment.startswith("// # "):
                section = comment.removeprefix("// # ")
            elif not comment.startswith("/**"):
                raise ValueError(f"the rule {comment} has no doc comment")
            elif rule := self.rule(section, " ".join(comment[3:-2].split())):
                rules.append(rule)
        return mark_extensions(rules)

    def rule(self, section: str, comment: str) -> Rule | None:
        self.take("fragment")
        name = self.tokens.pop()
        self.take(":")
        body = self.choice()
        self.take(";")
        if comment == "@hidden":
            return None
        parts = re.fullmatch(r"(.+) @example (.+?)( @extension)?", comment)
        if parts is None:
            raise ValueError(f"the rule {name} needs a sentence and an @example")
        return Rule(name.lower(), section, parts[1], parts[2], bool(parts[3]), name.isupper(), body)

    def choice(self) -> Term:
        alternatives = [self.sequence()]
        while self.take("|"):
            alternatives.append(self.sequence())
        return combine(Form.CHOICE, alternatives)

    def sequence(self) -> Term:
        terms = []
        while self.tokens[-1] not in ("|", ")", ";"):
            terms.append(self.suffixed(self.atom()))
        return combine(Form.SEQUENCE, terms)

    def suffixed(self, term: Term) -> Term:
        if self.take("?"):
            term = Term(Form.OPTIONAL, parts=(term,))
        elif self.take("+"):
            term = Term(Form.REPEAT, parts=(term,))
        elif self.take("*"):
            term = Term(Form.OPTIONAL, parts=(Term(Form.REPEAT, parts=(term,)),))
        if self.take("/* extension */"):
            return replace(term, extension=True)
        return replace(term, required_in_standard=True) if self.take("/* required */") else term

    def atom(self) -> Term:
        token = self.tokens.pop()
        if token == "(":
            term = self.choice()
            self.take(")")
            return term
        if token == "~":
            return Term(Form.CHARACTERS, f"any character but {quote(unquote(self.tokens.pop()))}")
        if token.startswith("'") and self.take(".."):
            last = unquote(self.tokens.pop())
            return Term(Form.CHARACTERS, f"{quote(unquote(token))}..{quote(last)}")
        if token.startswith("'"):
            return Term(Form.LITERAL, unquote(token))
        if not token.isidentifier():
            raise ValueError(f"the BNF has no notation for {token}")
        only_for_parser = token == "EOF" or token.endswith("_AHEAD")
        return EMPTY if only_for_parser else Term(Form.RULE, token.lower())
