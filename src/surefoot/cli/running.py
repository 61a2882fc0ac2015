"""What the commands that call agents share: their options, and their session."""

import contextlib
import shlex
from collections.abc import Callable
from typing import Any

import click

from surefoot.base.text import excerpt, one_line
from surefoot.cli import completers
from surefoot.cli.display import display_for
from surefoot.cli.options import common_options, stacked
from surefoot.cli.output import Output, complain, plain
from surefoot.cli.run_report import Account, account_lines, report_lines
from surefoot.engine.budget import Budget
from surefoot.operations import session
from surefoot.operations.caller import Options
from surefoot.operations.report import LONGEST_REPORT, ShipReport

_POSITIVE = click.FloatRange(min=0, min_open=True)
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
    more |= {"account": list(account_lines(report, own))} if out.hands_out else {}
    out.result(plain(report) | more, report_lines(report, own))
    if report.error:
        complain(report.error)
    return code


def for_dry_run(out: Output, *, only_reads: bool = False) -> session.Session:
    """It does not hold the checkout, which would lift a pause and finish a landing."""
    if out.hands_out:
        raise click.UsageError("a dry run has no steps; leave out `next`")
    (repo := out.repository()).require_ready()
    return session.Session(repo, Options(out.command, only_reads=only_reads), display_for(out), contextlib.ExitStack())
