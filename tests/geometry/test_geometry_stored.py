"""Columns of shapes: pgSphere on PostgreSQL, and an error elsewhere."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from sky_oracle import Circle, Compound, gap, relation, separation, vectors
from sky_scenes import KINDS, random_shape

SCENE = (0.5, 70, 2)
_rng = np.random.default_rng(4)
STORED = ["POINT", "CIRCLE", "POLYGON"]
ROWS = [{kind: random_shape(_rng, kind, SCENE) for kind in STORED} for _ in range(40)]
CONSTANTS = [random_shape(_rng, kind, SCENE, 0.8) for kind in KINDS]


def pgsphere_text(shape):
    n = shape.numbers
    points = ",".join(f"({lon!r}d,{lat!r}d)" for lon, lat in zip(n[::2], n[1::2]))
    return {"POINT": points, "CIRCLE": f"<{points},{n[-1]!r}d>", "POLYGON": f"{{{points}}}"}[
        shape.kind
    ]


@pytest.fixture(scope="module")
def db(new_database):
    database = new_database("postgres")
    database.sql("CREATE EXTENSION pg_sphere")
    database.create_table(
        "obs",
        "id integer, s_point spoint, s_circle scircle, s_polygon spoly",
        [(i, *map(pgsphere_text, row.values())) for i, row in enumerate(ROWS)]
        + [(99, None, None, None)],
    )
    return database


def values(db, items):
    *rows, nulls = db.query(f"SELECT {items} FROM obs ORDER BY id")
    assert set(nulls) == {None}
    return rows


@pytest.mark.parametrize("kind", STORED)
def test_tests_of_stored_shapes(db, kind):
    others = CONSTANTS + [Circle(180, -70, 179), Compound("Not", CONSTANTS[2])]
    for other in others:
        column, shape = f"s_{kind}", other.adql()
        found = values(db, f"CONTAINS({column}, {shape}), INTERSECTS({shape}, {column})")
        for got, row in zip(found, ROWS):
            for value, right in zip(got, relation(row[kind], other)):
                assert right in (None, value), f"{got}: {row[kind].adql()}, {shape}"


@pytest.mark.parametrize("kind", STORED)
def test_measures_of_stored_shapes(db, kind):
    point, column = CONSTANTS[0], f"s_{kind}"
    items = f"{column}, AREA({column}), CENTROID({column}), DISTANCE({column}, {point.adql()})"
    for (text, area, centroid, distance), row in zip(values(db, items), ROWS):
        shape = row[kind]
        numbers = [float(word) for word in text.split()]
        assert sorted(numbers) == pytest.approx(sorted(shape.numbers), abs=1e-11)
        assert area == pytest.approx(shape.moments()[0], rel=1e-6)
        assert separation(vectors(*map(float, centroid.split())), shape.moments()[1]) < 1e-7
        between, doubt = gap(point, shape)
        assert distance == pytest.approx(
            0 if relation(point, shape)[1] else between, abs=doubt + 1e-11
        )


def test_stored_shapes_with_no_schema(db, adqlc):
    query = (
        "SELECT id FROM obs WHERE INTERSECTS(s_polygon, CIRCLE('ICRS', 0, 70, 1)) = 1 "
        "AND DISTANCE(s_polygon, POINT(3, 71)) < 0.5 AND AREA(s_polygon) > 1 ORDER BY id"
    )
    found = db.sql(adqlc("translate", "-d", "postgres", query).stdout)
    assert [tuple(row) for row in found] == db.query(query) != []


@pytest.mark.parametrize("dialect", ["mysql", "sqlite", "sqlserver", "sybase"])
def test_other_dialects_refuse_them(adqlc, dialect):
    query = "SELECT obs_id FROM obscore WHERE CONTAINS(POINT(1, 2), s_region) = 1"
    finished = adqlc("translate", "-d", dialect, query, status=1)
    assert "stored-shape" in finished.codes and "s_region" in finished.stderr


def test_obscore_queries_translate_for_postgres(batch, shared):
    root = ElementTree.parse(shared / "conformance/ivoa/X1_obscore_eso.xml").getroot()
    queries = [adql.text for adql in root.iter("adql") if adql.get("valid") == "true"]
    assert sum("s_region" in query for query in queries) > 10
    for answer in batch("translate", queries, "-d", "postgres"):
        assert answer.ok, (answer.query, answer.diagnostics)
