"""Random values of a kind, and random conditions."""

from dataclasses import dataclass, field

from . import forms
from .tables import BIG, FIELDS, TIMES, WORDS

ORDERED_KINDS = ["int", "int", "double", "double", "text", "text", "id", "time"]


@dataclass
class Scope:
    """The columns in reach, as (text, kind)."""

    columns: list = field(default_factory=list)

    def of_kind(self, kind):
        return [text for text, found in self.columns if found == kind]

    def positions(self):
        """The latitude of a position always follows its longitude."""
        pairs = zip(self.columns, self.columns[1:])
        return [f"{x}, {y}" for (x, a), (y, b) in pairs if (a, b) == ("lon", "lat")]

    def __add__(self, other):
        return Scope(self.columns + other.columns)


class Expressions:
    """A subclass supplies `scalar_subquery` and `subquery_condition`."""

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
        if kind == "bool":
            return self.pick("TRUE", "FALSE")
        if kind in ("lon", "lat"):
            return f"{self.pick(*FIELDS)[kind == 'lat']}"
        return self.pick("0.0", "2.5", "-1.25", "0.29", "1e-2", "7.", ".5", "12.125")

    def leaf(self, scope, kind):
        columns = scope.of_kind(kind)
        if columns and self.chance(0.8):
            return self.pick(*columns)
        if kind in ("point", "shape", "member"):
            return self.fill(self.pick(*forms.FORMS[kind]), scope, 0)
        return self.literal(kind)

    def value(self, scope, kind, depth):
        if depth <= 0 or self.chance(0.25) or kind in ("shape", "member"):
            return self.leaf(scope, kind)
        is_ordered = kind in ORDERED_KINDS
        if is_ordered and self.subqueries_left > 0 and self.chance(0.08):
            return self.scalar_subquery(scope, kind)
        own = forms.FORMS.get(kind, [])
        generic = forms.GENERIC_FORMS + (forms.ORDERED_FORMS if is_ordered else [])
        choices = own if self.chance(min(0.8, len(own) / 3)) else generic
        return self.fill(self.pick(*choices), scope, depth - 1, same=kind)

    def condition(self, scope, depth):
        if self.subqueries_left > 0 and self.chance(0.2):
            return self.subquery_condition(scope)
        if depth > 0 and self.chance(0.3):
            form = self.pick("({cond} AND {cond})", "({cond} OR {cond})", "NOT ({cond})")
            return self.fill(form, scope, depth - 1)
        if (scope.positions() or scope.of_kind("point")) and self.chance(0.2):
            return self.fill(self.pick(*forms.SKY_CONDITIONS), scope, 0)
        if self.chance(0.06):
            return self.fill(self.pick(*forms.BOOLEAN_CONDITIONS), scope, depth)
        kind = self.pick(*ORDERED_KINDS)
        choices = forms.CONDITIONS + forms.CONDITIONS_ON.get(kind, [])
        return self.fill(self.pick(*choices), scope, depth, same=kind)

    def fill(self, form, scope, depth, same=None):
        pieces = form.replace("}", "{").split("{")
        pieces[1::2] = [self.slot(same if s == "same" else s, scope, depth) for s in pieces[1::2]]
        return "".join(pieces)

    def slot(self, name, scope, depth=0):
        if name in forms.CHOICES:
            return str(self.pick(*forms.CHOICES[name]))
        if name == "cond":
            return self.condition(scope, depth)
        if name == "pos":
            return self.pick(*scope.positions() or forms.CHOICES["centre"])
        if name == "unitless":  # An error in degrees is refused, as arcseconds are needed.
            leaf = self.leaf(scope, "double")
            return "1" if "IN_UNIT" in leaf else leaf
        if name.startswith("leaf_"):
            return self.leaf(scope, name.removeprefix("leaf_"))
        return self.value(scope, name, depth)

    def without_subqueries(self, form, scope):
        saved, self.subqueries_left = self.subqueries_left, 0
        text = self.fill(form, scope, 1)
        self.subqueries_left = saved
        return text

    def aggregate(self, scope, kind):
        choices = [f"MIN({{{kind}}})", f"MAX({{{kind}}})", *forms.AGGREGATES.get(kind, [])]
        return self.without_subqueries(self.pick(*choices), scope)

    def link(self, left, right):
        """A condition that relates two scopes."""
        link = self.plain_link(left, right)
        if self.chance(0.08):
            link = f"({link} OR {self.plain_link(left, right)})"
        if self.chance(0.25):
            link += " AND " + self.without_subqueries("{cond}", left + right)
        return link

    def plain_link(self, left, right):
        if left.positions() and right.positions() and self.chance(0.35):
            return self.pick(*forms.SKY_LINKS).format(
                one=self.slot("pos", left),
                other=self.slot("pos", right),
                near=self.pick(*forms.CHOICES["radius"][:5]),
                member=self.slot("member", left),
                other_member=self.slot("member", right),
                limit=self.slot("limit", left),
            )
        kinds = [k for k in ORDERED_KINDS if left.of_kind(k) and right.of_kind(k)] or ["int"]
        kind = self.pick(*kinds)
        return f"{self.leaf(left, kind)} {self.pick(*'====<')} {self.leaf(right, kind)}"
