"""The gate on the packages that plans name: what the registry lacks goes back, and what it doubts goes to a person."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from surefoot.authoring.desk import Desk
from surefoot.authoring.plans.layout import Layout
from surefoot.config import settings
from surefoot.context.packages import additions, commands, inquiry, manifests
from surefoot.context.packages.clients.site import Site
from surefoot.context.packages.commands import Mention
from surefoot.context.packages.inquiry import Report
from surefoot.context.packages.names import Package
from surefoot.evidence import toolchain
from surefoot.evidence.events import Finding
from surefoot.planning.plan import Plan

GATE = "packages"


def mentions(plan: Plan) -> list[Mention]:
    proposed = toolchain.of_plan(plan)
    listed = filter(None, map(commands.listed, plan.head.items("packages")))
    return [*listed, *commands.installed(plan.body), *commands.installed((proposed and proposed.setup) or "")]


def reports(desk: Desk, laid: Layout) -> list[Report]:
    """On the packages that are new to the project, and whose ecosystem can be told."""
    config = settings.of(laid.draft.config).packages
    named = [package for plan in laid.fresh for package in _packages(desk, plan)] if config.check else []
    if not named:
        return []
    # A name is familiar wherever the project takes it from.
    familiar = {(each.ecosystem, each.spelling) for each in additions.known(desk.repo.git, desk.commit)}
    new = [each for each in named if (each.ecosystem, each.spelling) not in familiar]
    return inquiry.check(Site.at_commit(desk.repo, desk.commit, config), new)


def findings(found: Iterable[Report]) -> Iterator[Finding]:
    for report in found:
        key = report.package.key
        if report.verdict == "SLOP":
            claim = f"the registry has no package {key}; name one that exists, or do without"
            yield Finding(GATE, claim, package=key)
        elif report.verdict == "SUS":
            yield Finding(GATE, str(report), blocks=False, package=key)


def _packages(desk: Desk, plan: Plan) -> Iterator[Package]:
    """A bare name belongs to the manifest that the plan changes, or else to the only kind that the project has."""
    named = mentions(plan)
    own = [path for path in plan.files if manifests.ecosystem_of(path)]
    kinds = set(filter(None, map(manifests.ecosystem_of, own or desk.paths))) if named else set()
    for mention in named:
        is_bare = not mention.ecosystem and mention.is_listed
        is_told = any(each.ecosystem for each in named if each.name == mention.name)
        guessed = mention._replace(ecosystem=next(iter(kinds))) if is_bare and len(kinds) == 1 and not is_told else None
        if package := (guessed or mention).package:
            folders = (PurePosixPath(path).parent for path in own if manifests.ecosystem_of(path) == package.ecosystem)
            files = additions.requirements_for(desk.repo.git, desk.commit, own) if package.ecosystem == "pypi" else ()
            yield package._replace(folder=str(next(folders, "")), files=files)
