"""Giving a project the queue workflow. Whatever of it is there already stays as it is."""

from typing import NamedTuple

from surefoot.base import exclude, private
from surefoot.base.errors import Problem
from surefoot.base.repository import Repository
from surefoot.base.text import Edit
from surefoot.base.transaction import Transaction
from surefoot.config import knobs
from surefoot.config.layers import PATH
from surefoot.config.machine import Machine
from surefoot.operations import configure
from surefoot.operations.merging import attributes
from surefoot.planning.project import Draft
from surefoot.queue import lessons, task_edits
from surefoot.queue.agent_block import AgentFile
from surefoot.queue.inbox import Inbox
from surefoot.queue.project import Queue
from surefoot.queue.state import UNNAMED
from surefoot.queue.surveys import Surveys
from surefoot.queue.tasks import LESSONS

_IGNORE, _SHARED_AGENT_FILE = ".gitignore", "AGENTS.md"
_STATE = """\
# contract: one stamp for each stage entered, written by `surefoot stage enter`

Each line below the rule is `ITERATION STAGE SESSION DATE HEAD`. The last one's stage is the present stage.

---

"""
_HOW_TO_QUEUE = """\
An entry is a heading `### its-slug`, then tags such as `[blocked-by: other-slug]` if it has any, then what is wanted.
The entries of {active} are built in this iteration, in their order. Those of {deferred} wait.
"""


class SetUp(NamedTuple):
    stages: list[str]
    queue_file: str
    is_new: bool
    """False for a project that had the workflow before."""
    changed: list[str]
    to_commit: list[str]
    notes: list[Problem]


def set_up(draft: Draft) -> SetUp:
    disk, is_new = draft.disk, not Queue(draft.disk).exists
    if is_new and not private.is_on(draft.repo) and _has_only_shared_agent_file(disk):
        configure.put(draft, PATH, {"lifecycle.agent_file": _SHARED_AGENT_FILE})
    queue = Queue(disk)
    machine, agent_file = queue.machine, AgentFile(disk, queue.machine)
    if is_new:
        disk.write(machine.state_file, _STATE.encode())
    _add_queue(disk, queue)
    for path, header in _headers(machine).items():
        if not disk.exists(path):
            disk.write(path, f"# contract: {header}\n".encode())
    _ignore(draft.repo, disk, machine.tmp_dir)
    notes = _ignored(draft.repo, machine)
    if not private.is_on(draft.repo):
        attributes.write(disk, machine)
        disk.edit(agent_file.path, agent_file.refreshing())
    elif is_new:
        message = "the project is private, but the queue and its stamps are committed, where colleagues see them"
        notes.append(Problem("queue-is-shared", message, None, None, "`surefoot undo` takes the queue back"))
    changed = [step.path for step in disk.steps if step.after and step.after.kind == "file"]
    to_commit = [path for path in changed if not _is_ignored(draft.repo, path)]
    if not {f"{machine.workflow_dir}/{name}" for name in disk.names(machine.workflow_dir)} - {*to_commit}:
        folded = (machine.workflow_dir if path.startswith(f"{machine.workflow_dir}/") else path for path in to_commit)
        to_commit = list(dict.fromkeys(folded))
    return SetUp(list(machine.stages), machine.queue_file, is_new, changed, to_commit, notes)


def _has_only_shared_agent_file(disk: Transaction) -> bool:
    resolved = knobs.resolve(disk)
    is_default = "agent_file" not in resolved.settings
    return is_default and not disk.exists(resolved.machine.agent_file) and disk.exists(_SHARED_AGENT_FILE)


def _add_queue(disk: Transaction, queue: Queue) -> None:
    machine, tasks = queue.machine, queue.tasks
    titles = [*machine.active_sections, machine.deferred_section, machine.done_section, LESSONS]
    if not tasks.text.strip():
        how = _HOW_TO_QUEUE.format(active=" and ".join(machine.active_sections), deferred=machine.deferred_section)
        sections = "".join(f"\n## {title}\n" for title in titles)
        disk.write(tasks.path, f"# Task queue\n\n{how}\n## Iteration: {UNNAMED}\n{sections}".encode())
        return
    if tasks.iteration is None:
        name = queue.state.stamps[-1].iteration if queue.state.stamps else UNNAMED
        disk.edit(tasks.path, task_edits.add_header(tasks, name))
    for title in machine.active_sections:
        if not (tasks := Queue(disk, machine).tasks).section(title):
            disk.edit(tasks.path, task_edits.add_section(tasks, title))


def _headers(machine: Machine) -> dict[str, str]:
    return {
        **dict.fromkeys(machine.inboxes, Inbox.HEADER),
        machine.lesson_evidence_file: lessons.Evidence.HEADER,
        machine.survey_record_file: Surveys.HEADER,
    }


def _is_ignored(repo: Repository, path: str) -> bool:
    """Git takes nothing from behind a link either, such as a private project's config."""
    return repo.git.run("check-ignore", "--quiet", "--", path).returncode != 1 or path.startswith(".git/")


def _ignore(repo: Repository, disk: Transaction, folder: str) -> None:
    text, line = disk.read(_IGNORE) or "", f"{exclude.pattern(folder)}/"
    if line not in text.splitlines() and not _is_ignored(repo, f"{folder}/journal"):
        gap = "\n" if text and not text.endswith("\n") else ""
        disk.edit(_IGNORE, [Edit(len(text), len(text), f"{gap}{line}\n")])


def _ignored(repo: Repository, machine: Machine) -> list[Problem]:
    message, remedy = "git ignores this file, and the workflow needs it in commits", "take it out of the ignore rules"
    needed = (machine.queue_file, machine.state_file)
    return [Problem("ignored", message, path, None, remedy) for path in needed if _is_ignored(repo, path)]
