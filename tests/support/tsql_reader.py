"""Reads Transact-SQL as far as its brackets and clauses, for the rules in tsql_rules.py."""

import re
from dataclasses import dataclass, field

TOKEN = re.compile(
    r"""N?'(?:[^']|'')*' | \[(?:[^\]]|\]\])*\] | \d+\.?\d*(?:e[-+]?\d+)? | [\w#@]+
        | --[^\n]* | <> | <= | >= | \|\| | \S""",
    re.VERBOSE,
)
CLAUSES = {"SELECT", "INTO", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "OFFSET"}
SET_OPERATORS = {"UNION", "EXCEPT", "INTERSECT"}


def nested(sql):
    """Tokens, with a list for each pair of brackets."""
    stack = [[]]
    for token in TOKEN.findall(sql):
        if token.startswith("--"):
            continue
        if token == "(":
            stack.append([])
        elif token == ")":
            inner = stack.pop()
            stack[-1].append(inner)
        else:
            stack[-1].append(token.upper() if token.isidentifier() else token)
    return stack[0]


def is_one_of(token, words):
    return isinstance(token, str) and token in words


def is_query(part):
    return isinstance(part, list) and part[:1] == ["SELECT"]


def split(tokens, separators):
    parts = [[]]
    for token in tokens:
        parts.append([]) if is_one_of(token, separators) else parts[-1].append(token)
    return parts


def runs(tokens, into_queries=True):
    """This list of tokens and those in its brackets."""
    yield tokens
    for part in tokens:
        if isinstance(part, list) and (into_queries or not is_query(part)):
            yield from runs(part, into_queries)


def calls(tokens):
    """(name, operands) for each word before a bracket, outside subqueries."""
    for run in runs(tokens, into_queries=False):
        for name, inner, after in zip(run, run[1:], run[2:] + [None]):
            if isinstance(name, str) and name.isidentifier() and isinstance(inner, list):
                yield name + (" OVER" if after == "OVER" else ""), inner


def with_cases_nested(tokens):
    """The same tokens, with a list for each CASE too."""
    stack = [[]]
    for token in tokens:
        if token == "CASE":
            stack.append([])
        stack[-1].append(with_cases_nested(token) if isinstance(token, list) else token)
        if token == "END" and len(stack) > 1:
            inner = stack.pop()
            stack[-1].append(inner)
    return [token for level in stack for token in level]


def has_query(tokens):
    return any(is_query(run) for run in runs([tokens]))


def qualifiers(tokens):
    return {run[i] for run in runs(tokens) for i in range(len(run) - 1) if run[i + 1] == "."}


@dataclass
class Select:
    place: str  # "statement", "with", "from" or "expression"
    in_set_operation: bool
    clauses: dict = field(default_factory=dict)
    distinct: bool = False
    top: bool = False

    def clause(self, name):
        return self.clauses.get(name, [])

    @property
    def items(self):
        """Each is (expression, name)."""
        items = split(self.clause("SELECT"), {","})
        return [(i[:-2], i[-1]) if i[-2:-1] == ["AS"] else (i, i[-1]) for i in items]

    def keys(self, name):
        keys = split(self.clause(name)[1:], {","}) if name in self.clauses else []
        return [key[:-1] if key[-1] == "DESC" else key for key in keys]

    @property
    def aliases(self):
        found = set()
        for run in runs(self.clause("FROM"), into_queries=False):
            for before, token in zip(["JOIN", *run], run):
                if is_one_of(before, {"JOIN", "AS", ","}) and isinstance(token, str):
                    found.add(token)
        return found


def read_select(tokens, place, in_set_operation):
    select, current = Select(place, in_set_operation), []
    for token in tokens:
        if is_one_of(token, CLAUSES):
            current = select.clauses.setdefault(token, [])
        else:
            current.append(token)
    head = select.clauses["SELECT"]
    select.distinct = head[:1] == ["DISTINCT"]
    select.top = head[select.distinct :][:1] == ["TOP"]
    del head[: select.distinct + 2 * select.top]
    return select


def selects(tokens, place="statement"):
    """Yields, for a query and for each query in it, a list of its SELECTs."""
    if "SELECT" in tokens and (place == "statement" or is_query(tokens)):
        start = tokens.index("SELECT")
        for part in filter(is_query, tokens[:start]):
            yield from selects(part, "with")
        operands = split(tokens[start:], SET_OPERATORS)
        found = [read_select(o[o.index("SELECT") :], place, len(operands) > 1) for o in operands]
        yield found
        for select in found:
            for name, clause in select.clauses.items():
                yield from inner_selects(clause, name == "FROM")
    else:
        yield from inner_selects(tokens, place == "from")


def inner_selects(tokens, in_from):
    for before, part in zip(["JOIN", *tokens], tokens):
        if isinstance(part, list):
            yield from selects(part, "from" if in_from and before == "JOIN" else "expression")
