"""Walking a person through what only a person can judge. The answers are in the ledger, and UAT.md shows them."""

from surefoot.base.text import one_line
from surefoot.base.transaction import Transaction
from surefoot.base.work import Work
from surefoot.engine import assurance, panel_questions, publish, routes, units
from surefoot.engine.run import Run
from surefoot.evidence.events import Fact, Installed
from surefoot.operations import complete
from surefoot.operations.session import Session
from surefoot.planning import uat
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project
from surefoot.planning.uat import Uat


def walk_through(session: Session, wanted: str, *, again: bool = False) -> None:
    phase = Project(session.repo).require(wanted)
    now = session.standing(phase)
    complete.require_carried_out(now)
    if now.iteration:
        session.resume(now.iteration, f"phase {phase.id}")
    iteration = now.iteration or session.open(routes.PHASE, phase.folder or "")
    run, history = session.run_for(iteration, units.of_phase(now, session.repo.root), phase), iteration.history
    items, tree = _items(run, phase), run.code_tree(run.tip())
    put = {question.topic for question in history.trial_questions.values()}
    for text, hint in items.items():
        tried = history.trials.get(text)
        is_due = (
            tried is None
            or (tried.answer.choice != "pass" and again)
            or (tried.answer.choice == "issue" and tried.tree != tree)
        )
        if is_due and text not in put:
            iteration.record(panel_questions.trial(history, tree, text, hint, may_skip=True))
    with session.display.watching(run):
        for question in list(history.trial_questions.values()):
            if (answer := session.ask(iteration, question)) is None:
                break
            iteration.take(answer)
    if items or history.trials:
        _write(session, run, phase, [*items, *history.trials])
    else:
        session.display.notice(f"nothing in phase {phase.id} is left for a person to try")
    session.leave_open(iteration, history.trial_questions.values())
    has_issues = any(each.answer.choice == "issue" for each in history.trials.values())
    session.next = (
        f"surefoot plan {phase.id} --gaps" if has_issues else None if now.is_over else f"surefoot run {phase.id}"
    )


def _items(run: Run, phase: Phase) -> dict[str, str]:
    """With a hint for each: criteria not found met, checks that plans leave to a person, and open tests."""
    run.criteria = units.criteria(phase)
    found = {each.text: each.evidence for each in assurance.judged(run.snapshot()) if each.verdict != "met"}
    manual = (
        item
        for unit in run.units.values()
        if unit.outside != "skipped"
        for item in unit.verifications
        if item.is_manual
    )
    found |= {one_line(item.text, 600): "" for item in manual}
    trials = Uat.read(phase.disk, phase.path_for("UAT")).trials
    found |= {each.name: each.expected for each in trials if each.name not in found}
    return {text: hint for text, hint in found.items() if not any(t.name == text and t.is_settled for t in trials)}


def _write(session: Session, run: Run, phase: Phase, names: list[str]) -> None:
    path = phase.path_for("UAT")
    words = {"skip": "skipped"}
    results = {name: (words.get(each.choice, each.choice), each.note) for name, (each, _) in run.history.trials.items()}

    def change(draft: Draft) -> tuple[list[Fact], str]:
        if not draft.disk.exists(path):
            draft.write(path, uat.template((phase.folder or "").rpartition("/")[2]))
        draft.disk.edit(path, Uat.read(draft.disk, path).adding(names))
        draft.disk.edit(path, Uat.read(draft.disk, path).recording(results))
        draft.disk.edit(path, Uat.read(draft.disk, path).summing_up())
        return [Installed("uat", [path])], f"docs(phase-{phase.id}): record the acceptance tests"

    change(trial := Draft(session.repo, Transaction(session.repo)))
    if trial.disk.steps and publish.change(run, change, Work(tip := run.tip(), tip)):
        session.documents.append(path)
