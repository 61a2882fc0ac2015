"""What the agents of a queue's stages return: choices, from which Surefoot makes the edits."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from surefoot.agents.results import Result
from surefoot.evidence.events import Choice

_Id = Annotated[str, Meta(description="As the brief gives it")]
_Slug = Annotated[str, Meta(description="An entry's name: lower-case letters, digits and hyphens")]
_Why = Annotated[str, Meta(description="The reason, in a sentence or two")]


class NewEntry(Struct):
    slug: _Slug
    text: Annotated[str, Meta(description="What is wrong or wanted, where, and how to tell that it is done")] = ""


class Pick(Struct):
    slug: _Slug
    section: Annotated[str, Meta(description="An active section. An entry that is active already needs none")] = ""
    text: Annotated[str, Meta(description="The body of a new entry, or a paragraph to add to an old one")] = ""
    blocked_by: Annotated[list[str], Meta(description="The entries that must be built before this one")] = []
    why: _Why = ""


class Reasoned(Struct):
    slug: _Slug
    why: _Why = ""


class GapFate(Struct):
    id: _Id
    action: Literal["fixed", "forward", "promote", "recurrence", "discard"]
    why: Annotated[str, Meta(description="What you found when you checked it; for `fixed`, with an anchor")] = ""
    slug: Annotated[str, Meta(description="The new entry for `promote`, and the owner for `recurrence`")] = ""
    terms: Annotated[list[str], Meta(description="For `discard`: words that a second filing would use")] = []
    overturns: Annotated[bool, Meta(description="The ground of the earlier discards that it matches is gone")] = False


class Intake(Result):
    gaps: Annotated[list[GapFate], Meta(description="One for each gap")] = []
    filed: Annotated[list[NewEntry], Meta(description="New entries for Deferred", max_length=100)] = []
    moot: Annotated[list[Reasoned], Meta(description="Deferred entries that are obsolete, each with an anchor")] = []


class Scope(Intake):
    name: Annotated[str, Meta(description="Of the iteration: lower-case letters, digits and hyphens")] = ""
    entries: Annotated[list[Pick], Meta(description="All that the iteration builds", max_length=40)] = []
    declined: Annotated[list[Reasoned], Meta(description="Recurring or active entries that are to wait")] = []


class Tested(Struct):
    id: _Id
    verdict: Literal["holds", "fails", "later"]
    why: Annotated[str, Meta(description="What shows it; with an anchor, if Surefoot ran no command for it")] = ""
    now: Annotated[str, Meta(description="For `fails`: what is true instead")] = ""


class Correction(Struct):
    slug: _Slug
    old: Annotated[str, Meta(description="Words that stand once in the entry")]
    new: Annotated[str, Meta(description="What takes their place")]


class Conflict(Choice, frozen=True):
    about: Annotated[str, Meta(description="The entry's slug or the amendment's path that the answer goes into")] = ""


class Alignment(Result):
    claims: Annotated[list[Tested], Meta(description="One for each claim that has an id")] = []
    corrections: Annotated[list[Correction], Meta(description="Of the active entries", max_length=100)] = []
    questions: Annotated[list[Conflict], Meta(description="What only a person can settle", max_length=6)] = []


class LessonFate(Struct):
    id: _Id
    action: Literal["rule", "task", "harvest", "discard"]
    target: Annotated[str, Meta(description="The file of a `rule`, the slug of a `task`, the tag of a `harvest`")] = ""
    text: Annotated[str, Meta(description="The words of a `rule`, or the reason for a `discard`")] = ""


class ValveFate(Struct):
    id: _Id
    slug: Annotated[str, Meta(description="For a used line: the entry that is to make the command pass")] = ""
    why: _Why = ""


class Audit(Struct):
    name: Annotated[str, Meta(description="The roster's `class`")]
    due: Annotated[bool, Meta(description="Whether its event has come, and you have swept")]
    why: Annotated[str, Meta(description="Why it is not due, or what the sweep found")] = ""
    read: Annotated[list[str], Meta(description="The files and folders that you swept")] = []
    hits: Annotated[int, Meta(description="How many candidates you weighed", ge=0)] = 0
    declined: Annotated[str, Meta(description="What you left unread, and why")] = ""


class Reading(Struct):
    path: str
    why: Annotated[str, Meta(description="What you found in it, and what becomes of that")] = ""


class Release(Struct):
    version: Annotated[str, Meta(description="`none`, a version that is released, or `deferred:VERSION`")]
    why: _Why = ""


class Closing(Intake):
    lessons: Annotated[list[LessonFate], Meta(description="One for each lesson")] = []
    valves: Annotated[list[ValveFate], Meta(description="One for each line of the valve")] = []
    audits: Annotated[list[Audit], Meta(description="One for each class of the roster")] = []
    surfaces: Annotated[list[Reading], Meta(description="One for each close surface")] = []
    release: Release | None = None
