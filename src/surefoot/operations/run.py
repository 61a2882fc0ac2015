"""Planned phases, from their plans to the branch."""

from surefoot.base.errors import BadInput, Refused, SurefootError
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.config import settings
from surefoot.engine import routes, standing, units
from surefoot.engine.history import History
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.standing import PhaseStanding
from surefoot.engine.units import Unit
from surefoot.evidence.events import PlanBegun
from surefoot.operations import overview, report
from surefoot.operations.session import Session
from surefoot.planning import graph, ids
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project


def run(session: Session, wanted: str | None) -> None:
    """One phase, or each remaining one in turn for as long as they have plans."""
    project = Project(session.repo)
    if wanted is not None:
        _run_phase(session, project.require(wanted), project)
        return
    if not project.phases:
        project.require_workstream()
        remedy = 'write a roadmap and a plan, or give a task with `surefoot do "..."`'
        raise Refused(
            "no-roadmap", f"there is no phase to run: {project.roadmap.path} is missing or names none", remedy
        )
    for phase in project.phases:
        if phase.in_backlog or _standing(session, phase).is_over:
            continue
        if session.phases and not phase.plans:
            session.display.notice(f"phase {phase.id} is next, and has no plan yet")
            return
        try:
            _run_phase(session, phase, project)
        except SurefootError as error:
            if not session.phases:
                raise
            session.error = error
        if session.error or session.questions:
            return
    if not session.phases:
        session.display.notice("every phase is complete")


def verify(session: Session, phase: Phase) -> None:
    """Run the checks of a phase whose plans are all carried out, by whomever. It calls no agent and lands nothing."""
    now = _standing(session, phase)
    if now.iteration:
        session.resume(now.iteration, f"phase {phase.id}")
    session.verify(
        now.iteration or session.open(routes.PHASE, phase.folder or ""), units.of_phase(now, session.repo.root), phase
    )


def commands_that_verify(repo: Repository, phase: Phase) -> list[str]:
    now = standing.of_phase(
        repo, phase, standing.Iterations(repo, load_all(repo)), standing.View(require_evidence=True)
    )
    config = settings.load(repo)
    own = (
        command for unit in units.of_phase(now, repo.root) if unit.outside != "skipped" for command in unit.commands()
    )
    return list(dict.fromkeys([*filter(None, [config.setup]), *own, *(c.run for c in config.project_checks.values())]))


def _standing(session: Session, phase: Phase, just_ran: Iteration | None = None) -> PhaseStanding:
    view = standing.View(session.settings.workflow.require_evidence, just_ran=just_ran)
    return standing.of_phase(
        session.repo, phase.afresh(same_plans=True), standing.Iterations(session.repo, session.iterations), view
    )


def _run_phase(session: Session, phase: Phase, project: Project) -> None:
    before = _standing(session, phase)
    if before.is_over:
        on_their_word = before.evidence == "claimed" and phase.entry.ticked
        why = ", as it is ticked in the roadmap; untick it to have it built" if on_their_word else ""
        session.display.notice(f"phase {phase.id} is already {before.status}{why}")
        _report(session, before)
        return
    if phase.folder is None or not phase.plans:
        folder = phase.folder or project.new_folder(phase.id, phase.name)
        raise Refused(
            "unplanned", f"phase {phase.id} has no plan", f"write one as {folder}/{ids.padded(phase.id)}-01-PLAN.md"
        )

    order = graph.resolve(phase, project)
    _require_outside_dependencies(session, order)
    plans = sorted(zip(phase.plans, before.plans, strict=True), key=lambda pair: pair[0].wave)
    work = [units.of_plan(phase, plan, order.needs[plan.id], now, session.repo.root) for plan, now in plans]
    if empty := next((unit.plan for unit in work if unit.plan and not (unit.outside or unit.plan.text.strip())), None):
        raise BadInput("empty-plan", "the plan is empty", "write it, or delete the file", path=empty.path)
    if before.iteration:
        session.resume(before.iteration, f"phase {phase.id}")
    host = session.prepare(renders_progress=True)
    iteration = before.iteration or session.open(routes.PHASE, phase.folder)
    for unit, (_, now) in zip(work, plans, strict=True):
        if now.lost:
            session.display.notice(f"{unit.id} landed once, but its summary is not in this checkout; it is built again")
            iteration.record(PlanBegun(unit.id, unit.digest))
        if now.status not in ("done", "skipped"):
            _preview(session, unit)
    session.drive(iteration, work, phase, host)
    _report(session, _standing(session, phase, just_ran=iteration))


def _require_outside_dependencies(session: Session, order: graph.Graph) -> None:
    for outside in order.outside:
        other = _standing(session, outside.phase)
        needed = [plan for plan in other.plans if outside.plan is None or plan.id == outside.plan.id]
        if not other.is_over and not (needed and all(plan.status in ("done", "skipped") for plan in needed)):
            name = outside.plan.id if outside.plan else f"phase {outside.phase.id}"
            raise Refused(
                "dependency-not-done",
                f"depends_on names {name}, which is not done",
                f"surefoot run {outside.phase.id}",
                path=outside.dependant.path,
                line=outside.dependant.head.line("depends_on"),
            )


def _preview(session: Session, unit: Unit) -> None:
    """Say which of the plan's <verify> blocks will not gate it, before any token is spent."""
    notice = session.display.notice
    for item in unit.verifications:
        if item.kind != "final":
            notice(f"{unit.id} task {item.task}: <verify> is {item.kind} ({item.reason}): {one_line(item.text, 70)}")
    if unit.verifications and unit.verifications[-1].kind == "intermediate":
        notice(f"{unit.id} ends on failing tests, which cannot land; join it with the plan that makes them pass")
    if not (unit.commands() or session.settings.checks):
        notice(f"{unit.id} has no usable check, so you will be asked to accept its result yourself")


def _report(session: Session, now: PhaseStanding) -> None:
    history = now.iteration.history if now.iteration else History(target=session.branch)
    session.phases.append(report.PhaseReport(now.phase.id, now.phase.entry.name, now.status))
    for plan, its in zip(now.phase.plans, now.plans, strict=True):
        session.plans.append(report.of_plan(its, plan.title, history.target, history.plans[plan.id]))
    if now.iteration:
        session.questions += [overview.question_of(now.iteration, question) for question in now.questions]
