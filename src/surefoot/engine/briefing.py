"""Gathering what an executor is told, from its plan and from what has happened to it."""

from surefoot.agents.brief import Brief, Material
from surefoot.authoring import library
from surefoot.base import strict, trees
from surefoot.base.errors import listing
from surefoot.base.files import read_if_present
from surefoot.base.text import one_line
from surefoot.base.work import Work
from surefoot.engine import agenda, inspection_briefs
from surefoot.engine.run import Run
from surefoot.engine.steps import Build
from surefoot.engine.units import Unit
from surefoot.evidence.events import Answered, Asked, Redo
from surefoot.planning.project import Project
from surefoot.workspace import submodules

_OF_PROCESS = ("stuck", "review", "qa", "no-verdict", "cancelled", "toolchain", "held", "packages", "blocked-by")


def for_step(run: Run, unit: Unit, step: Build, start: Work, redo: Redo | None) -> Brief:
    git, plan = run.repo.git, run.history.plans[unit.id]
    now, failure = plan.now, plan.now.last_failure
    lost = redo.parts if redo else []
    patch = "".join(trees.patch(git, each.work.base, each.work.commit, each.paths) for each in lost)
    has_output = failure and failure.kind in ("check", "flaky")
    feedback = read_if_present(run.iteration.feedback_file(unit.id)) if has_output else None
    divided = len(unit.parts) > 1 and step.part >= now.part
    tasks = [task.name for task in unit.parts[step.part].tasks] if divided else []
    if len(unit.parts) > 1 and not divided:
        tasks = ["What the person's last answer or the failure below asks for, within the tasks that are already done"]
    answers = [_answer(*pair) for pair in now.answers if _is_for_the_agent(*pair)]
    is_told = failure and failure.kind not in ("conflict", "blocked", "too-big", "disputed")
    fix = now.panel.fixes[-1] if now.panel.fixes else None
    faults = (
        [*map(str, fix.defects), *(f"{each.id}: {each.text}. Seen: {each.evidence}" for each in fix.criteria)]
        if fix
        else []
    )
    faults = list(dict.fromkeys([*faults, *map(str, now.panel.blocking)]))
    server = read_if_present(inspection_briefs.server_output(run, unit.id)) if fix and fix.cause == "qa" else None
    facts = {
        "checkout": str(run.repo.root) if str(run.repo.root) in unit.text else None,
        "plan": unit.id if unit.plan else None,
        "entry": unit.entry and unit.entry.slug,
        "stage": unit.stage if unit.is_instructions else None,
        "now": tasks,
        "more_follows": not unit.is_last_work(step.part),
        **_checks(run, unit, step.part),
        "can_be_planned": run.history.can_be_planned and not run.history.amended,
        "is_amended": bool(run.history.amended),
        "is_here": bool(run.history.snapshot),
        "checks_messages": bool(run.sealer.hooks) and not run.history.snapshot,
        "already_red": _already_red(run),
        "earlier_commits": [
            f"{c.oid[:10]} {one_line(c.subject)}" for c in trees.commits(git, start.base, start.commit)
        ],
        "pinned": [each.name for each in unit.terms.files if unit.terms.pins_files],
        "is_first": not plan.calls,
        "interrupted": now.interrupted,
        "failure": failure.reason.rstrip(".") if failure and is_told else "",
        "removed": listing(plan.calls[-1].left_out, 10) if failure and plan.calls else "",
        "submodules": listing(list(submodules.pins(git, start.commit))),
        "has_conflict": bool(patch),
        "fix": fix,
    }
    about = read_if_present(run.iteration.output_file) or b""
    material = [
        Material("Your plan" if unit.plan else "Your task", unit.text, "essential", is_anchored=bool(unit.plan)),
        Material("The output that the task is about", about.decode(errors="replace"), "essential", "programs"),
        Material("To be mended", "\n".join(f"- {each}" for each in faults), "essential", "those who examined the work"),
        Material("The server's output when it did not start", (server or b"").decode(), "useful", "programs"),
        Material("What the person has answered", "\n".join(answers), "essential"),
        Material(
            "The output of the last attempt's checks",
            (feedback or b"").decode(errors="replace"),
            "essential",
            "programs",
        ),
        Material("What has been made for this task so far", _made_so_far(run, start), "useful", "the agent before you"),
        Material("To be made again", patch, "essential", "the agent before you"),
    ]
    project = Project(run.repo)
    learnt = library.learnt(project, unit.footprint, unit.text)
    facts |= {"may_learn": project.config["context_lifecycle.learnings"], "has_learnt": bool(learnt[0].text)}
    return Brief(facts, _background(run, project, unit), [*learnt, *material])


def _checks(run: Run, unit: Unit, part: int) -> dict[str, object]:
    """Agents take no turns, so a check that holds a resource is left to Surefoot wherever they work side by side."""
    due = agenda.of(run, unit, part, unit.files or None)
    is_alone = run.jobs == 1 or len(run.units) == 1
    own = [check for check in due.now if is_alone or not check.spec.resources]
    return {
        "checks": [(strict.without_viewers(check.command), check.spec.paths) for check in own],
        "not_yours": [check.command for check in (*due.now, *due.at_landing, *due.later) if check not in own],
        "may_propose": not (run.settings.checks or unit.plan or unit.range),
        "quarantined": run.settings.quarantine,
    }


def _made_so_far(run: Run, start: Work) -> str:
    """Of a task that is amended. A commit that was never on a branch may have been collected since."""
    git, amended = run.repo.git, run.history.amended
    works = [work for work in (*amended.landed, start) if git.commit_of(work.commit)] if amended else []
    return "\n".join(trees.patch(git, work.base, work.commit) for work in works if git.commit_of(work.base))


def _background(run: Run, project: Project, unit: Unit) -> list[Material]:
    found = [*library.charter(project, "extra"), *library.codebase(project, "extra", "CONVENTIONS", "TESTING")]
    found += library.master(project)
    found += library.decisions(unit.decisions, "essential") if unit.stage else []
    if phase := run.phase and run.phase.afresh(same_plans=True):
        found += [*library.decisions(unit.decisions, "essential"), *library.capsule(phase)]
        found += [*library.contracts(phase), *library.research(phase, "extra")]
        found += library.summaries(phase, [plan for plan in phase.plans if plan.id in unit.needs], "extra")
    return found


def _is_for_the_agent(question: Asked, answer: Answered) -> bool:
    changed_a_check = any(option.check for option in question.options if option.name == answer.choice)
    return not changed_a_check and bool(answer.note or question.kind not in _OF_PROCESS)


def _answer(question: Asked, answer: Answered) -> str:
    effect = next(option.effect for option in question.options if option.name == answer.choice)
    if question.kind == "dispute" and answer.choice == "retry":
        return f"- The check that an agent disputed stands as it is. {answer.note}".strip()
    chosen = f"{answer.choice} ({effect})." if question.kind == "decision" else "" if answer.note else answer.choice
    return f'- On "{question.topic}": ' + f"{chosen} {answer.note}".strip()


def _already_red(run: Run) -> list[str]:
    history = run.history
    if history.must_fix_baseline and history.baseline:
        return [
            f"Before you began, the {red.name} check {red.reason}. It must pass when you stop."
            for red in history.baseline.red
        ]
    notes = [f"the {red.name} check {red.reason}" for red in history.tolerated]
    return [f"Before you began, {listing(notes)}. That may stay so; only new failures count."] if notes else []
