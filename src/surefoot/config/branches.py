"""The branch that a project's work is merged into."""

from collections.abc import Sequence

from surefoot.base.errors import BadInput
from surefoot.base.git import Git
from surefoot.config.layers import Config

USUAL = ("develop", "development", "main", "master")


def copies(git: Git, *names: str) -> list[str]:
    """The refs of these branches that exist, here or on origin."""
    wanted = [f"refs/{place}/{name}" for name in names for place in ("heads", "remotes/origin")]
    found = git.out("for-each-ref", "--format=%(refname)", *wanted).split("\n")
    return [ref for ref in wanted if ref in found]


def base(git: Git, config: Config, usual: Sequence[str] = USUAL) -> str | None:
    if (chosen := config.find("git.base_branch")) and chosen.value:
        if not isinstance(chosen.value, str) or "\0" in chosen.value:
            message = f"`git.base_branch` is {chosen.value!r}, which is not the name of a branch"
            raise BadInput("bad-config", message, 'give a name, such as "main"', path=chosen.origin)
        return chosen.value
    if remote := git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        usual = [remote.removeprefix("refs/remotes/origin/"), *usual]
    names = (ref.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/") for ref in copies(git, *usual))
    return next(names, None)
