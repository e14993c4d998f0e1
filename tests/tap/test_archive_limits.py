"""What may be fetched from a service, and what becomes of a request that fails."""

import itertools
import re
import socket
from dataclasses import replace

import pytest
from archives import LIST_COLUMNS, list_rows, listing, rows_of, survey_rows, write_csv

from support.program import adqlc
from support.tap_doubles import FAMILIES, Refusal, tap_double
from support.tap_doubles.families import COLUMNS

SURVEY = survey_rows(20_000)
MATCH = "SELECT m.n, s.id FROM mine m JOIN {} s ON DISTANCE(m.ra, m.dec, s.ra, s.dec) < 0.0005"
TABLE = "A:cat.survey"


def family_like(name, **changes):
    return replace(FAMILIES[name], table="cat.survey", columns=COLUMNS, **changes)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """The option that gives the list, and the rows of its match."""
    folder = tmp_path_factory.mktemp("local")
    mine = f"--table=mine={write_csv(folder / 'mine.csv', LIST_COLUMNS, list_rows(SURVEY, 2500))}"
    survey = f"--table=survey={write_csv(folder / 'survey.csv', COLUMNS, SURVEY)}"
    return mine, rows_of(adqlc("run", mine, survey, MATCH.format("survey")))


@pytest.fixture
def served(tmp_path):
    """served(family) is a double of the survey, whose run() has it as the archive A."""
    contexts = []

    def serve(family, rows=SURVEY, mode=""):
        contexts.append(tap_double(family, rows))
        double = contexts[-1].__enter__()
        double.url += mode
        env = listing(tmp_path, {"A": double})
        double.adqlc = lambda *arguments, **settings: adqlc(*arguments, env=env, **settings)
        return double

    yield serve
    for context in contexts:
        context.__exit__(None, None, None)


def test_a_whole_survey_is_refused_before_any_query(served):
    double = served(family_like("CADC"))
    double.stated_rows = 1_800_000_000
    refused = double.adqlc("run", f"SELECT * FROM {TABLE}", status=1)
    assert refused.codes == ["large-fetch"] and not double.queries and not refused.stdout
    assert re.search(
        "about 1,800,000,000 rows of cat.survey at A.*--max-fetch", refused.stderr, re.S
    )
    assert len(double.adqlc("run", "--max-fetch=all", f"SELECT id FROM {TABLE}").csv) == 20_001


@pytest.mark.parametrize("stated", [1_800_000_000, None])
def test_a_condition_that_may_keep_any_share_is_counted_first(served, stated):
    double = served(family_like("CADC"))
    double.stated_rows = stated
    # An estimate would take each of these to drop two rows in three.
    query = f"SELECT id FROM {TABLE} WHERE " + " AND ".join(f"mag > {-n}" for n in range(20))
    refused = double.adqlc("run", "--max-fetch=10000", query, status=1)
    assert "19,999 rows" in refused.stderr and double.rows_sent == 1
    assert len(double.adqlc("run", "--max-fetch=10000", query + " AND id < 7").csv) == 8


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT TOP 3 id FROM {TABLE}",
        f"SELECT DISTINCT band FROM {TABLE}",
        f"SELECT mag FROM {TABLE} WHERE id IN (1, 2)",
        f"SELECT id FROM {TABLE} WHERE 1 = CONTAINS(POINT(ra, dec), CIRCLE(0, 0, 0.5))",
    ],
)
def test_a_query_that_is_sure_to_be_small_needs_no_count(served, query):
    double = served(family_like("CADC"))
    double.stated_rows = None
    assert len(double.adqlc("run", query).csv) > 1 and len(double.queries) == 1


def test_distinct_rows_are_bounded_by_a_count_that_needs_no_subquery(served):
    double = served(family_like("Rubin"))
    double.stated_rows = None
    query = f"SELECT DISTINCT mag FROM {TABLE}"
    assert "up to 20,000" in double.adqlc("run", "--max-fetch=19999", query, status=1).stderr
    assert len(double.adqlc("run", query).csv) > 5000


def test_the_limit_is_for_all_blocks_together(served):
    double = served(family_like("IRSA", upload_rows=1, most_rows=9000))
    double.stated_rows = 10**9
    query = f"SELECT s.id FROM t JOIN {TABLE} s ON s.band = t.b"
    options = ["--table=t=-", "--max-fetch=8000", query]
    assert double.adqlc("run", *options, stdin="b\ng\nr\ni\n", status=1).codes == ["large-fetch"]


def test_an_undeclared_limit_may_be_a_power_of_two(served):
    double = served(family_like("HEASARC", undeclared_limit=4096))
    assert len(double.adqlc("run", f"SELECT id FROM {TABLE} WHERE id < 5000").csv) == 5001


@pytest.mark.parametrize(
    "status, words", [(500, "too many clients already"), (503, "Rate limit"), (429, ""), (502, "")]
)
def test_a_passing_failure_costs_only_its_block(served, local, status, words):
    double = served(family_like("IRSA"))
    failures = [status]
    double.hook = (
        lambda r: len(double.uploads) == 2 and failures and not r.reply(words, failures.pop())
    )
    assert rows_of(double.adqlc("run", local[0], MATCH.format(TABLE))) == local[1]
    assert len(double.uploads) == 3 and not failures


def test_a_join_that_cannot_be_looked_up_does_not_fetch_the_survey(served, local, tmp_path):
    double = served(family_like("CADC"))
    double.stated_rows = 10**9
    query = f"SELECT s.id FROM {TABLE} s, mine m WHERE s.mag < m.n"
    double.adqlc("plan", local[0], "-o", tmp_path / "plan.xml", query)
    for arguments in ([local[0], query], ["--plan", tmp_path / "plan.xml"]):
        assert double.adqlc("run", *arguments, status=1).codes == ["large-fetch"]
    assert double.rows_sent == 0


def test_a_fetch_that_outgrows_its_estimate_is_stopped(served, tmp_path):
    double = served(family_like("CADC"))
    query = f"SELECT id FROM {TABLE} WHERE 1 = CONTAINS(POINT(ra, dec), CIRCLE(0, 90, 0.4))"
    stopped = double.adqlc("run", "--max-fetch=50", "-o", tmp_path / "out.csv", query, status=1)
    assert stopped.codes == ["large-fetch"] and not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("way", ["silence", "error", "cut"])
def test_rows_that_are_wider_than_expected_are_not_lost_at_a_limit_in_bytes(served, way):
    rows = [(*row[:5], "wide " * 200) for row in SURVEY[:1234]]
    double = served(family_like("CADC", most_bytes=200_000), rows)
    run = double.run

    def run_to_the_limit(form):
        reply = run(form)
        if len(reply) > 199_000 and way == "error":
            raise Refusal("byte limit exceeded")
        return reply[:195_000] if way == "cut" else reply

    double.run = run_to_the_limit
    found = double.adqlc("run", f"SELECT id, band FROM {TABLE}").csv[1:]
    assert sorted(int(n) for n, _ in found) == sorted(row[0] for row in rows)


def cut_off(request, half_way):
    """Hangs up, before answering or in the middle of the answer."""
    if not half_way:
        request.connection.shutdown(socket.SHUT_RDWR)
        return True
    reply = request.reply

    def reply_in_part(body="", status=200, **headers):
        reply(body[: len(body) // 2], status, **headers, Content_Length=len(body) + 1)

    request.reply = reply_in_part
    return False


@pytest.mark.parametrize("half_way", [False, True])
@pytest.mark.parametrize("mode", ["?mode=sync", "?mode=async"])
def test_a_connection_that_is_cut_at_any_stage_loses_and_doubles_nothing(
    served, local, mode, half_way
):
    double = served(family_like("CADC"), mode=mode)
    double.adqlc("run", local[0], MATCH.format(TABLE))
    stages = len(double.paths)
    assert stages >= 8
    for stage in range(stages):
        double.reset()
        count = itertools.count()
        double.hook = lambda request: next(count) == stage and cut_off(request, half_way)
        assert rows_of(double.adqlc("run", local[0], MATCH.format(TABLE))) == local[1], stage
        assert len(double.uploads) <= 4  # Three blocks, and at most one of them again.


def test_a_block_that_keeps_failing_leaves_no_output(served, local, tmp_path):
    double = served(family_like("IRSA"))
    double.hook = lambda request: len(double.uploads) == 2 and not request.reply(status=502)
    output = tmp_path / "out.csv"
    failed = double.adqlc("run", local[0], "-o", output, MATCH.format(TABLE), status=3)
    assert failed.codes == ["tap-failed"] and not output.exists()
    assert double.paths.count("/sync") == 2 + 4


def test_blocks_are_logged_and_paced(local, tmp_path):
    with tap_double(family_like("SIMBAD", upload_rows=200), SURVEY) as double:
        env = listing(tmp_path, {"SIMBAD": double})
        run = adqlc("run", local[0], "--log=-", MATCH.format("SIMBAD:cat.survey"), env=env)
    assert rows_of(run) == local[1] and not double.refused and len(double.uploads) == 13
    assert re.findall(r"asked about (\d+) of 2502", run.stderr)[-2:] == ["2400", "2502"]
