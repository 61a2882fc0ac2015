"""One call of `ship`: check, push, describe, wait, and round again after each fix."""

import threading
from collections.abc import Sequence

from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import write_atomic
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence import code
from surefoot.evidence.checks import Result
from surefoot.evidence.events import Closed, Pushed, Retargeted
from surefoot.forge import ci, merging, pulls
from surefoot.forge.api import Api
from surefoot.forge.pulls import Pull
from surefoot.operations.audit import gate as audits
from surefoot.operations.report import CiCheck, ShipReport
from surefoot.operations.session import Session
from surefoot.operations.ship import cargo, fixing, gates, markup, naming, points, remote, text, waiting
from surefoot.operations.ship.cargo import Cargo
from surefoot.operations.ship.proposal import Proposal
from surefoot.operations.ship.record import Record, records
from surefoot.operations.ship.request import Origin, Request
from surefoot.planning.project import Project
from surefoot.workspace import base_sync

_MERGING = threading.Lock()
"""GitHub refuses a merge while another is moving the base branch."""


class Shipment:
    def __init__(self, session: Session, request: Request, origin: Origin | None = None) -> None:
        self._session, self._request, self._origin, self._git = session, request, origin, session.repo.git
        self._phase = Project(session.repo).require(request.phase) if request.phase is not None else None
        self._remote = remote.choose(self._git, session.branch, request.remote)
        self._base, self._branch = naming.base(session.repo, request.base), ""
        self.report = ShipReport(base=self._base, remote=self._remote, commit=session.repo.tip(session.branch))

    def preview(self) -> None:
        """From the base branch as it was last fetched."""
        if load := self._load():
            own = [command for unit in gates.plans(self._session, load) for command in unit.commands()]
            project = [check.run for check in self._session.settings.project_checks.values() if check.when != "ci"]
            self.report.checks = list(dict.fromkeys([*own, *project]))
            self._describe(load, None)

    def carry_out(self, *, again: bool) -> None:
        if self._remote:
            remote.fetch_base(self._git, self._remote, self._base)
        if (load := self._load()) is None:
            self._notice_merge()
            return
        iteration = self._iteration(load, again=again)
        github = remote.github(self._git, self._remote) if self._remote else "there is no remote"
        while load and (load := self._cleared(iteration, load)) and self._deliver(github, iteration, load):
            load = self._load()
        if load and not (self._session.error or self._session.is_waiting):
            points.after(self._session, iteration)

    def _deliver(self, github: Api | str, iteration: Iteration, load: Cargo) -> bool:
        """Whether a fix has landed, which takes another round."""
        if not isinstance(github, str):
            return self._round(github, iteration, load)
        self._describe(load, gates.receipts(self._session, iteration, load))
        self._push(iteration, load.commit)
        self._end_without_pull(iteration, github)
        return False

    def _cleared(self, iteration: Iteration, load: Cargo) -> Cargo | None:
        """With what the steps at `ship:pre` have committed. None while that point holds the work up."""
        session = self._session
        if not points.before(session, iteration, load):
            return None
        has_grown = iteration.history.visits.ran and session.repo.tip(session.branch) != load.commit
        return self._load() if has_grown else load

    def _load(self) -> Cargo | None:
        session, start = self._session, self._start()
        load = cargo.gather(session, start, self._phase)
        for now in load.phases:
            gates.require_finished(now)
        gates.require_closed(session, load)
        if not load.commits:
            self.report.state = "nothing"
            return None
        gates.require_no_open_findings(session, load)
        audits.require_none_critical(session, load.paths)
        if self._remote:
            gates.require_private_documents(session, start, self._remote)
        planned = naming.by_strategy(session, load, self._phase)
        self._branch = self._branch or naming.branch(session, load, self._base, planned, self._request.branch)
        self.report.branch = self._branch
        return load

    def _start(self) -> str:
        """The commit whose history is not part of the work."""
        if self._remote is None and self._base == self._session.branch:
            return cargo.before_first_landing(self._session, self._phase)
        ref = base_sync.tracking_ref(self._base, self._remote) if self._remote else f"refs/heads/{self._base}"
        if (start := self._git.commit_of(ref)) is None:
            raise BadInput("no-base-branch", f"this clone has no {ref}", "fetch it, or name another with --base")
        if self._git.ask("merge-base", start, "HEAD") is None:
            message = f"{self._session.branch} shares no history with {self._base}"
            raise BadInput("no-base-branch", message, "name another with --base; deepen a shallow clone")
        return start

    def _iteration(self, load: Cargo, *, again: bool) -> Iteration:
        """Its subject is the branch that the strategy names, which --branch may have overruled."""
        session = self._session
        subject = naming.by_strategy(session, load, self._phase) or self._branch
        record = next((each for each in records(session.iterations) if each.branch == self._branch), None)
        if record is None or again:
            iteration = session.open(routes.SHIP, subject)
            if record and record.pushed:
                iteration.record(record.pushed)
            return iteration
        if record.iteration.history.target != session.branch:
            record.iteration.record(Retargeted(session.branch))
        session.resume(record.iteration, "this shipment")
        return record.iteration

    def _describe(self, load: Cargo, results: Sequence[Result] | None) -> tuple[str, str]:
        repo = self._session.repo
        title, body = cargo.scrubbed(repo, [naming.title(repo, load), text.render(Project(repo), load, results)])
        if self._origin:
            title, body = self._origin.title, f"{self._origin.opening}\n\n{body}"
        self.report.title, self.report.text, self.report.without_evidence = title, body, load.without_evidence
        if results is not None:
            self.report.checks = [result.check.command for result in results]
        return title, body

    def _push(self, iteration: Iteration, commit: str) -> None:
        if self._remote:
            remote.push(self._git, self._remote, commit, self._branch)
        else:
            remote.keep_locally(self._git, commit, self._branch)
        self.report.commit, self.report.ci, self.report.ci_checks = commit, None, []
        if self.report.pull is None:
            self.report.state = "pushed" if self._remote else "local"
        if (last := Record.of(iteration).pushed) is None or last.commit != commit:
            iteration.record(Pushed(self._branch, commit, self.report.pull, self.report.url or ""))

    def _end_without_pull(self, iteration: Iteration, why: str) -> None:
        file = iteration.logs / "pull-request.md"
        write_atomic(file, markup.merged(None, self.report.text or "").encode())
        self.report.why, self.report.text_file = why, str(file)
        if self._session.options.hands_out:
            self._session.display.notice(f"the work is on {self._branch}; no pull request, as {why}; text: {file}")
        if self._request.merge:
            raise Refused("not-merged", f"nothing is merged, as {why}", "merge the branch yourself")

    def _round(self, api: Api, iteration: Iteration, load: Cargo) -> bool:
        """Whether a fix has landed, which takes another round."""
        session, commit = self._session, load.commit
        proposal = Proposal(api, self._git, iteration, self._branch, self._base)
        if (pull := self._find(proposal)) and proposal.has_merged(pull, commit):
            self._merged(pull.number, pull.html_url)
            return False
        pull = self._publish(proposal, load)
        self.report.ci_fixes = fixing.landed(session, iteration)
        if self._request.no_wait:
            return False
        session.display.notice(f"waiting for CI on {commit[:10]}")
        checks = waiting.wait(session, api, commit, self._request)
        failed = [check for check in checks if check.state == "failed"]
        self.report.ci = "red" if failed else ci.verdict(checks)
        self.report.ci_checks = [CiCheck(check.name, check.state, check.url) for check in checks]
        if proposal.has_merged(pull := pulls.get(api, pull.number), commit):
            self._merged(pull.number, pull.html_url)
            return False
        proposal.require_unmoved(pull, commit, self._remote)
        if failed:
            fixing.fix(session, iteration, api, commit, failed)
            return not (session.error or session.is_waiting)
        if self.report.ci != "green":
            raise waiting.not_green(checks, commit, self._request)
        if pull.mergeable is False and not self._request.merge:
            # GitHub starts no `pull_request` workflow on a conflict, so what has passed may not be the project's CI.
            self.report.ci = "inconclusive"
            remedy = f"merge {self._base} into your branch, then run the same command"
            raise Refused("conflict", f"{pull.html_url} conflicts with {self._base}, so CI may not have run", remedy)
        self._on_green(api, iteration, pull, commit)
        return False

    def _find(self, proposal: Proposal) -> Pull | None:
        if (pull := proposal.find()) and not pull.is_merged:
            self._note(pull)
        return pull

    def _publish(self, proposal: Proposal, load: Cargo) -> Pull:
        api, iteration = proposal.api, proposal.iteration
        title, body = self._describe(load, gates.receipts(self._session, iteration, load))
        self._push(iteration, load.commit)
        # Read again: someone may have written in it while the checks ran.
        pull = self._find(proposal)
        if pull is None or pull.is_merged:
            pull = pulls.create(
                api, self._branch, self._base, title, markup.merged(None, body), draft=self._request.draft
            )
        self._note(pull)
        if Record.of(iteration).pushed != (pushed := Pushed(self._branch, load.commit, pull.number, pull.html_url)):
            iteration.record(pushed)
        if self._origin:
            self._origin.on_pull(pull.number, pull.html_url)
        self._session.display.notice(f"{pull.html_url} is at {load.commit[:10]}")
        return pulls.describe(api, pull, markup.merged(pull.body, body))

    def _note(self, pull: Pull) -> None:
        self.report.state = "merged" if pull.is_merged else "open"
        self.report.pull, self.report.url = pull.number, pull.html_url

    def _on_green(self, api: Api, iteration: Iteration, pull: Pull, commit: str) -> None:
        self._session.display.notice(f"CI is green on {commit[:10]}")
        if Record.of(iteration).failures:
            iteration.record(Closed(code.tree(self._git, commit)))
        if self._request.merge:
            with _MERGING:
                merging.merge(api, pull, commit, self._request.merge_method)
            self._merged(pull.number, pull.html_url)

    def _notice_merge(self) -> None:
        """The base has every commit. If they went there as a pull request of ours, the local base follows."""
        for record in records(self._session.iterations):
            if (pushed := record.pushed) and pushed.pull and pushed.commit == self.report.commit:
                self.report.branch = pushed.branch
                self._merged(pushed.pull, pushed.url)
                points.after(self._session, record.iteration)
                return

    def _merged(self, number: int, url: str) -> None:
        assert self._remote is not None
        self.report.state, self.report.pull, self.report.url = "merged", number, url
        if self._origin:
            return
        synced = base_sync.sync(self._session.repo, self._base, self._remote)
        self.report.base_sync = synced.outcome
        self._session.display.notice(f"{url} is merged; {synced.message}")
