"""Draws a term as a railroad diagram in SVG."""

from dataclasses import dataclass
from html import escape

from model import EMPTY, Form, Term, combine

BEND = 10  # The radius of a curve, and the gap between boxes.
HALF_BOX = 12
CHARACTER = 8
WIDEST_ROW = 800


@dataclass(frozen=True)
class Drawing:
    """The track enters at (0, 0) and leaves at (width, 0)."""

    svg: str
    width: int
    up: int = 0
    down: int = 0

    def at(self, x: int, y: int) -> str:
        return f'<g transform="translate({x} {y})">{self.svg}</g>' if self.svg else ""

    def stretched(self, width: int) -> "Drawing":
        left = (width - self.width) // 2
        svg = path(f"M0 0h{left}m{self.width} 0H{width}") + self.at(left, 0)
        return Drawing(svg, width, self.up, self.down)


def path(steps: str) -> str:
    return f'<path d="{steps}"/>'


def curve(dx: int, dy: int, vertical_first: bool = False) -> str:
    x, y = dx * BEND, dy * BEND
    return f"q0 {y} {x} {y}" if vertical_first else f"q{x} 0 {x} {y}"


def box(term: Term) -> Drawing:
    width = CHARACTER * len(term.text) + 2 * BEND
    classes = term.form.name.lower() + (" extension" if term.extension else "")
    rounding = 3 if term.form is Form.RULE else HALF_BOX
    svg = (
        f'<rect class="{classes}" y="-{HALF_BOX}" width="{width}" height="{2 * HALF_BOX}" '
        f'rx="{rounding}"/><text x="{width // 2}" y="4">{escape(term.text)}</text>'
    )
    if term.form is Form.RULE:
        svg = f'<a href="#{term.text}">{svg}</a>'
    return Drawing(svg, width, HALF_BOX, HALF_BOX)


def in_line(parts: list[Drawing]) -> Drawing:
    svg, x = "", 0
    for part in parts:
        if x:
            svg += path(f"M{x} 0h{BEND}")
            x += BEND
        svg += part.at(x, 0)
        x += part.width
    up = max((part.up for part in parts), default=0)
    return Drawing(svg, x, up, max((part.down for part in parts), default=0))


def branches(parts: list[Drawing]) -> Drawing:
    inner = max(part.width for part in parts)
    width = inner + 4 * BEND
    svg, y, bottom = parts[0].stretched(width).svg, 0, parts[0].down
    for part in parts[1:]:
        y = max(bottom + BEND // 2 + part.up, y + 2 * BEND)
        drop = y - 2 * BEND
        svg += path(
            f"M0 0{curve(1, 1)}v{drop}{curve(1, 1, True)}m{inner} 0"
            f"{curve(1, -1)}v-{drop}{curve(1, -1, True)}"
        )
        svg += part.stretched(inner).at(2 * BEND, y)
        bottom = y + part.down
    return Drawing(svg, width, parts[0].up, bottom)


def loop(forward: Drawing, back: Drawing) -> Drawing:
    inner = max(forward.width, back.width)
    y = max(forward.down + BEND + back.up, 2 * BEND)
    drop = y - 2 * BEND
    svg = forward.stretched(inner + 2 * BEND).svg + back.stretched(inner).at(BEND, y)
    svg += path(
        f"M{BEND + inner} 0{curve(1, 1)}v{drop}{curve(-1, 1, True)}m-{inner} 0"
        f"{curve(-1, -1)}v-{drop}{curve(1, -1, True)}"
    )
    return Drawing(svg, inner + 2 * BEND, forward.up, y + back.down)


def separator(item: Term, rest: Term) -> Term | None:
    """The comma in `item [ { "," item }... ]`, which one loop can show."""
    if rest.form is not Form.OPTIONAL or rest.parts[0].form is not Form.REPEAT:
        return None
    again = rest.parts[0].parts[0]
    if again.form is not Form.SEQUENCE or len(again.parts) != 2 or again.parts[1] != item:
        return None
    # The way back runs from right to left, so only a single box reads well on it.
    return None if again.parts[0].parts else again.parts[0]


def steps(term: Term) -> list[Drawing]:
    terms = list(term.parts) if term.form is Form.SEQUENCE else [term]
    drawings = []
    while terms:
        item = terms.pop(0)
        if terms and (between := separator(item, terms[0])):
            terms.pop(0)
            drawings.append(loop(draw(item), draw(between)))
        else:
            drawings.append(draw(item))
    return drawings


def draw(term: Term) -> Drawing:
    if term.form is Form.SEQUENCE:
        return in_line(steps(term))
    if term.form is Form.OPTIONAL:
        return draw(combine(Form.CHOICE, [EMPTY, term.parts[0]]))
    if term.form is Form.CHOICE:
        return branches([draw(part) for part in term.parts])
    if term.form is Form.REPEAT:
        return loop(draw(term.parts[0]), draw(EMPTY))
    return box(term)


def diagram(term: Term) -> str:
    """A long rule takes several rows, and an arrow leads from each to the next."""
    rows: list[list[Drawing]] = [[]]
    for step in steps(term):
        if rows[-1] and in_line([*rows[-1], step]).width > WIDEST_ROW:
            rows.append([])
        rows[-1].append(step)
    stop = Drawing(path("M0 -7v14M4 -7v14M0 0h4"), 4, 7, 7)
    arrow = Drawing(path("M0 0h8M2 -5l6 5l-6 5"), 8, 7, 7)
    svg, y, width = "", 2, 0
    for row in rows:
        line = in_line(
            [stop if row is rows[0] else arrow, *row, stop if row is rows[-1] else arrow]
        )
        svg += line.at(2, y + line.up)
        y += line.up + line.down + BEND
        width = max(width, line.width + 4)
    return f'<div class="diagram"><svg width="{width}" viewBox="0 0 {width} {y}">{svg}</svg></div>'
