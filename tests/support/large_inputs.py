"""Large and deep inputs, for the tests of the limits and for their benchmark.

The rows that each query should give are worked out here, from TABLE_ROWS.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

DIALECTS = ["postgres", "mysql", "sqlite", "sqlserver", "sybase", "duckdb", "spark", "adql"]
TABLE_COLUMNS = "id bigint primary key, ra double, dec double, mag double, n integer, name text"
TABLE_ROWS = [(i, 10.0 * i, 0.0, i / 8 + 0.25, i % 3 + 1, f"s{i}") for i in range(6)]
IDS = [(row[0],) for row in TABLE_ROWS]
ONE = " FROM a WHERE id = 4"  # Whose mag is 0.75, and whose n is 2.


def tableset():
    types = {"id": "long", "ra": "double", "dec": "double", "mag": "double", "n": "int"}
    kinds = {name: f"<dataType>{kind}" for name, kind in types.items()}
    kinds["name"] = '<dataType arraysize="*">char'
    columns = "".join(f"<column><name>{n}</name>{k}</dataType></column>" for n, k in kinds.items())
    schema = f'<schema xmlns=""><name>default</name><table><name>a</name>{columns}</table></schema>'
    return f'<tableset xmlns="http://www.ivoa.net/xml/VOSITables/v1.0">{schema}</tableset>'


def repeated(form, separator, count):
    """In `form`, {i} counts from 0 and {j} from 1."""
    return separator.join(form.format(i=i, j=i + 1) for i in range(count))


def nested(form, core, count):
    return reduce(lambda inner, _: form.replace("{}", inner), range(count), core)


def chained(first, step, count):
    """WITH queries, of which the last is called w. In `step`, w{i} is the one before."""
    steps = repeated(f"w{{j}} AS ({step})", ", ", count)
    return f"WITH w0 AS ({first}), {steps}, w AS (SELECT * FROM w{count}) "


def where(condition):
    return f"SELECT id FROM a WHERE {condition}"


def star(count):
    """A concave polygon around the row whose id is 2."""
    turns = [(2 * math.pi * i / count, 1 + i % 2 / 3) for i in range(count)]
    return ", ".join(f"{20 + r * math.cos(t):.7f}, {r * math.sin(t):.7f}" for t, r in turns)


@dataclass
class Large:
    size: int
    query: Callable  # Of a size.
    rows: list  # At the full size, in any order.
    beyond: tuple = ()  # The dialects that may answer with cannot-express.


CONE = "1 = CONTAINS(POINT(ra, dec), CIRCLE(25 + {i} * 0.05, 0.001, 0.01))"
TWICE = "SELECT x.id, x.ra, y.dec FROM w{i} AS x JOIN w{i} AS y ON x.id = y.id"
LARGE = {
    "values in an IN list": Large(
        100_000, lambda n: where(f"id IN ({repeated('{j}', ', ', n)})"), IDS[1:]
    ),
    "texts in an IN list": Large(
        100_000, lambda n: where("name NOT IN (" + repeated("'s{j}'", ", ", n) + ")"), IDS[:1]
    ),
    "ORs": Large(
        5000, lambda n: where(repeated("id = {j} AND n < 3", " OR ", n)), IDS[1:2] + IDS[3:5]
    ),
    "ORs of cones": Large(5000, lambda n: where(repeated(CONE, " OR ", n)), IDS[3:]),
    "levels of brackets in a condition": Large(
        50, lambda n: where(nested("(id = 1 OR n = 2 AND {})", "id > 1", n)), [(1,), (4,)]
    ),
    "levels of brackets in a divisor": Large(
        50, lambda n: "SELECT " + nested("n / (0 + {})", "n", n) + ONE, [(2,)]
    ),
    "terms of a sum": Large(
        1000, lambda n: "SELECT " + repeated("{j} * mag", " + ", n) + ONE, [(0.75 * 500_500,)]
    ),
    "parts joined by ||": Large(
        1000, lambda n: "SELECT " + repeated("name", " || ", n) + ONE, [("s4" * 1000,)]
    ),
    "arguments of GREATEST": Large(
        1000,
        lambda n: f"SELECT GREATEST({repeated('n + {j}', ', ', n)}){ONE}",
        [(1002,)],
        ("adql",),
    ),
    "branches of a CASE": Large(
        5000,
        lambda n: f"SELECT CASE {repeated('WHEN id * 1000 = {i} THEN {j}', ' ', n)} END{ONE}",
        [(4001,)],
        ("adql",),
    ),
    "UNIONs": Large(
        1000,
        lambda n: repeated("SELECT id + {i}" + ONE, " UNION ", n),
        [(i + 4,) for i in range(1000)],
    ),
    "columns": Large(
        1500, lambda n: "SELECT " + repeated("n + {i}", ", ", n) + ONE, [tuple(range(2, 1502))]
    ),
    "joins": Large(
        50,
        lambda n: "SELECT t0.id FROM a AS t0 "
        + repeated("LEFT JOIN a AS t{j} ON t{j}.id = t{i}.id", " ", n),
        IDS,
    ),
    "nested subqueries": Large(
        40,
        lambda n: nested("SELECT mag + mag AS mag FROM ({}) AS q", "SELECT mag" + ONE, n),
        [(0.75 * 2**40,)],
    ),
    "WITH queries in a chain": Large(
        100,
        lambda n: chained("SELECT id" + ONE, "SELECT id + 1 AS id FROM w{i}", n)
        + "SELECT id FROM w",
        [(104,)],
    ),
    "WITH queries that each join a table": Large(
        100,
        lambda n: chained("SELECT id" + ONE, "SELECT a.id FROM w{i} p JOIN a ON a.id = p.id", n)
        + "SELECT id FROM w",
        [(4,)],
    ),
    "WITH queries that read the last twice": Large(
        40,
        lambda n: chained("SELECT id, ra, dec FROM a", TWICE, n)
        + "SELECT w.id FROM w, a WHERE DISTANCE(w.ra, w.dec, a.ra, a.dec) < 1 AND a.id < 2",
        IDS[:2],
    ),
    "WITH queries that use a column twice": Large(
        40,
        lambda n: chained("SELECT id FROM a", "SELECT id + id AS id FROM w{i}", n)
        + "SELECT TOP 1 id FROM w WHERE id > 0 ORDER BY id",
        [(2**40,)],
    ),
    "vertices of a polygon": Large(
        1000, lambda n: where(f"1 = CONTAINS(POINT(ra, dec), POLYGON({star(n)}))"), [(2,)]
    ),
}


def cap_area(radius):
    return 129_600 / math.pi * math.sin(math.radians(radius) / 2) ** 2


# Calls that some dialect spells out, with what each does to 0.75, to 2 or to 's4'.
ON_DOUBLES = {
    "ROUND({}, 1)": lambda x: 0.8,
    "TRUNCATE({}, 1)": lambda x: 0.7,
    "MOD({}, 0.5)": lambda x: x % 0.5,
    "MOD(1.75 + mag, 1 + {})": lambda x: 2.5 % (1 + x),
    "SQRT({})": math.sqrt,
    "LOG(2 + {})": lambda x: math.log(2 + x),
    "LOG10(2 + {})": lambda x: math.log10(2 + x),
    "EXP(-{})": lambda x: math.exp(-x),
    "POWER({}, mag)": lambda x: x**0.75,
    "POWER(mag, {})": lambda x: 0.75**x,
    "ASIN({} / 2)": lambda x: math.asin(x / 2),
    "ACOS({} / 2)": lambda x: math.acos(x / 2),
    "ATAN2({}, mag)": lambda x: math.atan2(x, 0.75),
    "COT(1 + {} / 9)": lambda x: 1 / math.tan(1 + x / 9),
    "CEILING({})": math.ceil,
    "FLOOR({})": math.floor,
    "SIGN({})": lambda x: 1,
    "GREATEST({}, mag * 2)": lambda x: 1.5,
    "LEAST(mag / 2, {}, n)": lambda x: 0.375,
    "COALESCE({}, 1)": lambda x: x,
    "NULLIF({}, 1)": lambda x: x,
    "CAST({} AS REAL)": lambda x: x,
    "CAST({} + 0.25 AS INTEGER)": lambda x: 1,
    "CAST(CAST({} AS VARCHAR) AS DOUBLE PRECISION)": lambda x: x,
    "DISTANCE(0, 0, {}, dec)": lambda x: x,
    "COORD1(POINT({}, dec))": lambda x: x,
    "AREA(CIRCLE(ra, dec, 1 + {})) / 99": lambda x: cap_area(1 + x) / 99,
    "CONTAINS(POINT({}, dec), BOX(0, 0, 4, 4))": lambda x: 1,
    "ivo_interval_overlaps({}, 2, 0, 1)": lambda x: 1,
    "ivo_healpix_index(0, {}, dec)": lambda x: 4,
}
ON_INTEGERS = {
    "ABS({})": abs,
    "MOD(7, 1 + {})": lambda x: 7 % (1 + x),
    "ROUND({} + 3, -1)": lambda x: 10,
    "(({} << 2) >> 1 ^ 1)": lambda x: x * 2 ^ 1,
    "(~{} & 7 | 1)": lambda x: ~x & 7 | 1,
    "POSITION('4' IN SUBSTRING(name, {}))": lambda x: 3 - x,
    "LENGTH(SUBSTRING(name, 1, {}))": lambda x: 2,
}
ON_TEXT = {
    "UPPER({})": str.upper,
    "LOWER({})": str.lower,
    "TRIM({})": str.strip,
    "REPLACE({}, '4', name)": lambda s: s.replace("4", "s4"),
    "SUBSTRING({}, n - 1, n)": lambda s: s,
    "CONCAT({}, n)": lambda s: s + "2",
    "GREATEST({}, 'S')": lambda s: s,
    "CAST(ivo_hasword({}, 'S4') AS VARCHAR)": lambda s: str(int(s == "s4")),
    "CAST(ivo_hashlist_has({}, 'S4') AS VARCHAR)": lambda s: str(int(s == "s4")),
    "CAST(ivo_nocasematch({}, 'S%') AS VARCHAR)": lambda s: str(int(s == "s4")),
}


def nested_calls(form, step, column, value):
    for _ in range(25):
        value = step(value)
    beyond = ("adql", "sybase") if form.startswith("CAST(CAST") else ("adql",)
    return Large(25, lambda n: "SELECT " + nested(form, column, n) + ONE, [(value,)], beyond)


NESTED_CALLS = {
    form: nested_calls(form, step, *start)
    for forms, *start in [(ON_DOUBLES, "mag", 0.75), (ON_INTEGERS, "n", 2), (ON_TEXT, "name", "s4")]
    for form, step in forms.items()
}

SELECT = "SELECT id FROM a"
DEEP, BIG = "query-too-deep", "query-too-large"
# By name: the code of the refusal, and what makes the query.
REFUSED_QUERIES = {
    "bytes": (BIG, lambda: SELECT + " " * 2**24),
    "tokens": (BIG, lambda: "SELECT 1" + ",1" * 250_000),
    "columns": (BIG, lambda: f"SELECT {repeated('n', ',', 10_001)} FROM a"),
    "sort keys": (BIG, lambda: f"{SELECT} ORDER BY {repeated('n', ',', 10_001)}"),
    "doubled stars": (BIG, lambda: nested("SELECT *, * FROM ({}) AS q", SELECT, 40)),
    "all columns": (
        BIG,
        lambda: chained(
            f"SELECT {repeated('n AS c{i}', ',', 2000)} FROM a", "SELECT * FROM w{i}", 200
        )
        + "SELECT 1 FROM w",
    ),
    "words of a shape": (
        "shape-too-complex",
        lambda: where(f"REGION('Union ({'Position 1 2 ' * 1_000_000})')"),
    ),
    "brackets": (DEEP, lambda: f"SELECT {'(' * 101}n{')' * 101} FROM a"),
    "signs": (DEEP, lambda: f"SELECT {'- ' * 5000}n FROM a"),
    "NOTs": (DEEP, lambda: where("NOT " * 5000 + "n")),
    "CASEs": (DEEP, lambda: f"SELECT {'CASE WHEN n THEN ' * 5000}1{' END' * 5000} FROM a"),
    "terms": (DEEP, lambda: f"SELECT n{' + n' * 1200} FROM a"),
    "joins": (DEEP, lambda: SELECT + " JOIN a ON n" * 5000),
    "commas": (DEEP, lambda: SELECT + ", a" * 220),
    "nested joins": (DEEP, lambda: SELECT + " JOIN a" * 5000 + " ON n" * 5000),
    "set operators": (DEEP, lambda: SELECT + f" UNION {SELECT} EXCEPT {SELECT}" * 500),
    "WITH chain": (DEEP, lambda: chained(SELECT, "SELECT id FROM w{i}", 1000) + SELECT),
    "tags": (BIG, lambda: "<script>" + "<a/>" * 600_000),
    "JSON levels": (DEEP, lambda: '{"kind": "not", "children": [' * 5000 + "]}" * 5000),
    "XML levels": (DEEP, lambda: f"<script>{'<not>' * 1200}{'</not>' * 1200}</script>"),
    "ADQL/x levels": ("xml-too-large", lambda: "<Select>" + "<Condition>" * 100_000),
}
# The inside of any XML document.
REFUSED_XML = {
    "bytes": lambda: " " * 100 * 2**20,
    "tags": lambda: "<a b=''/>" * 5_000_000,
    "attributes": lambda: "<a " + repeated("a{i}='>'", " ", 100_000) + "/>",
    "levels": lambda: "<a>" * 100_000,
}


def nested_plans(levels):
    """Each adds 1 to what the one inside it gives. The innermost counts the rows of a file."""
    start = '<plan version="1" name="p"><node dialect="sqlite">{}</node>'
    start += '<column name="n" type="BIGINT"/><adql>{}</adql>'
    file = '<file table="a" location="examples/optical.csv"/>'
    innermost = start.format(file, "SELECT COUNT(*) AS n FROM a") + tableset() + "</plan>"
    return nested(
        start.format("", "SELECT n + 1 AS n FROM #p") + "{}</plan>", innermost, levels - 1
    )
