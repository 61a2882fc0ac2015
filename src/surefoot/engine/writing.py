"""The steps of a round: an agent writes papers, the gates vet them, a person approves, and they are installed."""

import dataclasses
from collections.abc import Callable

from msgspec.structs import replace

from surefoot.agents.brief import OUTBOX, Material
from surefoot.agents.call import Call, Reply
from surefoot.agents.roles import ROLES
from surefoot.authoring import jobs, lookups, plans
from surefoot.authoring.desk import Desk, Verdict
from surefoot.authoring.papers import Papers
from surefoot.authoring.plans import ceremony, steering
from surefoot.authoring.stages import PREVIEWS, STAGES
from surefoot.base import change_records
from surefoot.base.errors import Interrupted
from surefoot.base.files import remove
from surefoot.base.text import digest
from surefoot.base.work import Work
from surefoot.engine import agent_step, publish, round_questions, standing, steps, terms, witnessing
from surefoot.engine.rounds import Round
from surefoot.engine.routes import QUICK
from surefoot.engine.run import Run
from surefoot.evidence.events import (
    AgentFinished,
    AgentStarted,
    Asked,
    Fact,
    Failure,
    Finding,
    Installed,
    Reverted,
    Vetted,
)
from surefoot.planning.project import Draft
from surefoot.workspace.interface import Workspace


def write(run: Run, step: steps.Write) -> None:
    assert run.cast is not None
    desk, round_ = _desk(run, step.stage, step.job), open_round(run, step.stage)
    role, logs = ROLES[jobs.role_of(step.job)], run.iteration.step_folder(step.id)
    is_weighty = desk.tier >= ceremony.PLAN_AND_ADR and step.job in ("plan", "brief")
    least_tier = 3 if is_weighty else terms.of(run.iteration).least_tier
    player = run.cast.player(role.name, reviewer=jobs.reviewer_of(step.job), least_tier=least_tier)
    earlier = Papers() if role.name == "plan-checker" else desk.papers(step.job)
    brief = lookups.briefed(desk, step.job, STAGES[step.stage].brief(desk, step.job), run.notify)
    brief = brief.extended(
        {"draft": sorted(earlier.files), "attempt": step.attempt}, feedback(round_, step.job, earlier)
    )
    with run.workspace(step.job) as workspace:
        workspace.checkout(desk.commit, to_read=True)
        grant = agent_step.reading_grant(run, workspace, web=role.web)
        text = agent_step.worded(run, brief, role, workspace, player.host)
        seconds = run.settings.agents.timeout_seconds
        request = Call(role, step.id, step.job, step.attempt, text, grant, player.route, seconds, logs)
        seen = Work(desk.commit, desk.commit)
        started = AgentStarted(
            step.job, step.id, role.name, player.host_name, seen, None, step.stage, player.route.model
        )
        files = {name: text.encode() for name, text in earlier.files.items()}
        agent_step.perform(
            run, player.host, request, started, workspace, lambda reply: keep(run, started, workspace, reply), files
        )


def feedback(round_: Round, name: str, earlier: Papers) -> list[Material]:
    """What a person has told the planner binds those who frame and judge the plans too."""
    job = round_.jobs[name]
    failure, remarks = job.last_failure, dict.fromkeys([*job.findings, *(round_.objections if name == "plan" else ())])
    notes = [*(round_.jobs["plan"].notes if name == "brief" or jobs.is_critic(name) else ()), *job.notes]
    findings = [f"- [{each.by}] {each.claim}" for each in remarks if each.blocks]
    findings += [f"- [{each.by}, advice only] {each.claim}" for each in remarks if not each.blocks]
    findings += [f"- {failure.reason}"] if failure and failure.kind == "agent" else []
    title = "Why the draft was sent back" if failure else "Remarks on the draft"
    asked = [f"The last agent asked: {failure.reason}"] if failure and failure.kind in ("blocked", "too-big") else []
    return [
        Material("The result that goes with the draft", earlier.proposal, "essential", "the agent before you"),
        Material(title, "\n".join(findings), "essential", "its reviewers"),
        Material("What the person in charge says", "\n\n".join([*asked, *notes]), "essential"),
    ]


def collect(run: Run, step: steps.Collect) -> None:
    started = open_round(run, step.stage).jobs[step.job].running
    assert started is not None
    with run.workspace(step.job) as workspace:
        keep(run, started, workspace, agent_step.reply_left(run, started))


def keep(
    run: Run, started: AgentStarted, workspace: Workspace, reply: Reply, keep_more: Callable[[], None] = lambda: None
) -> None:
    """The outbox and the result are kept. Whatever else the agent changed goes with the next checkout."""
    folder, outbox = run.iteration.papers / started.step, workspace.path / OUTBOX
    round_ = run.history.rounds.get(started.stage)
    earlier = run.iteration.papers / ((round_ and round_.jobs[started.plan].papers) or started.plan)
    if not folder.exists():  # `submit` takes the papers itself.
        Papers.take(outbox if outbox.is_dir() else earlier, folder)
    Papers.keep_result(folder, None if reply.problem else reply.result, earlier)
    keep_more()
    failure = Failure(*reply.problem) if reply.problem else None
    seconds = round(reply.seconds, 3)
    finished = AgentFinished(started.plan, started.step, started.work, seconds, reply.usage, reply.summary, failure)
    run.iteration.record(replace(finished, stopped=reply.stopped, stage=started.stage))
    workspace.take_back()


def vet(run: Run, step: steps.Vet) -> None:
    desk, round_ = _desk(run, step.stage, step.job), open_round(run, step.stage)
    if step.job == jobs.WITNESS:
        witnessing.look(run, desk, round_)
    vetted = _vetted(run, desk, step.stage, step.job)
    if not any(finding.blocks for finding in vetted.findings):
        lookups.keep(desk, step.job, run.notify)
    run.iteration.record(vetted)


def _vetted(run: Run, desk: Desk, stage: str, name: str) -> Vetted:
    waived = open_round(run, stage).jobs[name].waived
    faults = desk.papers(name).faults
    verdict = Verdict([Finding("output", fault) for fault in faults]) if faults else STAGES[stage].vet(desk, name)
    findings = [replace(each, blocks=each.blocks and each.claim not in waived) for each in verdict.findings]
    return Vetted(stage, name, desk.papers(name).digest, list(dict.fromkeys(findings)), *verdict[1:])


def send_back(run: Run, step: steps.SendBack) -> None:
    round_ = open_round(run, step.stage)
    vetted = round_.jobs[step.job].vetted
    assert vetted is not None
    run.iteration.record(replace(vetted, findings=[*round_.objections, *vetted.findings]))


def propose(run: Run, step: steps.Propose) -> None:
    round_, desk = open_round(run, step.stage), _desk(run, step.stage)
    if _passes_again(run, desk, step.stage):
        shown, remarks = PREVIEWS[step.stage](desk), [*round_.jobs[step.job].findings, *round_.objections]
        lines = [shown, *[""] * bool(remarks), *(f"Note [{each.by}]: {each.claim}" for each in dict.fromkeys(remarks))]
        lines += [f"Note: {name} was skipped" for name, job in round_.jobs.items() if job.skipped]
        doubted = [each for each in round_.jobs[step.job].doubted if each not in run.history.approved_packages]
        is_routine = not ((vetted := round_.jobs[step.job].vetted) and vetted.needs_person)
        question = round_questions.approval(step.job, "\n".join(lines), digest(shown), doubted, routine=is_routine)
        pose(run, step.stage, [question])


def pose(run: Run, stage: str, questions: list[Asked]) -> None:
    """Each question has an id of its own, so that a late answer cannot be taken for the next one's."""
    with run.iteration.lock:
        label = open_round(run, stage).opened.label
        for question in questions:
            run.iteration.record(replace(question, id=run.history.next_question_id(label), stage=stage))


def install(run: Run, step: steps.Install) -> None:
    """A person's word holds for what they were shown."""
    round_, desk = open_round(run, step.stage), _desk(run, step.stage)
    if not _passes_again(run, desk, step.stage):
        return
    if round_.approved and round_.approved != digest(PREVIEWS[step.stage](desk)):
        run.notify("what would be written has changed since it was approved")
        propose(run, steps.Propose(step.stage, round_.approved_job))
        return

    def change(draft: Draft) -> tuple[list[Fact], str]:
        message = STAGES[step.stage].install(desk, draft)
        paths = [each.path for each in change_records.of_files(draft.disk.steps)]
        shown = plans.toolchains(desk) if step.stage == "plan" and round_.approved else []
        reverted = [Reverted([plan.id for plan in steered.reverted])] if steered and steered.reverted else []
        reached = run.hooks.after_round(step.stage, run.history)
        return [*reverted, Installed(step.stage, paths, shown), *reached], message

    steered, is_of_queue = steering.of(desk), step.stage in jobs.OF_QUEUE
    report = PREVIEWS[step.stage](desk) if is_of_queue and not round_.approved else ""
    if is_of_queue and not _changes_anything(desk, step.stage):
        run.iteration.record(Installed(step.stage, []))
    elif not publish.change(run, change, run.sealer.seal(Work(desk.tip, desk.commit))):
        return
    for line in report.splitlines():
        run.notify(line)
    for folder in (folder for job in round_.jobs for folder in run.iteration.papers.glob(f"{job}.*")):
        remove(folder)


def _changes_anything(desk: Desk, stage: str) -> bool:
    STAGES[stage].install(desk, draft := desk.draft())
    return bool(draft.disk.steps)


def _passes_again(run: Run, desk: Desk, stage: str) -> bool:
    """The project, or the papers, may have been edited since the gates saw them."""
    for name in desk.steps:
        again = _vetted(run, desk, stage, name)
        job = open_round(run, stage).jobs[name]
        is_faulted = any(each.blocks or (each.package and each.package not in job.doubted) for each in again.findings)
        if is_faulted or (job.vetted and _course(again) != _course(job.vetted)):
            run.iteration.record(again)
            return False
    return True


def _course(vetted: Vetted) -> tuple[object, ...]:
    """What decides how a queue's round goes on."""
    return vetted.idle, vetted.commands, vetted.needs_person


def open_round(run: Run, stage: str) -> Round:
    """It can be given up from another terminal at any time."""
    if (round_ := run.history.rounds.get(stage)) is None:
        raise Interrupted
    return round_


def _desk(run: Run, stage: str, at_work: str = "") -> Desk:
    """It has the papers that the gates have passed, and those of the job at work."""
    history = run.history
    run.require_on_target("this work reads and writes the documents of")
    with run.iteration.lock:
        round_ = open_round(run, stage)
        is_task = history.route == QUICK
        calls = history.plans[standing.task_id(run.iteration)].calls if is_task else []
        desk = Desk(
            repo=run.repo,
            tip=(tip := run.tip()),
            commit=tip,
            subject=history.subject,
            task=standing.task_phase(run.iteration) if is_task else None,
            wishes=round_.opened.wishes,
            shelf=run.iteration.papers,
            steps={
                name: job.papers
                for name, job in round_.jobs.items()
                if job.is_accepted or (name == at_work and job.papers)
            },
            seen={name: job.commit for name, job in round_.jobs.items()},
            answers=[
                (each, round_.answers[each.question]) for each in round_.choices if each.question in round_.answers
            ],
            tier=round_.tier,
            advice=[each for each in round_.jobs["plan"].findings if not each.package] if "plan" in round_.jobs else [],
            objected=sorted(round_.jobs["plan"].objected) if "plan" in round_.jobs else [],
            built=history.landed,
            escalation=calls[-1].summary if calls else "",
            verify_log=run.iteration.logs / "verify" / "checks.log",
        )
    is_reverting = round_.is_steered and at_work != jobs.STEER
    return (
        dataclasses.replace(desk, commit=steering.reverting(desk, steering.of(desk)).commit) if is_reverting else desk
    )
