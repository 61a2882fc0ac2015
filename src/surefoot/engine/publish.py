"""One ref update that carries the code, the rendered documents and the ledger's new events together."""

from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from surefoot.base import trees
from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.base.text import decode
from surefoot.config import settings
from surefoot.engine.iteration import Iteration
from surefoot.engine.run import Run
from surefoot.evidence import ledger
from surefoot.evidence.events import Fact
from surefoot.workspace import landing
from surefoot.workspace.landing import Landing, LocalEdit
from surefoot.workspace.work import Work


def publish(
    run: Run,
    work: Work,
    fact: Fact,
    message: str,
    created: Mapping[str, str],
    edited: Mapping[str, Callable[[str], str]],
) -> bool:
    """Land the work, after which the fact is true. False if the target moved first."""
    with run.iteration.lock:
        event = run.iteration.ledger.draft(fact)
        events = [*run.iteration.ledger.events, event]
    private = _private_paths(run)
    committed, local = _documents(run, work.commit, ledger.scrubbed(dict(created), private), edited)
    new, adopted, published = work.commit, [], _published(run, work.base)
    if run.commit_docs:
        fresh = (replace(each, data=ledger.scrubbed(each.data, private)) for each in events if each.id not in published)
        committed[f"{run.iteration.ledger.folder}/{event.id}.jsonl"] = ledger.encode(fresh)
        if (config := _config_to_adopt(run)) is not None:
            committed[settings.PATH], adopted = config, [settings.PATH]
        git = run.repo.git
        tree = trees.edited(git, work.commit, {path: trees.blob(git, data) for path, data in committed.items()})
        record = trees.commit(git, tree, work.commit, ledger.scrubbed(message, private))
        new = run.hooks.seal(Work(work.commit, record), follows_own=True).commit

    payload = msgspec.Raw(msgspec.json.encode(event))
    intent = Landing(run.history.target, work.base, new, local, adopted, run.iteration.uid, payload)
    with run.watch.own_change():
        landed = landing.land(run.repo, intent, lambda _: run.iteration.commit(event))
    if landed and run.commit_docs:
        published.update(each.id for each in events)
    return landed


def _documents(
    run: Run, commit: str, created: Mapping[str, str], edited: Mapping[str, Callable[[str], str]]
) -> tuple[dict[str, bytes], list[LocalEdit]]:
    """What goes into the commit, and what changes on disk alone."""
    committed, local = {}, []
    for path, text in created.items():
        if run.commit_docs:
            committed[path] = text.encode()
        else:
            local.append(LocalEdit(path, read_if_present(run.repo.root / path), text.encode()))
    versions = trees.read(run.repo.git, [f"{commit}:{path}" for path in edited])
    for (path, edit), tracked in zip(edited.items(), versions, strict=True):
        if run.commit_docs and tracked is not None:
            committed[path] = _edited(tracked, path, edit)
        elif (on_disk := read_if_present(run.repo.root / path)) is not None:
            local.append(LocalEdit(path, on_disk, _edited(on_disk, path, edit)))
    return committed, local


def _private_paths(run: Run) -> dict[Path, str]:
    """A checkout at `/app` says nothing of its machine, and `/app/settings` may well be a route."""
    places = [path for path in (run.repo.root, *run.workspaces.paths()) if len(path.parts) > 2]
    return {Path.home(): "~"} | dict.fromkeys(places, ".")


def recover(repo: Repository) -> None:
    """Finish or forget the landing of a run that was killed."""

    def record(intent: Landing) -> None:
        Iteration(repo, intent.iteration).commit(msgspec.json.decode(intent.event, type=ledger.Event))

    landing.recover(repo, record)


def _edited(data: bytes, path: str, edit: Callable[[str], str]) -> bytes:
    decoded = decode(data, path)
    return decoded.encode(edit(decoded.text))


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
