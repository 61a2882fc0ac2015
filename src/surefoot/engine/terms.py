"""What a command that gives a quick task asks of it, beyond its words."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from pathspec import GitIgnoreSpec

from surefoot.agents.brief import Material
from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.git import Git
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Defect
from surefoot.evidence.events.terms import Kept, Termed

NONE = Termed()
_GUIDANCE = "Instructions for whoever plans or builds this task"


class Attachment(NamedTuple):
    title: str
    text: str
    source: str
    """Who wrote it, to complete "Data from ..."."""


@dataclass(frozen=True)
class Terms:
    """A task keeps those with which it began. Only the texts are renewed when it goes on."""

    key: str = ""
    """By which the task is found again, whatever its words. Once it has landed, it is not done a second time."""
    review: str = ""
    """Why it is reviewed whatever its risk, and even where reviews are switched off."""
    elevated: str = ""
    """Why its risk is elevated whatever its diff shows."""
    least_tier: int = 1
    """Of its executors and reviewers."""
    checks: Sequence[str] = ()
    """Commands that must pass beside the project's, even if they were red before."""
    may_run: Sequence[str] = ()
    """More commands that its executors are allowed."""
    attachments: Sequence[Attachment] = ()
    """Every agent on the task gets them as data."""
    guidance: str = ""
    """Every agent on the task gets it as orders."""
    only: Sequence[str] = ()
    """Patterns as in `.gitignore`. Changes to other paths are discarded."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """By path. The executor finds them committed, and they land with its work."""
    pins_files: bool = False
    """They land as they were given, whatever an executor does to them."""
    tries_files: bool = False
    """They are the first attempt, so an executor is called only if a check or a reviewer faults them."""
    findings: Sequence[Defect] = ()
    """Those of an audit, each of which its plans must mend."""
    follows: Iteration | None = None
    """An earlier task. What a person let stay red there, and is still red, is not asked about again."""

    def __post_init__(self) -> None:
        for path in self.files:
            parts = path.lower().split("/")
            if parts[0] in (PLANNING, ".surefoot") or not {"", ".", "..", ".git"}.isdisjoint(parts):
                remedy = f"name a path inside the project, and outside .git and {PLANNING}"
                raise BadInput("bad-path", f"a task cannot start with the file {path!r}", remedy)


def of(iteration: Iteration) -> Termed:
    facts = (event.fact for event in reversed(iteration.ledger.events) if event.type == Termed.type)
    return next((fact for fact in facts if isinstance(fact, Termed)), NONE)


def record(iteration: Iteration, terms: Terms) -> None:
    texts = (each for each in (Attachment(_GUIDANCE, terms.guidance, ""), *terms.attachments) if each.text.strip())
    given = Termed(
        key=terms.key,
        review=terms.review,
        elevated=terms.elevated,
        least_tier=terms.least_tier,
        checks=list(terms.checks),
        may_run=list(terms.may_run),
        only=list(terms.only),
        texts=[_keep(iteration, each.title, each.text.encode(errors="replace"), each.source) for each in texts],
        files=[_keep(iteration, path, data) for path, data in terms.files.items()],
        pins_files=terms.pins_files,
        tries_files=terms.tries_files,
        findings=list(terms.findings),
    )
    if (before := of(iteration)) is not NONE:
        given = replace(before, texts=given.texts or before.texts)
    if given != before:
        iteration.record(given)


def hand_on(landed: Iteration, correction: Iteration) -> None:
    """A correction is the person's own task, so no command finds it by a key. Files that may change have landed."""
    if (before := of(landed)) is not NONE:
        terms = replace(before, key="", findings=[], tries_files=False)
        terms = terms if terms.pins_files else replace(terms, files=[])
        for each in (*terms.texts, *terms.files):
            _keep(correction, each.name, _read(landed, each))
        correction.record(terms)


def material(iteration: Iteration) -> list[Material]:
    terms = of(iteration)
    texts = [Material(each.name, _read(iteration, each).decode(), "essential", each.source) for each in terms.texts]
    lists = {
        "The only paths that this task may change": terms.only,
        "Files that land as they are, whatever is done to them": [f.name for f in terms.files if terms.pins_files],
        "Commands that must pass when the whole task is done": terms.checks if iteration.history.is_promoted else [],
    }
    return [*texts, *(Material(title, "\n".join(lines), "essential") for title, lines in lists.items())]


def entries(git: Git, iteration: Iteration, files: Sequence[Kept], base: str) -> dict[str, trees.Entry]:
    """A plain file that `base` has keeps its mode."""
    given = {each.name: entry(git, each.name, _read(iteration, each)) for each in files}
    old = trees.entries(git, base, *given) if given else {}
    modes = {path: each.mode for path, each in old.items() if each.is_file}
    return {path: each._replace(mode=modes.get(path, each.mode)) for path, each in given.items()}


def entry(git: Git, path: str, data: bytes) -> trees.Entry:
    return trees.blob(git, data, "100755" if data.startswith(b"#!") else "100644", like=path)


def allows(terms: Termed, path: str) -> bool:
    is_given = any(each.name == path for each in terms.files)
    return not terms.only or is_given or GitIgnoreSpec.from_lines(terms.only).match_file(path)


def _place(iteration: Iteration, kept: Kept) -> Path:
    return iteration.papers / "terms" / kept.digest


def _keep(iteration: Iteration, name: str, data: bytes, source: str = "") -> Kept:
    kept = Kept(name, hashlib.sha256(data).hexdigest()[:16], source)
    write_atomic(_place(iteration, kept), data)
    return kept


def _read(iteration: Iteration, kept: Kept) -> bytes:
    if (data := read_if_present(_place(iteration, kept))) is None:
        message = f"{kept.name!r} was given with this task, and is no longer in {iteration.papers}"
        raise Refused("terms-lost", message, "run the command that gave the task, or give a new task")
    return data
