"""Planning a phase or a large task: research, plans, the gates, the critics, and what is installed."""

from surefoot.agents.results import Critique, Framing, Planned, Questions
from surefoot.authoring import claims, decisions, jobs
from surefoot.authoring.desk import Desk, Verdict, document
from surefoot.authoring.plans import ceremony, gates, layout, steering, validation
from surefoot.authoring.plans.briefing import brief as brief
from surefoot.base.text import count, one_line
from surefoot.evidence import toolchain
from surefoot.evidence.events import Finding, Toolchain
from surefoot.planning import progress, roadmap_edits
from surefoot.planning.project import Draft
from surefoot.planning.research import Research


def vet(desk: Desk, job: str) -> Verdict:
    papers = desk.papers(job)
    if job == jobs.STEER:
        return steering.vet(desk)
    if job == "research":
        asked = papers.result(Questions).questions
        written = layout.open_choices(Research(document(papers, "RESEARCH.md")))
        return Verdict([*claims.findings(papers, "RESEARCH.md"), *decisions.faults(asked)], [*asked, *written])
    if job == "brief":
        return Verdict(ceremony.findings(papers.result(Framing), layout.lay_out(desk, desk.draft()).fresh, desk.tier))
    if jobs.is_critic(job):
        return Verdict([], objections=_objections(job, papers.result(Critique)))
    findings = gates.findings(desk)
    if not desk.task or any(each.by in jobs.UNWAIVABLE for each in findings):
        return Verdict(findings)
    fresh = layout.lay_out(desk, desk.draft()).fresh
    return Verdict(findings, tier=ceremony.tier(fresh, desk.paths, papers.result(Planned).constrains_architecture))


def _objections(job: str, critique: Critique) -> list[Finding]:
    places = (
        f"{each.file}: " if each.file and not each.claim.startswith(each.file) else "" for each in critique.findings
    )
    return [
        Finding(job, one_line(place + each.claim, 1000), blocks=each.severity != "minor")
        for place, each in zip(places, critique.findings, strict=True)
    ]


def toolchains(desk: Desk) -> list[Toolchain]:
    return list(filter(None, map(toolchain.of_plan, layout.lay_out(desk, desk.draft()).fresh)))


def install(desk: Desk, draft: Draft) -> str:
    laid = layout.lay_out(desk, draft)
    phase, plans = laid.phase, count(len(laid.fresh), "plan")
    if desk.task:
        for name, text in ceremony.documents(desk.papers("brief").result(Framing), phase, desk.tier).items():
            draft.write(f"{phase.folder}/{name}", text)
        return f"docs(quick): divide the task into {plans}\n\n{phase.name}"
    subject = "change course" if desk.wishes.change else f"add {plans}"
    if not (laid.fresh or laid.replaced):
        return f"docs(phase-{phase.id}): {subject}"
    if draft.config.is_on("workflow.nyquist_validation"):
        validation.write(draft, phase)
    draft.edit(draft.roadmap, roadmap_edits.without_boxes(draft.roadmap, phase.entry, [p.id for p in laid.replaced]))
    boxes = {plan.id: plan.path.rpartition("/")[2] for plan in laid.fresh}
    draft.edit(draft.roadmap, roadmap_edits.with_boxes(draft.roadmap, desk.phase(draft).entry, boxes))
    phase = desk.phase(draft)
    progress.apply(draft, progress.updates(draft, phase, progress.on_disk(phase), f"Planned phase {phase.id}"))
    return f"docs(phase-{phase.id}): {subject}"
