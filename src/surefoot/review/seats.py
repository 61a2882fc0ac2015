"""Which reviewers a change gets."""

from collections.abc import Sequence

from surefoot.evidence.events import Assessment

SKEPTIC, LENSES = "skeptic", ("correctness", "security", "performance")
BEHAVIOURAL = ("behaviour", "security")
"""The kinds of finding whose fix needs a regression test."""

_GRAVE = {"auth", "crypto", "secrets", "payments", "migrations", "contracts"}
_GUEST = "by-"


def is_grave(risk: Assessment) -> bool:
    """Then the reviewers are of the top tier, whatever the profile."""
    return not _GRAVE.isdisjoint(risk.domains)


def of(risk: Assessment, hosts: Sequence[str]) -> list[str]:
    return [*(LENSES if is_grave(risk) else [SKEPTIC]), *(_GUEST + host for host in hosts)]


def host_of(seat: str) -> str | None:
    return seat.removeprefix(_GUEST) if seat.startswith(_GUEST) else None
