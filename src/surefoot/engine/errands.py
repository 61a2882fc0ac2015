"""The steps of a round whose jobs are errands."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from surefoot.agents import permissions
from surefoot.agents.call import Call, Reply
from surefoot.agents.errand import Answer, Errand
from surefoot.agents.hosts.protocol import Grant
from surefoot.authoring.papers import Papers
from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.files import remove, write_atomic
from surefoot.base.text import digest
from surefoot.base.work import Work
from surefoot.engine import agent_step, steps, writing
from surefoot.engine.iteration import Iteration
from surefoot.engine.routes import ERRAND
from surefoot.engine.run import Run
from surefoot.evidence.events import AgentStarted, Answered, Finding, Installed, Vetted
from surefoot.evidence.events.errands import Delivered
from surefoot.workspace import server
from surefoot.workspace.interface import SCRATCH, Workspace

_FILES, _VISITED = ".files", "visited"
_LARGEST, _MOST = 1 << 20, 200


def perform(run: Run, step: steps.RoundStep) -> None:
    match step:
        case steps.Write():
            _write(run, step, run.errands[step.job])
        case steps.Collect():
            started = writing.open_round(run, ERRAND).jobs[step.job].running
            assert started is not None
            with run.workspace(step.job) as workspace:
                _keep(run, started, workspace, agent_step.reply_left(run, started))
        case steps.Vet():
            _vet(run, step.job, run.errands[step.job])
        case steps.Pose():
            _pose(run, step)
        case _:
            run.iteration.record(Installed(ERRAND, []))


def _pose(run: Run, step: steps.Pose) -> None:
    with run.iteration.lock:
        writing.pose(run, ERRAND, step.questions)
        for question in run.history.round_questions:
            if run.errands[question.plan or ""].is_dispensable:
                run.notify(f"going on without the {question.plan}: {question.topic}")
                run.iteration.record(Answered(question.id, "skip", "surefoot"))


def answer(iteration: Iteration, step: str, commit: str) -> Answer | None:
    """None if there is no result, or its papers have been deleted."""
    papers = Papers.load(folder := iteration.papers / step)
    kept, visited = _kept(iteration, step), (folder / _VISITED).exists()
    return Answer(papers.raw_result, papers.files, kept, commit, step, folder, visited) if papers.raw_result else None


def _kept(iteration: Iteration, step: str) -> dict[str, bytes]:
    folder = iteration.papers / f"{step}{_FILES}"
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def _write(run: Run, step: steps.Write, errand: Errand) -> None:
    assert run.cast is not None
    round_, role, logs = writing.open_round(run, ERRAND), errand.role, run.iteration.step_folder(step.id)
    last, commit = round_.jobs[step.job].papers or step.job, errand.commit or run.tip()
    earlier, seconds = Papers.load(run.iteration.papers / last), run.settings.agents.timeout_seconds
    player = run.cast.player(role.name, usual_tier=role.tier, least_tier=errand.least_tier)
    with run.workspace(step.job) as workspace:
        workspace.checkout(commit, to_read=not (errand.runs_code or errand.serves))
        if errand.runs_code or errand.serves:
            run.require_set_up(workspace, logs)
        _place(workspace.path, {**errand.files, **_kept(run.iteration, last)})
        with _served(run, errand, workspace, logs) as (relay, not_serving):
            url = relay.url if relay else None
            facts = {"draft": sorted(earlier.files), "attempt": step.attempt, "url": url, "not_serving": not_serving}
            brief = errand.brief.extended(facts, writing.feedback(round_, step.job, earlier))
            text = agent_step.worded(run, brief, role, workspace, player.host)
            grant = _grant(run, errand, workspace, url)
            request = Call(role, step.id, step.job, step.attempt, text, grant, player.route, seconds, logs)
            seen, model = Work(commit, commit), player.route.model
            started = AgentStarted(step.job, step.id, role.name, player.host_name, seen, stage=ERRAND, model=model)
            outbox = {name: text.encode() for name, text in earlier.files.items()}

            def collect(reply: Reply) -> None:
                _keep(run, started, workspace, reply, visited=bool(relay and relay.visits))

            agent_step.perform(run, player.host, request, started, workspace, collect, outbox)
            if relay and player.host is None:
                agent_step.collect_on_return(run, started, collect)


@contextlib.contextmanager
def _served(run: Run, errand: Errand, workspace: Workspace, logs: Path) -> Iterator[tuple[server.Relay | None, str]]:
    """The way to the product, or else why there is none."""
    with contextlib.ExitStack() as stack:
        relay, why = None, "the project has no `qa.server`" if errand.serves else ""
        if errand.serves and run.settings.qa.server:
            serving = server.serving(run.settings.qa, workspace, logs / "server.log", run.stopping.is_set)
            try:
                relay, why = stack.enter_context(serving), ""
            except server.NotServing as failure:
                run.notify(why := failure.reason)
        yield relay, why


def _grant(run: Run, errand: Errand, workspace: Workspace, url: str | None) -> Grant:
    settings = run.settings
    checks = [check.run for check in settings.project_checks.values() if errand.runs_code]
    tools = [*settings.qa.tools, "curl"] if url else []
    commands = [*permissions.runners(checks), *errand.allow, *tools]
    return agent_step.reading_grant(run, workspace, commands, web=errand.role.web, url=url)


def _keep(run: Run, started: AgentStarted, workspace: Workspace, reply: Reply, *, visited: bool = False) -> None:
    """The files come first: once the step is on record as finished, its worktree is anyone's."""

    def keep_files() -> None:
        if visited:
            write_atomic(run.iteration.papers / started.step / _VISITED, b"")
        found = answer(run.iteration, started.step, started.work.base)
        named = list(run.errands[started.plan].keeps(found))[:_MOST] if found else []
        changed = _changed(run, workspace, started.work.base) if run.errands[started.plan].keeps_changes else {}
        remove(folder := run.iteration.papers / f"{started.step}{_FILES}")
        _place(folder, changed | {path: data for path in named if (data := _plain(workspace.path, path)) is not None})
        if not run.settings.workflow.use_worktrees:  # The user's checkout is rid only of what has been captured.
            workspace.capture()

    writing.keep(run, started, workspace, reply, keep_files)


def _changed(run: Run, workspace: Workspace, base: str) -> dict[str, bytes]:
    captured = workspace.capture()
    changes = trees.changes(run.repo.git, base, captured.tree) if captured else []
    blobs = {each.path: each.new.oid for each in changes if each.new and each.new.is_file}
    if lost := [each.path for each in changes if each.path not in blobs]:
        run.notify(f"deletions and links are not kept: {listing(lost)}")
    contents = zip(blobs, trees.read(run.repo.git, list(blobs.values())), strict=True)
    return {path: data or b"" for path, data in contents if not workspace.is_artifact(path)}


def _inside(root: Path, path: str) -> Path | None:
    """None for a path that leaves the folder, passes through a link, or is git's or Surefoot's own."""
    parts = PurePosixPath(path).parts
    if not parts or "\0" in path or {".git", SCRATCH, "..", "/"} & {part.lower() for part in parts}:
        return None
    file = root.resolve().joinpath(*parts)
    return file if Path(os.path.realpath(file)) == file else None  # `resolve` raises at a loop of links.


def _plain(root: Path, path: str) -> bytes | None:
    with contextlib.suppress(OSError):
        if (file := _inside(root, path)) and file.is_file() and file.stat().st_size <= _LARGEST:
            return file.read_bytes()
    return None


def _place(root: Path, files: Mapping[str, bytes]) -> None:
    for path, data in files.items():
        if file := _inside(root, path):
            file.parent.mkdir(parents=True, exist_ok=True)
            is_new_script = data.startswith(b"#!") and not file.exists()
            write_atomic(file, data)
            if is_new_script:
                file.chmod(0o755)


def _vet(run: Run, name: str, errand: Errand) -> None:
    job = writing.open_round(run, ERRAND).jobs[name]
    papers, given = Papers.load(run.iteration.papers / job.papers), answer(run.iteration, job.papers, job.commit)
    faults = papers.faults or (list(errand.vet(given)) if given else ["there is no result"])
    if not faults:
        run.iteration.record(Delivered(errand.key, errand.role.name, job.papers, job.commit))
    kept = (part for path, data in sorted(given.files.items()) for part in (path, data.hex())) if given else ()
    findings = [Finding("output", fault) for fault in dict.fromkeys(faults)]
    run.iteration.record(Vetted(ERRAND, name, digest(papers.digest, *kept), findings))
