import pytest

from support.program import adqlc
from support.sentences import Bnf


@pytest.fixture(scope="session")
def bnf():
    return Bnf(adqlc("bnf").stdout)


@pytest.fixture(scope="session")
def sentences(bnf):
    """Random queries, as lists of tokens, that between them use every rule."""
    made = bnf.sentences(500, seed=1)
    assert bnf.used == set(bnf.rules)
    return made
