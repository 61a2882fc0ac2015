"""The `--verify` of `phase complete` and `milestone complete`."""

from collections.abc import Sequence

from surefoot.cli.output import Output, tell
from surefoot.operations import complete
from surefoot.operations.caller import Options
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project


def verify(out: Output, project: Project, phases: Sequence[Phase]) -> None:
    """A dry run names the commands instead: they come from the repository, and run with the user's rights."""
    from surefoot.cli.display import display_for
    from surefoot.operations import run, session

    for phase in phases:
        complete.require_carried_out(complete.standing_of(project, phase))
    if out.dry_run:
        for phase in phases:
            for command in run.commands_that_verify(project.repo, phase):
                tell(f"Phase {phase.id} would be checked with: {command}")
    elif phases:
        with session.opened(out.repository(), Options(out.command), display_for(out)) as opened:
            for phase in phases:
                run.verify(opened, phase)
