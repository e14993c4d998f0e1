"""Plans and federations as files."""

import re
import xml.etree.ElementTree as ET

import pytest

from support.federations import nodes, plan_of
from support.program import adqlc

QUERIES = [
    "SELECT m.ra, l.name AS \"<b> & 'x'\" FROM Large:u l, Small:t s, Medium:t x, Huge:t h"
    " WHERE XMATCH(l, s, x, !h INTO m) < 4 AND s.name <> ']]> <&\"\t\r\n'",
    "SELECT c.id FROM Closed:u c, Small:t s WHERE XMATCH(c, s) < 4 AND f(c.mag) > 0",
]
EXTRAS = ["--udf", "f(x REAL) -> REAL", "--destination", "postgresql://me:hunter2@out.invalid/db"]


@pytest.mark.parametrize("query", QUERIES)
def test_xml_round_trips(offline, query, tmp_path):
    saved = tmp_path / "plan.xml"
    adqlc("plan", *offline, *EXTRAS, "-o", saved, query)
    assert adqlc("plan", "--plan", saved).stdout == saved.read_bytes().decode()
    assert plan_of("", "--plan", saved) == plan_of(query, *offline, *EXTRAS)


@pytest.mark.parametrize("form", ["xml", "json", "text", "svg"])
def test_no_format_shows_a_password(offline, form):
    finished = adqlc("plan", *offline, *EXTRAS, "--explain", "--format", form, QUERIES[0])
    assert "Huge" in finished.stdout
    assert "hunter2" not in finished.stdout + finished.stderr


def test_the_drawing_has_a_card_for_each_node_and_no_stray_markup(offline):
    drawing = ET.fromstring(adqlc("plan", *offline, "--format", "svg", QUERIES[0]).stdout)
    cards = drawing.findall("{*}g")
    assert len(cards) == len(nodes(plan_of(QUERIES[0], *offline)))
    assert "<b>" in cards[0].findtext("{*}title")


def test_logs_reach_every_node_and_the_destination_only_the_last(offline):
    chain = nodes(plan_of(QUERIES[0], *offline, *EXTRAS, "--log", "file:more.log,debug"))
    assert all([log["level"] for log in node["logs"]] == ["warning", "debug"] for node in chain)
    assert ["destination" in node for node in chain] == [False] * (len(chain) - 1) + [True]


@pytest.mark.parametrize(
    "pattern, replacement, code",
    [
        ('<plan version="1"', '<plan version="2"', "xml-invalid"),
        ('basis="\\w+"', 'basis="hope"', "xml-invalid"),
        ("<node ", "<nod ", "xml-syntax"),
        ('type="BIGINT"', 'type="HUGE"', "bad-plan"),
        ("<plan ", '<!DOCTYPE plan [<!ENTITY e "x">]><plan ', "xml-syntax"),
    ],
)
def test_a_damaged_plan_is_refused_at_its_line(offline, pattern, replacement, code, tmp_path):
    text = adqlc("plan", *offline, "SELECT id FROM Small:t").stdout
    saved = tmp_path / "plan.xml"
    saved.write_text(re.sub(pattern, replacement, text, count=1))
    refused = adqlc("plan", "--plan", saved, status=1)
    assert refused.codes == [code]
    assert re.search(r"plan\.xml:\d+", refused.stderr)


@pytest.mark.parametrize(
    "body, code",
    [
        ('<archive name="A"/>', "bad-federation"),
        ('<archive name="A" dialect="db2"><replica url="sqlite:a"/></archive>', "unknown-dialect"),
        (
            '<archive name="A"><replica url="oracle://me:hunter2@x.invalid"/></archive>',
            "bad-federation",
        ),
        ('<archive name="A"><replica url="sqlite:a"/></archive>' * 2, "bad-federation"),
        ('<archive name="A" upload="no"><replica url="sqlite:a"/></archive>', "xml-invalid"),
        ('<archive name="A" row_limit="-1"><replica url="sqlite:a"/></archive>', "xml-invalid"),
    ],
)
def test_a_bad_federation_is_refused_at_its_line(body, code, tmp_path):
    path = tmp_path / "federation.xml"
    path.write_text(f'<federation version="1">\n{body}\n</federation>')
    refused = adqlc("plan", "--federation", path, "SELECT * FROM A:t", status=1)
    assert refused.codes == [code]
    assert "federation.xml:2" in refused.stderr and "hunter2" not in refused.stderr


def test_a_saved_plan_runs_from_another_folder(tmp_path):
    options = ["--federation", "examples/federation.xml", "SELECT COUNT(*) FROM XRay:sources"]
    adqlc("plan", "-o", tmp_path / "plan.xml", *options)
    assert adqlc("run", "--plan", "plan.xml", cwd=tmp_path).csv == adqlc("run", *options).csv
