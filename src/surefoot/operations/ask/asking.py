"""One request to one specialist. What it writes is the first attempt of a quick task."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from surefoot.agents.brief import Brief, HouseRules, Material, prompt
from surefoot.agents.errand import Answer, Errand
from surefoot.agents.specialists import Specialist
from surefoot.base import trees
from surefoot.base.errors import BadInput, listing
from surefoot.base.stored import Stored
from surefoot.base.text import digest, encodable, today
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.engine.terms import Attachment, Terms
from surefoot.evidence import code
from surefoot.evidence.events.errands import Delivered
from surefoot.operations import do, errands, material, tasks
from surefoot.operations.ask import citations
from surefoot.operations.session import Session
from surefoot.planning.project import Project
from surefoot.workspace import uncommitted

_MOST_FAULTS = 20


class Advice(NamedTuple):
    role: str
    request: str
    commit: str
    """What the specialist saw."""
    summary: str
    result: dict[str, Any]
    """The fields that the role's file defines."""
    files: list[str]
    task: str | None
    """That which lands the files."""


def request_for(role: Specialist, given: str | None) -> str:
    if not (request := encodable(given or "").strip() or role.request):
        remedy = f'say what you want to know or have done: surefoot ask {role.word} "REQUEST"'
        raise BadInput("empty-request", f"{role.word} needs a request", remedy)
    return request


def ask(session: Session, role: Specialist, request: str, *, held: bool = False, again: bool = False) -> Advice | None:
    """None until there is an answer."""
    iteration = _begun(session, role, request, again=again)
    asking = _Asking(session, iteration, role, request)
    if (answer := asking.being_landed() or asking.answer()) is None:
        return None
    result, files = answer.result(role.result), asking.allowed(answer)
    task = standing.task_id(asking.land(answer, files, held=held)) if files else None
    return Advice(role.name, request, answer.commit, result.summary.strip(), role.own(result), sorted(files), task)


def _begun(session: Session, role: Specialist, request: str, *, again: bool) -> Iteration:
    """All that one specialist answers to one request is kept in one iteration."""
    if role.writes:
        session.outfit.prepare(renders_progress=False)
    else:
        session.outfit.prepare_to_review(fixes=False)
        if role.checks:
            session.outfit.guess_checks()
    subject = f"{role.word}: {request}"
    same = (each for each in session.iterations if (each.history.route, each.history.subject) == (routes.ASK, subject))
    iteration = None if again else next((each for each in same if each.ledger.local), None)
    if iteration is None or iteration.history.dropped:
        iteration = session.open(routes.ASK, subject, commits=False)
        _warn(session, role)
    else:
        session.resume(iteration, "this request", follows=True)
    session.take_up(iteration)
    return iteration


def _warn(session: Session, role: Specialist) -> None:
    if not role.writes and (unseen := uncommitted.paths(session.repo, untracked=True)):
        session.display.notice(f"{role.word} reads the last commit, without your changes to {listing(unseen, 3)}")
    if role.path and role.grants:
        session.display.notice(f"{role.path} lets its agent {listing(role.grants)}")


class _Asking:
    def __init__(self, session: Session, iteration: Iteration, role: Specialist, request: str) -> None:
        self.session, self.iteration, self.role, self.request = session, iteration, role, request
        self.git = session.repo.git

    def being_landed(self) -> Answer | None:
        """The last answer, if its task is unfinished or was the last thing to change the code."""
        facts = (event.fact for event in reversed(self.iteration.ledger.events) if event.type == Delivered.type)
        last = next((fact for fact in facts if isinstance(fact, Delivered)), None)
        task = last and tasks.keyed(self.session.iterations, self._task_key(last.step))
        if not (last and task) or task.history.dropped:
            return None
        landed = standing.of_task(task, live=False).landed
        if landed and tasks.landings(task)[-1].tree != code.tree(self.git, self._tip()):
            return None
        if landed:
            self.session.display.notice("this has just landed, and the code has not changed since; --again asks anew")
        return errands.kept(self.iteration, last.key)

    def answer(self) -> Answer | None:
        """A commit that is made while the agent is at work wastes its answer only if both changed the same file."""
        errand = self._in_flight() or self._errand(self._tip())
        if errands.kept(self.iteration, errand.key):
            self.session.display.notice("this is the answer that was kept, as nothing has changed; --again asks anew")
        if (answer := errands.ask(self.session, self.iteration, errand)) is None:
            return None
        moved = {change.path for change in trees.changes(self.git, answer.commit, self._tip())}
        if overtaken := sorted(moved.intersection(self.allowed(answer))):
            self.session.display.notice(f"{listing(overtaken)} changed meanwhile, so {self.role.word} is asked again")
            return errands.ask(self.session, self.iteration, self._errand(self._tip()))
        if strays := sorted(answer.files.keys() - self.allowed(answer).keys()):
            self.session.display.notice(f"{self.role.word} may not write {listing(strays)}, so that is discarded")
        return answer

    def allowed(self, answer: Answer) -> dict[str, bytes]:
        records = code.records(self.git, answer.commit) if answer.files else []
        return {path: data for path, data in answer.files.items() if self.role.may_change(path) and path not in records}

    def land(self, answer: Answer, files: Mapping[str, bytes], *, held: bool) -> Iteration:
        role, given = self.role, material.gather(self.session.repo, self.role.material, answer.commit)
        terms = Terms(
            key=self._task_key(answer.step),
            guidance=f"A specialist has drafted this change, with these instructions:\n\n{role.guidance}",
            attachments=[Attachment(each.title, each.text, each.source) for each in given if each.need == "essential"],
            only=role.writes,
            files=files,
            tries_files=True,
        )
        return do.do(self.session, f"{role.commit}: {self.request}", do.Manner(held=held), terms=terms).iteration

    def _in_flight(self) -> Errand | None:
        if not (round_ := self.iteration.history.rounds.get(routes.ERRAND)):
            return None
        seen = (job.running.work.base if job.running else job.commit for job in round_.jobs.values())
        begun = (self._errand(commit) for commit in seen if commit)
        return next((each for each in begun if each.key in round_.opened.wishes.errands.values()), None)

    def _errand(self, commit: str) -> Errand:
        role, given = self.role, material.gather(self.session.repo, self.role.material, commit)
        project = Project(self.session.repo)
        told = prompt(role, HouseRules.of(project.disk, project.config))
        key = digest(role.digest, told, code.tree(self.git, commit), *(each.text for each in given))
        return Errand(
            role,
            key,
            Brief({"today": today()}, given, [Material("The request", self.request, "essential")]),
            vet=lambda answer: list(self._faults(answer))[:_MOST_FAULTS],
            commit=commit,
            runs_code=role.checks,
            allow=role.allow,
            serves=role.server,
            keeps_changes=bool(role.writes),
        )

    def _faults(self, answer: Answer) -> Iterator[str]:
        result = answer.result(self.role.result)
        if not result.summary.strip():
            yield "the summary is empty, and it is what the person reads first"
        if answer.files and not self.allowed(answer):
            yield f"you may not write {listing(sorted(answer.files))}, and have written nothing else"
        seen = citations.Code(Stored(self.git, answer.commit), self.allowed(answer))
        yield from filter(
            None, map(seen.fault, dict.fromkeys(citations.within([result.summary, self.role.own(result)])))
        )

    def _task_key(self, step: str) -> str:
        return f"{routes.ASK}:{self.iteration.uid}:{step}"

    def _tip(self) -> str:
        return self.git.out("rev-parse", "HEAD")
