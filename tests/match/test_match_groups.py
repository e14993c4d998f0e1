"""GROUP BY XMATCH, XMEAN and BEST BY on every engine."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from support import ENGINES
from support.matches import (
    COLUMNS,
    Source,
    all_matches,
    angles,
    arcseconds_between,
    assert_columns,
    crowded_table,
    is_valid,
    match_columns,
    mean_of,
    shifted,
    sigma_options,
    with_bad_rows,
)

RANDOM = np.random.default_rng(5)


def scattered(place, size, count, sigma):
    return [(*shifted(place, *RANDOM.uniform(-size, size, 2)), sigma) for _ in range(count)]


# Tangled groups of all sizes on a pole and across RA 0, and one dense group.
PLACES = scattered((0, 90), 28, 300, 0.5) + scattered((0, -20), 2.5e-3, 100, 1e-4)
PLACES += scattered((200, 5), 1, 60, 0.7)
STACK = with_bad_rows(
    [
        Source(i, ra, dec, sigma * RANDOM.uniform(0.6, 1.3), float(i % 3))
        for i, (ra, dec, sigma) in enumerate(PLACES)
    ]
)
LEFT = with_bad_rows(crowded_table(RANDOM, [1e-4, 1], 3))
RIGHT = [
    row._replace(mag=None if row.id % 7 == 0 else row.mag // 4)
    for row in crowded_table(RANDOM, [1e-4, 1], 4)
]
OPTIONS = [*sigma_options(["stack", "l", "r"]), "--match", "stack.density=50"]


@pytest.fixture(scope="module")
def sky(any_engine):
    any_engine.create_table("stack", COLUMNS, STACK)
    any_engine.create_table("l", COLUMNS, LEFT + LEFT[:5])
    any_engine.create_table("r", COLUMNS, RIGHT[::-1])
    return any_engine


def friends(linked):
    pairs = [
        ids
        for ids, value in all_matches([STACK, STACK], 3).items()
        if linked(value, *(STACK[i] for i in ids))
    ]
    graph = coo_matrix((np.ones(len(pairs)), tuple(zip(*pairs))), shape=(len(STACK),) * 2)
    groups = defaultdict(list)
    for row, label in zip(STACK, connected_components(graph, directed=False)[1]):
        groups[label].append(row)
    return {group[0].id: group for group in groups.values()}


def summary(groups):
    return sorted(
        (first, len(group), sum(row.id for row in group)) for first, group in groups.items()
    )


@pytest.mark.parametrize("optimise", [[], ["--no-optimise"]])
def test_friends_of_friends(sky, optimise):
    select = "SELECT MIN(id), COUNT(*), SUM(id)"
    plain, by_band, by_row = sky.answers(
        [
            f"{select}, m.* FROM stack GROUP BY XMATCH(stack INTO m) < 3",
            f"{select} FROM stack s GROUP BY mag, 3 > XMATCH(XPOS(s.ra, s.dec))",
            f"{select} FROM stack s GROUP BY XMATCH(s) <= 1 + mag",
        ],
        *OPTIONS,
        *optimise,
    )
    groups = friends(lambda *_: True)
    assert max(map(len, groups.values())) >= 60 and len(groups) > 40
    assert sorted(row[:3] for row in plain.rows) == summary(groups)
    for row in plain.rows:
        group = groups[row[0]]
        if is_valid(group[0]):
            assert_columns(
                dict(zip(plain.names[3:], row[3:])), match_columns(group, [50] * len(group))
            )
        else:
            assert set(row[3:]) == {None}
    assert sorted(by_band.rows) == summary(friends(lambda _, a, b: a.mag == b.mag))
    assert sorted(by_row.rows) == summary(friends(lambda value, a, _: value <= 1 + a.mag))


def test_a_chain_longer_than_any_limit_on_recursion_is_one_group(engine):
    chain = [(i, 10.0, i / 3600, 0.3, 0.0) for i in range(6000) if i != 2500]
    engine.create_table("chain", COLUMNS, chain)
    query = "SELECT MIN(id), COUNT(*) FROM chain GROUP BY XMATCH(chain) < 3 ORDER BY 1"
    assert engine.query(query, "--sigma", "chain=0.3") == [(0, 2500), (2501, 3499)]


@pytest.mark.parametrize("any_engine", ENGINES, indirect=True)
def test_the_printed_script_runs_in_the_engines_own_client(sky):
    query = "SELECT MIN(id), COUNT(*), SUM(id) FROM stack GROUP BY XMATCH(stack) < 3"
    printed = [row for row in sky.client(sky.translate(query, *OPTIONS)) if len(row) == 3]
    assert sorted(tuple(map(int, row)) for row in printed) == summary(friends(lambda *_: True))


def test_xmean(sky):
    rows = sky.query(
        "SELECT mag, XMEAN(s), COORD1(XMEAN(XPOS(ra, dec, 1))) FROM stack s"
        " WHERE dec < 0 OR id >= 460 GROUP BY mag",
        *OPTIONS,
    )
    assert len(rows) == 3
    for band, point, plain_ra in rows:
        group = [row for row in STACK if row.mag == band and (300 <= row.id < 400 or row.id >= 460)]
        weighted = angles(mean_of(list(filter(is_valid, group))))
        assert arcseconds_between(tuple(map(float, point.split())), weighted) < 1e-8
        placed = [row._replace(err=1) for row in group if None not in (row.ra, row.dec)]
        assert abs((plain_ra - angles(mean_of(placed))[0] + 180) % 360 - 180) < 1e-11


def best_partners(value):
    """Ties go to the partner whose columns sort first."""
    best = {}
    for (i, j), xmatch in all_matches([LEFT, RIGHT], 3).items():
        rank = value(xmatch, RIGHT[j])
        key = (rank is None, rank or 0, j)
        best[i] = min(best.get(i, key), key)
    return Counter((row.id, best[row.id][2] if row.id in best else None) for row in LEFT + LEFT[:5])


@pytest.mark.parametrize("optimise", [[], ["--no-optimise"]])
def test_best_by(sky, optimise):
    join = "JOIN r ON XMATCH(l, r) < 3 BEST BY"
    nearest, tied, filtered, unselected, twice = sky.answers(
        [
            f"SELECT l.id, r.id FROM l {join} XMATCH(l, r)",
            f"SELECT l.id, r.id FROM l LEFT {join} r.mag",
            f"SELECT l.id, r.id FROM l {join} r.mag WHERE r.id % 2 = 0 AND l.id > 3",
            f"SELECT l.id, r.err FROM l {join} r.mag",
            f"SELECT l.id, r.id, q.id FROM l {join} r.mag"
            " JOIN r q ON XMATCH(l, q) < 3 BEST BY -q.id",
        ],
        *OPTIONS,
        *optimise,
    )

    def inner(pairs):
        return [(i, j) for i, j in pairs.elements() if j is not None]

    by_mag = best_partners(lambda _, row: row.mag)
    last = dict(inner(best_partners(lambda _, row: -row.id)))
    assert sorted(nearest.rows) == sorted(inner(best_partners(lambda xmatch, _: xmatch)))
    assert Counter(tied.rows) == by_mag
    assert sorted(filtered.rows) == sorted((i, j) for i, j in inner(by_mag) if j % 2 == 0 and i > 3)
    assert sorted(unselected.rows) == sorted((i, RIGHT[j].err) for i, j in inner(by_mag))
    assert sorted(twice.rows) == sorted((i, j, last[i]) for i, j in inner(by_mag))
