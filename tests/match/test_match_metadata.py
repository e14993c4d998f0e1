"""Finding and setting positions, errors, frames, epochs and motions."""

import re

import pytest


def facts(adqlc, *arguments):
    """What `adqlc schema` shows under "matching", as {key: (value, origin)}."""
    section = adqlc("schema", *arguments).stdout.partition("matching")[2]
    return {m[1]: (m[2], m[3]) for m in re.finditer(r"^ +(\w+) +(.*?) +\((.*)\)$", section, re.M)}


def values(found):
    return {key: value for key, (value, _) in found.items() if key not in ("rows", "frame")}


GAIA = {
    "position": "ra,dec",
    "sigma": "ra_error,dec_error",
    "epoch": "ref_epoch",
    "motion": "pmra,pmdec",
    "motion_error": "pmra_error,pmdec_error",
}
PUBLISHED = [
    ("gaia_dr2", "gaiadr2.gaia_source", GAIA),
    ("cadc", "caom2.SIAv1", {"position": "position_center_ra,position_center_dec"}),
    ("cadc", "ivoa.ObsCore", {"position": "s_ra,s_dec"}),
    (
        "wfau_2mass",
        "twomass_psc",
        {"position": "ra,dec", "sigma": "err_maj,err_min", "epoch": "jdate"},
    ),
    # Its times count days from a start that it does not name, and it has no position.
    ("gaia_dr2", "gaiadr1.cepheid", {}),
    # Its positions are at J2000, and its column `epoch` is when they were observed.
    (
        "gavo",
        "usnob.data",
        {
            "position": "raj2000,dej2000",
            "sigma": "e_radeg,e_dedeg",
            "motion": "pmra,pmde",
            "motion_error": "e_pmra,e_pmde",
        },
    ),
]


@pytest.mark.parametrize("service, table, wanted", PUBLISHED, ids=[row[1] for row in PUBLISHED])
def test_published_tablesets(adqlc, shared, service, table, wanted):
    tableset = shared / "tablesets" / f"{service}_tables.xml"
    assert values(facts(adqlc, "--schema", tableset, table)) == wanted


def test_published_files(adqlc, shared):
    def of(path):
        return facts(adqlc, "-t", f"t={shared / path}")

    assert values(of("votables/gaia_v1.3_binary2.xml")) == GAIA
    assert of("catalogues/field1_sdss_dr9.vot")["position"] == ("RA_ICRS,DE_ICRS", "UCD")
    assert of("catalogues/field1_2mass_psc.vot")["sigma"] == ("errMaj,errMin", "column name")
    assert of("votables/vizier_v1.2_tabledata.xml")["frame"][0] == "GALACTIC"


@pytest.mark.parametrize(
    "a, b, pairs",
    [
        ("field1_sdss_dr9.vot", "field1_2mass_psc.vot", 1724),
        ("field2_gaia.fits", "field2_2mass.ecsv", 4164),
    ],
)
def test_real_catalogues_match_within_an_arcsecond(adqlc, shared, a, b, pairs):
    tables = ["-t", f"a={shared}/catalogues/{a}", "-t", f"b={shared}/catalogues/{b}"]
    query = "SELECT COUNT(*) FROM a, b WHERE XMATCH(a, b) < 4"
    found = adqlc("run", *tables, "--sigma", "a=0.15", "--sigma", "b=200mas", query)
    assert found.csv[1] == [str(pairs)]


def test_what_is_stated_replaces_what_was_found(adqlc, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(
        "RAJ2000,DEJ2000,GLON,GLAT,ra_error,dec_error,name\n1.5,2.5,3.5,4.5,1.0,1.0,x\n"
    )
    table = ["-t", f"t={path}"]
    found = facts(adqlc, *table)
    assert found["position"] == ("RAJ2000,DEJ2000", "column name")
    assert "sigma" not in found, "an error with no unit must not be guessed"

    found = facts(
        adqlc,
        *table,
        "--position",
        "t=glon,glat",
        "--sigma",
        "t=2arcmin",
        "--match",
        "t.epoch=J1991.25",
    )
    assert found["position"] == ("GLON,GLAT", "--position")
    assert found["frame"] == ("GALACTIC", "column name")
    assert found["sigma"] == ("120", "--sigma")
    assert found["epoch"] == ("1991.25", "--match")


@pytest.mark.parametrize(
    "setting, words",
    [
        ("sigma=0", "positive"),
        ("sigma=pos_er", "did you mean pos_err"),
        ("sigma=name", "not numbers"),
        ("sigma=mag", "does not fit"),
        ("position=ra", "LON,LAT"),
        ("frame=SUPERGALACTIC", "no such frame"),
        ("epoch=51544", "a year"),
        ("coverage=everywhere", "MOC"),
        ("colour=red", "no setting"),
    ],
)
def test_a_bad_setting(adqlc, setting, words):
    refused = adqlc(
        "schema", "--schema", "examples/tables.xml", "--match", f"optical.{setting}", status=1
    )
    assert refused.codes == ["bad-match-metadata"] and words in refused.stderr
