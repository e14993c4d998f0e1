"""XMATCH on every engine against brute force."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest
from support import ENGINES
from support.matches import (
    COLUMNS,
    all_matches,
    assert_columns,
    crowded_table,
    is_valid,
    match_columns,
    sigma_options,
    sigmas_from_mean,
    with_bad_rows,
)

RANDOM = np.random.default_rng(3)
# Errors from 0.1 milliarcsecond to 1 arcminute, all mixed at each place.
TABLES = {name: with_bad_rows(crowded_table(RANDOM, [1e-4, 0.3, 60], 2)) for name in "abc"}
TABLES |= {name: crowded_table(RANDOM, [1e-4, 60], 1) for name in "de"}
TABLES |= {name: crowded_table(RANDOM, [0.5], 2) for name in "fgh"}
DENSITIES = dict(zip(TABLES, [10, 2000, 30, 4e4, 500, 60, 7, 800]))
OPTIONS = sigma_options(TABLES)
for name, density in DENSITIES.items():
    OPTIONS += ["--match", f"{name}.density={density}"]
LIMIT = 3.5


@pytest.fixture(scope="module")
def sky(any_engine):
    for name, rows in TABLES.items():
        any_engine.create_table(name, COLUMNS, rows)
    return any_engine


@pytest.fixture(params=[[], ["--no-optimise"]], ids=["optimised", "as-written"])
def ask(request, sky):
    return lambda *queries, options=OPTIONS: sky.answers(queries, *options, *request.param)


@cache
def expected(names, limit=LIMIT):
    found = all_matches([TABLES[name] for name in names], limit)
    assert len(found) >= 10
    return found


def members(names, ids):
    return [TABLES[name][i] for name, i in zip(names, ids)]


def ids_of(names):
    return ", ".join(f"{name}.id" for name in names)


def assert_values(answer, wanted):
    found = {row[:-1]: row[-1] for row in answer.rows}
    assert len(found) == len(answer.rows) and found.keys() == wanted.keys(), answer.query
    assert all(abs(found[ids] - value) < 1e-5 for ids, value in wanted.items()), answer.query


def in_orders(names, tables, members):
    limit = LIMIT if len(names) < 5 else 2.5
    listed, matched = ", ".join(tables), ", ".join(members)
    return f"SELECT {ids_of(names)} FROM {listed} WHERE XMATCH({matched}) < {limit}", limit


@pytest.mark.parametrize("names", ["ab", "abc", "abcd", "abcde"])
def test_every_order_of_the_tables_gives_the_same_rows(request, sky, ask, names):
    orders = list(permutations(names))
    if len(names) == 5:
        # The engines and the optimiser's two settings share these 120 among them.
        as_written = bool(request.node.callspec.params["ask"])
        engines = [*ENGINES, "files"]
        orders = orders[2 * engines.index(sky.name) + as_written :: 2 * len(engines)]
    queries, limits = zip(*(in_orders(names, order, order) for order in orders))
    for answer in ask(*queries):
        assert sorted(answer.rows) == sorted(expected(names, limits[0])), answer.query


def test_every_order_of_five_members_gives_the_same_sql(batch):
    queries = [in_orders("abcde", "abcde", order)[0] for order in permutations("abcde")]
    assert len({answer.sql for answer in batch("translate", queries, "-d", "mysql", *OPTIONS)}) == 1


def test_every_phrasing_of_a_pair(ask):
    value = "SELECT a.id, b.id, XMATCH(b, a) FROM"
    for answer in ask(
        f"{value} a, b WHERE XMATCH(a, b) < 3.5",
        f"{value} a JOIN b ON 3.5 >= XMATCH(a, b)",
        f"{value} a, b WHERE NOT XMATCH(a, b) > 7 / 2.0",
        f"{value} a, b WHERE XMATCH(a.ra, a.dec, b.ra, b.dec) BETWEEN 0 AND 3.5",
        f"{value} a, b WHERE XMATCH(XPOS(a.ra, a.dec), XPOS(b.ra + 360, b.dec, b.err)) < 3.5",
        f"{value} a, b WHERE m.chi2 < 12.25 AND XMATCH(a, b INTO m) >= 0",
        f"{value} a, b WHERE XMATCH(a, b INTO m) >= 0 AND m.p_value > EXP(-6.125)",
        f"{value} a, b WHERE XMATCH(a, b) < XMATCH_LIMIT(2, 1 - EXP(-6.125))",
        f"{value} a, b WHERE XMATCH(a, b) < 3 OR XMATCH(a, b) < 3.5",
        f"{value} (SELECT * FROM a) a, (SELECT id, ra, dec, err AS e FROM b) b"
        " WHERE XMATCH(a, b) < 3.5",
        f"WITH p AS (SELECT id, ra AS u, dec AS v, err FROM a)"
        f" {value} p a, b WHERE XMATCH(a, b) < 3.5",
        f"SELECT * INTO #t FROM a; {value} #t a, b WHERE XMATCH(a, b) < 3.5",
    ):
        assert_values(answer, expected("ab"))
        assert answer.codes == []


def test_rings_limits_by_row_and_self_matches(ask):
    pairs = expected("ab")
    by_row = "SELECT a.id, b.id, XMATCH(a, b) FROM a, b WHERE XMATCH(a, b) <"
    ring, by_a, by_both, twins = ask(
        "SELECT a.id, b.id, XMATCH(a, b) FROM a, b WHERE XMATCH(a, b) BETWEEN 1.5 AND 3.5",
        f"{by_row} a.mag / 6",
        f"{by_row} (a.mag + b.mag) / 12",
        "SELECT p.id, q.id, XMATCH(p, q) FROM a p, a q WHERE XMATCH(p, q) < 3.5 AND p.id < q.id",
    )
    a, b = TABLES["a"], TABLES["b"]
    assert_values(ring, {ids: v for ids, v in pairs.items() if v >= 1.5})
    assert_values(by_a, {(i, j): v for (i, j), v in pairs.items() if v < a[i].mag / 6})
    assert_values(
        by_both, {(i, j): v for (i, j), v in pairs.items() if v < (a[i].mag + b[j].mag) / 12}
    )
    assert_values(twins, {(i, j): v for (i, j), v in expected("aa").items() if i < j})


def test_constant_errors(ask):
    sigmas = {"a": 1e-4, "b": 2e-4, "c": 40}
    tables = [[row._replace(err=sigma) for row in TABLES[name]] for name, sigma in sigmas.items()]
    options = ["--sigma", "a=0.1mas", "--sigma", "b=0.0002", "--sigma", "c=40"]
    two, three = ask(
        "SELECT a.id, b.id, XMATCH(a, b) FROM a, b WHERE XMATCH(a, b) < 3.5",
        "SELECT a.id, b.id, c.id, XMATCH(a, b, c) FROM c, a, b WHERE XMATCH(a, b, c) < 3.5",
        options=options,
    )
    assert_values(two, all_matches(tables[:2], LIMIT))
    assert_values(three, all_matches(tables, LIMIT))


def test_left_joins_and_exists(ask):
    pairs = {(i, j) for i, j in expected("ab") if TABLES["b"][j].mag < 12}
    unmatched = {row.id for row in TABLES["a"]} - {i for i, _ in pairs}
    near = "XMATCH(a, b INTO m) < 3.5 AND b.mag < 12"
    left, none, counts, third = ask(
        f"SELECT a.id, b.id, m.n, m.sigma, m.p_value, m.z FROM a LEFT JOIN b ON {near}",
        f"SELECT a.id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE {near})",
        f"SELECT a.id, (SELECT COUNT(*) FROM b WHERE {near}) FROM a",
        "SELECT a.id, b.id, c.id FROM a JOIN b ON XMATCH(a, b) < 3.5"
        " LEFT JOIN c ON XMATCH(a, b, c) < 3.5",
    )
    assert {row[:2] for row in left.rows} == pairs | {(i, None) for i in unmatched}
    assert all((row[1] is None) == (value is None) for row in left.rows for value in row[2:])
    assert sorted(none.rows) == [(i,) for i in sorted(unmatched)]
    assert dict(counts.rows) == {r.id: sum(i == r.id for i, _ in pairs) for r in TABLES["a"]}
    lonely = expected("ab").keys() - {ids[:2] for ids in expected("abc")}
    assert set(third.rows) == expected("abc").keys() | {(*ids, None) for ids in lonely}


def assert_match_rows(answer, names, limit=LIMIT):
    assert sorted(row[: len(names)] for row in answer.rows) == sorted(expected(names, limit))
    for row in answer.rows[:: 1 + len(answer.rows) // 150]:
        wanted = match_columns(members(names, row), [DENSITIES[name] for name in names])
        assert_columns(dict(zip(answer.names[len(names) :], row[len(names) :])), wanted)


@pytest.mark.parametrize("names", ["ab", "abc", "abcde", "abfgch"])
def test_columns_of_into(ask, names):
    listed = ", ".join(names)
    (answer,) = ask(
        f"SELECT {ids_of(names)}, m.* FROM {listed} WHERE XMATCH({listed} INTO m) < 3.5"
    )
    assert answer.names[len(names) :] == list(match_columns(TABLES["a"][:2], [1, 1]))
    assert_match_rows(answer, names)


def test_resumed_matches(ask):
    first = "SELECT a.id AS i, b.id AS j, m.* {} FROM a, b WHERE XMATCH(a, b INTO m) < 3.5"
    second = "SELECT c.id AS k, d.id AS l, m.* FROM c, d WHERE XMATCH(c, d INTO m) < 3.5"
    last = "SELECT i, j, c.id, m.* FROM {}, c WHERE XMATCH(c, s INTO m) < 3.5"
    nested, script, both = ask(
        last.format(f"({first.format('')}) s"),
        f"{first.format('INTO #s')}; {last.format('#s s')}",
        f"SELECT i, j, k, l, m.* FROM ({first.format('')}) s, ({second}) t"
        " WHERE XMATCH(s, t INTO m) < 3.5",
    )
    assert nested.names[-3:] == script.names[-3:] == ["worst", "log_bayes", "log_odds"]
    assert_match_rows(nested, "abc")
    assert_match_rows(script, "abc")
    assert_match_rows(both, "abcd")


@pytest.mark.parametrize("form", ["not-exists", "anti-join"])
def test_dropouts(ask, form):
    def unvetoed(names, dropout, can_veto):
        return {
            ids
            for ids in (expected(names) if len(names) > 1 else singles(names))
            if not any(
                all(map(is_valid, [row, *members(names, ids)]))
                and can_veto(row, *members(names, ids))
                and sigmas_from_mean(row, members(names, ids)) < LIMIT
                for row in TABLES[dropout]
            )
        }

    def singles(name):
        return [(row.id,) for row in TABLES[name]]

    one, star, two, relative = ask(
        "SELECT a.id FROM a JOIN c ON XMATCH(a, !c) < 3.5 AND c.mag < 12",
        "SELECT * FROM c, a WHERE c.mag < 12 AND 3.5 > XMATCH(!XPOS(c.ra, c.dec), a)",
        "SELECT a.id, b.id FROM a, c, b, d WHERE XMATCH(a, b, !c, !d) < 3.5"
        " AND c.err < 0.01 AND c.mag < 13 AND d.mag < 12",
        "SELECT a.id, b.id, m.chi2 FROM a, b, c WHERE XMATCH(a, !c, b INTO m) < 3.5"
        " AND c.mag < b.mag - 3",
        options=[*OPTIONS, "--dropouts", form],
    )
    alone = unvetoed("a", "c", lambda c, a: c.mag < 12)
    assert 0 < len(alone) < len(singles("a")) and sorted(one.rows) == sorted(alone)
    assert sorted(star.rows) == [TABLES["a"][i] for (i,) in sorted(alone)]
    wanted = unvetoed("ab", "c", lambda c, *_: c.err < 0.01 and c.mag < 13) & unvetoed(
        "ab", "d", lambda d, *_: d.mag < 12
    )
    assert 0 < len(wanted) < len(expected("ab")) and sorted(two.rows) == sorted(wanted)
    wanted = unvetoed("ab", "c", lambda c, a, b: c.mag < b.mag - 3)
    assert sorted(row[:2] for row in relative.rows) == sorted(wanted)


def test_long_match_with_conditions_across_its_steps(ask):
    names = "fghabc"
    (answer,) = ask(
        f"SELECT {ids_of(names)}, d.id FROM f, g, h, a, b, c JOIN d ON d.id = c.id % 8, e"
        " WHERE XMATCH(f, g, h, a, b, c, !e) < h.mag / 5 AND a.mag > 11 AND f.mag < b.mag"
        " AND e.err < 0.001 AND e.mag < 14"
    )
    wanted = []
    for ids, value in expected(names, 4).items():
        f, _, h, a, b, c = rows = members(names, ids)
        if value < h.mag / 5 and a.mag > 11 and f.mag < b.mag:
            vetoes = [e for e in TABLES["e"] if is_valid(e) and e.err < 0.001 and e.mag < 14]
            if all(sigmas_from_mean(e, rows) >= h.mag / 5 for e in vetoes):
                wanted.append((*ids, c.id % 8))
    assert wanted and sorted(answer.rows) == sorted(wanted)
