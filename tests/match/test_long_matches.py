"""Matches of more tables than an engine can join at once."""

import numpy as np
from support.matches import COLUMNS, Source, assert_columns, match_columns, shifted, sigma_options

FRAMES = [f"f{i}" for i in range(200)]
STARS = [(359.99999, 10.0), (0.0, 90.0), (120.0, -45.0), (120.001, -45.0), (250.0, 0.0)]
SIGMA = 0.1
WRONG, LOST = 2, 4


def observations():
    """In frame 77 one star is missing, and another's place is taken by a neighbour."""
    random = np.random.default_rng(200)
    frames = [
        [
            Source(i, *shifted(star, *random.normal(0, SIGMA, 2)), SIGMA, float(1000 * i + frame))
            for i, star in enumerate(STARS)
        ]
        for frame in range(len(FRAMES))
    ]
    ra, dec = shifted(STARS[WRONG], 6.5 * SIGMA, 0)
    frames[77][WRONG] = frames[77][WRONG]._replace(ra=ra, dec=dec)
    del frames[77][LOST]
    return frames


def test_200_frames_and_a_wrong_member_that_only_worst_catches(engine):
    frames = observations()
    for name, rows in zip(FRAMES, frames):
        engine.create_table(name, COLUMNS, rows)
    listed = ", ".join(FRAMES)
    mags = ", ".join(f"{name}.mag" for name in FRAMES)
    (answer,) = engine.answers(
        [
            f"SELECT f199.id, {mags}, m.* FROM {listed}"
            f" WHERE XMATCH({listed} INTO m) < XMATCH_LIMIT(200, 0.997) ORDER BY 1"
        ],
        *sigma_options(FRAMES, SIGMA),
    )
    assert [row[0] for row in answer.rows] == [0, 1, 2, 3]
    for row in answer.rows:
        members = [frame[row[0]] for frame in frames]
        assert list(row[1:201]) == [member.mag for member in members]
        columns = dict(zip(answer.names[201:], row[201:]))
        assert_columns(columns, match_columns(members))
        assert (columns["worst"] > 5) == (row[0] == WRONG)


def test_the_script_grows_in_step_with_the_members(adqlc):
    def length(count):
        listed = ", ".join(FRAMES[:count])
        ids = ", ".join(f"{name}.id" for name in FRAMES[:count])
        query = f"SELECT {ids}, m.worst FROM {listed} WHERE XMATCH({listed} INTO m) < 25"
        return len(adqlc("translate", "-d", "sybase", *sigma_options(FRAMES, "err"), query).stdout)

    assert length(80) < 4.3 * length(20)
