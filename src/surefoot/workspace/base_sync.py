"""Bringing the base branch up to its remote. It only ever fast-forwards."""

import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from surefoot.base import process
from surefoot.base.errors import listing
from surefoot.base.git import inherited_environment
from surefoot.base.repository import Repository
from surefoot.base.text import count, duration, one_line
from surefoot.workspace import forwarding

Outcome = Literal[
    "up-to-date", "fast-forwarded", "ahead", "diverged", "dirty", "no-remote", "no-branch", "fetch-failed", "refused"
]

FETCH_SECONDS = 120.0
NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    # Empty, and not unset, so that git does not go on to core.askPass and SSH_ASKPASS.
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class Synced(NamedTuple):
    outcome: Outcome
    message: str


def tracking_ref(base: str, remote: str) -> str:
    return f"refs/remotes/{remote}/{base}"


def sync(repo: Repository, base: str, remote: str, *, dry_run: bool = False) -> Synced:
    """A dry run fetches, and leaves the branch where it is. Whatever the remote does is an outcome, not an error."""
    if remote not in repo.git.out("remote").splitlines():
        return Synced("no-remote", f"there is no remote named {remote}, so {base} stays as it is")
    if said := _fetch(repo, base, remote):
        if "couldn't find remote ref" in said:
            return Synced("no-branch", f"{remote} has no branch {base}")
        return Synced("fetch-failed", f"could not fetch {base} from {remote}: {one_line(said)}")
    ours, theirs = repo.git.commit_of(f"refs/heads/{base}"), repo.git.out("rev-parse", tracking_ref(base, remote))
    if ours is None:
        return Synced("no-branch", f"{remote}/{base} is fetched, and there is no local {base} to move")
    ahead, behind = map(int, repo.git.out("rev-list", "--left-right", "--count", f"{ours}...{theirs}").split())
    if ahead and behind:
        apart = f"{count(ahead, 'commit')} ahead of {remote}/{base} and {behind} behind"
        return Synced("diverged", f"{base} is {apart}; merge or rebase it yourself")
    if ahead:
        return Synced("ahead", f"{base} is {count(ahead, 'commit')} ahead of {remote}/{base}")
    if not behind:
        return Synced("up-to-date", f"{base} is up to date with {remote}/{base}")
    if obstacle := _obstacle(repo, base, ours, theirs):
        return obstacle
    if not dry_run and (said := forwarding.fast_forward(repo, base, theirs)) is not None:
        return Synced("refused", f"git would not move {base} to {remote}/{base}: {one_line(said)}")
    moved = "would move" if dry_run else "moved"
    return Synced("fast-forwarded", f"{base} {moved} forward by {count(behind, 'commit')} to {remote}/{base}")


def _obstacle(repo: Repository, base: str, ours: str, theirs: str) -> Synced | None:
    checkout = forwarding.checkout_of(repo, base)
    if checkout and not (checkout.directory / ".git").exists():
        return Synced("refused", f"{base} is checked out in {checkout.directory}, which is gone")
    if paths := forwarding.in_the_way(checkout, ours, theirs):
        return Synced("dirty", f"moving {base} would overwrite your uncommitted {listing(paths)}; commit or move that")
    return None


def _fetch(repo: Repository, base: str, remote: str) -> str | None:
    """Why it failed, if it did."""
    # The empty --refmap keeps a configured refspec, such as a mirror's, from writing to a local branch.
    only = (*forwarding.FETCH_ONLY, "--no-prune", "--refmap=")
    argv = ["git", "fetch", *only, "--", remote, f"+refs/heads/{base}:{tracking_ref(base, remote)}"]
    env = {**inherited_environment(for_git=True), "LANGUAGE": "en", **NO_PROMPTS}
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        log = Path(folder, "fetch.txt")
        limits = process.Limits(FETCH_SECONDS, cancelled=lambda: False)
        ended = process.run(argv, cwd=repo.root, env=env, limits=limits, stdout=log)
        said = log.read_text(errors="replace").strip()
    if ended.cut:
        return f"no answer in {duration(FETCH_SECONDS)}"
    return (said or f"git exited with {ended.code}") if ended.code else None
