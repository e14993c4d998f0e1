"""Seeded shapes in the awkward places of the sky, from 0.1 milliarcsecond to tens of degrees."""

import numpy as np

from sky_oracle import Box, Circle, Plane, Point, Polygon, angles

MAS = 1 / 3.6e6
SCENES = [
    (0, 0, 1),
    (359.9999999, -35, 0.3 * MAS),
    (123, 90, 2),
    (77, -90, 1 / 3600),
    (0.3, 89.5, 1),
    (200, 41, 50 * MAS),
    (180, -20, 45),
]
KINDS = ["POINT", "CIRCLE", "BOX", "POLYGON"]
VERTICES = 5
WIDTHS = {"POINT": 2, "CIRCLE": 3, "BOX": 4, "POLYGON": 2 * VERTICES}


def random_shape(rng, kind, scene, size=None):
    lon, lat, scale = scene
    centre = angles(Plane(lon, lat).towards(rng.uniform(0, 360), rng.uniform(0, 0.9) * scale))
    size = (size or rng.choice([0.15, 0.6, 1.4])) * scale
    if kind == "POINT":
        return Point(*centre)
    if kind == "CIRCLE":
        return Circle(*centre, size * rng.uniform(0.5, 2.5 if scale > 30 else 1))
    if kind == "BOX":
        return Box(*centre, *(size * rng.uniform(0.8, 2, 2)))
    plane = Plane(*centre)
    bearings = (np.arange(VERTICES) + rng.uniform(0, 0.7, VERTICES)) * 360 / VERTICES
    corners = plane.towards(bearings, size * rng.permutation([0.2, 0.8, 0.9, 1, 1.1]))
    return Polygon(plane, corners[:: rng.choice([1, -1])])


def columns(prefix, kind):
    return [f"{prefix}_{kind.lower()}{i}" for i in range(WIDTHS[kind])]


def per_row(prefix, kind):
    return f"{kind}({', '.join(columns(prefix, kind))})"


def make_rows(per_scene=14):
    """Each row has a scene's number, and two shapes of each kind."""
    rng = np.random.default_rng(5)
    return [
        (number, {(p, kind): random_shape(rng, kind, scene) for p in "ab" for kind in KINDS})
        for number, scene in enumerate(SCENES)
        for _ in range(per_scene)
    ]


def create_shapes(database, rows):
    names = [name for p in "ab" for kind in KINDS for name in columns(p, kind)]
    database.create_table(
        "shapes",
        {"id": "integer", "scene": "integer", **dict.fromkeys(names, "double")},
        [
            (i, scene, *[n for shape in shapes.values() for n in shape.numbers])
            for i, (scene, shapes) in enumerate(rows)
        ],
    )


def scatter(rng, scene, count, reach=1.6):
    lon, lat, scale = scene
    distance = np.minimum(reach * scale * np.sqrt(rng.uniform(0, 1, count)), 180)
    return angles(Plane(lon, lat).towards(rng.uniform(0, 360, count), distance))
