import shutil

import pytest
from support.catalogues import write_hats, write_surveys
from support.peers import with_lsdb


@pytest.fixture(scope="session")
def surveys(tmp_path_factory):
    """A folder with a.csv, b.csv and c.csv, and our catalogues of them, partitioned differently."""
    folder = tmp_path_factory.mktemp("surveys")
    write_surveys(folder)
    for name, most_rows in ("a", 300), ("b", 100), ("c", 700):
        write_hats(folder / f"{name}.csv", folder / name, most_rows)
    shutil.copytree(folder / "b", folder / "b_bare", ignore=shutil.ignore_patterns("margin"))
    return folder


@pytest.fixture(scope="session")
def lsdb_surveys(surveys):
    """The same folder, with LSDB's collections a_lsdb and b_lsdb too."""
    script = """
        for name, rows in ("a", 600), ("b", 350):
            frame = pd.read_csv(f"{name}.csv", float_precision="round_trip")
            made = lsdb.from_dataframe(frame, partition_rows=rows, margin_threshold=30)
            made.write_catalog(f"{name}_lsdb", catalog_name=name)
    """
    with_lsdb(script, surveys)
    return surveys
