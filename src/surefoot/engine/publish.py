"""One ref update that carries the code, the rendered documents and the ledger's new events together."""

import contextlib
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from surefoot.base import change_records, changes, trees
from surefoot.base.disk import PLANNING
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.git import as_text
from surefoot.base.repository import Repository
from surefoot.base.text import Edit, decode
from surefoot.base.transaction import Transaction
from surefoot.base.work import Work
from surefoot.config import settings
from surefoot.engine import hooking
from surefoot.engine.iteration import Iteration
from surefoot.engine.queue import bookkeeping
from surefoot.engine.run import Run
from surefoot.evidence import ledger, scrubbing
from surefoot.evidence.events import Fact, Landed
from surefoot.planning.progress import Updates
from surefoot.planning.project import Draft
from surefoot.workspace import landing
from surefoot.workspace.landing import Landing, LocalEdit
from surefoot.workspace.work import forget

_Documents = tuple[dict[str, trees.Entry | None], list[LocalEdit]]
"""What goes into the commit, and what changes on disk alone."""


def publish(
    run: Run,
    work: Work,
    facts: Sequence[Fact],
    message: str,
    created: Mapping[str, str],
    edited: Updates,
    *,
    is_hooked: bool = False,
) -> bool:
    """Land the work, after which the facts are true. False if the target moved first, or a person cancelled it.

    `is_hooked` says that git's pre-commit hook has seen the work's own files.
    """
    with run.watch.own_change(), changes.locked(run.repo):
        documents = _documents(run, work.commit, scrubbed(run, created), edited)
        return _publish(run, work, facts, message, documents, is_hooked=is_hooked)


def change(
    run: Run, make: Callable[[Draft], tuple[Sequence[Fact], str]], work: Work, *, is_hooked: bool = True
) -> bool:
    """Land a change to the checkout's documents. `make` makes it, and gives the facts and the commit's message.

    As a rule `work` is empty, or a revert, which git itself does not show to the pre-commit hook.
    """
    with run.watch.own_change(), changes.locked(run.repo):
        if run.board and (_commit_records(run) or run.tip() != work.base):
            return False
        draft = Draft(run.repo, Transaction(run.repo))
        facts, message = make(draft)
        return _publish(run, work, facts, message, _changed(run, draft, work.base), is_hooked=is_hooked)


def drafted(run: Run, draft: Draft, facts: Sequence[Fact], message: str, work: Work) -> bool:
    """As `change`, for one that was too slow to make while the documents are held."""
    with run.watch.own_change(), changes.locked(run.repo):
        if _commit_records(run) or run.tip() != work.base:
            return False
        return _publish(run, work, facts, message, _changed(run, draft, work.base), is_hooked=True)


def _changed(run: Run, draft: Draft, tip: str) -> _Documents:
    """A planning file with uncommitted text of the user's changes on disk, to be committed with that."""
    git, steps = run.repo.git, change_records.of_files(draft.disk.steps)
    dirty, tracked = git.dirty_paths(), set(trees.paths(git, tip, PLANNING))
    of_queue = _not_ignored(
        run, [each.path for each in steps if run.board and not each.path.startswith(f"{PLANNING}/")]
    )
    bookkeeping.require_clean(of_queue.intersection(dirty))
    committed: dict[str, trees.Entry | None] = {}
    local = []
    for path, before, after in steps:
        is_ours = path not in dirty and (before is None or path in tracked) and path.startswith(f"{PLANNING}/")
        if path in of_queue or (run.commit_docs and is_ours):
            committed[path] = after and trees.blob(git, after.data, like=path)
        else:
            local.append(LocalEdit(path, before and before.data, after and after.data))
    _set_aside(run, local)
    return committed, local


def _not_ignored(run: Run, paths: Sequence[str]) -> set[str]:
    listed = "".join(f"{path}\0" for path in paths)
    ignored = as_text(run.repo.git.run("check-ignore", "-z", "--stdin", stdin=listed).stdout) if paths else ""
    return set(paths).difference(ignored.split("\0"))


def commit_records(run: Run) -> bool:
    """Whether there were any."""
    with run.watch.own_change(), changes.locked(run.repo):
        return _commit_records(run)


def _commit_records(run: Run) -> bool:
    run.require_on_target("the iteration's files are those of")
    run.follower.last_change = change_records.latest(run.repo)
    return bookkeeping.commit(run.repo, run.follower.machine, run.sealer, commits_docs=run.commit_docs)


def scrubbed(run: Run, documents: Mapping[str, str]) -> dict[str, str]:
    return dict(scrubbing.scrubbed(dict(documents), _private(run)))


@contextlib.contextmanager
def unless_cancelled(run: Run, facts: Sequence[Fact]) -> Iterator[bool]:
    """Whether these may still become true. `cancel` takes the same lock, so it is in time or is told otherwise."""
    with changes.lock(run.repo, "landing"):
        run.iteration.refresh()
        yield not any(run.history.is_cancelled(fact.plan if isinstance(fact, Landed) else "") for fact in facts)


def _set_aside(run: Run, edits: Sequence[LocalEdit]) -> None:
    """Git could not bring back uncommitted text, so a file that is replaced rather than edited is kept."""
    aside = run.repo.checkout_store / "set-aside" / secrets.token_hex(4)
    for edit in edits:
        old, new = (set(filter(bytes.strip, (data or b"").splitlines())) for data in (edit.before, edit.after))
        if edit.before and old - new:
            write_atomic(aside / edit.path, edit.before)
        if len(old - new) > len(old & new):
            run.notify(f"{edit.path} is replaced; your uncommitted version is kept in {aside}")
        elif run.commit_docs:
            run.notify(f"{edit.path} is changed but not committed, as you have uncommitted text there")


def _private(run: Run) -> dict[Path, str]:
    return scrubbing.private_paths([run.repo.root, *run.workspaces.paths()])


def _publish(
    run: Run, work: Work, facts: Sequence[Fact], message: str, documents: _Documents, *, is_hooked: bool
) -> bool:
    git, book, (committed, local) = run.repo.git, run.iteration.ledger, documents
    with run.iteration.lock:
        drafted = book.drafts(facts)
        events = [*book.events, *drafted]
    new, published = work.commit, _published(run, work.base)
    config = _config_to_adopt(run, local) if run.commit_docs else None
    if run.commit_docs and (fresh := [each for each in events if each.id not in published]):
        path, segment = book.segment(fresh, run.workspaces.paths())
        committed[path] = trees.blob(git, segment)
    if config is not None and run.settings.workflow.use_worktrees:  # In place, the file itself is in the way.
        committed[settings.PATH] = trees.blob(git, config)
    committed |= hooking.over(run, Work(work.commit, work.commit) if is_hooked else work, committed)
    if config is not None:
        _adopt(run, committed.setdefault(settings.PATH, trees.blob(git, config)))
    if committed:
        tree = trees.edited(git, work.commit, committed)
        record = trees.commit(git, tree, work.commit, scrubbing.scrubbed(message, _private(run)))
        new = run.sealer.seal(Work(work.commit, record), follows_own=True).commit

    encoded = [msgspec.Raw(msgspec.json.encode(event)) for event in drafted]
    adopted = [settings.PATH] * (config is not None)
    intent = Landing(run.history.target, work.base, new, local, adopted)
    if encoded:
        intent.iteration, intent.event, intent.more_events = run.iteration.uid, encoded[0], encoded[1:]
    with unless_cancelled(run, facts) as may_land:
        landed = may_land and landing.land(run.repo, intent, lambda done: _record(run.repo, run.iteration, done))
    if landed and run.commit_docs:
        published.update(each.id for each in events)
    return landed


def _record(repo: Repository, iteration: Iteration, intent: Landing) -> None:
    encoded = (intent.event, *intent.more_events) if intent.iteration else ()
    events = [msgspec.json.decode(event, type=ledger.Event) for event in encoded]
    with iteration.lock:
        for event in events:
            iteration.commit(event)
    for event in events:
        if isinstance(fact := event.fact, Landed):
            forget(repo.git, f"{iteration.uid}/{fact.plan}")


def _documents(run: Run, commit: str, created: Mapping[str, str], edited: Updates) -> _Documents:
    committed, local = {}, []
    for path, text in created.items():
        if run.commit_docs:
            committed[path] = text.encode()
        else:
            local.append(LocalEdit(path, read_if_present(run.repo.root / path), text.encode()))
    versions = trees.read(run.repo.git, [f"{commit}:{path}" for path in edited])
    # A document that the user has edited meanwhile gets its progress on disk, to be committed with their edit.
    dirty = run.repo.git.dirty_paths(untracked=False) if edited and run.repo.git.branch() == run.history.target else ()
    for (path, edit), tracked in zip(edited.items(), versions, strict=True):
        if run.commit_docs and tracked is not None and path not in dirty and not (run.repo.root / path).is_symlink():
            committed[path] = _edited(tracked, path, edit)
        elif (on_disk := read_if_present(run.repo.root / path)) is not None:
            local.append(LocalEdit(path, on_disk, _edited(on_disk, path, edit)))
    return {path: trees.blob(run.repo.git, data) for path, data in committed.items()}, local


def recover(repo: Repository) -> None:
    """Finish or forget the landing of a run that was killed."""

    def record(intent: Landing) -> None:
        if intent.iteration:
            _record(repo, Iteration(repo, intent.iteration), intent)

    landing.recover(repo, record)


def _edited(data: bytes, path: str, edit: Callable[[str], list[Edit]]) -> bytes:
    decoded = decode(data, path)
    return decoded.edited(edit(decoded.text))


def _published(run: Run, commit: str) -> set[str]:
    if run.published is None:
        files = trees.entries(run.repo.git, commit, run.iteration.ledger.folder)
        # By id: for each name, git would read the whole folder again.
        blobs = trees.read(run.repo.git, [each.oid for each in files.values()])
        run.published = {
            e.id for path, blob in zip(files, blobs, strict=True) for e in ledger.decode(blob or b"", path)
        }
    return run.published


def _config_to_adopt(run: Run, local: Sequence[LocalEdit]) -> bytes | None:
    """The config, if nobody but Surefoot has written what is uncommitted in it; with the edit that is due."""
    generated = read_if_present(settings.generated_copy(run.repo))
    if generated is None or generated != read_if_present(run.repo.root / settings.PATH):
        return None
    unstaged = run.repo.git.out("status", "--porcelain", "--", settings.PATH)[:2] in ("??", " M")
    return next((edit.after for edit in local if edit.path == settings.PATH), generated) if unstaged else None


def _adopt(run: Run, entry: trees.Entry | None) -> None:
    """A fast-forward takes an uncommitted file only if it is just as it lands."""
    data = run.repo.git.raw("cat-file", "blob", entry.oid) if entry else b""
    if data and data != read_if_present(settings.generated_copy(run.repo)):
        for file in (settings.generated_copy(run.repo), run.repo.root / settings.PATH):
            write_atomic(file, data)
