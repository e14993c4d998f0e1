"""Well-known names, and the cache of what their services have said."""

import os
import time
from dataclasses import replace

import pytest
from archives import listing, survey_rows

from support.federations import archive, write_federation
from support.program import adqlc, batch
from support.service import example_tables, serving
from support.tap_doubles import FAMILIES, tap_double

ROWS = survey_rows(1000)
TABLE = 'VizieR:"II/246/out"'
QUERY = f'SELECT TOP 1 "2MASS" FROM {TABLE}'


@pytest.fixture
def vizier(tmp_path):
    with tap_double(FAMILIES["VizieR"], ROWS) as double:
        double.env = listing(tmp_path, {"VizieR": double})
        double.env |= {"ADQLC_CACHE": str(tmp_path / "cache"), "ADQLC_CACHE_SECONDS": "600"}
        yield double


def tables_asked_by(double, *arguments, **settings):
    double.reset()
    adqlc(*arguments, env=double.env, **settings)
    return [path for path in double.paths if path.startswith("/tables")]


def test_the_list_can_be_seen_and_overridden(tmp_path):
    """Listing them contacts none."""

    def listed():
        env = {"ADQLC_ARCHIVES": "", "XDG_CONFIG_HOME": str(tmp_path)}
        return dict(map(str.split, adqlc("archives", env=env).stdout.splitlines()))

    built_in = listed()
    assert set(built_in) == {"Gaia", "VizieR", "SIMBAD", "IRSA", "CADC", "Rubin", "DataLab"}
    assert all(url.startswith("tap+https://") for url in built_in.values())
    (tmp_path / "adqlc").mkdir()
    own = [archive("Gaia", "tap+http://me:secret@127.0.0.1:1"), archive("Mine", "sqlite:/my.db")]
    write_federation(tmp_path / "adqlc" / "archives.xml", *own)
    assert listed() == {**built_in, "Gaia": "tap+http://me@127.0.0.1:1", "Mine": "sqlite:/my.db"}


def test_a_name_serves_each_command_that_reads_data(vizier):
    assert adqlc("run", QUERY.replace("VizieR", "vizier"), env=vizier.env).stdout == "2MASS\n0\n"
    assert vizier.url in adqlc("plan", QUERY, env=vizier.env).stdout
    assert "DEJ2000" in adqlc("schema", TABLE, env=vizier.env).stdout
    answers = batch("run", ["SELECT * FROM Other:t", QUERY, QUERY], env=vizier.env)
    assert answers[0].codes == ["unknown-table"] and answers[1].rows == answers[2].rows == [(0,)]


def test_a_name_is_not_used_unless_it_is_named_and_undefined(vizier, tmp_path):
    with tap_double(FAMILIES["VizieR"], ROWS[5:]) as own:
        assert adqlc("run", f"--archive=VizieR={own.url}", QUERY, env=vizier.env).csv[1] == ["5"]
    adqlc("run", "-t", "t=examples/xray.csv", "SELECT 'VizieR:x' FROM t", env=vizier.env)
    adqlc("check", QUERY, env=vizier.env)
    assert not vizier.paths


def test_a_syntax_error_is_not_taken_for_a_lack_of_data(vizier):
    failed = adqlc("run", "SELECT * FROM VizieR:II/246/out", env=vizier.env, status=1)
    assert "^" in failed.stderr and adqlc("run", "SELECT * FROM t", status=2).codes == ["usage"]


def test_a_login_page_is_not_taken_for_capabilities(vizier):
    vizier.hook = lambda request: not request.reply("<html>Please sign in</html>")
    assert "no list of capabilities" in adqlc("run", QUERY, env=vizier.env, status=3).stderr


def test_serve_knows_no_name(vizier):
    with serving(*example_tables("xray"), env=vizier.env) as service:
        assert service.sync(QUERY).refusal == (400, "unknown-table")
    assert not vizier.paths


def test_a_second_query_asks_for_no_table(vizier):
    assert len(tables_asked_by(vizier, "run", QUERY)) >= 2
    assert not tables_asked_by(vizier, "run", QUERY)
    assert vizier.queries[0].endswith('."2MASS" AS t2mass FROM "II/246/out" AS ii_246_out')
    vizier.env["ADQLC_VIZIER_TOKEN"] = "someone-else"
    assert tables_asked_by(vizier, "run", QUERY)


@pytest.mark.parametrize("harm", ["age", "damage"])
def test_an_entry_that_is_old_or_damaged_is_fetched_again(vizier, tmp_path, harm):
    tables_asked_by(vizier, "run", QUERY)
    for entry in tmp_path.glob("cache/*/*/*"):
        os.utime(entry, (0, time.time() - 601)) if harm == "age" else entry.write_text("<tab")
    assert tables_asked_by(vizier, "run", QUERY) and not tables_asked_by(vizier, "run", QUERY)


def test_a_column_that_is_newer_than_the_cache_is_found(vizier):
    tables_asked_by(vizier, "run", QUERY)
    vizier.family = replace(vizier.family, columns=("recno", *vizier.family.columns[1:]))
    vizier.create(vizier.family.table, vizier.family.columns, ROWS)
    assert adqlc("run", f"SELECT TOP 1 recno FROM {TABLE}", env=vizier.env).csv[1] == ["0"]


def test_a_cache_that_cannot_be_written_does_no_harm(vizier):
    vizier.env["ADQLC_CACHE"] = "/dev/null/cache"
    assert tables_asked_by(vizier, "run", QUERY)
    vizier.env["ADQLC_CACHE_SECONDS"] = "soon"
    assert adqlc("run", QUERY, env=vizier.env, status=1).codes == ["bad-setting"]
