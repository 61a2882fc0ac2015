"""What the commands that call agents share: their options, and the report at the end."""

import contextlib
import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import click

from surefoot.base.errors import listing
from surefoot.base.text import count, duration, excerpt, one_line
from surefoot.cli import completers
from surefoot.cli.display import display_for
from surefoot.cli.options import common_options, stacked
from surefoot.cli.output import Output, complain, how_to_answer, plain, question_lines
from surefoot.engine.budget import Budget
from surefoot.evidence.events import Usage
from surefoot.operations import session
from surefoot.operations.caller import Options
from surefoot.operations.report import LONGEST_REPORT, PlanReport, Report, ShipReport
from surefoot.queue.state import UNNAMED

_POSITIVE = click.FloatRange(min=0, min_open=True)
_FILES_SHOWN = 12
_OPTIONS = (
    click.option(
        "--host",
        metavar="NAME",
        shell_complete=completers.hosts,
        help="claude, codex, gemini, opencode, qwen or copilot; by default, the first of them on PATH. "
        "Or any ACP agent, as 'acp:COMMAND'.",
    ),
    click.option("--agent-command", metavar="CMD", help="Use any program as the agent."),
    click.option(
        "--reviewers",
        metavar="HOSTS",
        callback=lambda _, __, names: None if names is None else list(dict.fromkeys(names.replace(",", " ").split())),
        shell_complete=completers.hosts,
        help="Have these hosts review the work too, such as codex,claude.",
    ),
    click.option("--jobs", "-j", metavar="N", type=click.IntRange(min=1), help="Agents at a time."),
    click.option("--yes", "-y", is_flag=True, help="Take routine defaults. Never waives a check or a changed test."),
    click.option("--max-cost", metavar="USD", type=_POSITIVE, help="Pause once this is spent."),
    click.option("--max-tokens", metavar="N", type=click.IntRange(min=1), help="Pause once this many are used."),
    click.option("--max-minutes", metavar="M", type=_POSITIVE, help="Pause after this long."),
    click.option("--wait", is_flag=True, help="At a rate limit, wait until it resets and go on."),
    click.option("--retarget", is_flag=True, help="Land work begun on another branch on the present one."),
)
_BRANCH = click.option("--branch", metavar="NAME", help="Switch to this branch first, making it if need be.")
agent_options = stacked(*_OPTIONS, _BRANCH)
run_options = stacked(*_OPTIONS, _BRANCH, common_options)
on_this_branch_options = stacked(*_OPTIONS, common_options)


class Account(NamedTuple):
    """What a command has to report besides what all do."""

    key: str
    value: object
    lines: Sequence[str]


def carry_out(out: Output, words: list[str], work: Callable[[session.Session], object], **flags: Any) -> int:
    """`words` are the command that goes on with the work."""
    if flags.get("host") and flags.get("agent_command"):
        raise click.UsageError("--host and --agent-command each choose the agent; give one of them")
    limits = [flags.pop(limit, None) for limit in ("max_cost", "max_tokens", "max_minutes")]
    if out.hands_out and (flags.get("host") or flags.get("agent_command") or any(limits)):
        raise click.UsageError("with `next` your own agent does the work, so it takes no host and no budget")
    name = one_line(shlex.join(["surefoot", *["next"] * out.hands_out, *words]), 80)
    options = Options(name, words, out.hands_out, budget=Budget(*limits), may_branch="branch" in flags, **flags)
    with session.opened(out.repository(), options, display_for(out)) as opened:
        found = work(opened)
        report, code = opened.finish()
    if isinstance(found, ShipReport):
        report.ship = found
    if report.error and report.next and "--again" in shlex.split(out.command):
        report.error["help"] += "; leave out --again, which would start afresh"
    own = found if isinstance(found, Account) else None
    if out.hands_out and opened.error:
        if own and own.lines:
            opened.error.message += "\n" + excerpt("\n".join(own.lines), LONGEST_REPORT)
        raise opened.error
    more: dict[str, object] = {own.key: own.value} if own else {}
    more |= {"account": list(_account(report, own))} if out.hands_out else {}
    out.result(plain(report) | more, lines(report, own))
    if report.error:
        complain(report.error)
    return code


def for_dry_run(out: Output, *, only_reads: bool = False) -> session.Session:
    """It does not hold the checkout, which would lift a pause and finish a landing."""
    if out.hands_out:
        raise click.UsageError("a dry run has no steps; leave out `next`")
    (repo := out.repository()).require_ready()
    return session.Session(repo, Options(out.command, only_reads=only_reads), display_for(out), contextlib.ExitStack())


def lines(report: Report, own: Account | None = None) -> Iterator[str]:
    yield from _account(report, own)
    calls = count(report.agent_calls, "agent call")
    spent = f", {Usage(report.tokens, report.cost_usd)}" if report.agent_calls else ""
    yield f"\n{calls}, {duration(report.seconds)}{spent}"
    for question in report.questions:
        yield from ("", *question_lines(question), how_to_answer(question))
    if report.next:
        yield f"Next: {report.next}" if report.outcome == "done" else f"\nThen go on with: {report.next}"


def _account(report: Report, own: Account | None) -> Iterator[str]:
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
