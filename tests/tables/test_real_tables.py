"""Tables from real services are read as astropy reads them."""

import io
import re

import numpy as np
import pytest

from support.tables import read, read_with_astropy, rows_of

WHOLE = [
    "votables/gaia_v1.3_binary2.xml",
    "votables/gaia_v1.4_binary2.xml",
    "votables/gavo_v1.1_binary.xml",
    "votables/irsa_v1.0_tabledata.xml",
    "votables/ned_v1.1_tabledata.xml",
    "votables/obscore_v1.3_tabledata.xml",
    "votables/simbad_v1.3_binary_unicode.xml",
    "votables/vizier_v1.2_tabledata.xml",
    "catalogues/field1_2mass_psc.vot",
    "catalogues/field1_sdss_dr9.vot",
    "catalogues/field2_2mass.ecsv",
    "catalogues/field2_gaia.fits",
]
OVERFLOWING = [
    "votables/vizier_v1.4_binary_overflow.xml",
    "votables/vizier_v1.4_tabledata_overflow.xml",
]
FAILED = {
    "votables/gaia_v1.2_error.xml": "Cannot parse query",
    "votables/vizier_v1.4_error.xml": "not currently reachable",
}


def test_no_file_is_left_out(shared):
    found = [*shared.glob("votables/*"), *shared.glob("catalogues/*")]
    assert {str(path.relative_to(shared)) for path in found} == {*WHOLE, *OVERFLOWING, *FAILED}


def comparable(value, column):
    """astropy strips text, and holds a REAL in single precision."""
    if isinstance(value, str):
        return value.strip() or None
    return float(np.float32(value)) if value and column["type"] == "REAL" else value


def as_astropy_reads(path):
    if path.suffix not in (".xml", ".vot"):
        return read_with_astropy(path)
    # astropy 5.2 takes "7*" for a fixed size, and before VOTable 1.3 an empty integer for 0.
    document = re.sub(rb'arraysize="\d+\*"', b'arraysize="*"', path.read_bytes())
    document = re.sub(rb'(<VOTABLE[^>]* version=)"[^"]*"', rb'\1"1.3"', document)
    return read_with_astropy(io.BytesIO(document), format="votable", use_names_over_ids=True)


@pytest.mark.parametrize("name", WHOLE + OVERFLOWING)
def test_rows_equal_astropys(shared, name):
    expected = as_astropy_reads(shared / name)
    answer = read(shared / name, "--allow-truncated")

    assert answer.names == expected.colnames
    assert ("truncated-input" in answer.codes) == (name in OVERFLOWING)
    assert [column.get("ucd") for column in answer.columns] == [
        column.meta.get("ucd") for column in expected.itercols()
    ]
    ours, theirs = (
        [tuple(map(comparable, row, answer.columns)) for row in rows]
        for rows in (answer.rows, rows_of(expected))
    )
    assert ours == theirs and ours


@pytest.mark.parametrize("name", OVERFLOWING)
def test_an_overflow_is_refused(adqlc, shared, tmp_path, name):
    table, output = f"t={shared / name}", tmp_path / "out.csv"
    refused = adqlc("run", "-t", table, "-o", output, "SELECT TOP 1 * FROM t", status=1)
    assert refused.codes == ["truncated-table"] and not output.exists()


@pytest.mark.parametrize("name", FAILED)
def test_a_services_error_is_shown(adqlc, shared, name):
    refused = adqlc("run", "-t", f"t={shared / name}", "SELECT * FROM t", status=1)
    assert refused.codes == ["error-votable"] and FAILED[name] in refused.stderr


@pytest.mark.parametrize(
    "name, facts",
    [
        ("gaia_v1.4_binary2.xml", ["ICRS", "ref_epoch"]),
        ("irsa_v1.0_tabledata.xml", ["FK5", "COOSYS"]),
        ("vizier_v1.2_tabledata.xml", ["GALACTIC"]),
    ],
)
def test_frames_and_epochs_are_found(adqlc, shared, name, facts):
    shown = adqlc("schema", "-t", f"t={shared / 'votables' / name}").stdout
    assert all(fact in shown for fact in facts)
