from collections.abc import Iterator, Sequence
from typing import Any

import click

from surefoot.agents import specialists
from surefoot.cli import completers
from surefoot.cli.output import Output
from surefoot.cli.run_report import Account
from surefoot.cli.running import carry_out, run_options
from surefoot.cli.specialists import show
from surefoot.operations.ask import shown
from surefoot.operations.audit import run, scope
from surefoot.operations.audit.report import AuditReport, Audits
from surefoot.operations.session import Session


@click.command("audit")
@click.argument("kinds", nargs=-1, metavar="[KIND]...", shell_complete=completers.audits)
@click.option(
    "--path",
    "paths",
    metavar="PATH",
    multiple=True,
    shell_complete=completers.files,
    help="Only this file or folder. May be repeated.",
)
@click.option("--phase", metavar="N", shell_complete=completers.phases, help="Only the files of this phase.")
@click.option("--range", "span", metavar="RANGE", help="Only what these commits changed, such as main..HEAD.")
@click.option("--fix", is_flag=True, help="Have the critical and major findings planned, fixed and audited again.")
@click.option("--only", metavar="LIST", multiple=True, help="With --fix: these ids or severities, such as F2,minor.")
@click.option("--again", is_flag=True, help="Audit afresh, even if this code has been audited.")
@run_options
@click.pass_obj
def command(
    out: Output, /, kinds: Sequence[str], paths: Sequence[str], fix: bool, only: Sequence[str], **flags: Any
) -> int:
    """Have specialists audit the code. Exits 1 on a critical or major finding, or if not all could be examined.

    Without KIND, it lists the kinds. The same audit of the same code is paid for once.

    \b
      surefoot audit security
      surefoot audit security --fix --only F1,F3
      surefoot audit docs coverage --range main..HEAD
    """
    phase, span, again = map(flags.pop, ("phase", "span", "again"))
    if not kinds and (paths or phase or span or fix or only or again or out.hands_out):
        raise click.UsageError("name the kind of audit; a bare `surefoot audit` lists them")
    if not kinds:
        return show(out, specialists.AUDIT, "Run one with: surefoot audit KIND")
    if not fix and (only or flags.pop("branch")):
        raise click.UsageError(f"{'--only' if only else '--branch'} goes with --fix")
    picked = sorted({_as_written_here(word) for word in " ".join(only).replace(",", " ").split()})
    if only and not picked:
        raise click.UsageError("--only takes ids or severities, such as F2,minor")
    repo = out.repository()
    called = (specialists.called(repo.disk, specialists.AUDIT, kind) for kind in kinds)
    roles = list({role.name: role for role in called}.values())
    request = run.Request(roles, scope.Narrowing(scope.from_root(repo, paths), phase, span), fix, picked, again)
    words = ["audit", *(role.word for role in roles), *request.narrowing.words, *["--fix"] * fix]
    words += ["--only", ",".join(picked)] if picked else []

    def work(session: Session) -> Account:
        found = run.audit(session, request)
        return Account("audit", found, list(_lines(found)))

    return carry_out(out, words, work, only_reads=not fix, **flags)


def _as_written_here(word: str) -> str:
    return word.upper() if word[1:].isdecimal() else word.lower()


def _lines(found: Audits) -> Iterator[str]:
    """The verdicts come last, where they are seen."""
    for report in found.reports:
        yield from (*_account(report), "")
    for report in found.reports:
        yield from _verdict(report)
    yield from (f"{each.id} is fixed, by {each.plan} ({each.grade})" for each in found.fixed)
    yield from (f"{each.id} is not shown to be fixed, although {each.plan} has landed" for each in found.not_fixed)


def _account(report: AuditReport) -> Iterator[str]:
    yield f"The {report.kind} audit of {scope.described(report.scope)}, at {report.commit[:10]}"
    fields = {"the auditor says": report.summary, "examined": report.examined, **report.details}
    yield from (f"  {line}" for line in shown.lines(fields | {"saved output": report.evidence}) if line)


def _verdict(report: AuditReport) -> Iterator[str]:
    is_also_partial = report.outcome == "failed" and bool(report.not_examined)
    yield f"{report.kind}: {report.outcome}" + ", and partial" * is_also_partial
    yield from [f"  {each}" for each in report.findings] or ["  No findings"] * (report.outcome == "passed")
    yield from (f"  {each.id} is gone: {each.evidence}" for each in report.gone)
    yield from (f"  Not examined: {each.what} ({each.why})" for each in report.not_examined)
