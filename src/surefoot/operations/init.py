"""Writing the project's commands into the config, and the split of slow checks that is proposed for it."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from surefoot.base import change_records
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Problem
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.config import detect, knobs, settings, split
from surefoot.config.detect import packages
from surefoot.operations import configure, editing, queue_setup
from surefoot.operations.timing import Timing
from surefoot.planning.project import Draft, Project
from surefoot.workspace import merge_drivers

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Configured:
    path: str
    checks: dict[str, str]
    setup: str | None
    written: bool
    diff: str | None = None
    """Of a dry run."""
    paths: dict[str, list[str]] = field(default_factory=dict)
    problems: Sequence[Problem] = ()
    queue: queue_setup.SetUp | None = None


@dataclass
class Proposal:
    changes: list[split.Change]
    commands: list[str]
    leaves_quick_check: bool
    applied: bool = False


def init(repo: Repository, *, dry_run: bool = False, undoable: bool = True, with_queue: bool = False) -> Configured:
    """A config that already has `checks` is left as it is; any other keeps every byte that it has. Nothing is run."""
    current = settings.load(repo)
    commands = detect.detect(repo) if current.checks is None else detect.Commands()
    found: dict[str, object] = {"checks": commands.as_config()} if commands.checks else {}
    if commands.setup and current.setup is None:
        found["setup"] = commands.setup
    path, written, diff, queue = repo.disk.find(PLANNING, "config.json"), False, None, None

    def work(draft: Draft) -> tuple[settings.Settings, queue_setup.SetUp | None]:
        configure.put(draft, path, found)
        return settings.of(draft.config), queue_setup.set_up(draft) if with_queue else None

    if with_queue or found or not repo.disk.exists(path):
        made = _change(repo, work, dry_run=dry_run)
        if made.id and not undoable:
            change_records.seal(repo, made.id)
        (current, queue), diff = made.result, made.diff
        written = not dry_run and any(each.endswith(f"/{path.rpartition('/')[2]}") for each in made.paths)
    checks = current.project_checks
    scopes = {name: check.paths for name, check in checks.items() if check.paths}
    runs = {name: check.run for name, check in checks.items()}
    return Configured(path, runs, current.setup, written, diff, scopes, commands.problems, queue)


def register_drivers(repo: Repository) -> None:
    merge_drivers.register(repo, knobs.load(repo.disk))


def _change(repo: Repository, work: Callable[[Draft], _Result], *, dry_run: bool = False) -> editing.Changed[_Result]:
    """A config that holds no uncommitted edit of the user's stays Surefoot's to commit."""
    path = repo.disk.find(PLANNING, "config.json")
    before = read_if_present(repo.root / path)
    is_ours = before in (None, read_if_present(settings.generated_copy(repo))) or path not in repo.git.dirty_paths()
    made = editing.change(repo, "surefoot init", work, dry_run=dry_run)
    if made.id and is_ours:
        write_atomic(settings.generated_copy(repo), (repo.root / path).read_bytes())
    return made


def other_projects(repo: Repository) -> list[Problem]:
    """Those in subfolders, while the top has none: whoever begins one here may have meant to go on with theirs."""
    if repo.disk.exists(PLANNING):
        return []
    listed = repo.git.unignored_paths(f"*/{PLANNING}/*")
    folders = sorted({path.partition(f"/{PLANNING}/")[0] for path in listed})
    message = "this project is in a subfolder, and is no part of the one at the top"
    remedy = "Surefoot builds in whole repositories; to go on with it, put it in place of the top's"
    return [
        Problem("project-in-subfolder", message, f"{folder}/{PLANNING}", None, remedy)
        for folder in folders
        if packages.is_the_projects(f"{folder}/") and not packages.is_among_tests(folder)
    ]


def propose(repo: Repository, timing: Timing, slow: float, program: Sequence[str]) -> Proposal | None:
    """`program` is how the commands begin."""
    config = Project(repo).config
    checks = settings.of(config).project_checks
    proposed = (
        split.propose(name, checks[name], seconds, passed=outcome == "passed", slow=slow)
        for name, outcome, _, seconds in timing.checks
        if name in checks
    )
    if not (found := list(filter(None, proposed))):
        return None
    assignments = split.assignments(config.merged["checks"], found)
    commands = [shlex.join([*program, "config", "set", key, value]) for key, value in assignments]
    return Proposal(found, commands, split.leaves_quick_check(checks, found))


def apply(repo: Repository, proposal: Proposal) -> None:
    """As one change, to the config as it is by now."""

    def work(draft: Draft) -> None:
        for key, value in split.assignments(draft.config.merged.get("checks") or {}, proposal.changes):
            configure.set_value(draft, key, value)

    _change(repo, work)
    proposal.applied = True
