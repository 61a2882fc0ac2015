"""The branch that a project's work is merged into, and those that are protected."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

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


def require_valid(git: Git, name: str) -> str:
    if (
        name.startswith(("-", "refs/"))
        or name == "HEAD"
        or git.run("check-ref-format", f"refs/heads/{name}").returncode
    ):
        remedy = "correct it, or the branch template in the config that gives it"
        raise BadInput("bad-branch", f"{name!r} cannot be the name of a branch", remedy)
    return name


def protected(config: Config) -> list[str]:
    listed = config["git.protected_branches"]
    return [str(name) for name in (listed if isinstance(listed, list) else [listed]) if name]


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)
