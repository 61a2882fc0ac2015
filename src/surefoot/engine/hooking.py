"""Showing git's pre-commit hook what is about to land. It sees every file as that file lands."""

from collections.abc import Mapping

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused
from surefoot.base.text import excerpt, printable
from surefoot.base.work import Work
from surefoot.engine.run import Run
from surefoot.evidence import places
from surefoot.workspace import hooks

Entries = dict[str, trees.Entry | None]
_NAME = "hook"


class Objected(Exception):
    """To the work's own files."""

    def __init__(self, output: str) -> None:
        self.output = output


class Rewrote(Exception):
    """Code, which must then pass the checks again."""

    def __init__(self, entries: Entries) -> None:
        self.entries = entries


def over(run: Run, work: Work, documents: Mapping[str, trees.Entry | None]) -> Entries:
    """The documents that the hook rewrote. `work` is what it has not seen of the code."""
    if not run.pre_commit or (work.is_empty and not documents):
        return {}
    git = run.repo.git
    shown = trees.commit(git, trees.edited(git, work.commit, documents), work.base, "For the hook")
    tree, output = _run(run, shown, "checks.log")
    if tree is None:
        raise _whose_fault(run, work, output, with_documents=bool(documents))
    changed: Entries = {each.path: each.new for each in trees.changes(git, shown, tree)}
    code = {path: entry for path, entry in changed.items() if path not in documents}
    if code and not work.is_empty:
        raise Rewrote(code)
    return {path: changed[path] for path in documents if path in changed and not path.startswith(places.FOLDER)}


def _whose_fault(run: Run, work: Work, output: str, *, with_documents: bool) -> Exception:
    tree, without = _run(run, work.base, "control.log")
    if tree is None and without == output:
        return Refused(
            "hook-failed",
            f"git's pre-commit hook fails in the same way with and without this change:\n{_short(output)}",
            f"if it keeps commits off {run.history.target}, add --branch NAME; or mend {run.pre_commit}, which runs "
            "in a worktree. Then run the same command; the work is kept",
        )
    if work.is_empty or (with_documents and _run(run, work.commit, "control.log")[0]):
        return Refused(
            "hook-failed",
            f"git's pre-commit hook refuses Surefoot's own files:\n{_short(output)}",
            f"have it pass over {PLANNING}/, or keep those out of commits with `commit_docs: false`; then run the "
            "same command. The work is kept",
        )
    return Objected(output)


def _run(run: Run, commit: str, log_name: str) -> tuple[str | None, str]:
    assert run.pre_commit is not None
    folder = run.iteration.step_folder(_NAME)
    with run.workspace(_NAME) as workspace:
        workspace.checkout(commit)
        run.set_up(workspace, folder)  # If it fails, the hook will say what it lacks.
        log = folder / log_name
        tree = hooks.pre_commit(run.pre_commit, run.repo, workspace, run.history.target, log, run.limits())
        if workspace.path == run.repo.root:  # What the hook rewrote is in `tree`, and is no edit of the user's.
            workspace.git.out("checkout-index", "--all", "--force")
    return tree, printable(log.read_text(errors="replace"))


def _short(output: str) -> str:
    return excerpt(output.strip(), 1000) or "(no output)"
