"""Whose check a recorded command is. A ledger's word alone gets nothing run."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.config import settings
from surefoot.config.settings import Settings
from surefoot.engine import routes
from surefoot.evidence import checks, demands
from surefoot.evidence.checks import Check
from surefoot.evidence.events import Landed, Moved, Opened, Receipt, RoundOpened, Verified
from surefoot.evidence.events.terms import Termed
from surefoot.operations.check.rerun.claims import Claim
from surefoot.operations.check.rerun.rig import Rig
from surefoot.planning import verify
from surefoot.planning.plan import Plan


class Warrant(NamedTuple):
    check: Check
    project: Settings
    is_projects: bool


class Authority:
    def __init__(self, rig: Rig, claim: Claim, commits: Sequence[str]) -> None:
        """The checks are to run on the first of the commits. The config and the plans of any of them count."""
        self._rig, self._repo, self._claim, self._commits = rig, rig.repo, claim, list(dict.fromkeys(commits))
        self._opened = next(iter(claim.chapter.facts(Opened)), Opened("", "", ""))

    @cached_property
    def projects(self) -> list[Settings]:
        found = [demands.configured(Stored(self._repo.git, each), self._opened.workstream) for each in self._commits]
        if any(each.checks is None for each in found):
            self._rig.hold(self._commits[0])
        held = Repository(self._rig.workspace.path, self._repo.git_dir, self._repo.common_dir)
        return [demands.completed(each, held) for each in found]

    def present(self) -> list[Warrant]:
        """The project's checks that hold for all work, where the checks are to run."""
        found = demands.local_checks(self.projects[0], self._repo.root)
        due = (each for each in found if self._claim.is_validation or not each.spec.paths)
        return [Warrant(each, self.projects[0], is_projects=True) for each in due]

    def warrant(self, receipt: Receipt) -> Warrant | None:
        own = [
            Warrant(check, project, is_projects=True)
            for project in self.projects
            for check in demands.local_checks(project, self._repo.root)
            if demands.is_of(receipt, check)
        ]
        if own:
            return next((each for each in own if checks.key(each.check, each.project) == receipt.key), own[0])
        if any(item.text == receipt.command for items in self._planned.values() for item in items):
            project = next((each for each in self.projects if each.checks), self.projects[0])
            return Warrant(Check(receipt.name, settings.Check(receipt.command)), project, is_projects=False)
        return None

    def is_a_term(self, receipt: Receipt) -> bool:
        """Whether it was given with the task. Only the ledger says so."""
        return any(receipt.command in each.checks for each in self._claim.chapter.facts(Termed))

    @property
    def knows_all(self) -> bool:
        """False if a plan is not committed, or names a folder of its author's machine."""
        is_foreign = any(item.is_command and item.kind == "unusable" for its in self._planned.values() for item in its)
        return not is_foreign and self._planned.keys() >= self._plan_ids

    @cached_property
    def _plan_ids(self) -> set[str]:
        chapter, fact = self._claim.chapter, self._claim.fact
        if self._opened.route == routes.QUICK and not chapter.facts(RoundOpened):
            return set()
        if isinstance(fact, Landed):
            return {fact.plan}
        lifted = (plan for each in chapter.facts(Verified) for plan in each.lifted)
        return {*(each.plan for each in chapter.facts(Landed)), *lifted}

    @cached_property
    def _planned(self) -> dict[str, list[verify.Verification]]:
        found: dict[str, list[verify.Verification]] = {}
        for name, plan in self._plans() if self._plan_ids else ():
            found.setdefault(name, []).extend(verify.sort(plan, self._repo.root))
        return found

    def _ids_of(self, plan: str) -> set[str]:
        """All that it has had since, as its phase was renumbered."""
        ids = [plan]
        for moved in self._claim.chapter.facts(Moved):
            ids.append(moved.plans.get(ids[-1], ids[-1]))
        return set(ids)

    def _plans(self) -> Iterator[tuple[str, Plan]]:
        landed_as = {later: plan for plan in self._plan_ids for later in self._ids_of(plan)}
        for commit in self._commits:
            files = Stored(self._repo.git, commit)
            for path in trees.paths(self._repo.git, commit, PLANNING):
                if name := landed_as.get(path.rpartition("/")[2].removesuffix("-PLAN.md")):
                    yield name, Plan.read(files, path)
