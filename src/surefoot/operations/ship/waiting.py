"""Waiting for CI to say something final about a commit."""

import time

from surefoot.base.errors import Paused, Refused, SurefootError, listing
from surefoot.base.text import duration
from surefoot.forge import ci
from surefoot.forge.api import Api, Rejected, Unreachable
from surefoot.forge.ci import Check
from surefoot.operations.session import Session
from surefoot.operations.ship.request import Request

_FIRST_CHECK_SECONDS = 180
"""A commit that has no check by then is not going to get one."""
_TRIES = 3
_NAP = 0.25


def wait(session: Session, api: Api, commit: str, request: Request) -> list[Check]:
    """Services report one by one, so an ending counts once two looks in a row agree."""
    started, before = time.monotonic(), None
    while True:
        checks, waited = _look(session, api, commit, request), time.monotonic() - started
        verdict, seen = ci.verdict(checks), sorted((check.name, check.state) for check in checks)
        if verdict in ("pending", "none"):
            if waited >= (request.ci_timeout if checks else min(request.ci_timeout, _FIRST_CHECK_SECONDS)):
                return checks
        elif seen == before:
            return checks
        before = seen
        _sleep(session, request.ci_poll)


def _look(session: Session, api: Api, commit: str, request: Request, tries: int = _TRIES) -> list[Check]:
    try:
        return ci.checks_of(api, commit)
    except (Unreachable, Rejected) as error:
        if tries == 1 or isinstance(error, Rejected):
            raise Refused("ci-unreadable", f"CI cannot be read, so it is not green: {error}", error.help) from error
    _sleep(session, request.ci_poll)
    return _look(session, api, commit, request, tries - 1)


def _sleep(session: Session, seconds: float) -> None:
    until = time.monotonic() + seconds
    while True:
        if session.repo.pause_request.exists():
            raise Paused("paused", "`surefoot pause` was called", "run the same command to go on")
        if late := session.options.budget.out_of_time():
            raise late
        if (left := until - time.monotonic()) <= 0:
            return
        time.sleep(min(left, _NAP))


def not_green(checks: list[Check], commit: str, request: Request) -> SurefootError:
    """For CI that no change to the code would turn green."""
    verdict, at = ci.verdict(checks), commit[:10]
    names = listing([check.name for check in checks if check.state == verdict])
    if verdict == "pending":
        message = f"after {duration(request.ci_timeout)}, CI is still at work on {at}: {names}"
        return Paused("ci-timeout", message, "run the same command to wait again; --ci-timeout sets how long")
    if verdict == "inconclusive":
        message = f"CI is not green on {at}: {names} was cancelled, went stale or waits for approval"
        return Refused("ci-inconclusive", message, "run it again or approve it on GitHub, then run the same command")
    what = f"every check of {at} was skipped" if checks else f"no check has reported on {at}"
    remedy = "see that CI runs for this pull request, which a conflict prevents; if there is no CI, add --no-wait"
    return Refused("no-ci", f"{what}, which is not green", remedy)
