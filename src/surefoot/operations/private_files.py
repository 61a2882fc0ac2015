"""Choosing whether Surefoot's files stay out of git."""

from surefoot.base import changes, private
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused
from surefoot.base.private import keeping
from surefoot.base.repository import Repository
from surefoot.config import settings
from surefoot.install import privacy
from surefoot.install.scope import Scope
from surefoot.operations import editing


def set_private(repo: Repository, wanted: bool, *, dry_run: bool) -> None:
    """Going back releases every private path, the host files too."""
    if wanted:
        keeping.require_keepable(repo, PLANNING)
        if (place := repo.root / PLANNING).is_symlink() and not place.exists() and not private.is_link(place):
            raise Refused("unreadable", "this link leads nowhere", "mend or remove the link", path=PLANNING)
        settings.load(repo)
    for path in () if wanted else private.paths(repo):
        keeping.require_untracked(repo, path)
    if dry_run or (private.is_on(repo) if wanted else not private.paths(repo)):
        return
    editing.require_person(repo)
    editing.require_idle(repo)
    with changes.locked(repo):
        if wanted:
            (repo.root / PLANNING).mkdir(exist_ok=True)
            keeping.keep(repo, PLANNING)
            privacy.keep(Scope.of_project(repo.root))
        else:
            # The project is private for as long as `.planning` is, so that goes last.
            for path in sorted(private.paths(repo), key=lambda path: path == PLANNING):
                keeping.release(repo, path)
