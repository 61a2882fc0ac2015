"""One hook at one visit: what its handler is told, and how its end is recorded."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from surefoot.base import process
from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import Interrupted, Problem, Refused
from surefoot.base.text import duration, excerpt, one_line, printable
from surefoot.capabilities import commands, phase_context, predicates, registry
from surefoot.capabilities.manifest import Gate, Step
from surefoot.capabilities.phase_context import PhaseContext
from surefoot.engine.loop import ERRORS, OUTPUT
from surefoot.engine.loop.hooks import Hook, capability_of
from surefoot.engine.run import Run
from surefoot.evidence.events import HookRan, Reached
from surefoot.planning import requirements
from surefoot.planning.project import Project


class Failed(Exception):
    """The handler gave no answer. Its hook's `onError` says what follows."""

    def __init__(self, reason: str, output: str = "") -> None:
        self.reason, self.output = reason, output


@dataclass(frozen=True)
class Firing:
    run: Run
    visit: Reached
    hook: Hook

    @property
    def id(self) -> str:
        return self.visit.id_for(self.run.iteration.uid, self.hook.key)

    @property
    def declared(self) -> Step | Gate:
        assert not isinstance(self.hook.declared, Problem)
        return self.hook.declared

    @property
    def title(self) -> str:
        return f"the capability {capability_of(self.hook.key)}, at {self.visit.point}"

    @property
    def logs(self) -> Path:
        return self.run.iteration.step_folder(f"{self.hook.name}.{self.visit.number}")

    @property
    def folder(self) -> str:
        """Of the phase that is acted on. A shipment of tasks alone has none, and then it is `.planning`."""
        if self.visit.point.startswith("ship:"):
            return self.visit.phase or PLANNING
        return (self.run.phase and self.run.phase.folder) or self.run.history.subject

    @cached_property
    def phase(self) -> PhaseContext | None:
        return None if self.folder == PLANNING else phase_context.resolve(Project(self.run.repo), None, self.folder)

    def consumed(self) -> dict[str, list[str]]:
        return {name: documents(self.run.repo.disk, self.folder, name) for name in self.declared.consumes}

    def context(self, root: Path) -> dict[str, Any]:
        """For a handler that works in this copy of the project."""
        assert self.run.hooks.registry is not None
        visit, phase = self.visit, self.phase and self.phase._replace(phase_dir=root / self.folder)
        return {
            "point": visit.point,
            "id": self.id,
            **(phase.as_json() if phase else {}),
            **({} if visit.wave is None else {"wave": visit.wave, "plans": visit.plans}),
            "consumes": [path for paths in self.consumed().values() for path in paths],
            "config": self.run.hooks.registry.config_values(self.declared),
        }

    def environment(self) -> dict[str, str]:
        run, visit = self.run, self.visit
        listed = self.phase and Project(run.repo).find(self.phase.phase)
        return commands.environment(self.declared.capability, run.repo.workstream) | {
            "PWD": str(run.repo.root),
            "SUREFOOT_HOOK": json.dumps(self.context(run.repo.root)),
            "SUREFOOT_HOOK_ID": self.id,
            "SUREFOOT_POINT": visit.point,
            "SUREFOOT_WAVE": "" if visit.wave is None else str(visit.wave),
            "SUREFOOT_PLANS": " ".join(visit.plans),
            **(self.phase.as_environment() if self.phase else {"PHASE_NUMBER": "", "PHASE_DIR": ""}),
            "PHASE_REQ_IDS": ",".join(requirements.named_in(listed.entry.value("requirements"))) if listed else "",
        }

    def stdin(self) -> Path:
        (file := self.logs / "context.json").write_text(json.dumps(self.context(self.run.repo.root)) + "\n")
        return file

    def require_ready(self) -> None:
        """The checkout must show this work, and the capability must still be what the person agreed to."""
        self.run.require_on_target(f"{self.title}, works on the files of")
        capability = self.declared.capability
        now = registry.load(self.run.repo, None).capabilities.get(capability.id)
        if now is None or now.content_hash != capability.content_hash:
            message = f"the capability {capability.id} has changed since this run began, so its hooks are not run"
            raise Refused("capability-changed", message, "see `surefoot capability list`, then run the same command")

    def execute(self, argv: list[str]) -> str:
        """Run a command of the capability in the checkout, and give its stdout."""
        limits, logs = self.run.limits(self.run.settings.agents.timeout_seconds), self.logs
        root, env, stdin = self.run.repo.root, self.environment(), self.stdin()
        try:
            ended = process.run(
                argv, cwd=root, env=env, limits=limits, stdin=stdin, stdout=logs / OUTPUT, stderr=logs / ERRORS
            )
        except OSError as error:
            raise Failed(f"its command could not be started: {error.strerror}") from error
        if ended.cut == "cancelled":
            raise Interrupted
        output, errors = ((logs / name).read_text(errors="replace") for name in (OUTPUT, ERRORS))
        if ended.cut == "deadline":
            raise Failed(f"its command timed out after {duration(limits.seconds)} (agents.timeout_seconds)")
        if ended.cut or ended.code:
            raise Failed(f"its command exited with code {ended.code}", errors.strip() or output)
        return output

    def fact(self, outcome: str, reason: str = "", produced: list[str] | None = None) -> HookRan:
        return HookRan(self.id, self.visit.name, self.hook.key, outcome, one_line(reason, 300), produced or [])

    def record(self, outcome: str, reason: str = "") -> None:
        """A gate that is weighed again, and says the same, adds nothing."""
        if self.run.history.visits.ran.get((self.visit.name, self.hook.key)) != (fact := self.fact(outcome, reason)):
            self.run.iteration.record(fact)

    def warn(self, reason: str, output: str = "") -> None:
        is_ours = self.declared.capability.first_party
        said = f": {one_line(output, 200)}" if output.strip() else ""
        self.run.notify(reason if is_ours and not said else f"{self.title}: {reason}{said}")

    def fail(self, failure: Failed) -> None:
        if self.declared.on_error == "skip":
            self.warn(f"a step is skipped, as {failure.reason}", failure.output)
            self.record("skipped", failure.reason)
            return
        self.record("halted", failure.reason)
        message = f"{self.title}, stops the work, as {failure.reason}{shown(failure.output)}"
        raise Refused("hook-halted", message, self.remedy())

    def remedy(self) -> str:
        hook = self.declared
        switch = hook.when or hook.capability.activation_key
        off = f"config set {switch} false" if switch else f"capability remove {hook.capability.id}"
        log = f"`surefoot log {self.hook.name}` has its output. " * any(
            self.run.iteration.logs.glob(f"{self.hook.name}.*")
        )
        return f"{log}Mend that, then run the same command; `surefoot {off}` does without it"


def shown(output: str) -> str:
    return "".join(f"\n    {line}" for line in excerpt(printable(output).strip(), 1000).splitlines())


def documents(disk: Disk, folder: str, name: str) -> list[str]:
    """What a name in `produces` or `consumes` stands for: a path under `.planning/`, or documents of the phase."""
    if "/" not in name:
        return predicates.artifacts(disk, folder, name)
    return [name] if is_planning_path(name) and (disk.root / name).is_file() else []


def is_planning_path(name: str) -> bool:
    return name.startswith(f"{PLANNING}/") and ".." not in name.split("/")
