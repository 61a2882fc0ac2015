"""What a pull request says of its evidence. What a reader must not miss comes first, as a long text is cut."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from surefoot.base.errors import listing
from surefoot.base.text import count
from surefoot.engine import standing
from surefoot.engine.standing import PlanStanding
from surefoot.evidence.checks import Result
from surefoot.evidence.events import AgentFinished, Defect, Scrutiny
from surefoot.operations.cost import Total
from surefoot.operations.ship.cargo import Cargo, Piece
from surefoot.operations.ship.markup import literal, plain
from surefoot.planning import progress
from surefoot.planning.project import Project

_GRADES = {
    "proven": "a named test fails on the old code and passes on the new",
    "checked": "the checks pass, but nothing shows that they tell old from new",
    "attested": "no command applies, and someone accepted the work",
    "claimed": "a summary says so, and Surefoot has no receipt",
}
_MOST_COMMITS = 50


def render(project: Project, cargo: Cargo, results: Sequence[Result] | None) -> str:
    """Without `results`, the checks have yet to run."""
    sections = {
        "Summary": _summary(cargo),
        "Accepted debt": _debt(cargo),
        "Without evidence": _without_evidence(cargo),
        "Requirements": _requirements(project, cargo),
        f"Checks at {cargo.commit[:10]}": _checks(results),
        "Cost": _cost(list(cargo.calls)),
        "Evidence": (line for piece in cargo.pieces for line in _piece(cargo, piece)),
    }
    bodies = {name: "\n".join(lines).strip() for name, lines in sections.items()}
    return "\n\n".join(f"## {name}\n\n{body}" for name, body in bodies.items() if body)


def _summary(cargo: Cargo) -> Iterator[str]:
    for phase in cargo.roadmap_phases:
        goal = plain(phase.entry.value("goal"))
        yield f"**Phase {plain(phase.id)}: {plain(phase.name)}**{f': {goal}' if goal else ''}\n"
    yield f"{count(len(cargo.commits), 'commit')}, with {count(len(cargo.pieces), 'piece')} of work by Surefoot.\n"
    grades = Counter[str](piece.landed.grade for piece in cargo.pieces)
    yield from (f"- {grades[grade]} **{grade}**: {meaning}" for grade, meaning in _GRADES.items() if grades[grade])


def _debt(cargo: Cargo) -> Iterator[str]:
    for piece in cargo.pieces:
        if scrutiny := piece.landed.scrutiny:
            accepted = f"accepted by {plain(scrutiny.accepted_by) or 'a person'}"
            yield from (f"- In {plain(piece.id)}, {accepted}: {_defect(defect)}" for defect in scrutiny.debt)
            if scrutiny.qa in ("PARTIAL", "BLOCKED", "INCONCLUSIVE", "FAIL"):
                by = f", {accepted}" if scrutiny.accepted_by else ""
                yield f"- In {plain(piece.id)}{by}: QA ended as {scrutiny.qa}"


def _without_evidence(cargo: Cargo) -> Iterator[str]:
    if commits := cargo.without_evidence:
        yield "The ledger has no record of these commits, so they have no grade and no review:\n"
        yield from (f"- {commit.id[:10]} {plain(commit.subject)}" for commit in commits[:_MOST_COMMITS])
    if commits[_MOST_COMMITS:]:
        yield f"- and {len(commits) - _MOST_COMMITS} more"
    done = (plan for now in cargo.phases for plan in now.plans if plan.status == "done")
    if elsewhere := [f"{plain(plan.id)} ({plan.evidence})" for plan in done if not plan.landed]:
        yield f"\nCarried out without Surefoot: {listing(elsewhere, 30)}."


def _requirements(project: Project, cargo: Cargo) -> Iterator[str]:
    document = project.requirements
    assigned = (each.id for phase in cargo.roadmap_phases for each in progress.assigned(phase, document))
    served: dict[str, list[PlanStanding]] = {name.upper(): [] for name in assigned}
    for now in cargo.phases:
        for plan, its in zip(now.phase.plans, now.plans, strict=True):
            for name in plan.requirement_ids if its.status == "done" else ():
                served.setdefault(name.upper(), []).append(its)
    for name, plans in served.items():
        wording = plain(document.by_id[name].text) if name in document.by_id else ""
        names = listing([plain(plan.id) for plan in plans], 10)
        by = f"{standing.weakest(plans)}, by {names}" if plans else "no plan names it"
        yield f"- **{plain(name)}**{f' {wording}' if wording else ''} ({by})"


def _checks(results: Sequence[Result] | None) -> Iterator[str]:
    if not results:
        yield "They have not been run yet." if results is None else "The project has no checks."
    for result in results or ():
        tolerated = "" if result.passed else "; a person let it stay red, as it was before this work"
        yield f"- {literal(result.check.command)} {plain(result.receipt.reason)}{tolerated}"


def _cost(calls: Sequence[AgentFinished]) -> Iterator[str]:
    if not calls:
        yield "Unknown: the ledger has no agent call for this work."
        return
    total = Total.of([call.usage for call in calls], (call.seconds or None for call in calls))
    yield f"- {count(total.calls, 'agent call')}" + f", {total.time}" * (total.seconds is not None)
    amounts = {"Money": (total.money, total.cost_unknown), "Tokens": (total.token_count, total.tokens_unknown)}
    for name, (amount, unknown) in amounts.items():
        yield f"- {name}: {amount}" + f"; unknown for {count(unknown, 'call')}" * (0 < unknown < total.calls)


def _piece(cargo: Cargo, piece: Piece) -> Iterator[str]:
    landed = piece.landed
    yield f"\n### {plain(piece.id)}: {plain(piece.title)}\n"
    if not cargo.holds(landed.work.commit):
        yield "- Its commits were rebased or amended afterwards. What follows is about them as they were."
    yield f"- Grade: **{landed.grade}**; {plain(landed.why)}"
    yield from _listed("Fails on the old code", map(literal, landed.proof))
    yield from _listed("Passed", map(literal, landed.checks))
    yield from _scrutiny(landed.scrutiny) if landed.scrutiny else ["- Review and QA: none recorded"]
    yield from _listed("Commits", (commit.id[:10] for commit in landed.commits))
    yield from (f"- Note: {plain(note)}" for note in landed.notes)


def _scrutiny(scrutiny: Scrutiny) -> Iterator[str]:
    risk = scrutiny.risk
    signals = listing([plain(signal) for signal in (*risk.signals, *risk.domains)], 10)
    yield f"- Risk: {plain(risk.level)}{f' ({signals})' if signals else ''}"
    reviewers = listing([plain(name) for name in scrutiny.reviewers], 10)
    rounds = count(scrutiny.rounds, "round") if scrutiny.rounds else "none"
    yield f"- Review: {rounds}{reviewers and f' by {reviewers}'}"
    for fate, defects in (("Fixed", scrutiny.fixed), ("Accepted as debt", scrutiny.debt), ("Left", scrutiny.minor)):
        yield from (f"  - {fate}: {_defect(defect)}" for defect in defects)
    yield f"- QA: {plain(scrutiny.qa or risk.no_qa) or 'none'}"
    for scenario in scrutiny.scenarios:
        evidence = f" ({plain(scenario.evidence)})" if scenario.evidence else ""
        yield f"  - Scenario {plain(scenario.id)}, {plain(scenario.verdict)}: {plain(scenario.text)}{evidence}"


def _defect(defect: Defect) -> str:
    place = ":".join(str(part) for part in (defect.file, defect.line) if part)
    about = filter(None, (plain(defect.severity), plain(defect.kind), place and literal(place)))
    return f"{plain(defect.id)} ({', '.join(about)}) {plain(defect.claim)}"


def _listed(label: str, items: Iterable[str]) -> list[str]:
    return [f"- {label}: {shown}"] if (shown := listing(list(items), 10)) else []
