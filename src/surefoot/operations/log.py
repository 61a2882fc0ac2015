"""What was said and run in a step. Logs stay in the clone that made them."""

from dataclasses import dataclass
from pathlib import Path

from surefoot.agents import call, hosts
from surefoot.base.errors import BadInput, listing
from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.engine import loop
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence.events import AgentStarted


@dataclass(frozen=True)
class Log:
    step: str
    brief: str
    agent: str
    setup: str
    checks: str
    folder: str
    hook: str = ""


def log(repo: Repository, wanted: str | None, *, with_brief: bool = False) -> Log:
    """A plan's id or a job's name stands for its last step, and no id for the last step of all."""
    name, _, uid = (wanted or "").partition("@")
    steps = [(each, folder) for each in load_all(repo) if each.uid.startswith(uid) for folder in _folders(each)]
    steps = [(each, folder) for each, folder in steps if not with_brief or (folder / call.BRIEF).exists()]
    for iteration, folder in steps:
        if name in ("", folder.name, folder.name.rpartition(".")[0]):
            return _log(iteration, folder)
    recent = listing(list(dict.fromkeys(folder.name for _, folder in steps)), 10)
    remedy = f"the latest steps are {recent}" if steps else "no step has run in this clone yet"
    raise BadInput("unknown-step", f"there is no log of {wanted or 'any step'}", remedy)


def of_plan(iteration: Iteration, plan: str) -> list[Log]:
    """Of its executors, reviewers and QA, the latest first."""
    history = iteration.history
    its, inspecting = history.plans[plan], (each for each in history.inspecting.values() if each.plan == plan)
    steps = {each.step for each in (*its.all_calls, its.running, *inspecting) if each}
    return [_log(iteration, folder) for folder in _folders(iteration) if folder.name in steps]


def _log(iteration: Iteration, folder: Path) -> Log:
    brief, setup, checks = (_text(folder / name) for name in (call.BRIEF, "setup.log", "checks.log"))
    setup += _text(folder / "server.log")
    hook = _text(folder / loop.OUTPUT) + _text(folder / loop.ERRORS)
    return Log(folder.name, brief, _agent_output(iteration, folder), setup, checks, str(folder), hook)


def _folders(iteration: Iteration) -> list[Path]:
    """The latest first."""
    folders = [path for path in iteration.logs.glob("*") if path.is_dir() and any(path.iterdir())]
    return sorted(folders, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def _text(path: Path) -> str:
    return (read_if_present(path) or b"").decode(errors="replace")


def _agent_output(iteration: Iteration, folder: Path) -> str:
    for fact in (event.fact for event in iteration.ledger.events):
        if isinstance(fact, AgentStarted) and fact.step == folder.name:
            return "\n".join([*hosts.replay(fact.host, folder).story, hosts.output(folder)[1]]).strip()
    return ""
