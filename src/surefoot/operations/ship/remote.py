"""The remote: choosing it, reading its base branch, and pushing to it. Nothing here forces."""

import re

from surefoot.base.errors import BadInput, Paused, Refused, SurefootError, listing
from surefoot.base.git import Git, as_text
from surefoot.base.text import excerpt
from surefoot.forge import address, api
from surefoot.forge.api import Api
from surefoot.workspace import forwarding
from surefoot.workspace.base_sync import NO_PROMPTS, tracking_ref
from surefoot.workspace.worktree import ADDING

_LOGIN = re.compile(r"Authentication failed|could not read (?:Username|Password)|Permission denied \(publickey")
_BEHIND = re.compile(r"\[rejected\].*\((?:fetch first|non-fast-forward)\)")


def choose(git: Git, branch: str, named: str | None) -> str | None:
    known = git.out("remote").splitlines()
    if named and named not in known:
        remedy = f"the remotes are {listing(known)}" if known else f"add it: git remote add {named} URL"
        raise BadInput("unknown-remote", f"there is no remote named {named}", remedy)
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    preferred = (named, *(git.ask("config", "--get", key) for key in keys), "origin")
    chosen = next((name for name in preferred if name in known), None)
    if chosen is None and known[1:]:
        raise BadInput("which-remote", f"there are several remotes: {listing(known)}", "name one with --remote")
    return chosen or next(iter(known), None)


def github(git: Git, remote: str) -> Api | str:
    """Or else why there can be no pull request."""
    if (gh := api.program()) is None:
        return "gh is not on PATH"
    found = address.of_remote(git, remote)
    return Api(gh, found) if found else f"{remote} is not on GitHub, nor on a host that gh is logged in to"


def fetch_base(git: Git, remote: str, base: str) -> None:
    refspec = f"+refs/heads/{base}:{tracking_ref(base, remote)}"
    with ADDING:  # Nor can two fetches move one ref at once.
        done = git.run(
            "fetch", *forwarding.FETCH_ONLY, "--no-prune", "--refmap=", "--", remote, refspec, env=NO_PROMPTS
        )
    if b"couldn't find remote ref" in done.stderr:
        remedy = "name another with --base, or push it yourself: Surefoot never pushes to the base branch"
        raise BadInput("no-base-branch", f"{remote} has no branch {base}", remedy)
    if done.returncode:
        raise _failure(f"could not fetch {base} from {remote}", as_text(done.stderr))


def branches(git: Git, remote: str, prefix: str) -> list[str]:
    """Those whose names begin so."""
    done = git.run("ls-remote", "--heads", "--", remote, f"refs/heads/{prefix}*", env=NO_PROMPTS)
    if done.returncode:
        raise _failure(f"could not list the branches of {remote}", as_text(done.stderr))
    return [line.partition("\trefs/heads/")[2] for line in as_text(done.stdout).splitlines()]


def push(git: Git, remote: str, commit: str, branch: str) -> None:
    done = git.run("push", "--no-follow-tags", "--", remote, f"{commit}:refs/heads/{branch}", env=NO_PROMPTS)
    said = as_text(done.stdout + done.stderr)
    if done.returncode and _BEHIND.search(said):
        raise Refused(
            "branch-diverged",
            f"{remote}/{branch} has commits that you lack, and Surefoot never forces a push",
            f"`git pull --no-rebase {remote} {branch}`, then run the same command; or name another with --branch",
        )
    if done.returncode:
        raise _failure(f"could not push to {remote}/{branch}", said)


def keep_locally(git: Git, commit: str, branch: str) -> None:
    """A fetch moves a branch only forward, and only one that no checkout is on."""
    if git.commit_of(f"refs/heads/{branch}") == commit:
        return
    if git.run("fetch", *forwarding.FETCH_ONLY, ".", f"{commit}:refs/heads/{branch}").returncode:
        message = f"the branch {branch} cannot be moved forward to this work: it has other commits, or is checked out"
        raise Refused("branch-diverged", message, "merge it into your branch, or name another with --branch")


def _failure(what: str, said: str) -> SurefootError:
    message = f"{what}: {excerpt(said.strip(), 1500)}"
    if _LOGIN.search(said):
        return Paused("login", message, "let git log in without a prompt (`gh auth setup-git`, or an ssh agent)")
    return Refused("remote", message, "mend what git names, then run the same command")
