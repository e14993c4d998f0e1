"""The printed grammar is the one that the parser takes."""

import re
from html.parser import HTMLParser

from support.sentences import Bnf
from support.trees import texts, trees


def test_generated_sentences_parse_in_any_letter_case(sentences, bnf):
    lower = [[t.lower() if t in bnf.keywords else t for t in tokens] for tokens in sentences]
    assert trees([" ".join(t) for t in sentences]) == trees(["\n".join(t) for t in lower])


def test_an_example_is_standard_unless_its_rule_is_an_extension(batch, bnf):
    examples = list(bnf.examples.values())
    assert len(texts("parse", examples)) == len(bnf.rules)
    strict = batch("parse", examples, "--strict")
    assert {name for name, answer in zip(bnf.examples, strict) if not answer.ok} == bnf.extensions


def test_strict_sentences_break_only_the_rules_that_the_bnf_gives_in_words(adqlc, batch, bnf):
    text = adqlc("bnf", "--strict").stdout
    standard = Bnf(text)
    assert set(standard.rules) == set(bnf.rules) - bnf.extensions
    assert not re.search("†|XMATCH|LIMIT|_AHEAD|EOF|lone_", text)
    queries = [" ".join(tokens) for tokens in standard.sentences(300, seed=2)]
    assert standard.used == set(standard.rules)
    in_words = (
        "conditions as values|IS NULL on|WITH inside|after a bare|NOT after NOT|sign after a sign"
        "|around a single table|ALL in a call|reserved word"
    )
    answers = batch("parse", queries, "--strict")
    assert sum(answer.ok for answer in answers) > 50
    messages = {d["message"] for answer in answers for d in answer.diagnostics}
    assert [message for message in messages if not re.search(in_words, message)] == []


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def values(self, attribute):
        return {attributes[attribute] for _, attributes in self.tags if attribute in attributes}


def test_the_page_stands_alone_and_draws_and_links_every_rule(adqlc, bnf):
    for options, rules in [([], set(bnf.rules)), (["--strict"], set(bnf.rules) - bnf.extensions)]:
        text = adqlc("bnf", "--format", "html", *options).stdout
        page = Page(text)
        assert page.values("id") == rules
        assert page.values("href") == {"#" + rule for rule in rules}
        assert not page.values("src") and "url(" not in text
        assert sum(tag == "svg" for tag, _ in page.tags) == len(rules)
        assert ("<mark>extension" in text) == (not options)
