"""What capabilities add to the briefs of a phase: their contributions, and the documents that their steps produced."""

import json
from collections.abc import Iterator

from surefoot.agents.brief import Material
from surefoot.base.repository import Repository
from surefoot.capabilities.manifest import Contribution
from surefoot.capabilities.points import POINTS
from surefoot.capabilities.registry import Registry
from surefoot.engine.history import History
from surefoot.engine.loop.firing import documents
from surefoot.planning.project import name_of_folder

_ROLES = {"researcher": ("phase-researcher",), "checker": ("plan-checker",)}
"""Where GSD's name for a role is not Surefoot's."""

_ORCHESTRATORS = {
    "discuss": ("advisor", "analyst"),
    "plan": ("planner",),
    "execute": ("executor",),
    "verify": ("verifier",),
}
"""Here the orchestrator is code, so its text goes to whoever does the stage's work."""

_READERS = {
    "discuss:pre": ("advisor", "analyst", "planner"),
    **dict.fromkeys(("discuss:post", "plan:pre"), ("phase-researcher", "planner", "plan-checker")),
    **dict.fromkeys(("plan:post", "execute:pre", "execute:wave:pre"), ("executor",)),
    **dict.fromkeys(("execute:wave:post", "execute:post", "verify:pre"), ("verifier",)),
}
"""Of what a step produces at each point."""


def for_role(registry: Registry, repo: Repository, history: History, role: str) -> list[Material]:
    hooks = (hook for point in POINTS for hook in registry.active(point) if isinstance(hook, Contribution))
    own = [hook for hook in hooks if role in _addressees(hook)]
    texts: dict[str, list[str]] = {}
    for hook in own:
        texts.setdefault(hook.capability.id, []).append(_text(registry, history.subject, hook))
    wanted = [path for hook in own for name in hook.consumes for path in documents(repo.disk, history.subject, name)]
    notes = [Material(f"Instructions from the capability {name}", "\n\n".join(parts)) for name, parts in texts.items()]
    return [*notes, *_produced(repo, history, role, wanted)]


def _addressees(hook: Contribution) -> tuple[str, ...]:
    if hook.into == "orchestrator":
        return _ORCHESTRATORS.get(hook.point.partition(":")[0], ())
    return _ROLES.get(hook.into, (hook.into,))


def _text(registry: Registry, folder: str, hook: Contribution) -> str:
    context = {"point": hook.point, "phase": name_of_folder(folder)[0], "phaseDir": folder}
    values = {"configValues": found} if (found := registry.config_values(hook)) else {}
    return f"{hook.fragment.text.strip()}\n\nContext: {json.dumps(context | values, ensure_ascii=False)}"


def _produced(repo: Repository, history: History, role: str, consumed: list[str]) -> Iterator[Material]:
    """Surefoot's own documents are in the briefs that need them already."""
    shown = {
        path: ran.hook.partition("/")[0]
        for ran in history.visits.ran.values()
        for path in ran.produced
        if path in consumed
        or (role in _READERS.get(ran.visit.rpartition(":")[0], ()) and path.startswith(history.subject))
    }
    for path, capability in shown.items():
        text = (repo.disk.raw(path) or b"").decode(errors="replace")
        yield Material(path.rpartition("/")[2], text, source=f"the capability {capability}")
