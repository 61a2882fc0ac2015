from collections.abc import Iterator
from typing import Any

import click

from surefoot.base.text import count
from surefoot.cli import editing, verifying
from surefoot.cli.new import idea_options, work_out
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, problem_lines
from surefoot.cli.running import agent_options
from surefoot.operations.milestone import archive
from surefoot.operations.milestone import audit as auditing
from surefoot.planning.amend import new_milestone
from surefoot.planning.project import Draft, Project


@click.group("milestone")
@common_options
def command() -> None:
    """Begin, audit and complete milestones.

    \b
      surefoot milestone audit
      surefoot milestone new v2.0 Sharing
    """


@command.command()
@click.argument("version")
@click.argument("words", metavar="[NAME]", nargs=-1)
@click.option("--name", default="", hidden=True)
@click.option("--idea", metavar="TEXT", help="Work it out as `surefoot new` does, into requirements and phases.")
@idea_options
@agent_options
@editing.options
def new(out: Output, /, version: str, words: tuple[str, ...], name: str, idea: str | None, **flags: Any) -> int | None:
    """Begin the next milestone, such as v2.0: empty, or from an idea.

    \b
      surefoot milestone new v2.0 Sharing --idea "flatmates see one ledger"
    """
    name = name or " ".join(words)
    if idea is not None or flags["source"] is not None:
        if out.dry_run:
            raise click.UsageError("--dry-run cannot show what agents would write; you approve that before it is")
        return work_out(out, idea, (version, name), **flags)
    if any(flags.values()) or out.hands_out:
        raise click.UsageError("agents work a milestone out only from --idea or --from")
    editing.change(
        out,
        lambda draft: new_milestone.begin(draft, version, name),
        lambda begun: f'Began {begun.version}. Give it phases with: surefoot new "IDEA", or surefoot phase add "NAME"',
    )
    return None


@command.command()
@click.argument("version", required=False)
@common_options
@click.pass_obj
def audit(out: Output, version: str | None) -> int:
    """Say what stands between the milestone and its completion. Exits 1 unless it is ready.

    \b
      surefoot milestone audit
    """
    found = auditing.audit(Project(out.documents()), version)

    def lines() -> Iterator[str]:
        yield from (f"Phase {phase}: {grade}" for phase, grade in found.phases.items())
        yield from (line for problem in found.problems for line in problem_lines(problem))
        verdict = "is ready: surefoot milestone complete" if found.ready else "is not ready"
        yield f"\n{found.version or 'The milestone'} {verdict if found.phases else 'has no open phases'}"

    out.result(found, lines())
    return 0 if found.ready else 1


@command.command()
@click.argument("version", required=False)
@click.option("--name", metavar="TEXT", help="Instead of the roadmap's name for it.")
@click.option("--verify", is_flag=True, help="First run the checks of phases that lack evidence.")
@click.option(
    "--force", is_flag=True, help="Ship without unfinished phases, and list them as gaps. Waives no evidence."
)
@editing.options
def complete(out: Output, version: str | None, name: str | None, verify: bool, force: bool) -> None:
    """Archive the milestone's roadmap, requirements and phases, given evidence that they are done.

    \b
      surefoot milestone complete v1.0 --verify
    """

    def work(draft: Draft) -> archive.Archived:
        if verify and not out.dry_run:
            auditing.close_verified(draft, version)
        return archive.finish(draft, version, name, force=force, assume_verified=verify and out.dry_run)

    def say(done: archive.Archived) -> Iterator[str]:
        yield f"Shipped {done.version}: {count(len(done.phases), 'phase')}, {count(done.plans, 'plan')}"
        yield from (f"  Gap: {gap}" for gap in done.gaps)

    if verify:
        project = Project(out.documents())
        verifying.verify(out, project, auditing.to_verify(project, version))
    editing.change(out, work, say)
