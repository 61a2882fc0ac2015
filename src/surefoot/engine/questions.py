"""What a person is asked, and what they can answer. `folding` and `plan_history` hold what each answer does."""

from collections.abc import Iterator

from msgspec.structs import replace

from surefoot.base.errors import listing
from surefoot.base.text import count, one_line
from surefoot.engine import routes
from surefoot.engine.history import History
from surefoot.engine.units import Unit
from surefoot.evidence.checks import is_runner_missing
from surefoot.evidence.events import Asked, Cancelled, Failure, Judged, Option, Toolchain
from surefoot.evidence.toolchain import lines as toolchain_lines
from surefoot.planning.plan import Task

HELD = "held"

_CHANGE = Option("change", "send it back to an agent with your note", needs_note=True)
_DEFER = Option("defer", "move the entry to Deferred, and go on without it")
_TOLERATE = Option("tolerate", "let what was already red stay red; only new failures block")


def _drop(history: History) -> list[Option]:
    return [Option("drop", "give the task up")] if history.route in (routes.QUICK, routes.REVIEW) else []


def about(unit: Unit, history: History, question: Asked) -> Asked:
    """Each question has an id of its own, so that a late answer cannot be taken for the next one's."""
    work, number = history.plans[unit.id].work, history.plans[unit.id].asked + 1
    made = work if work and not work.is_empty else None
    options = question.options + _drop(history) + [_DEFER] * bool(unit.entry)
    return replace(question, id=f"{unit.id}.q{number}", options=options, plan=unit.id, work=made)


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
    if failure.kind == "doubted":
        return _packages(unit, history, failure)
    options = [Option("retry", "start a fresh agent, with your note if you give one")]
    has_work = plan.work and not (plan.work.is_empty or plan.redo)
    if failure.kind in ("check", "flaky", "blocked", "agent", "disputed", "package") and has_work:
        options.append(Option("recheck", "run the checks again without an agent"))
    if failure.kind == "check" and history.must_fix_baseline:
        options.append(_TOLERATE)
    if failure.kind == "no-test":
        options.append(Option("waive", "go on without a regression test"))
    if failure.kind == "no-change":
        options.append(Option("approve", "no change is needed; the checks must still pass"))
    options += _about_checks(failure)
    if history.can_be_planned:
        options.append(Option("plan", "start again, with a planner who divides the work"))
    lines = [f"Not merged, because {why}: {failure.reason}"]
    if failure.kind == "disputed" and len(failure.checks) == 1:
        lines.append(f"The check: {failure.checks[0]}")
    lines += [f"It proposes instead: {failure.instead}"] * bool(failure.instead)
    lines += ["If it is a private package, add it to `packages.allow` in the config."] * bool(failure.packages)
    kind = "dispute" if failure.kind == "disputed" else "stuck"
    recommended = {"flaky": "recheck", "disputed": None}.get(failure.kind, "retry")
    text = "\n".join([*lines, so_far(unit, history)])
    return about(unit, history, Asked(unit.id, kind, one_line(failure.reason, 300), text, options, recommended))


def _packages(unit: Unit, history: History, failure: Failure) -> Asked:
    lines = ["Not installed and not merged: this work adds packages that your registry does not vouch for."]
    lines += [f"- {line}" for line in failure.reason.splitlines()]
    lines.append("Look each one up: a name that a model made up may have been registered by an attacker.")
    options = [Option("approve", "they are the real ones; install them"), Option("recheck", "ask the registry again")]
    topic = one_line(f"the packages {listing(failure.packages)}", 300)
    question = Asked(unit.id, "packages", topic, "\n".join(lines), [*options, _CHANGE], packages=failure.packages)
    return about(unit, history, question)


def _about_checks(failure: Failure) -> Iterator[Option]:
    if failure.tests:
        yield Option("quarantine", f"add {listing(failure.tests)} to `quarantine` in the config, and check again")
    if failure.instead:
        yield Option("accept", "replace the check as proposed, and check the work again", check=failure.checks[0])
    for number, command in enumerate(failure.checks, 1):
        effect = f"replace `{one_line(command, 80)}` with the command in your note, and check the work again"
        yield Option(f"replace-{number}" if number > 1 else "replace", effect, needs_note=True, check=command)


def blocked(unit: Unit, history: History, obstacle: str) -> Asked:
    text = f"{unit.id} is not built, as it is blocked by {obstacle}.\nCorrect the queue and commit it, or answer."
    options = [Option("build", "build it all the same")]
    return about(unit, history, Asked(unit.id, "blocked-by", one_line(obstacle, 300), text, options))


def cancelled(unit: Unit, history: History, fact: Cancelled) -> Asked:
    text = f"{fact.by} cancelled this{f': {fact.reason}' * bool(fact.reason)}. The work so far is kept."
    text += f"\n`surefoot skip {unit.id}` gives it up." * bool(unit.plan or unit.entry)
    options = [Option("retry", "go on from that work, with your note if you give one")]
    return about(unit, history, Asked(unit.id, "cancelled", "the work that was cancelled", text, options))


def toolchain(unit: Unit, history: History, proposed: Toolchain) -> Asked:
    listed = "".join(f"\n  {line}" for line in toolchain_lines(proposed))
    text = f"{unit.id} proposes this for the project's config. The commands run with your rights.{listed}"
    options = [Option("approve", "use it now, and keep it when the work lands"), Option("decline", "go on without")]
    question = Asked(unit.id, "toolchain", "the toolchain", text, options, "approve", True, toolchain=proposed)
    return about(unit, history, question)


def held(unit: Unit, history: History, judged: Judged) -> Asked:
    lines = [f"The result is held, as you asked. Evidence: {judged.grade or 'none'}; {judged.why}."]
    lines += [f"Still to run: {listing(names)}." for names in [judged.at_landing + judged.pending] if names]
    lines.append('`surefoot diff` shows it. Then `surefoot accept`, `surefoot discard` or `surefoot do --amend "..."`.')
    options = [Option("accept", "land it"), _CHANGE, Option("discard", "give it up")]
    question = about(unit, history, Asked(unit.id, HELD, "the held result", "\n".join(lines), options))
    return replace(question, options=options)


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
