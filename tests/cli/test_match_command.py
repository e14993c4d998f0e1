"""`adqlc match`, beside STILTS's tmatch2."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from astropy import units as u
from astropy.coordinates import SkyCoord
from astropy.table import Table

from support.program import adqlc

OPTICAL, XRAY = "examples/optical.csv", "examples/xray.csv"
JOINS = ["1and2", "all1", "all2", "1or2", "1not2", "2not1", "1xor2"]
MODES = [("all", join) for join in JOINS]
MODES += [("best1", join) for join in ("1and2", "all1", "1not2")]
MODES += [("best2", join) for join in ("1and2", "all2", "2not1")]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Two lists across longitude 0, in which many rows have rivals, and STILTS's matches."""
    folder, random = tmp_path_factory.mktemp("match"), np.random.default_rng(3)
    for name, count in ("one", 150), ("two", 120):
        ra, dec = random.uniform(-0.02, 0.02, (2, count))
        table = Table(
            {f"{name}_id": np.arange(count), "ra": ra % 360, "dec": dec + 30}, masked=True
        )
        table["dec"].mask[7] = True
        table.write(folder / f"{name}.csv")
    common = "in1=one.csv in2=two.csv matcher=sky params=8 progress=none".split()
    for find, join in MODES:
        command = ["stilts", "tmatch2", *common, "values1=ra dec", "values2=ra dec"]
        command += [f"find={find}", f"join={join}", f"out={find}_{join}.csv"]
        subprocess.run(command, cwd=folder, check=True)
    return folder


def ids_in(lines):
    header, *rows = lines
    places = [i for i, name in enumerate(header) if name.endswith("_id")]
    return sorted(tuple(row[i] for i in places) for row in rows)


@pytest.mark.parametrize("find, join", MODES)
def test_each_mode_gives_the_rows_of_tmatch2(crowded, find, join):
    options = ["--within=8arcsec", f"--find={find}", f"--join={join}"]
    run = adqlc("match", "one.csv", "two.csv", *options, cwd=crowded)
    theirs = (crowded / f"{find}_{join}.csv").read_text().splitlines()
    expected = ids_in([line.split(",") for line in theirs])
    assert ids_in(run.csv) == expected != []
    pairs = [row for row in expected if len(row) == 2 and all(row)]
    ones, twos = ({row[i] for row in pairs} for i in (0, 1))
    parts = [
        f"{len(pairs)} pairs: {len(ones)} of 150 rows of one, and {len(twos)} of 120 rows of two"
    ]
    parts = parts[: bool(pairs)] + [f"{len(expected) - len(pairs)} rows with no partner"]
    assert run.stderr == "; ".join(parts[:1] if join == "1and2" else parts) + "\n"


@pytest.mark.parametrize("join", JOINS)
def test_best_takes_the_nearest_pairs_whose_rows_are_free(crowded, join):
    """What tmatch2 calls best depends on the rows' order, so all its pairs are the oracle."""
    pairs, lone_ones, lone_twos = [], set(map(str, range(150))), set(map(str, range(120)))
    candidates = Table.read(crowded / "all_1and2.csv")
    candidates.sort("Separation")
    for one, two in candidates["one_id", "two_id"].iterrows():
        if str(one) in lone_ones and str(two) in lone_twos:
            pairs.append((str(one), str(two)))
            lone_ones.remove(str(one))
            lone_twos.remove(str(two))
    ones, twos = [(one, "") for one in lone_ones], [("", two) for two in lone_twos]
    expected = {
        "1and2": pairs,
        "all1": pairs + ones,
        "all2": pairs + twos,
        "1or2": pairs + ones + twos,
        "1not2": [row[:1] for row in ones],
        "2not1": [row[1:] for row in twos],
        "1xor2": ones + twos,
    }[join]
    options = ["--within=8arcsec", "--find=best", f"--join={join}"]
    run = adqlc("match", "one.csv", "two.csv", *options, cwd=crowded)
    assert ids_in(run.csv) == sorted(expected) and 0 < len(pairs) < len(candidates)


def test_columns_called_a_and_b(tmp_path):
    (tmp_path / "a.csv").write_text("ra,dec,a,b\n1,0,5,6\n")
    (tmp_path / "b.csv").write_text("ra,dec,a,b\n1,0.001,7,8\n")
    run = adqlc("match", "a.csv", "b.csv", "--within=5", cwd=tmp_path)
    assert run.csv[0][4:] == ["ra_2", "dec_2", "a_2", "b_2", "separation"]
    assert float(run.csv[1][-1]) == pytest.approx(3.6)


def test_names_in_another_letter_case_are_repeats(tmp_path):
    (tmp_path / "one.csv").write_text("ra,dec,b,B\n1,0,5,6\n")
    (tmp_path / "two.csv").write_text("RA,DEC\n1,0\n")
    for join in "1and2", "1or2":
        run = adqlc("match", "one.csv", "two.csv", "--within=5", f"--join={join}", cwd=tmp_path)
        assert run.csv[0] == ["ra", "dec", "b", "B", "RA_2", "DEC_2", "separation"]


def test_one_file_can_have_two_positions(tmp_path):
    (tmp_path / "t.csv").write_text("id,x,y,u,v\n1,1,0,2,0\n2,3,0,1,0\n")
    options = ["--within=5", "--position=a=x,y", "--position=b=u,v"]
    run = adqlc("match", "t.csv", "t.csv", *options, cwd=tmp_path)
    assert [(row[0], row[5]) for row in run.csv[1:]] == [("1", "2")]


def test_a_setting_that_could_be_for_either_table_is_refused(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("ra,dec\n1,0\n")
    options = ["--within=3sigma", "--sigma=a=1", "--sigma=b=2"]
    adqlc("match", "a.csv", "b.csv", *options, cwd=tmp_path)
    assert "either" in adqlc("match", "b.csv", "a.csv", *options, cwd=tmp_path, status=2).stderr
    adqlc("run", "-t", "a.csv", "--destination=sqlite:x.db", "SELECT * FROM a", cwd=tmp_path)
    itself = ["result", "result", "--db=sqlite:x.db"]
    assert "one table" in adqlc("match", *itself, *options, cwd=tmp_path, status=2).stderr


def test_twin_rows_that_each_choose_a_partner_count_as_two(tmp_path):
    (tmp_path / "twins.csv").write_text("ra,dec\n1,0\n1,0\n")
    (tmp_path / "one.csv").write_text("ra,dec\n1,0\n")
    run = adqlc("match", "twins.csv", "one.csv", "--within=5", "--find=best1", cwd=tmp_path)
    assert run.stderr == "2 pairs: 2 of 2 rows of twins, and 1 of 1 row of one\n"


def test_a_table_with_no_position_is_one_error(tmp_path):
    (tmp_path / "names.csv").write_text("name\nVega\n")
    run = adqlc("match", OPTICAL, tmp_path / "names.csv", "--within=5", "--find=best", status=1)
    assert run.codes == ["no-position"] and "no columns of names are known" in run.stderr


@pytest.mark.parametrize("radius", ["6", "0.1arcmin", "6000 mas"])
def test_a_radius_has_any_unit(radius):
    run = adqlc("match", OPTICAL, XRAY, "--within", radius)
    assert run.stderr == adqlc("match", OPTICAL, XRAY, "--within=6arcsec").stderr
    assert run.csv[0][-1] == "separation" and 5 < max(float(row[-1]) for row in run.csv[1:]) <= 6


def test_the_query_that_it_shows_gives_the_same():
    options = ["--within=3.5sigma", "--find=best", "--join=all1"]
    query = adqlc("match", XRAY, OPTICAL, *options, "--show-query").stdout
    ran = adqlc(
        "run", "-t", XRAY, "-t", OPTICAL, "--sigma=xray=pos_err", "--sigma=optical=0.1", query
    )
    matched = adqlc("match", XRAY, OPTICAL, *options, "--sigma=a=pos_err", "--sigma=optical=0.1")
    assert sorted(matched.csv) == sorted(ran.csv) and matched.csv[0][-2:] == [
        "separation",
        "sigmas",
    ]


def test_tables_of_archives_and_of_a_database(tmp_path):
    expected = sorted(adqlc("match", OPTICAL, XRAY, "--within=3").csv)
    url = f"sqlite:{tmp_path}/x.db"
    adqlc("run", "-t", XRAY, "--destination", url, "SELECT * FROM xray")
    for table, source in ("X:result", f"--archive=X={url}"), ("result", f"--db={url}"):
        run = adqlc("match", OPTICAL, table, source, "--within=3", "--position=b=ra,dec")
        assert sorted(row[:-1] for row in run.csv) == [row[:-1] for row in expected]
        assert run.stderr.endswith(f" rows of {table}\n")


def test_files_of_one_name(tmp_path):
    for folder, dec in ("old", 0), ("new", 0.001):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "2 stars.csv").write_text(f"ra,dec\n1,{dec}\n")
    for other, separation in ("new", 3.6), ("old", 0):
        run = adqlc("match", "old/2 stars.csv", f"{other}/2 stars.csv", "--within=5", cwd=tmp_path)
        assert float(run.csv[1][-1]) == pytest.approx(separation)


@pytest.mark.parametrize("rows, find", [(500, "best2"), (25_000, "all")])
def test_the_plot_shows_a_shift_even_across_frames(tmp_path, rows, find):
    random = np.random.default_rng(1)
    stars = SkyCoord(random.uniform(0, 360, rows), random.uniform(50, 80, rows), unit="deg")
    east, north = random.normal([0.6, -0.3], 0.05, (rows, 2)).T * u.arcsec
    moved = stars.spherical_offsets_by(east, north).galactic
    Table({"ra": stars.ra.deg, "dec": stars.dec.deg}).write(tmp_path / "a.fits")
    Table({"glon": moved.l.deg, "glat": moved.b.deg}).write(tmp_path / "b.fits")
    options = ["--within=2", "--match=a.frame=ICRS", "--plot=pairs.svg", f"--find={find}"]
    run = adqlc("match", "a.fits", "b.fits", *options, cwd=tmp_path)
    assert run.csv[0] == ["ra", "dec", "glon", "glat", "separation"]
    picture = ElementTree.parse(tmp_path / "pairs.svg").getroot()
    text = "".join(picture.itertext())
    shift = re.search(r"median (\S+) east, (\S+) north", text).groups()
    assert list(map(float, shift)) == pytest.approx([0.6, -0.3], abs=0.03)
    assert len(picture.findall(".//{*}circle")) == min(rows, 20_000)
    assert ("random sample" in text) == (rows > 20_000)


def test_a_plot_of_no_pairs(tmp_path):
    adqlc("match", OPTICAL, XRAY, "--within=1uas", "--plot", tmp_path / "none.svg")
    assert "0 pairs" in "".join(ElementTree.parse(tmp_path / "none.svg").getroot().itertext())


@pytest.mark.parametrize(
    "options, code",
    [
        ("--within=5kg", "bad-match"),
        ("--within=0", "bad-match"),
        ("--within=near", "bad-match"),
        ("--within=5 --find=best1 --join=all2", "bad-match"),
        ("--within=3sigma", "no-position-error"),
        ("--within=5 --plot=pairs.png", "usage"),
        ("--within=5 --plot=pairs.svg --join=1not2", "usage"),
        ("", "usage"),
    ],
)
def test_what_it_refuses(options, code):
    run = adqlc("match", OPTICAL, XRAY, *options.split(), status=2 if code == "usage" else 1)
    assert run.codes == [code] and run.stdout == ""
