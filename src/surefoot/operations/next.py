"""One turn of the in-host driver: let the engine go as far as it can, and say what is wanted."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from surefoot.base import changes, run_lock
from surefoot.base.errors import Refused, SurefootError
from surefoot.base.repository import Repository
from surefoot.base.text import excerpt
from surefoot.drivers import in_host
from surefoot.drivers.in_host import Offer
from surefoot.drivers.worker import Worker
from surefoot.engine.iteration import Iteration
from surefoot.operations import cancel, intent, overview
from surefoot.operations.driven import Driven
from surefoot.operations.intent import Intent
from surefoot.operations.overview import Question
from surefoot.operations.report import LONGEST_REPORT


class Turn(NamedTuple):
    state: Literal["steps", "question", "waiting", "paused", "done"]
    steps: list[Offer]
    questions: list[Question]
    out: list[str]
    """Steps that were handed out before, and are not submitted yet."""
    notes: list[str]
    then: str
    """What the caller is to do."""
    report: Sequence[str] = ()
    """What came of the work, once it is done."""


def turn(repo: Repository, directory: Path, words: Sequence[str], *, wait: float, take_back: bool) -> Turn:
    """`words` are a command such as `plan 2`. Without them the work in hand goes on, or else the roadmap."""
    deadline = time.monotonic() + wait
    with changes.lock(repo, "next"):
        if repo.pause_request.exists() and not words:
            return Turn("paused", [], [], [], [], "stop here; `surefoot resume` lifts the pause")
        at_hand = intent.load(repo)
        if at_hand and not (words or repo.workstream):
            repo = repo._replace(workstream=at_hand.workstream)
        taken = in_host.take_back(repo, everything=take_back)
        worker = Worker(repo)
        result = _advance(repo, worker, directory, list(words), deadline)
        if result and "error" in result:
            raise _relayed(result["error"], result.get("exit_code", 1))
        notes = [*(f"{step} was taken back" for step in taken), *worker.take_notes()]
        return _look(repo, notes, result, is_busy=worker.is_alive or bool(run_lock.holder(repo)))


def _advance(repo: Repository, worker: Worker, directory: Path, words: list[str], deadline: float) -> Any:
    counts = [0]

    def has_news() -> bool:
        """Steps that are being laid out together are given out together."""
        counts.append(sum(step.is_new for step in in_host.out(repo)))
        return counts[-2] == counts[-1] > 0

    if words[:1] == ["steer"] and worker.is_alive and worker.arguments[:1] != ["steer"]:
        cancel.stop_run(repo)
    worker.wait(deadline, has_news)
    earlier, at_hand = worker.take_result(), _followed(repo, intent.load(repo))
    at_hand = None if at_hand and repo.workstream not in (None, at_hand.workstream) else at_hand
    if earlier and earlier.get("error", {}).get("code") == "paused":  # The pause has been lifted since.
        earlier = None
    is_other_work = bool(words) and words not in (worker.arguments, at_hand and at_hand.words)
    if worker.is_alive and is_other_work:
        raise Refused(
            "already-running", "other work is being checked just now", "call `surefoot next` until it is done"
        )
    if worker.is_alive or (earlier and "error" in earlier and not is_other_work):
        return earlier
    is_in_checkout = any(step.handout and step.handout.directory == str(repo.root) for step in in_host.out(repo))
    is_over = bool(at_hand and at_hand.is_over and at_hand.words[:1] != ["run"])
    if is_in_checkout or (not words and (is_over or run_lock.holder(repo))):
        return earlier
    options = ["--ws", repo.workstream] if repo.workstream else []
    worker.start(directory, options, words or (at_hand.arguments if at_hand else ["run"]), is_new_work=is_other_work)
    worker.wait(deadline, has_news)
    return worker.take_result()


def _followed(repo: Repository, at_hand: Intent | None) -> Intent | None:
    """A phase may have been renumbered or removed, and then its old number names another."""
    if at_hand is None or at_hand.is_over or at_hand.words == ["run"]:
        return at_hand
    history = Iteration(repo, at_hand.iteration).history
    if history.subject == at_hand.subject:
        return at_hand
    words = [at_hand.words[0], history.subject.rpartition("/")[2]] if history.subject else []
    intent.save(repo, moved := at_hand._replace(words=words, subject=history.subject, is_over=not words))
    return moved


def _relayed(error: dict[str, str], exit_code: int) -> SurefootError:
    relayed = SurefootError(
        error["code"], error["message"], error["help"].replace("run the same command", "call `surefoot next`")
    )
    relayed.exit_code = exit_code
    return relayed


def _look(repo: Repository, notes: list[str], result: Any, *, is_busy: bool) -> Turn:
    with changes.lock(repo, "handouts"):
        found = in_host.out(repo)
        earlier = [step.id for step in found if not step.is_new]
        steps = [in_host.offer(step) for step in found if step.is_new]
    at_hand = intent.load(repo)
    there = repo._replace(workstream=at_hand.workstream) if at_hand and not at_hand.is_over else None
    waiting = overview.look(there).questions() if there else ()
    questions = [overview.question_of(its, asked) for its, asked, _ in waiting if at_hand and _is_part_of(at_hand, its)]
    ask = "put each question to the user, and `surefoot answer ID CHOICE`"
    if steps:
        then = "give each brief's path to a fresh subagent, and `surefoot submit ID` when it has finished"
        return Turn("steps", steps, questions, earlier, notes, f"{then}; {ask}" if questions else then)
    if questions:
        return Turn("question", [], questions, earlier, notes, ask)
    if earlier:
        then = (
            "submit the steps that are out, and call again; if nobody is working on them, `surefoot next --take-back`"
        )
        return Turn("waiting", [], [], earlier, notes, then)
    if is_busy or not (at_hand and at_hand.is_over):
        return Turn("waiting", [], [], earlier, notes, "Surefoot is at work; call `surefoot next` again")
    onward = result and result.get("next")
    then = f"nothing more; the user may want `{_in_host(onward)}`" if onward else "nothing more"
    account = excerpt("\n".join(result.get("account", ()) if result else ()), LONGEST_REPORT)
    return Turn("done", [], [], [], notes, then, list(filter(None, account.split("\n"))))


def _is_part_of(at_hand: Intent, iteration: Iteration) -> bool:
    """One command may have several iterations going, as a batch has."""
    return iteration.uid == at_hand.iteration or iteration.command == at_hand.words != []


def _in_host(command: str) -> str:
    words = command.split()[1:]
    calls_agents = words[0] in get_args(Driven) and words[:2] != ["ticket", "sync"]
    return command.replace("surefoot ", "surefoot next ", 1) if calls_agents else command
