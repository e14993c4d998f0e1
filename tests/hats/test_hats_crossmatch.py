"""`adqlc crossmatch` over catalogues, and with a folder as its store."""

import resource
import shutil
import signal
import subprocess
import time

import pytest
from support.catalogues import in_order, partitions_of, write_hats
from support.program import ADQLC, adqlc, batch

APART = "DISTANCE(a.ra, a.dec, b.ra, b.dec)"
ITEMS = "SELECT a.id AS a_id, b.id AS b_id, a.mag, b.name FROM"
PAIRS = f"{ITEMS} a JOIN b ON {APART} < 5.0 / 3600"


class FolderJoin:
    def __init__(self, folder, first, second):
        self.folder = folder
        self.sources = [f"--table=a={first}", f"--table=b={second}"]
        self.options = [*self.sources, "--store", folder / "store"]

    def plan(self, query, *options):
        into = ["--into=ab", "-o", self.folder, "--sigma=a=err", "--sigma=b=err"]
        adqlc("crossmatch", "plan", *self.options, *into, *options, query)

    def arguments(self, step):
        return ["crossmatch", "run", *self.options, self.folder / f"{step}.xml"]

    def run(self, step, *options, status=0):
        return adqlc(*self.arguments(step), *options, status=status)

    def rows(self, columns="match_id, a_id, b_id, mag, name"):
        query = f"SELECT {columns} FROM t"
        return in_order(batch("run", [query], "-t", f"t={self.folder}/store/ab")[0].rows)

    def tables(self):
        return {path.name for path in (self.folder / "store").iterdir() if path.is_dir()}


def in_one_piece(surveys, query):
    tables = [f"--table={name}={surveys}/{name}.csv" for name in "ab"]
    return in_order(batch("run", [query], *tables, "--sigma=a=err", "--sigma=b=err")[0].rows)


@pytest.mark.parametrize(
    "first, second, query, by_partition",
    [
        ("a", "b", PAIRS, 2),
        ("a", "b_bare", f"{ITEMS} a LEFT JOIN b ON {APART} < 0.01 BEST BY {APART}", 2),
        ("a", "b", f"{ITEMS} a, b WHERE {APART} < (a.err + b.err) / 1000 AND b.mag < 15", 2),
        ("a", "b", f"{PAIRS} WHERE DISTANCE(a.ra, a.dec, 45, 0) < 20", 2),
        ("a.csv", "b", PAIRS, 1),
        ("a.csv", "b.csv", f"{PAIRS} WHERE a.mag < 0", 0),
    ],
)
def test_join_reduce_and_expand(surveys, tmp_path, first, second, query, by_partition):
    join = FolderJoin(tmp_path, surveys / first, surveys / second)
    join.plan(query, "--partition-rows=1500")
    assert (tmp_path / "join.xml").read_text().count('fetch="by-tile"') == by_partition
    assert join.run("join").codes == []
    assert join.rows("a_id, b_id, mag, name") == in_one_piece(surveys, query)
    joined = join.rows()
    join.run("reduce")
    assert join.tables() == {"ab_index"}
    assert join.run("expand").codes == []
    assert join.rows() == joined and join.tables() == {"ab", "ab_index"}


def test_later_queries_are_answered_from_the_index(surveys, tmp_path):
    join = FolderJoin(tmp_path, surveys / "a", surveys / "b")
    join.options += ["--release=a=1", "--release=b=1"]
    join.plan(PAIRS)
    join.run("join")
    join.run("reduce")
    narrower = PAIRS.replace("5.0", "2.0")
    assert "join-index" in adqlc("run", *join.options, "--explain", narrower).stderr
    assert in_order(batch("run", [narrower], *join.options)[0].rows) == in_one_piece(
        surveys, narrower
    )


def test_an_edited_plan(surveys, tmp_path):
    join = FolderJoin(tmp_path, surveys / "a", surveys / "b")
    query = f"{PAIRS} WHERE a.mag < 17"
    join.plan(query, "--tiles=20")
    plan = tmp_path / "join.xml"
    plan.write_text(plan.read_text().replace("&lt; 17", "&lt; 13"))
    assert join.run("join").codes == []
    assert join.rows("a_id, b_id, mag, name") == in_one_piece(surveys, query.replace("17", "13"))


def test_a_catalogue_that_has_changed_is_refused(surveys, tmp_path):
    join = FolderJoin(tmp_path, shutil.copytree(surveys / "a", tmp_path / "a"), surveys / "b")
    join.plan(PAIRS)
    lost = partitions_of(tmp_path / "a")[3]
    lost.unlink()
    assert str(lost) in join.run("join", status=1).stderr
    write_hats(surveys / "a.csv", tmp_path / "a", 300, "SELECT * FROM t WHERE id > 10000")
    assert join.run("join", status=1).codes == ["input-changed"]


def test_a_key_that_repeats_is_found_before_the_table_is_dropped(surveys, tmp_path):
    join = FolderJoin(tmp_path, surveys / "a", surveys / "b")
    join.plan(PAIRS, "--key=a=err")
    join.run("join")
    assert join.run("reduce", status=1).codes == ["no-key"] and join.tables() == {"ab"}


def limit_file_size():
    """A write past the limit then fails, as on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


@pytest.mark.parametrize("mishap", ["kill", "full disk"])
def test_a_resumed_join_gives_the_same_table(surveys, tmp_path, mishap):
    join = FolderJoin(tmp_path, surveys / "a", surveys / "b")
    join.plan(PAIRS.replace("5.0", "400.0"), "--tiles=100")
    join.run("join")
    whole = join.rows()
    shutil.rmtree(tmp_path / "store")

    command = [ADQLC, *join.arguments("join")]
    if mishap == "kill":
        with subprocess.Popen(command) as process:
            while len(list(tmp_path.glob("store/ab_joining/*"))) < 10:
                assert process.poll() is None
                time.sleep(0.002)
            process.send_signal(signal.SIGSTOP)
            rival = join.run("join", status=1)
            process.kill()
        assert "another crossmatch is writing" in rival.stderr
        sorted(tmp_path.glob("store/ab_joining/part*"))[1].unlink()  # Its tile is done again.
    else:
        failed = subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, text=True)
        assert failed.returncode == 1 and "error[write-failed]" in failed.stderr
    assert join.tables() == {"ab_joining"}
    assert "from an earlier run" in join.run("join", "--jobs=1").stdout
    assert join.rows() == whole


def test_a_file_is_not_taken_for_a_folder(surveys, tmp_path):
    join = FolderJoin(tmp_path, surveys / "a", surveys / "b")
    join.plan(PAIRS)
    (tmp_path / "store").write_text("mine")
    assert join.run("join", status=1).codes == ["bad-store"]
