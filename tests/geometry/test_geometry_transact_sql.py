"""SQL Server and Sybase take every kind of shape."""

import itertools

from sky_scenes import KINDS, columns, per_row

NAMES = [name for prefix in "ab" for kind in KINDS for name in columns(prefix, kind)]
TABLES = {"shapes": ", ".join(f"{name} double" for name in NAMES)}
CONSTANTS = [
    "POLYGON(1, 1, 5, 1, 2, 2, 1, 5)",
    "REGION('Union (Circle 1 2 3 Not (Box 4 5 6 7))')",
]


def test_geometry_is_valid_transact_sql(tsql):
    point = per_row("a", "POINT")
    values = [
        f"{test}({per_row('a', first)}, {per_row('b', second)})"
        for first, second in itertools.combinations(KINDS, 2)
        for test in ("CONTAINS", "INTERSECTS")
    ]
    values += [f"{f}({per_row('a', kind)})" for kind in KINDS[1:] for f in ("AREA", "CENTROID")]
    values += [
        per_row("a", "BOX"),
        f"ivo_healpix_index(12, {point})",
        "DISTANCE(POINT('FK4', a_point0, a_point1), POINT('GALACTIC', b_point0, b_point1))",
    ]
    conditions = [f"CONTAINS({point}, {shape}) = {n}" for shape in CONSTANTS for n in (0, 1)]
    conditions.append("REGION(ELLIPSE(1, 2, 3, 2, b_point0, 'deg'), a_point0, a_point1)")
    tsql.check(
        [f"SELECT {value} AS v FROM shapes" for value in values]
        + [f"SELECT a_point0 FROM shapes WHERE {condition}" for condition in conditions],
        TABLES,
    )
