"""Commands of a step that is out. Its agent has the user's permissions, which know nothing of this project's checks."""

import shlex
import subprocess
from pathlib import Path

from surefoot.agents import handout, permissions
from surefoot.agents.brief import ENVIRONMENT
from surefoot.agents.handout import Handout
from surefoot.agents.hosts.permit import Permit
from surefoot.base import shell
from surefoot.base.errors import Refused, listing
from surefoot.base.repository import Repository
from surefoot.engine.iteration import load_all


def run(directory: Path, script: str, capture: bool) -> subprocess.CompletedProcess[bytes]:
    step = _working_in(directory)
    entering = f". {shlex.quote(str(Path(step.directory, ENVIRONMENT)))}"
    commands = [*step.commands, *permissions.LOOKING, *permissions.READING, "git status", "test", "true"]
    if objection := Permit(step.directory, commands).objection(script):
        remedy = f"you may still run it, through your host's own permissions: ({entering} && COMMAND)"
        granted = listing(list(dict.fromkeys(step.commands)), 30)
        raise Refused("not-granted", f"{objection}; besides readers such as grep, `exec` takes {granted}", remedy)
    return subprocess.run(
        shell.argv(f"{entering} && cd {shlex.quote(str(directory))} || exit\n{script}"),
        stdout=subprocess.PIPE if capture else None,
        stderr=subprocess.STDOUT if capture else None,
    )


def _working_in(directory: Path) -> Handout:
    repo = Repository.around(directory)
    for iteration in load_all(repo) if repo else ():
        for started in iteration.history.out:
            step = handout.load(iteration.logs / started.step)
            if step and repo and Path(step.directory) == repo.root:
                return step
    remedy = "name the directory that the brief names; if that is this one, the step is over, so stop"
    raise Refused("stale-step", f"no step is out in {directory}", remedy)
