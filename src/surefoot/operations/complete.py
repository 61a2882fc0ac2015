"""Completing a phase. Documents can say anything, so unless the project opts out this takes the ledger's word alone."""

from typing import NamedTuple

from surefoot.base.errors import Refused, listing
from surefoot.config import settings
from surefoot.engine import assurance, standing, units, verifying
from surefoot.engine.standing import PhaseStanding
from surefoot.evidence import code
from surefoot.evidence.events import Closed
from surefoot.operations import facts
from surefoot.planning import progress, requirements
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project
from surefoot.stages import closing

OPT_OUT = "to take documents at their word instead: surefoot config set workflow.require_evidence false"


class Completed(NamedTuple):
    id: str
    name: str
    evidence: str
    plans: int
    next: str | None
    warnings: list[str]


def standing_of(project: Project, phase: Phase) -> PhaseStanding:
    return facts.standings(project, [phase])[0]


def needs_evidence(project: Project) -> bool:
    return project.config["workflow.require_evidence"] is not False


def has_evidence(now: PhaseStanding) -> bool:
    return now.status == "complete" and now.evidence not in (None, "claimed")


def is_verified(project: Project, now: PhaseStanding) -> bool:
    """Whether this clone has seen the checks, as they are now, pass on the code as it is committed now."""
    history = now.iteration.history if now.iteration else None
    if not (history and history.verified) or history.unverified or standing.weakest(now.plans) == "claimed":
        return False
    asked = units.demanded(settings.of(project.config), units.of_phase(now, project.repo.root))
    tree, is_same = code.tree(project.repo.git, "HEAD"), history.verified.demanded in ("", asked)
    return not closing.doubt(history.verified, tree, is_own=history.verified_here, has_same_checks=is_same)


def require_carried_out(now: PhaseStanding) -> None:
    phase = now.phase
    if not phase.counted:
        remedy = f"write its plans, then `surefoot run {phase.id}`; or, {OPT_OUT}"
        raise Refused("unplanned", f"phase {phase.id} has no plan, so no summary or evidence either", remedy)
    if left := [plan.id for plan in now.plans if not plan.is_over]:
        message = f"phase {phase.id} has plans without a summary of finished work: {listing(left)}"
        raise Refused("plans-left", message, f"surefoot run {phase.id}")


def complete(draft: Draft, written: str, *, assume_verified: bool = False) -> Completed:
    """`assume_verified` is for the dry run of a command that would run the checks first."""
    phase = draft.require(written)
    now = standing_of(draft, phase)
    if phase.counted or needs_evidence(draft):
        require_carried_out(now)
    _require_no_doubt(draft, now)
    verified = not has_evidence(now) and is_verified(draft, now)
    if not has_evidence(now):
        _require_grounds(draft, phase, verified=verified or assume_verified)
    if verified and now.iteration and (proof := now.iteration.history.verified):
        for path, text in verifying.verdict(phase, proof).items():
            draft.disk.write(path, text.encode())
        facts.record(draft, now.iteration, Closed(proof.tree))

    following = progress.following(draft, phase)
    updates = progress.updates(draft, phase, progress.on_disk(phase, complete=True), f"Completed phase {phase.id}")
    if phase.entry.ticked and not _is_position(draft, phase):
        del updates[draft.state.path]
    progress.apply(draft, updates)
    evidence = standing.weakest(now.plans) if verified or has_evidence(now) else None
    return Completed(
        phase.id,
        phase.name,
        evidence or "claimed",
        len(phase.counted),
        following.id if following else None,
        _warnings(draft, phase),
    )


def _require_no_doubt(project: Project, now: PhaseStanding) -> None:
    history = now.iteration.history if now.iteration and not now.iteration.history.closed else None
    for stop in history.visits.stops() if history else ():
        if stop.visit.startswith(("execute", "verify")):
            message = f"{stop.hook} holds the phase at {stop.visit.rpartition(':')[0]}: {stop.reason}"
            raise Refused("gate-blocked", message, f"mend that, then `surefoot run {now.phase.id}`")
    tree = code.tree(project.repo.git, "HEAD") if history else ""
    if history and needs_evidence(project) and (left := assurance.doubts(history, tree)):
        message = f"not every criterion is met: {listing([f'{each.text!r} is {each.verdict}' for each in left], 3)}"
        raise Refused("not-verified", message, f"`surefoot verify {now.phase.id}` has them judged again")


def _is_position(project: Project, phase: Phase) -> bool:
    at = project.listed(project.state.fact("current_phase"))
    return at is None or at.key == phase.key


def _require_grounds(project: Project, phase: Phase, *, verified: bool) -> None:
    verdict = phase.verification
    if verdict.leaves_work and not (verified and verdict.is_ours):
        remedy = f"deal with what it lists, and have the phase verified again: surefoot verify {phase.id}"
        raise Refused("not-verified", f"the verification says {verdict.status}", remedy, path=verdict.path)
    if verified:
        return
    how = f"`surefoot phase complete {phase.id} --verify` runs the plans' checks and the project's"
    if needs_evidence(project):
        message = (
            f"phase {phase.id} has summaries, but no evidence: Surefoot has not seen its checks pass on the last commit"
        )
        raise Refused("no-evidence", message, f"{how}; or, {OPT_OUT}")
    if phase.verdict == "stale":
        raise Refused("not-verified", "it is stale: the files that it covers have changed", how, path=verdict.path)
    if verdict.status != "passed" and not (phase.counted and project.config["workflow.verifier"] is False):
        message = f"phase {phase.id} has no verification that says `status: passed`"
        raise Refused("not-verified", message, how, path=verdict.path if verdict.exists else None)


def _warnings(project: Project, phase: Phase) -> list[str]:
    empty = [f"{summary.path} is empty" for summary in phase.summaries.values() if not summary.text.strip()]
    named = requirements.named_in(phase.entry.value("requirements")) if project.requirements.exists else []
    unknown = [
        f"{name} is not in {project.requirements.path}"
        for name in named
        if name.upper() not in project.requirements.by_id
    ]
    return empty + unknown + [f"{uat.path} has open or failed tests" for uat in phase.uats if uat.is_open]
