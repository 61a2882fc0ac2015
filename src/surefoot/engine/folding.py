"""What each event does to an iteration's history. Plans, rounds, panels and visits fold their own share."""

from collections import defaultdict

from msgspec.structs import replace

from surefoot.authoring.jobs import CLOSE
from surefoot.engine import routes
from surefoot.engine.history import History, Trial
from surefoot.engine.panel import Panel
from surefoot.engine.plan_history import PlanHistory, Progress
from surefoot.engine.rounds import Round
from surefoot.evidence import events as facts
from surefoot.evidence.events import Red

_OfRound = facts.RoundOpened | facts.AgentStarted | facts.AgentFinished | facts.Vetted | facts.Asked | facts.Installed


def apply(history: History, fact: facts.Fact | None, *, local: bool) -> None:
    """Work in flight in another clone names commits that this one lacks, so only its results and cost count."""
    history.limited = None if isinstance(fact, facts.AgentStarted) else history.limited
    history.visits.apply(fact, local=local)
    if isinstance(fact, _OfRound) and fact.stage:
        _apply_to_round(history, fact, local=local)
        return
    if isinstance(fact, facts.AgentStarted | facts.AgentFinished | facts.Ruled) and fact.seat:
        _apply_to_panel(history, fact, local=local)
        return
    match fact:
        case facts.Opened():
            history.route, history.subject, history.target = fact.route, fact.subject, fact.target
            history.workstream = fact.workstream
        case facts.Retargeted():
            history.target = fact.target
        case facts.Moved():
            _moved(history, fact)
        case facts.Reverted():
            _reverted(history, fact.plans)
        case facts.Stamp():
            history.stamps.append(fact.stage)
        case facts.PlanBegun():
            plan = history.plans[fact.plan]
            plan.entry = fact.entry
            panel = plan.now.panel.carried_over() if plan.work else Panel()
            plan.now = Progress(fact.digest, panel=panel, cancelled=None if plan.now.digest else plan.now.cancelled)
            history.closed = False
        case facts.AgentFinished():
            history.plans[fact.plan].calls.append(fact)
        case facts.Landed():
            _landed(history, fact)
        case facts.Verified() | facts.Unverified() | facts.Closed():
            _concluded(history, fact, local=local)
    if local:
        _apply_local(history, fact)
        _apply_wish(history, fact)
        _apply_to_queue(history, fact)


def _concluded(history: History, fact: facts.Verified | facts.Unverified | facts.Closed, *, local: bool) -> None:
    if isinstance(fact, facts.Unverified):
        history.unverified, history.closed = fact, False
    elif isinstance(fact, facts.Verified):
        history.verified, history.verified_here, history.unverified = fact, local, None
        _withdraw_questions(history, keep_on=fact.tree)
    else:
        history.closed, history.was_closed, history.closed_on, history.unverified = True, True, history.verified, None
        _withdraw_questions(history)


def _apply_to_panel(
    history: History, fact: facts.AgentStarted | facts.AgentFinished | facts.Ruled, *, local: bool
) -> None:
    """A verdict from another clone is about commits that this one may lack, so only its cost counts."""
    panel = history.plans[fact.plan].now.panel if fact.plan else history.assurance
    if isinstance(fact, facts.AgentStarted):
        history.job_steps[fact.step.rpartition(".")[0]] += 1
        history.inspecting |= {fact.step: fact} if local else {}
    elif isinstance(fact, facts.AgentFinished):
        (history.plans[fact.plan].inspections if fact.plan else history.job_calls[fact.seat]).append(fact)
        if history.inspecting.pop(fact.step, None):
            panel.finished(fact)
    elif local:
        panel.rule(fact.seat, fact.verdict)


def _apply_to_round(history: History, fact: _OfRound, *, local: bool) -> None:
    match fact:
        case facts.AgentStarted():
            history.job_steps[fact.plan] += 1
        case facts.AgentFinished():
            history.job_calls[fact.plan].append(fact)
        case facts.Asked():
            history.posed[fact.id.rpartition(".q")[0]] += 1
        case facts.RoundOpened():
            _promote(history)
            history.objective = fact.wishes.objective or history.objective
            history.given_up.discard(fact.stage)
            if local and (fact.afresh or fact.stage not in history.rounds):
                history.rounds[fact.stage] = Round(fact)
                history.visits.rounds[fact.stage] += 1
        case facts.Installed():
            history.installed.append(fact)
            history.approved_toolchains += fact.toolchains * local
            if fact.stage == CLOSE and history.verified and local:
                history.settled_on = history.verified.tree, fact.paths
            if done := history.rounds.pop(fact.stage, None):
                history.gaps_planned.update(done.opened.wishes.gaps)
                history.gap_rounds += bool(done.opened.wishes.gaps)
            if fact.stage == "plan":
                history.verified, history.closed = None, False
    if local and fact.stage in history.rounds:
        history.rounds[fact.stage].apply(fact)


def _promote(history: History) -> None:
    if history.route == routes.QUICK and not history.is_promoted:
        history.is_promoted, history.baseline_question = True, None
        for plan in history.plans.values():
            plan.now, plan.running = Progress(), None


def _apply_local(history: History, fact: facts.Fact | None) -> None:
    match fact:
        case facts.Receipt(outcome="passed"):
            history.passes[fact.key, fact.tree] = fact
        case facts.Receipt():
            history.passes.pop((fact.key, fact.tree), None)
        case facts.Flaky():
            history.flaky.append(fact)
            history.passes.pop((fact.key, fact.tree), None)
        case facts.Baseline():
            _measured(history, fact)
        case facts.AgentStarted():
            plan = history.plans[fact.plan]
            plan.running, plan.work, plan.redo, plan.now.judged = fact, fact.work, fact.redo, None
        case facts.AgentFinished():
            plan = history.plans[fact.plan]
            plan.finished(fact)
            is_too_big = bool(fact.failure and fact.failure.kind == "too-big")
            plan.now.wants_plans = is_too_big and history.can_be_planned
        case facts.Judged():
            history.plans[fact.plan].judged(fact)
            _release_doubted(history)
            history.suspects = [] if fact.failure and fact.plan in history.suspects else history.suspects
        case facts.BatchFailed():
            history.suspects = fact.plans
        case facts.FixWanted():
            history.plans[fact.plan].fix_wanted(fact)
        case facts.Asked(plan=None):
            _asked_about_the_whole(history, fact)
        case facts.Asked(plan=str(plan_id)):
            history.plans[plan_id].now.question = fact
            history.plans[plan_id].asked += 1
        case facts.Answered():
            _answered(history, fact)


def _apply_wish(history: History, fact: facts.Fact | None) -> None:
    """What a person, or a host, has to say about the work in this clone."""
    match fact:
        case facts.Returned():
            history.returned[fact.step] = fact.submitted
        case facts.ReviewersNamed():
            history.reviewers = fact.hosts
        case facts.Amended():
            history.amended = fact
            for plan in (plan for plan in history.plans.values() if plan.calls or plan.running or plan.work):
                plan.send_back()
        case facts.Held():
            history.is_held = True
        case facts.Snapped():
            history.snapshot = fact.commit
        case facts.Cancelled(plan=""):
            history.dropped = True
        case facts.Cancelled():
            history.plans[fact.plan].now.cancelled, history.plans[fact.plan].now.question = fact, None
        case facts.Reconfigured():
            for name, digest in fact.digests.items():
                history.plans[name].now.digest = digest
            history.plans[fact.plan].now.changed_checks.append(fact)
            history.plans[fact.plan].judge_afresh()
        case facts.Limited():
            history.limited = fact


def _apply_to_queue(history: History, fact: facts.Fact | None) -> None:
    match fact:
        case facts.AgentFinished():
            history.gaps += [gap for gap in fact.gaps if gap not in (*history.gaps, *history.filed_gaps)]
        case facts.GapsFiled():
            history.filed_gaps.update(fact.gaps)
            history.gaps = [gap for gap in history.gaps if gap not in fact.gaps]
        case facts.Withdrawn():
            history.rounds = {kind: its for kind, its in history.rounds.items() if kind not in fact.rounds}
            if history.stage_question and history.stage_question.id in fact.questions:
                history.stage_question = None
            for plan in history.plans.values():
                if plan.now.question and plan.now.question.id in fact.questions:
                    plan.now.question = None


def _asked_about_the_whole(history: History, question: facts.Asked) -> None:
    history.posed[question.id.rpartition(".q")[0]] += 1
    if question.kind == "uat":
        history.trial_questions[question.id] = question
    elif question.kind == "no-verdict":
        history.phase_question = question
    elif question.kind in ("audit", "stage") or history.route in routes.COMPOSED:
        history.stage_question = question
    else:
        history.baseline_question = question


def _withdraw_questions(history: History, keep_on: str = "") -> None:
    """Those about the phase as a whole, once it is no longer the code that they were about."""
    history.trial_questions = {key: each for key, each in history.trial_questions.items() if each.basis == keep_on}
    history.phase_question = None


def _moved(history: History, fact: facts.Moved) -> None:
    def renamed(plan: str) -> str:
        return fact.plans.get(plan, plan)

    history.subject, history.landings = fact.subject, list(map(renamed, history.landings))
    history.plans = defaultdict(PlanHistory, {renamed(plan): its for plan, its in history.plans.items()})
    if history.verified:
        history.verified = replace(history.verified, lifted=list(map(renamed, history.verified.lifted)))


def _reverted(history: History, plans: list[str]) -> None:
    for plan in plans:
        history.plans[plan].now = Progress()
    history.landings = [plan for plan in history.landings if plan not in plans]
    _withdraw_questions(history)
    if not (history.route == routes.QUEUE and history.closed):  # A queue's iteration is never opened again.
        history.verified, history.closed = None, False
    history.dropped |= history.route == routes.QUICK and not history.landings


def _measured(history: History, baseline: facts.Baseline) -> None:
    history.baseline, history.baseline_question = baseline, None
    _tolerate_at_most(history, baseline.red, {check.key for check in history.tolerated})
    history.baseline_settled = history.must_fix_baseline or _marks(baseline.red) <= _marks(history.tolerated)


def _landed(history: History, fact: facts.Landed) -> None:
    plan = history.plans[fact.plan]
    if plan.now.judged:
        _tolerate_at_most(history, plan.now.judged.still_red, {check.key for check in plan.now.judged.checks})
    plan.now.landed, plan.work = fact, None
    history.landings.append(fact.plan)
    history.suspects = [each for each in history.suspects if each != fact.plan]
    _withdraw_questions(history)
    history.verified, history.unverified, history.closed = None, None, False


def _tolerate_at_most(history: History, red: list[Red], ran: set[str]) -> None:
    """What has once turned green is not allowed to go red again."""
    still = {check.key: check.marks for check in history.tolerated if check.key not in ran}
    still |= {check.key: check.marks for check in red}
    history.tolerated = [
        replace(check, marks=sorted(set(check.marks).intersection(still[check.key])))
        for check in history.tolerated
        if check.key in still
    ]


def _answered(history: History, answer: facts.Answered) -> None:
    question = next((question for question in history.questions if question.id == answer.id), None)
    if question is None:
        return
    if question.packages and answer.choice == "approve":
        history.approved_packages.update(question.packages)
        _release_doubted(history)
    if question.stage:
        _answered_in_round(history, question, answer)
        return
    if history.trial_questions.pop(question.id, None):
        history.trials[question.topic] = Trial(answer, question.basis)
        return
    if question is history.stage_question:
        history.stage_question, history.stage_answers[question.topic] = None, answer
        history.dropped |= history.route in routes.COMPOSED and gives_up(question, answer)
        return
    if question is history.phase_question:
        history.phase_question = None
        history.assurance.answered(question, answer)
        return
    history.dropped = gives_up(question, answer)
    if answer.choice == "tolerate" and history.baseline and question.kind != "decision":
        history.tolerated, history.must_fix_baseline = history.baseline.red, False
    if question.plan is None:
        history.baseline_question, history.must_fix_baseline = None, answer.choice == "fix"
        history.baseline_settled = True
        for plan in history.plans.values() if answer.choice == "tolerate" else ():
            if plan.now.todo == "build" and plan.now.failures and plan.now.failures[-1].kind == "check":
                plan.judge_afresh()
    else:
        if question.toolchain:
            is_approved = answer.choice == "approve"
            (history.approved_toolchains if is_approved else history.declined_toolchains).append(question.toolchain)
        history.plans[question.plan].answered(question, answer)


def _release_doubted(history: History) -> None:
    """Other plans may wait for a package that is approved, or have been judged while the answer came."""
    for plan in history.plans.values():
        failure = plan.now.failures[-1] if plan.now.failures else None
        if failure and failure.kind == "doubted" and history.approved_packages.intersection(failure.packages):
            plan.now.question = None
            plan.judge_afresh()


def _answered_in_round(history: History, question: facts.Asked, answer: facts.Answered) -> None:
    """A phase, or a queue's iteration, outlives a round that is given up."""
    if gives_up(question, answer):
        del history.rounds[question.stage]
        history.given_up.add(question.stage)
        history.dropped = history.route not in (routes.PHASE, routes.QUEUE)
    else:
        history.rounds[question.stage].apply(answer)


def gives_up(question: facts.Asked, answer: facts.Answered) -> bool:
    """A plan's own decision may have an option of that name."""
    return answer.choice in ("drop", "discard") and question.kind != "decision"


def _marks(red: list[Red]) -> set[tuple[str, str]]:
    return {(check.key, mark) for check in red for mark in check.marks}
