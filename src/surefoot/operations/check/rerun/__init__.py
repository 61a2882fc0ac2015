"""`check --rerun`: running the recorded proofs again. Alone among the checks, it runs the repository's commands."""

from collections.abc import Callable

from surefoot.base.errors import Problem
from surefoot.base.git import Git
from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.base.text import count
from surefoot.evidence import demands
from surefoot.evidence.published import Book
from surefoot.operations.check.rerun import claims, rig
from surefoot.operations.check.rerun.sites import Sites
from surefoot.operations.check.rerun.trial import Trial

_ANYONE = ("-c", "user.name=Surefoot", "-c", "user.email=surefoot@localhost")
"""A trial makes commits that nothing keeps, and CI often has no identity."""


def rerun(repo: Repository, base: str | None, tip: str, notify: Callable[[str], None]) -> list[Problem]:
    """The proofs that `tip` has and `base` lacks; or, with no base, those of the latest iteration."""
    git, files = Git(repo.root, _ANYONE), Stored(repo.git, tip)
    book = Book(files)
    due = claims.added(git, book, base, tip) if base else claims.latest(book)
    notify(f"running {count(len(due), 'recorded proof')} again" if due else "there is no recorded proof to run again")
    if not due:
        return []
    sites = Sites(git, tip)
    last = {sites.origin(claim).commit: claim.id for claim in due}.values()
    final = next((claim for claim in reversed(due) if claim.is_of_queue), None)
    found: list[Problem] = []
    with rig.lent(repo, demands.configured(files), notify) as held:
        for claim in due:
            trial = Trial(git, held, sites, claim, is_last=claim.id in last)
            found += trial.problems(claim.receipts(book))
            if base and claim is final and claim.is_validation:
                found += trial.of_tip()
    return list(dict.fromkeys(found))
