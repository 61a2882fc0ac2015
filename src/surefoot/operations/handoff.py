"""Stopping for now, with a short note for whoever goes on."""

from typing import NamedTuple

from surefoot.base import run_lock
from surefoot.base.errors import listing
from surefoot.base.files import write_atomic
from surefoot.base.markdown import code, fenced, inline
from surefoot.base.repository import Repository
from surefoot.base.text import excerpt, one_line, printable, timestamp
from surefoot.drivers import in_host
from surefoot.operations import editing, status
from surefoot.operations.overview import Question
from surefoot.operations.status import Next, Status
from surefoot.planning import frontmatter
from surefoot.planning.document import Document
from surefoot.planning.project import Draft, Project

_NAME = "continue-here.md"
_LONGEST = 4000
_LONGEST_OWN = 16_000
"""Room for the account of a whole day."""


class Left(NamedTuple):
    path: str
    handoff: str
    running: str | None
    """The command that is finishing its present steps."""


class Resumed(NamedTuple):
    handoff: str | None
    taken_back: list[str]
    questions: list[Question]
    next: Next | None


def pause(repo: Repository, note: str) -> Left:
    """No further agent starts. Those that are at work finish, since they are being paid for."""
    editing.require_person(repo)
    position = "\n".join(f"- {line}" for line in _position(repo, status.status(repo)))
    path, text = leave(repo, "surefoot pause", position, note)
    write_atomic(repo.pause_request, b"")
    running = run_lock.holder(repo)
    return Left(path, text, running and running.command)


def leave(repo: Repository, command: str, account: str, note: str, *, dry_run: bool = False) -> tuple[str, str]:
    """The handoff's path and text. The account takes the place of an earlier one; notes stay until they are read."""

    def work(draft: Draft) -> tuple[str, str]:
        old = Document.read(draft.disk, f"{draft.folder}/{_NAME}")
        notes = _notes(old)
        if note.strip() and (new := fenced(printable(note))) not in notes:
            notes = f"{notes}\n\n{new}".lstrip()
        body = f"# Handoff\n\n{account}" + f"\n\n## Notes\n\n{notes}" * bool(notes)
        if old.body.strip() != body:
            head = frontmatter.render({"paused_at": timestamp(), "written_by": "surefoot"})
            draft.write(old.path, f"{head}\n{body}\n")
        return old.path, body

    return editing.change(repo, command, work, dry_run=dry_run, any_time=True).result


def _notes(old: Document) -> str:
    """All of a file that Surefoot did not write counts as one."""
    if not _is_ours(old):
        return fenced(old.text) if old.text.strip() else ""
    section = old.outline.section("notes")
    return old.text[section.body :].strip() if section else ""


def _is_ours(handoff: Document) -> bool:
    return handoff.head.word("written_by") == "surefoot"


def uncommitted(repo: Repository) -> list[str]:
    return [path for path in (repo.git.dirty_paths() if repo.is_checkout else ()) if not path.endswith(_NAME)]


def _position(repo: Repository, now: Status) -> list[str]:
    lines = [f"Branch: {code(repo.git.branch() or 'none')}"] if repo.is_checkout else []
    for phase in [phase for phase in now.phases if phase.status not in ("complete", "skipped")][:1]:
        done = f", {sum(plan.status == 'done' for plan in phase.plans)} of {len(phase.plans)} plans done"
        lines.append(f"Phase {phase.id} ({inline(phase.name)}) is {phase.status}{done * bool(phase.plans)}")
    lines += [f"Task: {inline(one_line(t.task, 100))}" for t in now.tasks[:1] if t.status not in ("done", "skipped")]
    lines += [f"Question {each.id}: {inline(one_line(each.text, 100))}" for each in now.questions[:6]]
    if steps := [step.id for step in in_host.out(repo)]:
        lines.append(f"Steps that are out: {listing(steps)}")
    if dirty := uncommitted(repo):
        lines.append(f"Uncommitted: {listing(list(map(code, dirty)))}")
    return lines + (
        [f"Next: {code(one_line(now.next.command, 300))}"] if now.next and not repo.pause_request.exists() else []
    )


def resume(repo: Repository) -> Resumed:
    """What comes next is worked out afresh: the handoff may be out of date. Ours is removed once it has been read."""
    editing.require_person(repo)
    project = Project(repo)
    theirs = (f"{folder}/.{_NAME}" for folder in (project.folder, *(p.folder for p in project.current if p.folder)))
    found = (Document.read(project.disk, path) for path in (f"{project.folder}/{_NAME}", *theirs))
    handoff = next((each for each in found if each.exists), None)
    if handoff and _is_ours(handoff):
        editing.change(repo, "surefoot resume", lambda draft: draft.disk.remove(handoff.path), any_time=True)
    repo.pause_request.unlink(missing_ok=True)
    taken, now = in_host.take_back(repo, everything=True), status.status(repo)
    text = excerpt(handoff.body, _LONGEST_OWN if _is_ours(handoff) else _LONGEST) if handoff else None
    return Resumed(text, taken, now.questions, now.next)
