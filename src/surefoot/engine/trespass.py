"""Whether a change outside the worktrees stops the run."""

import re
from collections.abc import Sequence

from surefoot.agents.hosts.protocol import Transcript
from surefoot.base.errors import Refused, listing
from surefoot.engine.run import Run
from surefoot.workspace.watch import TRESPASS, Disturbance

_REACHES_OUT = re.compile(r"\bgit (?:-\S+ (?:[^-\s]\S* )?)*(?:stash|branch|tag|config|update-ref|worktree)\b")


def stop_if_disturbed(run: Run, step: str, disturbances: Sequence[Disturbance], transcript: Transcript) -> None:
    if not disturbances:
        return
    changes = listing(list(dict.fromkeys(each.what for each in disturbances)))
    if proven := next((each for each in disturbances if each.step), None):
        run.stopping.set()
        raise proven.refusal()
    if run.settings.agents.stop_on_checkout_edit and not _is_cleared(run, transcript):
        run.stopping.set()
        raise Refused(
            TRESPASS,
            f"your main checkout changed while the agent of step {step} ran, and it may have done this: {changes}",
            "Surefoot reverted nothing. Look at `git status`, then run the same command; the agent's work is kept",
        )
    run.notify(f"your checkout changed while {step} ran; taking that as your own work: {changes}")


def taint(run: Run, disturbances: Sequence[Disturbance], transcript: Transcript) -> str | None:
    """Why the work itself needs a person's look: `git stash pop` in a worktree takes the user's stash."""
    if any(each.took_stash for each in disturbances) and not _is_cleared(run, transcript):
        return "an entry of your stash went missing while it ran, so your stashed changes may be in its work"
    return None


def _is_cleared(run: Run, transcript: Transcript) -> bool:
    """Files do not say who changed them. But where the host shows its tool calls, none may have reached that far."""
    reached = any(str(run.repo.root) in action or _REACHES_OUT.search(action) for action in transcript.actions)
    return transcript.shows_actions and not reached
