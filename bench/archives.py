"""Matches a list against a TAP service that limits its uploads, beside STILTS's tapskymatch."""

import os
from pathlib import Path

from common import COMPARISON, catalogue, check_same, compare, options, print_heading, work_folder

from support.program import ADQLC, adqlc
from support.service import serving

BLOCK = 50_000
MATCH = (
    "SELECT m.id, s.id FROM mine m JOIN A:survey s ON DISTANCE(m.ra, m.dec, s.ra, s.dec) < 1.0/3600"
)


def pairs_in(path: Path) -> int:
    with path.open() as file:
        return sum(1 for _ in file) - 1


def main() -> None:
    given = options(__doc__).parse_args()
    os.environ["ADQLC_CACHE_SECONDS"] = "0"
    with work_folder(given.keep) as folder:
        # The survey is the larger, or it would be cheaper to fetch it whole.
        rows = 4 * given.rows
        survey, mine = folder / "survey.parquet", folder / "mine.csv"
        adqlc("run", f"-ta={catalogue(folder, 'a', rows)}", "-o", survey, "SELECT * FROM a")
        some = f"SELECT TOP {given.rows} * FROM b"
        adqlc("run", f"-tb={catalogue(folder, 'b', rows)}", "-o", mine, some)
        ours, theirs = folder / "ours.csv", folder / "theirs.csv"
        with serving(f"-tsurvey={survey}") as service:
            url = f"{service.url}/tap"
            stilts = (
                f"stilts tapskymatch tapurl={url} taptable=survey taplon=ra taplat=dec tapcols=id"
                f" in={mine} inlon=ra inlat=dec sr={1 / 3600} find=all"
                f" blocksize={BLOCK} out={theirs}"
            )
            commands = {
                "adqlc": [
                    ADQLC,
                    "run",
                    f"--archive=A=tap+{url}",
                    f"-tmine={mine}",
                    "-o",
                    str(ours),
                    MATCH,
                ],
                "STILTS": stilts.split(),
            }
            print_heading(COMPARISON)
            compare(f"{given.rows:,} against {rows:,}", commands, given.repeats)
        check_same({path.name: pairs_in(path) for path in (ours, theirs)})
        print(f"{pairs_in(ours):,} pairs")


if __name__ == "__main__":
    main()
