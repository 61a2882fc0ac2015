"""The packages that a project has, and those that a piece of work would bring in."""

from collections.abc import Collection
from typing import NamedTuple

from surefoot.base.git import Git
from surefoot.base.work import Work
from surefoot.context.packages import manifests
from surefoot.context.packages.inventory import Inventory
from surefoot.context.packages.names import EVERY_PACKAGE, Package
from surefoot.evidence.diff import Diff


class Additions(NamedTuple):
    packages: list[Package]
    unreadable: list[str]
    """For each manifest that the work has broken, its path and its fault."""


def known(git: Git, commit: str) -> list[Package]:
    """What its manifests ask for, and what they describe."""
    found = Inventory(git, commit).manifests.values()
    return [package for each in found for package in (*each.needs, each.own) if package]


def requirements_for(git: Git, commit: str, planned: Collection[str]) -> tuple[str, ...]:
    """Those that would install a package, if work changed these files: any among them, or else `requirements/`."""
    inventory = Inventory(git, commit)
    own = [path for path in planned if path in inventory and manifests.ecosystem_of(path) == "pypi"]
    paths = own or [path for path in inventory.manifests if path.startswith("requirements/")]
    return tuple(each for path in paths if manifests.is_requirements(path) for each in inventory.joined_to(path))


def of(git: Git, work: Work) -> Additions:
    changed, after = [change.path for change in Diff(git, work).changes], Inventory(git, work.commit)
    if not any(path in after or manifests.ecosystem_of(path) for path in changed):
        return Additions([], [])
    before = Inventory(git, work.base)
    familiar = {package.unpinned.key for package in before.needs()}
    wanted, unreadable = [package for package in after.needs() if package.unpinned.key not in familiar], []
    for path in filter(after.faults.__contains__, changed):
        # As a template is. No agent could mend that, so a person must look.
        if path in before.faults and (ecosystem := manifests.ecosystem_of(path)):
            wanted.append(Package(ecosystem, EVERY_PACKAGE, f"{path}, which cannot be parsed"))
        else:
            unreadable.append(f"{path} is not valid ({after.faults[path]})")
    return Additions(wanted, unreadable)
