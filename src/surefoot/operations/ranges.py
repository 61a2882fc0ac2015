"""The commits that a RANGE on the command line names."""

import re

from surefoot.base import trees, workstreams
from surefoot.base.errors import BadInput, Refused
from surefoot.base.git import Git
from surefoot.base.repository import Repository
from surefoot.base.work import Work
from surefoot.config import branches
from surefoot.config.layers import Config

_FORMS = "give a branch, a commit, or two commits as A..B"
_DEEPEN = "if this clone is shallow, run `git fetch --unshallow`"


def base_branch(repo: Repository) -> str | None:
    return branches.base(repo.git, Config(repo.disk, workstreams.select(repo.disk, repo.workstream)))


def resolve(repo: Repository, written: str | None) -> Work:
    """The base of work that begins with a root commit is the empty tree, which can be compared but is no commit."""
    git = repo.git
    if written is None:
        if (head := git.commit_of("HEAD")) is None:
            raise Refused("no-commits", "this branch has no commits yet", "commit the work, then run the same command")
        return _of_branch(repo, git.branch(), head)
    if ends := re.fullmatch(r"(.*?)\.{2,3}(.*)", written):
        start, tip = (_commit(git, end or "HEAD") for end in ends.groups())
        return _since(git, [start], tip, ends[1] or "HEAD")
    tip = _commit(git, written)
    ref = git.out("rev-parse", "--symbolic-full-name", written)
    if written not in ("HEAD", "@") and (branch := re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", ref)):
        return _of_branch(repo, branch[1], tip)
    return _alone(git, tip)


def _commit(git: Git, name: str) -> str:
    if name and not name.startswith(("-", "^")):
        done = git.run("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
        if not done.returncode:
            return done.stdout.decode().strip()
    raise BadInput("bad-range", f"{name!r} is not a branch or a commit of this repository", _FORMS)


def _of_branch(repo: Repository, branch: str | None, tip: str) -> Work:
    git, base = repo.git, base_branch(repo)
    if base is None or base == branch:
        return _unpushed(git, branch, tip) or _alone(git, tip)
    if not (refs := branches.copies(git, base)):
        message = f"the base branch {base} exists neither here nor on origin"
        raise BadInput("no-base-branch", message, "fetch it, correct `git.base_branch`, or give a range as A..B")
    return _since(git, refs, tip, base)


def _unpushed(git: Git, branch: str | None, tip: str) -> Work | None:
    if branch is None:
        return None
    upstream = git.out("for-each-ref", "--format=%(upstream)", f"refs/heads/{branch}").partition("\n")[0]
    pushed = git.commit_of(upstream or f"refs/remotes/origin/{branch}")
    fork = pushed and git.ask("merge-base", tip, pushed)
    return Work(fork, tip) if fork and fork != tip else None


def _since(git: Git, others: list[str], tip: str, name: str) -> Work:
    # Given several, git takes the latest fork from any of them, so a stale local base adds nothing to the work.
    if fork := git.ask("merge-base", tip, *others):
        return Work(fork, tip)
    raise BadInput("bad-range", f"{tip[:12]} shares no history with {name}", f"{_DEEPEN}; otherwise {_FORMS}")


def _alone(git: Git, commit: str) -> Work:
    if parent := git.commit_of(f"{commit}^"):
        return Work(parent, commit)
    if "\nparent " in git.out("cat-file", "commit", commit).partition("\n\n")[0]:
        raise Refused("shallow-clone", f"the parent of {commit[:12]} is not in this clone", _DEEPEN)
    return Work(trees.empty(git), commit)
