"""What a change may do to the ledger's segments."""

from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, Problem, Severity, listing
from surefoot.base.git import Git, literal
from surefoot.evidence import backing, places
from surefoot.evidence.published import Book
from surefoot.operations.check.change import Change

_NOT_BY_HAND = "only Surefoot writes the ledger: take this file out, and have the work checked again"


class Origin(NamedTuple):
    commit: str
    parent: str | None
    """None for the first commit that the clone has."""


def origin(git: Git, tip: str, path: str) -> Origin:
    """The commit that brought in a file that `tip` has."""
    options = ("--no-show-signature", "--no-renames", "--diff-filter=A", "-1", "--format=%H %P")
    found = git.out("log", *options, tip, "--", *literal([path]))
    # A file that came with a merge itself is in neither parent.
    found = found or git.out("log", "--first-parent", "--no-patch", *options, tip, "--", *literal([path]))
    commit, *parents = found.split()
    return Origin(commit, next(iter(parents), None))


def problems(change: Change) -> Iterator[Problem]:
    """On the files as they are, the whole ledger is judged; otherwise what the change does to it."""
    added = []
    for path in filter(places.is_segment, change.paths):
        old, new = change.before.raw(path), change.after.raw(path)
        if old == new or (new is not None and any(other.raw(path) == new for other in change.merged)):
            continue
        if old is None:
            added.append(path)
        else:
            yield from _removed(change, path) if new is None else _edited(change, path, old, new)
    book = Book(change.after)
    for path in added:
        yield from _judged(change, book, path, is_new=True)
    for uid in book.uids if change.mode == "files" else ():
        for path in filter(change.before.exists, book.of(uid).segments):
            yield from _judged(change, book, path, is_new=False)


def _edited(change: Change, path: str, old: bytes, new: bytes) -> Iterator[Problem]:
    git = change.repo.git
    first = origin(git, change.parents[0], path).commit
    if new.split() not in (old.split(), (change.views.at(first).raw(path) or b"").split()):
        remedy = f"put it back as it was published: git restore --source {first[:10]} --staged --worktree {path}"
        yield Problem("segment-edited", "this segment was published, and has been edited", path, None, remedy, "error")


def _removed(change: Change, path: str) -> Iterator[Problem]:
    git = change.repo.git
    came = origin(git, change.parents[0], path)
    merged = zip((*change.parents[1:], *change.replayed), change.merged, strict=True)
    is_inherited = any(not files.exists(path) and git.contains(other, came.commit) for other, files in merged)
    if is_inherited or not change.after.names(PLANNING) or (came.parent and _takes_back(change, came)):
        return
    if came.parent is None and git.is_shallow():
        message = "this segment is removed, and a shallow clone cannot tell whether that takes back a whole change"
        yield Problem("segment-removed", message, path, None, "git fetch --unshallow", "note")
        return
    message = f"this segment is removed, but what {came.commit[:10]} did with it is not taken back"
    remedy = "restore it; work is taken back with `surefoot undo` or `git revert`"
    yield Problem("segment-removed", message, path, None, remedy, "error")


def _takes_back(change: Change, came: Origin) -> bool:
    """`undo` and `git revert` remove a segment together with what it recorded in the documents."""
    git = change.repo.git
    before, after = change.views.at(came.parent), change.views.at(came.commit)
    made = (each.path for each in trees.changes(git, came.parent or "", came.commit))
    others = [path for path in made if not path.startswith(f"{places.FOLDER}/")]

    def is_undone(path: str) -> bool:
        old, new, now = (_lines(files, path) for files in (before, after, change.after))
        return now.isdisjoint(new - old) if new - old else now >= old

    return not others or any(is_undone(path) for path in others if path in change.paths)


def _lines(files: Disk, path: str) -> set[bytes]:
    try:
        return set((files.raw(path) or b"").splitlines())
    except BadInput:  # A squash brings all kinds of files along.
        return set()


def _judged(change: Change, book: Book, path: str, *, is_new: bool) -> Iterator[Problem]:
    chapter = book.of(places.uid_of(path))
    if path not in chapter.segments:
        return
    if twice := backing.contradicted(chapter, path):
        message = f"the ledger has different events under the id {listing(twice, 3)}"
        yield Problem("conflicting-events", message, path, None, _NOT_BY_HAND, "error")
    missing, unbacked = backing.missing(chapter, path), list(backing.unbacked(book, chapter, path))
    if not (missing or unbacked):
        return
    severity: Severity = "error"
    remedy = f"if an earlier segment of {chapter.folder} is not committed, add it; otherwise, {_NOT_BY_HAND}"
    if missing and _may_have_lost_a_segment(change, chapter.folder, is_new=is_new):
        severity, remedy = "note", "an earlier segment may have been reverted; `surefoot verify` makes new evidence"
    if missing:
        message = f"it follows the event {listing(missing, 3)}, which the ledger lacks"
        # `undo --plan` commits its segment although an earlier edit's may be waiting for the user's own commit.
        is_grave = severity == "note" or (is_new and backing.has_evidence(chapter, path))
        yield Problem("missing-event", message, path, None, remedy, severity if is_grave else "warning")
    yield from (Problem("no-receipt", fault, path, None, remedy, severity) for fault in unbacked)


def _may_have_lost_a_segment(change: Change, folder: str, *, is_new: bool) -> bool:
    git = change.repo.git
    if any(path.startswith(f"{folder}/") and not change.after.exists(path) for path in change.paths):
        return True
    removal = ("log", "--no-show-signature", "--no-renames", "--diff-filter=D", "-1", "--format=%H")
    is_in_history = change.parents and git.out(*removal, *change.parents, "--", *literal([folder]))
    return bool(is_in_history) or (not is_new and git.is_shallow())
