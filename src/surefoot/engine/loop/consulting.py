"""A hook that is an agent's work: a capability's skill, agent or question, or the mapper's remap."""

import json
from pathlib import Path

from msgspec.structs import replace

from surefoot.agents.brief import OUTBOX, Brief, Material
from surefoot.agents.call import Call, Reply
from surefoot.agents.roles import ROLES
from surefoot.authoring import drifting, library, mapping
from surefoot.base.errors import BadInput
from surefoot.base.files import remove, write_atomic
from surefoot.base.text import one_line
from surefoot.base.work import Work
from surefoot.capabilities.manifest import Gate
from surefoot.engine import agent_step
from surefoot.engine.loop import builtin, products
from surefoot.engine.loop.firing import Failed, Firing
from surefoot.engine.run import Run
from surefoot.evidence.events import AgentFinished, AgentStarted, Failure
from surefoot.planning import capsule
from surefoot.planning.document import Document
from surefoot.workspace.interface import Workspace


def consult(firing: Firing) -> None:
    run, name = firing.run, firing.hook.name
    assert run.cast is not None
    is_remap = builtin.is_remap(firing.declared)
    if is_remap and not (survey := builtin.survey(run)).has_drifted:
        firing.record("skipped", "the map has not drifted")
        return
    if is_remap and run.repo.git.branch() != run.history.target:
        raise Failed(f"your checkout has left {run.history.target}")
    firing.require_ready()
    instructions = "" if is_remap else _instructions(firing)
    role, step = ROLES["mapper" if is_remap else "specialist"], f"{name}.{run.history.job_steps[name] + 1}"
    player, tip, wanted = run.cast.player(role.name), run.tip(), products.destinations(firing)
    drafts = {name: data for name, path in wanted.items() if (data := run.repo.disk.raw(path)) is not None}
    with run.workspace(name) as workspace:
        workspace.checkout(tip, to_read=True)
        _bring_documents(firing, workspace.path)
        brief = drifting.brief(run.repo, survey) if is_remap else _brief(firing, instructions, workspace.path)
        brief = brief.extended({"attempt": 1, "draft": sorted(drafts)}, [])
        text = agent_step.worded(run, brief, role, workspace, player.host)
        grant = agent_step.reading_grant(run, workspace)
        seconds, logs = run.settings.agents.timeout_seconds, run.iteration.step_folder(step)
        request = Call(role, step, name, 1, text, grant, player.route, seconds, logs)
        started = AgentStarted(name, step, role.name, player.host_name, Work(tip, tip), model=player.route.model)
        started = replace(started, stage=firing.visit.point, basis=firing.id)
        agent_step.perform(
            run,
            player.host,
            request,
            started,
            workspace,
            lambda reply: _keep(run, firing, started, workspace, reply),
            drafts,
        )


def _instructions(firing: Firing) -> str:
    hook = firing.declared
    if isinstance(hook, Gate):
        asked = hook.check.agent_verdict
        return str(asked.get("prompt") or json.dumps(asked) if isinstance(asked, dict) else asked)
    file = hook.capability.instructions(hook.ref)
    own = Document(file.read_text(errors="replace")).body if file else ""
    if not (text := "\n\n".join(filter(None, [own, hook.fragment and hook.fragment.text]))):
        raise Failed(f"it brings no text for the {hook.ref.kind} {hook.ref.name}")
    return text


def _bring_documents(firing: Firing, root: Path) -> None:
    """Those of the checkout, which may be uncommitted or ignored, and so newer than the commit's."""
    disk = firing.run.repo.disk
    own = (f"{firing.folder}/{name}" for name in disk.names(firing.folder) if name.endswith(".md"))
    for path in {*own, *(path for paths in firing.consumed().values() for path in paths)}:
        data, copy = products.read(disk.root / path, (disk.root / path).parent), root / path
        if data is not None and copy.resolve().is_relative_to(root.resolve()) and products.read(copy, root) != data:
            write_atomic(copy, data)


def _brief(firing: Firing, instructions: str, root: Path) -> Brief:
    disk, consumed = firing.run.repo.disk, firing.consumed()
    paths = [path for paths in consumed.values() for path in paths]
    facts = {
        "capability": firing.declared.capability.id,
        "context": firing.context(root),
        "documents": list(products.destinations(firing)),
        "absent": [name for name, found in consumed.items() if not found],
        "is_question": isinstance(firing.declared, Gate),
    }
    texts = ((path, (disk.raw(path) or b"").decode(errors="replace")) for path in paths)
    given = [Material(path.rpartition("/")[2], text, source=library.AGENT, is_anchored=True) for path, text in texts]
    return Brief(facts, (), [Material("The capability's instructions", instructions, "essential"), *given])


def hear(run: Run) -> None:
    """If its capability has gone meanwhile, only what the agent cost is kept."""
    started = run.history.visits.running
    assert started is not None
    point, uid = started.stage, run.iteration.uid
    pairs = ((visit, hook) for visit in run.history.visits.at(point) for hook in run.hooks.at(point, run.history))
    firing = next(
        (Firing(run, visit, hook) for visit, hook in pairs if visit.id_for(uid, hook.key) == started.basis), None
    )
    with run.workspace(started.plan) as workspace:
        _keep(run, firing, started, workspace, agent_step.reply_left(run, started))


def _keep(run: Run, firing: Firing | None, started: AgentStarted, workspace: Workspace, reply: Reply) -> None:
    submitted = run.iteration.papers / started.step
    if firing and not (reply.problem or reply.stopped):
        products.Shelf(firing).put("made", _written(firing, workspace.path, submitted))
    failure = Failure(*reply.problem) if reply.problem else None
    finished = AgentFinished(started.plan, started.step, started.work, round(reply.seconds, 3), reply.usage)
    summary = one_line(reply.summary, 600)
    run.iteration.record(
        replace(finished, summary=summary, failure=failure, stopped=reply.stopped or not firing, stage=started.stage)
    )
    workspace.take_back()
    remove(submitted)


def _written(firing: Firing, root: Path, submitted: Path) -> products.Files:
    """A skill that was written for GSD puts its document in the phase's folder, and not in the outbox."""
    found = {}
    for name, path in products.destinations(firing).items():
        names, old = (name, path.rpartition("/")[2]), firing.run.repo.disk.raw(path)
        places = [(folder / each, folder) for folder in (root / OUTBOX, submitted) for each in names]
        places += [((root / path).with_name(each), root) for each in names]
        if new := next((data for place in places if (data := products.read(*place)) and data != old), None):
            found[path] = new
    return found


def conclude(firing: Firing) -> None:
    answer = firing.run.history.visits.answers[firing.id]
    if isinstance(firing.declared, Gate) and answer.failure and answer.failure.kind == "blocked":
        firing.warn("its agent objects", answer.failure.reason)
        firing.record("warned", "its agent objects")
    elif answer.failure:
        raise Failed("its agent did not finish", answer.failure.reason)
    elif isinstance(firing.declared, Gate):
        firing.record("passed")
    else:
        if builtin.is_remap(firing.declared):
            _stamp(firing, answer.work.commit)
        _require_layers(firing)
        products.land(firing)


def _require_layers(firing: Firing) -> None:
    for path, data in (products.Shelf(firing).get("made") or {}).items():
        if path.endswith("CONTEXT.md") and capsule.loses_layers(path, firing.run.repo.disk.raw(path) or b"", data):
            raise Failed(f"its agent rewrote {path}, and may only append to a capsule")


def _stamp(firing: Firing, commit: str) -> None:
    shelf = products.Shelf(firing)
    try:
        made = {path: data.decode(errors="replace") for path, data in (shelf.get("made") or {}).items()}
        shelf.put("made", {path: mapping.stamped(text, path, commit).encode() for path, text in made.items()})
    except BadInput as error:
        raise Failed("the mapper's document cannot be read", str(error)) from error
