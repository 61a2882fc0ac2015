"""Running one recorded proof again, and comparing."""

from collections.abc import Iterator, Mapping, Sequence

from surefoot.base.errors import Problem, listing
from surefoot.base.git import Git
from surefoot.base.text import count, excerpt, one_line
from surefoot.evidence import holding, proof
from surefoot.evidence.checks import Result
from surefoot.evidence.diff import Diff
from surefoot.evidence.events import Baseline, Judged, Landed, Receipt
from surefoot.operations.check.rerun.authority import Authority, Warrant
from surefoot.operations.check.rerun.claims import Claim
from surefoot.operations.check.rerun.rig import Rig
from surefoot.operations.check.rerun.sites import Site, Sites

_REDO = "have the work checked again by Surefoot. If it passes where it was made, this machine lacks something"
_LATER = "mend what was committed or merged after the validation"
_BY_HAND = "to know, read the command and run it yourself"
_HISTORY = "to know, rerun in a full clone of the branch as it was before any rebase or squash"


class Trial:
    def __init__(self, git: Git, rig: Rig, sites: Sites, claim: Claim, *, is_last: bool) -> None:
        """`is_last` says that no later proof came in with the same commit, so the claim speaks for that commit."""
        self._git, self._rig, self._sites, self._claim, self._is_last = git, rig, sites, claim, is_last
        self._ran: list[tuple[Warrant, Result]] = []

    def problems(self, receipts: Mapping[str, Receipt | None]) -> Iterator[Problem]:
        claim, sites = self._claim, self._sites
        for command in (command for command, receipt in receipts.items() if receipt is None):
            yield self._red("no-receipt", f"names `{one_line(command, 100)}`, which has no green receipt")
        recorded = [*filter(None, receipts.values()), *claim.chapter.tolerated(claim.fact)]
        found = {tree: sites.find(claim, tree) for tree in {claim.fact.tree, *(each.tree for each in recorded)}}
        site = found[claim.fact.tree]
        if not site.is_exact:
            yield self._note("other-tree", self._why_elsewhere(site))
        for receipt in recorded:
            yield from self._of_receipt(receipt, found[receipt.tree])
        if isinstance(claim.fact, Landed) and claim.fact.proof:
            yield from self._of_proof(claim.fact, site)
        if self._is_last:
            yield from self._of_commit(self._sites.stand_in(claim), "came in with", _REDO)
            yield from self._of_plans_checks() if site.is_exact and not site.is_original else ()

    def of_tip(self) -> Iterator[Problem]:
        """What follows a validation in the same range would be merged on its credit."""
        if (tip := self._sites.tip) != self._sites.origin(self._claim).commit:
            yield from self._of_commit(Site(tip, is_exact=False), "is followed by", _LATER)

    def _why_elsewhere(self, site: Site) -> str:
        where = (
            f"{site.commit[:10]}, where this shallow clone's history ends"
            if self._sites.is_cut_off(self._claim)
            else f"{site.commit[:10]}, which brought its record in"
        )
        return (
            f"was recorded on the tree {self._claim.fact.tree[:12]}, which this clone lacks, so its checks ran on "
            f"{where}. Whether they passed on the recorded tree cannot be known"
        )

    def _authority(self, site: Site) -> Authority:
        came = self._sites.origin(self._claim)
        later = [self._sites.tip] * site.is_exact  # A config or a plan may have been committed only afterwards.
        return Authority(self._rig, self._claim, [site.commit, came.commit, *later])

    def _run(self, warrant: Warrant, commit: str) -> Result:
        self._rig.prepare(commit, warrant.project)
        return self._rig.run_at(warrant.check, commit)

    def _of_receipt(self, receipt: Receipt, site: Site) -> Iterator[Problem]:
        authority, command = self._authority(site), f"`{one_line(receipt.command, 100)}`"
        if (warrant := authority.warrant(receipt)) is None:
            why = f"rests on {command}, which is no check of the project or of its plan, and was not run"
            if authority.is_a_term(receipt):
                why = f"rests on {command}, which only the ledger names as a check of its task, and was not run"
                yield Problem("not-a-check", f"{self._claim} {why}", self._claim.segment, None, _BY_HAND, "note")
            elif site.is_original and authority.knows_all:
                yield self._red("not-a-check", why)
            else:
                yield self._note("not-a-check", f"{why}. Whether it was one then cannot be known")
            return
        self._ran.append((warrant, result := self._run(warrant, site.commit)))
        if receipt.outcome != "passed":
            yield from self._of_tolerated(result, site)
        elif not result.passed:
            yield self._failure(warrant, result, site)
        elif (claimed := _tests(receipt)) > (there := _tests(result.receipt)):
            why = f"says that {command} had {count(claimed, 'test')}, but it has {there}"
            yield self._judged("fewer-tests", why, is_certain=site.is_exact)

    def _new_failures(self, result: Result) -> list[str]:
        """Only the names of tests are the same on every machine."""
        known = {mark for each in self._claim.chapter.facts(Baseline) for red in each.red for mark in red.marks}
        return [test for test in (result.report.red if result.report else ()) if test not in known]

    def _of_tolerated(self, result: Result, site: Site) -> Iterator[Problem]:
        if new := self._new_failures(result):
            why = f"tolerates old failures of `{one_line(result.check.command, 100)}`, but not {listing(new, 3)}"
            yield self._judged("fails", why, is_certain=site.is_exact or self._is_last)

    def _failure(self, warrant: Warrant, result: Result, site: Site) -> Problem:
        """Later work may outdate a plan's check with good reason, but the project's must go on passing."""
        output = excerpt(result.output.strip(), 800)
        if site.is_exact:
            return self._red("fails", f"says that it passed, but on the same code {result}\n{output}".rstrip())
        why = f"says that it passed, but on {site.commit[:10]} {result}"
        has_its_tests = result.report is None or bool(result.report.red)
        if self._is_last and (warrant.is_projects or (has_its_tests and not self._sites.is_cut_off(self._claim))):
            return self._red("fails", f"{why}. The receipt is false, or other changes broke it\n{output}".rstrip())
        return self._judged("fails", why, is_certain=False)

    def _of_commit(self, site: Site, relation: str, remedy: str) -> Iterator[Problem]:
        """A receipt for other code, or for other checks, must not vouch for this commit."""
        claim, fact = self._claim, self._claim.fact
        tolerated = {each.name for each in claim.chapter.tolerated(fact)}
        left = {*tolerated, *fact.pending} if isinstance(fact, Landed) else () if claim.is_validation else tolerated
        if isinstance(fact, Landed) and not fact.checks:
            return
        for warrant in self._authority(site).present():
            if warrant.check.name in left:
                continue
            result = self._run(warrant, site.commit)
            if result.passed or any(result is earlier for _, earlier in self._ran):
                continue
            self._ran.append((warrant, result))
            if warrant.check.name not in tolerated or self._new_failures(result):
                why = f"{relation} {site.commit[:10]}, where the project's check {result}"
                yield self._red("fails", f"{why}\n{excerpt(result.output.strip(), 800)}".rstrip(), remedy)

    def _of_plans_checks(self) -> Iterator[Problem]:
        """The recorded tree is not in this history, as when another branch has it, so its code may never have come."""
        site = self._sites.stand_in(self._claim)
        for warrant, there in self._ran:
            if there.passed and not warrant.is_projects and not (here := self._run(warrant, site.commit)).passed:
                yield self._failure(warrant, here, site)

    def _of_proof(self, landed: Landed, site: Site) -> Iterator[Problem]:
        suites = [(warrant, result) for warrant, result in self._ran if result.report]
        results = [result for _, result in suites]
        lost = holding.lost_proofs(landed, results) if results else landed.proof
        if lost := lost or [name for name in landed.proof if not holding.may_be_defined(self._git, site.commit, name)]:
            ran_all = len(self._ran) >= len(landed.checks)
            why = f"is proven by {listing(lost, 3)}, which no check runs and passes"
            yield self._judged("no-such-test", why, is_certain=site.is_exact and ran_all)
        elif (work := self._sites.work(self._claim, landed)) is None:
            why = "is graded proven, but this clone lacks the old code, so whether its tests failed there is not known"
            yield self._note("no-old-code", why)
        elif unproven := self._unproven(landed, Diff(self._git, work), [warrant for warrant, _ in suites]):
            # A grade stands when the work is moved onto newer code, which may have made the tests pass by itself.
            graded = (each for each in self._claim.chapter.facts(Judged) if each.plan == landed.plan and each.proof)
            is_same_code = work == landed.work and all(each.work.base == work.base for each in graded)
            why = f"is proven by {listing(unproven, 3)}, which does not fail on the old code"
            yield self._judged("not-proven", why, is_certain=is_same_code)

    def _unproven(self, landed: Landed, diff: Diff, suites: Sequence[Warrant]) -> list[str]:
        left = landed.proof
        for warrant in suites:
            if left:
                new = self._run(warrant, diff.work.commit)
                graded = proof.grade(diff, [new], self._rig, lambda check: self._rig.run_at(check, diff.work.base), ())
                left = [name for name in left if name not in graded.tests]
        return left

    def _judged(self, name: str, why: str, *, is_certain: bool) -> Problem:
        return self._red(name, why) if is_certain else self._note(name, f"{why}. Other work may be the cause")

    def _red(self, name: str, why: str, remedy: str = _REDO) -> Problem:
        return Problem(name, f"{self._claim} {why}", self._claim.segment, None, remedy, "error")

    def _note(self, name: str, why: str) -> Problem:
        return Problem(name, f"{self._claim} {why}", self._claim.segment, None, _HISTORY, "note")


def _tests(receipt: Receipt) -> int:
    """What one machine runs, another may skip."""
    return (receipt.tests or 0) + receipt.skipped
