"""What is decided about each worktree, branch and ref."""

from typing import Literal, NamedTuple

Kind = Literal["worktree", "pool", "branch", "ref"]
Ground = Literal["ancestor", "squash-equivalent", "content-on-base", "idle"]
Reason = Literal[
    "running",
    "current",
    "protected",
    "checked-out",
    "unfinished",
    "unstarted",
    "unproven",
    "reverted",
    "loose-commits",
    "locked",
    "operation",
    "dirty",
    "untracked",
    "ignored",
    "hidden-changes",
    "nested-repository",
    "active",
    "agent-work",
    "unreadable",
    "refused",
    "missing",
]


class Proof(NamedTuple):
    reason: Ground
    message: str


class Hold(NamedTuple):
    reason: Reason
    message: str


Verdict = Proof | Hold


class Retired(NamedTuple):
    kind: Kind
    name: str
    tip: str
    proof: Ground
    message: str
    restore: str


class Held(NamedTuple):
    kind: Kind
    name: str
    tip: str | None
    reason: Reason
    message: str
