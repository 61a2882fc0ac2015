"""Merging a pull request at one commit, and at no other."""

from msgspec import Struct

from surefoot.base.errors import Refused, listing
from surefoot.forge import pulls
from surefoot.forge.api import Api, Rejected
from surefoot.forge.pulls import Pull

METHODS = ("merge", "squash", "rebase")
"""A merge commit comes first: it alone keeps the commits that the ledger names."""


class _Repository(Struct):
    allow_merge_commit: bool = True
    allow_squash_merge: bool = True
    allow_rebase_merge: bool = True


class _User(Struct):
    login: str


class _Review(Struct):
    state: str
    user: _User | None = None


def merge(api: Api, pull: Pull, commit: str, method: str | None) -> None:
    """It returns only once GitHub shows the pull request as merged."""
    if pull.draft:
        raise _not_merged(pull, "it is a draft", f"`gh pr ready {pull.number}`, then run the same command")
    if pull.mergeable is False:
        remedy = f"merge {pull.base.ref} into your branch, then run the same command"
        raise _not_merged(pull, f"it conflicts with {pull.base.ref}", remedy)
    if objectors := _objectors(api, pull):
        raise _not_merged(pull, f"{listing(objectors)} asked for changes", "settle that, then run the same command")
    fields, why = {"sha": commit, "merge_method": method or _allowed_method(api)}, "GitHub has only queued it"
    try:
        api.request("PUT", f"pulls/{pull.number}/merge", fields)
    except Rejected as error:
        if error.status not in (405, 409, 422):
            raise
        why = error.said
    if not (now := pulls.get(api, pull.number)).is_merged:
        why += "; auto-merge is on, and has not happened yet" * bool(now.auto_merge)
        raise _not_merged(pull, why, f"see {pull.html_url}, then run the same command")


def _not_merged(pull: Pull, why: str, remedy: str) -> Refused:
    return Refused("not-merged", f"pull request {pull.number} is not merged: {why}", remedy)


def _objectors(api: Api, pull: Pull) -> list[str]:
    """Reviews come oldest first, and a comment does not take back a request for changes."""
    reviews = (review for page in api.pages(f"pulls/{pull.number}/reviews", list[_Review]) for review in page)
    latest = {
        r.user.login if r.user else "someone": r.state for r in reviews if r.state not in ("COMMENTED", "PENDING")
    }
    return [login for login, state in latest.items() if state == "CHANGES_REQUESTED"]


def _allowed_method(api: Api) -> str:
    found = api.get("", _Repository)
    allowed = found.allow_merge_commit, found.allow_squash_merge, found.allow_rebase_merge
    return next((method for method, is_allowed in zip(METHODS, allowed, strict=True) if is_allowed), METHODS[0])
