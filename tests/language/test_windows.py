"""Window functions and percentiles, against plain Python and NumPy."""

import random
import statistics

import numpy as np
import pytest

from support import ROOT
from support.limited import run_limited
from support.random_queries import same_rows

COLUMNS = "id integer, star text, band integer, mag double, n integer"


def make_rows():
    pick = random.Random(4).choice
    stars = ["vega", "Vega", "vega ", "deneb", None]
    mags = [None, 9.5, 9.5, 10.25, 11.0, 12.75, 2459000.001, 2459000.002]
    return [(i, pick(stars), pick([1, 2, None]), pick(mags), pick([1, 5, None])) for i in range(90)]


ROWS = make_rows()
ID, STAR, BAND, MAG, N = range(5)


def nulls_last(value):
    return (value is None, value or 0)


def present(rows, column):
    return [row[column] for row in rows if row[column] is not None]


def or_none(function, values, fewest=1):
    return function(values) if len(values) >= fewest else None


def over(compute, partition=(STAR,), key=lambda row: row[ID]):
    """`compute` takes a partition in order, a place in it, and the places that tie with that."""
    found = []
    for row in ROWS:
        rows = sorted((r for r in ROWS if all(r[c] == row[c] for c in partition)), key=key)
        ties = [i for i, other in enumerate(rows) if key(other) == key(row)]
        found.append((row[ID], compute(rows, rows.index(row), ties)))
    return found


def by_mag(row):
    return nulls_last(row[MAG])


def tile(count, place, parts):
    sizes = [count // parts + (i < count % parts) for i in range(parts)]
    return next(i + 1 for i in range(parts) if place < sum(sizes[: i + 1]))


def frame(rows, first, last):
    return rows[max(first, 0) : max(last + 1, 0)]


BY_STAR = "OVER (PARTITION BY star ORDER BY id"
WINDOWS = {
    f"ROW_NUMBER() {BY_STAR} DESC)": over(lambda rows, i, _: len(rows) - i),
    "RANK() OVER (PARTITION BY star ORDER BY mag)": over(lambda _, i, t: t[0] + 1, key=by_mag),
    "RANK() OVER (ORDER BY mag DESC)": over(lambda rows, i, t: len(rows) - t[-1], (), by_mag),
    "RANK() OVER (ORDER BY mag NULLS FIRST)": over(
        lambda _, i, t: t[0] + 1, (), lambda row: row[MAG] or 0
    ),
    "DENSE_RANK() OVER (PARTITION BY band ORDER BY mag)": over(
        lambda rows, i, _: len({row[MAG] for row in rows[: i + 1]}), (BAND,), by_mag
    ),
    "DENSE_RANK() OVER (ORDER BY star)": over(
        lambda rows, i, _: len({row[STAR] for row in rows[: i + 1]}),
        (),
        lambda row: (row[STAR] is None, row[STAR] or ""),
    ),
    f"NTILE(4) {BY_STAR})": over(lambda rows, i, _: tile(len(rows), i, 4)),
    f"NTILE(50) {BY_STAR})": over(lambda rows, i, _: i + 1),
    f"LAG(mag) {BY_STAR})": over(lambda rows, i, _: rows[i - 1][MAG] if i else None),
    f"LEAD(n, 2, -1) {BY_STAR})": over(
        lambda rows, i, _: rows[i + 2][N] if i + 2 < len(rows) else -1
    ),
    "LAG(star, 0) OVER (ORDER BY id)": over(lambda rows, i, _: rows[i][STAR]),
    "COUNT(*) OVER ()": over(lambda rows, i, _: len(rows), ()),
    "COUNT(mag) OVER (PARTITION BY star, band)": over(
        lambda rows, i, _: len(present(rows, MAG)), (STAR, BAND)
    ),
    "SUM(n) OVER (PARTITION BY star ORDER BY mag) / 2": over(
        lambda rows, i, t: or_none(lambda n: sum(n) // 2, present(rows[: t[-1] + 1], N)), key=by_mag
    ),
    f"SUM(n) {BY_STAR} ROWS 1 PRECEDING)": over(
        lambda rows, i, _: or_none(sum, present(frame(rows, i - 1, i), N))
    ),
    f"AVG(n) {BY_STAR} ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)": over(
        lambda rows, i, _: or_none(statistics.fmean, present(frame(rows, i - 2, i + 1), N))
    ),
    f"MAX(mag) {BY_STAR} ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)": over(
        lambda rows, i, _: or_none(max, present(rows[i + 1 :], MAG))
    ),
    f"COUNT(*) {BY_STAR} ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING)": over(
        lambda rows, i, _: len(frame(rows, i - 3, i - 2))
    ),
    "MIN(star) OVER (PARTITION BY band, n)": over(
        lambda rows, i, _: or_none(min, present(rows, STAR)), (BAND, N)
    ),
    "STDDEV(n) OVER (PARTITION BY star, band)": over(
        lambda rows, i, _: or_none(statistics.stdev, present(rows, N), 2), (STAR, BAND)
    ),
    f"VARIANCE(mag) {BY_STAR} ROWS 2 PRECEDING)": over(
        lambda rows, i, _: or_none(statistics.variance, present(frame(rows, i - 2, i), MAG), 2)
    ),
    "STDDEV(mag) OVER (ORDER BY mag DESC)": over(
        lambda rows, i, t: or_none(statistics.stdev, present(rows[t[0] :], MAG), 2), (), by_mag
    ),
    f"STDDEV(mag) {BY_STAR} ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)": over(
        lambda rows, i, _: or_none(statistics.stdev, present(rows[i + 1 :], MAG), 2)
    ),
    "MEDIAN(mag) OVER (PARTITION BY star, band)": over(
        lambda rows, i, _: or_none(np.median, present(rows, MAG)), (STAR, BAND)
    ),
    f"CASE WHEN n = 1 THEN id - LAG(id) {BY_STAR}) END": over(
        lambda rows, i, _: rows[i][ID] - rows[i - 1][ID] if i and rows[i][N] == 1 else None
    ),
}


def groups(*columns):
    keys = {tuple(row[c] for c in columns) for row in ROWS}
    return {k: [r for r in ROWS if tuple(r[c] for c in columns) == k] for k in keys}


def percentiles(rows, *shares):
    return [or_none(lambda m: np.quantile(m, share), present(rows, MAG)) for share in shares]


STARS = groups(STAR)
FIRSTS = [(rows[0][ID],) for rows in STARS.values()]
NUMBERED = f"SELECT id, n, ROW_NUMBER() {BY_STAR}) AS k FROM t"
QUERIES = {f"SELECT id, {window} FROM t": rows for window, rows in WINDOWS.items()} | {
    "SELECT star, band, MEDIAN(mag), PERCENTILE(mag, 0), PERCENTILE(mag, 0.37), PERCENTILE(mag, 1) "
    "FROM t GROUP BY star, band": [
        (*key, *percentiles(rows, 0.5, 0, 0.37, 1)) for key, rows in groups(STAR, BAND).items()
    ],
    "SELECT MEDIAN(mag), MEDIAN(id), COUNT(*) FROM t": [(*percentiles(ROWS, 0.5), 44.5, 90)],
    "SELECT MEDIAN(mag), COUNT(*) FROM t WHERE id < 0": [(None, 0)],
    "SELECT COUNT(*) * 1.0 / SUM(COUNT(*)) OVER (), MEDIAN(mag) FROM t GROUP BY star": [
        (len(rows) / 90, *percentiles(rows, 0.5)) for rows in STARS.values()
    ],
    f"SELECT id FROM ({NUMBERED}) AS q WHERE k = 1": FIRSTS,
    # The condition on n must not be applied before the rows are numbered.
    f"SELECT id FROM ({NUMBERED}) AS q WHERE k = 1 AND n = 1": [
        (i,) for (i,) in FIRSTS if ROWS[i][N] == 1
    ],
    "SELECT id FROM t WHERE id IN (SELECT MIN(id) OVER (PARTITION BY star) FROM t)": FIRSTS,
    "SELECT DISTINCT MIN(id) OVER (PARTITION BY star) FROM t": FIRSTS,
    "SELECT TOP 2 id, COUNT(*) OVER () FROM t WHERE id > 9 ORDER BY id": [(10, 80), (11, 80)],
    f"SELECT TOP 5 id FROM t ORDER BY ROW_NUMBER() {BY_STAR}), id": FIRSTS,
    "SELECT MAX(k), COUNT(DISTINCT k) FROM (SELECT ROW_NUMBER() OVER () AS k FROM t) q": [(90, 90)],
    "SELECT MAX(k) FROM (SELECT RANK() OVER (ORDER BY RAND()) AS k FROM t) AS q": [(90,)],
    "SELECT DISTINCT RANK() OVER (ORDER BY 'a'), COUNT(*) OVER (ORDER BY 1 + 1) FROM t": [(1, 90)],
    "SELECT DISTINCT LAG(7, 0) OVER (ORDER BY 'a') FROM t": [(7,)],
    "SELECT DISTINCT MAX(id) OVER (PARTITION BY 4) FROM t": [(89,)],
    "SELECT RANK() OVER (ORDER BY id) FROM t EXCEPT SELECT id FROM t": [(90,)],
}


def assert_right(found):
    wrong = [query for query, rows in zip(QUERIES, found) if not same_rows(rows, QUERIES[query])]
    assert len(found) == len(QUERIES) and not wrong, "\n".join(wrong)


def test_on_every_engine(any_engine):
    any_engine.create_table("t", COLUMNS, ROWS)
    assert_right([answer.rows for answer in any_engine.answers(list(QUERIES))])


def test_the_transact_sql_passes_the_checks(tsql):
    tsql.check(list(QUERIES), {"t": COLUMNS})


@pytest.mark.parametrize("dialect", ["sqlserver", "sybase"])
def test_their_rewrites_give_the_same_rows_on_postgres(new_database, tmp_path, dialect):
    database = new_database("postgres")
    database.create_table("t", COLUMNS, ROWS)
    assert_right(list(run_limited(database, tmp_path, dialect, {"t": COLUMNS}, QUERIES)))


def test_a_window_may_span_archives(new_database, batch):
    one, other = new_database("postgres"), new_database("sqlite")
    one.create_table("t", COLUMNS, ROWS[:40])
    other.create_table("t", COLUMNS, ROWS[40:])
    both = "WITH t AS (SELECT * FROM A:t UNION ALL SELECT * FROM B:t) "
    archives = ["--archive", f"A={one.url}", "--archive", f"B={other.url}"]
    assert_right([answer.rows for answer in batch("run", [both + q for q in QUERIES], *archives)])


def test_a_huge_value_leaves_no_trace_in_later_frames(any_engine):
    any_engine.create_table(
        "spike", "id integer, x double", [(1, 1e20), (2, 1.0), (3, 2.0), (4, 4.0)]
    )
    sums = [
        "SUM(x) OVER (ORDER BY id ROWS 1 PRECEDING)",
        "AVG(x) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
    ]
    rows = any_engine.query(f"SELECT {', '.join(sums)} FROM spike ORDER BY id")
    assert rows[2:] == [(3, 3), (6, 4)]


def test_a_wide_frame_is_summed_locally_if_the_engine_would_subtract(new_database, batch):
    database = new_database("sqlite")
    database.create_table("t", "id integer, x double", [(i, float(i)) for i in range(300)])
    query = "SELECT MAX(s) FROM (SELECT SUM(x) OVER (ORDER BY id ROWS 200 PRECEDING) s FROM t) q"
    assert batch("translate", [query], "--db", database.url)[0].codes == ["cannot-express"]
    assert database.query(query) == [(sum(range(99, 300)),)]


def test_nan_is_null(new_database):
    database = new_database("postgres")
    database.create_table("t", "id integer, x double", [(1, 4.0), (2, float("nan")), (3, 2.0)])
    query = "SELECT AVG(x) OVER (), MEDIAN(x) OVER (), LAG(x) OVER (ORDER BY id) FROM t ORDER BY id"
    assert database.query(query) == [(3, 3, None), (3, 3, 4), (3, 3, None)]


def test_a_window_keeps_its_arguments_unit(batch):
    query = "SELECT LAG(mag) OVER (ORDER BY ra), MEDIAN(ra) OVER (), RANK() OVER (ORDER BY ra) "
    (answer,) = batch(
        "translate",
        [query + "FROM optical"],
        "-dpostgres",
        "--schema",
        ROOT / "examples/tables.xml",
    )
    assert [column.get("unit") for column in answer.columns] == ["mag", "deg", None]


@pytest.mark.parametrize(
    "query, code",
    [
        ("SELECT RANK() FROM t", "bad-window"),
        ("SELECT RANK() OVER () FROM t", "bad-window"),
        ("SELECT ABS(n) OVER () FROM t", "bad-window"),
        ("SELECT COUNT(DISTINCT n) OVER () FROM t", "bad-window"),
        ("SELECT id FROM t WHERE COUNT(*) OVER () > 1", "bad-window"),
        ("SELECT COUNT(*) OVER () AS c FROM t GROUP BY c", "bad-window"),
        ("SELECT SUM(SUM(n) OVER ()) OVER () FROM t", "bad-window"),
        ("SELECT SUM(n) OVER (ORDER BY 1) FROM t", "bad-window"),
        ("SELECT SUM(n) OVER (ORDER BY id ROWS 1 FOLLOWING) FROM t", "bad-window"),
        ("SELECT SUM(n) OVER (ORDER BY id ROWS UNBOUNDED FOLLOWING) FROM t", "bad-window"),
        ("SELECT MEDIAN(n) OVER (ORDER BY id) FROM t", "bad-window"),
        ("SELECT MAX(SUM(n) OVER ()) FROM t", "misplaced-aggregate"),
        ("SELECT PERCENTILE(n, 2) FROM t", "needs-constant"),
        ("SELECT LAG(n, id) OVER (ORDER BY id) FROM t", "needs-constant"),
        ("SELECT NTILE(0) OVER (ORDER BY id) FROM t", "needs-constant"),
    ],
)
def test_bad_windows(batch, query, code):
    assert batch("check", [query])[0].codes == [code]


def test_the_new_words_may_still_be_names(batch):
    query = "SELECT MAX(rows) over, SUM(row) OVER (PARTITION BY rows ORDER BY current) FROM t "
    assert batch("check", [query + "tablesample GROUP BY rows, row, current"])[0].ok
    assert "not-standard" in batch("check", ["SELECT SUM(n) OVER () FROM t"], "--strict")[0].codes
