"""TAP services on loopback that behave as the large archives' source and manuals say that they do.

SQLite and a few lines of trigonometry answer the queries, so nothing of adqlc's checks adqlc.
"""

from support.tap_doubles.families import FAMILIES
from support.tap_doubles.service import Refusal, tap_double

__all__ = ["FAMILIES", "Refusal", "tap_double"]
