"""Small tables of awkward values, and what it means for two results to be the same."""

import math
import random

COLUMNS = (
    "id bigint, ra double, dec double, mag double, flux real, n integer, name text, seen timestamp"
    ", band smallint, good boolean"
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
    "band": "int",
    "good": "bool",
}
WORDS = ["Vega", "vega", "VEGA", "Vega ", "", " a", "a%b", "a_b", "a\\b", "it's", "Éta", "éta"]
WORDS += ["eta", "[x]", "Zeta 2", "12", "星"]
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
        values += [rng.choice(WORDS), rng.choice(TIMES), i % 3, i % 5 > 1]
        rows.append((identifier, *map(maybe, values)))
    rows[-1] = (rows[-1][0], -999.0, -999.0, *rows[-1][3:])  # How catalogues say "unknown".
    return rows + rows[:2]  # Whole duplicate rows tell ALL from DISTINCT.


TABLES = {"a": make_rows(1, 22), "b": make_rows(2, 16), "c": make_rows(3, 7)}


def create_tables(database, names=tuple(TABLES), with_nans=False):
    """`with_nans` puts NaN for some NULLs, where the engine can store it."""
    stores_nans = with_nans and database.dialect in ("postgres", "duckdb")
    for name in names:
        rows = [with_some_nans(row) if stores_nans else row for row in TABLES[name]]
        database.create_table(name, COLUMNS, rows)


def with_some_nans(row):
    numbers = [math.nan if x is None and row[0] % 3 > 0 else x for x in row[1:5]]
    return (row[0], *numbers, *row[5:])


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

    if len(one) != len(other) or ordered:
        return len(one) == len(other) and all(map(same_row, one, other))
    # Sorting leaves each row near its twin: not at it, where rounding parts two close doubles.
    unmatched = sorted(other, key=sort_key, reverse=True)
    for row in sorted(one, key=sort_key):
        twins = (i for i in reversed(range(len(unmatched))) if same_row(row, unmatched[i]))
        if (twin := next(twins, None)) is None:
            return False
        del unmatched[twin]
    return True
