"""Every function of shapes, constant and per-row, against brute force."""

import functools
import itertools

import numpy as np
import pytest

from sky_oracle import Circle, Compound, Plane, Polygon, angles, gap, relation, separation, vectors
from sky_scenes import KINDS, MAS, SCENES, create_shapes, make_rows, per_row, random_shape, scatter

ROWS = make_rows()
PAIRS = list(itertools.product(KINDS, KINDS))
cached_relation = functools.cache(relation)

_rng = np.random.default_rng(8)
STARS = [pair for scene in SCENES for pair in zip(*scatter(_rng, scene, 120))]
STARS += list(zip(*scatter(_rng, (0, 0, 180), 300)))
STAR_VECTORS = vectors(*np.transpose(STARS))
CONSTANTS = {
    (number, kind): random_shape(_rng, kind, scene, 0.9)
    for number, scene in enumerate(SCENES)
    for kind in KINDS
}


@pytest.fixture(scope="module")
def sky(any_engine):
    create_shapes(any_engine, ROWS)
    any_engine.create_table(
        "stars", "id integer, ra double, dec double", [(i, *p) for i, p in enumerate(STARS)]
    )
    return any_engine


def check_relations(found, pairs, context):
    """Gives the answers that the oracle could call."""
    called = []
    assert len(found) == len(pairs)
    for got, (a, b) in zip(found, pairs):
        for name, value, right in zip(("CONTAINS", "INTERSECTS"), got, cached_relation(a, b)):
            if right is not None:
                assert value == right, f"{context}: {name}({a.adql()}, {b.adql()})"
                called.append((name, right))
    return called


def both_tests(a, b):
    return f"CONTAINS({a}, {b}), INTERSECTS({a}, {b})"


@pytest.mark.parametrize("first, second", PAIRS)
def test_per_row_shapes(sky, first, second):
    tests = both_tests(per_row("a", first), per_row("b", second))
    found = sky.query(f"SELECT {tests} FROM shapes ORDER BY id")
    pairs = [(shapes["a", first], shapes["b", second]) for _, shapes in ROWS]
    called = check_relations(found, pairs, "per row")
    assert len(called) > 1.8 * len(ROWS)
    assert second == "POINT" or len(set(called)) == 4


def test_per_row_against_constant_shapes(sky):
    cases = []
    for (first, second), number in zip(PAIRS, itertools.cycle(range(len(SCENES)))):
        constant = CONSTANTS[number, second]
        shapes = [row["a", first] for scene, row in ROWS if scene == number]
        rest = f"FROM shapes WHERE scene = {number} ORDER BY id"
        one, other = per_row("a", first), constant.adql()
        cases.append((f"SELECT {both_tests(one, other)} {rest}", [(s, constant) for s in shapes]))
        cases.append((f"SELECT {both_tests(other, one)} {rest}", [(constant, s) for s in shapes]))
    for answer, (query, pairs) in zip(sky.answers([query for query, _ in cases]), cases):
        check_relations(answer.rows, pairs, query)


def test_constant_shapes(new_database):
    database = new_database("sqlite")
    create_shapes(database, ROWS[:1])
    groups = [[(row["a", a], row["b", b]) for a, b in PAIRS] for _, row in ROWS[::3]]
    queries = [
        f"SELECT {', '.join(both_tests(a.adql(), b.adql()) for a, b in group)} FROM shapes"
        for group in groups
    ]
    for answer, group in zip(database.answers(queries), groups):
        row = answer.rows[0]
        check_relations(list(zip(row[::2], row[1::2])), group, "constant")


def compounds(number):
    circle, box, polygon = (CONSTANTS[number, kind] for kind in KINDS[1:])
    hole = Circle(*circle.numbers[:2], circle.radius / 3)
    return [
        Compound("Union", circle, box),
        Compound("Intersection", circle, Compound("Not", hole)),
        Compound("Not", Compound("Union", polygon, hole)),
    ]


def test_stars_in_constant_shapes(sky):
    shapes = [shape for shape in CONSTANTS.values() if shape.kind != "POINT"]
    shapes += [shape for number in (1, 2, 6) for shape in compounds(number)]
    shapes += [Circle(10, 20, 179), Circle(10, 20, 180)]
    queries = [
        f"SELECT id FROM stars WHERE CONTAINS(POINT(ra, dec), {shape.adql()}) = {n} ORDER BY id"
        for shape in shapes
        for n in (1, 0)
    ]
    answers = iter(sky.answers(queries))
    for shape in shapes:
        inside = shape.covers(STAR_VECTORS)
        assert inside.any()
        assert [i for i, in next(answers).rows] == list(np.flatnonzero(inside)), shape.adql()
        assert [i for i, in next(answers).rows] == list(np.flatnonzero(~inside)), shape.adql()


@pytest.mark.parametrize("kind", KINDS[1:])
def test_joins_of_stars_and_shapes(sky, kind):
    found = sky.query(
        f"SELECT s.id, t.id FROM shapes s JOIN stars t "
        f"ON 1 = CONTAINS(POINT(t.ra, t.dec), {per_row('a', kind)}) WHERE MOD(s.id, 7) = 0"
    )
    right = [
        (i, j)
        for i in range(0, len(ROWS), 7)
        for j in np.flatnonzero(ROWS[i][1]["a", kind].covers(STAR_VECTORS))
    ]
    assert sorted(found) == right


@pytest.mark.parametrize("kind", KINDS[1:])
def test_per_row_shapes_against_compound_regions(sky, kind):
    for number, region in zip((0, 6), compounds(0)[:1] + compounds(6)[1:2]):
        shapes = [row["a", kind] for scene, row in ROWS if scene == number]
        tests = both_tests(per_row("a", kind), region.adql())
        found = sky.query(f"SELECT {tests} FROM shapes WHERE scene = {number} ORDER BY id")
        check_relations(found, [(shape, region) for shape in shapes], "compound")


def test_constant_shapes_against_compound_regions(new_database):
    database = new_database("sqlite")
    create_shapes(database, ROWS[:1])
    pairs = [
        pair
        for index, (scene, row) in enumerate(ROWS[::4])
        for region in compounds(scene)
        for pair in itertools.permutations([row["a", KINDS[1 + index % 3]], region])
    ]
    answers = database.answers(
        [f"SELECT {both_tests(a.adql(), b.adql())} FROM shapes" for a, b in pairs]
    )
    assert len(set(check_relations([a.rows[0] for a in answers], pairs, "compound"))) == 4


@pytest.mark.parametrize("kind", KINDS[1:])
def test_area_and_centroid(sky, kind):
    shape = per_row("a", kind)
    found = sky.query(f"SELECT AREA({shape}), CENTROID({shape}) FROM shapes ORDER BY id")
    constants = [row["a", kind].adql() for _, row in ROWS[::5]]
    items = ", ".join(f"AREA({shape}), CENTROID({shape})" for shape in constants)
    (row,) = sky.query(f"SELECT {items} FROM shapes WHERE id = 0")
    for (area, centroid), (_, shapes) in zip(
        found + list(zip(row[::2], row[1::2])), ROWS + ROWS[::5]
    ):
        right_area, right_centroid = shapes["a", kind].moments()
        assert area == pytest.approx(right_area, rel=1e-4 if right_area < 1e-9 else 1e-8, abs=0)
        assert separation(vectors(*map(float, centroid.split())), right_centroid) < 0.01 * MAS


def test_area_and_centroid_of_compound_regions(new_database):
    database = new_database("sqlite")
    create_shapes(database, ROWS[:1])
    for number in (0, 2, 3, 6):
        lon, lat, scale = SCENES[number]
        # A sunflower of points that each stand for the same area.
        count, reach = 200_000, np.radians(min(3 * scale, 180))
        steps = np.arange(count) + 0.5
        distances = np.degrees(2 * np.arcsin(np.sqrt(steps / count) * np.sin(reach / 2)))
        grid = Plane(lon, lat).towards(steps * 137.50776405, distances)
        each = 4 * np.pi * np.sin(reach / 2) ** 2 / count * np.degrees(1) ** 2
        for region in compounds(number)[:2]:
            rest = Compound("Not", region).adql()
            ((area, centroid, other),) = database.query(
                f"SELECT AREA({region.adql()}), CENTROID({region.adql()}), AREA({rest}) FROM shapes"
            )
            inside = grid[region.covers(grid)]
            assert area == pytest.approx(each * len(inside), rel=0.005)
            assert area + other == pytest.approx(4 * np.pi * np.degrees(1) ** 2)
            mean = inside.mean(axis=0)
            assert separation(vectors(*map(float, centroid.split())), mean) < 0.01 * scale


@pytest.mark.parametrize(
    "first, second", [("POINT", kind) for kind in KINDS] + [("CIRCLE", "BOX"), ("BOX", "BOX")]
)
def test_distance(sky, first, second):
    found = sky.query(
        f"SELECT DISTANCE({per_row('a', first)}, {per_row('b', second)}) FROM shapes ORDER BY id"
    )
    for (distance,), (_, shapes) in zip(found, ROWS, strict=True):
        a, b = shapes["a", first], shapes["b", second]
        between, doubt = gap(a, b)
        right = 0 if cached_relation(a, b)[1] else between
        assert distance == pytest.approx(right, abs=doubt + 1e-12)


def test_polygons_wider_than_a_hemisphere(sky):
    """A band that goes 300 degrees round the equator is a chain of quadrilaterals."""
    lons = list(range(10, 311, 50))
    outline = [(lon, -20) for lon in lons] + [(lon, 25) for lon in reversed(lons)]
    inside = np.zeros(len(STARS), bool)
    area = 0
    for west in lons[:-1]:
        corners = vectors([west, west + 50, west + 50, west], [-20, -20, 25, 25])
        piece = Polygon(Plane(west + 25, 0), corners)
        inside |= piece.covers(STAR_VECTORS)
        area += piece.moments()[0]
    for vertices in (outline, outline[::-1]):
        for zero in ("", " + 0 * ra"):
            band = f"POLYGON({', '.join(f'{lon}{zero}, {lat}' for lon, lat in vertices)})"
            found = sky.query(
                f"SELECT id, AREA({band}) FROM stars WHERE CONTAINS(POINT(ra, dec), {band}) = 1"
            )
            assert sorted(i for i, _ in found) == list(np.flatnonzero(inside))
            assert found[0][1] == pytest.approx(area)


def random_polyomino(rng, size):
    """The cells and the outline of a patch that has no hole and does not touch itself."""
    cells = {(3, 3)}
    while True:
        sides = set()
        for x, y in cells:
            corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
            sides |= set(zip(corners, corners[1:] + corners[:1]))
        following = {a: b for a, b in sides if (b, a) not in sides}
        outline = [min(following)]
        while following[outline[-1]] not in outline:
            outline.append(following[outline[-1]])
        if len(outline) < sum((b, a) not in sides for a, b in sides):
            cells = {(3, 3)}
        elif len(cells) >= size:
            return cells, outline
        else:
            x, y = np.add(
                sorted(cells)[rng.integers(len(cells))],
                [(0, 1), (1, 0), (0, -1), (-1, 0)][rng.integers(4)],
            )
            cells.add((int(x) % 7, int(y) % 7) if 0 <= x < 7 and 0 <= y < 7 else (3, 3))


@pytest.mark.parametrize("lon, lat, step", [(0, 0, 0.1), (359.99, 89.99, 1e-3), (100, -40, 1e-8)])
def test_boundaries_that_touch_and_run_together(new_database, lon, lat, step):
    """On a grid the right answers are a matter of counting cells."""
    rng, plane = np.random.default_rng(3), Plane(lon, lat)

    def on_sky(points):
        return plane.to_sky(*(np.transpose(points) - 3.0) * step)

    database = new_database("sqlite")
    grid = list(itertools.product(np.arange(0, 7.5, 0.5), repeat=2))
    database.create_table(
        "grid", "id integer, ra double, dec double", zip(itertools.count(), *angles(on_sky(grid)))
    )
    patches = [random_polyomino(rng, size) for size in [2, 3, 4, 8, 12, 15, 18, 20] * 2]
    shapes = [
        Polygon(plane, on_sky(line[:: 1 - i % 2 * 2])).adql() for i, (_, line) in enumerate(patches)
    ]
    answers = database.answers(
        [
            f"SELECT id FROM grid WHERE CONTAINS(POINT(ra, dec), {shape}) = 1 ORDER BY id"
            for shape in shapes
        ]
        + [
            f"SELECT TOP 1 {', '.join(f'CONTAINS({a}, {b})' for b in shapes[3:8])} FROM grid"
            for a in shapes
        ]
    )
    for (cells, _), points, nested in zip(patches, answers, answers[len(shapes) :]):
        covered = [any(0 <= x - i <= 1 and 0 <= y - j <= 1 for i, j in cells) for x, y in grid]
        assert [i for i, in points.rows] == list(np.flatnonzero(covered)), points.query
        assert nested.rows == [tuple(int(cells <= other) for other, _ in patches[3:8])]
