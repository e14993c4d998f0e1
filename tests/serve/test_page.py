"""The page, in a real browser."""

import math
import shutil
from urllib.parse import quote

import pytest

from support.browser import browser
from support.program import adqlc
from support.service import example_tables, serving
from support.sessions import wait_for

MARKUP = "<img src=x onerror=alert(1)><b>"
EDITOR = "document.querySelector('.CodeMirror').CodeMirror"
PLACES = "[...sky.querySelectorAll('circle')].map((c) => [c.cx.baseVal.value, c.cy.baseVal.value])"
ENDLESS = "SELECT SUM(a.ra * b.ra * c.ra * d.ra) FROM optical a, optical b, optical c, optical d"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    folder = tmp_path_factory.mktemp("page")
    (folder / "odd.csv").write_text(f"id,{MARKUP}\n{2**63 - 1},{MARKUP}\n")
    spiral = [f"{n * 137.5 % 360},{math.degrees(math.asin(n / 3000 - 1))}\n" for n in range(6000)]
    (folder / "sky.csv").write_text("ra,dec\n" + "".join(spiral))
    tables = [*example_tables("optical", "xray"), f"-t{folder}/odd.csv", f"-t{folder}/sky.csv"]
    with serving(*tables) as service, browser(folder / "profile") as page:
        yield service, page


def load(page, url):
    page.call("Page.navigate", url="about:blank")
    page.call("Page.navigate", url=url)
    page.wait_for("#examples option + option")


@pytest.fixture
def page(site):
    service, page = site
    page.evaluate("sessionStorage.clear()")
    load(page, service.url)
    return page


def query_of(page):
    return page.evaluate(f"{EDITOR}.getValue()")


def write(page, query):
    page.retype(".CodeMirror textarea", query)
    wait_for(lambda: query_of(page) == query)


def run(page, query):
    write(page, query)
    page.click("#run")
    return page.wait_for("#rows td")


def test_tables_can_be_browsed(page):
    assert page.texts("nav summary")[:3] == ["optical", "xray", "odd"]
    page.evaluate("filter.value = 'flux'; filter.oninput()")
    assert page.texts("nav details:not([hidden]) summary") == ["xray"]


def test_nothing_comes_from_another_site(site, page):
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert f"{site[0].url}/codemirror.js" in loaded
    assert [url for url in loaded if not url.startswith(site[0].url)] == []


def test_a_mistake_is_underlined_as_it_is_typed(page):
    write(page, "SELECT 'é' AS e,\n\nparalax FROM optical")
    assert page.wait_for(".CodeMirror .error") == ["paralax"]
    assert "did you mean parallax" in page.texts("#diagnostics li")[0]
    assert page.texts(".cm-keyword") == ["SELECT", "AS", "FROM"]


def test_names_are_completed(page):
    write(page, "SELECT * FROM optical o WHERE o.para")
    assert page.wait_for(".CodeMirror-hint") == ["parallax"]
    page.press("Enter")
    assert query_of(page).endswith("WHERE o.parallax")


def test_a_column_is_inserted_with_spacing_and_can_be_undone(page):
    write(page, "SELECTFROM optical")
    page.evaluate(f"{EDITOR}.setCursor(0, 6)")
    page.click("nav button:nth-of-type(3)")
    assert query_of(page) == "SELECT ra FROM optical"
    page.press("z", ctrl=True)
    assert query_of(page) == "SELECTFROM optical"


def test_examples_and_help(page):
    page.evaluate("examples.selectedIndex = 2; examples.onchange()")
    page.evaluate(f"{EDITOR}.focus()")
    page.press("Enter", ctrl=True)
    assert "CIRCLE" in query_of(page) and page.wait_for("#rows td")
    page.click("#help summary")
    assert page.is_shown("#help dd")


def test_rows_plot_sql_and_plan(page):
    run(page, "SELECT o.ra, o.dec, x.flux FROM optical o, xray x WHERE XMATCH(o, x) < 3")
    count = int(page.texts("#status")[0].split()[0])
    assert len(page.texts("#sky circle")) == len(page.texts("#rows tr")) - 1 == count > 50
    assert {"postgres", "mysql", "sqlserver", "sybase"} <= set(page.texts("#dialect option"))
    page.evaluate("dialect.value = 'sqlserver'; dialect.onchange()")
    assert "FROM [optical]" in page.texts("#sql")[0] and "#optical" not in page.texts("#sql")[0]
    assert wait_for(lambda: page.evaluate("plan.naturalWidth")) == page.evaluate("plan.width")


def test_the_plot_has_the_columns_own_units(page):
    run(page, "SELECT ra, dec FROM xray ORDER BY id")
    in_degrees = sum(page.evaluate(PLACES), [])
    run(page, "SELECT RADIANS(ra) AS ra, RADIANS(dec) AS dec FROM xray ORDER BY id")
    assert sum(page.evaluate(PLACES), []) == pytest.approx(in_degrees, abs=0.01)
    assert page.texts("#caption")[0].startswith("ra (rad) across")
    assert float(page.texts("#sky text")[2]) == pytest.approx(math.radians(150), abs=0.001)


def test_the_whole_sky_is_projected_and_its_sample_stated(page):
    run(page, "SELECT * FROM sky")
    assert page.texts("#status") == ["6,000 rows; the first 500 are shown"]
    assert "Hammer's projection: a random 5,000 of 6,000 positions" in page.texts("#caption")[0]
    places = page.evaluate(PLACES)
    radii = sorted(math.hypot((x - 225) / 190, (y - 105) / 95) for x, y in places)
    # The stars are evenly spread, so with equal areas a quarter lie within half the radius.
    assert radii[-1] <= 1.001 and radii[1250] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("extension", ["csv", "vot", "fits", "parquet"])
def test_a_download_has_all_the_rows(page, tmp_path, extension):
    page.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    run(page, "SELECT * FROM sky")
    write(page, "SELECT * FROM odd")
    page.click(f"#downloads [value={extension}]")
    wait_for((tmp_path / f"result.{extension}").exists)
    counted = adqlc("run", "-t", tmp_path / f"result.{extension}", "SELECT COUNT(ra) FROM result")
    assert counted.csv[1] == ["6000"]


def upload(page, path, text):
    path.write_text(text)
    page.choose_file("#upload", path)


def test_an_upload(page, tmp_path):
    upload(page, tmp_path / "My list.csv", "label;ra;dec\nfirst;149.752757;2.034463\n")
    wait_for(lambda: page.texts("nav summary")[0] == "TAP_UPLOAD.my_list")
    query = "SELECT label, id FROM TAP_UPLOAD.my_list m JOIN optical o ON DISTANCE(m, o) < 1e-4"
    assert run(page, query) == ["first", "1"]
    upload(page, tmp_path / "bad.csv", "a,b\n1,2\n1,2,3,4\n")
    assert "upload bad, line 3" in page.wait_for("#diagnostics li")[0]


def test_stop_stays_when_a_query_is_run_again(site, page):
    write(page, ENDLESS)
    page.click("#run")
    wait_for(lambda: site[0].running_jobs() == 1)
    page.click("#run")
    assert page.is_shown("#stop")
    page.click("#stop")
    wait_for(lambda: site[0].running_jobs() == 0 and page.texts("#status") == ["Stopped"])
    assert not page.is_shown("#stop")


def test_a_failure_removes_the_old_rows(page):
    run(page, "SELECT id FROM xray")
    write(page, "SELECT id * 9223372036854775807 FROM xray")
    page.click("#run")
    assert page.wait_for("#diagnostics li") and not page.is_shown("#result")


def test_an_edit_outlives_a_reload(page):
    run(page, "SELECT id FROM xray")
    write(page, "SELECT flux FROM xray")
    load(page, page.evaluate("location.href"))
    assert query_of(page) == "SELECT flux FROM xray"


def test_a_shared_link_gives_its_query(site, page):
    query = "SELECT 'é' FROM xray WHERE name LIKE '%ab%10'"
    for link in quote(query), query:
        write(page, "SELECT 1")
        page.evaluate(f"location.hash = {link!r}")
        wait_for(lambda: query_of(page) == query)
        write(page, "SELECT 2")
        load(page, f"{site[0].url}/#{link}")
        assert query_of(page) == query


def test_it_fits_a_phone(page):
    page.call(
        "Emulation.setDeviceMetricsOverride",
        width=360,
        height=700,
        deviceScaleFactor=2,
        mobile=True,
    )
    run(page, "SELECT * FROM optical o, xray x WHERE XMATCH(o, x) < 3")
    page.click("#help summary")
    widths = page.evaluate("[document.documentElement.scrollWidth, plan.naturalWidth - plan.width]")
    page.call("Emulation.clearDeviceMetricsOverride")
    assert widths == [360, 0]


def test_markup_stays_text_and_ids_stay_exact(page):
    assert run(page, "SELECT * FROM odd") == [str(2**63 - 1), MARKUP]
    assert page.texts("#rows th")[1] == MARKUP and f'"{MARKUP}"' in page.texts("nav code")
    write(page, f'SELECT "{MARKUP}!" FROM odd')
    assert MARKUP in page.wait_for("#diagnostics li")[0]
    assert page.texts("b, img:not(#plan)") == []


def test_the_grammars_diagrams_keep_their_size(site, tmp_path):
    adqlc("bnf", "--format=html", "-o", tmp_path / "bnf.html")
    page = site[1]
    page.call(
        "Emulation.setDeviceMetricsOverride",
        width=500,
        height=700,
        deviceScaleFactor=1,
        mobile=False,
    )
    page.call("Page.navigate", url=(tmp_path / "bnf.html").as_uri())
    page.wait_for("svg")
    sizes = (
        "[...document.querySelectorAll('svg')].map((s) => [s.clientWidth, s.width.baseVal.value])"
    )
    widths = page.evaluate(sizes)
    page.call("Emulation.clearDeviceMetricsOverride")
    assert max(widths)[0] > 500 and all(abs(shown - meant) < 1 for shown, meant in widths)
