"""One ref update that carries the code, the rendered documents and the ledger's new events together."""

from collections.abc import Callable, Mapping

import msgspec

from surefoot.base import changes, trees
from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.base.text import Edit, decode
from surefoot.base.work import Work
from surefoot.config import settings
from surefoot.engine.iteration import Iteration
from surefoot.engine.run import Run
from surefoot.evidence import ledger
from surefoot.evidence.events import Fact
from surefoot.planning.progress import Updates
from surefoot.workspace import landing
from surefoot.workspace.landing import Landing, LocalEdit


def publish(
    run: Run,
    work: Work,
    fact: Fact,
    message: str,
    created: Mapping[str, str],
    edited: Updates,
) -> bool:
    """Land the work, after which the fact is true. False if the target moved first."""
    with run.watch.own_change(), changes.locked(run.repo):
        return _publish(run, work, fact, message, created, edited)


def _publish(run: Run, work: Work, fact: Fact, message: str, created: Mapping[str, str], edited: Updates) -> bool:
    with run.iteration.lock:
        event = run.iteration.ledger.draft(fact)
        events = [*run.iteration.ledger.events, event]
    private = ledger.private_paths([run.repo.root, *run.workspaces.paths()])
    committed, local = _documents(run, work.commit, ledger.scrubbed(dict(created), private), edited)
    new, adopted, published = work.commit, [], _published(run, work.base)
    if run.commit_docs:
        path, segment = run.iteration.ledger.segment(
            [e for e in events if e.id not in published], run.workspaces.paths()
        )
        committed[path] = segment
        if (config := _config_to_adopt(run)) is not None:
            committed[settings.PATH], adopted = config, [settings.PATH]
        git = run.repo.git
        tree = trees.edited(git, work.commit, {path: trees.blob(git, data) for path, data in committed.items()})
        record = trees.commit(git, tree, work.commit, ledger.scrubbed(message, private))
        new = run.hooks.seal(Work(work.commit, record), follows_own=True).commit

    payload = msgspec.Raw(msgspec.json.encode(event))
    intent = Landing(run.history.target, work.base, new, local, adopted, run.iteration.uid, payload)
    landed = landing.land(run.repo, intent, lambda _: run.iteration.commit(event))
    if landed and run.commit_docs:
        published.update(each.id for each in events)
    return landed


def _documents(
    run: Run, commit: str, created: Mapping[str, str], edited: Updates
) -> tuple[dict[str, bytes], list[LocalEdit]]:
    """What goes into the commit, and what changes on disk alone."""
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
    return committed, local


def recover(repo: Repository) -> None:
    """Finish or forget the landing of a run that was killed."""

    def record(intent: Landing) -> None:
        if intent.iteration:
            Iteration(repo, intent.iteration).commit(msgspec.json.decode(intent.event, type=ledger.Event))

    landing.recover(repo, record)


def _edited(data: bytes, path: str, edit: Callable[[str], list[Edit]]) -> bytes:
    decoded = decode(data, path)
    return decoded.edited(edit(decoded.text))


def _published(run: Run, commit: str) -> set[str]:
    if run.published is None:
        paths = trees.paths(run.repo.git, commit, run.iteration.ledger.folder)
        blobs = trees.read(run.repo.git, [f"{commit}:{path}" for path in paths])
        run.published = {
            e.id for path, blob in zip(paths, blobs, strict=True) for e in ledger.decode(blob or b"", path)
        }
    return run.published


def _config_to_adopt(run: Run) -> bytes | None:
    generated = read_if_present(settings.generated_copy(run.repo))
    if generated is None or generated != read_if_present(run.repo.root / settings.PATH):
        return None
    unstaged = run.repo.git.out("status", "--porcelain", "--", settings.PATH)[:2] in ("??", " M")
    return generated if unstaged else None
