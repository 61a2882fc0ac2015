"""What CI says of a commit: its check runs, its statuses, and the workflows that have yet to start their jobs."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, field

from surefoot.base.text import one_line
from surefoot.forge.api import Api, Rejected

State = Literal["passed", "failed", "pending", "skipped", "inconclusive"]
Verdict = Literal["green", "red", "pending", "none", "skipped", "inconclusive"]

_STATES: dict[str | None, State] = {
    "success": "passed",
    "pending": "pending",
    **dict.fromkeys(("failure", "error", "timed_out", "startup_failure"), "failed"),
    **dict.fromkeys(("skipped", "neutral"), "skipped"),
}
"""Any other ending, such as `cancelled`, `stale` or `action_required`, is inconclusive."""


class Check(NamedTuple):
    name: str
    state: State
    url: str | None = None
    said: str = ""
    job: int | None = None
    """Set if it is a job of GitHub Actions, which has a log."""


class _Named(Struct):
    id: int = 0
    slug: str = ""


class _Output(Struct):
    title: str | None = None
    summary: str | None = None
    text: str | None = None


class _Run(Struct):
    id: int
    status: str | None
    conclusion: str | None = None
    name: str | None = None
    html_url: str | None = None

    def as_check(self, said: str, job: int | None = None) -> Check:
        state = _STATES.get(self.conclusion, "inconclusive") if self.status == "completed" else "pending"
        return Check(one_line(self.name or "unnamed"), state, self.html_url, said, job)


class _CheckRun(_Run):
    output: _Output = field(default_factory=_Output)
    app: _Named | None = None
    check_suite: _Named | None = None

    @property
    def suite(self) -> int | None:
        return self.check_suite.id if self.check_suite else None


class _Workflow(_Run):
    workflow_id: int = 0
    event: str = ""
    check_suite_id: int = 0


class _Status(Struct):
    context: str
    state: str
    description: str | None = None
    target_url: str | None = None


class _CheckRuns(Struct):
    check_runs: list[_CheckRun]


class _Workflows(Struct):
    workflow_runs: list[_Workflow]


class _Statuses(Struct):
    statuses: list[_Status]


def verdict(checks: Sequence[Check]) -> Verdict:
    states = {check.state for check in checks}
    if "pending" in states:
        return "pending"
    if "failed" in states:
        return "red"
    if "inconclusive" in states:
        return "inconclusive"
    return "green" if "passed" in states else "skipped" if states else "none"


def checks_of(api: Api, commit: str) -> list[Check]:
    # Workflows are read first: one that ends between the two requests then counts as pending, and not as jobless.
    workflows = _workflows(api, commit)
    # A run that was skipped, as on a new label, does not take the place of one that ran.
    in_order = sorted(workflows, key=lambda each: (each.conclusion != "skipped", each.id))
    latest = {(each.workflow_id, each.event): each for each in in_order}.values()
    superseded = {each.check_suite_id for each in workflows} - {each.check_suite_id for each in latest}
    pages = api.pages(f"commits/{commit}/check-runs", _CheckRuns, filter="latest")
    runs = [(run.suite, _of_run(run)) for page in pages for run in page.check_runs if run.suite not in superseded]
    checks = [check for _, check in runs]
    for workflow in latest:
        whole = workflow.as_check(f"The workflow ended with {workflow.conclusion}, and no job says why.")
        jobs = {check.state for suite, check in runs if suite == workflow.check_suite_id}
        if whole.state not in (*jobs, "passed", "skipped") and (whole.state == "pending" or "failed" not in jobs):
            checks.append(whole)
    return checks + _statuses(api, commit)


def _of_run(run: _CheckRun) -> Check:
    said = "\n".join(filter(None, (run.output.title, run.output.summary, run.output.text)))
    return run.as_check(said, run.id if run.app and run.app.slug == "github-actions" else None)


def _workflows(api: Api, commit: str) -> list[_Workflow]:
    try:
        return [run for page in api.pages("actions/runs", _Workflows, head_sha=commit) for run in page.workflow_runs]
    except Rejected as error:
        if error.status != 404:  # A server without Actions.
            raise
        return []


def _statuses(api: Api, commit: str) -> list[Check]:
    """The combined state is left aside: it is `pending` for a commit that has no status at all."""
    return [
        Check(one_line(each.context), _STATES.get(each.state, "inconclusive"), each.target_url, each.description or "")
        for page in api.pages(f"commits/{commit}/status", _Statuses)
        for each in page.statuses
    ]
