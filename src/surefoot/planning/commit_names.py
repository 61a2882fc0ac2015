"""GSD names a commit for its plan: `feat(02-01): add the form`."""

import re
from typing import NamedTuple


class Name(NamedTuple):
    kind: str
    scope: str


def of(subject: str) -> Name | None:
    found = re.match(r"(\w++)\(([^()]++)\)!?:", subject)
    return found and Name(found[1], found[2])
