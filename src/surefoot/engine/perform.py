"""Carrying out a step. Each ends by recording what it found, and that is all that `decide` ever learns of it."""

from typing import assert_never

from surefoot.base.files import write_atomic
from surefoot.engine import (
    build,
    errands,
    inspection,
    judge,
    land,
    publish,
    reconfigure,
    routes,
    steps,
    verifying,
    whole_tree,
    writing,
)
from surefoot.engine.loop import dispatch
from surefoot.engine.queue import performing, stamping
from surefoot.engine.run import Run
from surefoot.evidence.events import Asked, PlanBegun, Stamp
from surefoot.stages import stamps
from surefoot.workspace import work


def perform(run: Run, step: steps.Step) -> None:
    run.repo.restore_private_files()
    if isinstance(step, steps.Verify | steps.ReportGaps | steps.Close) and run.finds_itself_skipped():
        return
    if run.board and _perform_in_queue(run, step):
        return
    match step:
        case steps.Enter():
            stage = next(stage for stage in run.history.stages if stage.name == step.stage)
            stamps.require_order(stage, run.history.stages, run.history.stamps)
            run.iteration.record(Stamp(stage.name, run.tip()))
        case steps.MeasureBaseline():
            whole_tree.measure_baseline(run)
        case steps.Begin():
            run.iteration.record(PlanBegun(step.plan, step.digest, step.entry))
        case steps.Build():
            build.build(run, step)
        case steps.Recover():
            build.recover(run, step)
        case steps.Judge():
            judge.judge(run, step)
        case steps.Ask():
            _ask(run, step.question)
        case steps.Land():
            land.land(run, step)
        case steps.Reconfigure():
            reconfigure.reconfigure(run, step)
        case steps.Inspect() | steps.Gather() | steps.WantFix() | steps.Verify() | steps.ReportGaps() | steps.Close():
            _examine(run, step)
        case steps.Reach() | steps.Invoke() | steps.Consult() | steps.Hear() | steps.Conclude() | steps.Weigh():
            dispatch.perform(run, step)
        case _:
            assert isinstance(step, steps.RoundStep)
            _perform_in_round(run, step)


def _perform_in_queue(run: Run, step: steps.Step) -> bool:
    """False for a step that is the same on every route."""
    performing.count_try(run, step)
    match step:
        case steps.Enter():
            stamping.enter(run, step.stage)
        case steps.Note():
            run.iteration.record(step.fact)
        case steps.CommitRecords():
            publish.commit_records(run)
        case steps.FileGaps():
            performing.file_gaps(run)
        case steps.Defer():
            performing.defer(run, step.plan)
        case steps.Verify():
            performing.verify(run)
        case steps.ReportGaps():
            performing.queue_mending(run, verifying.gaps(run))
        case steps.Close():
            performing.close(run)
        case _:
            return False
    return True


def _examine(run: Run, step: steps.Step) -> None:
    match step:
        case steps.Inspect():
            inspection.inspect(run, step)
        case steps.Gather():
            inspection.gather(run, step)
        case steps.WantFix():
            work.keep_earlier(run.repo.git, run.owner(step.plan), step.fix.work.commit)
            run.iteration.record(step.fix)
        case steps.Verify():
            verifying.verify(run)
        case steps.ReportGaps():
            verifying.report_gaps(run)
        case steps.Close():
            verifying.close(run)


def _perform_in_round(run: Run, step: steps.RoundStep) -> None:
    match step:
        case _ if step.stage == routes.ERRAND:
            errands.perform(run, step)
        case steps.Write():
            writing.write(run, step)
        case steps.Collect():
            writing.collect(run, step)
        case steps.Vet():
            writing.vet(run, step)
        case steps.SendBack():
            writing.send_back(run, step)
        case steps.Pose():
            writing.pose(run, step.stage, step.questions)
        case steps.Propose():
            writing.propose(run, step)
        case steps.Install():
            writing.install(run, step)
        case _:
            assert_never(step)


def _ask(run: Run, question: Asked) -> None:
    """A person who is to try the work gets a worktree that holds it."""
    made = question.work if question.kind == "human-verify" else None
    if made and (path := run.workspaces.show(run.owner(question.plan or ""), made.commit)):
        write_atomic(run.iteration.shown_file(question.id), bytes(path))
    run.iteration.record(question)
