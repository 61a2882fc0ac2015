"""A plan or a quick task, as the engine works on it."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import structs

from surefoot.base.text import digest, one_line
from surefoot.base.work import Work
from surefoot.config.settings import Settings
from surefoot.engine import standing, terms
from surefoot.engine.iteration import Iteration
from surefoot.evidence import toolchain
from surefoot.evidence.events import Criterion, Toolchain
from surefoot.evidence.events.terms import Termed
from surefoot.planning import verify
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan, Task, shared_files
from surefoot.planning.verify import Verification
from surefoot.review import qa
from surefoot.review.qa import Planned


@dataclass(frozen=True)
class Part:
    """One checkpoint, or the tasks between two of them."""

    tasks: Sequence[Task] = ()

    @property
    def checkpoint(self) -> Task | None:
        return self.tasks[0] if self.tasks and self.tasks[0].checkpoint else None


class Entry(NamedTuple):
    """What a unit has of the queue's entry that it stands for."""

    slug: str
    text: str
    is_active: bool = True
    paths: Sequence[str] = ()
    """The files that it names."""
    obstacle: str = ""
    """What it is blocked by, if this iteration will not remove that."""


@dataclass(frozen=True)
class Unit:
    id: str
    title: str
    text: str
    digest: str
    summary_path: str
    plan: Plan | None = None
    decisions: str = ""
    needs: Sequence[str] = ()
    parts: Sequence[Part] = (Part(),)
    verifications: Sequence[Verification] = ()
    outside: Literal["claimed", "skipped"] | None = None
    """Settled by the documents, with no work of Surefoot's."""
    is_adopted: bool = False
    """A person has given their word that it shipped."""
    qa: Planned = Planned()  # noqa: RUF009
    toolchain: Toolchain | None = None
    range: Work | None = None
    """Commits that are under review. The unit's own work is only their fixes."""
    stage: str = ""
    """In a queue, the stage in which it is built."""
    entry: Entry | None = None
    """None for a stage's own instructions."""
    terms: Termed = terms.NONE
    """Those of the quick task that it is, or is a plan of."""
    chain: int = 0
    """The length of the longest row of plans that wait for it, one behind the other."""

    @property
    def is_instructions(self) -> bool:
        return bool(self.stage) and self.entry is None

    @property
    def footprint(self) -> Sequence[str]:
        """Two units that share any of these files are not built side by side."""
        return self.entry.paths if self.entry else self.files

    def whole(self, work: Work) -> Work:
        """What a reviewer sees."""
        return (self.range if work.is_empty else Work(self.range.base, work.commit)) if self.range else work

    @property
    def files(self) -> Sequence[str]:
        return self.plan.files if self.plan else ()

    def is_last_work(self, part: int) -> bool:
        return all(later.checkpoint for later in self.parts[part + 1 :])

    def commands(self, part: int | None = None) -> list[str]:
        """The checks that gate the whole plan, or the parts up to this one."""
        final = [item for item in self.verifications if item.kind == "final"]
        is_midway = part is not None and not self.is_last_work(part)
        if part is not None and is_midway:
            numbers = {task.number for earlier in self.parts[: part + 1] for task in earlier.tasks}
            final = [item for item in final if item.task in numbers]
        return list(dict.fromkeys([*(item.text for item in final), *(() if is_midway else self.terms.checks)]))


def of_task(iteration: Iteration) -> Unit:
    history = iteration.history
    text = history.amended.task if history.amended else history.subject
    if history.amended:
        corrections = "\n".join(f"{number}. {each}" for number, each in enumerate(history.amended.corrections, 1))
        text += f"\n\nHaving seen the work, the person corrected this. The last word counts:\n{corrections}"
    record = "" if history.snapshot else f"{standing.task_folder(iteration)}/SUMMARY.md"
    title = one_line(iteration.ledger.public(history.subject), 66)
    unit = Unit(standing.task_id(iteration), title, text, digest(history.subject), record, qa=qa.of_task(text))
    return replace(unit, terms=terms.of(iteration))


def on_terms(plans: list[Unit], iteration: Iteration | None) -> list[Unit]:
    """A task's own checks may need all of its plans. So they, and its files, go to one that waits for the others."""
    if iteration is None or (given := terms.of(iteration)) is terms.NONE:
        return plans
    counted = [unit for unit in plans if unit.outside != "skipped"]
    needed = {name for unit in counted for name in unit.needs}
    last = max((unit.id for unit in counted if unit.id not in needed), default="")
    others = [unit.id for unit in counted if unit.id != last] if given.checks or given.files else []
    return [
        replace(unit, terms=given, needs=list(dict.fromkeys([*unit.needs, *others])))
        if unit.id == last
        else replace(unit, terms=structs.replace(given, checks=[], files=[]))
        for unit in plans
    ]


def with_chains(plans: Sequence[Unit]) -> list[Unit]:
    """Of two that share a file the later counts as waiting, so that it never overtakes the earlier."""
    later: list[Unit] = []
    for unit in reversed(plans):
        waiting = (each for each in later if unit.id in each.needs or shared_files(unit.files, each.files))
        later.append(replace(unit, chain=max((each.chain + 1 for each in waiting), default=0)))
    return later[::-1]


def of_range(iteration: Iteration, span: Work) -> Unit:
    text = f"Mend what a review found in the commits {span.base[:12]}..{span.commit[:12]}."
    return Unit(f"review-{iteration.uid[:6]}", "Fix what the review found", text, digest(text), "", range=span)


def criteria(phase: Phase) -> list[Criterion]:
    """The roadmap's; or else what the plans say must be true; or else the goal."""
    blocks = (plan.head.values().get("must_haves") for plan in phase.counted)
    listed = (block.get("truths") for block in blocks if isinstance(block, dict))
    truths = [each for items in listed if isinstance(items, list) for each in items if isinstance(each, str)]
    goal = [text] if (text := phase.entry.value("goal")) and not text.startswith("[") else []
    texts = dict.fromkeys(one_line(each, 600) for each in phase.entry.criteria or truths or goal)
    return [Criterion(f"C{number}", text, "unknown") for number, text in enumerate(texts, 1)]


def of_plan(phase: Phase, plan: Plan, needs: Sequence[str], now: standing.PlanStanding, root: Path) -> Unit:
    groups = itertools.groupby(plan.tasks, key=lambda task: task.number if task.checkpoint else None)
    return Unit(
        id=plan.id,
        title=plan.title,
        text=plan.body,
        digest=phase.digest(plan),
        summary_path=phase.summary_path(plan),
        plan=plan,
        decisions=phase.context.settled_as_told,
        needs=needs,
        parts=[Part(list(tasks)) for _, tasks in groups] or [Part()],
        qa=qa.of_plan(plan),
        toolchain=toolchain.of_plan(plan),
        is_adopted=bool((summary := phase.summary(plan)) and summary.adopted_by),
        verifications=verify.sort(plan, root),
        outside="skipped"
        if now.status == "skipped"
        else "claimed"
        if now.status == "done" and not now.landed
        else None,
    )


def of_phase(now: standing.PhaseStanding, root: Path) -> list[Unit]:
    """For checking, so in no order."""
    plans = [of_plan(now.phase, plan, (), its, root) for plan, its in zip(now.phase.plans, now.plans, strict=True)]
    return on_terms(plans, now.iteration)


def demanded(settings: Settings, units: Iterable[Unit]) -> str:
    commands = {command for unit in units if unit.outside != "skipped" for command in unit.commands()}
    return digest(*sorted(commands | {check.run for check in settings.project_checks.values()}))
