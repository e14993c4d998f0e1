"""Runs the ADQL that adqlc sends, in SQLite."""

import math
import re


def separation(lon, lat, other_lon, other_lat):
    if None in (lon, lat, other_lon, other_lat):
        return None
    lon, lat, other_lon, other_lat = map(math.radians, (lon, lat, other_lon, other_lat))
    half = math.sin((lat - other_lat) / 2) ** 2
    half += math.cos(lat) * math.cos(other_lat) * math.sin((lon - other_lon) / 2) ** 2
    return math.degrees(2 * math.asin(min(1, math.sqrt(half))))


def operands(text, start):
    """Those of the call whose bracket is at `start`, and where the call ends."""
    found, depth, begin = [], 0, start + 1
    for at in range(start, len(text)):
        depth += {"(": 1, ")": -1}.get(text[at], 0)
        if depth == 0 or (depth == 1 and text[at] == ","):
            found.append(text[begin:at].strip())
            begin = at + 1
        if depth == 0:
            return found, at + 1
    raise ValueError("unbalanced brackets")


def calls(text, name):
    """The operands of each call of a function."""
    return [operands(text, m.end() - 1)[0] for m in re.finditer(rf"\b{name}\(", text, re.I)]


def replace_calls(text, name, spell):
    while match := re.search(rf"\b{name}\(", text, re.I):
        found, end = operands(text, match.end() - 1)
        text = text[: match.start()] + spell(*found) + text[end:]
    return text


def numbers_of(shape, name):
    if not shape.upper().startswith(name + "("):
        raise ValueError(f"expected a {name}")
    return calls(shape, name)[0][1:]


def cone(lon, lat, centre_lon, centre_lat, radius):
    """Either latitude may be the one with an index."""
    bands = [
        f"{a} BETWEEN {b} - ({radius}) AND {b} + ({radius})"
        for a, b in [(lat, centre_lat), (centre_lat, lat)]
    ]
    exact = f"separation({lon}, {lat}, {centre_lon}, {centre_lat}) <= {radius}"
    return f"<({' AND '.join(bands)} AND {exact})>"


def contains(point, circle):
    return cone(*numbers_of(point, "POINT"), *numbers_of(circle, "CIRCLE"))


def distance(one, other):
    return f"separation({', '.join(numbers_of(one, 'POINT') + numbers_of(other, 'POINT'))})"


def with_limits(text):
    """Each TOP becomes a LIMIT at the end of its own SELECT."""
    while match := re.search(r"SELECT( DISTINCT)? TOP (\d+)", text):
        end = operands("(" + text[match.end() :] + ")", 0)[1] + match.end() - 2
        body = text[match.end() : end]
        text = f"{text[: match.start()]}SELECT{match[1] or ''}{body} LIMIT {match[2]}{text[end:]}"
    return text


def in_sqlite(adql):
    text = replace_calls(adql, "CONTAINS", contains)
    text = replace_calls(text, "DISTANCE", distance)
    text = replace_calls(text, "q3c_radial_query", cone)
    text = replace_calls(text, "q3c_join", lambda a, b, c, d, radius: cone(c, d, a, b, radius))
    # SQLite uses an index only for a condition that stands bare.
    text = re.sub(r"(1 = )?<\(", "(", re.sub(r"\)>( = 1| = 't')?", ")", text))
    return with_limits(text)
