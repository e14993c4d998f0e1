"""Spherical geometry by brute force. It shares no method with the compiler: polygons are tested by
casting rays on a tangent plane, shapes are compared by sampling, and areas are integrated."""

import numpy as np
from scipy.spatial import cKDTree

SAMPLES = 240


def vectors(lon, lat):
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def angles(v):
    lon = np.degrees(np.arctan2(v[..., 1], v[..., 0])) % 360
    return lon, np.degrees(np.arctan2(v[..., 2], np.hypot(v[..., 0], v[..., 1])))


def separation(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


class Plane:
    """The plane that touches the sky at a point, with x to the east and y to the north."""

    def __init__(self, lon, lat):
        self.lon, self.lat = float(lon), float(lat)
        self.centre = vectors(lon, lat)
        self.east = vectors(lon + 90, 0)
        self.north = np.cross(self.centre, self.east)

    def to_sky(self, x, y):
        v = self.centre + np.multiply.outer(x, self.east) + np.multiply.outer(y, self.north)
        return v / np.linalg.norm(v, axis=-1, keepdims=True)

    def from_sky(self, v):
        ahead = v @ self.centre
        ahead = np.where(ahead > 0, ahead, np.nan)
        return v @ self.east / ahead, v @ self.north / ahead

    def towards(self, bearing, distance):
        """Degrees east of north, and degrees away."""
        bearing, distance = np.broadcast_arrays(np.radians(bearing), np.radians(distance))
        return (
            np.multiply.outer(np.cos(distance), self.centre)
            + np.multiply.outer(np.sin(distance) * np.sin(bearing), self.east)
            + np.multiply.outer(np.sin(distance) * np.cos(bearing), self.north)
        )


class Simple:
    def adql(self):
        return f"{self.kind}({', '.join(map(repr, self.numbers))})"

    def stcs(self):
        return " ".join([self.kind.replace("POINT", "Position"), *map(repr, self.numbers)])


class Circle(Simple):
    kind = "CIRCLE"

    def __init__(self, lon, lat, radius):
        self.plane, self.radius = Plane(lon, lat), float(radius)
        self.numbers = [float(lon), float(lat), self.radius]

    def covers(self, v):
        return separation(v, self.plane.centre) <= self.radius

    def boundary(self):
        return self.plane.towards(np.linspace(0, 360, SAMPLES), self.radius)

    def moments(self):
        nodes, weights = np.polynomial.legendre.leggauss(20)
        r = np.radians(self.radius)
        area = np.pi * r * (weights * np.sin(r * (nodes + 1) / 2)).sum()
        return area * np.degrees(1) ** 2, self.plane.centre


class Point(Circle):
    kind = "POINT"

    def __init__(self, lon, lat):
        super().__init__(lon, lat, 0)
        self.numbers.pop()


class Polygon(Simple):
    """It must lie within 90 degrees of the point at which `plane` touches."""

    kind = "POLYGON"

    def __init__(self, plane, corners):
        self.plane = plane
        self.numbers = [float(n) for pair in zip(*angles(corners)) for n in pair]
        self.corners = vectors(self.numbers[::2], self.numbers[1::2])

    def flat_edges(self):
        x, y = self.plane.from_sky(self.corners)
        return zip(x, y, np.roll(x, -1), np.roll(y, -1))

    def covers(self, v):
        x, y = self.plane.from_sky(v)
        inside = np.zeros(np.shape(x), bool)
        with np.errstate(divide="ignore", invalid="ignore"):
            for x1, y1, x2, y2 in self.flat_edges():
                inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) / (y2 - y1) * (x2 - x1))
        return inside

    def boundary(self):
        t = np.linspace(0, 1, SAMPLES // 2)[:, None]
        ends = zip(self.corners, np.roll(self.corners, -1, axis=0))
        v = np.concatenate([a + t * (b - a) for a, b in ends])
        return v / np.linalg.norm(v, axis=-1, keepdims=True)

    def moments(self):
        nodes, weights = np.polynomial.legendre.leggauss(60)
        s, t = np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2)
        area, total = 0, np.zeros(3)
        for x1, y1, x2, y2 in self.flat_edges():
            x, y = s * (x1 + t * (x2 - x1)), s * (y1 + t * (y2 - y1))
            jacobian = s * (x1 * y2 - x2 * y1) / (1 + x * x + y * y) ** 1.5
            patch = np.outer(weights, weights) / 4 * jacobian
            area += patch.sum()
            total += (patch[..., None] * self.plane.to_sky(x, y)).sum(axis=(0, 1))
        return abs(area) * np.degrees(1) ** 2, np.sign(area) * total / np.linalg.norm(total)


class Box(Polygon):
    kind = "BOX"

    def __init__(self, lon, lat, width, height):
        plane = Plane(lon, lat)
        x, y = np.tan(np.radians([width / 2, height / 2]))
        super().__init__(plane, plane.to_sky(np.array([-x, -x, x, x]), np.array([-y, y, y, -y])))
        self.numbers = [float(n) for n in (lon, lat, width, height)]


class Compound:
    def __init__(self, kind, *parts):
        self.kind, self.parts = kind, parts

    def stcs(self):
        return f"{self.kind} ({' '.join(part.stcs() for part in self.parts)})"

    def adql(self):
        return f"REGION('{self.stcs()}')"

    def covers(self, v):
        tests = np.array([part.covers(v) for part in self.parts])
        return {"Union": tests.any(0), "Intersection": tests.all(0), "Not": ~tests[0]}[self.kind]

    def boundary(self):
        kept = []
        for part in self.parts:
            v = part.boundary()
            for other in self.parts:
                if other is not part:
                    v = v[other.covers(v) == (self.kind == "Intersection")]
            kept.append(v)
        return np.concatenate(kept)


def gap(a, b):
    """About the least distance between two boundaries, and how far off that may be, in degrees."""
    one, other = a.boundary(), b.boundary()
    chord = cKDTree(one).query(other)[0].min()
    steps = [np.percentile(np.linalg.norm(np.diff(v, axis=0), axis=1), 95) for v in (one, other)]
    return np.degrees(2 * np.arcsin(min(chord / 2, 1))), np.degrees(sum(steps))


def relation(a, b):
    """CONTAINS(a, b) and INTERSECTS(a, b); None where they are too close to call."""
    a_in_b, b_in_a = b.covers(a.boundary()), a.covers(b.boundary())
    distance, doubt = gap(a, b)
    clear = distance > doubt or "POINT" in (a.kind, b.kind)
    sticks_out = not a_in_b.all() or b_in_a.any()
    meet = a_in_b.any() or b_in_a.any()
    return (0 if sticks_out else 1 if clear else None), (1 if meet else 0 if clear else None)
