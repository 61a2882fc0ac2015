"""Whether a team keeps commits off a branch, as far as its files say."""

import argparse
import re
from collections.abc import Iterator

from surefoot.base.repository import Repository
from surefoot.config import branches
from surefoot.config.layers import Config

_PRE_COMMIT = ".pre-commit-config.yaml"
_HOOK = "no-commit-to-branch"


def guard(repo: Repository, config: Config, branch: str) -> str | None:
    """What protects the branch, if anything does."""
    if branches.matches(branch, branches.protected(config)):
        return "`git.protected_branches`"
    text = repo.disk.read(_PRE_COMMIT) or ""
    return f"the {_HOOK} hook" if _HOOK in text and any(_refuses(each, branch) for each in _arguments(text)) else None


def _arguments(text: str) -> Iterator[list[str]]:
    """Of each use of the hook. Where the file makes no sense, pre-commit will say so itself."""
    import yaml

    try:
        hooks = [hook for source in yaml.safe_load(text)["repos"] for hook in source["hooks"]]
        yield from (list(map(str, hook.get("args", ()))) for hook in hooks if hook["id"] == _HOOK)
    except (yaml.YAMLError, LookupError, TypeError):
        return


def _refuses(arguments: list[str], branch: str) -> bool:
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("-b", "--branch", action="append")
    parser.add_argument("-p", "--pattern", action="append", default=[])
    try:
        given, _ = parser.parse_known_args(arguments)
        return branch in (given.branch or ("main", "master")) or any(re.match(each, branch) for each in given.pattern)
    except (argparse.ArgumentError, re.error):
        return False
