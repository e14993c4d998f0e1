"""fmt changes the layout and nothing else."""

import random
import re

from support.conformance import validation_queries
from support.trees import texts, trees


def check_stable(queries):
    tidy = texts("fmt", queries)
    assert trees(tidy) == trees(queries)
    for once, twice in zip(tidy, texts("fmt", tidy)):
        assert twice == once
    return tidy


def test_random_sentences_keep_their_tree(sentences):
    check_stable([" ".join(tokens) for tokens in sentences])


def test_comments_anywhere_are_kept_in_order(sentences):
    rng = random.Random(3)
    forms = [" -- note{}\n", "\n-- note{} 'x\r\n", " /* note{} */ ", "\n/* note{}\n  more */\n"]
    queries = [
        "".join(
            (rng.choice(forms).format(i) if rng.random() < 0.2 else " ") + token
            for i, token in enumerate(tokens + [""])
        )
        for tokens in sentences
    ]
    for query, tidy in zip(queries, check_stable(queries)):
        assert re.findall(r"note\d+", tidy) == re.findall(r"note\d+", query)


def test_standard_queries_stay_standard(shared):
    requests = validation_queries(shared / "conformance" / "ivoa")
    tidy = check_stable([request["query"] for request in requests if request["valid"]])
    assert texts("fmt", tidy, "--strict") == tidy


def test_layout(adqlc):
    query = """-- Bright stars with a partner.
        with near as (select id,ra,dec from stars where parallax>50)
        select top 5 n.id, -- the key
        case when mag<6 then 'visible' else 'faint' end class, ivo_hasword(note,'x')
        from near n left join planets p on p.host=n.id
        where 1=contains(point(n.ra,n.dec),circle(56.75,24.1167,1.5)) -- Pleiades
        and (p.mass between 0.5 and 2 or p.mass is null) and - -1!=2 order by 1 asc;"""
    assert adqlc("fmt", stdin=query).stdout == (
        "-- Bright stars with a partner.\n"
        "WITH near AS (SELECT id, ra, dec FROM stars WHERE parallax > 50)\n"
        "SELECT TOP 5\n"
        "  n.id, -- the key\n"
        "  CASE WHEN mag < 6 THEN 'visible' ELSE 'faint' END AS class,\n"
        "  ivo_hasword(note, 'x')\n"
        "FROM near AS n LEFT JOIN planets AS p ON p.host = n.id\n"
        "WHERE 1 = CONTAINS(POINT(n.ra, n.dec), CIRCLE(56.75, 24.1167, 1.5)) -- Pleiades\n"
        "  AND (p.mass BETWEEN 0.5 AND 2 OR p.mass IS NULL)\n"
        "  AND - -1 <> 2\n"
        "ORDER BY 1\n"
    )


def test_a_file_is_tidied_in_place_or_left_alone(adqlc, tmp_path):
    path = tmp_path / "q.adql"
    path.write_text("select a from t")
    adqlc("fmt", "-f", path, "-o", path)
    assert path.read_text() == "SELECT a\nFROM t\n"
    path.write_text("select from t")
    adqlc("fmt", "-f", path, "-o", path, status=1)
    assert path.read_text() == "select from t"
