"""What the researcher, the planner, the architect and the critics are told."""

from surefoot.agents.brief import Brief, Material
from surefoot.agents.results import Framing
from surefoot.authoring import jobs, library
from surefoot.authoring.desk import Desk
from surefoot.authoring.plans import ceremony, layout, steering
from surefoot.base.files import read_if_present
from surefoot.base.text import excerpt
from surefoot.config import settings
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.queue import gaps


def brief(desk: Desk, job: str) -> Brief:
    if job == jobs.STEER:
        return steering.brief(desk)
    laid = layout.lay_out(desk, desk.draft())
    project, phase = laid.draft, laid.phase
    config = settings.of(project.config)
    facts = {
        "is_task": bool(desk.task),
        "has_gaps": bool(desk.wishes.gaps),
        "has_findings": bool(desk.wishes.findings),
        "is_steered": bool(desk.wishes.change),
        "first_name": laid.first_name,
        "checks": [check.run for check in config.project_checks.values()],
        "setup": config.setup,
        "has_server": bool(config.qa.server),
        "wants_risks": desk.tier >= ceremony.PLAN,
        "wants_adr": desk.tier >= ceremony.PLAN_AND_ADR,
    }
    depth: library.Need = "useful" if job == "plan" else "extra"
    background = [
        *library.charter(project, "useful"),
        *([] if desk.task else library.roadmap(project)),
        *library.master(project),
        *library.codebase(project, depth, "STRUCTURE", "CONVENTIONS", "TESTING"),
        *library.codebase(project, "extra", "STACK", "ARCHITECTURE", "CONCERNS"),
        *library.project_research(project, "useful" if job == "research" else "extra"),
    ]
    material = [*_subject(desk, project, phase), *library.context(phase), *library.contracts(phase)]
    if job in ("research", "plan"):
        material += library.learnt(project, (), "\n".join(each.text for each in material if each.need == "essential"))
    if job == "plan":
        material += _in_passing(project)
    if job != "research":
        kept = [plan for plan in phase.counted if plan not in laid.fresh]
        lines = (f"- {plan.id}: {plan.title} (changes {', '.join(plan.files)})" for plan in kept)
        material += [*library.research(phase, "useful"), Material("Plans that stay as they are", "\n".join(lines))]
        material += library.summaries(phase, kept, "extra")
    if job == "brief" or jobs.is_critic(job):
        material += [
            Material(f"Plan {plan.id}", plan.text, "essential", "the planner", is_anchored=True) for plan in laid.fresh
        ]
        material += _for_critics(desk, phase) if jobs.is_critic(job) else [_objected(desk)]
    return Brief(facts, background, material)


def _subject(desk: Desk, project: Project, phase: Phase) -> list[Material]:
    if desk.task:
        return [
            Material("The task", desk.subject, "essential"),
            Material("What the first agent on it said", desk.escalation, "useful", library.AGENT),
        ]
    found = library.phase_entry(project, phase)
    if steered := steering.of(desk):
        found.append(Material("The change of course", "\n".join(steering.lines(desk, steered)), "essential"))
        found += (Material(f"Plan {plan.id}, which gives way", plan.text, "useful") for plan in steered.affected)
    if desk.wishes.gaps:
        unmet = "\n".join(f"- GAP-{number}: {gap}" for number, gap in enumerate(desk.wishes.gaps, 1))
        output = (read_if_present(desk.verify_log) or b"").decode(errors="replace")
        reports = "\n\n".join(each.text for each in (phase.verification, *phase.uats))
        found.append(Material("The gaps", unmet, "essential", "the verification"))
        found.append(Material("The output of the checks", excerpt(output, 12_000), "useful", "programs"))
        found.append(Material("The verification reports", reports, "useful", library.AGENT))
    return found


def _in_passing(project: Project) -> list[Material]:
    title = "Findings filed in passing, unverified: take up those within this work, and name their ids"
    lines = (f"- {each.id}: {each.text}" for each in gaps.of_phases(project.disk))
    return [Material(title, "\n".join(lines), "useful", library.SESSIONS)]


def _objected(desk: Desk) -> Material:
    lines = "\n".join(f"- {claim}" for claim in desk.objected)
    return Material("Findings on earlier drafts", lines, "useful", "earlier reviewers")


def _for_critics(desk: Desk, phase: Phase) -> list[Material]:
    framing = ceremony.documents(desk.papers("brief").result(Framing), phase, desk.tier)
    return [
        *(Material(f"The task's {name}", text, "essential", "the architect") for name, text in framing.items()),
        Material(
            "Possible contradictions", "\n".join(f"- {each.claim}" for each in desk.advice), "useful", "a program"
        ),
        _objected(desk),
    ]
