"""Makes random sentences from the BNF that `adqlc bnf` prints, knowing nothing else of ADQL."""

import math
import random
import re

QUOTED = r"""(?:"[^"]+"|'[^']+')"""
TOKEN = re.compile(rf"any character but {QUOTED}|{QUOTED}\.\.{QUOTED}|{QUOTED}|<\w+>|\w+|\.\.\.|\S")
AWKWARD_CHARACTERS = "a Z'\"[]-/*;<&\\?é🌌\t\n"


class Bnf:
    """A term is (form, content); the forms are those that `cost` lists."""

    def __init__(self, text):
        self.rules, self.examples, self.lexical, self.extensions = {}, {}, set(), set()
        for block in text.split("\n\n"):
            found = re.search(r"(?ms)^-- Example: (.*?)\n<(\w+)>(†?) ::= (.*)", block)
            if not found:
                continue
            example, name, mark, body = found.groups()
            self._tokens = ["}"] + TOKEN.findall(body.replace("†", ""))[::-1]
            self.rules[name] = self._choice()
            self.examples[name] = example
            if mark:
                self.extensions.add(name)
            if "no blanks" in block.replace("\n-- ", " ") or name == "decimal":
                self.lexical.add(name)
        self.keywords = set(re.findall(r"\b[A-Z]{2,}\b", text))
        self._costs = dict.fromkeys(self.rules, math.inf)
        for _ in self.rules:
            self._costs = {name: 1 + self.cost(term) for name, term in self.rules.items()}
        self.used = set()

    def _choice(self):
        choices = [[]]
        while (token := self._tokens.pop()) not in ("]", "}"):
            if token == "|":
                choices.append([])
            elif token == "...":
                choices[-1][-1] = ("repeat", choices[-1][-1])
            else:
                choices[-1].append(self._term(token))
        return ("choice", [("sequence", terms) for terms in choices])

    def _term(self, token):
        if token == "{":
            return self._choice()
        if token == "[":
            return ("optional", self._choice())
        if token.startswith("any "):
            return ("characters", AWKWARD_CHARACTERS.replace(token[-2], ""))
        if re.fullmatch(r'"."\.\."."', token):
            return ("characters", [chr(c) for c in range(ord(token[1]), ord(token[-2]) + 1)])
        if token[0] == "<":
            return ("rule", token[1:-1])
        return ("text", token[1:-1] if token[0] in "'\"" else token)

    def cost(self, term):
        """The size of the shortest sentence of a term."""
        form, content = term
        return {
            "text": lambda: 0,
            "characters": lambda: 0,
            "optional": lambda: 0,
            "rule": lambda: self._costs[content],
            "repeat": lambda: self.cost(content),
            "choice": lambda: min(map(self.cost, content)),
            "sequence": lambda: sum(map(self.cost, content)),
        }[form]()

    def _expand(self, term, rng, room):
        form, content = term
        if form == "text":
            return [content]
        if form == "characters":
            return [rng.choice(content)]
        if form == "rule":
            self.used.add(content)
            if content not in self.lexical:
                return self._expand(self.rules[content], rng, room - 1)
            word = "".join(self._expand(self.rules[content], rng, 9))
            return [word + "_" if word.upper() in self.keywords else word]
        if form == "choice":
            chosen = rng.choice(content) if room > 0 else min(content, key=self.cost)
            return self._expand(chosen, rng, room)
        if form == "optional":
            content = [content] * (room > 0 and rng.random() < 0.3)
        elif form == "repeat":
            content = [content] * (rng.choice([1, 1, 2, 3]) if room > 0 else 1)
        return [token for part in content for token in self._expand(part, rng, room)]

    def sentences(self, count, seed):
        """Lists of tokens."""
        rng = random.Random(seed)
        made = []
        while len(made) < count:
            tokens = self._expand(("rule", "script"), rng, rng.randint(6, 18))
            if len(tokens) < 250:
                made.append(tokens)
        return made
