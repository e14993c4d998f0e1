"""What the module raises, and warns of."""

import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import Any

from ._core import Diagnostic, Reply


class AdqlError(Exception):
    """The query, an input or an engine is at fault. `diagnostics` says where and why."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()):
        super().__init__(message)
        self.diagnostics = list(diagnostics)

    def __reduce__(self) -> tuple[Any, ...]:
        """The message alone passes between processes: a Diagnostic cannot be pickled."""
        return type(self), self.args


class AdqlWarning(UserWarning):
    """Something about a query that did not stop it."""


def as_utf8(text: str | bytes, what: str) -> str:
    try:
        return (text if isinstance(text, bytes) else text.encode()).decode()
    except UnicodeError as error:
        raise AdqlError(f"{what} is not UTF-8: {error}") from None


def _depth_of_caller() -> int:
    """A warning should point at the user's own line."""
    depth = 1
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__package__") == __package__:
        depth, frame = depth + 1, frame.f_back
    return depth


def checked(reply: Reply, query: str = "") -> Reply:
    """Raises the reply's errors, and issues its warnings."""
    diagnostics = reply.diagnostics
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise AdqlError("".join(d.render(query) for d in diagnostics).rstrip(), diagnostics)
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(diagnostic.render(query).rstrip(), AdqlWarning, _depth_of_caller())
    return reply
