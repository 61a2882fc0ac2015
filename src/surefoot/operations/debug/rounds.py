"""One round of a hunt: what a fresh debugger is told, and what is kept of its answer."""

import itertools
import posixpath
from collections.abc import Iterator, Mapping, Sequence

from surefoot.agents import permissions
from surefoot.agents.brief import Brief, Material
from surefoot.agents.debug_results import Diagnosis, Theory
from surefoot.agents.errand import Answer, Errand
from surefoot.agents.roles import ROLES
from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.git import Git
from surefoot.base.text import digest, excerpt, one_line
from surefoot.context.learnings import wording
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events.hunts import Cause, Hypothesis, Investigated, Reproduction
from surefoot.operations import errands
from surefoot.operations.debug import fixing, leads, soundness, trials
from surefoot.operations.debug.record import Record
from surefoot.operations.session import Session
from surefoot.planning import solved_bugs, verify

_LONGEST_LOG = 24_000


def investigate(session: Session, iteration: Iteration, record: Record) -> Investigated | None:
    """None while the session waits, or has been stopped."""
    standing = [record.reproduction.command] if record.reproduction and record.is_reproduced else []
    facts = {
        "round": record.rounds + 1,
        "last_round": record.last_round,
        "is_given": record.is_given,
        "checks": [check.run for check in session.settings.project_checks.values()],
    }
    errand = Errand(
        ROLES["debugger"],
        trials.key_of_round(record.rounds + 1),
        Brief(facts, material=list(_material(session, iteration, record))),
        vet=lambda answer: _faults(session.repo.git, answer, record),
        runs_code=True,
        allow=["git blame", "git restore", "git status", *permissions.runners(standing)],
        files=trials.files(iteration, record) or {},
        keeps=_paths,
    )
    answer = errands.ask(session, iteration, errand)
    return answer and _fact(answer, record)


def _material(session: Session, iteration: Iteration, record: Record) -> Iterator[Material]:
    symptom, log = iteration.history.subject, trials.pasted(iteration)
    yield Material("The symptom", symptom, "essential")
    yield Material("Notes from the person in charge", "\n\n".join(record.notes), "essential")
    yield Material("Output that came with it", excerpt(log, _LONGEST_LOG), "essential", "a program")
    told = [f"{each}\n  Evidence: {each.evidence or 'none'}" for each in record.hypotheses.values()]
    told += [f"The cause, with {record.cause.confidence} confidence: {record.cause}"] if record.cause else []
    told += [f"The fix, not tried yet: {record.fix}"] * bool(record.fix)
    yield Material("Hypotheses so far", "\n".join(told), "essential", "earlier debuggers")
    if (made := record.reproduction) and (trial := record.trial):
        title = "The reproduction that was sent back" if trial.fault else "The reproduction that stands"
        lines = [f"Command: {made.command}", *(f"File, in your copy already: {path}" for path in made.files)]
        lines.append(f"Sent back, as {trial.fault}" if trial.fault else f"On the unfixed code it {trial.reason}")
        yield Material(title, "\n".join([*lines, "", trials.output(iteration, record)]), "essential", "Surefoot's run")
    for number, (brief, failed) in enumerate(record.failed_fixes, 1):
        text = f"The brief: {brief}\nIt failed: {failed.reason}\n\n{fixing.remains(session, failed.task)}"
        yield Material(f"Fix {number}, which failed", text, "essential", "the attempt")
    known, problems = solved_bugs.read_all(session.repo.disk)
    for problem in () if record.rounds else problems:
        session.display.notice(f"{problem}; {problem.help}")
    title = "Solved bugs that look related: leads, not facts"
    yield Material(title, leads.told(leads.related(known, symptom, log)), source="earlier hunts")


def _paths(answer: Answer) -> list[str]:
    recipe = answer.result(Diagnosis).reproduction
    return [posixpath.normpath(path) for path in recipe.files] if recipe else []


def _faults(git: Git, answer: Answer, record: Record) -> Iterator[str]:
    """Those that show without a run."""
    found = answer.result(Diagnosis)
    for each in found.hypotheses:
        if each.verdict != "open" and not each.evidence.strip():
            yield f"{one_line(each.claim, 60)!r} is {each.verdict} without evidence"
    if found.cause and found.cause.confidence != "low" and not (found.fix or "").strip():
        yield "a cause needs a `fix`"
    if record.is_given or not found.reproduction:
        return
    for path in _paths(answer):
        if path not in answer.files or path.lower().startswith(f"{PLANNING}/"):
            yield f"{path} is no plain file of at most 1 MiB in the project; give its path from the root"
        elif trees.paths(git, answer.commit, path):
            yield f"{path} is in the project already; put the reproduction in a new file, and list only new ones"
    command = found.reproduction.command
    if why := soundness.as_written(command, answer.files) or verify.objection(command, git.directory):
        yield f"`{one_line(command, 100)}` is no reproduction, as {why}"


def _fact(answer: Answer, record: Record) -> Investigated:
    found = answer.result(Diagnosis)
    recipe, cause = None if record.is_given else found.reproduction, None
    if culprit := found.cause:
        cause = Cause(one_line(culprit.text, 1000), culprit.confidence, one_line(culprit.file), culprit.line)
    digests = {path: digest(data.hex()) for path, data in sorted(answer.files.items())}
    return Investigated(
        record.rounds + 1,
        numbered(found.hypotheses, record.hypotheses),
        cause,
        (found.fix or "").strip(),
        Reproduction(recipe.command.strip(), one_line(recipe.shows, 4000), digests) if recipe else None,
        one_line(found.needs or "", 1000),
    )


def numbered(theories: Sequence[Theory], known: Mapping[str, Hypothesis]) -> list[Hypothesis]:
    """One that is said again in the same words is not new."""
    names = {wording(each.claim): name for name, each in known.items()}
    fresh = (f"H{number}" for number in itertools.count(len(known) + 1))
    found = {}
    for each in theories:
        claim = one_line(each.claim, 500)
        name = names.get(wording(claim)) or (each.id if each.id in known else None) or next(fresh)
        names[wording(claim)] = name
        found[name] = Hypothesis(name, claim, each.verdict, one_line(each.evidence, 800))
    return list(found.values())
