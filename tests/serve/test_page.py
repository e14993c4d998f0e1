"""The page, in a real browser."""

import shutil

import pytest

from support.browser import browser
from support.service import example_tables, serving
from support.sessions import wait_for

MARKUP = "<img src=x onerror=alert(1)><b>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    folder = tmp_path_factory.mktemp("page")
    (folder / "odd.csv").write_text(f"id,{MARKUP}\n{2**63 - 1},{MARKUP}\n")
    with serving(*example_tables("optical", "xray"), f"-todd={folder}/odd.csv") as service:
        with browser(folder / "profile") as page:
            yield service, page


@pytest.fixture
def page(site):
    service, page = site
    page.call("Page.navigate", url="about:blank")
    page.call("Page.navigate", url=service.url)
    page.wait_for("#dialect option")
    return page


def run(page, query):
    page.retype("#query", query)
    page.click("#run")
    return page.wait_for("#rows td")


def test_tables_can_be_browsed(page):
    assert page.texts("summary")[:3] == ["optical", "xray", "odd"]
    page.retype("#filter", "flux")
    assert page.texts("details:not([hidden]) summary") == ["xray"]


def test_a_mistake_is_underlined_as_it_is_typed(page):
    page.retype("#query", "SELECT 'é' AS e, paralax FROM optical")
    assert page.wait_for("mark.error") == ["paralax"]
    assert "did you mean parallax" in page.texts("#diagnostics li")[0]


def test_rows_plot_sql_and_plan(page):
    run(page, "SELECT o.ra, o.dec, x.flux FROM optical o, xray x WHERE XMATCH(o, x) < 3")
    count = int(page.texts("#status")[0].split()[0])
    assert len(page.texts("#sky circle")) == len(page.texts("#rows tr")) - 1 == count > 50
    assert {"postgres", "mysql", "sqlserver", "sybase"} <= set(page.texts("#dialect option"))
    page.evaluate("dialect.value = 'mysql'; dialect.onchange()")
    assert "`optical`" in page.texts("#sql")[0]
    wait_for(lambda: page.evaluate("plan.naturalWidth"))


def test_markup_stays_text_and_ids_stay_exact(page):
    assert run(page, "SELECT * FROM odd") == [str(2**63 - 1), MARKUP]
    assert page.texts("#rows th")[1] == MARKUP and f'"{MARKUP}"' in page.texts("nav code")
    page.retype("#query", f'SELECT "{MARKUP}!" FROM odd')
    assert MARKUP in page.wait_for("#diagnostics li")[0]
    assert page.texts("b, img:not(#plan)") == []
