"""Refusing, before a token is spent, what could not be built or checked soundly in this clone."""

from collections.abc import Iterable, Iterator

from surefoot.base.disk import LEDGER, PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.base.repository import Repository
from surefoot.workspace import clones, lfs, submodules

Declared = tuple[str, Iterable[str]]
"""The path of a plan, and the files that it says it changes."""


def require(repo: Repository, plans: Iterable[Declared] = (), *, in_place: bool, commits_docs: bool) -> None:
    git = repo.git
    if commits_docs and clones.hides(repo, f"{LEDGER}/segment"):
        message = f"your sparse checkout leaves out {PLANNING}/, so Surefoot could not read what it records there"
        raise Refused("sparse-planning", message, f"run `git sparse-checkout add {PLANNING}`")
    if not in_place and clones.is_partial(git) and not clones.holds(git, "HEAD"):
        raise Refused(
            "partial-clone",
            "checks run on the whole tree, but this partial clone lacks some files of HEAD",
            "fetch them: `git archive HEAD > /dev/null` does, and leaves your checkout as it is",
        )
    lfs.require_usable(git)
    pins = submodules.pins(git, "HEAD")
    for each in submodules.walk(repo.root, pins):
        if each.source is None:
            continue
        if in_place:
            raise Refused(
                "submodules-in-place",
                f"workflow.use_worktrees is false, so an agent would work in your own submodule {each.path}, where "
                "its edits could pass the checks and never land",
                "let Surefoot use worktrees: surefoot config set workflow.use_worktrees true",
            )
        if not each.is_here:
            raise each.not_here()
        lfs.require_usable(each.source.git, each.path)
    for plan, files in plans:
        if fault := next(faults(files, pins), None):
            remedy = "make that change in the submodule's own repository; a plan may then move the pin to it"
            raise Refused("plan-in-submodule", fault, remedy, path=plan)


def faults(files: Iterable[str], pins: Iterable[str]) -> Iterator[str]:
    """Of a plan that declares these files."""
    names = list(dict.fromkeys(files))
    for folder in pins:
        if inside := [name for name in names if submodules.is_inside(name, folder)]:
            yield f"it changes {listing(inside)}, inside the submodule {folder}, from where nothing can land"
