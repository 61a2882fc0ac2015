"""One reason to think that work which looks open is not."""

import re
from typing import Literal, NamedTuple

Class = Literal["shipped", "pending", "superseded"]

REPLACED = re.compile(r"(?i)\b(?:superseded|replaced|obsoleted) by (?:phase |plan )?\W?\d|[-—–(*] ?superseded\W*+$")
"""As a remark on a phase or a plan. "Tokens are replaced by sessions" only says what the work is."""


class Sign(NamedTuple):
    text: str
    weight: Literal["stated", "inferred", "hint"] = "stated"
    """A document says so; or it follows from other work; or it is enough to ask, but not to go by."""
    says: Class = "shipped"
