"""A folder or a pattern of like files is one table, and FILE#PART is one table of several."""

import pytest
from astropy.io import fits, votable
from astropy.table import Table

from support.peers import with_pyarrow
from support.tables import read

ALL = "SELECT * FROM t"


@pytest.fixture(params=["csv", "parquet", "fits"])
def save(adqlc, tmp_path, request):
    """Writes CSV text to a file of each format in turn."""

    def write(name, text):
        path = tmp_path / f"{name}.{request.param}"
        path.parent.mkdir(parents=True, exist_ok=True)
        adqlc("run", "-tt=-", "-o", path, ALL, stdin=text)

    return write


def test_files_come_in_the_order_of_their_names(save, tmp_path):
    for number in 10, 2, 1:
        save(f"part-{number}", f"n\n{number}\n")
    for name in "_SUCCESS", ".part-1.crc", "README.md":
        (tmp_path / name).write_text("not a table")
    assert read(tmp_path).rows == read(tmp_path / "*").rows == [(1,), (2,), (10,)]
    assert read(tmp_path / "part-?.*").rows == [(1,), (2,)]


def test_columns_are_lined_up_by_name_and_widened(save, tmp_path):
    save("a", "id,mag,name\n1,12,x\n")
    save("b", f"NAME,id,mag\ny,{2**62 + 1},0.5\n")
    assert read(tmp_path).rows == [(1, 12.0, "x"), (2**62 + 1, 0.5, "y")]


def test_folders_named_key_equals_value_give_columns(adqlc, save, tmp_path):
    save("band=g/night=7/part", "n\n1\n")
    save("band=r%2Fi/night=12/part", "n\n2\n")
    assert read(tmp_path).rows == [(1, "g", 7), (2, "r/i", 12)]
    assert adqlc("run", f"-tt={tmp_path}", "SELECT n FROM t WHERE night > 9").stdout == "n\n2\n"


def test_a_key_has_one_type_for_all_its_folders(save, tmp_path):
    save("month=09/z=2/part", "n\n1\n")
    save("month=10/z=0.5/part", "n\n2\n")
    save("month=11/z=__HIVE_DEFAULT_PARTITION__/part", "n\n3\n")
    assert read(tmp_path).rows == [(1, "09", 2.0), (2, "10", 0.5), (3, "11", None)]


def test_long_integers_are_not_rounded_to_suit_other_files(adqlc, save, tmp_path):
    save("a", f"n\n{2**62 + 1}\n")
    save("b", "n\n0.5\n")
    assert adqlc("run", f"-tt={tmp_path}", ALL, status=1).codes == ["unlike-files"]


@pytest.mark.parametrize(
    "other, cause",
    [
        ("id\n1\n", "no column mag"),
        ("id,mag,err\n1,2,3\n", "extra column err"),
        ("id,mag\nx,2\n", "column id has the type"),
    ],
)
def test_unlike_files(adqlc, save, tmp_path, other, cause):
    save("first", "id,mag\n1,2\n")
    save("second", other)
    failed = adqlc("run", f"-tt={tmp_path}", ALL, status=1)
    assert failed.codes == ["unlike-files"] and not failed.stdout
    assert all(words in failed.stderr for words in ("first.", "second.", cause))


def test_files_in_other_units_are_unlike(adqlc, tmp_path):
    for unit in "deg", "rad":
        Table({"ra": [1.0]}, units=[unit]).write(tmp_path / f"{unit}.fits")
    assert "unit 'rad', not 'deg'" in adqlc("run", f"-tt={tmp_path}", ALL, status=1).stderr


def test_more_files_than_a_process_may_open(adqlc, tmp_path):
    script = """
        import pyarrow.dataset
        table = pa.table({"n": np.arange(3000), "pixel": np.arange(3000) % 1500})
        pq.write_to_dataset(table, ".", ["pixel"], max_partitions=2000)
    """
    with_pyarrow(script, tmp_path)
    assert sorted(read(tmp_path).rows) == [(n, n % 1500) for n in range(3000)]


@pytest.fixture
def several(tmp_path):
    tables = {"STARS": Table({"n": [1]}), "GALAXIES": Table({"n": [2]})}
    units = [fits.BinTableHDU(table, name=name) for name, table in tables.items()]
    fits.HDUList([fits.PrimaryHDU(), *units]).writeto(tmp_path / "t.fits")
    document = votable.from_table(tables["STARS"])
    document.resources[0].tables.append(votable.from_table(tables["GALAXIES"]).get_first_table())
    for table, name in zip(document.iter_tables(), tables):
        table.name = name
    document.to_xml(str(tmp_path / "t.vot"))
    return tmp_path


@pytest.mark.parametrize("name", ["t.fits", "t.vot"])
def test_one_table_of_several(several, name):
    for part, value in {"1": 1, "2": 2, "STARS": 1, "galaxies": 2}.items():
        answer = read(several / f"{name}#{part}")
        assert (answer.rows, answer.codes) == ([(value,)], [])


@pytest.mark.parametrize("name", ["t.fits#0", "t.fits#3", "t.fits#QSO", "t.vot#3", "t.csv#2"])
def test_a_table_that_the_file_lacks(adqlc, several, name):
    (several / "t.csv").write_text("n\n1\n")
    assert adqlc("run", f"-tt={several / name}", ALL, status=1).codes == ["no-such-table"]


def test_a_file_whose_name_has_such_marks_is_only_a_file(tmp_path):
    for name in "t#2", "t[1].csv", "t*":
        (tmp_path / name).write_text(f"name\n{name}\n")
        assert read(tmp_path / name).rows == [(name,)]
