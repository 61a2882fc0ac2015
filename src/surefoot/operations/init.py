"""Writing the project's commands into the config."""

from dataclasses import dataclass

from surefoot.base import change_records
from surefoot.base.disk import PLANNING
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.config import detect, settings
from surefoot.operations import configure, editing
from surefoot.planning.project import Draft


@dataclass(frozen=True)
class Configured:
    path: str
    checks: dict[str, str]
    setup: str | None
    written: bool
    diff: str | None = None
    """Of a dry run."""


def init(repo: Repository, *, dry_run: bool = False, undoable: bool = True) -> Configured:
    """A config that already has `checks` is left as it is; any other keeps every byte that it has."""
    current = settings.load(repo)
    found: dict[str, object] = {}
    if current.checks is None:
        commands = detect.detect(repo)
        found = {"checks": commands.checks} if commands.checks else {}
        if commands.setup and current.setup is None:
            found["setup"] = commands.setup
    path = repo.disk.find(PLANNING, "config.json")
    before = read_if_present(repo.root / path)
    if not (found or before is None):
        return Configured(path, _commands(current), current.setup, written=False)

    def work(draft: Draft) -> settings.Settings:
        configure.put(draft, path, found)
        return settings.of(draft.config)

    is_ours = before in (None, read_if_present(settings.generated_copy(repo))) or path not in repo.git.dirty_paths()
    made = editing.change(repo, "surefoot init", work, dry_run=dry_run)
    if made.id and is_ours:
        write_atomic(settings.generated_copy(repo), (repo.root / path).read_bytes())
    if made.id and not undoable:
        change_records.seal(repo, made.id)
    return Configured(path, _commands(made.result), made.result.setup, not dry_run, made.diff)


def _commands(config: settings.Settings) -> dict[str, str]:
    return {name: check.run for name, check in config.project_checks.items()}
