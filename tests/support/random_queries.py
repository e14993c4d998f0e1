"""Seeded, typed random queries whose rows are the same on every engine, and tables to ask.

A query never depends on the order of rows or of a sum, and never overflows.
"""

import math
import random
from dataclasses import dataclass, field

COLUMNS = (
    "id bigint, ra double, dec double, mag double, flux real, n integer, name text, seen timestamp"
)
KINDS = {
    "id": "id",
    "ra": "lon",
    "dec": "lat",
    "mag": "double",
    "flux": "double",
    "n": "int",
    "name": "text",
    "seen": "time",
}
WORDS = ["Vega", "vega", "VEGA", "Vega ", "", " a", "a%b", "a_b", "a\\b", "it's", "Éta", "éta"]
WORDS += ["eta", "[x]", "Zeta 2", "12", "星"]
PATTERNS = ["V%", "v_ga", "%a", "%\\%", "a%b", "_", "%", "[x]%", "%é%", "% ", "", "%'%"]
TIMES = ["1999-12-31T23:59:59", "2000-01-01T00:00:00", "2021-01-14T11:25:00.250000"]
FIELDS = [(0.0, 0.0), (120.0, 45.0), (200.0, 89.7), (30.0, -89.9)]
BIG = 2**62


def make_rows(seed, count):
    rng = random.Random(seed)

    def maybe(value):
        return None if rng.random() < 0.15 else value

    rows = []
    for i in range(count):
        ra, dec = rng.choice(FIELDS)
        ra = (ra + rng.uniform(-1, 1) * (180 if abs(dec) > 80 else 0.5)) % 360
        dec = max(-90.0, min(90.0, dec + rng.uniform(-0.3, 0.3)))
        identifier = i + (BIG if i % 4 == 0 else 0)
        mag, flux = rng.randint(-30, 120) / 8, rng.randint(-8, 40) / 4
        values = [round(ra, 5), round(dec, 5), mag, flux, rng.randint(-4, 7)]
        values += [rng.choice(WORDS), rng.choice(TIMES)]
        rows.append((identifier, *map(maybe, values)))
    return rows + rows[:2]  # Whole duplicate rows tell ALL from DISTINCT.


TABLES = {"a": make_rows(1, 22), "b": make_rows(2, 16), "c": make_rows(3, 7)}


def create_tables(database, names=tuple(TABLES)):
    for name in names:
        database.create_table(name, COLUMNS, TABLES[name])


@dataclass
class Query:
    text: str
    ordered: bool  # Whether the order of its rows is part of the answer.


@dataclass
class Scope:
    """The columns in reach, as (text, kind)."""

    columns: list = field(default_factory=list)

    def of_kind(self, kind):
        return [text for text, found in self.columns if found == kind]

    def __add__(self, other):
        return Scope(self.columns + other.columns)


class Expressions:
    """Values of a kind, and conditions. `self.subquery` is supplied by Generator."""

    def __init__(self, rng):
        self.rng = rng
        self.subqueries_left = 0

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, share):
        return self.rng.random() < share

    def literal(self, kind):
        if kind == "text":
            return "'" + self.pick(*WORDS).replace("'", "''") + "'"
        if kind == "time":
            return f"CAST('{self.pick(*TIMES)}' AS TIMESTAMP)"
        if kind == "int":
            return f"{self.rng.randint(-3, 9)}"
        if kind == "id":
            return f"{self.pick(3, 6, BIG, BIG + 4, BIG + 5)}"
        if kind in ("lon", "lat"):
            return f"{self.pick(*FIELDS)[kind == 'lat']}"
        return self.pick("0.0", "2.5", "-1.25", "0.29", "1e-2", "7.", ".5", "12.125")

    def leaf(self, scope, kind):
        columns = scope.of_kind(kind)
        return self.pick(*columns) if columns and self.chance(0.8) else self.literal(kind)

    def value(self, scope, kind, depth):
        if depth <= 0 or self.chance(0.25) or kind in ("lon", "lat"):
            return self.leaf(scope, kind)
        if self.subqueries_left > 0 and self.chance(0.08):
            return self.scalar_subquery(scope, kind)
        forms = FORMS[kind] if kind in FORMS and self.chance(0.8) else GENERIC_FORMS
        return self.fill(self.pick(*forms).replace("{same}", "{" + kind + "}"), scope, depth - 1)

    def condition(self, scope, depth):
        if self.subqueries_left > 0 and self.chance(0.2):
            return self.subquery_condition(scope)
        if depth > 0 and self.chance(0.3):
            form = self.pick("({cond} AND {cond})", "({cond} OR {cond})", "NOT ({cond})")
            return self.fill(form, scope, depth - 1)
        if self.positions(scope) and self.chance(0.2):
            return self.fill(self.pick(*SKY_CONDITIONS), scope, 0)
        kind = self.pick("int", "int", "double", "double", "text", "text", "id", "time")
        forms = CONDITIONS + (TEXT_CONDITIONS if kind == "text" else [])
        return self.fill(self.pick(*forms).replace("{same}", "{" + kind + "}"), scope, depth)

    def positions(self, scope):
        """The latitude of a position always follows its longitude."""
        pairs = zip(scope.columns, scope.columns[1:])
        return [f"{x}, {y}" for (x, a), (y, b) in pairs if (a, b) == ("lon", "lat")]

    def fill(self, form, scope, depth):
        pieces = form.replace("}", "{").split("{")
        pieces[1::2] = [self.slot(name, scope, depth) for name in pieces[1::2]]
        return "".join(pieces)

    def slot(self, name, scope, depth):
        if name in CHOICES:
            return str(self.pick(*CHOICES[name]))
        if name == "cond":
            return self.condition(scope, depth)
        if name == "pos":
            return self.pick(*self.positions(scope) or CHOICES["centre"])
        return self.value(scope, name, depth)


CHOICES = {
    "cmp": ["=", "<>", "!=", "<", "<=", ">", ">="],
    "not": ["", "NOT "],
    "digits": [-1, 0, 1, 2],
    "small": [0, 1, 2, 3],
    "pattern": ["'" + pattern.replace("'", "''") + "'" for pattern in PATTERNS],
    "centre": [f"{ra}, {dec}" for ra, dec in FIELDS] + ["359.9, 0.1", "0, 90"],
    "radius": [0.0001, 0.11, 0.23, 0.37, 1.3, 50.7, 140.3],
    "polygon": [
        "359.7, -0.2, 0.4, -0.25, 0.1, 0.01, 0.3, 0.27, 359.8, 0.2",
        "10, 89.5, 130, 89.55, 250, 89.6",
        "119.7, 44.8, 119.9, 45.3, 120.4, 44.9",
    ],
}
GENERIC_FORMS = [
    "COALESCE({same}, {same})",
    "NULLIF({same}, {same})",
    "GREATEST({same}, {same})",
    "LEAST({same}, {same}, {same})",
    "CASE WHEN {cond} THEN {same} ELSE {same} END",
    "CASE WHEN {cond} THEN {same} WHEN {cond} THEN NULL END",
    "CASE {int} WHEN {small} THEN {same} ELSE {same} END",
]
FORMS = {
    "int": [
        *(f"({{int}} {operator} {{int}})" for operator in "+-*/%&|"),
        "(- {int})",
        "(~ {int})",
        "ABS({int})",
        "MOD({int}, {int})",
        "MOD({id}, 7)",
        "({id} / 1152921504606846977)",
        "CAST(MOD({double}, 50) AS INTEGER)",
        "CAST(SUBSTRING({text}, 1, 5) AS INTEGER)",
        "LENGTH({text})",
        "POSITION({text} IN {text})",
        "INDEX({text}, 'a')",
        "ivo_nocasematch({text}, {pattern})",
        "ivo_hasword({text}, 'vega')",
        "ivo_interval_overlaps({int}, {double}, {int}, 9)",
        "CONTAINS(POINT({pos}), CIRCLE({centre}, {radius}))",
    ],
    "double": [
        *(f"({{double}} {operator} {{double}})" for operator in "+-*/"),
        *(f"{name}({{double}})" for name in "ABS SQRT LOG FLOOR CEILING SIN ATAN ROUND".split()),
        "({double} / {int})",
        "({int} * {double})",
        "SQRT({int})",
        "MOD({double}, {double})",
        "ASIN({double} / 8)",
        "EXP(COS({double}))",
        "POWER({double}, {small})",
        "POWER({int}, 0.5)",
        "ROUND({double}, {digits})",
        "TRUNCATE({double}, {digits})",
        "CAST({int} AS DOUBLE PRECISION)",
        "COALESCE({double}, {int})",
    ],
    "text": [
        *(f"{name}({{text}})" for name in "LOWER UPPER TRIM LTRIM RTRIM".split()),
        "({text} || {text})",
        "CONCAT({text}, '-', {int})",
        "SUBSTRING({text}, {int})",
        "SUBSTRING({text} FROM {int} FOR {int})",
        "REPLACE({text}, {text}, {text})",
        "CAST({id} AS VARCHAR)",
        "CAST({time} AS VARCHAR)",
        "CAST(ROUND(MOD({double}, 100), 2) AS VARCHAR)",
    ],
}
CONDITIONS = [
    *["{same} {cmp} {same}"] * 4,
    "{same} IS {not}NULL",
    "{same} {not}BETWEEN {same} AND {same}",
    "{same} {not}IN ({same}, {same}, {same})",
    "{int} {cmp} {double}",
]
TEXT_CONDITIONS = [
    "{text} {not}LIKE {pattern}",
    "{text} {not}ILIKE {pattern}",
    "{text} LIKE {text}",
]
SKY_CONDITIONS = [
    "DISTANCE({pos}, {centre}) < {radius}",
    "DISTANCE(POINT({pos}), POINT({pos})) {cmp} {radius}",
    "1 = CONTAINS(POINT({pos}), CIRCLE({centre}, {radius}))",
    "CONTAINS(POINT({pos}), CIRCLE({pos}, {radius})) = 0",
    "INTERSECTS(CIRCLE({pos}, 0.1), CIRCLE({centre}, {radius})) = 1",
    "CONTAINS(POINT({pos}), POLYGON({polygon})) = 1",
    "CONTAINS(POINT({pos}), BOX({centre}, 0.43, 0.31)) = 1",
]
# Engines may differ in the last digit of these, so they are only ever results.
INEXACT_VALUES = [
    "DEGREES({double})",
    "LOG10({double})",
    "COT({double})",
    "ATAN2({double} + 0.001, {int})",
    "DISTANCE({pos}, {pos})",
    "AREA(CIRCLE({pos}, 2))",
]
INEXACT_AGGREGATES = ["SUM(ATAN({double}))", "AVG({int})", "STDDEV({int})", "VARIANCE(SIN({int}))"]
AGGREGATES = {
    "int": [
        "COUNT(*)",
        "COUNT({text})",
        "COUNT(DISTINCT {text})",
        "SUM({int})",
        "SUM(DISTINCT {int})",
    ],
    "text": ["ivo_string_agg({text}, ',')"],
}
VALUE_KINDS = ["int", "int", "double", "double", "text", "text", "id", "time"]


class Generator(Expressions):
    """Whole queries. `names` gives what to write for each table, such as {"a": "North:a"}."""

    def __init__(self, seed, names=None):
        super().__init__(random.Random(seed))
        self.names = {name: name for name in TABLES} | (names or {})
        self.defined = {}
        self.aliases = 0

    def query(self):
        self.defined, self.aliases, self.subqueries_left = {}, 0, self.pick(0, 1, 2)
        prefix = self.definitions()
        kinds = self.kinds()
        text, ordered = self.rows(kinds, 2, outermost=True)
        return Query(prefix + text, ordered)

    def definitions(self):
        if not self.chance(0.2):
            return ""
        kinds = self.kinds()
        if self.chance(0.4):
            text = self.select(kinds, 1, into=" INTO #w")
            self.defined["#w"] = kinds
            return f"{text}; "
        text = self.rows(kinds, 1)[0]
        self.defined["w"] = kinds
        return f"WITH w AS ({text}) "

    def kinds(self):
        kinds = [self.pick(*VALUE_KINDS) for _ in range(self.pick(1, 2, 2, 3))]
        return kinds + (["lon", "lat"] if self.chance(0.25) else [])

    def rows(self, kinds, depth, outermost=False):
        """A SELECT or a set operation, perhaps sorted and cut; and whether it is sorted."""
        cut = self.chance(0.25)
        top = f"TOP {self.pick(0, 1, 3, 8)} " if cut and self.chance(0.7) else ""
        if depth > 0 and self.chance(0.2):
            text = f"({self.rows(kinds, depth - 1)[0]})"
            for _ in range(self.pick(1, 1, 2)):
                operator = self.pick("UNION", "EXCEPT", "INTERSECT") + self.pick("", " ALL")
                text += f" {operator} ({self.rows(kinds, depth - 1)[0]})"
        else:
            text = self.select(kinds, depth, top=top, inexact=outermost and not cut)
        if not cut:
            return text, False
        directions = ["", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
        keys = [self.pick(f"c{i}", f"{i + 1}") + self.pick(*directions) for i in range(len(kinds))]
        self.rng.shuffle(keys)
        return f"{text} ORDER BY {', '.join(keys)}{self.pick('', '', ' OFFSET 2')}", True

    def select(self, kinds, depth, top="", into="", inexact=False):
        tables, scope = self.tables(depth)
        where = f" WHERE {self.condition(scope, 1)}" if self.chance(0.55) else ""
        distinct = "DISTINCT " if self.chance(0.15) else ""
        grouping, extras = "", INEXACT_VALUES
        if self.chance(0.25) and "lon" not in kinds:
            items, grouping = self.groups(scope, kinds)
            extras = INEXACT_AGGREGATES
        else:
            items = [self.value(scope, kind, 2) for kind in kinds if kind not in ("lon", "lat")]
            if "lon" in kinds:
                items += self.slot("pos", scope, 0).split(", ")
        if inexact and not distinct and self.chance(0.3):
            items.append(self.without_subqueries(self.pick(*extras), scope))
        listed = ", ".join(f"{item} AS c{i}" for i, item in enumerate(items))
        return f"SELECT {distinct}{top}{listed}{into} FROM {tables}{where}{grouping}"

    def without_subqueries(self, form, scope):
        saved, self.subqueries_left = self.subqueries_left, 0
        text = self.fill(form, scope, 1)
        self.subqueries_left = saved
        return text

    def aggregate(self, scope, kind):
        forms = [f"MIN({{{kind}}})", f"MAX({{{kind}}})", *AGGREGATES.get(kind, [])]
        return self.without_subqueries(self.pick(*forms), scope)

    def groups(self, scope, kinds):
        keys, items = [], []
        for kind in kinds:
            key = self.without_subqueries(f"{{{kind}}}", scope)
            is_key = self.chance(0.5) and any(text in key for text, _ in scope.columns)
            keys += [key] if is_key else []
            items.append(key if is_key else self.aggregate(scope, kind))
        clauses = f" GROUP BY {', '.join(keys)}" if keys else ""
        if self.chance(0.3):
            clauses += f" HAVING {self.aggregate(scope, 'int')} {self.pick('>', '<>', '<=')} 2"
        return items, clauses

    def table(self, depth):
        self.aliases += 1
        alias = f"t{self.aliases}"
        if self.defined and self.chance(0.5):
            source, kinds = self.pick(*self.defined.items())
        elif depth > 0 and self.chance(0.3):
            kinds = self.kinds()
            source = f"({self.rows(kinds, depth - 1)[0]})"
        else:
            columns = [(f"{alias}.{name}", kind) for name, kind in KINDS.items()]
            return f"{self.pick(*self.names.values())} AS {alias}", Scope(columns)
        return f"{source} AS {alias}", Scope([(f"{alias}.c{i}", k) for i, k in enumerate(kinds)])

    def tables(self, depth):
        text, scope = self.table(depth)
        for joined in range(self.pick(0, 0, 1, 1, 2) if depth > 0 else self.pick(0, 0, 1)):
            right, added = self.table(depth)
            join = self.pick("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
            both_stored = len(scope.columns) == len(added.columns) == len(KINDS)
            if both_stored and joined == 0 and self.chance(0.2):
                name = self.pick("n", "name")
                return f"{text} {join} {right} USING ({name})", scope + added + self.shared(name)
            text += f" {join} {right} ON {self.link(scope, added)}"
            scope += added
        return text, scope

    def shared(self, name):
        """Only where no subquery can take the bare name for one of its own."""
        return Scope([(name, KINDS[name])] if self.subqueries_left == 0 else [])

    def link(self, left, right):
        """A condition that relates two scopes."""
        if self.positions(left) and self.positions(right) and self.chance(0.35):
            one, other = self.slot("pos", left, 0), self.slot("pos", right, 0)
            radius = self.pick(*CHOICES["radius"][:5])
            link = self.pick(
                f"DISTANCE({one}, {other}) < {radius}",
                f"CONTAINS(POINT({other}), CIRCLE({one}, {radius})) = 1",
            )
        else:
            kinds = [k for k in VALUE_KINDS if left.of_kind(k) and right.of_kind(k)] or ["int"]
            kind = self.pick(*kinds)
            link = f"{self.leaf(left, kind)} {self.pick(*'====<')} {self.leaf(right, kind)}"
        if self.chance(0.25):
            link += " AND " + self.without_subqueries("{cond}", left + right)
        return link

    def inner_rows(self, outer):
        """The FROM and WHERE of a subquery, which may be correlated."""
        self.subqueries_left -= 1
        table, scope = self.table(0)
        where = self.link(outer, scope) if self.chance(0.65) else self.condition(scope, 0)
        return f"FROM {table} WHERE {where}", scope

    def scalar_subquery(self, outer, kind):
        rows, scope = self.inner_rows(outer)
        return f"(SELECT {self.aggregate(scope, kind)} {rows})"

    def subquery_condition(self, outer):
        negated, kind = self.pick("", "NOT "), self.pick(*VALUE_KINDS)
        if self.chance(0.25):
            self.subqueries_left -= 1
            return f"{self.leaf(outer, kind)} {negated}IN ({self.rows([kind], 1)[0]})"
        rows, scope = self.inner_rows(outer)
        if self.chance(0.5):
            return f"{negated}EXISTS (SELECT 1 {rows})"
        return f"{self.leaf(outer, kind)} {negated}IN (SELECT {self.leaf(scope, kind)} {rows})"


def generate(seed, count, names=None):
    generator = Generator(seed, names)
    return [generator.query() for _ in range(count)]


def same_rows(one, other, ordered=False):
    """Equal but for the last digits of doubles; in any order unless `ordered`."""

    def same_value(x, y):
        if isinstance(x, float) and isinstance(y, float):
            return math.isclose(x, y, rel_tol=1e-9, abs_tol=1e-9)
        return x == y

    def same_row(x, y):
        return len(x) == len(y) and all(map(same_value, x, y))

    def sort_key(row):
        return [(v is None, round(v, 6) if isinstance(v, float) else v) for v in row]

    if not ordered:
        one, other = sorted(one, key=sort_key), sorted(other, key=sort_key)
    return len(one) == len(other) and all(map(same_row, one, other))
