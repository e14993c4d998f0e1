"""What each family of services declares, and what it refuses."""

import re
from dataclasses import dataclass

from support.tap_doubles.sql import calls

GEOMETRY = (
    "POINT CIRCLE BOX POLYGON REGION CONTAINS INTERSECTS DISTANCE AREA CENTROID COORD1 COORD2"
)
CADC_LOGGING = "vos://cadc.nrc.ca~vospace/CADC/std/Logging#control-1.0"
COLUMNS = ("id", "ra", "dec", "mag", "err", "band")


def matching(pattern, reason):
    return lambda query: reason if re.search(pattern, query, re.I) else None


def not_one_region(query):
    """Qserv would run it, but on every row of the survey."""
    regions = [c for c in calls(query, "CONTAINS") if not re.search(r"[a-z]\.", c[1], re.I)]
    is_under_or = re.search(r"\bOR (1 = )?CONTAINS|CONTAINS\([^A-Z]*POINT.*\)\)( = 1)? OR\b", query)
    return "a full scan" if len(regions) > 1 or (regions and is_under_or) else None


def key_not_selected(query):
    items = query.split(" FROM ")[0]
    for keys in re.findall(r"(?:ORDER|GROUP) BY (.*?)(?= ORDER BY| HAVING|$)", query):
        for key in re.sub(" DESC", "", keys).split(", "):
            if "(" in key or not re.search(rf"(?<![\w.(]){re.escape(key)}\b(?![.)])", items):
                return f"{key} is not selected"


def distance_in_outer_join(query):
    is_outer = re.search(r"(LEFT|RIGHT|FULL) JOIN.*(DISTANCE|CONTAINS)\(", query)
    return "an outer join by distance" if is_outer else None


def upload_in_circle(query):
    """ESA's manual warns that this order can be slower by orders of magnitude."""
    is_slow = any("w.lon" in circle for _, circle in calls(query, "CONTAINS"))
    return "the upload belongs in POINT" if is_slow else None


ADQL_2_0 = (matching(r"\b(WITH|CAST|OFFSET|COALESCE|CASE|UNION|EXCEPT)\b", "not ADQL 2.0"),)
OPENCADC = ADQL_2_0 + (
    matching(r'(FROM|JOIN) [\w.]*"', "the table does not exist"),
    matching(r"(FROM|JOIN) \( ?SELECT", "sub-select not supported in FROM clause"),
    matching(r"\bEXISTS\b", "a column is not in the nearest FROM"),
)


@dataclass(frozen=True)
class Family:
    """Its limits are far lower than the real ones, so that small tables pass them."""

    table: str
    columns: tuple = COLUMNS  # Its names for COLUMNS.
    address: str = "https://archive.example/tap"  # What its capabilities say.
    standard: str = ""  # The identifier of one more capability.
    version: str = "2.0"
    geometry: str = GEOMETRY
    refusals: tuple = ADQL_2_0
    most_rows: int = 0
    most_bytes: int = 0
    undeclared_limit: int = 0
    upload_rows: int = 0
    upload_bytes: int = 0
    declares_upload_limit: bool = True
    binary: bool = False  # It reads and declares BINARY2.
    lists_columns: bool = True
    redirects_results: bool = False
    queries_a_second: int = 0


FAMILIES = {
    "Gaia": Family(
        "gaiadr3.gaia_source",
        ("source_id", "ra", "dec", "phot_g_mean_mag", "pos_error", "band"),
        address="https://gea.esac.esa.int/tap-server/tap",
        version="2.1",
        geometry="",
        refusals=(upload_in_circle,),
        most_rows=5000,
        upload_rows=1000,
        declares_upload_limit=False,
        binary=True,
    ),
    "VizieR": Family(
        '"II/246/out"',
        ('"2MASS"', "RAJ2000", "DEJ2000", '"B-V"', '"errMaj"', "Qflg"),
        address="http://tapvizier.cds.unistra.fr/TAPVizieR/tap",
        geometry="",
        refusals=ADQL_2_0 + (matching(r'\.errMaj|"RAJ2000"', "not as it is published"),),
        most_rows=5000,
        upload_bytes=150_000,
        lists_columns=False,
    ),
    "SIMBAD": Family(
        "basic",
        ("oid", "ra", "dec", "mag", "coo_err_maj", '"size"'),
        address="https://simbad.cds.unistra.fr/simbad/sim-tap",
        most_rows=7000,
        upload_rows=1000,
        queries_a_second=6,
    ),
    "IRSA": Family(
        "fp_psc",
        address="https://irsa.ipac.caltech.edu/TAP",
        geometry="POINT CIRCLE BOX POLYGON CONTAINS",
        refusals=ADQL_2_0 + (matching(r"DISTANCE\(|\( ?SELECT", "not supported"),),
        most_rows=5000,
        upload_rows=1000,
    ),
    "CADC": Family(
        "caom2.Catalogue",
        ("objID", "RA", "Dec", "mag", "posErr", "position"),
        standard=CADC_LOGGING,
        geometry=GEOMETRY.replace(" DISTANCE", ""),
        refusals=OPENCADC + (matching(r"DISTANCE\(", "DISTANCE not supported"),),
        most_bytes=600_000,
        upload_rows=1000,
        redirects_results=True,
    ),
    "Rubin": Family(
        "dp1.Object",
        ("objectId", "coord_ra", "coord_dec", "r_psfMag", "coord_Err", "refBand"),
        standard=CADC_LOGGING,
        geometry="POINT CIRCLE POLYGON CONTAINS DISTANCE",
        refusals=OPENCADC
        + (
            matching(r"\( ?SELECT", "Qserv takes no subquery"),
            matching('"', "double quotes make a string"),
            matching(r"\b(BOX|INTERSECTS)\(", "not supported"),
            matching(r"CIRCLE\('', [^,]*, [^,]*, [a-z]", "a radius must be a constant"),
            not_one_region,
            key_not_selected,
            distance_in_outer_join,
        ),
        most_bytes=600_000,
        upload_bytes=150_000,
        redirects_results=True,
    ),
    "DataLab": Family(
        "nsc_dr2.object",
        address="https://datalab.noirlab.edu/tap",
        refusals=ADQL_2_0
        + (
            matching(r"\b(POINT|CIRCLE|BOX|POLYGON)\(", "function point(...) does not exist"),
            matching(r"q3c_\w+\([^=]*\)( AND| OR|\)|$)", "a function is no condition"),
        ),
        most_rows=5000,
    ),
    "HEASARC": Family("rass2rxs", undeclared_limit=5000, upload_rows=1000),
    "Plain": Family(
        "cat.sources",
        geometry="",
        refusals=ADQL_2_0 + (matching(r"\b(POINT|q3c_\w+)\(", "no such function"),),
        most_rows=5000,
        upload_rows=1000,
    ),
}
