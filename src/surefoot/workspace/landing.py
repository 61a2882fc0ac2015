"""Landing work on the target branch. The intent is written first, so a crash in the middle is finished or forgotten."""

from collections.abc import Callable

import msgspec

from surefoot.base import trees
from surefoot.base.changes import inside
from surefoot.base.errors import Refused, listing
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.git import Git
from surefoot.base.repository import Repository
from surefoot.workspace import forwarding, merge_drivers


class LocalEdit(msgspec.Struct):
    """A document that changes on disk and not through the commit, as git does not track it."""

    path: str
    before: bytes | None
    after: bytes | None


class Landing(msgspec.Struct):
    branch: str
    old: str
    new: str
    local: list[LocalEdit]
    adopted: list[str]
    """Uncommitted files that `new` holds as they are."""
    iteration: str = ""
    event: msgspec.Raw = msgspec.Raw(b"null")
    """What is true of the iteration once the branch has moved."""
    more_events: list[msgspec.Raw] = []


Record = Callable[[Landing], None]


def land(repo: Repository, landing: Landing, record: Record) -> bool:
    """False if the branch has moved since the landing was prepared."""
    for edit in landing.local:
        inside(repo, edit.path)
    merge_drivers.register_for(repo, landing.old, landing.new)
    write_atomic(repo.pending_landing, msgspec.json.encode(landing))
    refusal = _advance(repo, landing) if repo.tip(landing.branch) == landing.old else None
    if _has_landed(repo, landing):
        _finish(repo, landing, record)
        return True
    repo.pending_landing.unlink()
    if refusal and repo.tip(landing.branch) == landing.old:
        raise refusal
    return False


def recover(repo: Repository, record: Record) -> None:
    saved = read_if_present(repo.pending_landing)
    if saved is None:
        return
    landing = msgspec.json.decode(saved, type=Landing)
    checkout = forwarding.checkout_of(repo, landing.branch)
    if checkout:
        forwarding.wait_for_git(checkout)
    if checkout and repo.tip(landing.branch) == landing.old != landing.new:
        _complete_fast_forward(checkout, landing)
    if _has_landed(repo, landing):
        _finish(repo, landing, record)
    else:
        repo.pending_landing.unlink()


def _has_landed(repo: Repository, landing: Landing) -> bool:
    return repo.git.contains(f"refs/heads/{landing.branch}", landing.new)


def _finish(repo: Repository, landing: Landing, record: Record) -> None:
    for edit in landing.local:
        if read_if_present(place := repo.root / inside(repo, edit.path)) != edit.before:
            continue
        if edit.after is None:
            place.unlink(missing_ok=True)
        else:
            write_atomic(place, edit.after)
    record(landing)
    repo.pending_landing.unlink()


def _advance(repo: Repository, landing: Landing) -> Refused | None:
    if landing.new == landing.old:
        return None
    said = forwarding.fast_forward(repo, landing.branch, landing.new, landing.adopted)
    return None if said is None else _refusal(forwarding.checkout_of(repo, landing.branch), landing, said)


def _refusal(checkout: Git | None, landing: Landing, said: str) -> Refused:
    if paths := forwarding.in_the_way(checkout, landing.old, landing.new):
        return Refused(
            "collision",
            f"landing on {landing.branch} would overwrite your uncommitted {listing(paths)}",
            "commit, stash or move your version, then run the same command; the work is kept and is not paid for "
            "again. For a task, adding --here merges it into your files instead",
        )
    return Refused(
        "cannot-land",
        f"git would not move {landing.branch} to the checked work: {said}",
        "mend what git names, then run the same command; the work is kept",
    )


def _complete_fast_forward(checkout: Git, landing: Landing) -> None:
    """Finish a fast-forward that was killed among the files, if each of them is plainly the old or the new."""
    changes = trees.changes(checkout, landing.old, landing.new)
    found = {change.path: blob_at(checkout, change.path) for change in changes}
    old = {change.path: change.old and change.old.oid for change in changes}
    new = {change.path: change.new and change.new.oid for change in changes}
    if not any(found[path] == new[path] != old[path] for path in found if path not in landing.adopted):
        return
    # Git removes a file, creates it empty and then fills it.
    empty = checkout.out("hash-object", "--stdin")
    if foreign := [path for path in found if found[path] not in (old[path], new[path], None, empty)]:
        raise Refused(
            "half-landed",
            f"a landing on {landing.branch} was killed halfway, and {listing(foreign)} changed since",
            "move your version out of the checkout and run the same command, which finishes the landing",
        )
    checkout.out("read-tree", "-i", "-m", landing.old, landing.new)
    for path in found:
        if new[path] is None:
            (checkout.directory / path).unlink(missing_ok=True)
    checkout.out("checkout-index", "-fuz", "--stdin", stdin="".join(f"{path}\0" for path in found if new[path]))
    checkout.out(
        "update-ref", "-m", "surefoot: finish landing", f"refs/heads/{landing.branch}", landing.new, landing.old
    )


def blob_at(checkout: Git, path: str) -> str | None:
    file = checkout.directory / path
    if file.is_symlink():
        return checkout.out("hash-object", "--stdin", stdin=str(file.readlink()))
    return checkout.out("hash-object", "--", path) if file.is_file() else None
