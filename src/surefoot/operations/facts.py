"""Ledger facts that are part of a change to documents, such as that a phase's folder has moved."""

from collections.abc import Iterable, Mapping

from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.standing import PhaseStanding
from surefoot.evidence import places
from surefoot.evidence.events import Fact, Moved
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project


def _load(project: Project) -> list[Iteration]:
    steps = project.disk.steps if isinstance(project, Draft) else ()
    return load_all(project.repo, {step.path: step.after.data for step in steps if step.after})


def standings(project: Project, phases: Iterable[Phase]) -> list[PhaseStanding]:
    """As they stand where evidence is required, whatever the config says."""
    known = standing.Iterations(project.repo, _load(project))
    return [standing.of_phase(project.repo, phase, known, standing.View(require_evidence=True)) for phase in phases]


def record(draft: Draft, iteration: Iteration, fact: Fact) -> None:
    """As part of the change, so that the fact and the documents come and go together."""
    path, segment = iteration.segment(fact, whole=draft.config.commits_docs)
    if not draft.config.commits_docs:
        path = path.removesuffix(".jsonl") + ".local.jsonl"
        draft.disk.write(f"{places.FOLDER}/.gitignore", b"/.gitignore\n*.local.jsonl\n")
    draft.disk.write(path, segment)


def follow(draft: Draft, folders: Mapping[str, str], plans: Mapping[str, str] | None = None) -> None:
    """`folders` has new paths by old ones, and an empty one for a folder that is removed."""
    for iteration in _load(draft):
        subject = iteration.history.subject
        old = next((old for old in folders if f"{subject}/".startswith(f"{old}/")), None)
        if old and iteration.history.route == routes.PHASE:
            history = iteration.history
            known = (*history.plans, *(history.verified.lifted if history.verified else ()))
            renamed = {plan: plans[plan] for plan in known if plans and plan in plans}
            record(draft, iteration, Moved(folders[old] and folders[old] + subject[len(old) :], renamed))
