"""The workflow's own files. A run judges what is committed, so it commits what commands have left in them."""

from collections.abc import Collection, Sequence

from surefoot.base import change_records, trees
from surefoot.base.committing import commit_only
from surefoot.base.errors import Refused, listing
from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.config import knob_sources, settings
from surefoot.config.machine import Machine
from surefoot.evidence import code
from surefoot.queue import amendments
from surefoot.queue.state import State
from surefoot.stages import subjects
from surefoot.workspace import messages
from surefoot.workspace.sealing import Sealer

_SUBJECT = "chore(workflow): record what commands have changed"


def is_reserved(repo: Repository, machine: Machine, path: str) -> bool:
    """Whether it is the queue, the state, a record or the knobs."""
    is_inside = any(f"{path.lower()}/".startswith(f"{top.lower()}/") for top in (machine.workflow_dir, machine.tmp_dir))
    return is_inside or path in knob_sources.files() or code.is_record(path, machine, repo.disk)


def due(repo: Repository, machine: Machine, dirty: Sequence[str]) -> list[str]:
    """Those of the uncommitted files that a run commits by itself."""
    ours = {*amendments.among(dirty, machine), *(path for path in dirty if is_reserved(repo, machine, path))}
    return [path for path in dirty if path in ours and _is_by_commands(repo, path)]


def commit(repo: Repository, machine: Machine, sealer: Sealer, *, commits_docs: bool) -> bool:
    """Whether there was anything. A person's own edits are theirs to commit. The caller holds the documents."""
    dirty = [path for path in repo.git.dirty_paths() if commits_docs or path != settings.PATH]
    require_stamped(repo, machine, dirty)
    paths = due(repo, machine, dirty)
    require_clean({machine.queue_file, *knob_sources.files()}.intersection(dirty).difference(paths))
    if not paths:
        return False
    template = sealer.rules.message_template
    message = messages.templated(_SUBJECT, template, sealer.ticket) if template else _SUBJECT
    status = repo.git.status_of(paths)
    if said := commit_only(repo.git, status, message):
        why = f"git would not commit {listing(paths)}: {said}"
        raise Refused("hook-failed", why, "mend what git names, commit them, and run the same command")
    return True


def require_clean(edited: Collection[str]) -> None:
    if edited:
        message = f"a run goes by what is committed, and you have uncommitted changes to {listing(sorted(edited))}"
        raise Refused("collision", message, "commit them, then run the same command; work that is done is kept")


def require_stamped(repo: Repository, machine: Machine, dirty: Collection[str]) -> None:
    if machine.state_file not in dirty:
        return
    [committed] = trees.read(repo.git, [f"HEAD:{machine.state_file}"])
    before, now = State((committed or b"").decode(errors="replace"), ""), State.read(repo.disk, machine.state_file)
    is_entry = now.cursor and [each[1:] for each in now.stamps] != [each[1:] for each in before.stamps]
    how = f' alone, as "{subjects.of_entry(machine, now.cursor)}"' if is_entry and now.cursor else ""
    message = f"a run goes by what is committed, and {'the last stamp' if is_entry else 'this file'} is not"
    raise Refused("collision", message, f"commit it{how}, then run the same command", path=machine.state_file)


def _is_by_commands(repo: Repository, path: str) -> bool:
    """Whether Surefoot's commands alone have made the file what it is from what is committed."""
    data, [committed] = read_if_present(repo.root / path), trees.read(repo.git, [f"HEAD:{path}"])
    if path == settings.PATH and data is not None and data == read_if_present(settings.generated_copy(repo)):
        return True
    for _, before, after in (s for change in change_records.since(repo, 0) for s in change.steps if s.path == path):
        if (after and after.data) != data:
            return False
        data = before and before.data
        if committed in (data, data and data.replace(b"\r\n", b"\n")):
            return True
    return False
