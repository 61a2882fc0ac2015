"""The settings that Surefoot acts on, typed and checked."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct, field

from surefoot.base import workstreams
from surefoot.base.errors import BadInput, listing
from surefoot.base.repository import Repository
from surefoot.config import role_files
from surefoot.config.keys import OWN
from surefoot.config.layers import PATH as PATH
from surefoot.config.layers import Config
from surefoot.config.models import ROLES
from surefoot.config.words import Command, Name

Seconds = Annotated[float, Meta(gt=0, le=1e7)]
When = Literal["attempt", "land", "phase", "ci"]

SETUP_SECONDS = 1800

_SHAPES = {
    **dict.fromkeys(("roles", "`key`", "resources"), "it must be a plain name"),
    "message_template": "its first line must hold {subject} or {summary}",
}


class Check(Struct, frozen=True):
    run: Command
    junit: str | None = None
    timeout: Seconds = 1800
    paths: list[str] = []
    """Patterns as in .gitignore. With none, any change calls for the check."""
    when: When = "attempt"
    parallel: bool = False
    resources: list[Name] = []
    teardown: Command | None = None


class Agents(Struct, frozen=True):
    host: str | None = None
    command: str | None = None
    timeout_seconds: Seconds = OWN["agents.timeout_seconds"]
    allow: list[Command] = []
    args: dict[str, list[str]] = {}
    commands: dict[Name, Command] = {}
    acp: dict[Name, Command] = {}
    reviewers: list[str] = []
    web: bool = True
    brief_bytes: Annotated[int, Meta(ge=0)] = 0
    bypass_permissions: bool = False
    stop_on_checkout_edit: bool = True


class Binding(Struct, frozen=True, forbid_unknown_fields=True):
    host: str | None = None
    model: Annotated[str, Meta(pattern=r"^[^\s\0-][^\0]*$")] | None = None
    tier: Literal[1, 2, 3] | None = None


class Risk(Struct, frozen=True):
    profile: Literal["relaxed", "default", "strict"] = "default"
    paths: dict[str, str] = {}
    """A level or a domain for each pattern."""


class Qa(Struct, frozen=True):
    server: Command | None = None
    ready: Annotated[str, Meta(pattern=r"^/\S*$")] = "/"
    timeout_seconds: Seconds = 90
    tools: list[str] = []


class Registries(Struct, frozen=True, forbid_unknown_fields=True):
    npm: str | None = None
    pypi: str | None = None
    crates: str | None = None


class Packages(Struct, frozen=True):
    check: bool = True
    allow: list[str] = []
    registry: Registries = field(default_factory=Registries)
    timeout_seconds: Seconds = OWN["packages.timeout_seconds"]


class Commits(Struct, frozen=True):
    message_template: Annotated[str, Meta(pattern=r"^[^\n]*\{(subject|summary)\}")] | None = None
    signing_timeout_seconds: Seconds = OWN["git.signing_timeout_seconds"]


class TicketStates(Struct, frozen=True, forbid_unknown_fields=True):
    in_progress: str | None = None
    in_review: str | None = None
    blocked: str | None = None
    merged: str | None = None


class Tracking(Struct, frozen=True):
    kind: Literal["github", "jira", "linear"] | None = None
    url: str | None = None
    project: str | None = None
    issue_type: str = OWN["tracker.issue_type"]
    states: TicketStates = field(default_factory=TicketStates)
    writeback: Literal["auto", "manual", "off"] = "auto"
    timeout_seconds: Seconds = OWN["tracker.timeout_seconds"]


class Workflow(Struct, frozen=True):
    use_worktrees: bool = True
    require_evidence: bool = True


class Parallelization(Struct, frozen=True):
    enabled: bool = True
    max_concurrent_agents: Annotated[int, Meta(ge=1)] = OWN["parallelization.max_concurrent_agents"]


class _Planning(Struct, frozen=True):
    commit_docs: bool = True


class Settings(Struct, frozen=True):
    checks: dict[str, Command | Check] | None = None
    quarantine: list[Command] = []
    setup: str | None = None
    teardown: Command | None = None
    copy_files: list[str] = field(default_factory=OWN["copy_files"].copy)
    checks_wrapper: list[str] = []
    agents: Agents = field(default_factory=Agents)
    roles: dict[str, Binding] = {}
    risk: Risk = field(default_factory=Risk)
    qa: Qa = field(default_factory=Qa)
    packages: Packages = field(default_factory=Packages)
    tracker: Tracking = field(default_factory=Tracking)
    git: Commits = field(default_factory=Commits)
    workflow: Workflow = field(default_factory=Workflow)
    parallelization: bool | Parallelization = True
    commit_docs: bool | None = None
    planning: _Planning = field(default_factory=_Planning)

    @property
    def project_checks(self) -> dict[str, Check]:
        return {name: Check(check) if isinstance(check, str) else check for name, check in (self.checks or {}).items()}

    def files_to_copy(self, root: Path) -> list[Path]:
        return [path for pattern in self.copy_files for path in root.glob(pattern.rstrip("/"))]

    @property
    def jobs(self) -> int:
        chosen = self.parallelization
        chosen = Parallelization(enabled=chosen) if isinstance(chosen, bool) else chosen
        return chosen.max_concurrent_agents if chosen.enabled else 1


def load(repo: Repository) -> Settings:
    return of(Config(repo.disk, workstreams.select(repo.disk, repo.workstream)))


def generated_copy(repo: Repository) -> Path:
    """The config as `init` wrote it. While the real file is still just that, it is Surefoot's to commit."""
    return repo.checkout_store / "generated-config.json"


def of(config: Config, *, is_past: bool = False) -> Settings:
    """One of the past may bind a specialist whose file was never committed."""
    path = next(iter(config.layers), PATH)
    try:
        settings = msgspec.convert(config.merged, Settings)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        key = place.replace("$.", "").replace("[...]", "") or "the file"
        shapes = (words for part, words in _SHAPES.items() if part in key)
        remedy = next(shapes, "it must be a command, and not empty")
        if "enum" in problem and key.endswith(".when`"):
            problem = f"It must be one of {listing(get_args(When))}"
        problem = remedy if "regex" in problem else problem[0].lower() + problem[1:]
        raise BadInput(
            "bad-config",
            f"{key} has a value that cannot be used: {problem}",
            'correct the value; a config looks like {"checks": {"test": "pytest -q"}, "setup": "uv sync"}',
            path=path,
        ) from error
    roles = [*ROLES, *role_files.of(config.disk)] if settings.roles else []
    if not is_past and (odd := next((name for name in settings.roles if name not in roles), None)):
        message = f"`roles` names {odd!r}, which is not a role"
        raise BadInput("bad-config", message, f"the roles are {listing(roles, 60)}", path=path)
    for name, check in settings.project_checks.items():
        if not all(map(is_pattern, check.paths)):
            message = f"`checks.{name}.paths` has a pattern that cannot be used"
            raise BadInput("bad-config", message, "write them as in .gitignore, such as src/ or *.sql", path=path)
    for pattern in settings.copy_files:
        parts = pattern.split("/")
        if not pattern.strip("./") or not parts[0] or ".." in parts or any("**" in p and p != "**" for p in parts):
            message = f"`copy_files` names {pattern!r}, which is not a path or glob inside the project"
            raise BadInput("bad-config", message, "give paths from its root, such as .env or **/.env", path=path)
    return settings


def is_pattern(text: str) -> bool:
    from pathspec import GitIgnoreSpec

    try:
        patterns = GitIgnoreSpec.from_lines([text]).patterns
    except ValueError:
        return False
    return any(each.include is not None for each in patterns) and not text.startswith(("./", "../"))
