from collections.abc import Iterator
from typing import Any

import click

from surefoot.base.repository import Repository
from surefoot.base.text import count, one_line
from surefoot.cli import completers
from surefoot.cli.output import Output, plain, tell
from surefoot.cli.running import carry_out, run_options
from surefoot.operations import living
from surefoot.operations.living.judging import PlanRow
from surefoot.queue.project import Queue


@click.command("verify")
@click.argument("phase", required=False, shell_complete=completers.phases)
@click.option("--all", "everything", is_flag=True, help="Run every requirement's proof again at HEAD.")
@click.option("--dry-run", "-n", is_flag=True, help="With --all: name the commands, and run none.")
@run_options
@click.pass_obj
def command(out: Output, /, phase: str | None, everything: bool, dry_run: bool, **flags: Any) -> int:
    """Verify a phase against its goal, or see whether every requirement still holds.

    With neither, in a project with the queue workflow: run the project's checks on HEAD, as closing asks.

    --all calls no agent and changes nothing. It exits with 1 if a complete requirement is broken or unknown.

    \b
      surefoot verify 2
      surefoot verify --all --json
    """
    if phase is None and not everything and _has_queue(out):
        _require_no_flags(out, "without PHASE, this", flags | {"dry_run": dry_run})
        return _validate(out)
    if everything == (phase is not None):
        raise click.UsageError("give either PHASE or --all")
    if phase is not None:
        if dry_run:
            raise click.UsageError("--dry-run goes with --all")
        from surefoot.operations import verifying

        return carry_out(out, ["verify", phase], lambda session: verifying.verify_phase(session, phase), **flags)
    _require_no_flags(out, "--all", flags)
    return _preview(out) if dry_run else _verify_all(out)


def _require_no_flags(out: Output, what: str, flags: dict[str, Any]) -> None:
    if out.hands_out:
        raise click.UsageError(f"{what} has no steps; leave out `next`")
    if given := next((name for name, value in flags.items() if value), None):
        raise click.UsageError(f"{what} calls no agent, so it takes no --{given.replace('_', '-')}")


def _has_queue(out: Output) -> bool:
    repo = Repository.around(out.directory.resolve())
    return repo is not None and Queue(repo.disk).exists


def _validate(out: Output) -> int:
    from surefoot.operations.stage import validating

    found = validating.validate(out.repository(), tell, afresh=True)
    out.result(found, found.lines)
    return 0 if found.outcome == "passed" else 1


def _preview(out: Output) -> int:
    found = living.preview(out.repository())
    lines = [f"Would set up with: {found.setup}"] * bool(found.setup) + [f"Would run: {c}" for c in found.commands]
    out.result(plain(found) | {"dry_run": True}, lines or ["No command would run."])
    out.warn(found.problems)
    return 0


def _verify_all(out: Output) -> int:
    report = living.verify_all(out.repository(), tell)
    out.result(report, _lines(report))
    out.warn(report.problems)
    return 0 if report.holds else 1


def _lines(report: living.Report) -> Iterator[str]:
    for row in report.requirements:
        shipped = f" ({row.milestone})" if row.milestone else ""
        yield f"{row.state.replace('-', ' '):<9}  {row.id}{shipped}  {one_line(row.text, 80)}".rstrip()
        details = [line for plan in row.plans for line in _plan_lines(plan)]
        details += [row.reason] * (row.state != "holds" and all(plan.state != row.state for plan in row.plans))
        yield from (f"{'':<11}{line}" for line in details)
    words = {"holds": "holding", "not-built": "not built"}
    counts = ", ".join(f"{number} {words.get(state, state)}" for state, number in report.counts.items() if number)
    yield f"\n{count(len(report.requirements), 'requirement')} at {report.commit[:10]}: {counts}"
    if report.log:
        yield f"Output: {report.log}"


def _plan_lines(plan: PlanRow) -> Iterator[str]:
    about = filter(None, (plan.id, plan.grade, plan.commit and plan.commit[:10]))
    yield "  ".join([*about, *(f"`{one_line(check, 60)}`" for check in plan.checks)])
    if plan.state != "holds":
        yield f"  {plan.state}: {plan.reason}"
