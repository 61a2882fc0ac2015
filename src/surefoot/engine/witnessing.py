"""Running the commands that a round's documents name, so that no agent's word is taken for what they print."""

from collections.abc import Sequence

from surefoot.authoring import jobs
from surefoot.authoring.desk import Desk
from surefoot.authoring.queue import witnessed
from surefoot.authoring.queue.witnessed import Outcome, Witnessed
from surefoot.config import settings
from surefoot.engine.rounds import Round
from surefoot.engine.run import Run
from surefoot.evidence.checks import Check, Runner
from surefoot.queue import staleness
from surefoot.queue.project import Queue

_SECONDS = 300


def look(run: Run, desk: Desk, round_: Round) -> None:
    """A ruling's command is the person's own. A claim's may be any agent's, so it runs only by their leave."""
    conditions = staleness.report(Queue(run.repo.disk)).conditions if round_.opened.stage == jobs.CLOSE else []
    outcomes = _outcomes(run, desk, round_.commands) if round_.may_run else {}
    witnessed.keep(desk, Witnessed(outcomes, conditions))


def _outcomes(run: Run, desk: Desk, commands: Sequence[str]) -> dict[str, Outcome]:
    """As checks are run, each on a clean copy of the commit. They prove no work, so they leave no receipts."""
    found, folder = {}, run.iteration.step_folder(desk.steps[jobs.WITNESS])
    with run.workspace(jobs.WITNESS) as workspace:
        runner = Runner(run.repo, workspace, run.settings, folder / "checks.log", run.is_stopped, lambda _: None)
        runner.hold(desk.commit)
        run.require_set_up(workspace, folder)
        for command in commands:
            result = runner.run_at(Check("claim", settings.Check(command, timeout=_SECONDS)), desk.commit)
            run.notify(str(result))
            found[command] = Outcome.of(result)
    return found
