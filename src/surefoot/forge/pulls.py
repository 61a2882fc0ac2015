"""Finding, opening and updating pull requests."""

from collections.abc import Iterator

from msgspec import Struct

from surefoot.forge.api import Api, Rejected

LONGEST_BODY = 65536


class End(Struct, frozen=True):
    ref: str
    sha: str


class Pull(Struct, frozen=True):
    number: int
    html_url: str
    state: str
    title: str
    head: End
    base: End
    body: str | None = None
    draft: bool = False
    merged_at: str | None = None
    auto_merge: dict[str, object] | None = None
    mergeable: bool | None = None
    """None in a listing, and while GitHub works it out."""

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def is_merged(self) -> bool:
        return self.merged_at is not None


def find(api: Api, branch: str) -> Pull | None:
    """The branch's open pull request, or else its latest."""
    pages = api.pages("pulls", list[Pull], head=f"{api.address.owner}:{branch}", state="all")
    own = (pull for page in pages for pull in page if pull.head.ref == branch)
    return max(own, key=lambda pull: (pull.is_open, pull.number), default=None)


def latest(api: Api, state: str) -> Iterator[Pull]:
    """The repository's `open`, `closed` or `all`, the newest first. A page is fetched when it is needed."""
    return (pull for page in api.pages("pulls", list[Pull], state=state) for pull in page)


def get(api: Api, number: int) -> Pull:
    return api.get(f"pulls/{number}", Pull)


def create(api: Api, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull:
    fields = {"head": branch, "base": base, "title": title, "body": body, "draft": draft}
    try:
        return api.request("POST", "pulls", fields).read(Pull)
    except Rejected as error:
        if error.status == 422 and (meanwhile := find(api, branch)) and meanwhile.is_open:
            return meanwhile
        raise


def describe(api: Api, pull: Pull, body: str) -> Pull:
    return pull if body == pull.body else api.request("PATCH", f"pulls/{pull.number}", {"body": body}).read(Pull)


def retarget(api: Api, pull: Pull, base: str) -> Pull:
    return api.request("PATCH", f"pulls/{pull.number}", {"base": base}).read(Pull)
