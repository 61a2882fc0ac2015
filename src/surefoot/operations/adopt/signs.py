"""Which open phases have probably shipped. The ledger, and a person's word, each count for more than any sign."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from surefoot.base import workstreams
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.engine.standing import PhaseStanding
from surefoot.operations.adopt import phase_signs, plan_signs
from surefoot.operations.adopt.commits import Commits
from surefoot.operations.adopt.sign import Sign
from surefoot.planning import ids
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project


def is_unspoken_for(now: PhaseStanding) -> bool:
    return not now.iteration and _has_unspoken_plans(now)


def _has_unspoken_plans(now: PhaseStanding) -> bool:
    """Plans that Surefoot has only written may have been carried out by someone else since."""
    if now.is_over or now.phase.in_backlog:
        return False
    word, history = now.phase.entry.adoption, now.iteration and now.iteration.history
    is_in_hand = history and (history.rounds or "execute" in history.stamps)
    return not (is_in_hand or (word and word.says == "pending"))


class Signs:
    def __init__(self, project: Project, standings: Sequence[PhaseStanding]) -> None:
        """`standings` are those of all the project's phases, in order."""
        self._project, self._standings = project, standings
        self._place = {now.phase.key: number for number, now in enumerate(standings)}
        self._archives, self._commits = phase_signs.Archives(project), Commits(project.repo)
        self._own = cache(self._read_own)

    def of_phase(self, now: PhaseStanding) -> list[Sign]:
        if not is_unspoken_for(now):
            return []
        is_readable = now.status != "blocked"
        return [*self._own(now.phase), *self._overtaken(now), *(self._from_state(now.phase) if is_readable else ())]

    def of_plan(self, now: PhaseStanding, plan: Plan) -> list[Sign]:
        """Of one that is pending. A summary that says that the work was halted leaves no doubt."""
        phase = now.phase
        if not _has_unspoken_plans(now) or phase.summary(plan):
            return []
        return [
            *plan_signs.replaced(phase, plan),
            *plan_signs.shipped(self._project, phase, plan),
            *self._commits.signs(phase, plan, ids_recur=self._ids_recur),
        ]

    def doubt(self, now: PhaseStanding) -> str | None:
        """Why a run that nobody aimed at this phase must leave it alone."""
        if signs := self.of_phase(now):
            return signs[0].text
        plans = zip(now.phase.plans, now.plans, strict=True) if now.plans and _has_unspoken_plans(now) else ()
        pending = (plan for plan, its in plans if its.status == "pending")
        return next((f"plan {plan.id}: {sign.text}" for plan in pending for sign in self.of_plan(now, plan)), None)

    def require_none(self, chosen: Iterable[PhaseStanding]) -> None:
        if not (doubts := {now.phase.id: doubt for now in chosen if (doubt := self.doubt(now))}):
            return
        first = next(iter(doubts))
        subject = f"phases {listing(list(doubts), 8)} look" if len(doubts) > 1 else f"phase {first} looks"
        raise Refused(
            "looks-shipped",
            f"{subject} open, but may have shipped or been replaced already (phase {first}: {doubts[first]})",
            f"`{self.command}` shows the signs and records your word; `surefoot run {first}` builds it regardless",
        )

    @property
    def command(self) -> str:
        return f"surefoot adopt --ws {name}" if (name := self._project.workstream) else "surefoot adopt"

    def _read_own(self, phase: Phase) -> list[Sign]:
        signs = [*phase_signs.in_roadmap(phase), *self._archives.signs(phase)]
        try:
            return [*signs, *phase_signs.in_folder(phase)]
        except BadInput:  # `status` and `adopt` tell of it, and a run stops at it.
            return signs

    @cached_property
    def _ids_recur(self) -> bool:
        project = self._project
        has_history = project.milestones.shipped or any(each.shipped for each in project.roadmap.milestones)
        has_history = has_history or any(now.iteration for now in self._standings)  # Phases may have been renumbered.
        return bool(has_history or project.archived_folders or len(workstreams.names(project.disk)) > 1)

    @cached_property
    def _finished(self) -> list[Phase]:
        """By others than Surefoot, which builds a later phase first only when it is told to."""

        def is_finished(now: PhaseStanding) -> bool:
            own = self._own(now.phase) if is_unspoken_for(now) else ()
            is_said = any(sign.says == "shipped" and sign.weight == "stated" for sign in own)
            return is_said or (now.status in ("complete", "verifying") and not now.iteration)

        return [now.phase for now in self._standings if not now.phase.in_backlog and is_finished(now)]

    def _overtaken(self, now: PhaseStanding) -> Iterator[Sign]:
        phase = now.phase
        later = [each for each in self._finished if self._comes_after(each, phase)]
        if built_on := next((each for each in later if self._needs(each, phase)), None):
            yield Sign(f"phase {built_on.id} depends on it, and is finished", "inferred" if now.plans else "hint")
        elif following := next((each for each in later if self._presumes(each, phase)), None):
            yield Sign(f"the later phase {following.id} is finished", "inferred" if now.plans else "hint")

    def _from_state(self, phase: Phase) -> Iterator[Sign]:
        project = self._project
        at = project.listed(project.state.fact("current_phase"))
        if at is None or not (at.key == phase.key or self._comes_after(at, phase)):
            return
        there = self._standings[self._place[at.key]]
        if there.iteration or at.in_backlog:
            return
        yield from phase_signs.in_state(project, phase, at)
        # Planning ahead moves the position too.
        status = project.state.value("status") or project.state.fact("status")
        is_ahead = there.status == "planned" and re.match(r"(?i)ready to execute|plann", status)
        if at.key != phase.key and not is_ahead and (self._needs(at, phase) or self._presumes(at, phase)):
            yield Sign(f"STATE.md has moved on to phase {at.id}", "hint")

    def _comes_after(self, other: Phase, phase: Phase) -> bool:
        """A higher number may be that of an earlier milestone, and 2.1 may have interrupted 2."""
        if self._place[other.key] <= self._place[phase.key] or other.key.startswith(f"{phase.key}."):
            return False
        theirs, own = other.entry.milestone, phase.entry.milestone
        return ids.natural(theirs.version) >= ids.natural(own.version) if theirs and own else not other.shipped

    def _needs(self, later: Phase, phase: Phase) -> bool:
        """Directly or not."""
        seen, left = {later.key}, [later]
        while left and phase.key not in seen:
            needed = filter(None, map(self._project.listed, left.pop().entry.needs))
            fresh = [each for each in needed if each.key not in seen]
            seen.update(each.key for each in fresh)
            left += fresh
        return phase.key in seen

    @staticmethod
    def _presumes(later: Phase, phase: Phase) -> bool:
        """Where the roadmap names no dependencies, phases are built in order."""
        return not (later.entry.value("depends on") or phase_signs.is_inserted(phase))
