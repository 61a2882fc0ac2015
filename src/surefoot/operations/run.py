"""Phases, from wherever they stand to the branch."""

from surefoot.base.errors import BadInput, Refused, SurefootError
from surefoot.base.repository import Repository
from surefoot.base.text import encodable, one_line
from surefoot.config import settings
from surefoot.engine import retry, routes, standing, units
from surefoot.engine.history import History
from surefoot.engine.iteration import load_all
from surefoot.engine.loop.dispatch import PLANS_EDITED
from surefoot.engine.standing import PhaseStanding
from surefoot.engine.units import Unit
from surefoot.engine.verifying import GAPS
from surefoot.evidence.events import PlanBegun
from surefoot.operations import plan as planning
from surefoot.operations import queue_run, report
from surefoot.operations.adopt.signs import Signs
from surefoot.operations.queue_status import OPEN
from surefoot.operations.session import Session
from surefoot.planning import graph
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.queue.project import Queue


def run(session: Session, wanted: str | None, first: str | None = None, last: str | None = None) -> None:
    """One phase, or each remaining one in turn."""
    project = Project(session.repo)
    if wanted is not None and not project.phases and Queue(project.disk).exists:
        remedy = f'`surefoot run` goes on with the open iteration, and `{OPEN} "objective"` opens one'
        raise BadInput("usage", f"this project has a queue, and no phase {one_line(wanted)}", remedy)
    if wanted is not None:
        _run_phase(session, project.require(wanted).id)
        return
    is_of_queue = (first, last) == (None, None) and Queue(project.disk).exists
    if is_of_queue and (not project.phases or queue_run.is_open(session)):
        queue_run.run(session)
        return
    if not project.phases:
        project.require_workstream()
        remedy = 'begin with `surefoot new "your idea"`, or give a task with `surefoot do "..."`'
        raise Refused(
            "no-roadmap", f"there is no phase to run: {project.roadmap.path} is missing or names none", remedy
        )
    chosen = _between(project, first, last)
    standings = {phase: _as_far_as_readable(session, phase) for phase in project.phases}
    Signs(project, list(standings.values())).require_none(standings[phase] for phase in chosen)
    for phase in chosen:
        if phase.in_backlog or _is_finished(session, phase):
            continue
        try:
            _run_phase(session, phase.id)
        except SurefootError as error:
            if not (session.phases or session.documents):
                raise
            session.error = error
        if session.error or session.is_waiting:
            return
    if not session.phases:
        session.display.notice("every phase is complete" if first is last is None else "these phases are complete")


def open_iteration(session: Session, objective: str) -> None:
    if not (queue := Queue(session.repo.disk)).exists:
        message = f"--open is for a queue project, and there is no {queue.state.path}"
        raise Refused("no-queue", message, "surefoot init --workflow queue")
    queue_run.run(session, opens=True, objective=encodable(objective).strip())


def _as_far_as_readable(session: Session, phase: Phase) -> PhaseStanding:
    """What is wrong with a phase's files is told when its turn comes."""
    try:
        return session.standing(phase)
    except BadInput:
        return standing.of_unreadable(phase)


def _is_finished(session: Session, phase: Phase) -> bool:
    now = _as_far_as_readable(session, phase)
    return now.is_over and not (now.iteration and "plan" in now.iteration.history.rounds)


def _between(project: Project, first: str | None, last: str | None) -> list[Phase]:
    start = project.phases.index(project.require(first)) if first is not None else 0
    end = project.phases.index(project.require(last)) if last is not None else len(project.phases)
    if start > end:
        raise BadInput("usage", f"phase {first} comes after phase {last}", "swap --from and --to")
    return project.phases[start : end + 1]


def _run_phase(session: Session, phase_id: str) -> None:
    """From the first stage with work left."""
    project = Project(session.repo)
    phase = project.require(phase_id)
    is_unplanned = not (phase.plans or session.standing(phase).is_over)
    is_planning = planning.is_open(session, phase, "plan")
    is_undiscussed = not (phase.context.is_discussed or is_planning or project.config.is_on("workflow.skip_discuss"))
    stages = (
        [planning.discuss] if planning.is_open(session, phase, "discuss") or (is_unplanned and is_undiscussed) else []
    )
    stages += [planning.plan] if is_unplanned or is_planning else []
    if stages:
        session.outfit.prepare(renders_progress=True)
    is_ready = all(stage(session, phase_id) for stage in stages)
    session.next, project = None, Project(session.repo) if stages else project
    if is_ready:
        build(session, project.require(phase_id), project)
        _close_gaps(session, phase_id)
    else:
        session.phases.append(
            report.PhaseReport(phase.id, phase.name, session.standing(project.require(phase_id)).status)
        )


def _close_gaps(session: Session, phase_id: str) -> None:
    """What the verify stage finds wanting is planned and built, a few times at most."""
    if not (session.error and session.error.code == GAPS):
        return
    known = session.standing(Project(session.repo).require(phase_id)).iteration
    if known is None or known.history.gap_rounds >= retry.GAP_ROUNDS:
        return
    if any(plan.was_skipped for plan in Project(session.repo).require(phase_id).all_plans):
        return  # The gap may be just what the person chose to leave out.
    session.display.notice(session.error.message)
    gaps, session.error = session.error, None
    del session.phases[-1], session.plans[len(session.plans) - len(Project(session.repo).require(phase_id).plans) :]
    before = known.history.gap_rounds
    if planning.plan(session, phase_id, for_gaps=True) and known.history.gap_rounds == before:
        session.error = gaps
    elif not (session.error or session.is_waiting):
        _run_phase(session, phase_id)


def verify(session: Session, phase: Phase) -> None:
    """Run the checks of a phase whose plans are all carried out, by whomever. It calls no agent and lands nothing."""
    now = session.standing(phase)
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
    shared = (check.run for check in config.project_checks.values() if check.when != "ci")
    return list(dict.fromkeys([*filter(None, [config.setup]), *own, *shared]))


def build(session: Session, phase: Phase, project: Project) -> None:
    """Of a phase, or of a task that goes by plans."""
    before = session.standing(phase)
    if before.is_over:
        on_their_word = before.evidence == "claimed" and phase.entry.ticked
        why = ", as it is ticked in the roadmap; untick it to have it built" if on_their_word else ""
        if phase.entry.mentions:
            session.display.notice(f"phase {phase.id} is already {before.status}{why}")
        report_on(session, before)
        return
    if phase.folder is None or not phase.plans:
        raise Refused("unplanned", "the task's plans are gone", "put them back, or add --again", path=phase.folder)

    order = graph.resolve(phase, project)
    _require_outside_dependencies(session, order)
    plans = sorted(zip(phase.plans, before.plans, strict=True), key=lambda pair: pair[0].wave)
    work = [units.of_plan(phase, plan, order.needs[plan.id], now, session.repo.root) for plan, now in plans]
    work = units.with_chains(units.on_terms(work, before.iteration))
    if empty := next((unit.plan for unit in work if unit.plan and not (unit.outside or unit.plan.text.strip())), None):
        raise BadInput("empty-plan", "the plan is empty", "write it, or delete the file", path=empty.path)
    if before.iteration:
        session.resume(before.iteration, f"phase {phase.id}")
    declared = [
        (plan.path, [*plan.files, *(name for task in plan.tasks for name in task.files)])
        for plan, now in plans
        if not now.is_over
    ]
    session.outfit.prepare(renders_progress=bool(phase.entry.mentions), plans=declared)
    iteration = before.iteration or session.open(routes.PHASE, phase.folder)
    for unit, (_, now) in zip(work, plans, strict=True):
        if now.lost:
            session.display.notice(f"{unit.id} landed once, but its summary is not in this checkout; it is built again")
            iteration.record(PlanBegun(unit.id, unit.digest))
        if not now.is_over:
            _preview(session, unit)
    done = session.drive(iteration, work, phase)
    if session.error and session.error.code == PLANS_EDITED:
        session.error, project = None, Project(session.repo)
        build(session, project.require(phase.id), project)
        return
    if done.is_set_aside or list(done.units.values()) != work:
        phase = Project(session.repo).listed(phase.id) or phase.afresh()
    report_on(session, session.standing(phase, just_ran=iteration))


def _require_outside_dependencies(session: Session, order: graph.Graph) -> None:
    for outside in order.outside:
        other = session.standing(outside.phase)
        needed = [plan for plan in other.plans if outside.plan is None or plan.id == outside.plan.id]
        if not other.is_over and not (needed and all(plan.is_over for plan in needed)):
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


def report_on(session: Session, now: PhaseStanding) -> None:
    history = now.iteration.history if now.iteration else History(target=session.branch)
    if not history.is_promoted:
        session.phases.append(report.PhaseReport(now.phase.id, now.phase.entry.name, now.status))
    for plan, its in zip(now.phase.plans, now.plans, strict=True):
        session.plans.append(report.of_plan(its, plan.title, history.target, history.plans[plan.id]))
    if now.iteration:
        session.leave_open(now.iteration, now.questions)
