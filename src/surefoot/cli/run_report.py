"""What the commands that call agents print at their end."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surefoot.base.errors import listing
from surefoot.base.text import count, duration, one_line
from surefoot.cli.output import how_to_answer, question_lines
from surefoot.evidence.events import Usage
from surefoot.operations.report import PlanReport, Report, ShipReport
from surefoot.queue.state import UNNAMED

_FILES_SHOWN = 12


class Account(NamedTuple):
    """What a command has to report besides what all do."""

    key: str
    value: object
    lines: Sequence[str]


def report_lines(report: Report, own: Account | None = None) -> Iterator[str]:
    yield from account_lines(report, own)
    calls = count(report.agent_calls, "agent call")
    spent = f", {Usage(report.tokens, report.cost_usd)}" if report.agent_calls else ""
    yield f"\n{calls}, {duration(report.seconds)}{spent}"
    for question in report.questions:
        yield from ("", *question_lines(question), how_to_answer(question))
    if report.next:
        yield f"Next: {report.next}" if report.outcome == "done" else f"\nThen go on with: {report.next}"


def account_lines(report: Report, own: Account | None) -> Iterator[str]:
    if shown := [path for path in dict.fromkeys(report.documents) if not path.endswith(".gitkeep")]:
        yield from ("", "Written:", *(f"  {path}" for path in shown))
    for plan in report.plans:
        yield from ("", *_plan_lines(plan, is_held=report.outcome == "held"))
    if (found := report.review) and not report.plans:
        yield f"\nRisk {found.risk.level}; reviewed by {', '.join(found.reviewers) or 'nobody yet'}"
        yield from [f"  {each}" for each in (*found.debt, *found.minor)] or ["  No findings"] * bool(found.reviewers)
    if report.phases:
        yield from ("", *(f"Phase {phase.id}: {phase.name}  [{phase.status}]" for phase in report.phases))
    if (now := report.iteration) and now.status != "none":
        name = "(unnamed)" if now.name == UNNAMED else now.name
        yield from ("", f"Iteration {name}  [{now.stage if now.status == 'open' else now.status}]")
    if report.ship:
        yield from ("", *_ship_lines(report.ship))
    if own and own.lines:
        yield from ("", *own.lines)


def _ship_lines(ship: ShipReport) -> Iterator[str]:
    if ship.text and ship.pull is None:
        yield from (f"# {ship.title}", "", ship.text, "")
    place = "/".join(filter(None, (ship.remote, ship.branch)))
    yield {
        "planned": f"{ship.commit[:10]} would go to {place}, for {ship.base}",
        "nothing": f"Nothing to ship: {ship.base} has all of this work",
        "local": f"The branch {ship.branch} is at {ship.commit[:10]}",
        "pushed": f"Pushed {ship.commit[:10]} to {place}",
    }.get(ship.state, f"Pull request {ship.pull}, from {ship.branch} to {ship.base}, is {ship.state}: {ship.url}")
    if ship.why:
        yield f"  No pull request: {ship.why}\n  Its text is in {ship.text_file}"
    if ship.state == "planned":
        yield from (f"  Would be checked with: {command}" for command in ship.checks)
    if ship.ci:
        yield f"  CI: {ship.ci}" + f", after {count(ship.ci_fixes, 'round')} of fixes" * bool(ship.ci_fixes)
    troubled = [check for check in ship.ci_checks if check.state not in ("passed", "skipped")]
    yield from (f"    {check.state:<12} {check.name}  {check.url or ''}".rstrip() for check in troubled[:_FILES_SHOWN])
    if ship.without_evidence:
        yield f"  Without evidence: {listing([commit.id[:10] for commit in ship.without_evidence])}"


def _plan_lines(plan: PlanReport, *, is_held: bool) -> Iterator[str]:
    if plan.status != "done":
        yield f"{plan.id} is {'held' if is_held else plan.status}: {plan.title}"
        if plan.why:
            yield f"  Last failure: {plan.why}\n  Details: surefoot log {plan.id}"
        return
    where = "is in your files, uncommitted" if plan.uncommitted else f"landed on {plan.target}"
    yield f"{plan.id} {where if plan.why else 'is done'}: {plan.title}"
    yield f"  Evidence: {plan.evidence}" + (f"; {plan.why}" if plan.why else "")
    if plan.summary:
        yield f"  The agent says: {one_line(plan.summary, 400)}"
    yield from (f"  {commit.id[:10]} {commit.subject}" for commit in plan.commits)
    yield from (f"  {file.change:<10} {file.path}" for file in plan.files[:_FILES_SHOWN])
    if len(plan.files) > _FILES_SHOWN:
        yield f"  and {len(plan.files) - _FILES_SHOWN} more files"
    yield from (f"  Note: {note}" for note in plan.notes)
