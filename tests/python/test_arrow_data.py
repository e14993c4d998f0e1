"""Tables enter and leave the Python module as Arrow data."""

from itertools import permutations

import pytest

from support.peers import with_pyarrow


@pytest.fixture
def run(tmp_path):
    return lambda script: with_pyarrow(f"import adqlc\nif True:{script}", tmp_path)


def test_every_type_comes_back(run):
    run(
        """
        from datetime import datetime
        given = pa.table({
            "flag": [True, None, False],
            "i16": pa.array([1, None, -2], pa.int16()),
            "i64": [2**62 + 1, None, -1],
            "u64": pa.array([2**64 - 1, None, 0], pa.uint64()),
            "f32": pa.array([0.1, None, np.inf], pa.float32()),
            "f64": [0.1, None, -1e300],
            "text": ["α", None, ""],
            "time": [datetime(2020, 1, 2, 3, 4, 5, 6), None, datetime(1900, 1, 1)],
            "list": [[1.5, 2.5], None, [3]],
        })
        for table in given, given[1:], given[:0], pa.concat_tables([given] * 2000)[5:]:
            result = pa.table(adqlc.run("SELECT * FROM t", {"t": table}, result="arrow"))
            result.validate(full=True)
            assert result.to_pydict() == table.to_pydict(), result
            assert result.schema.types[:3] == table.schema.types[:3]
        """
    )


def test_other_layouts_and_libraries(run):
    run(
        """
        import pandas
        from decimal import Decimal
        table = pa.table({
            "a": pa.array(["g", None]).dictionary_encode(),
            "b": pa.array(["a text of more than twelve bytes", "b"], pa.string_view()),
            "c": pa.array(["x", "y"], pa.large_string()),
            "d": pa.array([255, 0], pa.uint8()),
            "e": [Decimal("1.25"), None],
            "f": pa.array([1, 2], pa.date32()),
            "g": [np.nan, 1.0],
        })
        rows = adqlc.run("SELECT * FROM t", {"t": table}).as_array().tolist()
        assert rows == [
            ("g", "a text of more than twelve bytes", "x", 255, 1.25, "1970-01-02T00:00:00", None),
            (None, "b", "y", 0, None, "1970-01-03T00:00:00", 1.0),
        ], rows
        frame = pandas.DataFrame({"n": [3, 1, 2], "name": ["c", "a", "b"]})
        result = adqlc.run("SELECT name FROM t ORDER BY n", {"t": frame}, result="arrow")
        import polars
        assert polars.DataFrame(result)["name"].to_list() == ["a", "b", "c"]
        indexed = frame.set_index(pandas.RangeIndex(5, 8, name="id"))
        assert list(adqlc.run("SELECT id FROM t", {"t": indexed})["id"]) == [5, 6, 7]
        assert len(result) == 3 and pa.table(result)["name"].to_pylist() == ["a", "b", "c"]
        """
    )


def test_units_travel_with_the_fields(run):
    run(
        """
        from astropy.table import Table
        table = Table({"ra": [0.5]}, units=["rad"])
        arrow = pa.table(adqlc.run("SELECT * FROM t", {"t": table}, result="arrow"))
        assert arrow.schema.field("ra").metadata[b"unit"] == b"rad"
        assert adqlc.run("SELECT ra FROM t", {"t": arrow})["ra"].unit == "rad"
        """
    )


def test_a_column_that_is_not_used_is_not_touched(run):
    """Its memory may not be read, so reading it would end the process."""
    run(
        """
        import ctypes, mmap
        from astropy.table import Table
        closed = np.frombuffer(mmap.mmap(-1, 80_000))
        columns = {"n": np.arange(10_000), "closed": closed}
        tables = pa.table(columns), Table(columns, copy=False)
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(closed.ctypes.data), 80_000, 0) == 0
        for table in tables:
            assert adqlc.run("SELECT SUM(n) FROM t", {"t": table})[0][0] == 49_995_000
        """
    )


def test_a_stream_that_fails_is_an_error(run):
    run(
        """
        def batches():
            yield pa.record_batch({"n": [1]})
            raise ValueError("the source broke")
        stream = pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches())
        try:
            adqlc.run("SELECT * FROM t", {"t": stream})
        except adqlc.AdqlError as error:
            assert "the source broke" in str(error)
        else:
            raise AssertionError
        """
    )


def test_data_frames_go_in_and_come_out(run):
    run(
        """
        import pandas, polars, sys
        columns = {"id": [2**62 + 1, None], "name": ["a", "b"]}
        frames = pandas.DataFrame(columns, dtype=object), polars.DataFrame(columns)
        for frame in frames:
            as_pandas = adqlc.run("SELECT * FROM t", {"t": frame}, result="pandas")
            assert as_pandas["id"][0] == 2**62 + 1 and as_pandas["id"].isna().tolist() == [0, 1]
            assert adqlc.run("SELECT * FROM t", {"t": frame}, result="polars").equals(frames[1])
        sys.modules["pyarrow"] = None  # As if it were not installed.
        assert adqlc.run("SELECT MAX(id) FROM t", {"t": frames[0]})[0][0] == 2**62 + 1
        """
    )


def test_only_a_named_index_is_a_column(run):
    run(
        """
        import pandas
        frame = pandas.DataFrame({"id": [5, 6, 7, 8], "mag": [1.0, 1.0, 9.0, 1.0]})
        bright = frame[frame.mag < 2]
        for given in bright, bright.set_index("id"), bright.set_index("id", drop=False):
            table = adqlc.run("SELECT * FROM t", {"t": given})
            assert table.colnames == ["id", "mag"] and list(table["id"]) == [5, 6, 8]
        """
    )


def test_a_stream_that_is_left_does_not_hold_up_the_exit(run):
    run(
        """
        stream = adqlc.connect({"t": {"n": np.arange(1e5)}}).stream("SELECT a.n FROM t a, t b")
        assert len(next(stream)) > 0
        """
    )


@pytest.mark.parametrize("order", permutations(["adqlc", "pyarrow.parquet", "astropy.table"]))
def test_it_loads_beside_condas_libraries_in_any_order(order, tmp_path):
    script = f"""import {", ".join(order)}, pandas, scipy.spatial, sqlite3, ssl
assert adqlc.run("SELECT n + 1 FROM t", dict(t=pyarrow.table(dict(n=[1]))))[0][0] == 2"""
    with_pyarrow(script, tmp_path, preamble="")
