"""Rules of SQL Server that Microsoft's parser does not enforce, and the rules of Sybase ASE.

Each check gives the rules that are broken.
"""

import re
from itertools import takewhile

from support.tsql_reader import (
    CLAUSES,
    calls,
    has_query,
    is_one_of,
    is_query,
    nested,
    qualifiers,
    runs,
    selects,
    split,
    with_cases_nested,
)

AGGREGATES = set("COUNT COUNT_BIG SUM AVG MIN MAX STDEV VAR STDDEV_SAMP VAR_SAMP".split())
FLOAT_FUNCTIONS = set("SQRT EXP LOG LOG10 SIN COS TAN ASIN ACOS ATAN ATN2 RAND RAND2 PI".split())
ASE_FUNCTIONS = (AGGREGATES - {"STDEV", "VAR"}) | FLOAT_FUNCTIONS - {"RAND"}
ASE_FUNCTIONS |= set(
    """ABS CEILING FLOOR DEGREES RADIANS POWER ROUND SIGN CAST CONVERT COALESCE NULLIF CHAR
    CHAR_LENGTH CHARINDEX LOWER UPPER LTRIM RTRIM RIGHT SUBSTRING STR_REPLACE ISNUMERIC IDENTITY
    DATEADD DATEDIFF OBJECT_ID VARCHAR DECIMAL""".split()
)
NUMBERS_OF_TEXT = {"LEN", "DATALENGTH", "CHARINDEX", "COUNT_BIG"}
LONGEST_JOINED = 4000
BEFORE_BRACKETS = CLAUSES | set(
    "AND OR NOT IN EXISTS ON JOIN AS BY WHEN THEN ELSE BETWEEN LIKE DISTINCT WHILE IF".split()
)


def ungrouped(tokens, keys, aliases):
    """Whether a column of `aliases` stands outside every key and aggregate."""
    at = 0
    while at < len(tokens):
        token = tokens[at]
        length = max([len(key) for key in keys if tokens[at : at + len(key)] == key], default=0)
        if not length and is_one_of(token, AGGREGATES):
            length = 2
        elif not length and isinstance(token, list) and ungrouped(token, keys, aliases):
            return True
        elif not length and is_one_of(token, aliases) and tokens[at + 1 : at + 2] == ["."]:
            return True
        at += length or 1
    return False


def is_float(operand, float_columns):
    if not operand:
        return False
    first, last = operand[0], operand[-1]
    if first == "CAST":
        return is_one_of(operand[1][-1], {"FLOAT", "REAL", "PRECISION"})
    if isinstance(first, list):
        terms = split(first, {"+", "-", "*", "/"})
        return not is_query(first) and any(is_float(term, float_columns) for term in terms)
    literal = re.fullmatch(r"[\d.]+e[-+]?\d+", first)
    return bool(literal) or first in FLOAT_FUNCTIONS or is_one_of(last, float_columns)


def float_remainders(tokens, float_columns):
    ends = CLAUSES | BEFORE_BRACKETS | {"+", "-", ",", "=", "<", ">", "<=", ">=", "<>", "END"}
    for run in runs(tokens):
        for term in split(run, ends):
            *dividends, _ = parts = split(term, {"%"})
            factors = [f for part in dividends for f in split(part, {"*", "/"})]
            factors += split(parts[-1], {"*", "/"})[:1] if dividends else []
            if any(is_float(factor, float_columns) for factor in factors):
                return True
    return False


def case_depth(tokens, depth=0):
    deepest = depth
    for token in tokens:
        depth += (token == "CASE") - (token == "END")
        inner = isinstance(token, list) and case_depth(token, 0 if is_query(token) else depth)
        deepest = max(deepest, depth, inner)
    return deepest


def shared_faults(statement, float_columns):
    if float_remainders(statement, {form for c in float_columns for form in (c.upper(), f"[{c}]")}):
        yield "% on a float"
    for query in selects(statement):
        widths = {len(s.items) for s in query if all(name != "*" for _, name in s.items)}
        if len(widths) > 1:
            yield "operands of unequal width"
        for select in query:
            yield from select_faults(select)


def names_own_column(key, select):
    if qualifiers(key):
        return bool(qualifiers(key) & select.aliases)
    names = [token for run in runs(key) for token in run if isinstance(token, str)]
    return any(name.startswith("[") for name in names) or len(key) == 1 and names[0].isidentifier()


def select_faults(select):
    keys, order = select.keys("GROUP"), select.keys("ORDER")
    outputs = [expression for expression, _ in select.items] + [select.clause("HAVING"), *order]
    aggregates = [inner for o in outputs for name, inner in calls(o) if name in AGGREGATES]
    if any(map(has_query, aggregates + keys)):
        yield "a subquery in an aggregate or GROUP BY"
    if (keys or aggregates) and any(ungrouped(o, keys, select.aliases) for o in outputs):
        yield "an ungrouped column"
    if any(not names_own_column(key, select) for key in keys if not has_query(key)):
        yield "a key of GROUP BY with no column"
    if len(set(map(str, order))) < len(order):
        yield "a repeated sort key"
    listed = [part for expression, name in select.items for part in (expression, [name])]
    listed += [[str(position + 1)] for position in range(len(select.items))]
    if select.distinct and ["*"] not in listed and any(key not in listed for key in order):
        yield "DISTINCT with a sort key that is no item"


def aggregates_outer_column(select):
    outputs = select.clause("SELECT") + select.clause("HAVING")
    operands = [inner for name, inner in calls(outputs) if name in AGGREGATES]
    return bool(qualifiers(operands) - select.aliases)


def is_collated(tokens):
    """Whether COLLATE gives this value an explicit collation, which passes through functions."""
    if is_query(tokens) or "VARBINARY" in tokens:
        return False
    if tokens[:1] == ["CASE"]:
        branches = [split(part, {"WHEN"})[0] for part in split(tokens, {"THEN", "ELSE"})[1:]]
        return any(map(is_collated, branches))
    return "COLLATE" in tokens or any(
        isinstance(part, list) and not is_one_of(name, NUMBERS_OF_TEXT) and is_collated(part)
        for name, part in zip([None, *tokens], tokens)
    )


def most_characters(term):
    """Of a part of joined text, if that shows. It is 0 for anything that may not be text."""
    if len(term) == 1 and str(term[0]).startswith("N'"):
        return len(term[0][2:-1].replace("''", "'").encode("utf-16-le")) // 2
    return 1 if term[:1] == ["NCHAR"] else 0


def is_cut_when_joined(terms):
    def is_long(term):
        return most_characters(term) > LONGEST_JOINED or ["MAX"] in list(runs(term))

    def adds_nothing(term):
        return term[:1] == ["LEFT"] and term[1][-1] == "0"

    if len(terms) < 2 or any(map(is_long, terms[:2])):
        return False
    # Parts are joined from the left, so only those before a long one can be cut.
    short = list(takewhile(lambda term: not is_long(term), terms))
    lengths = [most_characters(term) for term in short if not adds_nothing(term)]
    return any(lengths) and (0 in lengths or sum(lengths) > LONGEST_JOINED)


def text_faults(statement):
    ends = BEFORE_BRACKETS | {",", "=", "<", ">", "<=", ">=", "<>", "CASE", "END"}
    for run in runs(with_cases_nested(statement)):
        for operand, word in zip(run, run[1:]):
            if word == "COLLATE" and isinstance(operand, list) and is_collated(operand):
                yield "COLLATE on text that has had one"
        if "SQL_VARIANT_PROPERTY" in run:
            yield "SQL_VARIANT_PROPERTY, which takes no MAX type"
        if any(is_cut_when_joined(split(value, {"+"})) for value in split(run, ends)):
            yield "joined text that is cut at 4,000 characters"


def sqlserver_faults(script, float_columns=()):
    faults = []
    for statement in split(nested(script), {";"}):
        faults += shared_faults(statement, float_columns)
        faults += text_faults(statement)
        faults += ["CASE nested more than 10 deep"] * (case_depth(statement) > 10)
        for select in (select for query in selects(statement) for select in query):
            faults += ["an outer column in an aggregate"] * aggregates_outer_column(select)
            offset = select.clause("OFFSET")
            if select.place != "statement" and "ORDER" in select.clauses:
                faults += ["a nested ORDER BY with no limit"] * (not select.top and not offset)
            faults += ["TOP with OFFSET"] * (select.top and bool(offset))
            faults += ["FETCH of no rows"] * (offset[3:5] == ["NEXT", "0"])
    return faults


def sybase_select_faults(select):
    nested_here = select.place != "statement"
    sources = select.clause("FROM")
    if nested_here and select.top:
        yield "a nested TOP"
    if nested_here and "ORDER" in select.clauses:
        yield "a nested ORDER BY"
    if select.place == "expression" and select.in_set_operation:
        yield "a UNION directly in a subquery"
    if any(map(has_query, select.keys("ORDER"))):
        yield "a subquery in ORDER BY"
    if sum(run.count("JOIN") for run in runs(sources, into_queries=False)) >= 50:
        yield "more than 50 tables"
    if "OFFSET" in select.clauses and "LIMIT" not in select.clause("ORDER"):
        yield "OFFSET"
    for name, clause in select.clauses.items():
        for function, operands in calls(clause):
            if function not in ASE_FUNCTIONS | BEFORE_BRACKETS:
                yield f"the function {function}"
            if function == "RAND2" and name != "SELECT":
                yield "RAND2 outside the select list"
            if function == "IDENTITY" and "INTO" not in select.clauses:
                yield "IDENTITY with no INTO"
            if function == "LOG" and "," in operands:
                yield "LOG with a base"
    for before, table in zip(["JOIN", *sources], sources):
        if before == "JOIN" and is_query(table):
            own = {a for query in selects(table, "from") for s in query for a in s.aliases}
            if qualifiers(table) - own:
                yield "a correlated derived table"


def sybase_faults(script, float_columns=()):
    faults = []
    for batch in re.split(r"^go$", script, flags=re.MULTILINE):
        statement = nested(batch)
        for run in runs(statement):
            lacking = "WITH OVER FULL CROSS APPLY NATURAL USING EXCEPT INTERSECT COLLATE FLOAT ;"
            faults += [word for word in lacking.split() if word in run]
            pairs = list(zip(run, run[1:]))
            faults += ["= NULL"] * any(pair in pairs for pair in [("=", "NULL"), ("<>", "NULL")])
            faults += ["a quoted #name"] * any(str(token).startswith("[#") for token in run)
        faults += shared_faults(statement, float_columns)
        for query in selects(statement):
            faults += [fault for select in query for fault in sybase_select_faults(select)]
    return faults
