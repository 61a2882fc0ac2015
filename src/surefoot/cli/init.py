import math
import shlex
from collections.abc import Iterable, Iterator

import click

from surefoot.base import private, subfolders
from surefoot.base.disk import PLANNING
from surefoot.base.errors import listing
from surefoot.base.repository import Repository
from surefoot.base.text import as_flags, count, duration
from surefoot.cli import editing
from surefoot.cli.output import Output, has_person, plain, problem_lines, tell
from surefoot.config import settings, split
from surefoot.operations import init, timing
from surefoot.operations.init import Configured, Proposal
from surefoot.operations.queue_setup import SetUp
from surefoot.operations.timing import Timing

_WHEN = {"land": "once for each batch of plans that land", "phase": "when a phase is verified, and before shipping"}


def _seconds(_: click.Context, __: click.Parameter, value: float) -> float:
    if not (math.isfinite(value) and value > 0):
        raise click.BadParameter("it must be a number of seconds above 0")
    return value


@click.command("init")
@click.option(
    "--workflow",
    type=click.Choice(["phases", "queue"]),
    default="phases",
    help="With queue, also set up a task queue and its stages. Default: phases.",
)
@click.option("--private/--no-private", "hidden", default=None, help="Keep Surefoot's files out of git, or go back.")
@click.option("--no-time", is_flag=True, help="Do not run the set-up and the checks.")
@click.option(
    "--slow", metavar="SECONDS", default=split.SLOW, callback=_seconds, help="A longer check is slow. Default: 60."
)
@click.option(
    "--wait", metavar="SECONDS", default=timing.WAIT, callback=_seconds, help="For all of the timing. Default: 1200."
)
@click.option("--yes", "-y", is_flag=True, help="Apply the proposed split.")
@editing.options
def command(
    out: Output, workflow: str, hidden: bool | None, no_time: bool, slow: float, wait: float, yes: bool
) -> None:
    """Find the project's test, lint and set-up commands, write the config, and time the checks.

    Slow checks get a proposal to run less often.

    \b
      surefoot init
      surefoot init --private --no-time
      surefoot init --workflow queue
    """
    repo = _repository(out)
    others, was_private = init.other_projects(repo), private.is_on(repo)
    if hidden is not None:
        from surefoot.operations.private_files import set_private

        set_private(repo, hidden, dry_run=out.dry_run)
    is_private = was_private if hidden is None else hidden
    config = init.init(repo, dry_run=out.dry_run, with_queue=workflow == "queue")
    if not out.dry_run:
        init.register_drivers(repo)
    _say(out, [config.diff.rstrip()] if config.diff else lines(config))
    _say(out, _privacy_lines(was_private, is_private, dry_run=out.dry_run))
    others += config.queue.notes if config.queue else ()
    out.warn(others)

    timed, proposal, current = None, None, settings.load(repo)
    if not (no_time or out.dry_run) and any(check.when != "ci" for check in current.project_checks.values()):
        timed = timing.measure(repo, current, tell, wait=wait, slow=slow)
        _say(out, _timing_lines(timed))
        proposal = init.propose(repo, timed, slow, _program(out, repo))
    if timed and proposal:
        _offer(out, repo, proposal, yes=yes, may_apply=not (timed.stopped and timed.stopped.code == "interrupted"))
    more = {"problems": [*config.problems, *others], "private": is_private, "timing": timed, "proposal": proposal}
    out.result(plain(config) | more, _queue_lines(config.queue) if config.queue and not out.dry_run else ())


def _queue_lines(queue: SetUp) -> Iterator[str]:
    verb = "is set up" if queue.is_new else "was there already"
    yield f"\nThe queue workflow {verb}, with the stages {listing(queue.stages, 20)}"
    if not queue.changed:
        yield "  Nothing was missing. `surefoot status` says how to go on"
        return
    yield f"  Wrote {count(len(queue.changed), 'file')}; `surefoot undo` takes that back"
    steps = [
        queue.is_new and f"Describe the work in {queue.queue_file}",
        queue.to_commit and f"git add {shlex.join(queue.to_commit)} && git commit -m 'chore: set up the queue'",
        "surefoot install --git-hooks, to have every commit checked",
        "surefoot run --open, to have agents take an iteration through the stages"
        if queue.is_new
        else "surefoot status",
    ]
    yield "\nNext"
    yield from (f"  {number}. {step}" for number, step in enumerate(filter(None, steps), 1))


def _repository(out: Output) -> Repository:
    repo, directory = out.repository(), out.directory.resolve()
    if directory != repo.root:
        if not repo.disk.exists(PLANNING):
            raise subfolders.not_the_top(repo, directory)
        tell(f"the project is the whole repository, {repo.root}")
    return repo


def _program(out: Output, repo: Repository) -> list[str]:
    return ["surefoot", *as_flags({"-C": out.directory.parts and repo.root, "--ws": out.workstream})]


def _offer(out: Output, repo: Repository, proposal: Proposal, *, yes: bool, may_apply: bool) -> None:
    _say(out, _proposal_lines(proposal))
    if may_apply and (yes or (has_person() and not out.as_json and _agrees())):
        init.apply(repo, proposal)
        _say(out, ["Applied; `surefoot undo` takes it back"])
    else:
        _say(out, ["To apply it:", *(f"  {each}" for each in proposal.commands)])


def _agrees() -> bool:
    try:
        return click.confirm("Apply it?", err=True)
    except click.Abort:
        return False


def _say(out: Output, said: Iterable[str]) -> None:
    """At once, as the timing that follows may be long."""
    if not out.as_json:
        out.result(None, said)


def lines(config: Configured) -> Iterator[str]:
    yield f"Wrote {config.path}" if config.written else f"{config.path} is left as it is"
    commands = [*config.checks.items(), *([("setup", config.setup)] if config.setup else [])]
    width = max((len(name) for name, _ in commands), default=0)
    for name, command in commands:
        scope = f"  (for changes to {listing(config.paths[name], 3)})" if name in config.paths else ""
        yield f"  {name:<{width}}  {command}{scope}"
    if not config.checks:
        yield '  Found no test or lint command. Add yours like this: "checks": {"test": "pytest -q"}'
    yield from (line for problem in config.problems for line in problem_lines(problem))


def _privacy_lines(was_private: bool, is_private: bool, *, dry_run: bool) -> Iterator[str]:
    verb = "would be" if dry_run and was_private != is_private else "is"
    if is_private:
        yield f"{PLANNING} {verb} private: no commit takes it, and it outlasts `git clean`. It is in this clone only"
    elif was_private:
        yield f"{PLANNING} {verb} an ordinary folder again, which git does not ignore"


def _timing_lines(timed: Timing) -> Iterator[str]:
    rows = [*filter(None, [timed.setup]), *timed.checks]
    width = max((len(row.name) for row in rows), default=0)
    if rows:
        yield f"\nTimed at {(timed.commit or '')[:10]}"
    yield from (f"  {row.name:<{width}}  {duration(row.seconds):>7}  {row.reason}" for row in rows)
    if any(row.outcome != "passed" for row in rows):
        yield f"  The output is in {timed.log}"
    if timed.stopped:
        yield f"{'The other' if timed.checks else 'The'} checks were not timed: {timed.stopped}"
        yield f"  help: {timed.stopped.help}"


def _proposal_lines(proposal: Proposal) -> Iterator[str]:
    yield "\nProposal"
    for name, when, timeout in proposal.changes:
        parts = (when and f"when: {when} ({_WHEN[when]})", timeout and f"timeout: {timeout}")
        yield f"  {name}  {', '.join(part for part in parts if part)}"
    if not proposal.leaves_quick_check:
        yield "  No quick check would be left, so only a plan's own checks would follow each agent. Add one, such as"
        yield "  a linter or the fast tests: surefoot config set checks.quick COMMAND"
