"""What a person is asked, and what they can answer. `history` holds what each answer does."""

from msgspec.structs import replace

from surefoot.base.text import count, one_line
from surefoot.engine import routes
from surefoot.engine.history import History
from surefoot.engine.units import Unit
from surefoot.evidence.checks import is_runner_missing
from surefoot.evidence.events import Asked, Judged, Option
from surefoot.planning.plan import Task

_CHANGE = Option("change", "send it back to an agent with your note", needs_note=True)
_TOLERATE = Option("tolerate", "let what was already red stay red; only new failures block")


def _drop(history: History) -> list[Option]:
    return [Option("drop", "give the task up")] if history.route in (routes.QUICK, routes.REVIEW) else []


def about(unit: Unit, history: History, question: Asked) -> Asked:
    """Each question has an id of its own, so that a late answer cannot be taken for the next one's."""
    work, number = history.plans[unit.id].work, history.plans[unit.id].asked + 1
    made = work if work and not work.is_empty else None
    return replace(
        question, id=f"{unit.id}.q{number}", options=question.options + _drop(history), plan=unit.id, work=made
    )


def so_far(unit: Unit, history: History) -> str:
    plan = history.plans[unit.id]
    return f"So far: {count(len(plan.all_calls), 'agent call')}, {plan.usage}."


def baseline(uid: str, history: History) -> Asked:
    red = history.baseline.red if history.baseline else []
    lines = [f"These checks are already red on {history.target}, before any work:"]
    lines += [f"- {check.name} {check.reason}" for check in red]
    lines.append("`surefoot log baseline` shows their output.")
    options = [_TOLERATE, Option("fix", "go on, and land nothing until they pass"), *_drop(history)]
    routine = not any(is_runner_missing(check.reason) for check in red)
    if not routine:
        lines.append("Install what is missing, or set `setup` in the config, and run the same command.")
    text, recommended = "\n".join(lines), "fix" if routine else None
    return Asked(f"baseline-{uid[:4]}", "baseline", "checks that were already red", text, options, recommended, routine)


def stuck(unit: Unit, history: History, why: str) -> Asked:
    plan = history.plans[unit.id]
    failure = plan.now.failures[-1]
    options = [Option("retry", "start a fresh agent, with your note if you give one")]
    if failure.kind in ("check", "flaky", "blocked", "agent") and plan.work and not (plan.work.is_empty or plan.redo):
        options.append(Option("recheck", "run the checks again without an agent"))
    if failure.kind == "check" and history.must_fix_baseline:
        options.append(_TOLERATE)
    if failure.kind == "no-test":
        options.append(Option("waive", "go on without a regression test"))
    if failure.kind == "no-change":
        options.append(Option("approve", "no change is needed; the checks must still pass"))
    if history.route == routes.QUICK and not history.is_promoted:
        options.append(Option("plan", "start again, with a planner who divides the work"))
    text = f"Not merged, because {why}: {failure.reason}\n{so_far(unit, history)}"
    recommended = "recheck" if failure.kind == "flaky" else "retry"
    return about(unit, history, Asked(unit.id, "stuck", one_line(failure.reason, 300), text, options, recommended))


def checkpoint(unit: Unit, history: History, task: Task) -> Asked:
    text = task.prose if task.name in task.prose else f"{task.name}\n\n{task.prose}"
    if task.checkpoint == "decision":
        options = [Option(name, effect) for name, effect in task.options.items()]
        options.append(Option("other", "decide in your own words", needs_note=True))
        question = Asked(unit.id, "decision", task.name, text, options)
    elif task.checkpoint == "human-action":
        question = Asked(unit.id, "human-action", task.name, text, [Option("done", "you have done it")])
    else:
        question = Asked(
            unit.id, "human-verify", task.name, text, [Option("approve", "it is as it should be"), _CHANGE]
        )
    return about(unit, history, question)


def tests_changed(unit: Unit, history: History, judged: Judged) -> Asked:
    lines = ["Not merged: the checks pass, but this work changes the tests that judge it."]
    lines += [f"- {concern}" for concern in judged.concerns]
    options = [Option("approve", "the change to the tests is right; merge it"), _CHANGE]
    topic = one_line("; ".join(judged.concerns), 300)
    return about(unit, history, Asked(unit.id, "tests-changed", topic, "\n".join(lines), options))


def attest(unit: Unit, history: History, judged: Judged) -> Asked:
    text = f"Not merged: {judged.why}, so it needs your word."
    options = [Option("approve", "merge it as attested by you"), _CHANGE]
    return about(unit, history, Asked(unit.id, "attest", "the work so far", text, options))
